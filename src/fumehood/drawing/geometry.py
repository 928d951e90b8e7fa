"""Building a MuJoCo model from simple solids, turned shapes and printed sheets."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from xml.etree import ElementTree as Xml

import numpy as np

from fumehood.drawing.labels import steel_picture

Numbers = Sequence[float]
Profile = Sequence[tuple[float, float]]  # radius and height, from the bottom up
GLASS = (0.72, 0.86, 0.95, 0.36)
SEE_THROUGH = 2  # the geom group of panes and clear lids, which masks and depth look past
_OPAQUE_GLASS = (0.62, 0.72, 0.8, 1)
_SIDES = 24
_FINISHES = {
    "matt": {"specular": "0.1", "shininess": "0.2"},
    "shiny": {"specular": "0.9", "shininess": "0.6", "emission": "0.15"},
    "bright": {"specular": "0", "emission": "0.4"},
    "glowing": {"specular": "0", "emission": "1"},
    "clear": {"specular": "0.3", "shininess": "0.9", "emission": "0.15"},
}


def numbers(values: Numbers) -> str:
    """Write numbers as MuJoCo's XML lists them."""
    return " ".join(f"{value:.5g}" for value in values)


def radius_at(profile: Profile, z: float) -> float:
    """Give the radius of a rising profile at a height."""
    return float(np.interp(z, [height for _, height in profile], [radius for radius, _ in profile]))


def around(radius: float, degrees: float, z: float) -> tuple[float, float, float]:
    """Give a point on a level circle. The angle runs from the front towards the right."""
    return radius * math.sin(math.radians(degrees)), -radius * math.cos(math.radians(degrees)), z


@dataclass(frozen=True)
class Seat:
    """Holds the space in which a carrier takes its loads."""

    group: "Group"
    width: float
    depth: float
    height: float


class World:
    """Builds the XML of one MuJoCo model, and remembers which thing each geom belongs to."""

    def __init__(self, opaque_glass: bool) -> None:
        self.root = Xml.Element("mujoco")
        Xml.SubElement(self.root, "compiler", inertiafromgeom="false")
        self.assets, self.body = Xml.SubElement(self.root, "asset"), Xml.SubElement(self.root, "worldbody")
        self.files: dict[str, bytes] = {}
        self.opaque_glass = opaque_glass
        self.parts: list[tuple[str, str]] = []  # each geom's thing and part, by the number in its name
        self.glassware: set[str] = set()
        self.seats: dict[str, Seat] = {}
        for name, settings in _FINISHES.items():
            Xml.SubElement(self.assets, "material", settings, name=name)

    def group(self, owner: str, at: Numbers = (0, 0, 0)) -> "Group":
        """Start the geoms of one thing."""
        return Group(self, Xml.SubElement(self.body, "body", pos=numbers(at)), owner)

    def printed(self, picture: bytes, emission: float) -> str:
        """Add a material that shows a PNG, and return its name."""
        name = f"print{len(self.files)}"
        self.files[f"{name}.png"] = picture
        Xml.SubElement(self.assets, "texture", name=name, type="2d", file=f"{name}.png")
        Xml.SubElement(self.assets, "material", name=name, texture=name, emission=str(emission), specular="0")
        return name

    def xml(self) -> str:
        """Write the model. Its pictures are in `files`."""
        return Xml.tostring(self.root, encoding="unicode")


def _grid(rows: int, columns: int, wraps: bool) -> str:
    faces: list[int] = []
    for row in range(rows - 1):
        for column in range(columns if wraps else columns - 1):
            here, beside = row * columns + column, row * columns + (column + 1) % columns
            faces += [here, beside, beside + columns, here, beside + columns, here + columns]
    return " ".join(map(str, faces))


def _revolved(profile: Profile) -> list[tuple[float, float, float]]:
    return [around(max(radius, 0.0005), 360 * step / _SIDES, z) for radius, z in profile for step in range(_SIDES)]


@dataclass(frozen=True)
class Group:
    """Holds geoms of one thing, in a frame of their own. Sizes are half-lengths, as in MuJoCo."""

    world: World
    body: Xml.Element
    owner: str
    part: str = ""  # the fact that these geoms show
    scale: float = 1

    def moved(self, at: Numbers = (0, 0, 0), turn: Numbers = (0, 0, 0), scale: float = 1) -> "Group":
        """Start a group inside this one, shifted, turned about x, y and z in degrees, and scaled."""
        body = Xml.SubElement(self.body, "body", pos=self._lengths(at), euler=numbers(turn))
        return Group(self.world, body, self.owner, self.part, self.scale * scale)

    def showing(self, fact: str) -> "Group":
        """Go on in this frame with the geoms that show a fact."""
        return Group(self.world, self.body, self.owner, fact, self.scale)

    def of(self, owner: str) -> "Group":
        """Go on in this frame with the geoms of another thing."""
        return Group(self.world, self.body, owner, "", self.scale)

    def seat(self, at: Numbers, width: float, depth: float, height: float = 1) -> None:
        """Say where this thing takes what is set on it or in it."""
        self.world.seats[self.owner] = Seat(self.moved(at), width, depth, height)

    def _lengths(self, values: Numbers) -> str:
        return numbers([value * self.scale for value in values])

    def _add(self, kind: str, colour: Numbers, finish: str, **more: str) -> None:
        if colour == GLASS:
            self.world.glassware.add(self.owner)
            colour, finish = _OPAQUE_GLASS if self.world.opaque_glass else GLASS, "shiny"
        if finish == "clear":
            more["group"] = str(SEE_THROUGH)
        more |= {"name": str(len(self.world.parts)), "rgba": numbers([*colour, 1][:4])}
        Xml.SubElement(self.body, "geom", more, type=kind, material=finish, contype="0", conaffinity="0")
        self.world.parts.append((self.owner, self.part))

    def _mesh(self, points: Sequence[Numbers], colour: Numbers, finish: str, **more: str) -> None:
        name, vertex = f"mesh{len(self.world.assets)}", " ".join(map(self._lengths, points))
        Xml.SubElement(self.world.assets, "mesh", more, name=name, vertex=vertex, inertia="shell")
        self._add("mesh", colour, finish, mesh=name)

    def box(self, size: Numbers, at: Numbers, colour: Numbers, finish: str = "matt") -> None:
        """Add a box."""
        self._add("box", colour, finish, size=self._lengths(size), pos=self._lengths(at))

    def blob(self, size: Numbers, at: Numbers, colour: Numbers, finish: str = "matt") -> None:
        """Add an ellipsoid."""
        self._add("ellipsoid", colour, finish, size=self._lengths(size), pos=self._lengths(at))

    def ball(self, radius: float, at: Numbers, colour: Numbers, finish: str = "matt") -> None:
        """Add a sphere."""
        self.blob((radius, radius, radius), at, colour, finish)

    def rod(self, radius: float, start: Numbers, end: Numbers, colour: Numbers, finish: str = "matt") -> None:
        """Add a cylinder between two points."""
        self._add("cylinder", colour, finish, size=self._lengths([radius]), fromto=self._lengths([*start, *end]))

    def disc(self, radius: float, bottom: float, top: float, colour: Numbers, finish: str = "matt") -> None:
        """Add an upright cylinder."""
        self.rod(radius, (0, 0, bottom), (0, 0, top), colour, finish)

    def wire(self, radius: float, points: Sequence[Numbers], colour: Numbers, finish: str = "matt") -> None:
        """Add a line of capsules through the points."""
        for start, end in pairwise(points):
            self._add("capsule", colour, finish, size=self._lengths([radius]), fromto=self._lengths([*start, *end]))

    def hull(self, points: Sequence[Numbers], colour: Numbers, finish: str = "matt") -> None:
        """Add the convex solid around points that are not all in one plane."""
        self._mesh(points, colour, finish)

    def turned(self, profile: Profile, colour: Numbers, finish: str = "matt") -> None:
        """Add a solid of revolution."""
        self._mesh(_revolved(profile), colour, finish, face=_grid(len(profile), _SIDES, wraps=True))

    def polished(self, profile: Profile) -> None:
        """Add a steel solid of revolution. MuJoCo mirrors nothing in a curve, so its reflections are printed on."""
        points, widest = _revolved(profile), max(radius for radius, _ in profile)
        spots = numbers([value for x, _, _ in points for value in (0.5 + 0.49 * x / widest, 0.5)])
        finish = self.world.printed(steel_picture(), 0.4)
        self._mesh(points, (1, 1, 1), finish, face=_grid(len(profile), _SIDES, wraps=True), texcoord=spots)

    def ring(self, radius: float, z: float, thickness: float, colour: Numbers, finish: str = "matt") -> None:
        """Add a level ring."""
        outline = [around(thickness, 60 * step, 0) for step in range(7)]
        self.turned([(radius + out, z + up) for out, up, _ in outline], colour, finish)

    def wrap(self, picture: bytes, wall: Profile, half_width: float, bottom: float, top: float) -> None:
        """Lay a picture on the front of a turned wall, so that it looks undistorted from straight ahead."""
        rows = [(1 - step / 6, bottom + (top - bottom) * step / 6) for step in range(7)]
        columns = [(step / 10, half_width * (step / 5 - 1)) for step in range(11)]
        points = [
            (x, -math.sqrt(max((radius_at(wall, z) + 0.0015) ** 2 - x**2, 0)), z) for _, z in rows for _, x in columns
        ]
        spots = numbers([value for down, _ in rows for across, _ in columns for value in (across, down)])
        self._mesh(points, (1, 1, 1), self.world.printed(picture, 0.4), face=_grid(7, 11, wraps=False), texcoord=spots)

    def sheet(self, picture: bytes, half_width: float, half_height: float, at: Numbers, lit: bool = False) -> None:
        """Add an upright picture that faces the front."""
        # Its middle stands a little proud, since MuJoCo refuses a flat mesh.
        points = [
            (at[0] + half_width * across, at[1] - 0.0004 * (across == 0), at[2] + half_height * up)
            for up in (-1, 1)
            for across in (-1, 0, 1)
        ]
        finish, spots = self.world.printed(picture, 1 if lit else 0.4), "0 1 0.5 1 1 1 0 0 0.5 0 1 0"
        self._mesh(points, (1, 1, 1), finish, face=_grid(2, 3, wraps=False), texcoord=spots)
