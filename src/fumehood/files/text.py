"""The text of a file, in whichever encoding it was saved."""

import codecs
import logging
from pathlib import Path

from fumehood.errors import InputError

MOST_BYTES = 1 << 30
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
# What Excel and Notepad write where they do not write Unicode, likeliest first.
_LEGACY = ["cp1252", "cp1250", "cp1251", "gb18030", "cp932", "cp949", "big5", "mac_roman"]
log = logging.getLogger(__name__)


def check_size(path: Path) -> None:
    """Refuse a file that is missing or too large."""
    if not path.is_file():
        raise InputError(f"{path}: no such file")
    if path.stat().st_size > MOST_BYTES:
        raise InputError(f"{path}: larger than the limit of 1 GiB; split it")


def read_text(path: Path, encoding: str | None = None) -> str:
    """Read a text file, in the given encoding or the one that it appears to have."""
    check_size(path)
    data = path.read_bytes()
    encoding = encoding or _unicode_encoding(data)
    try:
        text = data.decode(encoding or "utf-8")
    except LookupError:
        raise InputError(f"{path}: {encoding!r} is not an encoding") from None
    except UnicodeError as error:
        line = data[: getattr(error, "start", 0)].count(b"\n") + 1
        # Mostly valid UTF-8 is a damaged file; another encoding would garble all the rest.
        lenient = data.decode(errors="replace")
        damaged = lenient.count("\ufffd")
        if encoding or len(lenient) - len(lenient.encode("ascii", "ignore")) >= 3 * damaged:
            raise InputError(f"{path}, line {line}: not valid {encoding or 'UTF-8'} text") from None
        text = _legacy_text(path, data)
    if "\0" in text:
        raise InputError(f"{path}: not a text file")
    return text.removeprefix("\ufeff")


def _unicode_encoding(data: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    head = data[:2000]
    if head.count(0) > len(head) / 4:
        return "utf-16-le" if head[1::2].count(0) > head[::2].count(0) else "utf-16-be"
    return None


def _legacy_text(path: Path, data: bytes) -> str:
    from charset_normalizer import from_bytes

    foreign_lines = [line for line in data.splitlines() if not line.isascii()]
    matches = from_bytes(b"\n".join(foreign_lines[:500]), cp_isolation=_LEGACY, threshold=0.5)
    least_chaos = min((match.chaos for match in matches), default=0)
    likely = [m for m in matches if m.chaos <= least_chaos + 0.02]
    western = any("cp1252" in match.could_be_from_charset for match in likely)
    for encoding in ["cp1252"] if western or not likely else [match.encoding for match in likely]:
        try:
            text = data.decode(encoding)
        except UnicodeError:
            continue
        log.warning("%s is not UTF-8 and was read as %s. If it looks wrong, give its encoding.", path, encoding)
        return text
    raise InputError(f"{path}: its encoding cannot be told; save it as UTF-8, or give its encoding")
