"""What is printed on things: labels, signs, tags and scales, each as a PNG."""

import io
import math
import textwrap
import unicodedata
from functools import cache, lru_cache
from importlib.resources import files
from xml.sax.saxutils import escape

from PIL import Image, ImageDraw, ImageFont

from fumehood.errors import FumehoodError

Box = tuple[int, int, int, int]
_WIDTH = 320
_NARROWEST = 0.72  # how far letters may be squeezed, so that a long word stays tall
_LETTER, _LINE = 0.56, 1.15  # the usual width of a letter and height of a line, in font sizes
_NO_GLYPH = "\U0010fffd"


def _png(picture: Image.Image) -> bytes:
    buffer = io.BytesIO()
    picture.save(buffer, "PNG", compress_level=1)
    return buffer.getvalue()


def _from_svg(drawing: str, width: int, height: int) -> Image.Image:
    import resvg_py

    png = resvg_py.svg_to_bytes(svg_string=drawing, width=width, height=height, dpi=96)
    return Image.open(io.BytesIO(bytes(png))).convert("RGBA")


def _lines(text: str, width: int, height: int) -> tuple[list[str], float]:
    """Break a text where that lets its letters be largest, and estimate their size."""

    def size(lines: list[str]) -> float:
        return min(width / (_LETTER * _NARROWEST * max(map(len, lines))), height / (_LINE * len(lines)))

    lengths = {math.ceil(len(text) / 1.15**step) for step in range(40)}
    # A word is split only if it is too long to read whole, as in a script without spaces.
    shortest = min(max(map(len, text.split())), 18)
    best = max(
        (
            textwrap.wrap(text, max(length, shortest), break_on_hyphens=False)
            for length in sorted(lengths, reverse=True)
        ),
        key=size,
    )
    return best, size(best)


def _in_system_fonts(lines: list[str], size: int) -> Image.Image:
    width, height = 2 * size * (max(map(len, lines)) + 1), round(size * 1.25 * (len(lines) + 1))
    rows = "".join(
        f'<text x="{width / 2}" y="{size * 1.25 * (row + 1)}">{escape(line)}</text>' for row, line in enumerate(lines)
    )
    drawing = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" font-size="{size}" '
        f'font-family="DejaVu Sans, Noto Sans, Arial, Liberation Sans, sans-serif" text-anchor="middle" '
        f'stroke="black" stroke-width="{size / 30}">{rows}</svg>'
    )
    return _from_svg(drawing, width, height).getchannel("A")


@cache
def _has_glyph(letter: str) -> bool:
    drawn = _in_system_fonts([letter], 24)
    return drawn.getbbox() is not None and drawn != _in_system_fonts([_NO_GLYPH], 24)


def _ink(lines: list[str], size: int) -> Image.Image:
    text = "\n".join(lines)
    # Pillow's own font is the same on every machine, but has little more than ASCII.
    if foreign := [letter for letter in text if not letter.isascii() and letter != "°"]:
        for letter in foreign:
            if letter.isalnum() and not _has_glyph(letter):
                raise FumehoodError(
                    f"No installed font has the letter {letter!r}, so {' '.join(lines)[:60]!r} cannot be printed on a "
                    "label. Install a font for its script, such as one of Noto's."
                )
        return _in_system_fonts(lines, size)
    ink = Image.new("L", (size * (max(map(len, lines)) + 2), round(size * 1.3 * (len(lines) + 1))))
    font, middle = ImageFont.load_default(size), (ink.width / 2, ink.height / 2)
    text = text.replace(" ", "  ")  # this font's spaces vanish when it is squeezed
    ImageDraw.Draw(ink).text(middle, text, 255, font, "mm", spacing=0, align="center", stroke_width=size // 36)
    return ink


def _write(picture: Image.Image, text: str, box: Box, colour: str) -> None:
    """Print a text as large as fits in a box."""
    text = " ".join("".join(" " if unicodedata.category(c) in ("Cc", "Cs", "Cn") else c for c in text).split())
    if not text:
        return
    left, top, right, bottom = box
    lines, size = _lines(text, right - left, bottom - top)
    ink = _ink(lines, min(max(round(2 * size), 6), 80))
    if not (inked := ink.getbbox()):
        return
    ink = ink.crop(inked)
    tall = min((bottom - top) / ink.height, (right - left) / ink.width / _NARROWEST)
    wide = min(tall, (right - left) / ink.width)
    ink = ink.resize((max(round(ink.width * wide), 1), max(round(ink.height * tall), 1)), Image.Resampling.LANCZOS)
    picture.paste(colour, ((left + right - ink.width) // 2, (top + bottom - ink.height) // 2), ink)


def _biohazard() -> Image.Image:
    unit, middle = 8, 240
    lobes = [(math.sin(angle), -math.cos(angle)) for angle in (0, 2 * math.pi / 3, 4 * math.pi / 3)]
    horns, ring, hollows = (Image.new("L", (2 * middle, 2 * middle)) for _ in range(3))

    def spot(lobe: tuple[float, float], reach: float) -> tuple[float, float]:
        return middle + unit * reach * lobe[0], middle + 16 + unit * reach * lobe[1]

    pen, centre = ImageDraw.Draw(horns), spot(lobes[0], 0)
    for lobe in lobes:
        pen.circle(spot(lobe, 11), 15 * unit, 255)
    for lobe in lobes:
        pen.circle(spot(lobe, 15), 10.5 * unit, 0)
        pen.line([centre, spot(lobe, 6)], 0, unit)
        pen.line([spot(lobe, 20), spot(lobe, 28)], 0, 4 * unit)
        ImageDraw.Draw(hollows).circle(spot(lobe, 15), 9.5 * unit, 255)
    pen.circle(centre, 3 * unit, 0)
    ImageDraw.Draw(ring).circle(centre, 13.5 * unit, None, 255, round(3.5 * unit))
    horns.paste(ring, mask=hollows)
    sign = Image.new("RGBA", horns.size, "#ff9d1a")
    sign.paste("black", mask=horns)
    return sign


@cache
def _pictogram(name: str) -> Image.Image:
    if name == "biohazard":
        return _biohazard()
    known = {file.name: file for file in (files("ghs_hazard_pictogram") / "pictograms").iterdir()}
    if f"{name.lower()}.svg" not in known:
        raise FumehoodError(f"There is no pictogram {name!r}. Use GHS01 to GHS09, or biohazard.")
    return _from_svg(known[f"{name.lower()}.svg"].read_text(encoding="utf-8"), 256, 256)


@lru_cache(maxsize=256)
def label_picture(
    text: str, pictogram: str | None = None, aspect: float = 1, paper: str = "white", ink: str = "black"
) -> bytes:
    """Draw a label, sign or display that is `aspect` times as wide as it is high."""
    height = round(_WIDTH / aspect)
    picture, margin = Image.new("RGB", (_WIDTH, height), paper), min(14, height // 8)
    box = (14, margin, _WIDTH - 14, height - margin)
    if pictogram:
        if aspect > 1.7:
            side, corner = height - 8, (4, 4)
            box = (height + 4, *box[1:])
        else:
            side = round(0.55 * height)
            corner, box = ((_WIDTH - side) // 2, height - side - 3), (14, 8, _WIDTH - 14, height - side - 6)
        sign = _pictogram(pictogram).resize((side, side), Image.Resampling.LANCZOS)
        picture.paste(sign, corner, sign)
    _write(picture, text, box, ink)
    return _png(picture)


@cache
def tag_picture() -> bytes:
    """Draw a lockout tag."""
    picture = Image.new("RGB", (256, 320), "#d01010")
    pen = ImageDraw.Draw(picture)
    pen.rectangle((10, 130, 245, 309), "white")
    pen.circle((128, 26), 15, "black", "#e0c060", 6)
    _write(picture, "DANGER", (16, 56, 240, 118), "white")
    _write(picture, "DO NOT OPERATE", (18, 144, 238, 298), "black")
    return _png(picture)


@cache
def gauge_picture(level: float) -> bytes:
    """Draw a sight glass with a limit line, filled to a share of its height."""
    picture = Image.new("RGB", (96, 320), "white")
    pen = ImageDraw.Draw(picture)
    pen.rectangle((8, 312 - round(308 * level), 87, 316), "#d99a1c")
    pen.rectangle((0, 0, 95, 319), None, "black", 5)
    pen.rectangle((0, 92, 95, 104), "black")
    _write(picture, "MAX", (9, 44, 87, 86), "black")
    return _png(picture)


@cache
def scale_picture(first: int, last: int) -> bytes:
    """Draw a stretch of a thermometer's scale, in tens of degrees."""
    picture = Image.new("RGB", (64 * (last - first + 1), 80), "#fff3b0")
    pen = ImageDraw.Draw(picture)
    for x in range(0, picture.width, 16):
        pen.rectangle((x - 2, 44, x + 1, 79 if x % 64 == 32 else 66), "black")
    for place, tens in enumerate(range(first, last + 1)):
        _write(picture, "°C" if tens == 6 else str(20 * tens), (64 * place + 6, 5, 64 * place + 58, 38), "black")
    return _png(picture)


@cache
def steel_picture() -> bytes:
    """Draw the bands of light and dark that polished steel reflects."""
    greys = (60, 150, 235, 120, 45, 110, 200, 255, 250, 160, 90, 50, 130, 215, 140, 55)
    bands = Image.frombytes("L", (len(greys), 1), bytes(greys))
    return _png(bands.resize((128, 8), Image.Resampling.BICUBIC).convert("RGB"))
