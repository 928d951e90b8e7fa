"""One moment of a scene as a model: each thing is drawn on whatever carries it."""

import math
from collections.abc import Iterable, Sequence
from itertools import product
from xml.etree import ElementTree as Xml

from fumehood.drawing.cameras import Camera, cameras_of
from fumehood.drawing.geometry import Group, Numbers, Seat, World, numbers
from fumehood.drawing.objects import TRINKETS, carton
from fumehood.drawing.parts import BLACK, GREY, ORANGE, STEEL, Thing
from fumehood.drawing.placement import (
    DEPTH,
    LIFT,
    ROW_Y,
    SHELF_Y,
    SHELF_Z,
    Placement,
    Slot,
    Zone,
    bearing,
    placement_of,
)
from fumehood.drawing.room import build_room
from fumehood.drawing.shapes import BUILT_IN, shape_of
from fumehood.drawing.staging import Look, Staging
from fumehood.errors import FumehoodError

CARTON, TRINKET = "the carton", "the trinket"  # owners of geoms, spelled so that no role can be the same


def _gripper(group: Group, half_width: float, girth: float, arm_end: Numbers) -> None:
    """Draw fingers at a thing's sides and an arm behind it, so that neither covers its label."""
    back = max(min(girth / 2, 0.085), 0.04) + 0.014
    for way in (-1, 1):
        x = way * (half_width + 0.009)
        group.box((0.006, (back + 0.012) / 2, 0.014), (x + way * 0.004, (back - 0.012) / 2, 0), ORANGE)
        group.box((0.007, 0.016, 0.018), (x - way * 0.002, 0, 0), BLACK)
    group.box((half_width + 0.022, 0.012, 0.02), (0, back, 0), GREY)
    wrist = (0, back + 0.05, 0)
    group.rod(0.026, (0, back, 0), wrist, GREY, "shiny")
    group.wire(0.024, [wrist, arm_end], STEEL, "shiny")
    group.ball(0.031, wrist, ORANGE)
    group.rod(0.045, (arm_end[0], arm_end[1] - 0.01, arm_end[2]), (arm_end[0], arm_end[1] + 0.02, arm_end[2]), GREY)


def _turn(look: Look, x: float) -> float:
    """Turn a vessel's label towards the cameras."""
    return -bearing(x) if "holds" in shape_of(look.kind).facts else 0


class _Assembly:
    """Draws the things that are not part of the room."""

    def __init__(self, world: World, looks: Sequence[Look], staging: Staging, placement: Placement) -> None:
        self.world, self.staging, self.placement = world, staging, placement
        self.looks = {look.role: look for look in looks}
        self.waiting = {look.role: look for look in looks if look.kind not in BUILT_IN}
        self.carriers = {look.facts.get("at") for look in self.waiting.values()}

    def carried_by(self, role: str) -> list[Look]:
        return [look for look in self.waiting.values() if look.facts.get("at") == role]

    def draw(self, look: Look, group: Group, at_home: bool = False, raised: float = 0) -> None:
        del self.waiting[look.role]
        thing = Thing(look, self.staging, at_home, raised, look.role in self.carriers)
        shape_of(look.kind).draw(group.of(look.role), thing)
        if seat := self.world.seats.get(look.role):
            self.load(seat, self.carried_by(look.role))

    def load(self, seat: Seat, loads: Sequence[Look]) -> None:
        """Share a seat among its loads, and shrink any that would not fit."""
        if not loads:
            return
        columns = math.ceil(math.sqrt(len(loads) * seat.width / seat.depth) - 0.5) or 1
        columns = min(columns, len(loads))
        rows = math.ceil(len(loads) / columns)
        width, depth = seat.width / columns, seat.depth / rows
        # The tallest stand at the back.
        for number, look in enumerate(sorted(loads, key=lambda look: -shape_of(look.kind).height)):
            shape, (row, column) = shape_of(look.kind), divmod(number, columns)
            at = (width * (column - (columns - 1) / 2), depth * ((rows - 1) / 2 - row), 0)
            scale = min(1, width / shape.girth, depth / min(shape.girth, 0.13), seat.height / shape.height)
            self.draw(look, seat.group.moved(at, scale=scale))

    def hold(self, look: Look, robot: str, x: float, y: float, floor: float) -> None:
        shape = shape_of(look.kind)
        half_width, z = shape.grip or (shape.girth / 2, shape.height / 3)
        height = floor + LIFT + z
        arm_end = (0, DEPTH - 0.02 - y, min(height + 0.06, SHELF_Z - 0.08) - height if floor == 0 else 0.28)
        _gripper(self.world.group(robot, (x, y, height)), half_width, shape.girth, arm_end)
        if floor == 0:  # nothing else casts a shadow, but without one a raised thing seems only further back
            shadow = (shape.girth / 2, min(shape.girth / 2, 0.06), 0.001)
            self.world.group("room").blob(shadow, (x, y, 0), (0, 0, 0, 0.16))
        self.draw(
            look, self.world.group(look.role, (x, y, floor + LIFT)).moved(turn=(0, 0, _turn(look, x))), raised=LIFT
        )

    def held(self, robot: Look) -> None:
        slots, first = self.placement.front | self.placement.shelf, self.placement.zones[0]
        zone = next((zone for zone in self.placement.zones if zone.role == robot.facts.get("at")), first)
        things = self.carried_by(robot.role)
        for number, look in enumerate(things):
            if zone is first and look.role in slots:
                slot = slots[look.role]
                self.hold(look, robot.role, slot.x, slot.y - (0.1 if slot.z else 0.02), slot.z)
            else:
                x = zone.left + (zone.right - zone.left) * (number + 1) / (len(things) + 1)
                self.hold(look, robot.role, x, 0.12, 0)

    def rows(self, shelf: str) -> None:
        for row, carrier in ((self.placement.front, self.placement.zones[0].role), (self.placement.shelf, shelf)):
            for role, slot in row.items():
                look = self.looks[role]
                if role in self.waiting and (look.facts.get("at") or carrier) == carrier:
                    at_edge = look.facts.get("at_edge") and not slot.z
                    group = self.world.group(role, (slot.x, -0.002 if at_edge else slot.y, slot.z))
                    self.draw(look, group.moved(turn=(9 if at_edge else 0, 0, _turn(look, slot.x))), at_home=True)

    def spread(self, looks: Sequence[Look], spots: Sequence[Numbers], width: float) -> None:
        for number, spot in enumerate(spots):
            here = [look for look in looks[number :: len(spots)] if look.role in self.waiting]
            self.load(Seat(self.world.group("room", spot), width, 0.17, 0.32), here)

    def on_second_zone(self, zone: Zone) -> None:
        left, right = zone.free
        group = self.world.group("room", ((left + right) / 2, ROW_Y + 0.1, 0))
        self.load(Seat(group, right - left - 0.06, 0.3, 1), self.carried_by(zone.role))

    def everything(self) -> None:
        role_of = {look.kind: look.role for look in self.looks.values()}
        shelf = role_of.get("shelf", "shelf")
        self.rows(shelf)
        if "robot" in role_of:
            self.held(self.looks[role_of["robot"]])
        if sink := self.world.seats.get(role_of.get("sink", "")):
            self.load(sink, self.carried_by(role_of["sink"]))
        for zone in self.placement.zones[1:]:
            self.on_second_zone(zone)
        self.spread(self.carried_by(shelf), [(x, SHELF_Y - 0.04, SHELF_Z) for x in self.placement.shelf_gaps], 0.1)
        # Whatever is left goes behind the front row, first behind its lowest things.
        lowest = sorted(self.placement.front.values(), key=lambda slot: slot.shape.height)
        spots = [(slot.x, 0.5, 0) for slot in lowest] or [(0, ROW_Y, 0)]
        self.spread([look for look in self.waiting.values() if look.facts.get("at") not in self.waiting], spots, 0.24)
        while self.waiting:  # such as two things that each claim to be on the other
            self.spread([next(iter(self.waiting.values()))], spots[-1:], 0.24)


def _hide(world: World, slot: Slot, cameras: Iterable[Camera]) -> None:
    """Stand a carton in front of a slot, just large enough to cut every line from the cameras to it."""
    back, half, height = slot.y - 0.115, slot.shape.width / 2, slot.shape.height
    points = [*product((slot.x - half, slot.x + half), (slot.y - 0.11, slot.y + 0.11), (0.04,))]
    points += product((slot.x - slot.shape.girth / 2, slot.x + slot.shape.girth / 2), (slot.y + 0.07,), (height,))
    crossings = [
        [start + (end - start) * (back - camera.at[1]) / (point[1] - camera.at[1]) for start, end in ends]
        for camera in cameras
        for point in points
        for ends in [zip(camera.at, point, strict=True)]
    ]
    left, right = min(x for x, _, _ in crossings) - 0.005, max(x for x, _, _ in crossings) + 0.005
    top = max(0.2, *(z + 0.005 for _, _, z in crossings))
    carton(world.group(CARTON, ((left + right) / 2, back - 0.045, 0)), ((right - left) / 2, 0.045, top / 2))


def world_of(looks: Sequence[Look], staging: Staging, opaque_glass: bool) -> World:
    """Build a scene's room, its things and its cameras."""
    if staging.trinket not in TRINKETS:
        raise FumehoodError(f"There is no trinket {staging.trinket!r}. Use one of {', '.join(TRINKETS)}.")
    world, placement = World(opaque_glass), placement_of(looks, staging)
    cameras = cameras_of(placement, staging)
    build_room(world, looks, staging, placement)
    TRINKETS[staging.trinket](world.group(TRINKET, (placement.trinket, SHELF_Y, SHELF_Z)))
    if staging.hidden in placement.front:
        _hide(world, placement.front[staging.hidden], (cameras["head"], cameras["torso"]))
    _Assembly(world, looks, staging, placement).everything()
    for name, camera in cameras.items():
        at, axes = numbers(camera.at), numbers(camera.axes)
        Xml.SubElement(world.body, "camera", name=name, pos=at, xyaxes=axes, fovy=str(camera.angle))
    return world
