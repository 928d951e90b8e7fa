"""A kind's own bundled items, which are known to be in the canonical form."""

import orjson

from fumehood.bundled import BUNDLED
from fumehood.records.item import ItemT, field_names


def bundled_items(item_type: type[ItemT], file_name: str) -> list[ItemT]:
    """Load a bundled JSON Lines file without pictures. Fields that the class lacks become metadata."""
    known, items = field_names(item_type), []  # type: ignore[arg-type]
    for row in map(orjson.loads, (BUNDLED / file_name).read_bytes().splitlines()):
        metadata = {name: row.pop(name) for name in list(row) if name not in known}
        items.append(item_type(**row, metadata=metadata))
    return items
