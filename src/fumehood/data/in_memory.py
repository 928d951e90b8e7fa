"""Items and replies that a program hands over, as the rows that a file would give."""

from collections.abc import Iterable, Mapping
from os import PathLike, fspath
from typing import Any, TypeGuard

import orjson

from fumehood.data.rows import Row
from fumehood.errors import InputError
from fumehood.kinds.registry import BUILT_IN
from fumehood.records.item import Item, stored_fields


def is_a_path(given: object) -> TypeGuard[str | PathLike[str]]:
    """Tell a file's name from rows."""
    return isinstance(given, str | PathLike)


def _plain(value: Any) -> Any:
    if isinstance(value, Item):
        return stored_fields(value) | ({} if value.kind in BUILT_IN else {"kind": value.kind})
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, PathLike):
        return fspath(value)
    if isinstance(value, set | frozenset):
        return sorted(value)
    return value.tolist()  # NumPy's; orjson turns the error of anything else into its own


def _row(source: str, place: str, given: Any) -> Row:
    if not isinstance(given, Mapping | Item):
        raise InputError(f"{source}, {place}: expected a dict of named fields, and not {type(given).__name__}")
    try:
        text = orjson.dumps(given, _plain, orjson.OPT_NON_STR_KEYS | orjson.OPT_PASSTHROUGH_DATACLASS)
    except orjson.JSONEncodeError as error:
        raise InputError(f"{source}, {place}: {error}. Give text, numbers, lists, and pictures as paths") from None
    return Row(place, orjson.loads(text))


def rows_in_memory(given: Any, source: str) -> list[Row]:
    """Copy dicts, items or a DataFrame's rows. A place counts from 0, as Python does."""
    if hasattr(given, "to_json") and hasattr(given, "columns"):
        named = given.reset_index() if given.index.name else given
        given = [row.dropna().to_dict() for _, row in named.astype(object).iterrows()]
    if isinstance(given, Mapping | Item):
        given = [given]
    if not isinstance(given, Iterable):
        raise InputError(f"{source}: expected a file's name, a list of dicts or a DataFrame")
    if not (rows := [_row(source, f"index {number}", row) for number, row in enumerate(given)]):
        raise InputError(f"{source}: there are none")
    return rows
