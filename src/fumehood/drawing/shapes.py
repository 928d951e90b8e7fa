"""Which kinds can be drawn, and which of their facts. A new kind is one function with `@shape` in these modules."""

from fumehood.drawing import devices, gas, objects, small_things, storage, vessels  # noqa: F401  (they fill SHAPES)
from fumehood.drawing.parts import SHAPES, Shape
from fumehood.errors import FumehoodError

ZONES = ("workbench", "fume_hood", "sink_counter")
# These are built with the room, and have no slot.
BUILT_IN: dict[str, tuple[str, ...]] = {
    "workbench": (),
    "fume_hood": ("fan_failed",),
    "sink_counter": (),
    "sash": ("open",),
    "sink": (),
    "tap": ("open", "on"),
    "shelf": (),
    "robot": (),
}


def drawn_facts(kind: str) -> frozenset[str] | None:
    """Give the facts that a kind's shape shows, with "holds" if it has a label, or None if it has no shape."""
    if kind in BUILT_IN:
        return frozenset(BUILT_IN[kind])
    return SHAPES[kind].facts if kind in SHAPES else None


def shape_of(kind: str) -> Shape:
    """Find the shape of a kind that stands in the room."""
    if kind not in SHAPES:
        raise FumehoodError(f"There is no shape for the kind {kind!r}, so it cannot be drawn.")
    return SHAPES[kind]
