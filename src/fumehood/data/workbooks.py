"""A workbook's table, with its merged cells and pasted pictures, and without cells that stray far from it."""

import io
import logging
import re
import zipfile
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime, time
from itertools import pairwise
from pathlib import Path
from typing import Any

from fumehood.data.columns import Names
from fumehood.data.sheets import Header, Rows, header_of, named, no_header
from fumehood.errors import InputError, some_of
from fumehood.files.text import MOST_BYTES

SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
_FILLED_CELL = re.compile(rb'<c r="([A-Z]{1,3})(\d{1,7})"[^<>]*(?<!/)>.*?</c>', re.S)
_HOLDS_CELLS = re.compile(r"xl/(?:worksheets/[^/]+|sharedStrings)\.xml")
_RAISED = re.compile(rb'<vertAlign val="superscript" ?/>(?:<[^<>]*/>)*</rPr><t[^<>]*>(?=[\d+-]|\xe2\x88\x92)')
_STRUCK_OUT = re.compile(
    rb'<r><rPr>(?:<[^<>]*/>)*?<strike(?: val="(?:1|true)")? ?/>(?:<[^<>]*/>)*</rPr><t[^<>]*>[^<]*</t></r>'
)
_LONGEST_TITLE = 60  # characters
_FAR_ROWS, _FAR_COLUMNS = 10_000, 200
_MOST_STRAYS = 20
_Place = tuple[int, int]  # a row and a column, from 0
log = logging.getLogger(__name__)


def from_workbook(path: Path, sheet: str | None, names: Names, problems: list[str]) -> Rows:
    """Read the named sheet, or the only one that holds a table."""
    from python_calamine import CalamineError, CalamineWorkbook

    tables: dict[str, tuple[list[list[Any]], Header]] = {}
    try:
        mended, has_pictures = _unpacked(path)
        book = CalamineWorkbook.from_filelike(mended) if mended else CalamineWorkbook.from_path(path)
        if sheet and sheet not in book.sheet_names:
            raise InputError(f"{path}: no sheet is named {sheet!r}; it has {', '.join(book.sheet_names)}")
        for name in [sheet] if sheet else book.sheet_names:
            found = book.get_sheet_by_name(name)
            rows = [[_cell(value) for value in row] for row in found.to_python(skip_empty_area=False)]
            if header := header_of(rows, names):
                _fill_merged_cells(rows, found.merged_cell_ranges or (), header.rows)
                _clear_section_titles(path, rows, found.merged_cell_ranges or (), header.rows)
                tables[name] = (rows, header)
    except (CalamineError, OSError, zipfile.BadZipFile) as error:
        raise InputError(f"{path}: not a readable workbook ({error})") from None
    if len(tables) != 1:
        several = (
            f"the sheets {', '.join(tables)} each hold a table; choose one with {names.flag.replace('column', 'sheet')}"
        )
        raise InputError(f"{path}: {several if tables else no_header(names)}")
    ((name, (rows, header)),) = tables.items()
    pasted = _pasted_pictures(path, name, header) if has_pictures else {}
    return (
        (place, row | pasted.get(place, {})) for place, row in named(path, iter(rows), header, problems, ragged=False)
    )


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() and abs(value) < 1e15 else f"{value:.15g}"
    if isinstance(value, datetime | date | time):
        return value.isoformat()
    return str(value)


def _fill_merged_cells(rows: list[list[str]], ranges: Iterable[tuple[_Place, _Place]], header_rows: int) -> None:
    """Give a cell that is merged down several rows to each of them. A workbook stores it in the first alone."""
    has_content = [any(row) for row in rows]
    for (top, column), (bottom, _) in ranges:
        if top >= header_rows:
            for number in range(top + 1, min(bottom + 1, len(rows))):
                if has_content[number] and column < len(rows[top]):
                    rows[number][column] = rows[top][column]


def _clear_section_titles(
    path: Path, rows: list[list[str]], ranges: Iterable[tuple[_Place, _Place]], header_rows: int
) -> None:
    """Clear a row that is one short text, merged across the table. A longer one may be a passage, and stays."""
    for (top, left), (_, right) in ranges:
        texts = list(filter(None, rows[top])) if header_rows <= top < len(rows) else []
        if right - left > 1 and len(texts) == 1 and len(texts[0]) <= _LONGEST_TITLE:
            log.warning("%s, row %d: %r is taken for a section's title, and is not sent.", path, top + 1, texts[0])
            rows[top] = []


def _unpacked(path: Path) -> tuple[io.BytesIO | None, bool]:
    """Give a mended copy if the reader would fill all the space up to a stray cell, or lose a text's sense.

    Also tell whether it holds pictures.
    """
    with suppress(zipfile.BadZipFile, NotImplementedError), zipfile.ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > MOST_BYTES:
            raise InputError(f"{path}: unpacks to more than the limit of 1 GiB")
        members = archive.namelist()
        has_pictures = any(name.startswith("xl/media/") for name in members)
        texts = {name: archive.read(name) for name in members if _HOLDS_CELLS.fullmatch(name)}
        mended = {name: _as_shown(_without_strays(path, xml)) for name, xml in texts.items()}
        if mended == texts:
            return None, has_pictures
        copy = io.BytesIO()
        with zipfile.ZipFile(copy, "w") as smaller:
            for name in members:
                smaller.writestr(name, mended.get(name) or archive.read(name))
        copy.seek(0)
        return copy, has_pictures
    return None, False


def _as_shown(xml: bytes) -> bytes:
    """Mark raised numbers, and drop words that are struck out, since only a cell's plain text is read."""
    return _STRUCK_OUT.sub(b"", _RAISED.sub(rb"\g<0>^", xml))


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("@")) * 26**place for place, letter in enumerate(reversed(letters)))


def _last_before_a_gap(numbers: Iterable[int], gap: int) -> int:
    ordered = [0, *sorted(numbers)]
    return next((number for number, following in pairwise(ordered) if following - number > gap), ordered[-1])


def _without_strays(path: Path, xml: bytes) -> bytes:
    cells = _FILLED_CELL.findall(xml)
    columns = {letters: _column_number(letters) for letters in {letters for letters, _ in cells}}
    last_row = _last_before_a_gap({int(row) for _, row in cells}, _FAR_ROWS)
    last_column = _last_before_a_gap(columns.values(), _FAR_COLUMNS)
    strays = [(letters, row) for letters, row in cells if int(row) > last_row or columns[letters] > last_column]
    if not strays:
        return xml
    listed = some_of([(letters + row).decode() for letters, row in strays])
    if len(strays) > _MOST_STRAYS:
        raise InputError(f"{path}: the cells {listed} lie far from the rest of their sheet; move or clear them")
    log.warning("%s: cells that lie far from the table are not read: %s.", path, listed)
    return _FILLED_CELL.sub(lambda cell: b"" if cell.groups() in strays else cell[0], xml)


def _pasted_pictures(path: Path, name: str, header: Header) -> dict[str, dict[str, bytes]]:
    """Give each row the pictures whose top left corner lies in one of its cells, named by their column."""
    from openpyxl import load_workbook

    by_row: dict[str, dict[str, bytes]] = {}
    sheet, headings = load_workbook(path)[name], dict(enumerate(header.names))
    pictures = [each for each in sheet._images if hasattr(each.anchor, "_from")]
    for picture in sorted(pictures, key=lambda each: each.anchor._from.col):
        corner, data = picture.anchor._from, picture._data()
        cell = sheet.cell(corner.row + 1, corner.col + 1)
        merged = next((cells for cells in sheet.merged_cells.ranges if cell.coordinate in cells), None)
        for number in range(merged.min_row, merged.max_row + 1) if merged else [cell.row]:
            own = by_row.setdefault(f"row {number}", {})
            own[f"pasted picture {len(own) + 1} {headings.get(corner.col, '')}".strip()] = data
    return by_row
