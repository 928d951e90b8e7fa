"""Where the cameras stand. They are aimed at slots, never at what a twin has in them."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from fumehood.drawing.geometry import Numbers
from fumehood.drawing.placement import LIFT, POST, SHELF_Y, SHELF_Z, Placement, Slot, bearing
from fumehood.drawing.room import HOOD_TOP
from fumehood.drawing.staging import Staging

_ASPECT = 16 / 9
_FILLED = 0.97  # the share of a view that its subject may take
_WIDEST_CLOSE_VIEW = 0.85  # metres across, beyond which a wrist camera shows less than the torso's


@dataclass(frozen=True)
class Camera:
    """Holds a camera's place, its axes to the right and upwards, and its angle of view from bottom to top."""

    at: Numbers
    axes: Numbers
    angle: float


def _framing(points: Sequence[Numbers], pitch: float, angle: float, yaw: float = 0) -> Camera:
    """Find the nearest place from which a camera, looking down by `pitch` and right by `yaw`, sees all the points."""
    down, turn = math.radians(pitch), math.radians(yaw)
    ahead = np.array((math.sin(turn) * math.cos(down), math.cos(turn) * math.cos(down), -math.sin(down)))
    right = np.array((math.cos(turn), -math.sin(turn), 0))
    up, cloud = np.cross(right, ahead), np.array(points)
    slope, at, depths = _FILLED * math.tan(math.radians(angle / 2)), np.zeros(3), []
    for axis, spread in ((right, slope * _ASPECT), (up, slope)):
        high, low = (float(np.max(way * cloud @ axis - spread * cloud @ ahead)) for way in (1, -1))
        at += axis * (high - low) / 2
        depths.append(-(high + low) / (2 * spread))
    return Camera((at + ahead * min(depths)).tolist(), [*right, *up], angle)


def _corners(slots: Iterable[Slot]) -> list[Numbers]:
    """Give points around all that may be drawn in some slots."""
    points: list[Numbers] = []
    for slot in slots:
        shape = slot.shape
        sides = (slot.x - shape.width / 2, slot.x + shape.width / 2)
        front = (slot.x, -0.05, -0.04) if "at_edge" in shape.facts else (slot.x, slot.y - 0.18, slot.z)
        points += [(x, y, slot.z) for x in sides for y in (slot.y - 0.1, slot.y + 0.08)]
        points += [front, (slot.x, slot.y + 0.03, slot.z + shape.height + LIFT * bool(shape.grip))]
        points += [(x, slot.y, slot.z + shape.height) for x in sides]
    return points


def _close_view(slots: Sequence[Slot], way: int) -> Camera:
    pitches = [38 if slot.shape.flat else 16 for slot in slots]
    return _framing(_corners(slots), sum(pitches) / len(pitches), 36, bearing((slots[0].x + slots[-1].x) / 2) - 3 * way)


def _span(slots: Sequence[Slot]) -> float:
    return slots[-1].x + slots[-1].shape.width / 2 - slots[0].x + slots[0].shape.width / 2


def _wrists(placement: Placement, staging: Staging) -> tuple[Camera, Camera]:
    """Share the front row between the left wrist and the right."""
    row = {role: slot for role, slot in placement.front.items() if role not in ("tray", staging.hidden)}
    slots = list(row.values()) or list(placement.front.values()) or list(placement.shelf.values())
    if hidden := placement.front.get(staging.hidden):
        if _span(slots) > _WIDEST_CLOSE_VIEW and "target" in row:
            slots = [row["target"]]
        way = 1 if hidden.x > slots[0].x else -1
        around = product((hidden.x - 0.16, hidden.x + 0.16), (hidden.y - 0.1, hidden.y + 0.1), (0,))
        over = _framing(
            [*around, (hidden.x, hidden.y, hidden.shape.height), (hidden.x - 0.12, hidden.y + 0.1, 0.12)],
            58,
            56,
            -68 * way,
        )
        return (_close_view(slots, -1), over) if way > 0 else (over, _close_view(slots, 1))
    if len(slots) == 1:
        return _close_view(slots, -1), _close_view(slots, 1)
    cut = min(range(1, len(slots)), key=lambda cut: max(_span(slots[:cut]), _span(slots[cut:])))
    return _close_view(slots[:cut], -1), _close_view(slots[cut:], 1)


def cameras_of(placement: Placement, staging: Staging) -> dict[str, Camera]:
    """Aim the four cameras."""
    draw, first = staging.random("drawing cameras"), placement.zones[0]
    shelf = [(x, SHELF_Y, SHELF_Z + 0.27) for x in (-0.68, 0.68)]
    whole: list[Numbers] = [*shelf, (0, SHELF_Y - 0.15, SHELF_Z + 0.34)]
    for zone in placement.zones:
        whole += [(x, -0.03, -0.07) for x in (zone.left - 0.02, zone.right + 0.02)]
        if zone.kind == "fume_hood":
            whole += [((zone.left + zone.right) / 2, -0.03, HOOD_TOP)]
            whole += [(x, -0.02, 0.55) for x in (zone.left - POST, zone.right + POST)]
    near = [*_corners(placement.front.values()), *shelf]
    if first.kind == "sink_counter":
        near.append((first.basin, 0.2, 0))
    left, right = _wrists(placement, staging)
    # A hood's canopy would hide the shelf from a camera that looked down more steeply.
    pitch = 20 if first.kind == "fume_hood" else 27
    return {
        "head": _framing(whole, pitch + draw.uniform(-1, 1), 44, draw.uniform(-1.5, 1.5)),
        "torso": _framing(near, 7 + draw.uniform(-1, 1), 42, draw.uniform(-1.5, 1.5)),
        "left_wrist": left,
        "right_wrist": right,
    }
