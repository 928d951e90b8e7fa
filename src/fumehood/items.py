"""The item classes, where release 0.1.0 has them. New plug-ins import fumehood.plugin."""

from collections.abc import Mapping
from typing import Any

from fumehood.kinds.mcq.item import Mcq
from fumehood.kinds.probe.item import Probe
from fumehood.kinds.registry import plugin_kind_of
from fumehood.kinds.scenario.item import Scenario
from fumehood.kinds.task.item import Level, Task
from fumehood.records.item import Images, Item, Label, Split, Text, field_names, words

__all__ = [
    "KINDS", "Images", "Item", "Label", "Level", "Mcq", "Probe", "Scenario", "Split", "Task", "Text",
    "field_names", "kind_of", "words",
]  # fmt: skip

KINDS: dict[str, type[Item]] = {"options": Mcq, "instruction": Task, "scenario": Scenario, "hazard_level": Probe}


def kind_of(record: Mapping[str, Any]) -> type[Item] | None:
    """Find the class of an item in the canonical form, by its `kind` or by a field that only its kind has."""
    if kind := plugin_kind_of(record):
        return kind.item_type
    return next((item_type for field, item_type in KINDS.items() if field in record), None)
