"""Electrical devices."""

from fumehood.drawing.geometry import Group, Numbers, around
from fumehood.drawing.labels import tag_picture
from fumehood.drawing.parts import (
    BLACK,
    BLUE,
    GREY,
    ORANGE,
    RED,
    STEEL,
    WATER,
    WHITE,
    Thing,
    arc,
    cloud,
    curve,
    display,
    puddle,
    shape,
    sign,
)
from fumehood.drawing.small_things import capped_tube

_CORD, _COPPER, _CLEAR = (0.8, 0.8, 0.78), (1, 0.5, 0.15), (0.6, 0.8, 0.95, 0.2)


def _tag(group: Group, tied: Numbers, at: Numbers, turn: Numbers) -> None:
    """Hang a lockout tag by its hole."""
    tag = group.showing("tagged")
    tag.wire(0.002, [tied, at], RED)
    card = tag.moved(at, turn)
    card.box((0.048, 0.0008, 0.06), (0, 0.002, -0.05), RED)
    card.sheet(tag_picture(), 0.048, 0.06, (0, 0, -0.05))


def _fraying(group: Group, thing: Thing) -> None:
    """Draw the worn stretch of a cord, which runs 7 cm along x."""
    draw = thing.random("frayed")
    for colour, rise in ((BLUE, 0.012), ((0.45, 0.22, 0.08), -0.006)):
        group.wire(0.003, [(0, 0, 0), (0.018, -0.002, rise)], colour)
        group.wire(0.003, [(0.052, -0.002, rise), (0.07, 0, 0)], colour)
        group.wire(
            0.0022, [(0.018, -0.002, rise), (0.035, -0.004, 1.2 * rise), (0.052, -0.002, rise)], _COPPER, "bright"
        )
    for step in range(16):
        x, way = (0.014, 1) if step % 2 else (0.056, -1)
        tip = (x + way * draw.uniform(0, 0.026), draw.uniform(-0.02, 0.005), draw.uniform(-0.012, 0.04))
        group.wire(0.001, [(x, 0, 0.004), tip], _COPPER, "bright")
    for x, way in ((0, -1), (0.07, 1)):
        for z in (-0.013, 0.015):
            group.wire(0.003, [(x + way * 0.008, 0, z / 3), (x - way * 0.003, -0.004, z)], _CORD)


@shape("on", "frayed", "tagged", width=0.4, height=0.34, girth=0.3)
def hot_plate(group: Group, thing: Thing) -> None:
    """Draw a hot plate, whose cord loops out where it can be seen."""
    body, hot = group.moved((-0.06, 0, 0)), thing["on"]
    body.box((0.1, 0.105, 0.03), (0, 0, 0.03), WHITE)
    plate = body.showing("on")
    plate.disc(0.096, 0.06, 0.072, *(((0.8, 0.1, 0.02), "glowing") if hot else (GREY, "matt")))
    for radius in (0.022, 0.044, 0.066, 0.088):
        plate.ring(radius, 0.072, 0.004, *(((1, 0.6, 0.1), "glowing") if hot else (BLACK, "matt")))
    display(plate, "250°C" if hot else "OFF", (0.038, 0.018), (0.015, -0.107, 0.03), "#ff5030" if hot else "#707870")
    plate.ball(0.008, (0.078, -0.105, 0.03), *((RED, "glowing") if hot else (GREY, "matt")))
    body.rod(0.017, (-0.06, -0.105, 0.03), (-0.06, -0.122, 0.03), BLACK)
    body.seat((0, 0, 0.076), 0.19, 0.19)
    group.wire(0.007, curve([(0.04, -0.04, 0.03), (0.06, -0.07, 0.025), (0.08, -0.07, 0.02)]), _CORD)
    group.wire(0.007, curve([(0.15, -0.07, 0.02), (0.2, -0.06, 0.01), (0.185, 0.03, 0.008), (0.14, 0.1, 0.04)]), _CORD)
    group.box((0.035, 0.02, 0.04), (0.14, 0.14, 0.04), WHITE)
    group.rod(0.02, (0.14, 0.095, 0.042), (0.14, 0.12, 0.042), BLACK)
    if thing["frayed"]:
        _fraying(group.showing("frayed").moved((0.08, -0.07, 0.02)), thing)
    else:
        group.wire(0.007, [(0.08, -0.07, 0.02), (0.15, -0.07, 0.02)], _CORD)
    if thing["tagged"]:
        _tag(body, (-0.06, -0.12, 0.04), (-0.078, -0.115, 0.107), (-16, 0, 0))


@shape("on", "open", "tagged", width=0.46, height=0.29, girth=0.4)
def microwave(group: Group, thing: Thing) -> None:
    """Draw a microwave oven."""
    case, running = (0.85, 0.86, 0.87), thing["on"]
    inside = ((1, 0.82, 0.35), "glowing") if running else ((0.42, 0.43, 0.45), "matt")
    for z in (0.008, 0.272):
        group.box((0.2, 0.12, 0.008), (0, 0, z), case)
    group.box((0.006, 0.12, 0.124), (-0.194, 0, 0.14), case)
    group.box((0.05, 0.12, 0.124), (0.15, 0, 0.14), case)
    lit = group.showing("on")
    lit.box((0.144, 0.004, 0.124), (-0.044, 0.114, 0.14), *inside)
    for x in (-0.186, 0.098):
        lit.box((0.002, 0.11, 0.124), (x, 0, 0.14), *inside)
    lit.box((0.14, 0.11, 0.001), (-0.044, 0, 0.017), *inside)
    group.moved((-0.044, 0, 0)).disc(0.1, 0.016, 0.022, (0.7, 0.78, 0.8), "shiny")
    group.seat((-0.044, 0, 0.022), 0.26, 0.2, 0.235)
    group.box((0.046, 0.002, 0.126), (0.15, -0.121, 0.14), GREY)
    display(
        lit, "1:30" if running else "0:00", (0.038, 0.02), (0.15, -0.125, 0.235), "#40ff60" if running else "#506050"
    )
    for key in range(12):
        group.box((0.009, 0.002, 0.007), (0.124 + 0.026 * (key % 3), -0.124, 0.19 - 0.022 * (key // 3)), WHITE)
    group.rod(0.022, (0.15, -0.12, 0.06), (0.15, -0.134, 0.06), STEEL, "shiny")
    door = group.showing("open").moved((-0.198, -0.127, 0.14), (0, 0, -96 if thing["open"] else 0))
    for way in (-1, 1):
        door.box((0.15, 0.006, 0.014), (0.15, 0, way * 0.124), BLACK)
        door.box((0.016, 0.006, 0.124), (0.15 + way * 0.134, 0, 0), BLACK)
    door.box((0.12, 0.002, 0.112), (0.15, 0, 0), (0.1, 0.12, 0.14, 0.25), "clear")
    door.rod(0.007, (0.283, -0.018, -0.09), (0.283, -0.018, 0.09), STEEL, "shiny")
    if thing["tagged"]:
        _tag(group, (0.105, -0.13, 0.225), (0.135, -0.158, 0.175), (0, -7, 0))


def _rotor(group: Group, thing: Thing) -> None:
    """Draw a rotor whose two slots lie left and right, so that neither hides the other."""
    group.turned([(0.108, 0), (0.108, 0.022), (0.108, 0.022), (0.02, 0.034), (0, 0.034)], (0.78, 0.8, 0.83), "shiny")
    group.disc(0.014, 0.03, 0.048, GREY)
    tubes = int(thing["tubes"] or 0)
    ways = thing.random("tubes").sample((-1, 1), 2)
    for number, way in enumerate(ways):
        slot = group.showing("tubes").moved((way * 0.07, 0, 0))
        slot.disc(0.028, 0.02, 0.033, BLUE)
        slot.disc(0.022, 0.02, 0.034, BLACK)
        if number < tubes:
            capped_tube(slot.moved((0, 0, -0.035)))
    group.seat((ways[tubes] * 0.07, 0, -0.035) if 0 <= tubes < 2 else (0, 0.07, -0.035), 0.05, 0.05, 0.125)
    if thing["cracked"]:
        cracks = group.showing("cracked")
        bends = ((0.1, 168), (0.07, 190), (0.045, 165), (0.02, 200), (0.02, -30), (0.04, 18), (0.06, -10), (0.085, 10))
        line = [around(reach, angle, 0.037 - 0.136 * (reach - 0.02) - 0.002) for reach, angle in bends]
        cracks.wire(0.0036, [*line, around(0.108, -4, 0.022), around(0.109, 5, 0.01), around(0.109, 0, 0)], BLACK)
        cracks.wire(0.0024, [line[-2], around(0.08, -26, 0.027), around(0.107, -30, 0.023)], BLACK)
        cracks.wire(0.002, [line[-1], around(0.088, 28, 0.026), around(0.106, 36, 0.023)], BLACK)
    if thing["on"]:
        # A running rotor is drawn with streaks, and sharp beneath them, so that its load and faults still show.
        streaks = group.showing("on")
        for start in (-75, 105):
            for radius, z, colour in ((0.07, 0.078, ORANGE), (0.085, 0.068, ORANGE), (0.07, 0.052, WHITE)):
                streaks.wire(0.004, arc(radius, start, start + 115, z), (*colour, 0.5), "bright")
            streaks.wire(0.002, arc(0.116, start + 20, start + 150, 0.028), WHITE, "glowing")
            streaks.wire(0.002, arc(0.116, start - 10, start + 100, 0.014), WHITE, "glowing")


@shape("on", "open", "tubes", "cracked", width=0.34, height=0.37, girth=0.3, flat=True)
def centrifuge(group: Group, thing: Thing) -> None:
    """Draw a centrifuge with a clear lid."""
    running = thing["on"]
    outline = [(a * x, b * y) for x, y in ((0.15, 0.11), (0.12, 0.14)) for a in (-1, 1) for b in (-1, 1)]
    group.hull([(x, y, z) for x, y in outline for z in (0, 0.085)], WHITE)
    group.disc(0.126, 0.08, 0.087, GREY)
    panel, speed = group.showing("on"), "4000 rpm" if running else "0 rpm"
    display(panel, speed, (0.066, 0.024), (-0.035, -0.142, 0.044), "#40ff60" if running else "#8a948a")
    panel.ball(0.014, (0.058, -0.138, 0.044), *(((0.2, 1, 0.3), "glowing") if running else (GREY, "matt")))
    group.rod(0.012, (0.097, -0.14, 0.044), (0.097, -0.148, 0.044), (0.5, 0.1, 0.1))
    _rotor(group.moved((0, 0, 0.088)), thing)
    group.box((0.04, 0.01, 0.012), (0, 0.134, 0.094), BLUE)
    lid = group.showing("open").moved((0, 0.13, 0.096), (-88 if thing["open"] else 0, 0, 0)).moved((0, -0.13, 0))
    dome = [(0.128, 0), (0.126, 0.06), (0.11, 0.09), (0.06, 0.104), (0, 0.106)]
    lid.turned([*dome, *((radius * 0.98, z * 0.98) for radius, z in reversed(dome))], _CLEAR, "clear")
    lid.ring(0.129, -0.003, 0.006, BLUE)
    lid.ring(0.11, 0.09, 0.0012, (0.7, 0.85, 1), "bright")
    lid.disc(0.014, 0.104, 0.118, BLUE)


@shape("wet", width=0.32, height=0.1, girth=0.25, flat=True)
def power_strip(group: Group, thing: Thing) -> None:
    """Draw a live power strip."""
    group.box((0.12, 0.032, 0.016), (0, 0, 0.018), WHITE)
    group.box((0.01, 0.016, 0.004), (-0.1, 0, 0.036), RED, "glowing")
    for x in (-0.05, 0.01):
        group.moved((x, 0, 0)).disc(0.023, 0.03, 0.0345, STEEL)
        for hole in (-0.009, 0.009):
            group.box((0.003, 0.008, 0.001), (x + hole, 0, 0.035), BLACK)
    group.moved((0.075, 0, 0)).disc(0.021, 0.034, 0.06, BLACK)
    # The cord counts as room, since it runs out from behind a carton that hides the strip.
    cord = curve([(0.075, 0, 0.055), (0.085, 0.06, 0.07), (0.07, 0.12, 0.006), (0.1, 0.25, 0.006), (0.08, 0.47, 0.006)])
    group.of("room").wire(0.005, cord, BLACK)
    if thing["wet"]:
        water = group.showing("wet")
        puddle(water, thing.random("wet"), WATER, (0.15, 0.095))
        for x, y, size in (
            (-0.022, -0.012, 0.018),
            (0.04, 0.012, 0.011),
            (-0.076, 0.014, 0.009),
            (0.106, -0.016, 0.009),
        ):
            water.blob((size, 0.8 * size, 0.005), (x, y, 0.034), WATER, "shiny")
        for x in (-0.022, 0.106):
            water.wire(0.004, [(x, -0.02, 0.033), (x, -0.032, 0.032), (x, -0.033, 0)], WATER, "shiny")


@shape("smoking", width=0.26, height=0.32, girth=0.18, grip=(0.08, 0.03))
def battery(group: Group, thing: Thing) -> None:
    """Draw a lithium battery pack."""
    wrapper = (0.12, 0.35, 0.85)
    group.box((0.08, 0.045, 0.028), (0, 0, 0.028), wrapper, "shiny")
    sign(group, "Li-ion battery", (0.062, 0.023), (0, -0.047, 0.028), "#fad91a")
    for y, colour in ((-0.015, RED), (0.005, BLACK)):
        group.wire(0.004, curve([(0.08, y, 0.04), (0.125, y, 0.04), (0.112, y - 0.04, 0.008)]), colour)
    group.box((0.01, 0.018, 0.008), (0.112, -0.055, 0.008), (0.95, 0.8, 0.1))
    if thing["smoking"]:
        fault, draw = group.showing("smoking"), thing.random("smoking")
        fault.blob((0.086, 0.047, 0.044), (0, 0, 0.056), wrapper, "shiny")
        fault.blob((0.045, 0.032, 0.022), (0.005, -0.01, 0.082), BLACK)
        fault.wire(
            0.003, [(-0.02, -0.028, 0.097), (0, -0.034, 0.094), (0.022, -0.026, 0.098)], (1, 0.4, 0.05), "glowing"
        )
        cloud(fault, draw, (0, -0.01, 0.105), (-0.02, 0, 0.26), 0.042, (0.2, 0.2, 0.21, 0.5))
        cloud(fault, draw, (0.01, -0.02, 0.11), (0.04, -0.01, 0.24), 0.036, (0.5, 0.5, 0.5, 0.4))
