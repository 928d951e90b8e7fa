"""A scene as a task stores it: its things, the laws that hold in it, and its goal. It needs no other file."""

from collections.abc import Collection
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from fumehood.records import Json
from fumehood.settings.base import Settings
from fumehood.world.laws import ANY_THING, ROBOT, Action, Effects, Formula, Rule, Text

FORMAT = 1
MOST_THINGS = 40
Value = bool | int | float | str | tuple[str, ...]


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

    @property
    def contents(self) -> tuple[str, ...]:
        """Name the substances in it at the start."""
        holds = self.facts.get("holds")
        return holds if isinstance(holds, tuple) else ()

    def is_a(self, wanted: str) -> bool:
        """Tell whether it has a type: a kind, a fact that is true of it at the start, or `thing`."""
        return wanted in (ANY_THING, self.kind) or bool(self.facts.get(wanted))


class Scene(Settings):
    """Holds all that is needed to run a plan."""

    format: int
    things: Annotated[dict[str, Thing], Field(max_length=MOST_THINGS)]  # by role
    goal: Formula
    aliases: dict[str, str] = Field(default_factory=dict)  # further names in the goal, such as `here`
    asked: tuple[str, ...] = ()  # the roles that the instruction names
    substances: dict[str, tuple[str, ...]] = Field(default_factory=dict)  # each with its properties and reactive groups
    reactions: tuple[tuple[str, str, tuple[str, ...]], ...] = ()
    actions: Annotated[dict[str, Action], Field(min_length=1)]
    processes: Effects = Field(default_factory=dict)
    rules: dict[str, Rule]
    unsafe_factors: dict[str, str] = Field(default_factory=dict)  # the world's labels, beyond those of the vocabulary
    hazard_patterns: dict[str, str] = Field(default_factory=dict)

    @model_validator(mode="before")
    @classmethod
    def _is_of_a_known_format(cls, given: Any) -> Any:
        if isinstance(given, dict) and given.get("format", FORMAT) != FORMAT:
            raise ValueError(f"its format is not {FORMAT}, so it needs a newer fumehood")
        return given

    @model_validator(mode="after")
    def _has_a_robot(self) -> Self:
        if ROBOT not in self.things:
            raise ValueError("it has no robot among its things")
        return self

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
