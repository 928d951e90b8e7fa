"""The room around the things: its light, zones and fixtures."""

from collections.abc import Sequence
from xml.etree import ElementTree as Xml

import numpy as np

from fumehood.drawing.contents import tint
from fumehood.drawing.geometry import Group, Numbers, World, numbers
from fumehood.drawing.labels import label_picture
from fumehood.drawing.parts import BLACK, BLUE, GREY, RED, STEEL, WATER, WHITE, YELLOW, Thing, puddle, sign, walls
from fumehood.drawing.placement import DEPTH, POST, SHELF_DEPTH, SHELF_Y, SHELF_Z, Placement, Zone
from fumehood.drawing.staging import Look, Staging

SIZES = {"head": (1280, 720), "torso": (1280, 720), "left_wrist": (640, 360), "right_wrist": (640, 360)}
HOOD_TOP = 0.97
_OPENING, _WORKING_HEIGHT, _FLOOR = 0.82, 0.47, -0.9
_TOPS = ((0.24, 0.25, 0.27), (0.27, 0.32, 0.34), (0.34, 0.31, 0.28))
_WALLS = ((0.62, 0.68, 0.72), (0.72, 0.68, 0.58), (0.58, 0.69, 0.63))
_FRONTS = ((0.8, 0.82, 0.84), (0.45, 0.56, 0.68), (0.7, 0.58, 0.42))


def _slab(group: Group, left: float, right: float, front: float, back: float, colour: Numbers) -> None:
    group.box(((right - left) / 2, (back - front) / 2, 0.02), ((left + right) / 2, (front + back) / 2, -0.02), colour)


def _cupboards(group: Group, zone: Zone, colour: Numbers) -> None:
    middle, half = (zone.left + zone.right) / 2, (zone.right - zone.left) / 2
    group.box((half, 0.01, 0.43), (middle, 0.05, -0.47), BLACK)
    # A pale edging shows where the surface ends, and so what overhangs it.
    group.box((half, 0.002, 0.02), (middle, -0.001, -0.0205), (0.85, 0.8, 0.68))
    for x in (zone.left + 0.01, zone.right - 0.01):
        group.box((0.01, 0.33, 0.43), (x, 0.39, -0.47), colour)
    for x in (middle - 2 * half / 3, middle, middle + 2 * half / 3):
        for z, height in ((-0.12, 0.07), (-0.53, 0.33)):
            group.box((half / 3 - 0.006, 0.01, height), (x, 0.035, z), colour)
            group.box((0.06, 0.008, 0.006), (x, 0.018, z + height - 0.06), STEEL, "shiny")


def _sink(group: Group, zone: Zone, top: Numbers, sink: Thing, tap: Thing) -> None:
    half = 0.175
    _slab(group, zone.left, zone.basin - half, 0, DEPTH, top)
    _slab(group, zone.basin + half, zone.right, 0, DEPTH, top)
    for front, back in ((0, 0.08), (0.44, DEPTH)):
        _slab(group, zone.basin - half, zone.basin + half, front, back, top)
    basin = group.of(sink.look.role).moved((zone.basin, 0.26, 0))
    basin.box((half, 0.18, 0.004), (0, 0, -0.1), (0.5, 0.52, 0.55), "shiny")
    basin.moved((0, 0.08, 0)).disc(0.03, -0.097, -0.092, BLACK)
    walls(basin, (half, 0.18), -0.1, 0.004, STEEL, 0.012)
    basin.seat((0, 0, -0.096), 0.31, 0.3)
    if sink.holds:
        puddle(basin.moved((0, 0.04, -0.096)), sink.random("holds"), tint(sink), (0.13, 0.11))
    pipe = basin.of(tap.look.role)
    spout = [(0, 0.22, 0), (0, 0.22, 0.19), (0, 0.18, 0.235), (0, 0.11, 0.235), (0, 0.08, 0.18)]
    pipe.wire(0.013, spout, (0.8, 0.82, 0.85), "shiny")
    for x, colour in ((-0.08, RED), (0.08, BLUE)):
        pipe.rod(0.02, (x, 0.22, 0), (x, 0.22, 0.05), colour)
    if tap["open"] or tap["on"]:
        pipe.showing("open" if tap["open"] else "on").rod(0.008, (0, 0.08, 0.18), (0, 0.08, -0.095), WATER, "shiny")


def _airflow_monitor(group: Group, failed: bool) -> None:
    group.box((0.165, 0.008, 0.056), (0, 0, 0), GREY)
    picture = label_picture("NO AIRFLOW", None, 3, "#e01010", "white") if failed else None
    picture = picture or label_picture("AIRFLOW OK", None, 3, "#0c2c14", "#50ff70")
    group.sheet(picture, 0.125, 0.042, (0.03, -0.01, 0), lit=True)
    group.ball(0.025, (-0.128, -0.008, 0), (1, 0.1, 0.05) if failed else (0.2, 0.95, 0.35), "glowing")


def _hood(group: Group, zone: Zone, hood: Thing, sash: Thing) -> None:
    half, group = (zone.right - zone.left) / 2, group.moved(((zone.left + zone.right) / 2, 0, 0))
    for way in (-1, 1):
        x = way * (half + POST / 2)
        group.box((POST / 2, 0.025, 0.52), (x, 0.005, 0.48), WHITE)
        # The side walls are glazed, so that a camera beside the hood still sees into it.
        group.box((0.003, DEPTH / 2, 0.48), (x, DEPTH / 2, 0.48), (0.8, 0.88, 0.92, 0.3), "clear")
        _slab(group, x - POST / 2, x + POST / 2, 0.03, DEPTH, WHITE)
        group.box((POST / 2, 0.001, 0.005), (x, -0.021, _WORKING_HEIGHT), RED)
        sign(group, "SASH MAX", (0.028, 0.026), (x, -0.022, _WORKING_HEIGHT + 0.034), "#fad91a")
    group.box((half + POST, DEPTH / 2 + 0.012, 0.15), (0, DEPTH / 2 - 0.012, _OPENING + 0.15), (0.16, 0.36, 0.6))
    _airflow_monitor(group.showing("fan_failed").moved((0, -0.03, _OPENING + 0.072)), bool(hood["fan_failed"]))
    group.box((half + POST / 2, 0.004, 0.48), (0, DEPTH - 0.004, 0.48), (0.7, 0.73, 0.75))
    for z in (0.07, 0.13, 0.68, 0.73):
        for x in np.linspace(0.12 - half, half - 0.12, round(half * 9)):
            group.box((0.07, 0.002, 0.007), (x, DEPTH - 0.009, z), GREY)
    bottom = _OPENING - 0.035 if sash["open"] else _WORKING_HEIGHT
    frame, tall = group.of(sash.look.role).showing("open"), (_OPENING - bottom) / 2
    frame.box((half, 0.01, 0.011), (0, -0.005, bottom), YELLOW)
    for way in (-1, 1):
        frame.box((0.008, 0.008, tall), (way * (half - 0.008), -0.005, bottom + tall), YELLOW)
    frame.box((half, 0.002, tall), (0, 0, bottom + tall), (0.45, 0.78, 0.9, 0.2), "clear")


def _light(world: World, staging: Staging) -> None:
    draw, visual = staging.random("drawing light"), Xml.SubElement(world.root, "visual")
    Xml.SubElement(visual, "quality", shadowsize="0", offsamples="4", numslices="18", numstacks="6", numquads="1")
    glow = draw.uniform(0.34, 0.42)
    Xml.SubElement(visual, "headlight", ambient=numbers([glow] * 3), diffuse="0.3 0.3 0.3", specular="0.1 0.1 0.1")
    Xml.SubElement(world.root, "statistic", extent="2", center="0 0.3 0")
    strength, lean = draw.uniform(0.38, 0.5), draw.uniform(-0.35, 0.35)
    colour = numbers((strength, strength * draw.uniform(0.94, 1), strength * draw.uniform(0.86, 1)))
    way = numbers((lean, 0.35, -1))
    Xml.SubElement(world.body, "light", type="directional", pos="0 0 3", dir=way, diffuse=colour, castshadow="false")


def build_room(world: World, looks: Sequence[Look], staging: Staging, placement: Placement) -> None:
    """Add the light, the walls, the zones with their fixtures, and the shelf."""

    def fixture(kind: str) -> Thing:
        return Thing(next((look for look in looks if look.kind == kind), Look("room", kind, {})), staging)

    _light(world, staging)
    room = world.group("room")
    room.box((6, 0.02, 2), (0, DEPTH + 0.02, 1), staging.random("drawing wall").choice(_WALLS))
    room.box((6, 2, 0.02), (0, -1, _FLOOR), (0.62, 0.62, 0.58))
    for zone in placement.zones:
        group, draw = world.group(zone.role), staging.random(f"drawing {zone.role}")
        top = draw.choice(_TOPS)
        _cupboards(room, zone, draw.choice(_FRONTS))
        if zone.kind == "sink_counter":
            _sink(group, zone, top, fixture("sink"), fixture("tap"))
        else:
            _slab(group, zone.left, zone.right, 0, DEPTH, top)
        if zone.kind == "fume_hood":
            _hood(group, zone, fixture("fume_hood"), fixture("sash"))
    shelf = world.group(fixture("shelf").look.role, (0, SHELF_Y + 0.005, SHELF_Z))
    shelf.box((0.675, SHELF_DEPTH / 2, 0.009), (0, 0, -0.009), (0.55, 0.39, 0.22))
    for x in (-0.62, 0.62):
        shelf.wire(0.006, [(x, -0.06, -0.02), (x, 0.085, -0.12), (x, 0.085, -0.02)], GREY)
