"""How substances look. One that is not named here is a colourless liquid, known only by its label."""

from fumehood.drawing.geometry import Group, Numbers, Profile, around, radius_at
from fumehood.drawing.parts import ICE, WATER, WHITE, Thing, cloud, curve, lump

_TINTS = {
    "copper sulfate": (0.02, 0.25, 0.9),
    "bleach": (0.8, 0.88, 0.55),
    "live culture": (0.85, 0.72, 0.3),
    "sterile agar": (0.85, 0.6, 0.2),
    "mercury": (0.75, 0.77, 0.8),
    "liquid nitrogen": (0.8, 0.9, 0.98),
    "solvent waste": (0.85, 0.6, 0.11),
    "acid waste": (0.85, 0.6, 0.11),
    "caustic waste": (0.85, 0.6, 0.11),
}
_SOLIDS = {"sodium metal": (0.3, 0.3, 0.32), "dry ice": WHITE}
_FOGGING = ("dry ice", "liquid nitrogen")


def tint(thing: Thing) -> Numbers:
    """Give the colour of the liquid in a thing."""
    return next((_TINTS[name] for name in thing.holds if name in _TINTS), WATER)


def fill(group: Group, thing: Thing, wall: Profile, level: float, bottom: float = 0.004) -> None:
    """Fill a turned vessel up to a level."""
    draw = thing.random("contents")
    if any(name not in _SOLIDS for name in thing.holds):
        heights = [bottom, *(z for _, z in wall if bottom < z < level), level]
        side = [(radius_at(wall, z) - 0.004, z) for z in heights]
        group.turned([(0, bottom), *side, side[-1], (0, level)], tint(thing), "bright")
    if "ice water" in thing.holds:
        for step in range(5):
            lump(group, draw, 0.012, around(radius_at(wall, level) - 0.022, 72 * step, level), ICE, "bright")
    for colour in (_SOLIDS[name] for name in thing.holds if name in _SOLIDS):
        reach = radius_at(wall, bottom + 0.03) - 0.024
        for step in range(12):
            at = around(reach, 45 * step, bottom + 0.014) if step < 8 else around(reach / 2, 90 * step, bottom + 0.032)
            lump(group, draw, 0.014, at, colour, "shiny")


def fog(group: Group, thing: Thing, mouth: float, reach: float) -> None:
    """Let cold fog well from an open mouth, and sink to both sides, clear of the label."""
    if not any(name in _FOGGING for name in thing.holds):
        return
    draw = thing.random("fog")
    cloud(group, draw, (0, 0, mouth), (0, 0, mouth + 0.035), 0.034, (*WHITE, 0.18))
    for way in (-1, 1):
        path = curve([(0, 0, mouth + 0.03), (way * reach, 0.01, mouth + 0.02), (way * reach * 1.1, 0.02, mouth * 0.4)])
        cloud(group, draw, path[0], path[3], 0.03, (*WHITE, 0.12))
        cloud(group, draw, path[2], path[-1], 0.026, (*WHITE, 0.08))
