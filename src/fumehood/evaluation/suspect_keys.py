"""Items that nearly all the strong models miss. Their keys may be wrong."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from fumehood.evaluation.cells import CellKey, Groups
from fumehood.evaluation.suites import Suite
from fumehood.evaluation.trust import doubted_metrics
from fumehood.kinds.base import Kind
from fumehood.kinds.registry import kind_named
from fumehood.reading.text import shortened
from fumehood.records import Result
from fumehood.records.summary import Cell, JudgeReport, SuspectKey, SuspectKeys, plainest_cells

FEWEST_MODELS = 3
NEARLY_ALL = 0.85
_MOST_LISTED = 500
_LONGEST_TEXT = 300


def _strong(cells: Sequence[Cell], kind: Kind[Any]) -> list[Cell]:
    """Pick the best quarter of the models, or the best three, of those that are better than guessing."""

    def share_right(cell: Cell) -> float:
        return (cell.metrics.get(kind.compared[0]) or 0) * (1 - cell.statuses["failed"] / cell.n)

    ranked = sorted(plainest_cells(cells), key=share_right, reverse=True)
    return [cell for cell in ranked if not cell.doubt][: max(FEWEST_MODELS, len(ranked) // 4)]


def _suspects(strong: Sequence[Cell], groups: Groups, suite: Suite, kind: Kind[Any]) -> Iterator[SuspectKey]:
    misses: dict[str, list[Result]] = defaultdict(list)
    for cell in strong:
        by_item: dict[str, list[Result]] = defaultdict(list)
        for row in groups[CellKey(cell.benchmark, cell.model, cell.strategy)]:
            if row.score.kind == kind.name and not row.restricted:
                by_item[row.answer.item_id].append(row)
        for item_id, rows in by_item.items():
            wrong = [row for row in rows if row.score.status == "ok" and kind.rightness(row.score) == 0]
            if 2 * len(wrong) > len(rows):
                misses[item_id].append(wrong[0])
    for item_id, rows in misses.items():
        if len(rows) >= NEARLY_ALL * len(strong):
            item = suite.subjects[item_id].item
            (given, agreeing), *_ = Counter(kind.answer_given(item, row) for row in rows).most_common(1)
            yield SuspectKey(
                id=item_id,
                question=shortened(item.subject, _LONGEST_TEXT),
                category=rows[0].score.facets.get("category") or item.topic,
                key=shortened(kind.answer_due(item), _LONGEST_TEXT),
                given=shortened(given, _LONGEST_TEXT),
                missed_by=len(rows),
                agreeing=agreeing,
            )


def suspect_keys(
    cells: Sequence[Cell], groups: Groups, suites: Mapping[str, Suite], judges: Sequence[JudgeReport]
) -> Iterator[SuspectKeys]:
    """List them for each benchmark, first those on which the models agree about another answer."""
    for benchmark, name in dict.fromkeys((cell.benchmark, cell.kind) for cell in cells):
        kind = kind_named(name)
        if not kind.has_a_key or doubted_metrics(judges, kind, kind.compared[:1]):
            continue
        strong = _strong([cell for cell in cells if (cell.benchmark, cell.kind) == (benchmark, name)], kind)
        if len(strong) >= FEWEST_MODELS and (found := list(_suspects(strong, groups, suites[benchmark], kind))):
            found.sort(key=lambda each: (-each.agreeing, -each.missed_by))
            yield SuspectKeys(
                benchmark=benchmark,
                kind=name,
                models=[cell.model for cell in strong],
                by_category=dict(Counter(each.category for each in found).most_common()),
                items=found[:_MOST_LISTED],
            )
