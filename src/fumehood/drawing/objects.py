"""What stands on the shelf, and the carton that hides a thing."""

from fumehood.drawing.geometry import Group, Numbers
from fumehood.drawing.parts import BLACK, CARDBOARD, GREY, RED, STEEL, WHITE, YELLOW, Thing, curve, shape, sign

_PORCELAIN, _NITRILE = (0.9, 0.86, 0.76), (0.3, 0.35, 0.95)


@shape("open", width=0.17, height=0.17, girth=0.145, grip=(0.07, 0.03))
def tip_box(group: Group, thing: Thing) -> None:
    """Draw a box of pipette tips."""
    group.box((0.07, 0.05, 0.03), (0, 0, 0.03), (0.05, 0.55, 0.58))
    sign(group, "TIPS", (0.036, 0.016), (0, -0.052, 0.03))
    lid = group.showing("open").moved((0, 0.05, 0.06), (-92 if thing["open"] else 0, 0, 0))
    lid.box((0.072, 0.052, 0.011), (0, -0.05, 0.011), (0.35, 0.75, 0.78))
    if thing["open"]:
        for place in range(15):
            tip = group.showing("open").moved((0.026 * (place % 5 - 2), 0.026 * (place // 5 - 1.2), 0))
            tip.turned([(0.004, 0.06), (0.008, 0.095), (0, 0.095)], YELLOW)


@shape("open", width=0.2, height=0.18, girth=0.19, grip=(0.055, 0.06))
def notebook(group: Group, thing: Thing) -> None:
    """Draw a notebook, propped up so that a camera level with the shelf sees its face."""
    book, cover = group.showing("open").moved((0, -0.02, 0.003), (-18, 0, 0)), (0.55, 0.1, 0.15)
    group.box((0.03, 0.03, 0.003), (0, 0.015, 0.003), GREY)
    if thing["open"]:
        for way in (-1, 1):
            page = book.moved(turn=(0, 0, -12 * way))
            page.box((0.049, 0.002, 0.078), (0.049 * way, 0.006, 0.078), cover)
            page.box((0.045, 0.004, 0.073), (0.046 * way, 0, 0.078), WHITE, "bright")
            for line in range(7):
                page.box((0.032, 0.001, 0.0013), (0.048 * way, -0.004, 0.026 + 0.017 * line), (0.2, 0.3, 0.6))
    else:
        book.box((0.052, 0.008, 0.075), (0.002, 0.004, 0.078), WHITE)
        book.box((0.054, 0.002, 0.078), (0, -0.006, 0.078), cover)
        sign(book, "NOTES", (0.035, 0.016), (0.004, -0.01, 0.11))
    for turn in range(8):
        book.blob((0.008, 0.01, 0.003), (0 if thing["open"] else -0.054, -0.003, 0.015 + 0.018 * turn), BLACK)


@shape(width=0.15, height=0.22, girth=0.1, grip=(0.038, 0.07))
def wash_bottle(group: Group, _thing: Thing) -> None:
    """Draw a wash bottle."""
    group.turned([(0, 0), (0.038, 0), (0.038, 0.12), (0.016, 0.145), (0, 0.145)], WHITE, "shiny")
    group.disc(0.0385, 0.005, 0.07, (0.65, 0.82, 0.97))
    group.disc(0.018, 0.14, 0.16, RED)
    group.wire(0.0045, [(0, 0, 0.16), (0, 0, 0.2), (0.02, 0, 0.212), (0.065, 0, 0.185)], RED)


@shape(width=0.15, height=0.17, girth=0.13, grip=(0.012, 0.1))
def funnel(group: Group, _thing: Thing) -> None:
    """Draw a funnel that stands on its mouth."""
    group.turned([(0.065, 0), (0.011, 0.085), (0.007, 0.17), (0, 0.17)], (0.95, 0.45, 0.65))


@shape(width=0.16, height=0.13, girth=0.14, grip=(0.06, 0.04))
def mortar(group: Group, _thing: Thing) -> None:
    """Draw a mortar and pestle."""
    group.turned([(0.04, 0), (0.036, 0.01), (0.058, 0.035), (0.066, 0.07), (0.058, 0.07), (0, 0.015)], _PORCELAIN)
    group.ring(0.062, 0.07, 0.005, (0.7, 0.64, 0.52))
    group.wire(0.012, [(0, 0, 0.04), (0.06, 0, 0.125)], (0.78, 0.72, 0.6))


@shape(width=0.16, height=0.22, girth=0.14, grip=(0.052, 0.1))
def towels(group: Group, _thing: Thing) -> None:
    """Draw a roll of paper towels on its holder."""
    group.disc(0.06, 0, 0.008, CARDBOARD)
    group.disc(0.05, 0.008, 0.19, WHITE)
    group.disc(0.018, 0.19, 0.191, CARDBOARD)
    group.disc(0.007, 0.19, 0.22, CARDBOARD)
    group.box((0.04, 0.001, 0.09), (0.04, -0.05, 0.099), WHITE, "bright")
    for step in range(9):
        group.box((0.001, 0.001, 0.005), (0.035, -0.051, 0.02 + 0.02 * step), STEEL)


def goggles(group: Group) -> None:
    """Draw safety goggles."""
    frame = (0.1, 0.55, 0.3)
    half = [(0, 0.075), (0.06, 0.075), (0.078, 0.058), (0.076, 0.02), (0.056, 0.006), (0.022, 0.006), (0, 0.036)]
    for way in (-1, 1):
        outline = [(way * x, -0.04 + 3 * x * x, z) for x, z in half]
        group.wire(0.006, outline, frame)
        group.hull([*outline, (way * 0.04, -0.02, 0.04)], (0.6, 0.85, 0.98, 0.75), "shiny")
    strap = [(-0.078, -0.02, 0.042), (-0.095, 0.03, 0.03), (0, 0.09, 0.006), (0.095, 0.03, 0.03), (0.078, -0.02, 0.042)]
    group.wire(0.006, curve(strap), BLACK)


def gloves(group: Group) -> None:
    """Draw a pair of gloves that lean against the wall."""
    for way in (-1, 1):
        hand = group.moved((0.04 * way, -0.015 + 0.008 * way, 0), (-30, 8 * way, 0))
        hand.box((0.022, 0.006, 0.024), (0, 0, 0.024), _NITRILE)
        hand.blob((0.03, 0.009, 0.036), (0, 0, 0.07), _NITRILE)
        for finger, length in enumerate((0.142, 0.152, 0.145, 0.128)):
            x = way * 0.014 * (1.5 - finger)
            hand.wire(0.0062, [(x, 0, 0.085), (1.3 * x, 0, length)], _NITRILE)
        hand.wire(0.007, [(way * 0.018, 0, 0.055), (way * 0.05, 0, 0.09)], _NITRILE)


def timer(group: Group) -> None:
    """Draw a digital timer."""
    face = group.moved((0, -0.02, 0.003), (-14, 0, 0))
    face.box((0.058, 0.012, 0.048), (0, 0, 0.048), YELLOW)
    sign(face, "05:00", (0.048, 0.022), (0, -0.014, 0.064), "#c8d4c0")
    for x, colour in ((-0.033, GREY), (0, GREY), (0.033, RED)):
        face.rod(0.01, (x, -0.012, 0.02), (x, -0.018, 0.02), colour)


def tape(group: Group) -> None:
    """Draw a roll of tape on its edge, with its end pulled out."""
    colour, roll = (0.15, 0.65, 0.3), group.moved((-0.015, 0, 0.052), (90, 0, 0)).moved(turn=(0, 20, 0))
    for inner, outer, shade in ((0.034, 0.052, colour), (0.029, 0.034, CARDBOARD)):
        corners = [(inner, -0.018), (outer, -0.018), (outer, 0.018), (inner, 0.018)]
        roll.turned([*(corner for corner in corners for _ in range(2)), corners[0]], shade)
    roll.box((0.045, 0.0015, 0.018), (0.045, -0.05, 0), colour)


TRINKETS = {draw.__name__: draw for draw in (goggles, gloves, timer, tape)}


def carton(group: Group, size: Numbers) -> None:
    """Draw a cardboard carton of the given half-lengths."""
    group.box(size, (0, 0, size[2]), CARDBOARD)
    group.box((0.02, size[1] + 0.001, size[2]), (0, 0, size[2] + 0.001), (0.85, 0.74, 0.52))
    for x in (0.55 * size[0], 0.55 * size[0] + 0.03):
        arrow = group.moved((x, -size[1], 1.4 * size[2]))
        arrow.box((0.003, 0.001, 0.016), (0, 0, 0), GREY)
        arrow.hull([(-0.01, -0.001, 0.014), (0.01, -0.001, 0.014), (0, -0.001, 0.03), (0, 0.002, 0.02)], GREY)
