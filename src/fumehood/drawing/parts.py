"""What all shapes are made of: their register, common colours, and puddles, clouds, cracks and labels."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any

from fumehood.drawing.geometry import Group, Numbers, Profile, around, radius_at
from fumehood.drawing.labels import label_picture
from fumehood.drawing.staging import Look, Staging

WHITE, BLACK, GREY, STEEL = (0.95, 0.95, 0.93), (0.06, 0.06, 0.07), (0.3, 0.31, 0.33), (0.62, 0.64, 0.67)
RED, ORANGE, YELLOW, BLUE = (0.85, 0.1, 0.08), (0.95, 0.5, 0.1), (0.98, 0.85, 0.1), (0.1, 0.3, 0.9)
BRASS, CARDBOARD, RIM = (0.85, 0.66, 0.2), (0.72, 0.55, 0.34), (0.8, 0.9, 0.96)
WATER, ICE, FOG = (0.35, 0.65, 0.95), (0.8, 0.93, 1), (0.95, 0.96, 0.98, 0.3)


@dataclass(frozen=True)
class Thing:
    """Holds what a shape is drawn from."""

    look: Look
    staging: Staging
    at_home: bool = True  # it stands in its own slot, so its cap may lie beside it
    raised: float = 0  # how far it is held above the surface
    loaded: bool = False

    def __getitem__(self, fact: str) -> Any:
        return self.look.facts.get(fact)

    @property
    def holds(self) -> tuple[str, ...]:
        """Give the substances that are in it."""
        return tuple(self["holds"] or ())

    def random(self, part: str) -> Random:
        """Make a generator for one part, so that no part changes with another's presence."""
        return self.staging.random(f"drawing {self.look.role} {part}")


Drawing = Callable[[Group, Thing], None]


@dataclass(frozen=True)
class Shape:
    """Holds how a kind is drawn, and the room that it needs whatever its facts are, in metres."""

    draw: Drawing
    facts: frozenset[str]
    width: float  # of its slot, with its puddle, hose or open door
    height: float  # with its smoke, lid or load
    girth: float  # the width of the thing itself
    grip: tuple[float, float] | None  # half its width where a gripper takes it, and the height of that place
    flat: bool  # it is best seen from above


SHAPES: dict[str, Shape] = {}


def shape(
    *facts: str,
    width: float,
    height: float,
    girth: float = 0,
    grip: tuple[float, float] | None = None,
    flat: bool = False,
    kind: str = "",
) -> Callable[[Drawing], Drawing]:
    """Register a function as the way to draw the kind of its name, and list the facts that it shows."""

    def register(draw: Drawing) -> Drawing:
        SHAPES[kind or draw.__name__] = Shape(draw, frozenset(facts), width, height, girth or width, grip, flat)
        return draw

    return register


def label(group: Group, thing: Thing, wall: Profile, half_width: float, bottom: float, top: float) -> None:
    """Wrap a thing's label, if it has one, around a turned wall."""
    if picture := printed_label(thing, 2 * half_width / (top - bottom)):
        group.showing("holds").wrap(picture, wall, half_width, bottom, top)


def printed_label(thing: Thing, aspect: float) -> bytes | None:
    """Draw a thing's label, if it has one."""
    if thing["unlabelled"] or not thing.look.label:
        return None
    return label_picture(thing.look.label, thing.look.pictogram, aspect)


def sign(group: Group, text: str, size: Numbers, at: Numbers, paper: str = "white", ink: str = "black") -> None:
    """Add a flat sign of half a width and half a height."""
    group.sheet(label_picture(text, None, size[0] / size[1], paper, ink), size[0], size[1], at)


def display(group: Group, text: str, size: Numbers, at: Numbers, ink: str = "#40ff60") -> None:
    """Add a lit display."""
    group.sheet(label_picture(text, None, size[0] / size[1], "#080c08", ink), size[0], size[1], at, lit=True)


def walls(group: Group, size: Numbers, bottom: float, top: float, colour: Numbers, thickness: float = 0.004) -> None:
    """Add the four sides of a box of half a width and half a depth."""
    half, middle = (top - bottom) / 2, (top + bottom) / 2
    for way in (-1, 1):
        group.box((thickness, size[1], half), (way * size[0], 0, middle), colour)
        group.box((size[0] + thickness, thickness, half), (0, way * size[1], middle), colour)


def puddle(group: Group, draw: Random, colour: Numbers, reach: Numbers) -> None:
    """Add a pool with drops around it, within a reach to the side and a reach to the back."""
    for step in range(11):
        size = draw.uniform(0.4, 0.6) * min(reach)
        x, y, _ = around(draw.uniform(0.7, 0.9), 33 * step + draw.uniform(-10, 10), 0)
        group.moved((x * (reach[0] - size), y * (reach[1] - size), 0)).disc(size, 0, 0.002, colour, "shiny")
    group.blob((0.7 * reach[0], 0.65 * reach[1], 0.0025), (0, 0, 0), colour, "shiny")
    for step in range(7):
        x, y, _ = around(0.97, 51 * step + draw.uniform(-20, 20), 0)
        group.blob((0.009, 0.008, 0.004), (x * reach[0], y * reach[1], 0), colour, "shiny")
    for x, y in ((-0.3, -0.62), (0.35, -0.5)):
        group.blob((0.018, 0.004, 0.003), (x * reach[0], y * reach[1], 0.001), WHITE, "glowing")


def cloud(group: Group, draw: Random, start: Numbers, end: Numbers, size: float, colour: Numbers = FOG) -> None:
    """Add puffs that widen from one point to another."""
    for step in range(12):
        share = step / 11
        at = [a + (b - a) * share + draw.uniform(-0.6, 0.6) * size * share for a, b in zip(start, end, strict=True)]
        group.ball(size * (0.4 + 0.6 * share) * draw.uniform(0.8, 1.1), at, colour, "bright")


def lump(group: Group, draw: Random, size: float, at: Numbers, colour: Numbers, finish: str = "matt") -> None:
    """Add a rough block, turned at random."""
    sides = [size * draw.uniform(0.7, 1) for _ in range(3)]
    group.moved(at, [draw.uniform(0, 90) for _ in range(3)]).box(sides, (0, 0, 0), colour, finish)


def crack(group: Group, draw: Random, wall: Profile, path: Sequence[tuple[float, float]]) -> None:
    """Add a jagged, branching line on a turned wall, through angles and heights."""

    def on_wall(angle: float, z: float) -> Numbers:
        return around(radius_at(wall, z) + 0.002, angle, z)

    bends = [(angle + draw.uniform(-2, 2), z + draw.uniform(-0.002, 0.002)) for angle, z in path]
    group.wire(0.002, [on_wall(*bend) for bend in bends], BLACK)
    group.wire(0.0012, [on_wall(angle + 2.5, z + 0.002) for angle, z in bends], WHITE, "bright")
    for number, (angle, z) in enumerate(bends[1:-1:2]):
        way = (-1) ** number
        twig = [(angle, z), (angle + 7, max(z + 0.011 * way, 0.004)), (angle + 18, max(z + 0.015 * way, 0.003))]
        group.wire(0.0013, [on_wall(*bend) for bend in twig], BLACK)


def curve(points: Sequence[Numbers]) -> list[Numbers]:
    """Round the corners of a line, as a hose or a cord lies."""
    line = list(points)
    for _ in range(2 if len(points) < 5 else 1):
        cut = [
            [a + (b - a) * share for a, b in zip(line[step], line[step + 1], strict=True)]
            for step in range(len(line) - 1)
            for share in (0.25, 0.75)
        ]
        line = [line[0], *cut[1:-1], line[-1]]
    return line


def arc(radius: float, start: float, end: float, z: float) -> list[Numbers]:
    """Give points along a level circle, between two angles."""
    steps = math.ceil(abs(end - start) / 20)
    return [around(radius, start + (end - start) * step / steps, z) for step in range(steps + 1)]
