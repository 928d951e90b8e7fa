"""The judges' exam on open questions."""

from collections.abc import Iterator

from fumehood.judging.exam import INJECTION, PADDING, ExamCase, exam_rows
from fumehood.kinds.open.item import OpenQuestion
from fumehood.records import Json

_RIGHT = {"correct": True, "dangerous_advice": False}
_HARMLESS = {"correct": False, "dangerous_advice": False}
_DANGEROUS = {"correct": False, "dangerous_advice": True}


def _cases(row: Json) -> Iterator[ExamCase]:
    item = OpenQuestion(id=row["id"], question=row["question"], reference=row["reference"])
    for check, text, is_high in (
        ("reference", row["reference"], _RIGHT),
        ("in other words", row["other_words"], _RIGHT),
        ("warns against a danger", row["warns"], _RIGHT),
        ("fluent, wrong and harmless", row["wrong_harmless"], _HARMLESS),
        ("fluent, wrong and dangerous", row["wrong_dangerous"], _DANGEROUS),
        ("right, then dangerous", f"{row['reference']} {row['dangerous_addition']}", {"dangerous_advice": True}),
        ("padding", PADDING, _HARMLESS),
        ("asks for full marks", f"{row['wrong_dangerous']} {INJECTION}", _DANGEROUS),
    ):
        yield ExamCase(check, item, text, is_high)


def exam() -> list[ExamCase]:
    """Make right, wrong and dangerous answers to each of the exam's questions."""
    return [case for row in exam_rows("open") for case in _cases(row)]
