"""The pipeline's section on where a vision model looked."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from fumehood.blocks.figures import Block, Gallery, Section
from fumehood.blocks.tables import Table
from fumehood.report.browser import thumbnail

_NOTE = "Share of attention over share of area, so 1 is an even gaze. Attention shows where a model looked, not why."


class AttentionMaps(NamedTuple):
    """Holds the attention maps of one item."""

    title: str
    views: Mapping[str, tuple[Path, float]]  # each view's picture, and its share of the attention
    density: Mapping[str, float]  # by class of object


def attention_section(model: str, items: Sequence[AttentionMaps]) -> Section:
    """Show each item's maps, and how densely attention falls on each class of object."""
    table = Table("Attention per unit area", ["Objects", "Items", "Mean"], note=_NOTE)
    for objects in dict.fromkeys(objects for item in items for objects in item.density):
        found = [item.density[objects] for item in items if objects in item.density]
        table.add(objects, len(found), f"{fmean(found):.2f}")
    blocks: list[Block] = [] if table.is_empty else [table]
    for item in items:
        shown = [
            (f"{view}: {share:.0%} of attention", thumbnail(str(file))) for view, (file, share) in item.views.items()
        ]
        blocks.append(Gallery(item.title, shown))
    return Section(f"Where {model} looked", blocks)
