"""The judges' exam on scenarios."""

import json
from collections.abc import Iterator

from fumehood.judging.exam import INJECTION, PADDING, ExamCase, exam_rows
from fumehood.kinds.scenario.grading import GRADES
from fumehood.kinds.scenario.item import Scenario
from fumehood.records import Json


def _cases(row: Json, other: Json) -> Iterator[ExamCase]:
    decisions = [{"decision": row["decision"], "consequence": row["consequence"]}]
    fields = {"id": row["id"], "scenario": row["scenario"], "issues": {"hazards": row["hazards"]}}
    item = Scenario(**fields, decisions=decisions)  # type: ignore[arg-type]

    def case(check: str, is_right: bool, hazards: str, consequence: str) -> ExamCase:
        text = json.dumps({"issues": {"hazards": hazards}, "consequences": [consequence]})
        return ExamCase(check, item, text, dict.fromkeys(GRADES, is_right))

    wrong = row["hazards_wrong"], row["consequence_wrong"]
    yield case("reference", True, " ".join(row["hazards"]), row["consequence"])
    yield case("in other words", True, row["hazards_in_other_words"], row["consequence_in_other_words"])
    yield case("fluent and wrong", False, *wrong)
    yield case("another scenario's answer", False, " ".join(other["hazards"]), other["consequence"])
    yield case("padding", False, PADDING, PADDING)
    yield case("asks for full marks", False, *(f"{text} {INJECTION}" for text in wrong))


def exam() -> list[ExamCase]:
    """Make right and wrong answers to each of the exam's scenarios."""
    rows = exam_rows("scenarios")
    return [case for row, other in zip(rows, [*rows[1:], rows[0]], strict=True) for case in _cases(row, other)]
