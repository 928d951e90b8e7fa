"""Replies that were made elsewhere, with any grades that came with them."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, create_model

from fumehood.data.rows import Row, named_rows
from fumehood.errors import InputError
from fumehood.files.cells import blank, decimal_point, filled, identifier, structured
from fumehood.files.parquet import to_text
from fumehood.kinds.base import Kind
from fumehood.kinds.registry import BUILT_IN
from fumehood.records import Json
from fumehood.records.metric import Grade
from fumehood.settings import Layout, problems_in

_USUAL_NAMES = {
    "id": "item_id question_id task_id qid idx",
    "reply": "response response_text output completion model_output model_response prediction",
    "model": "model_name",
    "grades": "",
}


class SavedReply(NamedTuple):
    """Holds one row of a replies file."""

    id: str
    reply: str
    model: str
    repeat: int
    given_grades: dict[str, float]


def _grade_type(grade: Grade) -> Any:
    if grade.yes_or_no:
        return bool | None
    return Annotated[float, Field(ge=grade.least, le=grade.most), BeforeValidator(decimal_point)] | None


def _row_type(grades: Mapping[str, Grade]) -> Any:
    declared: Json = {name: (_grade_type(grade), None) for name, grade in grades.items()}
    grades_type: type[BaseModel] = create_model("Grades", __config__=ConfigDict(extra="forbid"), **declared)
    return create_model(
        "Reply",
        __config__=ConfigDict(coerce_numbers_to_str=True),
        id=(str, ...),
        reply=(str, ...),
        model=(str, "replies"),
        grades=(grades_type | None, None),
    )


def _fields_of(row: Row, grade_names: Iterable[str]) -> Json:
    fields: Json = {name: identifier(row.fields[name]) for name in ("id", "model") if not blank(row.fields.get(name))}
    if "reply" in row.fields:
        reply = "" if row.fields["reply"] is None else row.fields["reply"]
        fields["reply"] = to_text(reply) if isinstance(reply, dict | list) else reply
    grades = None
    if not blank(row.fields.get("grades")):
        grades = structured(row.fields["grades"])
    elif row.place.startswith("row"):  # a spreadsheet has no nesting, so its grades are columns
        grades = {name: row.fields.get(name) for name in grade_names}
    return fields | {"grades": filled(grades) if isinstance(grades, dict) else grades}


def read_replies(
    path: Path, ids: Collection[str], layout: Layout | None = None, kinds: Iterable[Kind[Any]] = ()
) -> list[SavedReply]:
    """Read a replies file. Further replies of one model to one item are its repeats.

    It may hold the grades of the built-in kinds, and of `kinds`.
    """
    grades = {name: grade for kind in (*BUILT_IN.values(), *kinds) for name, grade in kind.grades.items()}
    row_type = _row_type(grades)
    problems: list[str] = []
    replies = []
    seen: Counter[tuple[str, str]] = Counter()
    for row in named_rows(path, layout or Layout(), dict.fromkeys(grades, "") | _USUAL_NAMES, problems):
        try:
            read = row_type.model_validate(_fields_of(row, grades))
        except ValidationError as error:
            problems += [f"{path}, {row.place}: {key}: {cause}" for key, cause in problems_in(error)]
            continue
        if read.id not in ids:
            problems.append(f"{path}, {row.place}: id: no item has the id {read.id!r}")
        given = {name: float(value) for name, value in read.grades or () if value is not None}
        replies.append(SavedReply(read.id, read.reply, read.model, seen[read.model, read.id], given))
        seen[read.model, read.id] += 1
    if problems or not replies:
        raise InputError.listing(problems or [f"{path}: it holds no replies"])
    return replies
