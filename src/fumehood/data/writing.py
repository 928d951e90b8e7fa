"""Writing items in the canonical form."""

import os
from collections.abc import Sequence
from pathlib import Path

from fumehood.files import back_up, write_private, write_text
from fumehood.files.parquet import to_text
from fumehood.records import Json
from fumehood.records.item import Item, stored_fields


def portable(item: Item, folder: Path) -> Json:
    """Give the item's fields, with image paths relative to a file in `folder`."""
    fields = stored_fields(item.relocated(lambda path: os.path.relpath(path, folder)))
    if "group" in item.metadata and "group" not in fields:
        fields["group"] = item.metadata["group"]
    is_told_by_name = item.metadata.get("kind") == item.kind  # as a plug-in's items are
    return {"kind": item.kind, **fields} if is_told_by_name else fields


def write_items(path: Path, items: Sequence[Item], keeping_a_copy: bool = False) -> None:
    """Write a JSON Lines file, which only its owner can read if any item is restricted."""
    text = "".join(to_text(portable(item, path.parent.absolute())) + "\n" for item in items)
    if keeping_a_copy:
        back_up(path, unless=[text])
    if any(item.restricted for item in items):
        write_private(path, text.encode())
    else:
        write_text(path, text)
