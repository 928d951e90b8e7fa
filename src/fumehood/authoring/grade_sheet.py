"""A sheet in which people grade a sample of answers, with no need of Label Studio."""

from collections.abc import Sequence
from pathlib import Path

from fumehood.authoring.forms import text_of
from fumehood.data.grades import ANSWER_ID, FORMAT
from fumehood.evaluation.human_sample import answer_id
from fumehood.evaluation.suites import Suite
from fumehood.files import back_up, write_private
from fumehood.files.spreadsheets import as_csv
from fumehood.kinds.registry import kind_named, kinds_named
from fumehood.reading.thinking import visible
from fumehood.records import Result


def write_grade_sheet(path: Path, suite: Suite, sample: Sequence[Result]) -> None:
    """Write each answer with empty cells for its grades. Neither its model nor the judge's grades are shown."""
    names = [name for kind in kinds_named(row.score.kind for row in sample) for name in kind.grades]
    rows = [[ANSWER_ID, "asked", "reference", "reply", *names, "format"]]
    for row in sample:
        subject = suite.subjects[row.answer.item_id]
        shown = [text_of(subject), kind_named(row.score.kind).reference(subject.item), visible(row.answer.reply.text)]
        rows.append([answer_id(row), *shown, *[""] * len(names), str(FORMAT)])
    back_up(path, unless=[])
    write_private(path, as_csv(rows))
