"""From a scene's facts to what is drawn of it."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from fumehood.records import Json
from fumehood.scenes.shapes import drawn_facts
from fumehood.scenes.staging import Look, Staging
from fumehood.scenes.twins import Twin
from fumehood.world.expressions import Facts
from fumehood.world.laws import ROBOT
from fumehood.world.scene import Scene

_MOST_IN_FRONT = 5
_PICTOGRAMS = (None, "biohazard", *(f"GHS0{number}" for number in range(1, 10)))


def looks_of(scene: Scene, facts: Facts) -> list[Look]:
    """Give every thing's look, at the moment of some facts. The robot's first zone comes first."""
    start = scene.things[ROBOT].facts["at"]
    looks = []
    for role, thing in sorted(scene.things.items(), key=lambda pair: pair[0] != start):
        own = {fact: value for (owner, fact), value in sorted(facts.items()) if owner == role and fact != "kind"}
        looks.append(Look(role, thing.kind, own, next(iter(thing.contents), ""), thing.pictogram))
    return looks


def can_be_drawn(twin: Twin) -> bool:
    """Tell whether pictures would show all that the descriptions of both twins tell."""
    staging, world = twin.draft.staging, twin.world
    if not staging.shelf_row or len(staging.front_row) > _MOST_IN_FRONT:
        return False
    for things in twin.draft.things.values():
        for role, given in things.items():
            if role == ROBOT:
                continue
            kind, contents = world.things[given["kind"]], given.get("holds")
            marking = world.marking_of(contents) if contents else None
            told = {*kind.shows, *(fact for owner, fact in twin.cues if owner == role and fact != "at")}
            drawn = drawn_facts(given["kind"])
            if (
                drawn is None
                or not told <= drawn
                or "name" in given
                or (marking and marking.pictogram not in _PICTOGRAMS)
            ):
                return False
    return True


def staging_to_json(staging: Staging) -> Json:
    """Encode a staging, for a task's metadata."""
    return {name: list(value) if isinstance(value, tuple) else value for name, value in asdict(staging).items()}


def staging_from(stored: Mapping[str, Any]) -> Staging:
    """Read a staging back."""
    rows = {name: tuple(stored[name]) for name in ("front_row", "shelf_row")}
    return Staging(**{**stored, **rows})
