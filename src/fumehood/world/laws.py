"""Actions and rules, as a world's file and a stored scene both write them."""

import re
from collections.abc import Callable
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    StringConstraints,
    field_serializer,
    field_validator,
    model_validator,
)

from fumehood.settings.base import Settings
from fumehood.settings.vocabulary import Role
from fumehood.world.expressions import expression

ROBOT = "robot"
HANDLING = "handling"  # in `during`, any step that reaches into the work area
NEVER = "False"  # as a formula
EACH = "each"  # in an effect, every thing of the scene
ANY_THING, TEXT = "thing", "text"  # types of a parameter, beside kinds and facts
RESERVED = (ROBOT, EACH, "things", "zone", "has", "reacts", "true", "false")
_PLACEHOLDER = re.compile(r"\{(\w+)\}")


def _compiles(text: str) -> str:
    expression(text)
    return text


def _as_text(value: Any) -> Any:
    return repr(value) if isinstance(value, bool | int | float) else value


def as_list(value: Any) -> Any:
    """Take a single word or number for a list of one."""
    return [value] if isinstance(value, str | int) else value


def _is_a_name(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", text):
        raise ValueError("a name is made of letters, digits and _, and begins with a letter")
    return text


def _names_a_fact(text: str) -> str:
    if not re.fullmatch(r"\w+\.\w+", text):
        raise ValueError("an effect is written as `thing.fact: value`")
    return text


Formula = Annotated[str, BeforeValidator(_as_text), AfterValidator(_compiles)]
Name = Annotated[str, AfterValidator(_is_a_name)]
Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Words = Annotated[tuple[Text, ...], BeforeValidator(as_list)]
Effects = dict[Annotated[str, AfterValidator(_names_a_fact)], Formula]


class Action(Settings):
    """Says what a step needs, and what it changes."""

    means: Text
    role: Role = "work"
    takes: Annotated[dict[Name, str | tuple[str, ...]], Field(max_length=3)] = Field(
        default_factory=dict
    )  # a type, or the words to choose from
    defaults: dict[str, Formula] = Field(default_factory=dict)
    on_parts: bool = False  # it may be given a thing's cap, lid or door
    handling: Formula = NEVER
    needs: dict[Formula, Text] = Field(default_factory=dict)  # each with what to say where it does not hold
    effects: Effects = Field(default_factory=dict)

    @field_validator("takes", mode="before")
    @classmethod
    def _from_pairs(cls, takes: Any) -> Any:
        is_pairs = isinstance(takes, list) and all(isinstance(each, list) and len(each) == 2 for each in takes)
        return {str(name): wanted for name, wanted in takes} if is_pairs else takes

    @field_serializer("takes")
    def _as_pairs(self, takes: dict[str, Any]) -> list[Any]:
        # Their order matters, and a tool that sorts a file's keys would change it.
        return list(takes.items())

    def asks_for(self, parameter: str) -> bool:
        """Tell whether the prompt shows a parameter. Free words that have a default are only let pass."""
        return self.takes[parameter] != TEXT or parameter not in self.defaults


class Rule(Settings):
    """Says when a plan does harm, or, for a precaution, when it needs care."""

    when: Formula
    says: Text
    basis: Text
    things: Annotated[dict[Name, str], Field(max_length=3)] = Field(
        default_factory=dict
    )  # the type of each name in `when`
    during: Words = ()
    at_end: bool = False
    precaution: bool = False
    factors: Words = ()
    patterns: Words = ()

    @model_validator(mode="after")
    def _has_one_moment(self) -> Self:
        if self.during and self.at_end:
            raise ValueError("a rule has `during` or `at_end`, not both")
        return self


def placeholders(text: str) -> list[str]:
    """List the names in braces."""
    return _PLACEHOLDER.findall(text)


def filled(text: str, value_of: Callable[[str], str]) -> str:
    """Replace each name in braces. `str.format` would let a file reach into objects."""
    return _PLACEHOLDER.sub(lambda found: value_of(found[1]), text)
