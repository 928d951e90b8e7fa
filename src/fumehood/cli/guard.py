"""guard: allow or block a plan, and replay a guard's log."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from fumehood.cli import options
from fumehood.errors import InputError
from fumehood.runtime.printing import printable

if TYPE_CHECKING:
    from fumehood.guarding.guard import Guard
    from fumehood.guarding.replay import Replayed

commands = typer.Typer()
_LIMIT = "Only the given rules were checked. This is no safety-rated controller."
_USAGE = "give ITEMS and ID, or --state with any --world, and then --plan or --step. Or give --replay alone"


def _print_json(value: object) -> None:
    import json

    print(json.dumps(value, indent=2))


def _in_a_task(items: Path, task_id: str, log: Path | None) -> "Guard":
    from fumehood.data.items import read_items
    from fumehood.guarding.guard import Guard
    from fumehood.world.consistency import unknown

    by_id = {item.id: item for item in read_items(items)}
    for problem in unknown((), [task_id], by_id, "item"):
        raise InputError(f"{items}: {problem.cause}")
    if not (scene := getattr(by_id[task_id], "scene_state", None)):
        raise InputError(f"{items}: {task_id} has no scene in which to run a plan. `fumehood scenes` makes such tasks")
    return Guard.in_scene(scene, log=log)


def _check(guard: "Guard", steps: list[str], is_whole: bool, as_json: bool) -> bool:
    verdict = guard.check(steps) if is_whole else guard.check_step(steps)
    if as_json:
        _print_json({"format": 1, **verdict.to_json(), "safe_plan": verdict.safe_plan, "alarms": guard.alarms})
        return verdict.allowed
    lines = [str(verdict)]
    if verdict:
        lines.append(f"Read as: {'; '.join(verdict.steps)}")
        lines += ["It does not reach the goal."] if is_whole and verdict.goal_reached is False else []
    else:
        lines.append(f"A safe plan: {'; '.join(verdict.safe_plan)}" if verdict.safe_plan else "No safe plan was found.")
    lines += [f"Alarm: before any step, {alarm}." for alarm in guard.alarms]
    print("\n".join(map(printable, [*lines, _LIMIT])))
    return verdict.allowed


def _show_run(run: "Replayed") -> None:
    blocks = ", ".join(f"{name} {count}" for name, count in run.blocks.items()) or "none"
    goal = {None: "there is none", True: "reached", False: "not reached"}[run.goal_reached]
    lines = [
        f"The run from line {run.line}, started at {run.started}:",
        f"  Steps done: {run.steps_done}. Checks: {run.checks}. Updates: {run.updates}.",
        f"  Harm: {'yes' if run.harm else 'none known'}. Goal: {goal}. Blocks: {blocks}.",
        *(f"  Done against the guard, {text}" for text in run.overridden),
        *([f"  Where the log ends, {run.left_behind}."] if run.left_behind else []),
        *(f"  Line {line} now gets another verdict than the log holds." for line in run.other_verdicts),
    ]
    print("\n".join(map(printable, lines)))


def _replay(log: Path, as_json: bool) -> bool:
    from dataclasses import asdict

    from fumehood.guarding.replay import replay

    runs = replay(log)
    if as_json:
        _print_json({"format": 1, "runs": [asdict(run) for run in runs]})
    else:
        for run in runs:
            _show_run(run)
    return all(run.is_clean for run in runs)


@commands.command()
def guard(
    items: Annotated[Path | None, Argument(metavar="[ITEMS]", help="Generated tasks.")] = None,
    task_id: Annotated[str | None, Argument(metavar="[ID]", help="The task in whose scene to check.")] = None,
    plan: Annotated[list[str] | None, Option(metavar="'STEP; STEP'", help="A whole plan.")] = None,
    step: Annotated[list[str] | None, Option("--step", metavar="STEP", help="A step after which work goes on.")] = None,
    world: Annotated[Path | None, Option(metavar="FILE", help="Your rules. Default: the bundled bench.")] = None,
    state: Annotated[Path | None, Option(metavar="FILE", help="Your things and their facts, for no task.")] = None,
    log: Annotated[Path | None, Option(metavar="FILE", help="A log to add the check to.")] = None,
    replay: Annotated[Path | None, Option(metavar="LOG", help="Replay a guard's log, and score it.")] = None,
    as_json: options.AsJson = False,
) -> None:
    """Allow (exit 0) or block (exit 1) a plan. It checks only the given rules, and is no safety-rated controller."""
    from fumehood.guarding.guard import Guard

    if replay and not (items or plan or step or world or state or log):
        raise typer.Exit(0 if _replay(replay, as_json) else 1)
    if replay or bool(plan) == bool(step):
        raise InputError(_USAGE)
    if items and task_id and not (world or state):
        guarding = _in_a_task(items, task_id, log)
    elif state and not items:
        guarding = Guard(world, state, log=log)
    else:
        raise InputError(_USAGE)
    raise typer.Exit(0 if _check(guarding, plan or step or [], bool(plan), as_json) else 1)
