"""How each object looks. A new object is one function here, and its name in scene_words.yaml."""

import math
from collections.abc import Callable
from random import Random

from fumehood.scenes.geometry import GLASS, Group, Numbers
from fumehood.scenes.layout import Thing
from fumehood.scenes.rules import rulebook

Shape = Callable[[Group, Thing, Random], None]
SHAPES: dict[str, Shape] = {}
WHITE, BLACK, STEEL, RED = (0.95, 0.95, 0.93), (0.06, 0.06, 0.07), (0.62, 0.64, 0.67), (0.85, 0.1, 0.08)
_RIM, _WATER, _AMBER, _CARDBOARD = (0.8, 0.9, 0.96), (0.15, 0.5, 0.95), (0.42, 0.2, 0.05), (0.72, 0.55, 0.34)
_COLOURS = {
    "blue": (0.1, 0.3, 0.9),
    "green": (0.1, 0.62, 0.2),
    "yellow": (0.98, 0.85, 0.1),
    "purple": (0.55, 0.15, 0.7),
}


def shape(function: Shape) -> Shape:
    """Register a function as the way to draw the things of its name."""
    SHAPES[function.__name__] = function
    return function


def _puddle(group: Group, draw: Random, colour: Numbers, reach: float) -> None:
    for step in range(9):
        angle, size = step * 0.7 + draw.random(), draw.uniform(0.4, 0.6) * reach
        at = (0.7 * reach * math.cos(angle), 0.5 * reach * math.sin(angle), 0.0)
        group.moved(at).disc(size, 0, 0.002, colour, "puddle", "shiny")
    for _ in range(5):
        angle = draw.uniform(0, 2 * math.pi)
        group.blob(
            (0.01, 0.008, 0.003),
            (1.4 * reach * math.cos(angle), 1.15 * reach * math.sin(angle), 0),
            colour,
            "puddle",
            "shiny",
        )


@shape
def beaker(group: Group, thing: Thing, draw: Random) -> None:
    """Draw a beaker."""
    group.turned(
        [
            (0.001, 0),
            (0.058, 0),
            (0.06, 0.004),
            (0.06, 0.145),
            (0.065, 0.152),
            (0.057, 0.145),
            (0.057, 0.006),
        ],
        GLASS,
        "glass",
    )
    group.ring(0.063, 0.151, 0.003, _RIM, "glass")
    group.disc(0.056, 0.004, 0.15 if thing.state == "brimming" else 0.04, _WATER, "liquid", "shiny")
    for mark in range(4):
        group.box((0.012, 0.001, 0.001), (0.012, -0.06, 0.055 + 0.022 * mark), WHITE, "glass")
    if thing.state == "cracked":
        for start in (-2.7, -1.9, -0.7):
            angles = [start + (-1) ** step * draw.uniform(0.08, 0.22) for step in range(7)]
            points = [(0.0615 * math.cos(a), 0.0615 * math.sin(a), 0.15 - 0.022 * n) for n, a in enumerate(angles)]
            branch = (0.0615 * math.cos(angles[2] + 0.45), 0.0615 * math.sin(angles[2] + 0.45), 0.085)
            group.wire(0.0018, points, BLACK, "crack")
            group.wire(0.0014, [points[2], branch], BLACK, "crack")


def _shards(group: Group, draw: Random) -> None:
    for number in range(15):
        angle, reach, size = draw.uniform(0, 6.3), draw.uniform(0.06, 0.12), draw.uniform(0.02, 0.04)
        standing = number < 6  # what is left of the wall
        angle, reach = (number * 1.05, 0.05) if standing else (angle, reach)
        turn = (0, 0, math.degrees(angle) + 90 if standing else draw.uniform(0, 360))
        tip = (0.005, 0.008, 2 * size) if standing else (0.01, 1.4 * size, 0.012)
        corners = [(-0.7 * size, 0, 0.002), (0.7 * size, 0, 0.002), tip]
        piece = group.moved((reach * math.cos(angle), 0.8 * reach * math.sin(angle), 0), turn)
        piece.add("mesh", GLASS, "shard", mesh=group.world.mesh([*corners, (0, 0.004, 0)]))
        piece.wire(0.0013, [*corners, corners[0]], _RIM, "shard")
    group.moved((0.06, 0.05, 0.022), (90, 0, 60)).turned([(0.035, 0), (0.02, 0.03), (0.02, 0.08)], GLASS, "shard")


@shape
def flask(group: Group, thing: Thing, draw: Random) -> None:
    """Draw a flask."""
    if thing.state == "shattered":
        _shards(group, draw)
        return
    group.turned(
        [
            (0.001, 0),
            (0.062, 0),
            (0.066, 0.01),
            (0.022, 0.125),
            (0.022, 0.175),
            (0.019, 0.175),
            (0.019, 0.125),
        ],
        GLASS,
        "glass",
    )
    group.ring(0.023, 0.175, 0.003, _RIM, "glass")
    group.turned(
        [(0.001, 0.003), (0.06, 0.003), (0.062, 0.011), (0.047, 0.05), (0.001, 0.05)],
        _WATER,
        "liquid",
        "shiny",
    )
    if thing.state == "stoppered":
        group.turned([(0.001, 0.15), (0.017, 0.15), (0.03, 0.21), (0.001, 0.21)], RED, "stopper")


@shape
def bottle(group: Group, thing: Thing, draw: Random) -> None:
    """Draw a reagent bottle."""
    body = group
    if thing.state == "spilled":
        body = group.moved((-0.12, 0.03, 0.057), (0, 90, 0)).moved((0, 0, 0), (0, 0, -25))
        _puddle(group.moved((0.07, -0.06, 0)), draw, (0.85, 0.85, 0.25), 0.1)
    body.turned(
        [
            (0.001, 0),
            (0.056, 0),
            (0.056, 0.15),
            (0.048, 0.175),
            (0.022, 0.195),
            (0.022, 0.222),
            (0.017, 0.222),
        ],
        _AMBER,
        finish="shiny",
    )
    body.disc(0.017, 0.2, 0.221, BLACK)
    if thing.label:
        body.label(0.0575, 0.015, 0.145, thing.label, rulebook().substances[thing.holds].pictogram)
    if thing.state in ("uncapped", "spilled"):
        group.moved((0.1, 0.02 if thing.state == "uncapped" else 0.12, 0)).disc(0.028, 0, 0.03, WHITE, "cap")
    else:
        body.disc(0.028, 0.198, 0.232, WHITE, "cap")
    if thing.state == "uncapped":
        for puff in range(9):
            size, at = 0.014 + 0.004 * puff, (0.012 * math.sin(1.3 * puff), -0.012 * puff, 0.235 + 0.018 * puff)
            group.blob((size, size, size), at, (0.78, 0.82, 0.45, 0.4), "vapour")


@shape
def burner(group: Group, thing: Thing, _draw: Random) -> None:
    """Draw a burner."""
    group.turned([(0.001, 0), (0.05, 0), (0.05, 0.008), (0.014, 0.025), (0.001, 0.025)], (0.12, 0.2, 0.45))
    group.disc(0.01, 0.02, 0.14, STEEL, finish="shiny")
    group.disc(0.014, 0.035, 0.055, (0.8, 0.62, 0.2), finish="shiny")
    group.wire(
        0.006,
        [(0, 0.01, 0.025), (0.03, 0.08, 0.008), (-0.02, 0.17, 0.007), (0, 0.45, 0.007)],
        (0.9, 0.4, 0.1),
    )
    if thing.state == "lit":
        group.turned(
            [(0.008, 0.14), (0.024, 0.175), (0.021, 0.21), (0.009, 0.255), (0.001, 0.285)],
            (0.9, 0.3, 0.02, 0.9),
            "flame",
            "glowing",
        )
        group.blob((0.015, 0.015, 0.024), (0, -0.008, 0.16), (0.25, 0.5, 1), "flame", "glowing")


@shape
def hot_plate(group: Group, thing: Thing, _draw: Random) -> None:
    """Draw a hot plate."""
    hot = thing.state == "hot"
    group.box((0.095, 0.105, 0.03), (0, 0, 0.03), WHITE)
    group.moved((0, 0.01, 0)).disc(
        0.085,
        0.06,
        0.072,
        (0.75, 0.1, 0.02) if hot else (0.25, 0.25, 0.27),
        "plate",
        "glowing" if hot else "matt",
    )
    for radius in (0.02, 0.043, 0.066):
        group.moved((0, 0.01, 0)).ring(radius, 0.073, 0.005, (1, 0.6, 0.1) if hot else BLACK, "plate")
    for x in (-0.055, 0.055):
        group.rod(0.016, (x, -0.105, 0.03), (x, -0.12, 0.03), BLACK)
    group.box((0.016, 0.001, 0.008), (0, -0.106, 0.03), RED if hot else BLACK, finish="glowing")


@shape
def strip(group: Group, thing: Thing, draw: Random) -> None:
    """Draw a power strip."""
    group.box((0.12, 0.032, 0.016), (0, 0, 0.018), WHITE)
    group.box((0.01, 0.016, 0.004), (-0.1, 0, 0.036), RED, finish="glowing")
    for x in (-0.05, 0.01):
        group.moved((x, 0, 0)).disc(0.022, 0.03, 0.0345, STEEL)
        for hole in (-0.009, 0.009):
            group.box((0.003, 0.008, 0.001), (x + hole, 0, 0.035), BLACK)
    group.moved((0.075, 0, 0)).disc(0.021, 0.034, 0.06, BLACK)
    group.wire(0.005, [(0.075, 0, 0.06), (0.085, 0.06, 0.06), (0.07, 0.14, 0.006), (0.1, 0.45, 0.006)], BLACK)
    if thing.state == "wet":
        _puddle(group, draw, (0.3, 0.6, 0.95), 0.125)


@shape
def gas_cylinder(group: Group, thing: Thing, _draw: Random) -> None:
    """Draw a gas cylinder."""
    leaning = thing.state == "leaning"
    body = group.moved((0, 0.03, 0.024 * leaning), (0, math.copysign(24, thing.x) * leaning, 0))
    body.turned(
        [(0.001, 0), (0.058, 0), (0.058, 0.29), (0.045, 0.325), (0.018, 0.345), (0.001, 0.345)],
        (0.1, 0.42, 0.3),
        finish="shiny",
    )
    body.label(0.0595, 0.05, 0.18, "nitrogen", "GHS04")
    body.disc(0.013, 0.34, 0.385, (0.8, 0.62, 0.2), finish="shiny")
    body.disc(0.03, 0.385, 0.395, BLACK)
    body.rod(0.022, (0.035, -0.008, 0.365), (0.035, 0.008, 0.365), WHITE)
    if not leaning:
        group.box((0.09, 0.09, 0.005), (0, 0.04, 0.005), STEEL)
        group.box((0.08, 0.006, 0.15), (0, 0.1, 0.15), STEEL)
        group.moved((0, 0.03, 0)).disc(0.063, 0.215, 0.25, (0.98, 0.75, 0.05), "strap")


@shape
def waste_can(group: Group, _thing: Thing, _draw: Random) -> None:
    """Draw a waste can."""
    group.turned([(0.001, 0), (0.08, 0), (0.08, 0.19), (0.03, 0.215), (0.001, 0.215)], RED)
    group.label(0.0815, 0.015, 0.18, "solvent waste", "GHS02")
    group.turned([(0.015, 0.21), (0.05, 0.26), (0.046, 0.26), (0.005, 0.215)], WHITE)


@shape
def rack(group: Group, _thing: Thing, draw: Random) -> None:
    """Draw a rack of tubes."""
    for size, at in (((0.075, 0.03, 0.004), (0, 0, 0.004)), ((0.075, 0.03, 0.003), (0, 0, 0.06))):
        group.box(size, at, (0.95, 0.5, 0.1))
    for x in (-0.073, 0.073):
        group.box((0.003, 0.03, 0.03), (x, 0, 0.03), (0.95, 0.5, 0.1))
    for place in draw.sample(range(4), draw.randint(2, 4)):
        tube = group.moved((0.034 * place - 0.051, 0, 0))
        tube.disc(0.01, 0.008, 0.105, WHITE)
        tube.disc(0.012, 0.105, 0.12, _COLOURS["blue"])


@shape
def tip_box(group: Group, thing: Thing, _draw: Random) -> None:
    """Draw a box of pipette tips."""
    group.box((0.07, 0.05, 0.03), (0, 0, 0.03), (0.1, 0.6, 0.65))
    lid = group.moved((0, 0.05, 0.06), (-100 if thing.state == "open" else 0, 0, 0))
    lid.box((0.072, 0.052, 0.008), (0, -0.05, 0.008), (0.5, 0.82, 0.85))
    if thing.state == "open":
        for place in range(15):
            group.moved((0.026 * (place % 5 - 2), 0.026 * (place // 5 - 1.2), 0)).disc(
                0.007, 0.06, 0.085, _COLOURS["yellow"]
            )


@shape
def wash_bottle(group: Group, _thing: Thing, _draw: Random) -> None:
    """Draw a wash bottle."""
    group.turned([(0.001, 0), (0.038, 0), (0.038, 0.12), (0.016, 0.145), (0.001, 0.145)], WHITE)
    group.disc(0.018, 0.14, 0.16, RED)
    group.wire(0.004, [(0, 0, 0.16), (0, 0, 0.2), (0.02, 0, 0.212), (0.065, 0, 0.185)], RED)


@shape
def notebook(group: Group, _thing: Thing, draw: Random) -> None:
    """Draw a notebook."""
    book = group.moved((0, 0, 0), (0, 0, draw.uniform(-12, 12)))
    book.box((0.068, 0.093, 0.009), (0, 0, 0.009), WHITE)
    book.box((0.07, 0.095, 0.002), (0, 0, 0.02), (0.55, 0.1, 0.15))
    book.box((0.04, 0.02, 0.001), (0.005, 0.03, 0.022), WHITE)
    for turn in range(8):
        book.blob((0.008, 0.003, 0.012), (-0.07, 0.024 * turn - 0.084, 0.012), BLACK)


@shape
def funnel(group: Group, _thing: Thing, _draw: Random) -> None:
    """Draw a funnel."""
    group.turned([(0.065, 0), (0.01, 0.085), (0.006, 0.17), (0.001, 0.17)], (0.95, 0.55, 0.7))


@shape
def measuring_cylinder(group: Group, _thing: Thing, draw: Random) -> None:
    """Draw a measuring cylinder."""
    group.disc(0.045, 0, 0.01, _COLOURS["blue"])
    group.turned([(0.022, 0.01), (0.022, 0.24), (0.019, 0.24), (0.019, 0.01)], GLASS, "glass")
    group.disc(0.018, 0.01, draw.uniform(0.06, 0.18), (0.3, 0.75, 0.6), "liquid")
    for mark in range(1, 7):
        group.ring(0.022, 0.04 * mark, 0.0013, WHITE, "glass")


@shape
def mortar(group: Group, _thing: Thing, _draw: Random) -> None:
    """Draw a mortar."""
    group.turned(
        [(0.035, 0), (0.058, 0.03), (0.066, 0.07), (0.058, 0.07), (0.045, 0.03), (0.001, 0.015)],
        (0.9, 0.86, 0.76),
    )
    group.wire(0.012, [(0, 0, 0.03), (0.075, 0, 0.115)], (0.9, 0.86, 0.76))


@shape
def towels(group: Group, _thing: Thing, _draw: Random) -> None:
    """Draw paper towels."""
    group.disc(0.052, 0, 0.2, WHITE)
    group.disc(0.018, 0.2, 0.201, _CARDBOARD)
    group.box((0.04, 0.001, 0.098), (0.045, -0.05, 0.1), WHITE)


@shape
def tray(group: Group, thing: Thing, _draw: Random) -> None:
    """Draw a tray."""
    group.box((0.11, 0.12, 0.003), (0, 0, 0.003), _COLOURS[thing.state])
    for way in (-1, 1):
        group.box((0.004, 0.12, 0.015), (0.11 * way, 0, 0.015), _COLOURS[thing.state])
        group.box((0.11, 0.004, 0.015), (0, 0.12 * way, 0.015), _COLOURS[thing.state])


@shape
def carton(group: Group, _thing: Thing, _draw: Random) -> None:
    """Draw the carton that hides a cue from some cameras."""
    group.box((0.18, 0.03, 0.14), (0, 0, 0.14), _CARDBOARD)
    group.box((0.02, 0.031, 0.141), (0, 0, 0.14), (0.85, 0.74, 0.52))
