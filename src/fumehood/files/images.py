"""Images on their way to a model."""

import base64
import io
import warnings
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, cast

from fumehood.errors import InputError
from fumehood.files import file_digest
from fumehood.records import Image

if TYPE_CHECKING:
    from PIL.Image import Image as Picture

_SENDABLE = {"JPEG": "image/jpeg", "PNG": "image/png", "WEBP": "image/webp"}
SUFFIXES = (
    ".jpg",
    ".jpeg",
    ".png",
    ".webp",
    ".heic",
    ".heif",
    ".jfif",
    ".jpe",
    ".tif",
    ".tiff",
    ".bmp",
    ".gif",
    ".avif",
)
MOST_PIXELS = 120_000_000


def _open(path: str) -> "Picture":
    from PIL import Image as Pillow

    if path.lower().endswith((".heic", ".heif")):
        import pillow_heif

        pillow_heif.register_heif_opener()
    with warnings.catch_warnings(action="ignore", category=Pillow.DecompressionBombWarning):
        picture = Pillow.open(path)
    if picture.width * picture.height > MOST_PIXELS:
        picture.close()
        raise ValueError(f"it has more than {MOST_PIXELS:,} pixels")
    return picture


def content_hash(path: str) -> str:
    """Hash a file's content, which is read again only once it has changed."""
    status = Path(path).stat()
    return _content_hash(path, status.st_mtime_ns, status.st_size)


@lru_cache(maxsize=65_536)
def _content_hash(path: str, _modified: int, _size: int) -> str:
    return file_digest(Path(path))


def problem_with(path: str) -> str | None:
    """Say why a file cannot be used as an image."""
    from PIL import Image as Pillow

    try:
        with _open(path) as picture:
            if picture.format == "PNG":
                picture.verify()  # its checksums show damage, without the cost of decoding
            else:
                picture.draft("L", (1, 1))  # a JPEG is then decoded at an eighth of its size
                picture.load()
    except FileNotFoundError:
        return f"{path} does not exist"
    except (OSError, ValueError, SyntaxError, Pillow.DecompressionBombError) as error:
        return f"{path} is not a readable image ({error})"
    return None


def _in_eight_bits(picture: "Picture") -> "Picture":
    """Scale a scientific camera's deep pixels to their brightest. Pillow would clip them all to white."""
    if not picture.mode.startswith(("I", "F")):
        return picture
    deep = picture.convert("F")
    scale = 255 / (cast(float, deep.getextrema()[1]) or 1)
    return deep.point(lambda value: value * scale).convert("L")


def load(image: Image) -> "Picture":
    """Load upright RGB pixels, no larger than asked for, on white where the file is transparent."""
    from PIL import Image as Pillow
    from PIL import ImageOps

    try:
        with _open(image.path) as opened:
            picture = _in_eight_bits(ImageOps.exif_transpose(opened)).convert("RGBA")
    except OSError as error:
        raise InputError(f"{image.path}: not a readable image ({error})") from error
    if image.max_side:
        picture.thumbnail((image.max_side, image.max_side), Pillow.Resampling.LANCZOS)
    flat = Pillow.new("RGB", picture.size, "white")
    flat.paste(picture, mask=picture.getchannel("A"))
    return flat


def as_sent(image: Image) -> Image:
    """Drop a size limit that the picture already meets, so that equal pixels compare equal."""
    with _open(image.path) as opened:
        return image if image.max_side < max(opened.size) else Image(image.path)


def sendable(image: Image) -> tuple[str, bytes]:
    """Give a picture's media type and bytes: its own, unless it must be resized, converted, or rid of EXIF and XMP."""
    with _open(image.path) as opened:
        media_type = _SENDABLE.get(opened.format or "")
        too_large = 0 < image.max_side < max(opened.size)
        tagged = bool(opened.getexif()) or "xmp" in opened.info
    if media_type and not too_large and not tagged:
        data = Path(image.path).read_bytes()
    else:
        buffer = io.BytesIO()
        # PNG of a phone photograph would exceed providers' size limits.
        lossy = media_type != "image/png"
        load(image).save(buffer, "JPEG" if lossy else "PNG", quality=95)
        data, media_type = buffer.getvalue(), "image/jpeg" if lossy else "image/png"
    return media_type, data


def data_url(image: Image) -> str:
    """Encode a picture for a request's body."""
    media_type, data = sendable(image)
    return f"data:{media_type};base64,{base64.b64encode(data).decode()}"


def copy_into(folder: Path, path: str) -> Path:
    """Make a copy that may be shared: without location data, and named by the original's content."""
    media_type, data = sendable(Image(path))
    target = folder / f"{content_hash(path)[:32]}.{media_type.partition('/')[2]}"
    folder.mkdir(parents=True, exist_ok=True)
    target.write_bytes(data)
    return target
