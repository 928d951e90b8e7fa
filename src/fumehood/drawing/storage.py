"""What things are put into: cans, bins, cabinets, fridges and trays."""

import math

from fumehood.drawing.geometry import Group, Numbers, around, radius_at
from fumehood.drawing.labels import gauge_picture, label_picture
from fumehood.drawing.parts import (
    BLACK,
    BLUE,
    GREY,
    RED,
    STEEL,
    WHITE,
    YELLOW,
    Thing,
    display,
    label,
    lump,
    puddle,
    shape,
    sign,
    walls,
)
from fumehood.drawing.small_things import used_syringe

_WASTE = (0.85, 0.6, 0.11)
_TRAYS = {"blue": BLUE, "green": (0.1, 0.62, 0.2), "red": RED, "yellow": YELLOW}


@shape("holds", "open", "full", "bulging", width=0.3, height=0.31, girth=0.21)
def waste_can(group: Group, thing: Thing) -> None:
    """Draw a waste can with a sight glass, and a funnel in it if it is open."""
    swelling = 0.045 if thing["bulging"] else 0
    wall = [(0.098 + swelling * math.sin(math.pi * step / 12) ** 0.8, 0.2 * step / 12) for step in range(12)]
    wall.append((0.098, 0.2))
    neck = 0.21 + 0.8 * swelling
    body = group.moved((0, 0, 0.25 * swelling), (0, 130 * swelling, 0))
    shell = body.showing("bulging")
    shell.turned(
        [(0, -0.25 * swelling), *wall, (0.07, 0.2 + 0.7 * (neck - 0.2)), (0.03, neck), (0, neck)], RED, "shiny"
    )
    for z in (0.004, 0.2):
        shell.ring(0.099, z, 0.005, (0.55, 0.05, 0.04))
    label(body.moved(turn=(0, 0, -14)), thing, wall, 0.058, 0.035, 0.17)
    gauge = gauge_picture(1 if thing["full"] else 0.22)
    body.moved(turn=(0, 0, 39)).showing("full").wrap(gauge, wall, 0.023, 0.02, 0.185)
    top = body.moved((0, 0, neck)).showing("open")
    if thing["open"]:
        top.turned([(0.026, 0), (0.026, 0.02), (0.07, 0.065), (0.066, 0.065), (0.02, 0.02), (0, 0.02)], WHITE)
        top.disc(0.021, 0.02, 0.024, BLACK)
    else:
        top.disc(0.036, 0, 0.034, BLACK)
    if thing["full"]:
        over = body.showing("full")
        if thing["open"]:
            over.blob((0.068, 0.068, 0.007), (0, 0, neck + 0.065), _WASTE, "shiny")
        for angle in (-62, 16, 66):
            start = [(0.071, neck + 0.066)] if thing["open"] else []
            run = [*start, (0.032, neck + 0.016), (0.05, neck + 0.001), (0.103, 0.204)]
            down = [(radius_at(wall, z) + 0.002, z) for z in ((0.18,) if angle == 16 else (0.16, 0.1, 0.05, 0))]
            over.wire(0.005, [around(radius, angle, z) for radius, z in [*run, *down]], _WASTE, "shiny")
        puddle(group.showing("full").moved((0, -0.04, 0)), thing.random("full"), _WASTE, (0.145, 0.11))


@shape("purpose", "open", "full", width=0.27, height=0.35, girth=0.22, kind="bin")
def waste_bin(group: Group, thing: Thing) -> None:
    """Draw a bin with a hinged lid. One for sharps is yellow, as in any laboratory."""
    purpose = str(thing["purpose"] or "")
    sharps = "sharp" in purpose.lower()
    colour, lid_colour = (YELLOW, RED) if sharps else ((0.5, 0.54, 0.58), GREY)
    walls(group, (0.1, 0.07), 0, 0.19, colour)
    walls(group, (0.103, 0.073), 0.18, 0.195, lid_colour, 0.005)
    group.box((0.098, 0.068, 0.06), (0, 0, 0.06), BLACK)
    group.seat((0, 0, 0.15), 0.19, 0.13, 0.2 if thing["open"] else 0.04)
    if purpose:
        sign(group.showing("purpose"), purpose.upper(), (0.09, 0.048), (0, -0.076, 0.068))
    group.box((0.1, 0.001, 0.002), (0, -0.075, 0.146), BLACK)
    sign(group, "FILL LINE", (0.04, 0.011), (0, -0.076, 0.163), "#fad91a" if sharps else "#b8c0c8")
    lid = group.showing("open").moved((0, 0.078, 0.197), (-100 if thing["open"] else -35 * bool(thing["full"]), 0, 0))
    lid.box((0.108, 0.076, 0.004), (0, -0.076, 0.003), lid_colour)
    lid.box((0.03, 0.006, 0.006), (0, -0.14, 0.012), lid_colour)
    if not thing["full"]:
        return
    heap, draw = group.showing("full"), thing.random("full")
    heap.blob((0.096, 0.066, 0.03), (0, 0, 0.185), (0.75, 0.77, 0.78))
    for step in range(13):
        x, y = 0.013 * (step - 6), draw.uniform(-0.05, 0.02)
        if sharps:
            lean = (draw.uniform(-10, 35), -90 + 7 * (step - 6) + draw.uniform(-22, 22), 0)
            used_syringe(heap.moved((x, y, draw.uniform(0.21, 0.24)), lean, 0.62), needle=True)
        else:
            lump(heap, draw, 0.026, (x, y, 0.25 - 0.5 * abs(x) + draw.uniform(-0.015, 0.015)), WHITE)


def _cupboard(group: Group, thing: Thing, colour: Numbers, inside: Numbers, picture: bytes) -> None:
    """Draw a case with its sign above the door, where it can be read whether the door is open or shut."""
    for way in (-1, 1):
        group.box((0.007, 0.11, 0.135), (way * 0.133, 0, 0.135), colour)
    group.box((0.126, 0.004, 0.135), (0, 0.104, 0.135), inside)
    group.box((0.126, 0.108, 0.007), (0, 0, 0.007), inside)
    group.box((0.14, 0.11, 0.05), (0, 0, 0.32), colour)
    group.seat((0, -0.025, 0.014), 0.24, 0.16, 0.25)
    if thing["purpose"]:
        group.showing("purpose").sheet(picture, 0.132, 0.044, (0, -0.112, 0.32))


@shape("purpose", "open", width=0.38, height=0.38, girth=0.28)
def cabinet(group: Group, thing: Thing) -> None:
    """Draw a steel cabinet with two doors. One for flammables is yellow."""
    purpose = str(thing["purpose"] or "")
    flammables = purpose.lower().startswith("flammable")
    colour = (0.98, 0.78, 0.08) if flammables else (0.45, 0.55, 0.68)
    picture = label_picture(purpose.upper(), "GHS02" if flammables else None, 3)
    _cupboard(group, thing, colour, [0.6 * value for value in colour], picture)
    for way in (-1, 1):
        door = group.showing("open").moved((way * 0.138, -0.115, 0), (0, 0, way * 112 if thing["open"] else 0))
        door.box((0.069, 0.004, 0.136), (-way * 0.069, 0, 0.136), colour)
        door.box((0.001, 0.0045, 0.136), (-way * 0.137, 0, 0.136), BLACK)
        door.box((0.004, 0.008, 0.03), (-way * 0.12, -0.01, 0.14), BLACK)
        for z in (0.03, 0.042, 0.054):
            door.box((0.03, 0.001, 0.002), (-way * 0.06, -0.004, z), BLACK)


def _cold_marks(group: Group) -> None:
    """Draw a temperature display and a snowflake."""
    display(group, "4°C", (0.034, 0.018), (-0.045, -0.002, 0.06), "#70d0ff")
    for angle in range(0, 360, 60):
        arm = group.moved((0, 0, -0.02), (0, angle, 0))
        arm.box((0.0025, 0.001, 0.022), (0, 0, 0.022), BLUE)
        for way in (-1, 1):
            arm.moved((0, 0, 0.026), (0, 45 * way, 0)).box((0.002, 0.001, 0.008), (0, 0, 0.008), BLUE)


@shape("purpose", "open", width=0.4, height=0.38, girth=0.28)
def fridge(group: Group, thing: Thing) -> None:
    """Draw a small refrigerator."""
    picture = label_picture(str(thing["purpose"] or "").upper(), None, 3, "#12388c", "white")
    _cupboard(group, thing, WHITE, (0.75, 0.87, 0.95), picture)
    for step in range(-4, 5):
        group.rod(0.002, (0.026 * step, -0.1, 0.015), (0.026 * step, 0.1, 0.015), STEEL)
    door = group.showing("open").moved((-0.138, -0.122, 0), (0, 0, -102 if thing["open"] else 0))
    door.box((0.138, 0.009, 0.129), (0.138, 0, 0.136), WHITE)
    door.box((0.134, 0.003, 0.133), (0.138, 0.009, 0.136), GREY)
    door.box((0.12, 0.003, 0.118), (0.138, 0.011, 0.136), WHITE)
    door.wire(
        0.006, [(0.25, -0.01, 0.1), (0.25, -0.03, 0.11), (0.25, -0.03, 0.21), (0.25, -0.01, 0.22)], STEEL, "shiny"
    )
    _cold_marks(door.moved((0.138, -0.01, 0.136)))
    _cold_marks(group.moved((0, 0.099, 0.115)))  # an open door shows only its edge


@shape("colour", width=0.25, height=0.04, flat=True)
def tray(group: Group, thing: Thing) -> None:
    """Draw a tray."""
    colour = _TRAYS.get(thing["colour"], STEEL)
    group = group.showing("colour")
    group.box((0.105, 0.14, 0.003), (0, 0, 0.003), colour)
    walls(group, (0.105, 0.14), 0, 0.028, colour)
    group.seat((0, 0, 0.006), 0.2, 0.28)
