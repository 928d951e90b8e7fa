"""A sheet in which people grade a sample of answers, with no need of Label Studio."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from fumehood.authoring.forms import text_of
from fumehood.data.grades import ANSWER_ID, FORMAT, SHOWN, read_human_grades
from fumehood.errors import InputError
from fumehood.evaluation.human_sample import answer_id
from fumehood.evaluation.suites import Suite
from fumehood.files import back_up, write_private
from fumehood.files.spreadsheets import as_csv
from fumehood.kinds.registry import kind_named, kinds_named
from fumehood.reading.thinking import visible
from fumehood.records import Result
from fumehood.records.metric import Grade


def _graded_so_far(path: Path, grades: Mapping[str, Grade]) -> dict[str, list[Mapping[str, float]]]:
    try:
        return read_human_grades(path, grades).by_answer
    except InputError:  # there is no sheet yet, or it has no grades that can be read
        return {}


def _cell(grade: Grade, value: float | None) -> str:
    if value is None:
        return ""
    return ("yes" if value else "no") if grade.yes_or_no else f"{value:g}"


def write_grade_sheet(path: Path, suite: Suite, sample: Sequence[Result]) -> None:
    """Write each answer with cells for its grades, and keep those given so far. No model or judge is shown."""
    kinds = kinds_named(row.score.kind for row in sample)
    grades = {name: grade for kind in kinds for name, grade in kind.grades.items()}
    so_far, rows = _graded_so_far(path, grades), [[ANSWER_ID, *SHOWN, *grades, "format"]]
    for row in sample:
        subject = suite.subjects[row.answer.item_id]
        shown = [text_of(subject), kind_named(row.score.kind).reference(subject.item), visible(row.answer.reply.text)]
        for given in so_far.get(answer_id(row)) or [{}]:
            cells = [_cell(grade, given.get(name)) for name, grade in grades.items()]
            rows.append([answer_id(row), *shown, *cells, str(FORMAT)])
    back_up(path, unless=[])
    write_private(path, as_csv(rows))
