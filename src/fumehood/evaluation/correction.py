"""Judged metrics, corrected by people's grades."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from math import nan
from typing import Any

import numpy as np

from fumehood.kinds.base import Kind
from fumehood.records import Result, Score
from fumehood.records.metric import CORRECTED
from fumehood.stats.corrected import Corrected, corrected, judges_weight
from fumehood.stats.estimates import Floats, Sample, numbered

Counting = Callable[[Sequence[Result]], Sequence[Score]]


def _as_reported(rows: Sequence[Result]) -> list[Score]:
    return [row.score for row in rows]


def _as_people_saw_it(row: Result) -> Result:
    assert row.human
    return replace(row, score=replace(row.score, metrics={**row.score.metrics, **row.human.metrics}))


def _is_graded_for(row: Result, kind: Kind[Any], name: str) -> bool:
    return bool(row.human and row.human.grades.keys() & set(kind.grades_behind(name)))


def _values(scores: Sequence[Score], kind: Kind[Any], name: str) -> Floats:
    return np.array([nan if (value := kind.rated_value(score, name)) is None else value for score in scores])


def _weight(kind: Kind[Any], name: str, sides: Sequence[Sequence[Score]]) -> float:
    people, judge, elsewhere = (_values(scores, kind, name) for scores in sides)
    both = ~np.isnan(people + judge)
    return judges_weight(people[both], judge[both], elsewhere[~np.isnan(elsewhere)])


def corrected_metrics(
    rows: Sequence[Result],
    kind: Kind[Any],
    clusters: dict[str, int] | None = None,
    by_item: bool = False,
    counting: Counting = _as_reported,
) -> dict[str, Corrected]:
    """Correct each of one cell's metrics that people have graded at random. `counting` turns rows into scores."""
    own = [row for row in rows if row.score.kind == kind.name and row.score.status != "failed"]
    graded = [row.human for row in own if row.human]
    if not graded or not all(human.can_correct for human in graded):
        return {}
    clusters = clusters or numbered(_as_reported(own))
    rows_of = Counter(row.answer.item_id for row in own)
    by_the_judge = counting(own)
    by_people = counting([_as_people_saw_it(row) if row.human else row for row in own])
    whole = kind.summarise(Sample(by_the_judge, clusters, by_item))
    found = {}
    for name in whole:
        is_graded = [_is_graded_for(row, kind, name) for row in own]
        if not (any(is_graded) and kind.metric(name).is_bounded):
            continue
        sides = [
            [score for score, flag in zip(scores, is_graded, strict=True) if flag == wanted]
            for scores, wanted in ((by_people, True), (by_the_judge, True), (by_the_judge, False))
        ]
        people, judge, elsewhere = (
            kind.summarise(Sample(scores, clusters, by_item, rows_of)).get(name) for scores in sides
        )
        if people:
            answers = round(max(people.rows, 1) * len(own) / len(sides[0]))
            people = replace(people, rows=max(people.rows, 1))
            found[name + CORRECTED] = corrected(people, judge, elsewhere, _weight(kind, name, sides), answers)
    return found
