"""From answers and grades to rows of results. No model is called here."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from fumehood.evaluation.suites import Subject, Suite, item_hash
from fumehood.kinds.registry import BUILT_IN, kind_named
from fumehood.records import NO_GRADES, Answer, AnswerKey, Grades, Result, Score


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
