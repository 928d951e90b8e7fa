"""The burner and the gas cylinders."""

from fumehood.drawing.geometry import Group, Numbers, around
from fumehood.drawing.parts import (
    BLACK,
    BRASS,
    GREY,
    RED,
    STEEL,
    WHITE,
    YELLOW,
    Thing,
    cloud,
    curve,
    label,
    shape,
    sign,
)

_HOSE = (0.95, 0.42, 0.1)


def _flame(group: Group, loaded: bool) -> None:
    # Under a vessel the flame spreads against the gauze. With none, it stands up through it.
    spread = [(0.009, 0.095), (0.022, 0.12), (0.026, 0.145), (0.05, 0.166), (0, 0.167)]
    tall = [(0.009, 0.095), (0.024, 0.13), (0.03, 0.18), (0.022, 0.225), (0.009, 0.27), (0, 0.3)]
    group.turned(spread if loaded else tall, (1, 0.42, 0.03, 0.9), "glowing")
    group.blob((0.014, 0.014, 0.026), (0, -0.011, 0.12), (0.25, 0.5, 1), "glowing")
    if not loaded:
        group.blob((0.013, 0.013, 0.036), (0, -0.019, 0.2), (1, 0.85, 0.25), "glowing")


def _torn_end(group: Group, start: Numbers, at: Numbers, turn: Numbers) -> None:
    group.wire(0.009, [start, at], _HOSE)
    end = group.moved(at, turn)
    end.disc(0.0105, 0, 0.011, _HOSE)
    end.disc(0.0078, 0.011, 0.012, BLACK)
    for step in range(5):
        end.wire(0.002, [around(0.009, 72 * step, 0.008), around(0.014, 72 * step, 0.016 + 0.005 * (step % 2))], _HOSE)


@shape("on", "split_hose", width=0.38, height=0.37, girth=0.3)
def burner(group: Group, thing: Thing) -> None:
    """Draw a Bunsen burner under a tripod, and its hose to a gas tap."""
    body = group.moved((-0.095, 0, 0))
    body.turned([(0, 0), (0.042, 0), (0.042, 0.008), (0.014, 0.022), (0, 0.022)], (0.12, 0.2, 0.55))
    body.disc(0.01, 0.02, 0.095, STEEL, "shiny")
    body.disc(0.014, 0.035, 0.052, BRASS, "shiny")
    body.ring(0.068, 0.166, 0.005, STEEL)
    for angle in (-58, 58, 180):
        body.wire(0.004, [around(0.068, angle, 0.166), around(0.09, angle, 0.003)], STEEL, "shiny")
    for step in range(-4, 5):
        body.box((0.072, 0.001, 0.001), (0, 0.018 * step, 0.172), STEEL)
        body.box((0.001, 0.072, 0.001), (0.018 * step, 0, 0.172), STEEL)
    body.seat((0, 0, 0.174), 0.18, 0.18)
    if thing["on"]:
        _flame(body.showing("on"), thing.loaded)
    tap = group.moved((0.155, 0.06, 0))
    tap.disc(0.014, 0, 0.085, BRASS, "shiny")
    tap.moved((0, 0, 0.09), (0, 0, 90 * bool(thing["on"]))).box((0.028, 0.007, 0.005), (0, 0, 0), YELLOW)
    sign(tap, "GAS", (0.024, 0.013), (0, -0.016, 0.068), "#fad91a")
    left, right = (0.02, -0.075, 0.01), (0.135, -0.075, 0.01)
    group.wire(0.009, curve([(-0.08, 0, 0.026), (-0.03, 0, 0.022), (-0.01, -0.07, 0.01), left]), _HOSE)
    group.wire(0.009, curve([right, (0.18, -0.06, 0.01), (0.16, 0, 0.03), (0.155, 0.05, 0.04)]), _HOSE)
    stretch = group.showing("split_hose")
    if thing["split_hose"]:
        _torn_end(stretch, left, (0.045, -0.085, 0.024), (50, 40, 0))
        _torn_end(stretch, right, (0.112, -0.095, 0.018), (60, -40, 0))
    else:
        stretch.wire(0.009, [left, right], _HOSE)


def _cylinder(group: Group, thing: Thing, colour: Numbers) -> Group:
    """Draw a cylinder in its stand or out of it, and give the frame of its shoulder."""
    stand = group.moved((-0.09, 0, 0))
    stand.box((0.085, 0.085, 0.003), (0, 0.01, 0.003), STEEL)
    stand.box((0.06, 0.005, 0.125), (0, 0.072, 0.125), GREY)
    strap = stand.showing("loose")
    if thing["loose"]:
        body = group.showing("loose").moved((0.115, 0.035, 0.024), (0, -23, 0))
        strap.box((0.014, 0.002, 0.075), (-0.04, 0.062, 0.15), YELLOW)
        strap.box((0.018, 0.004, 0.012), (-0.04, 0.06, 0.07), BLACK)
    else:
        body = stand.moved((0, 0, 0.006))
        strap.disc(0.066, 0.195, 0.225, YELLOW)
        strap.box((0.016, 0.004, 0.019), (0, -0.066, 0.21), BLACK)
    wall = [(0.062, 0), (0.062, 0.245), (0.054, 0.27), (0.036, 0.288), (0.018, 0.296)]
    body.turned([(0, 0), *wall, (0, 0.296)], colour, "shiny")
    label(body, thing, wall, 0.054, 0.045, 0.18)
    return body.moved((0, 0, 0.295))


def _valve(group: Group, is_open: bool) -> None:
    group.disc(0.014, 0, 0.05, BRASS, "shiny")
    group.rod(0.011, (0, 0, 0.025), (0.036, 0, 0.025), BRASS, "shiny")
    wheel, z = group.showing("open"), 0.072 if is_open else 0.058
    wheel.disc(0.005, 0.05, z, STEEL)
    wheel.disc(0.028, z, z + 0.012, RED)


def _regulator(group: Group, is_open: bool) -> None:
    group.rod(0.012, (0.03, 0, 0.025), (0.15, 0, 0.025), BRASS, "shiny")
    group.rod(0.024, (0.095, 0.015, 0.02), (0.095, -0.02, 0.02), BRASS, "shiny")
    group.rod(0.017, (0.095, -0.02, 0.02), (0.095, -0.04, 0.02), BLACK)
    for x in (0.066, 0.124):
        group.rod(0.005, (0.095, 0, 0.025), (x, 0, 0.065), BRASS)
        dial = group.moved((x, -0.008, 0.07), (90, 0, 0))
        dial.disc(0.027, -0.01, 0.006, BLACK)
        dial.disc(0.023, 0.006, 0.007, WHITE, "bright")
        dial.wire(0.0016, [(0, 0, 0.008), around(0.018, 130 if is_open else -50, 0.008)], RED)
    hose = [(0.15, 0, 0.025), (0.2, 0, 0.02), (0.19, -0.02, -0.16), (0.2, -0.05, -0.285), (0.15, -0.12, -0.29)]
    group.wire(0.006, curve(hose), (0.25, 0.55, 0.9))


@shape("holds", "open", "loose", "no_regulator", width=0.38, height=0.4, girth=0.2)
def gas_cylinder(group: Group, thing: Thing) -> None:
    """Draw a gas cylinder with its valve and regulator."""
    top = _cylinder(group, thing, (0.1, 0.45, 0.32))
    _valve(top, bool(thing["open"]))
    if thing["no_regulator"]:
        outlet = top.moved((0.03, 0, 0.025), (0, 90, 0)).moved(turn=(25, 0, 0))
        outlet.disc(0.012, 0, 0.024, BRASS, "shiny")
        outlet.disc(0.008, 0.024, 0.025, BLACK)
        for z in (0.008, 0.015, 0.022):
            outlet.ring(0.012, z, 0.002, BRASS)
        jet = [(0.06, -0.01, 0.025), (0.2, -0.04, 0.03)]
    else:
        _regulator(top.showing("no_regulator"), bool(thing["open"]))
        jet = [(0.15, -0.12, -0.285), (0.07, -0.17, -0.265)]
    if thing["open"]:
        cloud(top.showing("open"), thing.random("open"), jet[0], jet[1], 0.025)


@shape("holds", "loose", width=0.38, height=0.39, girth=0.2)
def spare_cylinder(group: Group, thing: Thing) -> None:
    """Draw a stored gas cylinder."""
    top = _cylinder(group, thing, (0.2, 0.38, 0.62))
    top.disc(0.026, -0.006, 0.008, GREY)
    _valve(top, is_open=False)
