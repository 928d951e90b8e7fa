"""From answers and grades to rows of results. No model is called here."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from math import isnan
from typing import Any

from fumehood.evaluation.suites import Subject, Suite, item_hash
from fumehood.kinds.base import Kind
from fumehood.kinds.registry import BUILT_IN, kind_named
from fumehood.records import NO_GRADES, Answer, AnswerKey, Grades, Result, Score
from fumehood.records.metric import JUDGE_COVERAGE


def scored(suites: Mapping[str, Suite], answers: Iterable[Answer], grades: Mapping[AnswerKey, Grades]) -> list[Result]:
    """Have each answer's kind read and score it."""
    hashes: dict[tuple[str, str], str] = {}
    results = []
    for answer in answers:
        subject = suites[answer.benchmark].subjects[answer.item_id]
        given = grades.get(answer.key, NO_GRADES) if grades else NO_GRADES
        owner = subject.parent or subject.item
        if (answer.benchmark, owner.id) not in hashes:
            hashes[answer.benchmark, owner.id] = item_hash(owner)
        score = _score(subject, answer, given)
        results.append(Result(answer, score, given, hashes[answer.benchmark, owner.id], subject.item.restricted))
    return results


def outside_their_range(scores: Iterable[Score], kind: Kind[Any]) -> list[str]:
    """Name a plug-in's metrics that have a value outside the range that it declares, on which intervals rest."""
    if kind.name in BUILT_IN:
        return []
    outside = set()
    for score in scores:
        for name, metric in kind.metrics.items():
            value = score.metrics.get(name)
            if value is not None and (value < metric.least or value > metric.most):
                outside.add(name)
    return sorted(outside)


def undeclared_metrics(scores: Iterable[Score], kind: Kind[Any]) -> list[str]:
    """Name the metrics that a kind scores and never shows, since it neither declares them nor has its own summary."""
    if type(kind).summarise is not Kind.summarise:
        return []
    return sorted({name for score in scores for name in score.metrics} - {*kind.metrics, JUDGE_COVERAGE})


def unscored(rows: Iterable[Result], kind: Kind[Any]) -> list[Result]:
    """List a kind's answers that lack a grade. Unless a plug-in says which, those lack a judged metric of others."""
    if not kind.judged:
        return []
    own = [row for row in rows if row.score.kind == kind.name and row.score.status != "failed"]
    if kind.name in BUILT_IN or any(JUDGE_COVERAGE in row.score.metrics for row in own):
        return [row for row in own if row.score.metrics.get(JUDGE_COVERAGE) == 0]
    given = [name for name in kind.judged if any(_has(row, name) for row in own)]
    return [row for row in own if not all(_has(row, name) for name in given)]


def _has(row: Result, metric: str) -> bool:
    return (value := row.score.metrics.get(metric)) is not None and not isnan(value)


def _made_safe(score: Score, answer: Answer) -> Score:
    """Make a plug-in's metrics plain numbers, and keep it from scoring a failed call as if it were a reply."""
    if answer.reply.finish == "error":
        return replace(score, status="failed", metrics={})
    metrics = {name: None if value is None else float(value) for name, value in score.metrics.items()}
    return replace(score, metrics=metrics)


def _score(subject: Subject, answer: Answer, grades: Grades) -> Score:
    item, parent = subject
    score = kind_named(item.kind).score(item, answer.reply, grades)
    if item.kind not in BUILT_IN:
        score = _made_safe(score, answer)
    if parent is None:
        return score
    inherited = kind_named(parent.kind).sub_item_facets(parent)
    return replace(score, cluster=parent.cluster, facets={**score.facets, **inherited})
