"""The rows on which two cells can be compared, item by item."""

from collections.abc import Callable, Mapping, Sequence
from math import isnan
from typing import Any, NamedTuple

from fumehood.evaluation.correction import corrected_metrics
from fumehood.evaluation.metric_checks import unscored
from fumehood.kinds.base import Kind
from fumehood.records import Result
from fumehood.stats.estimates import Estimate, Sample, numbered

Pairing = tuple[Sequence[Result], Sequence[Result]]


def matched(first: Sequence[Result], second: Sequence[Result]) -> Pairing:
    """Keep the rows of items that both sides answered, in the same wording."""

    def items(rows: Sequence[Result]) -> set[tuple[str, str]]:
        return {(row.answer.item_id, row.item_hash) for row in rows if row.score.status != "failed"}

    shared = {item_id for item_id, _ in items(first) & items(second)}
    first, second = ([row for row in rows if row.answer.item_id in shared] for rows in (first, second))
    return first, second


def scored_on_one_side(first: Sequence[Result], second: Sequence[Result], kind: Kind[Any]) -> set[str]:
    """Name the items that have their grades on one side, and on the other have no answer with them."""

    def without_grades(rows: Sequence[Result]) -> set[str]:
        lacking = {row.answer.key for row in unscored(rows, kind)}
        return {key.item_id for key in lacking} - {row.answer.item_id for row in rows if row.answer.key not in lacking}

    has_grades = any(row.grades.values for row in (*first, *second))
    return without_grades(first) ^ without_grades(second) if has_grades else set()


def value_of(row: Result, kind: Kind[Any], metric: str) -> float | None:
    """Give a row's own value of one of a kind's metrics, if it has one."""
    value = kind.rated_value(row.score, metric) if row.score.status != "failed" and kind.covers(row.score) else None
    return None if value is None or isnan(value) else value


def _on_both_sides(pair: Pairing, has_value: Callable[[Result], bool]) -> Pairing:
    """Of the items that have a value at all, keep those that have one on both sides, and their rows with one."""
    ours, theirs = ({row.answer.item_id for row in rows if has_value(row)} for rows in pair)
    either, both = ours | theirs, ours & theirs
    first, second = (
        [row for row in rows if row.answer.item_id not in either or (row.answer.item_id in both and has_value(row))]
        for rows in pair
    )
    return first, second


class Sides(NamedTuple):
    """Holds the rows on each side of some pairs, and a kind's estimates from them."""

    first: Sequence[Result]
    second: Sequence[Result]
    before: Mapping[str, Estimate | None]
    after: Mapping[str, Estimate | None]


class Pooled:
    """Pools matched pairs. Each item weighs the same on both sides, however often it was asked."""

    def __init__(self, pairs: Sequence[Pairing], kind: Kind[Any]) -> None:
        self._pairs, self._kind = pairs, kind
        self._known: dict[tuple[int, ...], Sides] = {}

    def whole(self) -> Sides:
        """Pool all the items."""
        return self._sides(self._pairs)

    def for_metric(self, name: str) -> Sides:
        """Pool the items that have a metric on both sides."""
        return self._sides([_on_both_sides(pair, self._test_for(name, pair)) for pair in self._pairs])

    def _test_for(self, name: str, pair: Pairing) -> Callable[[Result], bool]:
        kind, rows = self._kind, (*pair[0], *pair[1])
        if not kind.metric(name).judged or any(value_of(row, kind, name) is not None for row in rows):
            return lambda row: value_of(row, kind, name) is not None
        # A judged metric that no single row has still needs the rows' grades.
        without_grades = {id(row) for side in pair for row in unscored(side, kind)}
        return lambda row: id(row) not in without_grades

    def _sides(self, pairs: Sequence[Pairing]) -> Sides:
        first, second = ([row for pair in pairs for row in pair[side]] for side in (0, 1))
        key = (len(first), *map(id, first), *map(id, second))  # most metrics rest on the same rows
        if key not in self._known:
            clusters = numbered([row.score for row in (*first, *second)])
            scores = ([row.score for row in rows if self._kind.covers(row.score)] for rows in (first, second))
            before, after = (self._kind.summarise(Sample(own, clusters, by_item=True)) for own in scores)
            if len(pairs) == 1:  # each cell has a sample of its own, so corrections cannot be pooled
                before |= corrected_metrics(first, self._kind, clusters, by_item=True)
                after |= corrected_metrics(second, self._kind, clusters, by_item=True)
            self._known[key] = Sides(first, second, before, after)
        return self._known[key]
