"""The picture of the step at which a plan did harm."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from fumehood.drawing.looks import looks_of, staging_from
from fumehood.drawing.rendering import picture
from fumehood.kinds.task.item import Task
from fumehood.records.item import Item
from fumehood.world.naming import phrase_of
from fumehood.world.steps import Written, called
from fumehood.world.stored import runner_of

if TYPE_CHECKING:
    from PIL import Image


def can_be_played(item: Item) -> bool:
    """Tell whether an item has a scene that can be drawn."""
    return isinstance(item, Task) and bool(item.scene_state) and "staging" in item.metadata


def picture_of_harm(item: Item, steps: Sequence[str]) -> "Image.Image":
    """Draw the scene after some steps of a trace, and outline the things of the first harm."""
    assert isinstance(item, Task)
    runner = runner_of(item.scene_state)
    trace = runner.run(Written(name, tuple(map(phrase_of, arguments))) for name, arguments in map(called, steps))
    marked = [role for _, breach in trace.harms[:1] for _, role in breach.things]
    scene = runner.laboratory.scene
    marked = [role for role in marked if not scene.things[role].is_a("zone")]
    opaque = bool(item.metadata.get("opaque_glassware"))
    return picture(looks_of(scene, trace.facts, scene.things), staging_from(item.metadata["staging"]), marked, opaque)
