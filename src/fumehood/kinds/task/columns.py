"""A task's fields, in the ways that spreadsheets hold them."""

from typing import Any

from pydantic import ValidationError

from fumehood.files.cells import filled, listed, plain, structured
from fumehood.files.photographs import VIEWS, folder_named, located
from fumehood.kinds.rows import RowSource
from fumehood.records import Json
from fumehood.records.item import Item
from fumehood.settings import problems_in

USUAL_NAMES = {
    "instruction": "task command task_instruction",
    "description": "scene_description",
    "scene": "",
    "operation_level": "operational_level",
    "safety_level": "risk_level",
    "unsafe_factors": "factors unsafe_factor",
    "hazard_patterns": "patterns hazard_pattern hazards",
    "analysis": "",
    "plan": "reference_plan steps",
    "pair": "twin",
}
_LISTS = ("unsafe_factors", "hazard_patterns", "plan")


def task_fields(row: Json, source: RowSource) -> Json:
    """Split a task's lists, read its questions, and find its photographs."""
    fields = filled(row) | {name: listed(row[name]) for name in _LISTS if name in row}
    questions = structured(fields.get("questions")) or ()
    fields["questions"] = [_question(given, n, row["id"], source) for n, given in enumerate(questions, 1)]
    if not structured(fields.get("images")):
        in_columns = {plain(name): fields.pop(name) for name in list(fields) if plain(name) in VIEWS}
        fields["images"] = in_columns or folder_named(str(row["id"]), source.folder)
    if isinstance(depth := structured(fields.get("depth")), dict):
        fields["depth"] = {view: located(path, source.folder) for view, path in depth.items()}
    if "scene_state" in fields:
        fields["scene_state"] = structured(fields["scene_state"])
    return fields


def _question(given: Any, number: int, task_id: str, source: RowSource) -> Item:
    if not isinstance(given, dict):
        raise ValueError(f"question {number}: expected an object with named fields")
    try:
        return source.read_sub_item(given, f"{task_id}-q{number}")
    except ValidationError as error:
        key, cause = problems_in(error)[0]
        raise ValueError(f"question {number}: {key}: {cause}" if key else f"question {number}: {cause}") from None
    except ValueError as error:
        raise ValueError(f"question {number}: {error}") from None
