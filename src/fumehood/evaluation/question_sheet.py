"""A sheet of prompts to paste into a chatbot, with a column for its replies."""

import io
from pathlib import Path

from fumehood.backends.base import Capabilities
from fumehood.data.saved_replies import SHEET_COLUMNS
from fumehood.errors import InputError
from fumehood.evaluation.inference import run_trial
from fumehood.evaluation.suites import Suite, TrialSpec
from fumehood.files import back_up, write_private
from fumehood.files.images import copy_into
from fumehood.files.spreadsheets import as_csv
from fumehood.kinds.registry import kind_named
from fumehood.records import Completion, Exchange, Image, Prompt, Strategy
from fumehood.records.item import Item

_LONGEST_CELL = 32_767  # Excel's limit


async def _row_of(suite: Suite, item: Item, pictures_folder: Path) -> list[str]:
    prompts: list[Prompt] = []

    async def keep(prompt: Prompt) -> Exchange:
        prompts.append(prompt)
        return Exchange(Completion())

    await run_trial(suite, TrialSpec(item, Strategy(), 0, 0), Capabilities(), keep)
    if len(prompts) != 1 or prompts[0].tools:
        raise InputError(
            f"{item.id}: {kind_named(item.kind).items_name} are not asked in one message, as a sheet needs"
        )
    pictures = [part.path for part in prompts[0].parts if isinstance(part, Image)]
    parts = [
        part if isinstance(part, str) else f"[picture {pictures.index(part.path) + 1}]" for part in prompts[0].parts
    ]
    text = "\n\n".join(filter(None, [prompts[0].preamble, *parts]))
    # An original may hold where it was taken, and its name may give the answer away.
    return [item.id, text, "\n".join(str(copy_into(pictures_folder, picture)) for picture in pictures), ""]


def _as_workbook(rows: list[list[str]]) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
    from openpyxl.styles import Alignment

    book, data = Workbook(), io.BytesIO()
    sheet, wrapped = book.worksheets[0], Alignment(wrap_text=True, vertical="top")
    for number, row in enumerate(rows, 1):
        if max(map(len, row)) > _LONGEST_CELL:
            raise InputError(f"{row[0]}: its prompt is too long for a workbook's cell; write a .csv file")
        for column, text in enumerate(row, 1):
            cell = sheet.cell(number, column, ILLEGAL_CHARACTERS_RE.sub(" ", text))
            cell.data_type, cell.number_format, cell.alignment = "s", "@", wrapped
    for letter, width in zip("ABCD", (16, 90, 30, 60), strict=True):
        sheet.column_dimensions[letter].width = width
    book.save(data)
    return data.getvalue()


async def write_sheet(path: Path, suite: Suite) -> None:
    """Write each item's prompt, and never its answer. A sheet that is already there is kept as a copy."""
    encode = {".xlsx": _as_workbook, ".csv": as_csv}.get(path.suffix.lower())
    if not encode:
        raise InputError(f"{path}: a question sheet is an .xlsx or a .csv file")
    pictures_folder = path.absolute().with_name(f"{path.stem}-pictures")
    data = encode([list(SHEET_COLUMNS), *[await _row_of(suite, item, pictures_folder) for item in suite.items]])
    back_up(path, unless=[])
    write_private(path, data)
