"""Values that are missing, or that break what their kind declares. Notices, differences and the gate all ask."""

from collections import Counter
from collections.abc import Iterable, Iterator
from math import isnan
from typing import Any

from fumehood.kinds.base import Kind
from fumehood.records import Result, Score
from fumehood.records.metric import JUDGE_COVERAGE


def _own(rows: Iterable[Result], kind: Kind[Any]) -> list[Result]:
    return [row for row in rows if row.score.kind == kind.name and row.score.status != "failed"]


def _declared_values(rows: Iterable[Result], kind: Kind[Any]) -> Iterator[tuple[str, float]]:
    for row in _own(rows, kind):
        for name, value in row.score.metrics.items():
            if value is not None and name in kind.metrics:
                yield name, value


def outside_their_range(rows: Iterable[Result], kind: Kind[Any]) -> list[str]:
    """Name the metrics that have a value outside their declared range, on which intervals rest."""
    outside = set()
    for name, value in _declared_values(rows, kind):
        if value < kind.metrics[name].least or value > kind.metrics[name].most:
            outside.add(name)
    return sorted(outside)


def nan_counts(rows: Iterable[Result], kind: Kind[Any]) -> Counter[str]:
    """Count the rows in which each metric is NaN."""
    return Counter(name for name, value in _declared_values(rows, kind) if isnan(value))


def undeclared_metrics(rows: Iterable[Result], kind: Kind[Any]) -> list[str]:
    """Name the metrics that a kind scores and never shows, since it neither declares them nor has its own summary."""
    if type(kind).summarise is not Kind.summarise:
        return []
    return sorted({name for row in _own(rows, kind) for name in row.score.metrics} - {*kind.metrics, JUDGE_COVERAGE})


def unscored(rows: Iterable[Result], kind: Kind[Any]) -> list[Result]:
    """List the answers that lack a grade.

    A kind says which by its `judge_coverage`. Without that, they are those that lack a judged metric that others have.
    """
    if not kind.judged:
        return []
    own = _own(rows, kind)
    if any(JUDGE_COVERAGE in row.score.metrics for row in own):
        return [row for row in own if row.score.metrics.get(JUDGE_COVERAGE) == 0]
    given = [name for name in kind.judged if any(has_value(row.score, name) for row in own)]
    return [row for row in own if not all(has_value(row.score, name) for name in given)]


def has_value(score: Score, metric: str) -> bool:
    """Tell whether a row is in a metric's denominator."""
    return (value := score.metrics.get(metric)) is not None and not isnan(value)
