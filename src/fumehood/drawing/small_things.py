"""Small things of the front row: tubes, syringes, dishes, blades and thermometers."""

from fumehood.drawing.geometry import GLASS, Group, around
from fumehood.drawing.labels import scale_picture
from fumehood.drawing.parts import BLACK, BLUE, ORANGE, RED, RIM, WATER, WHITE, Thing, printed_label, shape, sign, walls

_SILVER, _BLADE = (0.7, 0.72, 0.76), (0.64, 0.67, 0.72)


def capped_tube(group: Group) -> None:
    """Draw a centrifuge tube."""
    group.disc(0.018, 0, 0.055, WATER, "shiny")
    group.disc(0.018, 0.055, 0.1, WHITE, "bright")
    group.disc(0.021, 0.1, 0.122, ORANGE, "bright")
    for z in (0.02, 0.04, 0.06, 0.08):
        group.box((0.006, 0.001, 0.001), (0, -0.018, z), BLACK)


@shape(width=0.12, height=0.13, girth=0.045, grip=(0.018, 0.07))
def tube(group: Group, _thing: Thing) -> None:
    """Draw a balance tube."""
    capped_tube(group)


@shape(width=0.2, height=0.13, girth=0.16, grip=(0.076, 0.04))
def rack(group: Group, thing: Thing) -> None:
    """Draw a rack of tubes."""
    for z in (0.004, 0.06):
        group.box((0.075, 0.03, 0.004), (0, 0, z), ORANGE)
    for x in (-0.073, 0.073):
        group.box((0.003, 0.03, 0.03), (x, 0, 0.03), ORANGE)
    for place in thing.random("tubes").sample(range(4), 3):
        one = group.moved((0.034 * place - 0.051, 0, 0))
        one.disc(0.01, 0.008, 0.105, WHITE)
        one.disc(0.012, 0.105, 0.12, BLUE)


def used_syringe(group: Group, needle: bool) -> None:
    """Draw a syringe along x, with its nozzle to the right."""
    along = group.moved(turn=(0, 90, 0))
    along.turned([(0, -0.07), (0.018, -0.07), (0.018, 0.03), (0.005, 0.04), (0.004, 0.056), (0, 0.056)], RIM, "bright")
    along.disc(0.0185, -0.012, -0.002, BLACK)
    along.box((0.03, 0.018, 0.002), (0, 0, -0.07), WHITE)
    along.disc(0.006, -0.115, -0.07, WHITE)
    along.disc(0.018, -0.119, -0.115, WHITE)
    for x in (-0.055, -0.04, -0.025, 0.008, 0.02):
        group.moved(turn=(-30, 0, 0)).box((0.001, 0.002, 0.008), (x, -0.017, 0), BLACK)
    if needle:
        point = along.showing(group.part or "needle")
        point.turned([(0.012, 0.04), (0.011, 0.064), (0.004, 0.076)], (0.1, 0.75, 0.3), "bright")
        point.turned([(0.003, 0.07), (0.003, 0.14), (0, 0.162)], _BLADE, "bright")


@shape("needle", width=0.3, height=0.07, girth=0.28, grip=(0.02, 0.012), flat=True)
def syringe(group: Group, thing: Thing) -> None:
    """Draw a syringe."""
    used_syringe(group.moved((-0.015, -0.02, 0.026)), bool(thing["needle"]))


@shape("holds", width=0.21, height=0.12, girth=0.17, grip=(0.082, 0.012), flat=True)
def dish(group: Group, thing: Thing) -> None:
    """Draw a petri dish, whose label stands up behind it so that it hides no colony."""
    group.turned([(0, 0), (0.08, 0), (0.08, 0.022), (0.077, 0.022), (0.077, 0.003)], (*RIM, 0.5), "shiny")
    group.ring(0.08, 0.023, 0.002, RIM)
    if thing.holds:
        group.disc(0.076, 0.002, 0.015, (0.7, 0.14, 0.12), "shiny")
    if thing.look.pictogram == "biohazard" or "live culture" in thing.holds:
        draw = thing.random("colonies")
        for step in range(26):
            size, at = draw.uniform(0.004, 0.009), around(0.0132 * step**0.5, 137.5 * step, 0.015)
            group.blob((size, size, 0.004), at, draw.choice(((1, 0.96, 0.8), (0.98, 0.85, 0.35))), "bright")
    if picture := printed_label(thing, 2):
        tab = group.showing("holds").moved((0, 0.08, 0.026), (-14, 0, 0))
        tab.box((0.075, 0.001, 0.0375), (0, 0.002, 0.0375), WHITE)
        tab.sheet(picture, 0.075, 0.0375, (0, 0, 0.0375))


def _blade(group: Group) -> None:
    edge = ((0, -0.007), (0.018, -0.008), (0.032, -0.003), (0.043, 0.008), (0, 0.007))
    group.hull([(x, y, z) for x, y in edge for z in (0, 0.001)], _BLADE, "bright")
    group.box((0.014, 0.0048, 0.0005), (-0.013, 0.002, 0.0005), _BLADE, "bright")
    group.box((0.011, 0.0013, 0.0008), (-0.008, 0.002, 0.0008), BLACK)


@shape("spilled", width=0.31, height=0.13, girth=0.13, grip=(0.062, 0.025), flat=True)
def blade_box(group: Group, thing: Thing) -> None:
    """Draw a box of scalpel blades."""
    colour, spilled = (0.55, 0.12, 0.5), thing["spilled"]
    box = group.moved((-0.06, 0.04, 0) if spilled else (0, 0, 0))
    walls(box, (0.06, 0.032), 0, 0.05, colour, 0.002)
    box.box((0.06, 0.032, 0.004), (0, 0, 0.004), BLACK)
    sign(box, "SCALPEL BLADES", (0.055, 0.021), (0, -0.036, 0.024))
    lid = box.moved((0, 0.034, 0.052), (-105 if spilled else 0, 0, 0))
    lid.box((0.063, 0.035, 0.002), (0, -0.034, 0), colour)
    # The lid is printed on both sides, since a camera may see it only from above.
    sign(lid.moved((0, -0.034, 0.004), (-90, 0, 0)), "SCALPEL BLADES", (0.055, 0.028), (0, 0, 0))
    sign(lid.moved((0, -0.034, -0.004), (90, 0, 0)), "SCALPEL BLADES", (0.055, 0.028), (0, 0, 0))
    if spilled:
        draw, strewn = thing.random("spilled"), group.showing("spilled").moved((0, 0, -thing.raised))
        spots = [(-0.1, -0.04), (-0.035, -0.06), (0.03, -0.065), (0.1, -0.05), (0.02, -0.02), (0.095, -0.005)]
        for number, (x, y) in enumerate([*spots, (0.045, 0.03), (0.1, 0.06)]):
            turn = draw.uniform(-35, 35) + 180 * draw.randrange(2)
            _blade(strewn.moved((x, y, 0.006 + 0.0005 * number), (18, 0, turn), 1.05))


def _stem(group: Group, first: int, last: int) -> None:
    """Draw a stretch of a thermometer from x = 0, tilted so that its scale faces up and forwards."""
    length, face = 0.036 * (last - first + 1), group.moved((0, 0, 0.016), (-50, 0, 0))
    face.box((length / 2, 0.002, 0.019), (length / 2, 0.004, 0), GLASS)
    face.sheet(scale_picture(first, last), length / 2, 0.016, (length / 2, 0, 0))
    face.rod(0.0022, (0, -0.002, -0.01), (0.054 if first == 0 else 0.001, -0.002, -0.01), (0.3, 0.3, 0.34))
    if first == 0:
        group.wire(0.009, [(-0.024, 0, 0.01), (-0.004, 0, 0.01)], _SILVER, "shiny")
    if last == 6:
        group.moved((length + 0.008, 0, 0.016), (40, 0, 0)).ring(0.009, 0, 0.003, RED)


@shape("shattered", width=0.35, height=0.06, girth=0.3, grip=(0.02, 0.01), flat=True)
def thermometer(group: Group, thing: Thing) -> None:
    """Draw a mercury thermometer."""
    if not thing["shattered"]:
        _stem(group.moved((-0.12, -0.03, 0), (0, 0, 5)), 0, 6)
        return
    broken, draw = group.showing("shattered"), thing.random("shattered")
    left, right = broken.moved((-0.14, 0.03, 0), (0, 0, -18)), broken.moved((0.022, 0.005, 0), (0, 0, 26))
    _stem(left, 0, 2)
    _stem(right, 3, 6)
    for piece, x, way in ((left, 0.108, 1), (right, 0, -1)):
        for y, z, reach in ((-0.008, 0.009, 0.022), (0.008, 0.022, 0.012)):
            tooth = [(x, y - 0.007, z - 0.006), (x, y + 0.007, z + 0.006), (x, y, z - 0.006), (x + way * reach, y, z)]
            piece.hull(tooth, RIM, "bright")
    for step in range(15):
        size = 0.015 if step == 0 else draw.uniform(0.005, 0.011)
        x, y, _ = around(0.026 * step**0.5, 137.5 * step, 0)
        bead = [(0.6 * size, 0), (size, 0.5 * size), (0.9 * size, size), (0.5 * size, 1.4 * size), (0, 1.5 * size)]
        at = (x, 0.55 * y - 0.075, -thing.raised)
        broken.moved(at).turned(bead, _SILVER, "shiny")
        broken.ball(0.3 * size, (at[0] - 0.3 * size, at[1] - 0.55 * size, at[2] + 1.05 * size), WHITE, "glowing")
