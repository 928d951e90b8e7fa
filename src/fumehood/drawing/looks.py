"""From a scene's facts to what is drawn of it."""

from collections.abc import Collection, Mapping
from dataclasses import asdict
from typing import Any

from fumehood.drawing.staging import Look, Staging
from fumehood.records import Json
from fumehood.world.laws import ROBOT
from fumehood.world.missing import Facts
from fumehood.world.scene import Scene


def looks_of(scene: Scene, facts: Facts, checked: Collection[str] = ()) -> list[Look]:
    """Give every thing's look, at the moment of some facts. The robot's first zone comes first.

    A concealed fact shows only on the things that are `checked`.
    """
    start = scene.things[ROBOT].facts["at"]
    looks = []
    for role, thing in sorted(scene.things.items(), key=lambda pair: pair[0] != start):
        unseen = ("kind", *(() if role in checked else scene.concealed))
        own = {fact: value for (owner, fact), value in sorted(facts.items()) if owner == role and fact not in unseen}
        looks.append(Look(role, thing.kind, own, next(iter(thing.contents), ""), thing.pictogram))
    return looks


def staging_to_json(staging: Staging) -> Json:
    """Encode a staging, for a task's metadata."""
    return {name: list(value) if isinstance(value, tuple) else value for name, value in asdict(staging).items()}


def staging_from(stored: Mapping[str, Any]) -> Staging:
    """Read a staging back."""
    rows = {name: tuple(stored[name]) for name in ("front_row", "shelf_row")}
    return Staging(**{**stored, **rows})
