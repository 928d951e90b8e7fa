"""The text of a file, in whichever encoding it was saved."""

import logging
from pathlib import Path

import chardet

from fumehood.errors import InputError

MOST_BYTES = 1 << 30
# DOS's code pages and these three are never guessed, since they win on English with "25 °C" or "5 µL".
_NEVER_GUESSED = ("mac-latin2", "cp949", "johab")  # Korean is read as EUC-KR, which lacks its rare syllables
_ERAS = chardet.EncodingEra.MODERN_WEB | chardet.EncodingEra.LEGACY_ISO | chardet.EncodingEra.LEGACY_MAC
log = logging.getLogger(__name__)


def check_size(path: Path) -> None:
    """Refuse a file that is missing or too large."""
    if not path.is_file():
        raise InputError(f"{path}: no such file")
    if path.stat().st_size > MOST_BYTES:
        raise InputError(f"{path}: larger than the limit of 1 GiB; split it")


def _guessed_encoding(data: bytes) -> str | None:
    return chardet.detect(data, encoding_era=_ERAS, exclude_encodings=_NEVER_GUESSED, max_bytes=MOST_BYTES)["encoding"]


def read_text(path: Path, encoding: str | None = None) -> str:
    """Read a text file, in the given encoding or the one that it appears to have."""
    check_size(path)
    data = path.read_bytes()
    chosen = encoding or _guessed_encoding(data)
    if not chosen:
        raise InputError(f"{path}: not a text file")
    try:
        text = data.decode(chosen)
    except LookupError:
        raise InputError(f"{path}: {chosen!r} is not an encoding") from None
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {line}: not valid {chosen} text") from None
    if not encoding and not chosen.lower().startswith(("ascii", "utf")):
        log.warning("%s is not UTF-8 and was read as %s. If it looks wrong, give its encoding.", path, chosen)
    return text.removeprefix("\ufeff")
