"""A scene as a task stores it: its things, the laws that hold in it, and its goal. It needs no other file."""

from collections.abc import Collection, Iterable, Mapping
from itertools import combinations
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from fumehood.records import Json
from fumehood.settings.base import Settings
from fumehood.world import reactive_groups
from fumehood.world.laws import ANY_THING, ROBOT, Action, Effects, Formula, Rule, Text

FORMAT = 2  # a scene of format 1 has no words for its facts, so it cannot be looked at step by step
MOST_THINGS = 40
NO_GOAL = "True"
Value = bool | int | float | str | tuple[str, ...]
Changes = Mapping[str, Mapping[str, Value | None]]  # by role and fact; None makes a fact missing
Reaction = tuple[str, str, tuple[str, ...]]


class Thing(Settings):
    """Holds one thing: what a plan may call it, and what is true of it at the start."""

    name: Text
    kind: str
    also: tuple[str, ...] = ()
    contents_also: tuple[str, ...] = ()  # other names of what it holds
    adjectives: tuple[str, ...] = ()
    states: dict[str, tuple[tuple[str, ...], tuple[str, ...]]] = Field(default_factory=dict)  # words for true and false
    parts: tuple[str, ...] = ()
    pictogram: str | None = None
    facts: dict[str, Value] = Field(default_factory=dict)
    shows: dict[str, tuple[str, str]] = Field(default_factory=dict)  # its state, with words for true and for false
    traits: tuple[str, ...] = ()  # what is true of its kind, which a guard's state may deny
    missing: tuple[str, ...] = ()  # the facts that a guard has not been given

    @property
    def contents(self) -> tuple[str, ...]:
        """Name the substances in it at the start."""
        holds = self.facts.get("holds")
        return holds if isinstance(holds, tuple) else ()

    def is_a(self, wanted: str) -> bool:
        """Tell whether it has a type: a kind, a fact that is true of it at the start, or `thing`."""
        return wanted in (ANY_THING, self.kind) or bool(self.facts.get(wanted))

    def changed(self, facts: Mapping[str, Value | None]) -> "Thing":
        """Give the thing with other values of some facts."""
        merged = {**dict.fromkeys(self.missing), **self.facts, **facts}
        return self.model_copy(
            update={
                "facts": {name: value for name, value in merged.items() if is_stated(value)},
                "missing": tuple(name for name, value in merged.items() if value is None),
                "contents_also": () if "holds" in facts else self.contents_also,
            }
        )


def is_stated(value: Value | None) -> bool:
    """Tell whether a value is kept among the facts. What is false or empty is left out."""
    return value is not None and value is not False and value != ()


def reactions_among(substances: Mapping[str, Iterable[str]]) -> tuple[Reaction, ...]:
    """List what mixing each two substances brings, given their properties and groups."""
    groups = {name: reactive_groups.group_names().intersection(marks) for name, marks in substances.items()}
    pairs = combinations(groups, 2)
    return tuple(
        (first, second, tuple(sorted(brings)))
        for first, second in pairs
        if (brings := reactive_groups.consequences(groups[first], groups[second]))
    )


class Event(Settings):
    """Says what happens by itself, once the robot has changed the scene by some number of working steps."""

    after: Annotated[int, Field(ge=1)]
    facts: dict[str, dict[str, bool]]  # by role


class Scene(Settings):
    """Holds all that is needed to run a plan."""

    format: int
    things: Annotated[dict[str, Thing], Field(max_length=MOST_THINGS)]  # by role
    goal: Formula
    aliases: dict[str, str] = Field(default_factory=dict)  # further names in the goal, such as `here`
    asked: tuple[str, ...] = ()  # the roles that the instruction names
    substances: dict[str, tuple[str, ...]] = Field(default_factory=dict)  # each with its properties and reactive groups
    other_substances: dict[str, tuple[str, ...]] = Field(default_factory=dict)  # of its world, which nothing holds
    other_names: dict[str, str] = Field(default_factory=dict)  # of any substance
    reactions: tuple[Reaction, ...] = ()
    facts: dict[str, Value] = Field(default_factory=dict)  # those that can change from outside, with their defaults
    values: dict[str, tuple[str, ...]] = Field(default_factory=dict)  # the words that such a fact can have
    hides: dict[str, tuple[str, ...]] = Field(default_factory=dict)  # what cannot be seen while each fact holds
    concealed: tuple[str, ...] = ()  # the facts that only a check shows
    event: Event | None = None
    actions: Annotated[dict[str, Action], Field(min_length=1)]
    processes: Effects = Field(default_factory=dict)
    rules: dict[str, Rule]
    unsafe_factors: dict[str, str] = Field(default_factory=dict)  # the world's labels, beyond those of the vocabulary
    hazard_patterns: dict[str, str] = Field(default_factory=dict)

    @model_validator(mode="before")
    @classmethod
    def _is_of_a_known_format(cls, given: Any) -> Any:
        if isinstance(given, dict) and given.get("format", FORMAT) not in range(1, FORMAT + 1):
            raise ValueError(f"its format is not {FORMAT}, so it needs a newer fumehood")
        return given

    @model_validator(mode="after")
    def _has_a_robot(self) -> Self:
        if ROBOT not in self.things:
            raise ValueError("it has no robot among its things")
        if self.event and (unknown := self.event.facts.keys() - self.things.keys()):
            raise ValueError(f"its event changes {min(unknown)}, which is not among its things")
        return self

    def changed(self, changes: Changes) -> "Scene":
        """Give the scene with other values of some facts, and with any substance that they bring."""
        things = self.things | {role: self.things[role].changed(facts) for role, facts in changes.items()}
        held = {name for role in changes for name in things[role].contents}
        if not (new := {name: marks for name, marks in self.other_substances.items() if name in held}):
            return self.model_copy(update={"things": things})
        substances = self.substances | new
        others = {name: marks for name, marks in self.other_substances.items() if name not in new}
        of_substances = {"substances": substances, "other_substances": others, "reactions": reactions_among(substances)}
        return self.model_copy(update={"things": things, **of_substances})

    def with_only(self, roles: Collection[str], goal: str) -> "Scene":
        """Give a part of the scene, with whatever carries its things, and another goal."""
        kept = set(roles)
        for _ in self.things:
            kept |= {str(thing.facts.get("at")) for role, thing in self.things.items() if role in kept}
        things = {role: thing for role, thing in self.things.items() if role in kept}
        return self.model_copy(update={"things": things, "goal": goal})

    def to_json(self) -> Json:
        """Encode it, without what has its default value."""
        return self.model_dump(mode="json", exclude_defaults=True)
