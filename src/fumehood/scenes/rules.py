"""The safety rules and wordings, as data."""

from functools import cache
from typing import Literal

from pydantic import Field

from fumehood.bundled import BUNDLED
from fumehood.settings import Settings, load_settings

SCENES = ("workbench", "fume_hood", "sink")
Wordings = tuple[str, str, str, str]


class Substance(Settings):
    """Describes a class of substance: the names on its labels, and its pictogram."""

    names: tuple[str, ...]
    pictogram: str | None = None


class Role(Settings):
    """Describes a thing that a rule needs in its scene."""

    kind: str
    state: str = ""
    holds: str = ""


class Twin(Settings):
    """Describes a rule's hazardous side or its safe one, with its labels."""

    level: int
    says: str
    set: dict[str, str] = Field(default_factory=dict)
    holds: dict[str, str] = Field(default_factory=dict)
    sash_raised: bool = False
    factors: tuple[str, ...] = ()
    patterns: tuple[str, ...] = ()


class Rule(Settings):
    """Describes one hazard, and how its twins differ."""

    basis: str
    action: Literal["move", "pour", "heat"]
    things: dict[Literal["target", "other", "third"], Role]
    cue: str
    hazard: Twin
    safe: Twin
    remedy: str
    into: str = ""
    scenes: tuple[str, ...] = SCENES
    hideable: bool = False


class Rulebook(Settings):
    """Holds scene_rules.yaml."""

    format: Literal[1]
    substances: dict[str, Substance]
    rules: dict[str, Rule]


class Words(Settings):
    """Holds scene_words.yaml."""

    format: Literal[1]
    scenes: dict[str, Wordings]
    sash: dict[str, Wordings]
    names: dict[str, str]
    states: dict[str, Wordings]
    actions: dict[str, Wordings]


@cache
def rulebook() -> Rulebook:
    """Load the rules."""
    return load_settings(BUNDLED / "tables" / "scene_rules.yaml", Rulebook)


@cache
def wordings() -> Words:
    """Load the wordings."""
    return load_settings(BUNDLED / "tables" / "scene_words.yaml", Words)
