"""Tables as people save them: any separator, a title above the header, empty rows."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any, NamedTuple

from fumehood.data.columns import Names
from fumehood.errors import InputError
from fumehood.files.cells import OPTION_COLUMN, plain
from fumehood.files.text import MOST_BYTES

_HEADER_WITHIN = 30
Rows = Iterator[tuple[str, dict[str, Any]]]


class Header(NamedTuple):
    """Holds a table's column names, and counts the rows down to its last line."""

    names: list[str]
    rows: int
    known: int  # of its names


def no_header(names: Names) -> str:
    """Say that a table has no header, and how to mend that."""
    return f"no header row was found that has two of the usual names. Map yours with {names.flag} OURS=YOURS"


def header_of(rows: Iterable[list[str]], names: Names) -> Header | None:
    """Find a table's header, or the one that its rows imply."""
    top = [[cell.strip() for cell in row] for row in islice(rows, _HEADER_WITHIN + 1)]
    if implied := names.implied_by([row for row in top if any(row)]):
        return Header(implied, 0, 2)
    for number, row in enumerate(top[:_HEADER_WITHIN], 1):
        if (known := len({cell.casefold() for cell in row if names.knows(cell)})) >= 2:
            below = next(iter(top[number:]), [])
            if _names_the_options(below, row):
                return Header(
                    [lower or upper for upper, lower in zip_longest(row, below, fillvalue="")], number + 1, known
                )
            return Header(row, number, known)
    return None


def _names_the_options(row: list[str], above: list[str]) -> bool:
    """Tell whether a row is a header's second line: A, B, C under one merged heading, and nothing else."""
    places = [place for place, cell in enumerate(row) if cell]
    is_under_one_heading = len(places) > 1 and not any(above[places[1] : places[-1] + 1])
    return is_under_one_heading and all(OPTION_COLUMN.fullmatch(plain(row[place])) for place in places)


def named(path: Path, rows: Iterator[list[str]], header: Header, problems: list[str], ragged: bool) -> Rows:
    """Give the rows under a header, with their cells by name. A column without a heading goes by its number."""
    if repeated := sorted({name for name in header.names if name and header.names.count(name) > 1}):
        raise InputError(f"{path}, row {header.rows}: the column {repeated[0]!r} appears twice")
    names = [name or f"column {number}" for number, name in enumerate(header.names, 1)]
    for number, row in enumerate(islice(rows, header.rows, None), header.rows + 1):
        if not "".join(row).strip() or [cell.strip() for cell in row] == header.names:
            continue
        if ragged and "".join(row[len(names) :]).strip():
            problems.append(
                f"{path}, row {number}: {len(row)} cells under {len(names)} column names; "
                "put quotes around a cell that holds the separator"
            )
            continue
        yield f"row {number}", dict(zip(names, row + [""] * (len(names) - len(row)), strict=False))


def from_delimited(path: Path, text: str, names: Names, problems: list[str]) -> Rows:
    """Read a text table, with whichever separator gives the best header."""
    csv.field_size_limit(MOST_BYTES)

    def reader(source: str, separator: str, strict: bool) -> Any:
        # With tabs, skipping initial space is unneeded and quotes are often literal.
        stream = io.StringIO(source, newline="")
        return csv.reader(stream, delimiter=separator, strict=strict, skipinitialspace=separator != "\t")

    stated = re.match(r'"?sep=(.)"?\s*[\r\n]', text, re.I)
    marks = stated[1] if stated else ",;\t|"
    found = {mark: header for mark in marks if (header := header_of(reader(text[:200_000], mark, False), names))}
    if not found:
        raise InputError(f"{path}: {no_header(names)}")
    separator = max(found, key=lambda mark: found[mark].known)
    rows = reader(text, separator, True)
    try:
        yield from named(path, rows, found[separator], problems, ragged=True)
    except csv.Error as error:  # no later row can be told from the next, so none can be skipped
        raise InputError(
            f"{path}, line {rows.line_num}: a quotation mark is unmatched or misplaced ({error})"
        ) from None
