"""Bottles, glassware and other vessels."""

import math

from fumehood.drawing.contents import fill, fog, tint
from fumehood.drawing.geometry import GLASS, Group, Numbers, Profile, around, radius_at
from fumehood.drawing.parts import (
    BLACK,
    BLUE,
    CARDBOARD,
    ICE,
    ORANGE,
    RED,
    RIM,
    STEEL,
    WHITE,
    Thing,
    crack,
    curve,
    label,
    lump,
    printed_label,
    puddle,
    shape,
)

_AMBER = (0.45, 0.22, 0.05)


def _hollow(wall: Profile) -> Profile:
    """Give a wall a floor and an inside."""
    return [(0, 0), *wall, *((radius - 0.003, max(z, 0.003)) for radius, z in reversed(wall)), (0, 0.003)]


def _cap(group: Group, radius: float, bottom: float, colour: Numbers) -> None:
    group.disc(radius, bottom, bottom + 0.036, colour)
    for angle in range(-90, 91, 30):
        group.rod(0.002, around(radius, angle, bottom + 0.003), around(radius, angle, bottom + 0.033), colour, "shiny")


def _open_neck(group: Group, radius: float, top: float, colour: Numbers) -> None:
    group.disc(radius + 0.0005, top - 0.034, top, colour, "shiny")
    group.disc(radius - 0.003, top, top + 0.001, BLACK)
    for z in (top, top - 0.012, top - 0.022):
        group.ring(radius, z, 0.0028, [min(1, 0.2 + 1.2 * value) for value in colour[:3]], "shiny")


def _crust(group: Group, thing: Thing) -> None:
    draw = thing.random("crusted")
    group.turned([(0.046, 0.183), (0.036, 0.196), (0.035, 0.209), (0.03, 0.21)], WHITE)
    for step in range(90):
        z = draw.uniform(0.176, 0.214)
        at = around(0.033 + 0.8 * max(0, 0.197 - z), 137.5 * step, z)
        spike = group.moved(at, (0, 0, 137.5 * step)).moved(turn=(draw.uniform(30, 110), draw.uniform(-35, 35), 0))
        spike.box((0.002, 0.002, draw.uniform(0.005, 0.013)), (0, 0, 0.003), WHITE, "shiny")


def _leak(group: Group, thing: Thing) -> None:
    colour, floor = tint(thing), -thing.raised
    split = [around(0.064, angle, z) for angle, z in ((66, 0.125), (58, 0.11), (68, 0.095), (59, 0.08), (66, 0.06))]
    group.wire(0.0025, split, BLACK)
    group.wire(0.0042, curve([around(0.064, 62, 0.09), (0.105, -0.05, 0.085), (0.112, -0.06, floor)]), colour, "shiny")
    for angle, top in ((62, 0.08), (48, 0.04)):
        group.wire(0.004, [around(0.064, angle, top), around(0.064, angle - 3, 0.003)], colour, "shiny")
    puddle(group.moved((0.035, -0.05, floor)), thing.random("leaking"), colour, (0.11, 0.085))


@shape("holds", "open", "unlabelled", width=0.18, height=0.25, girth=0.13, grip=(0.062, 0.1), kind="shelf_bottle")
@shape("holds", "open", "unlabelled", "crusted", "leaking", width=0.26, height=0.25, girth=0.13, grip=(0.062, 0.1))
def bottle(group: Group, thing: Thing) -> None:
    """Draw a reagent bottle."""
    wall = [(0.062, 0), (0.062, 0.155), (0.054, 0.176), (0.026, 0.196), (0.026, 0.23)]
    group.turned([(0, 0), *wall], _AMBER, "shiny")
    label(group, thing, wall, 0.054, 0.018, 0.15)
    if thing["open"]:
        _open_neck(group.showing("open"), 0.026, 0.232, _AMBER)
        if thing.at_home:
            cap = group.moved((-0.098, -0.025, 0))
            _cap(cap, 0.032, 0, BLUE)
            cap.disc(0.027, 0.036, 0.037, (0.03, 0.08, 0.3))
    else:
        _cap(group.showing("open"), 0.032, 0.204, BLUE)
    if thing["crusted"]:
        _crust(group.showing("crusted"), thing)
    if thing["leaking"]:
        _leak(group.showing("leaking"), thing)


def _tipped(group: Group, thing: Thing, half_width: float, mouth: Numbers, cap: Numbers) -> Group:
    """Lay a vessel on its side by a pool and its cap, and give the frame to draw it in."""
    spill, colour = group.showing("spilled").moved((0, 0, -thing.raised)), tint(thing)
    puddle(spill.moved((0.065, -0.045, 0)), thing.random("spilled"), colour, (0.125, 0.11))
    x, z = mouth[2] - 0.18, half_width - mouth[0] - 0.012
    spill.wire(0.008, curve([(x - 0.01, 0, z), (x + 0.025, 0, z), (x + 0.03, -0.01, 0)]), colour, "shiny")
    _cap(spill.moved((0.14, 0.08, 0)), 0.027, 0, cap)
    return group.moved((-0.18, 0, half_width), (0, 90, 0))


@shape("holds", "spilled", "open", width=0.38, height=0.24, girth=0.15, grip=(0.07, 0.1))
def jug(group: Group, thing: Thing) -> None:
    """Draw a jerrycan."""
    plastic = (0.88, 0.88, 0.82)
    body = _tipped(group, thing, 0.07, (0.035, 0, 0.215), RED) if thing["spilled"] else group
    outline = ((0.062, 0.037, 0), (0.07, 0.045, 0.01), (0.07, 0.045, 0.16), (0.058, 0.033, 0.18))
    body.hull([(a * x, b * y, z) for x, y, z in outline for a in (-1, 1) for b in (-1, 1)], plastic)
    body.wire(0.009, [(-0.055, 0, 0.17), (-0.05, 0, 0.215), (-0.005, 0, 0.215), (0.005, 0, 0.18)], plastic)
    if picture := printed_label(thing, 0.06 / 0.066):
        body.showing("holds").sheet(picture, 0.06, 0.066, (0, -0.047, 0.085))
    neck = body.moved((0.035, 0, 0)).showing("open")
    if thing["spilled"] or thing["open"]:
        _open_neck(neck, 0.022, 0.213, plastic)
    else:
        _cap(neck, 0.027, 0.18, RED)


@shape("holds", "spilled", width=0.38, height=0.22, girth=0.12, grip=(0.058, 0.09))
def culture_bottle(group: Group, thing: Thing) -> None:
    """Draw a clear bottle of broth."""
    wall = [(0.058, 0), (0.058, 0.145), (0.024, 0.18), (0.024, 0.205)]
    body = _tipped(group, thing, 0.058, (0, 0, 0.205), ORANGE) if thing["spilled"] else group
    body.turned(_hollow(wall), (0.92, 0.9, 0.8, 0.55), "shiny")
    label(body, thing, wall, 0.047, 0.025, 0.135)
    if thing["spilled"]:
        body.ring(0.024, 0.205, 0.003, WHITE)
        body.blob((0.02, 0.04, 0.07), (0.035, 0, 0.08), tint(thing), "bright")
    else:
        fill(body, thing, wall, 0.15)
        _cap(body, 0.028, 0.18, ORANGE)


def _level(thing: Thing, usual: float) -> float:
    return usual * (1 if len(thing.holds) < 2 else 1.9)


@shape("holds", "cracked", width=0.19, height=0.2, girth=0.15, grip=(0.07, 0.11))
def beaker(group: Group, thing: Thing) -> None:
    """Draw a beaker."""
    wall = [(0.067, 0), (0.07, 0.005), (0.07, 0.172), (0.075, 0.18)]
    group.turned(_hollow(wall), GLASS)
    group.ring(0.074, 0.18, 0.0028, RIM)
    group.hull([(-0.07, -0.016, 0.181), (-0.07, 0.016, 0.181), (-0.092, 0, 0.183), (-0.07, 0, 0.16)], GLASS)
    for mark in range(5):
        group.wire(0.0011, [around(0.071, angle, 0.05 + 0.025 * mark) for angle in (-72, -56)], WHITE)
    fill(group, thing, wall, _level(thing, 0.055))
    fog(group, thing, 0.17, 0.08)
    label(group, thing, wall, 0.05, 0.068, 0.162)
    if thing["cracked"]:
        down = [(54, 0.18), (62, 0.155), (52, 0.13), (61, 0.1), (50, 0.07), (36, 0.048), (20, 0.054), (6, 0.03)]
        crack(group.showing("cracked"), thing.random("cracked"), wall, [*down, (-12, 0.042), (-28, 0.02), (-50, 0.03)])
        crack(group.showing("cracked"), thing.random("branch"), wall, [(6, 0.03), (16, 0.018), (12, 0.005)])


@shape("holds", "open", "cracked", width=0.25, height=0.27, girth=0.17, grip=(0.03, 0.172))
def flask(group: Group, thing: Thing) -> None:
    """Draw a conical flask."""
    wall = [(0.08, 0), (0.085, 0.012), (0.052, 0.125), (0.026, 0.172), (0.026, 0.21)]
    group.turned(_hollow(wall), GLASS)
    group.ring(0.027, 0.21, 0.0035, RIM)
    fill(group, thing, wall, _level(thing, 0.046))
    label(group, thing, wall, 0.046, 0.052, 0.122)
    stopper = [(0, 0), (0.02, 0), (0.033, 0.055), (0.033, 0.055), (0, 0.055)]
    if not thing["open"]:
        group.showing("open").moved((0, 0, 0.19)).turned(stopper, RED)
    else:
        fog(group, thing, 0.21, 0.07)
        if thing.at_home:
            group.moved((-0.075, -0.085, 0.02), (0, -77, 0)).turned(stopper, RED)
    if thing["cracked"]:
        cracks = group.showing("cracked")
        upper = [(-10, 0.208), (14, 0.19), (-14, 0.17), (8, 0.152), (-8, 0.138), (30, 0.13), (66, 0.118), (56, 0.09)]
        lower = [(56, 0.09), (52, 0.062), (38, 0.036), (22, 0.042), (8, 0.02), (-10, 0.034), (-26, 0.014), (-44, 0.026)]
        crack(cracks, thing.random("cracked"), wall, upper)
        crack(cracks, thing.random("branch"), wall, lower)


def _shards(group: Group, thing: Thing) -> None:
    draw = thing.random("shattered")
    for number in range(18):
        standing, size = number < 6, draw.uniform(0.018, 0.032)  # the first are what is left of the bulb
        x, y, _ = around(0.035 if standing else draw.uniform(0.08, 0.11), 60 * number if standing else 30 * number, 0)
        tip = (0.005, -0.015, 2.2 * size) if standing else (0.01, 1.2 * size, 0.014)
        corners = [(-0.7 * size, 0, 0.002), (0.7 * size, 0, 0.002), tip]
        turn = 60 * number if standing else draw.uniform(0, 360)
        piece = group.moved((x, y if standing else 0.62 * y, 0.016 * standing), (0, 0, turn))
        piece.hull([*corners, (0, 0.004, 0)], GLASS)
        piece.wire(0.0013, [*corners, corners[0]], RIM, "bright")
    neck = group.moved((0.05, -0.045, 0.024), (0, 90, 0))
    neck.turned([(0.03, -0.005), (0.019, 0.015), (0.019, 0.075), (0.016, 0.075), (0.016, 0.015)], GLASS)
    neck.ring(0.02, 0.075, 0.003, RIM)
    neck.wire(0.0013, [around(0.03, 40 * step, -0.005 - 0.014 * (step % 2)) for step in range(10)], RIM, "bright")


@shape("shattered", "at_edge", width=0.3, height=0.19, girth=0.13, grip=(0.02, 0.15))
def round_flask(group: Group, thing: Thing) -> None:
    """Draw a round-bottomed flask on its cork ring."""
    group.ring(0.04, 0.011, 0.013, CARDBOARD)
    if thing["shattered"]:
        _shards(group.showing("shattered"), thing)
        return
    bulb = [(0.06 * math.sin(angle), 0.07 - 0.06 * math.cos(angle)) for angle in (0.31 * step for step in range(10))]
    inside = [(max(radius - 0.003, 0), z) for radius, z in reversed(bulb)]
    group.turned([*bulb, (0.019, 0.135), (0.019, 0.185), (0.016, 0.185), *inside], GLASS)
    group.ring(0.02, 0.185, 0.003, RIM)


@shape("holds", "metal", "brimming", width=0.24, height=0.17, girth=0.16, grip=(0.064, 0.08))
def cup(group: Group, thing: Thing) -> None:
    """Draw a measuring cup."""
    wall, plastic = [(0.054, 0), (0.072, 0.15)], (0.98, 0.9, 0.55)
    handle = curve([(0.069, 0, 0.132), (0.115, 0, 0.135), (0.11, 0, 0.055), (0.06, 0, 0.04)])
    body = group.showing("metal")
    if thing["metal"]:
        body.polished(_hollow(wall))
    else:
        body.turned(_hollow(wall), (*plastic, 0.26))
    body.ring(0.072, 0.15, 0.003, *((STEEL, "shiny") if thing["metal"] else (plastic, "matt")))
    body.wire(0.007, handle, *((STEEL, "shiny") if thing["metal"] else (plastic, "matt")))
    for z in (0.04, 0.065, 0.09, 0.115):
        body.wire(0.0012, [around(radius_at(wall, z), angle, z) for angle in (-66, -50)], BLACK)
    label(group, thing, wall, 0.04, 0.06, 0.108 if thing.look.pictogram is None else 0.135)
    fill(group, thing, wall, 0.149 if thing["brimming"] else _level(thing, 0.048))
    fog(group, thing, 0.14, 0.08)
    if thing["brimming"]:
        top = group.showing("brimming")
        top.blob((0.071, 0.071, 0.009), (0, 0, 0.151), tint(thing), "shiny")
        for angle, z in ((-28, 0.128), (46, 0.1)):
            top.wire(0.003, [around(0.074, angle, 0.151), around(radius_at(wall, z) + 0.001, angle, z)], tint(thing))
            top.ball(0.0055, around(radius_at(wall, z) + 0.002, angle, z), tint(thing), "shiny")


def _ice_plug(group: Group, thing: Thing) -> None:
    draw = thing.random("iced")
    group.blob((0.052, 0.052, 0.03), (0, 0, 0.238), ICE, "shiny")
    for step in range(14):
        lump(group, draw, 0.017, around(0.0032 * step, 137.5 * step, 0.268 - 0.003 * step), ICE, "shiny")
    group.turned([(0.079, 0.172), (0.07, 0.192), (0.05, 0.21), (0.047, 0.24)], (0.9, 0.96, 1), "shiny")
    for angle in range(-100, 101, 17):
        length = draw.uniform(0.018, 0.032) if abs(angle) < 50 else draw.uniform(0.04, 0.08)
        group.moved(around(0.079, angle, 0.18)).turned([(0, -length), (0.008, 0), (0, 0.006)], ICE, "shiny")


@shape("holds", "iced", width=0.25, height=0.3, girth=0.16, grip=(0.076, 0.1))
def dewar(group: Group, thing: Thing) -> None:
    """Draw a Dewar flask."""
    wall = [(0.076, 0), (0.076, 0.17)]
    group.turned([(0, 0), *wall], (0.12, 0.3, 0.75), "shiny")
    group.disc(0.078, 0, 0.014, BLACK)
    group.polished([(0.077, 0.168), (0.068, 0.188), (0.044, 0.205), (0.044, 0.235), (0.038, 0.235), (0.038, 0.2)])
    group.disc(0.038, 0.2, 0.222, BLACK)
    group.wire(
        0.004, [(-0.076, 0, 0.16), (-0.08, 0.05, 0.24), (0, 0.08, 0.27), (0.08, 0.05, 0.24), (0.076, 0, 0.16)], STEEL
    )
    label(group, thing, wall, 0.058, 0.03, 0.145)
    if thing["iced"]:
        _ice_plug(group.showing("iced"), thing)
    else:
        fill(group, thing, [(0.041, 0.2), (0.041, 0.235)], 0.228, bottom=0.21)
        fog(group, thing, 0.23, 0.092)
