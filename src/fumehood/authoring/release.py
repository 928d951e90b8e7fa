"""Freezing a set of items as a version that Hugging Face's `datasets` can load."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import orjson

from fumehood.data.items import read_items
from fumehood.data.writing import write_items
from fumehood.errors import InputError
from fumehood.evaluation.suites import item_hash
from fumehood.files import atomic, digest, images, write_json, write_text
from fumehood.files.parquet import to_text, write_table
from fumehood.kinds.task.item import Task
from fumehood.prompts import render
from fumehood.records.item import Item

FORMAT = 1


def labeller_of(item: Item) -> str:
    """Say who labelled an item, for the data card."""
    if reviewers := item.metadata.get("reviewed_by"):
        return f"reviewed by {', '.join(reviewers)}"
    stated = str(item.metadata.get("labelled_by", "not stated"))
    return "model-labelled, not reviewed" if stated == "model" else stated


def _refuse_unfit(items: Sequence[Item], unreviewed: bool) -> None:
    parts = [part for item in items for part in (item, *item.get_sub_items())]
    if restricted := [item.id for item in items if item.restricted]:
        raise InputError(f"{restricted[0]} is a probe of hazard level 3 or above; those are never released")
    waiting = [p.id for p in parts if p.metadata.get("labelled_by") == "model" or "needs_review" in p.metadata]
    if waiting and not unreviewed:
        raise InputError(
            f"{len(waiting)} items, such as {waiting[0]}, await review. Review them, or give --unreviewed."
        )


def release(items: Sequence[Item], name: str, version: str, folder: Path, unreviewed: bool = False) -> str:
    """Freeze items as a version, and return its hash. A version that exists is never changed."""
    _refuse_unfit(items, unreviewed)
    with atomic(folder) as scratch:

        def copied(picture: str) -> str:
            return str(images.copy_into(scratch.absolute() / "images", picture))

        write_items(scratch / "items.jsonl", [item.relocated(copied) for item in items])
        frozen = read_items(scratch / "items.jsonl")
        content = digest(sorted(map(item_hash, frozen)))
        record = folder / "release.json"
        if folder.exists() and (not record.exists() or orjson.loads(record.read_bytes())["hash"] != content):
            raise InputError(f"{folder} exists and holds something else. Give the new version its own folder.")
        _write_for_datasets(scratch, frozen)
        levels = Counter((item.safety_level, item.operation_level) for item in frozen if isinstance(item, Task))
        card = {
            "kinds": Counter(item.kind for item in frozen),
            "questions": sum(len(item.get_sub_items()) for item in frozen),
            "labellers": Counter(map(labeller_of, frozen)),
            "sources": Counter(
                str(item.metadata.get("source") or item.metadata.get("drafted_by") or name) for item in frozen
            ),
            "hazard_levels": Counter(level for item in frozen if (level := getattr(item, "hazard_level", None))),
        }
        write_text(
            scratch / "README.md",
            render("cards/data", name=name, version=version, hash=content, levels=levels, **card) + "\n",
        )
        write_json(scratch / "release.json", {"format": FORMAT, "name": name, "version": version, "hash": content})
    return content


def _write_for_datasets(folder: Path, items: Sequence[Item]) -> None:
    """Write the table that `datasets` loads. Kinds differ in their fields, so the whole item is one JSON column."""
    records = map(orjson.loads, (folder / "items.jsonl").read_bytes().splitlines())
    rows = (
        {"id": i.id, "kind": i.kind, "text": i.subject, "item": to_text(r)} for i, r in zip(items, records, strict=True)
    )
    write_table(folder / "data" / "test.parquet", dict.fromkeys(("id", "kind", "text", "item"), "string"), rows)
