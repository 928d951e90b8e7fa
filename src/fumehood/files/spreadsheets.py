"""Writing a table that a spreadsheet opens as plain text."""

import csv
import io
from collections.abc import Iterable, Sequence


def as_csv(rows: Iterable[Sequence[str]]) -> bytes:
    """Encode rows of text, with the mark by which Excel knows UTF-8."""
    text = io.StringIO()
    # A spreadsheet would run a cell that opens with one of these signs as a formula.
    csv.writer(text).writerows(
        [f"'{cell}" if cell.startswith(tuple("=+-@\t\r")) else cell for cell in row] for row in rows
    )
    return text.getvalue().encode("utf-8-sig")
