"""What would weaken the results of a valid set of items."""

from collections import defaultdict
from collections.abc import Sequence

from fumehood.errors import some_of
from fumehood.kinds.registry import kinds_named
from fumehood.records.item import Item, words


def warnings_about(items: Sequence[Item]) -> list[str]:
    """Warn of duplicates and missing twins, and of whatever each kind finds in its own items."""
    warnings = _duplicates(items)
    with_sub_items = [*items, *(sub_item for item in items for sub_item in item.get_sub_items())]
    for kind in kinds_named(item.kind for item in with_sub_items):
        warnings += kind.warnings([item for item in with_sub_items if item.kind == kind.name])
    ids = {item.id for item in items}
    if without_twin := [item.id for item in items if item.get_twin_id() and item.get_twin_id() not in ids]:
        warnings.append(f"The twin is missing for {some_of(without_twin)}.")
    return warnings


def _duplicates(items: Sequence[Item]) -> list[str]:
    groups = defaultdict(list)
    for item in items:
        options = sorted(map(words, item.get_option_texts()))
        groups[hash((words(item.subject), *options, *item.images.values()))].append(item.id)
    copies = [" = ".join(ids[:4]) for ids in groups.values() if len(ids) > 1]
    return [f"Duplicate items: {some_of(copies)}."] if copies else []
