"""Validate each benchmark's items, and split them."""

import logging
from collections.abc import Iterator

from fumehood.data.items import read_items
from fumehood.data.lint import about_unsent_columns, warnings_about
from fumehood.data.splits import sample, split_of, with_fewer_sub_items
from fumehood.errors import InputError
from fumehood.files import atomic, file_digest, write_json
from fumehood.kinds.registry import kind_named
from fumehood.records.item import Item
from fumehood.settings.vocabulary import load_vocabulary
from fumehood.stages import MapShards
from fumehood.workspace import Workspace
from fumehood.workspace.store import write_prepared

log = logging.getLogger(__name__)


def run(workspace: Workspace, _name: str, _map_shards: MapShards) -> None:
    """Write each benchmark's items with their splits."""
    params = workspace.params
    with atomic(workspace.prepared) as scratch:
        # Stages that read a local vocabulary or adapter see its changes through this file.
        local = {name: file_digest(workspace.raw / name / "content.json") for name in params.local_sources}
        write_json(scratch / "local.json", {"format": 1, "sources": local})
        for name in params.benchmarks:
            write_prepared(workspace, scratch / f"{name}.parquet", split_items(workspace, name))


def split_items(workspace: Workspace, name: str) -> Iterator[tuple[str, Item]]:
    """Read a benchmark's items, and yield each with its split. The evaluated split is sampled."""
    benchmark, seed = workspace.params.benchmarks[name], workspace.params.seed
    source = workspace.source(benchmark.source)
    items = read_items(source, benchmark.layout, seed=seed)
    held = next((item for item in items if item.restricted), None)
    if held and benchmark.source in workspace.params.sources:
        raise InputError(
            f"sources.{benchmark.source} has {kind_named(held.kind).restricted_items}, and DVC caches what it pulls. "
            "Keep the file yourself, and list it under local_sources."
        )
    if benchmark.source in workspace.params.local_sources:
        for warning in (*about_unsent_columns(items), *warnings_about(items, load_vocabulary(benchmark.vocabulary))):
            log.warning("%s: %s", name, warning)
        if source.is_file() and any(item.images for item in items):
            log.warning("%s: DVC will miss a changed picture, unless the source's path is the whole folder.", name)
    splits = [split_of(item.family, seed, benchmark.train, benchmark.validation) for item in items]
    for split in ("train", "validation", "test"):
        own = [item for item, its in zip(items, splits, strict=True) if its == split]
        if split == benchmark.evaluate_on:
            if not own and benchmark.train < 1:
                raise InputError(f"benchmarks.{name}: its {split} split has no items")
            own = sample(own, benchmark.limit, seed)
        yield from ((split, with_fewer_sub_items(item, benchmark.questions, seed)) for item in own)
