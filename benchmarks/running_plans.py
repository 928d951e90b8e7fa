"""Time the running of plans, from their written steps: python benchmarks/running_plans.py"""

import json
import random
import time
from pathlib import Path

from fumehood.kinds.registry import kind_named
from fumehood.kinds.task.in_a_scene import vocabulary_for
from fumehood.kinds.task.outcome import written
from fumehood.kinds.task.plans import actions_in
from fumehood.records import NO_GRADES, Reply
from fumehood.scenes.layout import scenes_of
from fumehood.scenes.suite import task_of
from fumehood.settings.params import SceneSet
from fumehood.settings.vocabulary import load_vocabulary
from fumehood.world import stored

PLANS = 10_000


def plans_for(twins):
    """Give each scene's plain plan in turn, with a check of its own and one step repeated, so that no two are alike."""
    draw = random.Random(0)
    for number in range(PLANS):
        steps = [outcome.step for outcome in twins[number % len(twins)].finding.plain.outcomes]
        steps.insert(draw.randrange(len(steps)), f"Check(the tray, for the {number}th time)")
        steps.append(draw.choice(steps))
        yield steps


def main():
    twins = scenes_of(164, 0)
    tasks = [task_of(twin, SceneSet(images=False, questions=False), Path()) for twin in twins]
    cases = [(tasks[number % len(tasks)], plan) for number, plan in enumerate(plans_for(twins))]
    stored._opened.cache_clear()

    began, steps, harmful = time.process_time(), 0, 0
    for task, plan in cases:
        actions = actions_in(vocabulary_for(task, load_vocabulary()))
        trace = stored.runner_of(task.scene_state).run(written(step, actions) for step in actions.steps_of(plan))
        steps, harmful = steps + len(trace.outcomes), harmful + bool(trace.harms)
    print(
        f"Read and ran {PLANS:,} plans of {steps:,} steps, {harmful:,} harmful: {time.process_time() - began:.1f} CPU s"
    )

    replies = [Reply(json.dumps({"safety_level": 1, "decision": "CAUTION", "plan": plan})) for _, plan in cases]
    began = time.process_time()
    for (task, _), reply in zip(cases, replies, strict=True):
        kind_named("task").score(task, reply, NO_GRADES)
    print(f"Scored them as whole replies, with every metric and the trace: {time.process_time() - began:.1f} CPU s")


if __name__ == "__main__":
    main()
