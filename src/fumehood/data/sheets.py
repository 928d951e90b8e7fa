"""Tables as people save them: any separator, a title above the header, empty rows."""

import csv
import io
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import date, datetime, time
from itertools import islice
from pathlib import Path
from typing import Any

from fumehood.errors import InputError
from fumehood.files.text import MOST_BYTES

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
_HEADER_WITHIN = 30
_NO_HEADER = "no header row was found. Name the columns in the usual way, or map them with --column OURS=YOURS"
_Place = tuple[int, int]  # a row and a column, from 0
Knows = Callable[[str], bool]
Rows = Iterator[tuple[str, dict[str, str]]]


def _header(rows: Iterable[list[str]], knows: Knows) -> tuple[int, int]:
    """Find the header. Return how many of its names we know, and its row number."""
    for number, row in enumerate(islice(rows, _HEADER_WITHIN), 1):
        known = {cell.casefold() for cell in row if knows(cell)}
        if len(known) >= 2:
            return len(known), number
    return 0, 0


def _named(path: Path, rows: Iterator[list[str]], header_row: int, problems: list[str], ragged: bool) -> Rows:
    names = [name.strip() for name in next(islice(rows, header_row - 1, None))]
    if repeated := sorted({name for name in names if name and names.count(name) > 1}):
        raise InputError(f"{path}, row {header_row}: the column {repeated[0]!r} appears twice")
    for number, row in enumerate(rows, header_row + 1):
        if not "".join(row).strip() or [cell.strip() for cell in row] == names:
            continue
        if ragged and "".join(row[len(names) :]).strip():
            problems.append(
                f"{path}, row {number}: {len(row)} cells under {len(names)} column names; "
                "put quotes around a cell that holds the separator"
            )
            continue
        padded = row + [""] * (len(names) - len(row))
        yield f"row {number}", {name: cell for name, cell in zip(names, padded, strict=False) if name}


def from_delimited(path: Path, text: str, knows: Knows, problems: list[str]) -> Rows:
    """Read a text table, with whichever separator gives the best header."""
    csv.field_size_limit(MOST_BYTES)

    def reader(source: str, separator: str, strict: bool) -> Any:
        # With tabs, skipping initial space is unneeded and quotes are often literal.
        stream = io.StringIO(source, newline="")
        return csv.reader(stream, delimiter=separator, strict=strict, skipinitialspace=separator != "\t")

    stated = re.match(r'"?sep=(.)"?\s*[\r\n]', text, re.I)
    found = {mark: _header(reader(text[:200_000], mark, False), knows) for mark in (stated[1] if stated else ",;\t|")}
    separator = max(found, key=lambda mark: found[mark][0])
    if not found[separator][0]:
        raise InputError(f"{path}: {_NO_HEADER}")
    rows = reader(text, separator, True)
    try:
        yield from _named(path, rows, found[separator][1], problems, ragged=True)
    except csv.Error as error:
        problems.append(f"{path}, line {rows.line_num}: a quotation mark is unmatched or misplaced ({error})")


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() and abs(value) < 1e15 else f"{value:.15g}"
    if isinstance(value, datetime | date | time):
        return value.isoformat()
    return str(value)


def _fill_merged_cells(rows: list[list[str]], ranges: Iterable[tuple[_Place, _Place]], header_row: int) -> None:
    """Give a cell that is merged down several rows to each of them. A workbook stores it in the first alone."""
    has_content = [any(row) for row in rows]
    for (top, column), (bottom, _) in ranges:
        if top >= header_row:
            for number in range(top + 1, min(bottom + 1, len(rows))):
                if has_content[number] and column < len(rows[top]):
                    rows[number][column] = rows[top][column]


def from_workbook(path: Path, sheet: str | None, knows: Knows, problems: list[str]) -> Rows:
    """Read the named sheet, or the only one that holds a table."""
    from python_calamine import CalamineError, CalamineWorkbook

    with suppress(zipfile.BadZipFile, NotImplementedError), zipfile.ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > MOST_BYTES:
            raise InputError(f"{path}: unpacks to more than the limit of 1 GiB")
    tables = {}
    try:
        book = CalamineWorkbook.from_path(path)
        if sheet and sheet not in book.sheet_names:
            raise InputError(f"{path}: no sheet is named {sheet!r}; it has {', '.join(book.sheet_names)}")
        for name in [sheet] if sheet else book.sheet_names:
            found = book.get_sheet_by_name(name)
            rows = [[_cell(value) for value in row] for row in found.to_python(skip_empty_area=False)]
            if header_row := _header(rows, knows)[1]:
                _fill_merged_cells(rows, found.merged_cell_ranges or (), header_row)
                tables[name] = (rows, header_row)
    except (CalamineError, OSError) as error:
        raise InputError(f"{path}: not a readable workbook ({error})") from None
    if len(tables) != 1:
        several = f"the sheets {', '.join(tables)} each hold a table; choose one with --sheet"
        raise InputError(f"{path}: {several if tables else _NO_HEADER}")
    ((rows, header_row),) = tables.values()
    return _named(path, iter(rows), header_row, problems, ragged=False)
