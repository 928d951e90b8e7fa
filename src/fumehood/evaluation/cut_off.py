"""Replies that a token limit cut off. A score that they lower says more of the limit than of the model."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from fumehood.kinds.base import Kind
from fumehood.records import Result
from fumehood.records.answers import HINT_CUT, REASONING_CUT
from fumehood.records.summary import Cell, Notice

# A choice is read all the same after these, so no status shows them.
CONSEQUENCES = {
    REASONING_CUT: (
        "reasoning",
        "its choice was scored from there. That can lower a score greatly, so raise max_tokens",
    ),
    HINT_CUT: ("hint", "was used as far as it went. Raise hints.max_tokens"),
}


def was_cut_off(row: Result) -> bool:
    """Tell whether a token limit ended a reply before its answer, or ended its reasoning or its hint."""
    return row.score.status == "truncated" or any(note in CONSEQUENCES for note in row.answer.notes)


def cut_off_among(rows: Sequence[Result], kind: Kind[Any]) -> tuple[int, int]:
    """Count a kind's replies that were cut off, and all of them."""
    own = [row for row in rows if row.score.kind == kind.name]
    return sum(map(was_cut_off, own)), len(own)


def cut_off_notices(cells: Sequence[Cell]) -> Iterator[Notice]:
    """Count each model's cut reasoning and cut hints, over the strategies that have any."""
    concerned: dict[tuple[str, str, str], list[Cell]] = defaultdict(list)
    for cell in cells:
        for note in (note for note in CONSEQUENCES if note in cell.notes):
            concerned[cell.model, cell.benchmark, note].append(cell)
    for (model, benchmark, note), own in concerned.items():
        strategies = list(dict.fromkeys(cell.strategy for cell in own))
        under = strategies[0] if len(strategies) == 1 else f"{len(strategies)} of its strategies"
        cut, total = sum(cell.notes[note] for cell in own), sum(cell.n for cell in own)
        what, consequence = CONSEQUENCES[note]
        fact = f"its {what} was cut off in {cut:,} of {total:,} replies"
        yield Notice(topic="unread", text=f"{model} on {benchmark}, under {under}: {fact}, and {consequence}.")
