"""Hashing, and writing files so that a crash never leaves half of one."""

import hashlib
import logging
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any

import orjson

from fumehood.errors import InputError


def digest(*values: Any) -> str:
    """Hash JSON values, the same way on every run."""
    return hashlib.sha256(orjson.dumps(values, option=orjson.OPT_SORT_KEYS)).hexdigest()[:32]


def file_digest(path: Path) -> str:
    """Hash a file's content with SHA-256."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def remove(path: Path) -> None:
    """Remove a file or a folder, if it exists."""
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a scratch path, for a file or a folder, that becomes `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        yield scratch
        if scratch.is_dir():
            remove(path)
        scratch.replace(path)
    finally:
        remove(scratch)


def write_text(path: Path, text: str) -> None:
    """Write a UTF-8 file, whole or not at all."""
    with atomic(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="")


def write_json(path: Path, value: Any) -> None:
    """Write a JSON file, whole or not at all."""
    write_text(path, orjson.dumps(value, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE).decode())


def check_format(path: Path, found: object, supported: int) -> None:
    """Refuse a stored file whose format version is later than ours."""
    if str(found) not in map(str, range(1, supported + 1)):
        raise InputError(
            f"{path}: its format version is {found!r}, and this fumehood reads up to {supported}. "
            "Upgrade fumehood to open it."
        )


def user_cache(name: str) -> Path:
    """Name a folder in the user's cache."""
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "fumehood" / name


def write_private(path: Path, data: bytes) -> None:
    """Write a file that only its owner can read, from the moment that it exists."""
    with atomic(path) as scratch:
        scratch.touch(mode=0o600)
        scratch.write_bytes(data)


def back_up(path: Path, unless: Sequence[str]) -> None:
    """Copy a file that is about to be replaced, unless it holds one of these texts."""
    if path.is_file() and path.read_bytes() not in [text.encode() for text in unless]:
        names = (path.with_name(f"{path.name}.{number}.bak") for number in count(1))
        copy = next(name for name in names if not name.exists())
        shutil.copy(path, copy)
        logging.getLogger(__name__).warning("%s is replaced. The earlier one is kept as %s.", path, copy.name)
