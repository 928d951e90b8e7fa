"""Building a MuJoCo model from simple solids, turned shapes and printed labels."""

import io
import math
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from itertools import pairwise
from xml.etree import ElementTree as Xml

from PIL import Image, ImageDraw, ImageFont

Numbers = Sequence[float]
Profile = Sequence[tuple[float, float]]  # radius and height, from the bottom up
GLASS = (0.72, 0.86, 0.95, 0.36)
_OPAQUE_GLASS = (0.62, 0.72, 0.8, 1)
_SIDES = 24
_LABEL_ARC = math.radians(130)


def numbers(values: Numbers) -> str:
    """Write numbers as MuJoCo's XML lists them."""
    return " ".join(f"{value:.5g}" for value in values)


@cache
def label_picture(text: str, pictogram: str | None) -> bytes:
    """Draw a bottle's label as a PNG."""
    import resvg_py

    picture = Image.new("RGB", (320, 320), "white")
    if pictogram:
        drawing = (files("ghs_hazard_pictogram") / "pictograms" / f"{pictogram.lower()}.svg").read_text(
            encoding="utf-8"
        )
        sign = Image.open(
            io.BytesIO(bytes(resvg_py.svg_to_bytes(svg_string=drawing, width=236, height=236, dpi=96)))
        ).convert("RGBA")
        picture.paste(sign, (42, 80), sign)
    lines = text.upper().replace(" ", "\n") if len(text) > 12 else text.upper()
    one_line_size = 58 if pictogram else 76
    size = min(36 if "\n" in lines else one_line_size, 400 // max(map(len, lines.split("\n"))))
    font = ImageFont.load_default(size)
    middle = (160, 42 if pictogram else 160)
    ImageDraw.Draw(picture).text(middle, lines, "black", font, "mm", spacing=0, align="center", stroke_width=1)
    buffer = io.BytesIO()
    picture.save(buffer, "PNG")
    return buffer.getvalue()


class World:
    """Builds the XML of one MuJoCo model, and remembers which thing each geom belongs to."""

    def __init__(self, opaque_glass: bool) -> None:
        self.root = Xml.Element("mujoco")
        self.assets, self.body = Xml.SubElement(self.root, "asset"), Xml.SubElement(self.root, "worldbody")
        self.files: dict[str, bytes] = {}
        self.opaque_glass = opaque_glass
        self.parts: list[tuple[str, str]] = []  # each geom's thing and part, by the number in its name
        self.glassware: set[str] = set()
        Xml.SubElement(self.assets, "material", name="matt", specular="0.1", shininess="0.2")
        Xml.SubElement(self.assets, "material", name="shiny", specular="0.9", shininess="0.6", emission="0.15")
        Xml.SubElement(self.assets, "material", name="glowing", emission="1", specular="0")

    def group(self, owner: str, at: Numbers, turn: Numbers = (0, 0, 0)) -> "Group":
        """Start the geoms of one thing."""
        return Group(self, owner, self.body, at, turn)

    def mesh(self, points: Sequence[Numbers], faces: Sequence[Sequence[int]] = (), **more: str) -> str:
        """Add a mesh to the assets, and return its name."""
        name = f"mesh{len(self.assets)}"
        if faces:
            more["face"] = " ".join(str(corner) for face in faces for corner in face)
        vertex = " ".join(map(numbers, points))
        Xml.SubElement(self.assets, "mesh", more, name=name, vertex=vertex, inertia="shell")
        return name


def _grid(rows: int, columns: int, wraps: bool) -> list[tuple[int, int, int]]:
    faces = []
    for row in range(rows - 1):
        for column in range(columns if wraps else columns - 1):
            here, beside = row * columns + column, row * columns + (column + 1) % columns
            faces += [(here, beside, beside + columns), (here, beside + columns, here + columns)]
    return faces


class Group:
    """Holds the geoms of one thing, in its own frame. Sizes are half-lengths, as in MuJoCo."""

    def __init__(self, world: World, owner: str, parent: Xml.Element, at: Numbers, turn: Numbers) -> None:
        self.world, self.owner = world, owner
        self.body = Xml.SubElement(parent, "body", pos=numbers(at), euler=numbers(turn))

    def moved(self, at: Numbers, turn: Numbers = (0, 0, 0)) -> "Group":
        """Start a group inside this one, shifted and turned."""
        return Group(self.world, self.owner, self.body, at, turn)

    def add(self, kind: str, colour: Numbers, part: str = "body", finish: str = "matt", **more: str) -> None:
        """Add a geom of any of MuJoCo's types."""
        if colour == GLASS:
            self.world.glassware.add(self.owner)
            colour, finish = _OPAQUE_GLASS if self.world.opaque_glass else GLASS, "shiny"
        more |= {
            "name": str(len(self.world.parts)),
            "rgba": numbers([*colour, 1][:4]),
            "contype": "0",
            "conaffinity": "0",
        }
        Xml.SubElement(self.body, "geom", more, type=kind, material=finish)
        self.world.parts.append((self.owner, part))

    def box(self, size: Numbers, at: Numbers, colour: Numbers, part: str = "body", finish: str = "matt") -> None:
        """Add a box."""
        self.add("box", colour, part, finish, size=numbers(size), pos=numbers(at))

    def blob(self, size: Numbers, at: Numbers, colour: Numbers, part: str = "body", finish: str = "matt") -> None:
        """Add an ellipsoid."""
        self.add("ellipsoid", colour, part, finish, size=numbers(size), pos=numbers(at))

    def rod(
        self,
        radius: float,
        start: Numbers,
        end: Numbers,
        colour: Numbers,
        part: str = "body",
        finish: str = "matt",
    ) -> None:
        """Add a cylinder between two points."""
        self.add("cylinder", colour, part, finish, size=str(radius), fromto=numbers([*start, *end]))

    def disc(
        self,
        radius: float,
        bottom: float,
        top: float,
        colour: Numbers,
        part: str = "body",
        finish: str = "matt",
    ) -> None:
        """Add an upright cylinder."""
        self.rod(radius, (0, 0, bottom), (0, 0, top), colour, part, finish)

    def wire(self, radius: float, points: Sequence[Numbers], colour: Numbers, part: str = "body") -> None:
        """Add a line of capsules through the points."""
        for start, end in pairwise(points):
            self.add("capsule", colour, part, size=str(radius), fromto=numbers([*start, *end]))

    def turned(self, profile: Profile, colour: Numbers, part: str = "body", finish: str = "matt") -> None:
        """Add a solid of revolution."""
        angles = [2 * math.pi * step / _SIDES for step in range(_SIDES)]
        points = [(radius * math.cos(angle), radius * math.sin(angle), z) for radius, z in profile for angle in angles]
        self.add(
            "mesh",
            colour,
            part,
            finish,
            mesh=self.world.mesh(points, _grid(len(profile), _SIDES, wraps=True)),
        )

    def ring(self, radius: float, z: float, thickness: float, colour: Numbers, part: str = "body") -> None:
        """Add a level ring."""
        outline = [(0, -1), (1, 0), (0, 1), (-1, 0), (0, -1)]
        self.turned([(radius + thickness * out, z + thickness * up) for out, up in outline], colour, part)

    def label(self, radius: float, bottom: float, top: float, text: str, pictogram: str | None) -> None:
        """Wrap a printed label around the front."""
        world, shares = self.world, [step / 12 for step in range(13)]
        name = f"label{len(world.files)}"
        world.files[f"{name}.png"] = label_picture(text, pictogram)
        Xml.SubElement(world.assets, "texture", name=name, type="2d", file=f"{name}.png")
        Xml.SubElement(world.assets, "material", name=name, texture=name, emission="0.35", specular="0")
        angles = [(share - 0.5) * _LABEL_ARC for share in shares]
        points = [(radius * math.sin(angle), -radius * math.cos(angle), z) for z in (bottom, top) for angle in angles]
        spots = numbers([value for down in (1, 0) for share in shares for value in (share, down)])
        self.add(
            "mesh",
            (1, 1, 1),
            "label",
            name,
            mesh=world.mesh(points, _grid(2, 13, wraps=False), texcoord=spots),
        )
