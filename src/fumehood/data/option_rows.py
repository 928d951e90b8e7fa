"""Questions that take a row for each of their options."""

import re
from collections.abc import Sequence
from string import ascii_uppercase

from fumehood.files.cells import blank, plain
from fumehood.kinds.mcq.options import separator_of
from fumehood.records import Json

Rows = Sequence[tuple[str, Json]]
_TEXT_NAMES = ("option", "option_text", "choice", "choice_text", "answer_text", "answer_option", "options", "answer")
_TICK_NAMES = ("is_correct", "correct", "is_right", "answer")
_TICKS = {
    **dict.fromkeys(("1", "true", "yes", "y", "x", "✓", "✔", "*", "correct"), True),
    **dict.fromkeys(("0", "false", "no", "n", "", "none", "-", "incorrect", "wrong"), False),
}


def with_option_rows_joined(rows: Rows) -> list[tuple[str, Json]]:
    """Make one row of each such question. Its options are ticked in a column, or else lettered."""
    return _by_ticks(rows) or _by_letters(rows)


def _by_letters(rows: Rows) -> list[tuple[str, Json]]:
    joined: list[tuple[str, Json]] = []
    for place, row in rows:
        option = row.get("options")
        if joined and isinstance(option, str) and re.match(r"\(?[B-Z][.):] [^\n]*\Z", option):
            first = joined[-1][1]
            repeats_it = all(blank(cell) or cell == first.get(name) for name, cell in row.items() if name != "options")
            if repeats_it and re.match(r"\(?A[.):] ", str(first.get("options"))):
                first["options"] += f"\n{option}"
                continue
        joined.append((place, row))
    return joined


def _tick_of(cell: object) -> bool | None:
    return _TICKS.get(str(cell).strip().lower())


def _by_ticks(rows: Rows) -> list[tuple[str, Json]]:
    names = {plain(name): name for name in rows[0][1]} if rows and "question" in rows[0][1] else {}
    ticks = (names[name] for name in _TICK_NAMES if name in names)
    tick = next((name for name in ticks if all(_tick_of(row.get(name)) is not None for _, row in rows)), None)
    text = next((names[name] for name in _TEXT_NAMES if names.get(name, tick) != tick), None)
    if not tick or not text or not all(isinstance(row.get(text), str | int | float) for _, row in rows):
        return []
    groups = _by_question(rows)
    lists_its_options = text == "options" and separator_of(str(row[text]) for _, row in rows)
    if lists_its_options or 2 * len(groups) > len(rows):
        return []
    return [(place, _one_row(own, text, tick)) for place, own in groups]


def _by_question(rows: Rows) -> list[tuple[str, list[Json]]]:
    groups: list[tuple[str, list[Json]]] = []
    for place, row in rows:
        first = groups[-1][1][0] if groups else None
        if first and all(blank(row.get(name)) or row[name] == first.get(name) for name in ("question", "images")):
            groups[-1][1].append(row)
        else:
            groups.append((place, [row]))
    return groups


def _one_row(rows: list[Json], text: str, tick: str) -> Json:
    cells = {name: cell for row in reversed(rows) for name, cell in row.items() if not blank(cell)}
    right = [letter for letter, row in zip(ascii_uppercase, rows, strict=False) if _tick_of(row.get(tick))]
    others = {name: cell for name, cell in cells.items() if name not in (text, tick)}
    options = [row[text] for row in rows]
    return others | {"options": options, "answer": [f"({letter})" for letter in right] or None}
