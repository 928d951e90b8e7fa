"""Reading items from any supported file, with every problem reported at once."""

from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import ValidationError

from fumehood.data import published
from fumehood.data.item_columns import ItemColumns
from fumehood.data.rows import SUFFIXES, Row, read_rows
from fumehood.errors import InputError
from fumehood.files import images
from fumehood.files.cells import blank, listed, structured
from fumehood.files.photographs import pictures_in
from fumehood.kinds.base import Kind
from fumehood.kinds.registry import BUILT_IN
from fumehood.kinds.rows import Readings, RowSource
from fumehood.records import Json
from fumehood.records.item import Item, field_names
from fumehood.settings import Layout, problems_in

# By pydantic's name for the error.
_CELL_READERS = {"dict_type": structured} | dict.fromkeys(
    ("list_type", "tuple_type", "set_type", "sequence_str"), listed
)
_NO_KIND = (
    "the kind of item cannot be told: it needs a question with options and an answer, "
    "an instruction, a scenario, or a question with a hazard_level"
)


def items_file(path: Path) -> Path:
    """Find the file that a path means. A folder stands for its file named items, or for its only item file."""
    if not path.is_dir():
        return path
    files = sorted(file for file in path.iterdir() if file.suffix.lower() in SUFFIXES)
    found = [file for file in files if file.stem == "items"] or files
    if len(found) != 1:
        raise InputError(f"{path}: a folder must hold one item file, or one named items; it has {len(found)}")
    return found[0]


def read_items(path: Path, layout: Layout | None = None, defaults: Json | None = None) -> list[Item]:
    """Read and validate a file of items. `defaults` gives fields that its rows may lack."""
    return _Reader(items_file(path), layout or Layout(), defaults or {}).read()


class _Ambiguous(NamedTuple):
    position: int
    place: str
    readings: Readings


class _Reader:
    def __init__(self, path: Path, layout: Layout, defaults: Json) -> None:
        self.path, self.layout, self.defaults = path, layout, defaults
        self.folder = path.absolute().parent
        self.sources = {nested: RowSource(self.folder, nested, self._sub_item) for nested in (False, True)}
        self.columns = ItemColumns(layout.columns)
        self.problems: list[str] = []
        self.items: list[Item] = []
        self.places: dict[str, str] = {}
        self.conventions: dict[str, set[str]] = {}  # for each field, the ways to read it that fit every row so far
        self.ambiguous: list[_Ambiguous] = []

    def read(self) -> list[Item]:
        rows = read_rows(self.path, self.layout, self.columns.knows, self.problems)
        try:
            for number, row in enumerate(published.converted(rows, self.columns.plugin_kind), 1):
                causes = self._add(row, f"item-{number}")
                self.problems += [f"{self.path}, {row.place}: {cause}" for cause in causes]
        except (AttributeError, TypeError, KeyError) as error:
            raise InputError(f"{self.path}: it begins like a public benchmark, but a row differs ({error})") from error
        self._settle_ambiguous()
        if self.problems:
            raise InputError.listing(self.problems)
        if not self.items:
            raise InputError(f"{self.path}: it holds no items")
        return self.items

    def _add(self, row: Row, numbered_id: str) -> list[str]:
        """Add the row's item, and return what is wrong with it."""
        try:
            item, readings = self._item(row.fields, numbered_id, nested=False)
        except ValidationError as error:
            return [f"{key}: {cause}" if key else cause for key, cause in problems_in(error)]
        except ValueError as error:
            return [str(error)]
        if readings and len(set(readings.by_convention.values())) > 1:
            self.ambiguous.append(_Ambiguous(len(self.items), row.place, readings))
        self.items.append(item)
        pictures = [path for shown in (item, *item.get_sub_items()) for path in shown.images.values()]
        causes = [f"images: {problem}" for problem in map(images.problem_with, pictures) if problem]
        if self.places.setdefault(item.id, row.place) != row.place:
            causes.append(f"id: {item.id!r} is a duplicate of {self.places[item.id]}")
        return causes

    def _sub_item(self, given: Json, numbered_id: str) -> Item:
        return self._item(given, numbered_id, nested=True)[0]

    def _item(self, given: Json, numbered_id: str, nested: bool) -> tuple[Item, Readings | None]:
        plugin_kind = self.columns.plugin_kind(given)
        row = self.defaults | self.columns.renamed(given, plugin_kind)
        row["id"] = _id_of(row, numbered_id)
        kind = plugin_kind or _built_in_kind_of(row)
        fields, readings = kind.read_row(row, self.sources[nested])
        if readings:
            fitting = set(readings.by_convention)
            self.conventions[readings.field] = fitting & self.conventions.get(readings.field, fitting)
        if pictures := pictures_in(fields.pop("images", None), self.folder):
            fields["images"] = pictures
        return _item_of(kind.item_type, fields), readings

    def _settle_ambiguous(self) -> None:
        """Let the other rows decide, where a key such as "A" or "2" may be a letter, a position or a text."""
        for position, place, (field, by_convention) in self.ambiguous:
            fitting = {value for name, value in by_convention.items() if name in self.conventions[field]}
            if len(fitting) == 1:
                self.items[position] = replace(self.items[position], **{field: fitting.pop()})
                continue
            ways = " or ".join(f"{', '.join(value)} (as a {name})" for name, value in by_convention.items())
            self.problems.append(f"{self.path}, {place}: {field}: ambiguous, since it may mean {ways}")


def _id_of(row: Json, numbered_id: str) -> Any:
    given = row.get("id", numbered_id)
    if blank(given):
        raise ValueError("id: is empty")
    return int(given) if isinstance(given, float) and given.is_integer() else given


def _built_in_kind_of(row: Json) -> Kind[Any]:
    for kind in BUILT_IN.values():
        if kind.claims(row):
            return kind
    raise ValueError(_NO_KIND)


def _item_of(item_type: Any, fields: Json) -> Item:
    known = field_names(item_type)
    values = {name: value for name, value in fields.items() if name in known}
    metadata = structured(values.pop("metadata", {}))
    if not isinstance(metadata, dict):
        metadata = {"metadata": metadata}
    others = {name: value for name, value in fields.items() if name not in known and not isinstance(value, bytes)}
    if metadata or others:
        values["metadata"] = metadata | others
    try:
        return item_type(**values)
    except ValidationError as error:
        if not (parsed := _lists_in_text(error)):
            raise
    return item_type(**values | parsed)


def _lists_in_text(error: ValidationError) -> Json:
    """Parse the fields that failed for being text, as a spreadsheet holds a list or a mapping."""
    parsed = {}
    for problem in error.errors():
        read = _CELL_READERS.get(problem["type"])
        if read and len(problem["loc"]) == 1 and isinstance(problem["input"], str):
            parsed[str(problem["loc"][0])] = read(problem["input"])
    return parsed
