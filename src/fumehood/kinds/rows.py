"""What a kind makes of one row of a user's file."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from fumehood.records import Json
from fumehood.records.item import Item


class RowSource(NamedTuple):
    """Says where a row comes from, and reads rows that lie inside it."""

    folder: Path  # picture paths are relative to it
    nested: bool  # the row lies inside another item
    read_sub_item: Callable[[Json, str], Item]  # takes the fields, and the id to use if they have none


class Readings(NamedTuple):
    """Gives what one field means under each convention that fits it. The file's other rows choose among them."""

    field: str
    by_convention: Mapping[str, Any]
    rivals: tuple[str, ...] = ()  # conventions of which a file may use only one
    likeliest: str = ""  # the rival to take, where the rows rule neither out


class RowFields(NamedTuple):
    """Gives a row as an item's fields. Those that the item lacks become its metadata."""

    fields: Json
    readings: Readings | None = None
