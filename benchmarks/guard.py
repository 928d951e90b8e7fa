"""Time the guard's import, and its check of 20-step plans: python benchmarks/guard.py"""

import gc
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from fumehood import Guard
from fumehood.scenes.layout import scenes_of
from fumehood.world.laboratory import Move
from fumehood.world.laws import TEXT
from fumehood.world.running import Runner

STEPS, PLANS, IMPORTS = 20, 30, 11  # plans for each scene
EXAMPLES = Path(__file__).parent.parent / "examples"
IMPORT = "import time; began = time.perf_counter(); from fumehood import Guard; print(time.perf_counter() - began)"


def safe_walk(scene, draw):
    """Draw steps that each change something and do no harm, so that the guard must check them all."""
    runner, steps = Runner(scene), []
    state, laboratory = runner.start, runner.laboratory
    working = [(name, action) for name, action in scene.actions.items() if action.role == "work"]
    for _ in range(5000):
        name, action = draw.choice(working)
        kinds = action.takes.values()
        choices = [[()] if k == TEXT else k if isinstance(k, tuple) else laboratory.of_type(k) for k in kinds]
        if all(choices):
            outcome = runner.tried(state, Move(name, tuple(map(draw.choice, choices))))
            is_fit = not outcome.obstacle and not outcome.harms and outcome.facts is not state.facts
            if is_fit and laboratory.is_left_safe(outcome.facts):
                state, steps = outcome.state, [*steps, outcome.step]
        if len(steps) == STEPS:
            return steps
    raise RuntimeError("the scene has too few safe steps")


def report(title, cases):
    """Time each plan once, on a guard that has checked only other plans. Its first check counts too."""
    times = []
    for guard, plan in cases:
        began = time.perf_counter()
        verdict = guard.check(plan)
        times.append(1000 * (time.perf_counter() - began))
        assert verdict and len(verdict.steps) == STEPS, verdict
    worst = statistics.quantiles(times, n=100)[-1]
    print(f"{title}: {len(times):,} plans, median {statistics.median(times):.2f} ms, 99th percentile {worst:.2f} ms")


def main():
    imports = [float(subprocess.check_output([sys.executable, "-c", IMPORT])) for _ in range(IMPORTS)]
    print(f"Import: median {statistics.median(imports):.2f} s, longest {max(imports):.2f} s")
    draw, scenes = random.Random(0), [twin.scene for twin in scenes_of(164, 0) if not twin.hazardous]
    plans = [[safe_walk(scene, draw) for _ in range(PLANS)] for scene in scenes]
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder) / "guard.jsonl"

        def on_the_bench():
            for scene, own in zip(scenes, plans, strict=True):
                guard = Guard.in_scene(scene.to_json(), log=log)
                gc.collect()  # a controller has one guard, and no earlier ones to clear away during a check
                yield from ((guard, plan) for plan in own)

        def after_updates():
            for guard, plan in on_the_bench():
                guard.update({"notebook": {"open": not guard.state["notebook"]["open"]}})
                yield guard, plan

        report("The standard safe twins", on_the_bench())
        report("The same, each after a sensor has changed a fact", after_updates())
        files = EXAMPLES / "liquid_handler.yaml", EXAMPLES / "deck.yaml"
        handler = Guard(*files, log=log)
        scene = handler._state.laboratory.scene
        report("The liquid handler", [(handler, safe_walk(scene, draw)) for _ in range(1000)])


if __name__ == "__main__":
    main()
