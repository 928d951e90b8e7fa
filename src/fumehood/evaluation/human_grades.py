"""Setting people's grades beside the judge's."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from fumehood.data.grades import read_human_grades
from fumehood.errors import InputError, some_of
from fumehood.evaluation.human_sample import Gaps, answer_id, with_draws, without_its_text
from fumehood.evaluation.suites import Suite
from fumehood.kinds.registry import kind_named
from fumehood.reading.thinking import visible
from fumehood.records import AnswerKey, Grades, Result
from fumehood.records.answers import HumanGrades
from fumehood.records.summary import Notice

ByRater = list[Mapping[str, float]]


class _Found(NamedTuple):
    """Holds what a file of grades has for one benchmark's answers."""

    given: dict[AnswerKey, ByRater]
    changed: list[AnswerKey]
    notices: list[str]


def _from_the_file(suite: Suite, path: Path, rows: Sequence[Result]) -> _Found:
    file = read_human_grades(path, {name: grade for kind in suite.kinds for name, grade in kind.grades.items()})
    keys = {answer_id(row): row.answer.key for row in rows if row.score.status != "failed"}
    places = {without_its_text(name): key for name, key in keys.items()}
    graded = [name for name, by_rater in file.by_answer.items() if by_rater]
    absent = [name for name in graded if name not in keys]
    graded_anew = {keys[name] for name in graded if name in keys}
    found = _Found(
        {keys[name]: by_rater for name, by_rater in file.by_answer.items() if name in keys},
        [key for name in absent if (key := places.get(without_its_text(name))) and key not in graded_anew],
        [],
    )
    if absent:
        found.notices.append(
            f"{path}: {len(absent):,} of {len(graded):,} graded answers are not in this run, and are not used. "
            "An answer is known by its model, its strategy, its item and its text."
        )
    if file.unused_columns:
        found.notices.append(f"{path}: these columns are no grades, and are not used: {some_of(file.unused_columns)}.")
    return found


def check_human_grades(suite: Suite) -> None:
    """Refuse a bad file of grades before any call is paid for."""
    if not (path := suite.settings.human_grades):
        return
    if not any(kind.grades for kind in suite.kinds):
        raise InputError(f"human_grades: {suite.name} has no judged items, so there is nothing to correct")
    _from_the_file(suite, path, [])


def _metrics_by(grades: Mapping[str, float], row: Result, suite: Suite) -> Mapping[str, float | None]:
    item = suite.subjects[row.answer.item_id].item
    given = Grades(dict(grades), row.grades.detail)
    return kind_named(item.kind).score_in(suite.vocabulary, item, row.answer.reply, given).metrics


def _with_grades(row: Result, suite: Suite, by_rater: ByRater) -> Result:
    item = suite.subjects[row.answer.item_id].item
    kind = kind_named(item.kind)
    grades = {name: value for name, value in kind.consensus(item, by_rater).items() if name in kind.grades}
    if not grades or row.score.status == "failed":
        return row
    theirs = _metrics_by(grades, row, suite)
    judged = [name for name in {**row.score.metrics, **theirs} if kind.rests_on_a_judge(name)]
    return replace(row, human=HumanGrades(grades, {name: theirs.get(name) for name in judged}))


def _left_blank(row: Result, suite: Suite) -> list[str]:
    """Name the grades that people did not give an answer, though they apply to it. A refusal needs no tiers."""
    kind, given = kind_named(row.score.kind), row.human.grades if row.human else {}

    def applies(name: str) -> bool:
        if not visible(row.answer.reply.text):
            return name in row.grades.values
        ends = kind.grades[name].least, kind.grades[name].most
        at_least, at_most = (_metrics_by({**given, name: end}, row, suite) for end in ends)
        return at_least != at_most

    return [name for name in kind.grades if name not in given and applies(name)]


def with_human_grades(
    results: list[Result], suites: Mapping[str, Suite], beside_replies: Mapping[AnswerKey, Mapping[str, float]]
) -> tuple[list[Result], list[Notice]]:
    """Score each answer that people graded once more, by their grades. Its own score stays the judge's."""
    given: dict[AnswerKey, ByRater] = {key: [grades] for key, grades in beside_replies.items()}
    changed: set[AnswerKey] = set()
    notices = []
    for name, suite in suites.items():
        if path := suite.settings.human_grades:
            found = _from_the_file(suite, path, [row for row in results if row.answer.benchmark == name])
            given |= {key: [*given.get(key, ()), *by_rater] for key, by_rater in found.given.items()}
            changed.update(found.changed)
            notices += [Notice(topic="judges", text=text) for text in found.notices]
    if not given:
        return results, notices
    graded = [
        _with_grades(row, suites[row.answer.benchmark], given[row.answer.key]) if row.answer.key in given else row
        for row in results
    ]
    blank = {
        row.answer.key: _left_blank(row, suites[row.answer.benchmark]) for row in graded if row.answer.key in given
    }
    return with_draws(graded, Gaps(blank, changed)), notices
