"""The room around the things: its zones, light and cameras."""

from random import Random
from xml.etree import ElementTree as Xml

import numpy as np

from fumehood.scenes.geometry import Group, Numbers, World, numbers
from fumehood.scenes.layout import Scene
from fumehood.scenes.objects import BLACK, SHAPES, STEEL, WHITE

SIZES = {"head": (1280, 720), "torso": (1280, 720), "left_wrist": (640, 360), "right_wrist": (640, 360)}
SEE_THROUGH = 2  # the geom group of the sash's pane, which masks and depth look past
_HALF_WIDTH, _DEPTH, _HEIGHT = 0.78, 0.72, 0.9
_TOPS = ((0.24, 0.25, 0.27), (0.3, 0.34, 0.36), (0.38, 0.35, 0.31))
_WALLS = ((0.74, 0.78, 0.8), (0.8, 0.77, 0.69), (0.68, 0.77, 0.72))


def _cupboards(group: Group, draw: Random) -> None:
    colour = draw.choice(((0.8, 0.82, 0.84), (0.45, 0.56, 0.68), (0.7, 0.58, 0.42)))
    group.box((_HALF_WIDTH, 0.01, 0.43), (0, 0.05, -0.47), BLACK)
    for x in (-0.52, 0, 0.52):
        for z, height in ((-0.12, 0.07), (-0.53, 0.33)):
            group.box((0.254, 0.01, height), (x, 0.035, z), colour)
            group.box((0.06, 0.008, 0.006), (x, 0.018, z + height - 0.06), STEEL, finish="shiny")


def _sink(group: Group, side: int, top: Numbers) -> None:
    middle, half, depth = -side * 0.52, 0.2, 0.2
    for left, right in ((-_HALF_WIDTH, middle - half), (middle + half, _HALF_WIDTH)):
        group.box(((right - left) / 2, _DEPTH / 2, 0.02), ((left + right) / 2, _DEPTH / 2, -0.02), top)
    for front, back in ((0, 0.08), (0.46, _DEPTH)):
        group.box((half, (back - front) / 2, 0.02), (middle, (front + back) / 2, -0.02), top)
    basin = group.moved((middle, 0.27, 0))
    basin.box((half, 0.19, 0.004), (0, 0, -0.13), STEEL, finish="shiny")
    basin.disc(0.032, -0.127, -0.124, BLACK)
    for way in (-1, 1):
        basin.box((0.012, depth, 0.068), (way * half, 0, -0.064), STEEL, finish="shiny")
        basin.box((half, 0.012, 0.068), (0, way * 0.19, -0.064), STEEL, finish="shiny")
        basin.rod(
            0.02,
            (0.08 * way, 0.25, 0),
            (0.08 * way, 0.25, 0.05),
            (0.8, 0.1, 0.1) if way < 0 else (0.1, 0.2, 0.8),
        )
    basin.wire(
        0.013,
        [(0, 0.25, 0), (0, 0.25, 0.19), (0, 0.2, 0.235), (0, 0.11, 0.235), (0, 0.07, 0.17)],
        (0.8, 0.82, 0.85),
    )


def _hood(group: Group, sash_raised: bool) -> None:
    for way in (-1, 1):
        group.box((0.035, _DEPTH / 2, 0.48), (way * (_HALF_WIDTH - 0.03), _DEPTH / 2, 0.48), WHITE)
    group.box((_HALF_WIDTH, 0.02, 0.16), (0, 0.01, 0.92), (0.16, 0.36, 0.6))
    group.box((0.07, 0.004, 0.03), (0.55, -0.012, 0.83), (0.2, 0.9, 0.4), finish="glowing")
    group.box((_HALF_WIDTH, 0.005, 0.48), (0, _DEPTH - 0.012, 0.48), (0.8, 0.82, 0.82))
    for z in (0.07, 0.58, 0.64):
        for x in np.linspace(-0.6, 0.6, 7):
            group.box((0.07, 0.002, 0.007), (x, _DEPTH - 0.018, z), BLACK)
    bottom = 0.74 if sash_raised else 0.4
    group.box((_HALF_WIDTH - 0.06, 0.012, 0.014), (0, -0.012, bottom), (0.98, 0.75, 0.05), "sash")
    pane = {
        "size": numbers((_HALF_WIDTH - 0.06, 0.002, (0.78 - bottom) / 2)),
        "pos": numbers((0, 0, (0.78 + bottom) / 2)),
    }
    group.add("box", (0.55, 0.8, 0.9, 0.2), "pane", "shiny", group=str(SEE_THROUGH), **pane)


def _zone(group: Group, name: str, scene: Scene, sash_raised: bool) -> None:
    draw = scene.random(name)
    top = draw.choice(_TOPS)
    _cupboards(group, draw)
    if name == "sink":
        _sink(group, scene.side, top)
    else:
        group.box((_HALF_WIDTH, _DEPTH / 2, 0.02), (0, _DEPTH / 2, -0.02), top)
    if name == "fume_hood":
        _hood(group, sash_raised)
    group.box((0.15, 0.08, 0.008), (-scene.side * 0.31, 0.63, 0.252), (0.6, 0.45, 0.28))


def _camera(world: World, name: str, at: Numbers, towards: Numbers, angle: float) -> None:
    ahead = np.subtract(towards, at)
    right = np.cross(ahead, (0, 0, 1))
    axes = numbers([*right, *np.cross(right, ahead)])
    Xml.SubElement(world.body, "camera", name=name, pos=numbers(at), xyaxes=axes, fovy=str(angle))


def _cameras(world: World, scene: Scene) -> None:
    draw = scene.random("cameras")
    sway = draw.uniform(-0.04, 0.04)
    if scene.second_zone:
        _camera(world, "head", (scene.side * 0.35, -1.25, 0.75), (scene.side * 0.62, 0.35, 0.14), 56)
    else:
        _camera(world, "head", (sway, -0.8, 0.72), (0, 0.35, 0.2), 47)
    _camera(world, "torso", (scene.side * 0.04 - sway, -0.62, 0.27), (scene.side * 0.04, 0.3, 0.14), 50)
    # Each wrist looks at one of the things, from where it would be in either twin.
    places = sorted(thing.x for thing in scene.things if thing.role in scene.rule.things)
    carton = [thing.x for thing in scene.things if thing.role == "carton"]
    for name, way, x in (("left_wrist", -1, places[0]), ("right_wrist", 1, places[-1])):
        offset = (way * 0.3, -0.08, 0.27) if carton else (way * 0.14, -0.42, 0.17)
        towards = np.array((carton[0], 0.25, 0.06) if carton else (x, 0.2, 0.13))
        _camera(world, name, [*(towards + offset)], [*towards], 50)


def world_of(scene: Scene, opaque_glass: bool) -> World:
    """Build a scene's room, its things and its cameras."""
    world, draw = World(opaque_glass), scene.random("room")
    visual = Xml.SubElement(world.root, "visual")
    Xml.SubElement(visual, "global", offwidth="1280", offheight="720")
    Xml.SubElement(visual, "quality", shadowsize="2048", offsamples="4", numslices="20", numstacks="8", numquads="1")
    glow = draw.uniform(0.32, 0.44)
    Xml.SubElement(visual, "headlight", ambient=numbers([glow] * 3), diffuse="0.3 0.3 0.3", specular="0.1 0.1 0.1")
    Xml.SubElement(world.root, "statistic", extent="2", center="0 0.3 0")
    strength, lean = draw.uniform(0.35, 0.5), draw.uniform(-0.35, 0.35)
    colour = numbers((strength, strength * draw.uniform(0.94, 1), strength * draw.uniform(0.86, 1)))
    Xml.SubElement(
        world.body,
        "light",
        type="directional",
        pos="0 0 3",
        dir=numbers((lean, 0.35, -1)),
        diffuse=colour,
        castshadow="false",
    )
    room = world.group("room", (0, 0, 0))
    room.box((4, 0.02, 1.6), (0, _DEPTH + 0.02, 0.7), draw.choice(_WALLS))
    room.box((4, 2, 0.02), (0, -1, -_HEIGHT), (0.62, 0.62, 0.58))
    _zone(room, scene.zone, scene, scene.twin.sash_raised)
    if scene.second_zone:
        _zone(
            room.moved((scene.side * (2 * _HALF_WIDTH + 0.12), 0, 0)),
            scene.second_zone,
            scene,
            sash_raised=False,
        )
    for thing in scene.things:
        SHAPES[thing.kind](world.group(thing.role, (thing.x, thing.y, thing.z)), thing, scene.random(thing.role))
    _cameras(world, scene)
    return world
