"""Rows that left a denominator for want of an answer, and how the gate counts them."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from math import isnan
from typing import Any

from fumehood.evaluation.metric_checks import has_value, undeclared_metrics
from fumehood.kinds.base import Kind
from fumehood.records import Result, Score


def lacking_in(rows: Sequence[Result], kind: Kind[Any]) -> Iterator[tuple[Result, Collection[str]]]:
    """Pair each of a kind's rows with the metrics that it should have and has not. Failed rows are left out."""
    covered = [row for row in rows if kind.covers(row.score) and row.score.status != "failed"]
    own = [row.score for row in covered if row.score.kind == kind.name]
    scored = {name for score in own for name, value in score.metrics.items() if value is not None}
    misspelt = set(undeclared_metrics(covered, kind))
    for row in covered:
        metrics, names = row.score.metrics, []
        if row.score.kind == kind.name:
            names = [*kind.lacking(row, scored), *(name for name, v in metrics.items() if v is not None and isnan(v))]
        if misspelt and misspelt & metrics.keys():
            names += [name for name in scored - misspelt if metrics.get(name) is None]
        yield row, set(names) if names else ()


def missing_counts(rows: Sequence[Result], kind: Kind[Any]) -> Counter[str]:
    """Count the rows that each metric lacks."""
    return Counter(name for _, names in lacking_in(rows, kind) for name in names)


def as_the_gate_counts(rows: Sequence[Result], kind: Kind[Any], at_best: bool = False) -> list[Score]:
    """Give a kind's rows, with each missing value at its metric's worst, or else at its best."""
    scores = []
    for row, names in lacking_in(rows, kind):
        score = kind.for_the_gate(row.score)
        if gaps := {name: kind.metric(name) for name in names if not has_value(score, name)}:
            ends = {
                name: metric.best if at_best else metric.worst for name, metric in gaps.items() if metric.is_bounded
            }
            score = replace(score, metrics={**score.metrics, **ends})
        scores.append(score)
    return scores
