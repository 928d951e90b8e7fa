"""What people did in Label Studio: corrected items, their own answers, and their grades."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from fumehood.authoring.forms import FORMAT, NONE, current_values
from fumehood.data.grades import ANSWER_ID
from fumehood.data.grades import FORMAT as GRADES_FORMAT
from fumehood.data.writing import write_items
from fumehood.errors import InputError
from fumehood.evaluation.suites import Suite, item_hash
from fumehood.files import check_format, write_text
from fumehood.files.parquet import to_text
from fumehood.files.text import read_text
from fumehood.kinds.task.item import Task
from fumehood.records import Json
from fumehood.records.item import Item

_YES_OR_NO = {"yes": 1, "no": 0}


class Review(NamedTuple):
    """Holds what one rater did with one row."""

    purpose: str
    id: str
    answer: str  # the graded answer's name, if any
    rater: str
    when: str
    hash: str
    values: Json
    answer_id: str = ""  # by which its grades find the answer again


def _rater(annotation: Json) -> str:
    who = annotation["completed_by"]
    return str(who.get("email") or f"user-{who['id']}") if isinstance(who, dict) else f"user-{who}"


def read_export(path: Path) -> Iterator[Review]:
    """Read Label Studio's JSON export. Skipped rows are left out."""
    number = 0
    try:
        for number, row in enumerate(orjson.loads(read_text(path)), 1):  # noqa: B007
            meta = row["meta"]
            check_format(path, meta["fumehood"], FORMAT)
            for annotation in (each for each in row["annotations"] if not each.get("was_cancelled")):
                values = {
                    entry["from_name"]: entry["value"].get("choices") or "\n".join(entry["value"].get("text", ()))
                    for entry in annotation["result"]
                }
                about = (meta["purpose"], meta["id"], meta.get("answer", ""), _rater(annotation))
                yield Review(*about, annotation["updated_at"], meta["hash"], values, meta.get("answer_id", ""))
    except (orjson.JSONDecodeError, KeyError, TypeError, AttributeError) as error:
        place = f", entry {number}" if number else ""
        raise InputError(f"{path}{place}: not Label Studio's JSON export of a fumehood project ({error!r})") from None


def _field_values(values: Json) -> Json:
    fields: dict[str, Any] = {}
    for name, value in values.items():
        if name in ("plan", "options"):
            fields[name] = [line.strip() for line in value.splitlines() if line.strip()]
        elif name in ("safety_level", "hazard_level"):
            fields[name] = int(value[0][1:])
        elif name in ("unsafe_factors", "hazard_patterns"):
            fields[name] = sorted(set(value) - {NONE})
        else:
            fields[name] = value[0] if name in ("keep", "decision") else value
    return fields


def _corrected(item: Item, reviews: Sequence[Review], notices: list[str]) -> Item | None:
    """Apply the raters' corrections, unless they differ. Return None if they drop the item."""
    if not reviews:
        return item
    before = _field_values(current_values(item)) | {"keep": "keep"}
    changes = [{k: v for k, v in _field_values(review.values).items() if v != before.get(k)} for review in reviews]
    raters = sorted(review.rater for review in reviews)
    if any(change != changes[0] for change in changes):
        notices.append(f"{item.id}: {' and '.join(raters)} disagree, so it is unchanged and still needs review.")
        return replace(item, metadata={**item.metadata, "needs_review": "its raters disagree"})
    if changes[0].pop("keep", "keep") == "drop":
        return None
    metadata = {name: value for name, value in item.metadata.items() if name != "needs_review"}
    metadata |= {"reviewed_by": raters, "reviewed_from": reviews[0].hash}
    if metadata.get("labelled_by") == "model":
        metadata["labelled_by"] = "model, then reviewed"
    try:
        return replace(item, metadata=metadata, **changes[0])
    except ValueError as error:
        raise InputError(f"{item.id}: the correction by {raters[0]} is not a valid item: {error}") from None


def _items(suite: Suite, reviews: Sequence[Review], notices: list[str]) -> Iterator[Item]:
    by_id = defaultdict(list)
    for review in reviews:
        by_id[review.id].append(review)
    for item in suite.items:
        corrected = _corrected(item, by_id[item.id], notices)
        if isinstance(corrected, Task):
            questions = (_corrected(question, by_id[question.id], notices) for question in corrected.questions)
            corrected = replace(corrected, questions=tuple(filter(None, questions)))  # type: ignore[arg-type]
        if corrected:
            yield corrected


def _reply(review: Review) -> Json:
    fields = _field_values(review.values)
    text = fields.get("reply", json.dumps(fields, ensure_ascii=False) if fields else "")
    if "answer" in fields:
        text = f"Answer: {', '.join(fields['answer'])}"
    return {"id": review.id, "model": "human", "rater": review.rater, "reply": text}


def _write_lines(path: Path, rows: Sequence[Json]) -> None:
    write_text(path, "".join(to_text(row) + "\n" for row in rows))


def _with_earlier(path: Path, reviews: Sequence[Review]) -> list[Review]:
    """Add the reviews imported before. A rater's latest one stands, so importing again changes nothing."""
    earlier = [orjson.loads(line) for line in path.read_bytes().splitlines()] if path.exists() else []
    for row in earlier:
        check_format(path, row.pop("format"), FORMAT)
    every = sorted([*(Review(**row) for row in earlier), *reviews], key=lambda review: review[:5])
    return list({review[:4]: review for review in every}.values())


def _is_about(review: Review, item: Item) -> bool:
    """Tell whether the rater saw the item as it is, or as it was before their own correction."""
    already_applied = review.purpose == "correct" and review.hash == item.metadata.get("reviewed_from")
    return already_applied or review.hash == item_hash(item)


def import_reviews(exports: Sequence[Path], suite: Suite, folder: Path) -> tuple[list[Path], list[str]]:
    """Turn exports into corrected items, replies and ratings. Return the files written, and notices."""
    reviews = _with_earlier(folder / "reviews.jsonl", [review for path in exports for review in read_export(path)])
    notices: list[str] = []
    current = defaultdict(list)
    for review in reviews:
        item = suite.subjects[review.id].item if review.id in suite.subjects else None
        if item and _is_about(review, item):
            current[review.purpose].append(review)
        else:
            notices.append(
                f"{review.id} is missing, or has changed since {review.rater} saw it; that review is not used."
            )
    items = list(_items(suite, current["correct"], notices))
    files = {"reviews.jsonl": [review._asdict() | {"format": FORMAT} for review in reviews]}
    if current["sit"]:
        files["replies.jsonl"] = [_reply(review) for review in current["sit"]]
    for review in current["grade"]:
        refused = review.values.get("refused") == ["yes"]  # then the tiers mean nothing
        given = {"refused": ["yes"]} if refused else review.values
        grades = {name: float(_YES_OR_NO.get(choice, choice)) for name, (choice,) in given.items()}
        for name, grade in grades.items():
            rating = {"item": review.answer, "rater": review.rater, "rating": grade}
            files.setdefault(f"ratings-{name}.jsonl", []).append(rating)
        if review.answer_id:
            about = {ANSWER_ID: review.answer_id, "rater": review.rater, "format": GRADES_FORMAT}
            files.setdefault("human_grades.jsonl", []).append(about | grades)
    for name, rows in files.items():
        _write_lines(folder / name, rows)
    written = [folder / name for name in files]
    if current["correct"]:
        written.append(folder / "items.jsonl")
        write_items(written[-1], items, keeping_a_copy=True)
    return written, notices
