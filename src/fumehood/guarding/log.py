"""A guard's log: one JSON object on each line. Lines are only ever added."""

import os
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

import orjson

from fumehood.errors import InputError
from fumehood.files import check_format
from fumehood.records import Json

FORMAT = 1
OPENING_EVENTS = ("start", "resume")


class Entry(NamedTuple):
    """Holds one line of a log."""

    line: int
    fields: Json


class Log:
    """Adds lines to a log. Each is with the operating system before `add` returns, so a kill loses none."""

    def __init__(self, path: Path) -> None:
        self._path = path.absolute()
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a+b") as file:
            if not file.tell():
                return
            file.seek(0)
            if not b'{"event":"start"'.startswith(file.read(16)):
                raise InputError(f"{path}: it is not a guard's log, so nothing is added to it")
            file.seek(-1, os.SEEK_END)
            if file.read() != b"\n":  # a power cut can leave half a line
                file.write(b"\n")

    def add(self, event: str, **fields: object) -> None:
        """Write one event with its time."""
        entry = {"event": event, "time": datetime.now(UTC).isoformat(timespec="milliseconds"), **fields}
        with self._path.open("ab") as file:
            file.write(orjson.dumps(entry, option=orjson.OPT_APPEND_NEWLINE))


def _entries(path: Path) -> Iterator[Entry]:
    """Read the lines. One that was cut short is passed over, if its guard wrote no more."""
    cut_short = None
    for number, line in enumerate(path.read_bytes().splitlines(), 1):
        if not line.strip():
            continue
        try:
            fields = orjson.loads(line)
            event = fields["event"]
        except (ValueError, TypeError, KeyError):
            fields, event = None, None
        if cut_short and event not in OPENING_EVENTS:
            raise InputError(f"{path}, line {cut_short}: it is not an entry of a guard's log")
        cut_short = None if fields else number
        if fields:
            yield Entry(number, fields)


def runs_in(path: Path) -> list[list[Entry]]:
    """Read a log as the entries of each guard that was started with it."""
    runs: list[list[Entry]] = []
    for entry in _entries(path):
        if entry.fields["event"] == "start":
            check_format(path, entry.fields.get("format"), FORMAT)
            runs.append([])
        elif not runs:
            raise InputError(f"{path}, line {entry.line}: a guard's log begins with the event 'start'")
        runs[-1].append(entry)
    if not runs:
        raise InputError(f"{path}: it is not a guard's log, or holds no entries")
    return runs
