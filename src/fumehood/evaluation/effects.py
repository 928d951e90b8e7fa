"""The effect of each axis of the grid."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from fumehood.evaluation.cells import Groups, kinds_in
from fumehood.evaluation.differences import Doubts, corrected, differences_of
from fumehood.evaluation.pairing import Pairing, matched
from fumehood.kinds.base import Kind
from fumehood.records import Result
from fumehood.records.strategy import level_name
from fumehood.records.summary import Difference, Notice
from fumehood.settings.grid import axis_named, levels_among


class _Contrast(NamedTuple):
    benchmark: str
    model: str
    axis: str
    first: str
    second: str


def axis_effects(groups: Groups, doubts: Doubts) -> tuple[list[Difference], list[Notice]]:
    """Test each level of an axis against its plainest, over the cells that agree on all other axes.

    Two cells that made the same calls say nothing of the axis. They are left out, with a notice.
    """
    effects: list[Difference] = []
    unchanged: dict[str, list[str]] = defaultdict(list)
    for contrast, pairings in _contrasts(groups):
        pairs = [matched(*pairing) for pairing in pairings]
        for kind in kinds_in(row for first, _ in pairs for row in first):
            changed = [pair for pair in pairs if not _made_the_same_calls(pair, kind)]
            if changed:
                effects += differences_of(kind, changed, False, (doubts, doubts), contrast._asdict())
            if len(changed) < len(pairs):
                text = _unchanged_text(contrast, kind, everywhere=not changed)
                unchanged[text].append(f"{contrast.model} on {contrast.benchmark}")
    notices = [Notice(topic="caveat", text=text, concerns=tuple(places)) for text, places in unchanged.items()]
    return corrected(effects), notices


def _contrasts(groups: Groups) -> Iterator[tuple[_Contrast, list[Pairing]]]:
    levels = levels_among(key.strategy for key in groups)
    # For each benchmark, model and axis: the rows by that axis's level, then by the other axes' levels.
    runs: dict[tuple[str, str, str], dict[str, dict[str, Sequence[Result]]]] = defaultdict(lambda: defaultdict(dict))
    for key, rows in groups.items():
        for axis, level in levels[key.strategy].items():
            other_levels = str(levels[key.strategy] | {axis: ""})
            runs[key.benchmark, key.model, axis][level][other_levels] = rows
    for (benchmark, model, axis), by_level in runs.items():
        default = level_name(axis_named(axis).default)
        base = default if default in by_level else next(iter(by_level))
        base_cells = by_level.pop(base)
        for level, cells in by_level.items():
            pairings = [(base_cells[others], rows) for others, rows in cells.items() if others in base_cells]
            yield _Contrast(benchmark, model, axis, base, level), pairings


def _made_the_same_calls(pair: Pairing, kind: Kind[Any]) -> bool:
    first, second = (_call_keys(rows, kind) for rows in pair)
    return bool(first) and first == second


def _call_keys(rows: Sequence[Result], kind: Kind[Any]) -> set[str]:
    """Collect the calls behind a kind's rows. A sub-item that shared its parent's call has none of its own."""
    own = [row for row in rows if kind.covers(row.score)]
    sharing = {row.item_hash for row in own if not row.answer.calls}
    parents = [row for row in rows if row.item_hash in sharing]  # a sub-item has its parent's hash
    return {call.key for row in (*own, *parents) for call in row.answer.calls}


def _unchanged_text(contrast: _Contrast, kind: Kind[Any], everywhere: bool) -> str:
    fact = f"{contrast.axis}={contrast.second} changed no request for {kind.items_name}"
    if everywhere:
        return f"{fact}, so it has no effect to report."
    return f"{fact} in part of the grid, which is left out of its effect."
