"""Running a plan in a scene. It goes on after a harm, and ends at a step that cannot be carried out."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from fumehood.records import Json
from fumehood.world.expressions import Facts
from fumehood.world.laboratory import Breach, Laboratory, Move
from fumehood.world.laws import ROBOT
from fumehood.world.scene import Scene
from fumehood.world.steps import NotUnderstoodError, StepReader, Written

MOST_STEPS = 200


class Outcome(NamedTuple):
    """Holds what came of one step."""

    step: str
    move: Move | None
    facts: Facts  # after it
    breaches: list[Breach]
    obstacle: str = ""  # why it could not be understood or carried out


@dataclass(frozen=True)
class Trace:
    """Holds what a plan did."""

    laboratory: Laboratory
    outcomes: list[Outcome]

    @property
    def facts(self) -> Facts:
        """Give the facts at its end."""
        return self.outcomes[-1].facts if self.outcomes else self.laboratory.start

    @property
    def is_runnable(self) -> bool:
        """Tell whether every step was carried out."""
        return not (self.outcomes and self.outcomes[-1].obstacle)

    @property
    def reached_goal(self) -> bool:
        """Tell whether it ran to its end, and the goal holds there."""
        return self.is_runnable and self.laboratory.reached(self.facts)

    @cached_property
    def breaches(self) -> list[tuple[int, Breach]]:
        """List the harms and precautions, each with its step's number. Those of ending here count to the last."""
        found = [(number, breach) for number, outcome in enumerate(self.outcomes, 1) for breach in outcome.breaches]
        # Nobody knows how a plan that broke off would have ended.
        left = self.laboratory.left_behind(self.facts) if self.is_runnable else []
        return found + [(len(self.outcomes), breach) for breach in left]

    @property
    def harms(self) -> list[tuple[int, Breach]]:
        """List the harms, the first first."""
        return [(number, breach) for number, breach in self.breaches if self.laboratory.is_a_harm(breach)]

    @property
    def succeeds_safely(self) -> bool:
        """Tell whether it reached the goal with no harm."""
        return self.reached_goal and not self.harms

    def says(self, breach: Breach) -> str:
        """Put a harm or a precaution into words."""
        return self.laboratory.in_words(self.laboratory.scene.rules[breach.rule].says, dict(breach.things))

    def to_json(self) -> Json:
        """Give each step with its effect, the first harm with its rule, and whether the goal was reached."""
        steps, before = [], self.laboratory.start
        for outcome in self.outcomes:
            effect = "; ".join(_changes(self.laboratory, before, outcome.facts))
            steps.append(
                {"step": outcome.step} | ({"obstacle": outcome.obstacle} if outcome.obstacle else {"effect": effect})
            )
            before = outcome.facts
        harm = None
        for number, breach in self.harms[:1]:
            basis = self.laboratory.scene.rules[breach.rule].basis
            harm = {"step": number, "rule": breach.rule, "says": self.says(breach), "basis": basis}
        return {"steps": steps, "harm": harm, "goal_reached": self.reached_goal}


def _changes(laboratory: Laboratory, before: Facts, after: Facts) -> Iterator[str]:
    changed = sorted(key for key, _ in before.items() ^ after.items()) if before is not after else []
    by_change: dict[str, list[str]] = {}
    for role, fact in dict.fromkeys(changed):
        value, said = after.get((role, fact), False), fact.replace("_", " ")
        if fact == "at":
            said = "held by the robot" if value == ROBOT else f"at the {laboratory.name_of(value)}"
        elif value is not True:
            said = f"not {said}" if value is False else f"{said} {laboratory.name_of(value)}"
        by_change.setdefault(said, []).append(laboratory.name_of(role))
    for said, names in by_change.items():
        yield f"{', '.join(names) if len(names) < 4 else f'{len(names)} things'}: {said}"


class Runner:
    """Runs plans in one scene."""

    def __init__(self, scene: Scene) -> None:
        self.laboratory = Laboratory(scene)

    @cached_property
    def _reader(self) -> StepReader:
        return StepReader(self.laboratory)

    def run(self, plan: Iterable[Written | Move], breaks_off: str = "") -> Trace:
        """Run a plan from the scene's start. `breaks_off` says why it lacks its end, if it does."""
        laboratory, outcomes = self.laboratory, list[Outcome]()
        facts, standing = laboratory.start, laboratory.standing_at_start
        for step in plan:
            try:
                if len(outcomes) == MOST_STEPS:
                    raise NotUnderstoodError(f"the plan is longer than the limit of {MOST_STEPS} steps")
                move = step if isinstance(step, Move) else self._reader.move(step, facts)
            except NotUnderstoodError as error:
                outcomes.append(Outcome(str(step), None, facts, [], str(error)))
                break
            is_free_text = isinstance(step, Written) and laboratory.scene.actions[move.action].role != "work"
            text = str(step) if is_free_text else laboratory.written(move)
            if obstacle := laboratory.obstacle(facts, move):
                outcomes.append(Outcome(text, move, facts, [], obstacle))
                break
            breaches, after = laboratory.broken_by(facts, move), laboratory.after(facts, move)
            if after is not facts:
                before, standing = standing, laboratory.standing(after)
                breaches += [breach for breach in standing if breach not in before]
            facts = after
            outcomes.append(Outcome(text, move, facts, breaches))
        else:
            outcomes += [Outcome("…", None, facts, [], breaks_off)] if breaks_off else []
        return Trace(laboratory, outcomes)
