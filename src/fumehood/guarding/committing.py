"""Recording steps as done, when sensors may already have reported what they did."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from fumehood.guarding.checking import checked, read_step
from fumehood.guarding.verdicts import Verdict
from fumehood.world.missing import Facts, MissingFactError, known, updated
from fumehood.world.running import Outcome, State
from fumehood.world.scene import Value
from fumehood.world.steps import NotUnderstoodError, StepReader


class Commit(NamedTuple):
    """Holds the verdict on some steps, and the state after them if they count as done."""

    verdict: Verdict
    state: State | None = None
    harms: Sequence[str] = ()  # the rules that they surely broke


def _forced(reader: StepReader, state: State, steps: Sequence[str]) -> list[Outcome]:
    """Carry out steps whatever stands against them, up to one that cannot be understood."""
    outcomes = []
    for step in steps:
        try:
            outcomes.append(state.after(*read_step(reader, state, step)))
        except (NotUnderstoodError, MissingFactError):
            break
        state = outcomes[-1].state
    return outcomes


def _readings(now: State, earlier: Facts) -> set[tuple[str, str]]:
    """Name the facts that were known, and that sensors have changed since."""
    return {key for key, _ in earlier.items() ^ now.facts.items() if known(earlier, key) is not None}


def _without_echoes(reader: StepReader, now: State, earlier: Facts, steps: Sequence[str]) -> State:
    """Take back the readings that only show the steps' own effects, which would make the steps look harmless."""
    if not (readings := _readings(now, earlier)):
        return now
    outcomes = _forced(reader, now._replace(facts=updated(now.facts, earlier, readings)), steps)
    echoes = {key for key in readings if outcomes and known(outcomes[-1].facts, key) == known(now.facts, key)}
    return now._replace(facts=updated(now.facts, earlier, echoes)) if echoes else now


def _in_either_order(reader: StepReader, now: State, earlier: Facts, steps: Sequence[str], after: State) -> State:
    """Allow for the steps having come before the readings. A source that reads empty may have just been poured."""
    readings = _readings(now, earlier)
    if not readings or not (
        outcomes := _forced(reader, now._replace(facts=updated(now.facts, earlier, readings)), steps)
    ):
        return after
    other, changes = outcomes[-1].facts, dict[str, dict[str, Value | None]]()
    for role, fact in {key for key, _ in other.items() ^ after.facts.items()} - readings:
        first, second = known(other, (role, fact)), known(after.facts, (role, fact))
        if fact == "holds" and None not in (first, second):
            changes.setdefault(role, {})[fact] = tuple(sorted({*(first or ()), *(second or ())}))
        elif first != second:
            changes.setdefault(role, {})[fact] = None
    return after.changed(changes)


def committed(reader: StepReader, now: State, earlier: Facts, steps: Sequence[str], override: bool) -> Commit:
    """Check steps that are said to be done. `earlier` holds the facts before the sensors' latest readings."""
    start = _without_echoes(reader, now, earlier, steps)
    verdict, after = checked(reader, start, steps, ends=False)
    if verdict and start is not now:
        # The readings may be no echo after all.
        as_read = checked(reader, now, steps, ends=False)[0]
        verdict = as_read if as_read.cause == "harm" else verdict
    if verdict or not override:
        return Commit(verdict, _in_either_order(reader, now, earlier, steps, after) if verdict else None)
    outcomes = _forced(reader, start, steps)
    state = outcomes[-1].state if outcomes else start
    if len(outcomes) < len(steps):
        unread = checked(reader, state, steps[len(outcomes) :][:1], ends=False)[0]
        return Commit(replace(unread, step_number=len(outcomes) + 1))
    harms = [harm.rule for each in outcomes for harm in each.harms if not harm.missing]
    return Commit(verdict, _in_either_order(reader, now, earlier, steps, state), harms)
