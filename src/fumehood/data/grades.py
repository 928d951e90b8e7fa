"""Grades in users' files: beside saved replies, or in the file that a review gives."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, TypeAdapter, ValidationError, create_model

from fumehood.data.rows import named_rows
from fumehood.errors import InputError
from fumehood.files import check_format
from fumehood.files.cells import blank, decimal_point, filled, identifier
from fumehood.records import Json
from fumehood.records.metric import Grade
from fumehood.settings import Layout, problems_in

FORMAT = 1
ANSWER_ID = "answer_id"
_BOOLEAN = TypeAdapter(bool, config=ConfigDict(defer_build=True))
SHOWN = ("asked", "reference", "reply")  # the columns of a sheet that people read


class GradeFile(NamedTuple):
    """Holds what a file of people's grades says."""

    by_answer: dict[str, list[Mapping[str, float]]]  # each rater's grades. A row that is blank has none
    unused_columns: list[str]


def _yes_or_no(cell: Any) -> bool:
    try:
        return _BOOLEAN.validate_python(identifier(cell).strip().removesuffix(".0") if isinstance(cell, str) else cell)
    except ValidationError:
        raise ValueError("must be yes or no, true or false, or 1 or 0") from None


def _grade_type(grade: Grade) -> Any:
    if grade.yes_or_no:
        return Annotated[bool, BeforeValidator(_yes_or_no)] | None
    return Annotated[float, Field(ge=grade.least, le=grade.most), BeforeValidator(decimal_point)] | None


def grades_type(grades: Mapping[str, Grade]) -> type[BaseModel]:
    """Make the model that checks a row's grades against their ranges."""
    declared: Json = {name: (_grade_type(grade), None) for name, grade in grades.items()}
    return create_model("Grades", __config__=ConfigDict(extra="forbid"), **declared)


def as_numbers(checked: BaseModel | None) -> dict[str, float]:
    """Give the grades that a row has."""
    return {name: float(value) for name, value in checked or () if value is not None}


def read_human_grades(path: Path, grades: Mapping[str, Grade]) -> GradeFile:
    """Read each rater's grades, by the answer's id."""
    problems: list[str] = []
    checked, known = grades_type(grades), [ANSWER_ID, "format", "rater", *SHOWN, *grades]
    found: dict[str, list[Mapping[str, float]]] = {}
    columns: dict[str, None] = {}
    for place, fields in named_rows(path, Layout(), dict.fromkeys(known, ""), problems):
        if not blank(fields.get("format")):
            check_format(path, int(text) if (text := identifier(fields["format"])).isdigit() else text, FORMAT)
        if blank(fields.get(ANSWER_ID)):
            problems.append(f"{path}, {place}: {ANSWER_ID}: is missing; `fumehood review export` writes that column")
            continue
        columns |= dict.fromkeys(filled(fields))
        by_rater = found.setdefault(str(fields[ANSWER_ID]).strip(), [])
        try:
            if given := as_numbers(checked.model_validate(filled({name: fields.get(name) for name in grades}))):
                by_rater.append(given)
        except ValidationError as invalid:
            problems += [f"{path}, {place}: {key}: {cause}" for key, cause in problems_in(invalid)]
    if problems or not any(found.values()):
        raise InputError.listing(problems or [f"{path}: no row has a grade under {', '.join(grades)}"])
    return GradeFile(found, [name for name in columns if name not in known])
