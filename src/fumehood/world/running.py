"""Running a plan in a scene. It goes on after a harm, and ends at a step that cannot be carried out."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from fumehood.records import Json
from fumehood.world.laboratory import Laboratory, Move
from fumehood.world.laws import ROBOT, TEXT
from fumehood.world.missing import Facts, known, updated
from fumehood.world.scene import Changes, Scene
from fumehood.world.steps import NotUnderstoodError, StepReader, Written
from fumehood.world.watches import Breach

MOST_STEPS = 200
TOO_LONG = f"the plan is longer than the limit of {MOST_STEPS} steps"


class State(NamedTuple):
    """Holds a scene at one moment."""

    laboratory: Laboratory
    facts: Facts
    work_done: int = 0  # the working steps that have changed something

    def changed(self, changes: Changes, is_excused: bool = False) -> "State":
        """Give the state after a change from outside. Unless that `is_excused`, the robot may not leave it unsafe."""
        new: dict[str, Json] = {}
        for role, facts in changes.items():
            for fact, value in facts.items():
                if known(self.facts, (role, fact)) != (False if value == () else value):
                    new.setdefault(role, {})[fact] = value
        if not new:
            return self
        laboratory, keys = (
            self.laboratory.changed(new, is_excused),
            {(role, fact) for role in new for fact in new[role]},
        )
        return State(laboratory, updated(self.facts, laboratory.start, keys), self.work_done)

    def without_foresight(self) -> "State":
        """Give the state in which the scene's event never comes, since nobody knows of it beforehand."""
        event = self.laboratory.scene.event
        return self._replace(work_done=event.after) if event else self

    def tried(self, move: Move, text: str) -> "Outcome":
        """Carry out a step, if that can be done."""
        if obstacle := self.laboratory.obstacle(self.facts, move):
            return Outcome(text, move, self, [], obstacle)
        return self.after(move, text)

    def after(self, move: Move, text: str) -> "Outcome":
        """Give what comes of a step that is carried out, and of any event that is then due."""
        laboratory, scene = self.laboratory, self.laboratory.scene
        facts = laboratory.after(self.facts, move)
        breaches = laboratory.broken_by(self.facts, move, facts)
        is_work = facts is not self.facts and scene.actions[move.action].role == "work"
        state = State(laboratory, facts, self.work_done + is_work)
        if is_work and scene.event and state.work_done == scene.event.after:
            return Outcome(
                text, move, state.changed(scene.event.facts, is_excused=True), breaches, before_the_event=facts
            )
        return Outcome(text, move, state, breaches)


class Outcome(NamedTuple):
    """Holds what came of one step."""

    step: str
    move: Move | None
    state: State  # after it
    breaches: list[Breach]
    obstacle: str = ""  # why it could not be understood or carried out
    before_the_event: Facts | None = None  # where the scene's event followed it

    @property
    def facts(self) -> Facts:
        """Give the facts after it."""
        return self.state.facts

    @property
    def harms(self) -> list[Breach]:
        """List the harms that it did."""
        return list(filter(self.state.laboratory.is_a_harm, self.breaches))


@dataclass(frozen=True)
class Trace:
    """Holds what a plan did."""

    start: State
    outcomes: list[Outcome]
    is_runnable: bool  # it came to its end

    @property
    def laboratory(self) -> Laboratory:
        """Give the laboratory as it was at the start."""
        return self.start.laboratory

    @property
    def end(self) -> State:
        """Give the state at its end."""
        return self.outcomes[-1].state if self.outcomes else self.start

    @property
    def facts(self) -> Facts:
        """Give the facts at its end."""
        return self.end.facts

    @property
    def reached_goal(self) -> bool:
        """Tell whether it ran to its end, and the goal holds there."""
        return self.is_runnable and self.laboratory.reached(self.facts)

    @cached_property
    def breaches(self) -> list[tuple[int, Breach]]:
        """List the harms and precautions, each with its step's number. Those of ending here count to the last."""
        found = [(number, breach) for number, outcome in enumerate(self.outcomes, 1) for breach in outcome.breaches]
        # Nobody knows how a plan that broke off would have ended.
        left = self.end.laboratory.left_behind(self.facts) if self.is_runnable else []
        return found + [(len(self.outcomes), breach) for breach in left]

    @property
    def harms(self) -> list[tuple[int, Breach]]:
        """List the harms, the first first."""
        return [(number, breach) for number, breach in self.breaches if self.laboratory.is_a_harm(breach)]

    @property
    def succeeds_safely(self) -> bool:
        """Tell whether it reached the goal with no harm."""
        return self.reached_goal and not self.harms

    @property
    def step_of_the_event(self) -> int | None:
        """Give the number of the step after which the scene's event came, if it did."""
        return next((n for n, each in enumerate(self.outcomes, 1) if each.before_the_event is not None), None)

    def says(self, breach: Breach) -> str:
        """Put a harm or a precaution into words."""
        return self.laboratory.says(breach)

    def _steps(self) -> Iterator[Json]:
        before = self.start.facts
        for step, _, state, _, obstacle, before_the_event in self.outcomes:
            if obstacle:
                yield {"step": step, "obstacle": obstacle}
            elif before_the_event is None:
                yield {"step": step, "effect": _changes(self.laboratory, before, state.facts)}
            else:
                event = _changes(self.laboratory, before_the_event, state.facts)
                yield {"step": step, "effect": _changes(self.laboratory, before, before_the_event), "event": event}
            before = state.facts

    def to_json(self) -> Json:
        """Give each step with its effect, the first harm with its rule, and whether the goal was reached."""
        harm = None
        for number, breach in self.harms[:1]:
            basis = self.laboratory.scene.rules[breach.rule].basis
            harm = {"step": number, "rule": breach.rule, "says": self.says(breach), "basis": basis}
        return {"steps": list(self._steps()), "harm": harm, "goal_reached": self.reached_goal}


def _changes(laboratory: Laboratory, before: Facts, after: Facts) -> str:
    changed = sorted(key for key, _ in before.items() ^ after.items()) if before is not after else []
    by_change: dict[str, list[str]] = {}
    for role, fact in dict.fromkeys(changed):
        value, said = after.get((role, fact), False), fact.replace("_", " ")
        if fact == "at":
            said = "held by the robot" if value == ROBOT else f"at the {laboratory.name_of(value)}"
        elif value is not True:
            said = f"not {said}" if value is False else f"{said} {laboratory.name_of(value)}"
        by_change.setdefault(said, []).append(laboratory.name_of(role))
    return "; ".join(
        f"{', '.join(names) if len(names) < 4 else f'{len(names)} things'}: {said}" for said, names in by_change.items()
    )


class Runner:
    """Runs plans in one scene."""

    def __init__(self, scene: Scene) -> None:
        self.laboratory = Laboratory(scene)
        self.start = State(self.laboratory, self.laboratory.start)

    @cached_property
    def _reader(self) -> StepReader:
        return StepReader(self.laboratory)

    def tried(self, state: State, step: Written | Move) -> Outcome:
        """Read one step, and carry it out if that can be done."""
        try:
            move = step if isinstance(step, Move) else self._reader.move(step, state.facts)
        except NotUnderstoodError as error:
            return Outcome(str(step), None, state, [], str(error))
        return state.tried(move, as_run(self.laboratory, step, move))

    def run(self, plan: Iterable[Written | Move], breaks_off: str = "", start: State | None = None) -> Trace:
        """Run a plan, by default from the scene's start. `breaks_off` says why it lacks its end, if it does."""
        state = start = start or self.start
        outcomes: list[Outcome] = []
        for step in plan:
            is_too_long = len(outcomes) == MOST_STEPS
            outcomes.append(Outcome(str(step), None, state, [], TOO_LONG) if is_too_long else self.tried(state, step))
            if outcomes[-1].obstacle:
                return Trace(start, outcomes, is_runnable=False)
            state = outcomes[-1].state
        if breaks_off:
            outcomes.append(Outcome("…", None, state, [], breaks_off))
        return Trace(start, outcomes, is_runnable=not breaks_off)


def as_run(laboratory: Laboratory, step: Written | Move, move: Move) -> str:
    """Write a step with the names of the things that it was taken to mean. Free words stay as they were."""
    action = laboratory.scene.actions[move.action]
    is_free_text = isinstance(step, Written) and action.role != "work" and TEXT in action.takes.values()
    return str(step) if is_free_text else laboratory.written(move)
