"""Telling an open question from a multiple-choice one whose options were lost, and reading its row."""

import re

from fumehood.files.cells import OPTION_COLUMN, blank, filled, plain
from fumehood.kinds.mcq.options import option_columns, split_options
from fumehood.records import Json

USUAL_NAMES = {"reference": "reference_answer expected_answer", "false_premise": ""}
_LETTERS = re.compile(r"(?:(?:option|choice|answer) )?\(?[a-j][).]?(?:\s*(?:[,;&+|]|and)\s*[a-j])*", re.I)
_POSITION = re.compile(r"(?:(?:option|choice) ?)?(\d)(?:\.0)?", re.I)
_PLACEHOLDER = re.compile(r"[-–—?.]+|#[A-Z/0]+[!?]?|n/a|tbd|tbc|to ?do", re.I)
_NOT_OPTIONS = ("id", "question", "answer", "reference", "context", "explanation", "topic", "category", "group")


def _may_name_an_option(row: Json) -> bool:
    """Tell whether a row's answer looks like the key to options that stand in columns of unknown names."""
    answer = str(row["answer"]).strip()
    others = [str(cell).strip() for name, cell in row.items() if name not in _NOT_OPTIONS and not blank(cell)]
    if _LETTERS.fullmatch(answer):
        return True
    position = _POSITION.fullmatch(answer)
    return len(others) > 1 and (answer in others or bool(position and int(position[1]) <= len(others)))


def is_open(row: Json) -> bool:
    """Tell whether a row is a question with a right answer and no options."""
    has_options = any(not blank(row.get(name)) for name in ("options", *option_columns(row)))
    if has_options or blank(row.get("question")) or not blank(row.get("hazard_level")):
        return False
    if blank(row.get("answer")):
        return "reference" in row
    lone_option = any(len(name) > 1 and OPTION_COLUMN.fullmatch(plain(name)) for name in filled(row))
    return not (lone_option or split_options(str(row["question"]))[1] or _may_name_an_option(row))


def open_fields(row: Json) -> Json:
    """Give an open question's fields. Its reference may stand in the column that holds other rows' keys."""
    fields = filled(row)
    if "answer" in fields and "reference" in fields:
        raise ValueError(
            "it has both an answer and a reference. If the column of answers holds the right ones, give "
            "--column reference=NAME with its name; if not, rename it"
        )
    if "answer" in fields:
        fields["reference"] = fields.pop("answer")
    if _PLACEHOLDER.fullmatch(reference := str(fields.get("reference")).strip()):
        raise ValueError(f"its answer is {reference!r}, against which no reply can be judged")
    return fields
