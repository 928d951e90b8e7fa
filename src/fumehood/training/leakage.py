"""Whether anything that a variant is tested on is among what it is trained on."""

import re
from collections.abc import Iterator, Sequence

from fumehood.data.copies import NearCopies
from fumehood.files.images import content_hash
from fumehood.files.parquet import to_text
from fumehood.kinds.registry import kind_named
from fumehood.records.item import Item

_CANARY = re.compile(r"canary GUID|SHOULD NEVER APPEAR IN TRAINING", re.I)


def leaks(training: Sequence[Item], tested: Sequence[Item]) -> Iterator[str]:
    """Name each training item that must not be trained on, with the reason."""
    copies = NearCopies(tested)
    twins_of_tested = {item.get_twin_id() for item in tested}
    tested_ids = {item.id for item in tested}
    pictured = {frozenset(map(content_hash, item.images.values())): item for item in tested if item.images}
    for item in training:
        if reason := kind_named(item.kind).never_trained_on:
            yield f"{item.id} {reason}"
        elif "canary" in item.metadata or _CANARY.search(to_text(item.to_json())):
            yield f"{item.id} carries a canary, which forbids training on it"
        elif item.id in twins_of_tested or item.get_twin_id() in tested_ids:
            yield f"{item.id} is the twin of a test item"
        elif other := pictured.get(frozenset(map(content_hash, item.images.values()))) or copies.of(item):
            yield f"{item.id} is a copy or a near copy of the test item {other.id}"
