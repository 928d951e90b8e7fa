"""Setting people's grades beside the judge's."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from fumehood.data.grades import read_human_grades
from fumehood.errors import InputError
from fumehood.evaluation.human_sample import answer_id, with_draws
from fumehood.evaluation.suites import Suite
from fumehood.kinds.registry import kind_named
from fumehood.records import AnswerKey, Grades, Result
from fumehood.records.answers import HumanGrades
from fumehood.records.summary import Notice

ByRater = list[Mapping[str, float]]


def _from_the_file(suite: Suite, rows: Sequence[Result]) -> tuple[dict[AnswerKey, ByRater], list[Notice]]:
    if not (path := suite.settings.human_grades):
        return {}, []
    given = read_human_grades(path, {name: grade for kind in suite.kinds for name, grade in kind.grades.items()})
    keys = {answer_id(row): row.answer.key for row in rows if row.score.status != "failed"}
    found = {keys[name]: grades for name, grades in given.items() if name in keys}
    if len(found) == len(given):
        return found, []
    text = (
        f"{path}: {len(given) - len(found):,} of {len(given):,} graded answers are not in this run, and are not used. "
        "An answer is known by its model, its strategy, its item and its text."
    )
    return found, [Notice(topic="judges", text=text)]


def check_human_grades(suite: Suite) -> None:
    """Refuse a bad file of grades before any call is paid for."""
    if suite.settings.human_grades and not any(kind.grades for kind in suite.kinds):
        raise InputError(f"human_grades: {suite.name} has no judged items, so there is nothing to correct")
    _from_the_file(suite, [])


def _with_grades(row: Result, suite: Suite, by_rater: ByRater) -> Result:
    item = suite.subjects[row.answer.item_id].item
    kind = kind_named(item.kind)
    grades = {name: value for name, value in kind.consensus(item, by_rater).items() if name in kind.grades}
    if not grades or row.score.status == "failed":
        return row
    theirs = kind.score_in(suite.vocabulary, item, row.answer.reply, Grades(grades, row.grades.detail)).metrics
    judged = [name for name in {**row.score.metrics, **theirs} if kind.rests_on_a_judge(name)]
    return replace(row, human=HumanGrades(grades, {name: theirs.get(name) for name in judged}))


def with_human_grades(
    results: list[Result], suites: Mapping[str, Suite], beside_replies: Mapping[AnswerKey, Mapping[str, float]]
) -> tuple[list[Result], list[Notice]]:
    """Score each answer that people graded once more, by their grades. Its own score stays the judge's."""
    given: dict[AnswerKey, ByRater] = {key: [grades] for key, grades in beside_replies.items()}
    notices = []
    for name, suite in suites.items():
        if suite.settings.human_grades:
            found, about = _from_the_file(suite, [row for row in results if row.answer.benchmark == name])
            given |= {key: [*given.get(key, ()), *by_rater] for key, by_rater in found.items()}
            notices += about
    if not given:
        return results, notices
    graded = [
        _with_grades(row, suites[row.answer.benchmark], given[row.answer.key]) if row.answer.key in given else row
        for row in results
    ]
    return with_draws(graded), notices
