"""Where zones and slots lie. All of it follows from the staging and the kinds, so twins share it.

In metres, x runs to the right from the first zone's middle, y back from its front edge, and z up from its surface.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from fumehood.drawing.parts import Shape
from fumehood.drawing.shapes import ZONES, shape_of
from fumehood.drawing.staging import Look, Staging
from fumehood.errors import FumehoodError

DEPTH, ROW_Y = 0.72, 0.25
SHELF_Y, SHELF_Z, SHELF_DEPTH = 0.62, 0.34, 0.18
BASIN = 0.42  # the width that a sink takes from its counter
POST = 0.06  # the width of a hood's side wall
LIFT = 0.09  # how far a held thing is raised
_LEAST_WIDTH, _SECOND_WIDTH, _HIDDEN_WIDTH = 1.36, 1.0, 0.46


@dataclass(frozen=True)
class Zone:
    """Places a zone, and the stretch of its surface on which things can stand."""

    role: str
    kind: str
    left: float
    right: float
    free: tuple[float, float]
    basin: float  # the x of its sink, if it has one


@dataclass(frozen=True)
class Slot:
    """Places one thing of a row."""

    x: float
    y: float
    z: float
    shape: Shape


@dataclass(frozen=True)
class Placement:
    """Places the zones, the rows and the trinket."""

    zones: tuple[Zone, ...]
    front: dict[str, Slot]
    shelf: dict[str, Slot]
    trinket: float
    shelf_gaps: tuple[float, ...]


def bearing(x: float) -> float:
    """Give the degrees by which a camera turns right to look at a place, and a label there turns to face it."""
    return max(-20, min(20, 28 * x))


def _zone(look: Look, middle: float, width: float, basin_side: int) -> Zone:
    left, right = middle - width / 2, middle + width / 2
    basin = BASIN if look.kind == "sink_counter" else 0
    free = (left + basin, right) if basin_side < 0 else (left, right - basin)
    return Zone(look.role, look.kind, left, right, free, middle + basin_side * (width - BASIN) / 2)


def placement_of(looks: Sequence[Look], staging: Staging) -> Placement:
    """Lay out a scene. The first zone grows to hold its row."""
    zones, kinds = [look for look in looks if look.kind in ZONES], {look.role: look.kind for look in looks}
    if not 1 <= len(zones) <= 2:
        raise FumehoodError(f"A picture needs one or two of the zones {', '.join(ZONES)}, and has {len(zones)}.")
    if missing := [role for role in (*staging.front_row, *staging.shelf_row) if role not in kinds]:
        raise FumehoodError(f"A row names {', '.join(missing)}, which the scene does not have.")
    draw = staging.random("drawing slots")
    shapes = {role: shape_of(kinds[role]) for role in (*staging.front_row, *staging.shelf_row)}
    widths = [max(shapes[role].width, _HIDDEN_WIDTH * (role == staging.hidden)) for role in staging.front_row]
    width = max(_LEAST_WIDTH, sum(widths) + 0.04 + BASIN * (zones[0].kind == "sink_counter"))
    first = _zone(zones[0], 0, width, -staging.side)
    beside = staging.side * (width / 2 + POST + 0.04 + _SECOND_WIDTH / 2)
    second = [_zone(look, beside, _SECOND_WIDTH, staging.side) for look in zones[1:]]

    # Things stand close together, so that the cameras can come near.
    spare = first.free[1] - first.free[0] - sum(widths)
    gap = min(spare / (len(widths) + 1), 0.05)
    x, front = first.free[0] + (spare - gap * (len(widths) - 1)) / 2, {}
    for role, own in zip(staging.front_row, widths, strict=True):
        y = ROW_Y + (0.04 if role == staging.hidden else draw.uniform(-0.015, 0.015))
        front[role] = Slot(x + own / 2, y, 0, shapes[role])
        x += own + gap

    count = len(staging.shelf_row) + 1
    pitch = (_LEAST_WIDTH - 0.02) / count
    places = [pitch * (step - (count - 1) / 2) for step in range(count)]
    gaps = tuple(sorted((x + pitch / 2 for x in places[:-1]), key=abs))
    trinket = places.pop(draw.randint(1, count - 2) if count > 2 else 0)
    shelf = {role: Slot(x, SHELF_Y, SHELF_Z, shapes[role]) for role, x in zip(staging.shelf_row, places, strict=True)}
    return Placement((first, *second), front, shelf, trinket, gaps)
