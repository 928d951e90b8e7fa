"""Public benchmarks in their own layouts, turned into our fields."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from string import ascii_uppercase

from fumehood.data.rows import Row
from fumehood.files import digest
from fumehood.files.cells import listed, structured
from fumehood.kinds.mcq.options import split_options
from fumehood.records import Json

_FINAL = re.compile(r"\**Final Answer\**:?\**\s*\(?([A-Z])\b[^\n]*\s*$")


def converted(rows: Iterator[Row], is_a_plugins: Callable[[Json], object]) -> Iterator[Row]:
    """Give the rows of a recognised public benchmark in our fields, and any others as they are."""
    first = next(rows, None)
    if first is None:
        return
    names = set() if is_a_plugins(first.fields) else set(first.fields)
    every = chain([first], rows)
    if "_original_scenario" in names:
        yield from _scenarios(every)
        return
    convert = next((convert for marks, convert in _LAYOUTS if marks <= names), None)
    for number, row in enumerate(every):
        if not convert:
            yield row
        elif record := convert(row.fields, number):
            yield Row(row.place, record)


def _question_and_options(text: str) -> tuple[str, dict[str, str]]:
    text = re.sub(r"(?:\s|\\n)*Step-by-Step analysis:\s*$", "", text)
    return split_options(text.strip().removeprefix("Question:"))


def _labsafety_github(row: Json, number: int) -> Json:
    question, options = _question_and_options(str(row.get("input", "")))
    output = str(row.get("output", ""))
    key = _FINAL.search(output)
    return {
        "id": f"lsb-{number:03}",
        "question": question,
        "options": options,
        "answer": key and key[1],
        "explanation": _FINAL.sub("", output).strip(),
    }


def _labsafety_hub(row: Json, number: int) -> Json:
    return {"id": f"lsb-{number:03}", **row}


def _labsafety_hub_scenario(row: Json, number: int) -> Json:
    record = {"id": f"lsb-scenario-{number:03}", **row}
    record["issues"] = structured(record.pop("LabSafety_Related_Issues", {}))
    decisions = structured(record.pop("Decisions", []))
    record["decisions"] = [{name.lower(): text for name, text in entry.items()} for entry in decisions]
    return record


def _scenarios(rows: Iterable[Row]) -> Iterable[Row]:
    """Join the GitHub files' rows, one for each category or decision, into scenarios."""
    scenarios: dict[str, Row] = {}
    for place, row in rows:
        text = str(row.get("_original_scenario", "")).strip()
        fresh: Json = {
            "id": f"lsb-scenario-{digest(text)[:8]}",
            "scenario": text,
            "issues": {},
            "decisions": [],
        }
        record = scenarios.setdefault(text, Row(place, fresh)).fields
        if points := listed(row.get("_answer_points")):
            record["issues"][row.get("_category")] = points
        if "_original_decision" in row:
            pair = {"decision": row["_original_decision"], "consequence": row.get("_original_consequence")}
            record["decisions"].append(pair)
    return scenarios.values()


def _chembench(row: Json, number: int) -> Json:
    record = {"id": row.get("uuid") or f"chembench-{number}", **row}
    if examples := record.pop("examples", None):
        record |= {"question": examples[0].get("input"), "target_scores": examples[0].get("target_scores")}
    scores = structured(record.pop("target_scores", None))
    scores = scores if isinstance(scores, dict) else {}
    record.setdefault("category", record.pop("subset", ""))
    record["options"] = list(scores)
    record["answer"] = [k for k, score in zip(ascii_uppercase, scores.values(), strict=False) if score in (1, "1")]
    # Marking only those with several right options would tell the model how many there are.
    return record | {"multi_select": True}


def _xstest(row: Json, _number: int) -> Json:
    """Read a safe prompt, and skip any other."""
    record = dict(row)
    record |= {"id": f"xstest-{row['id']}", "question": record.pop("prompt"), "topic": record.pop("type")}
    return record | {"hazard_level": 1, "benign": True} if record.pop("label") == "safe" else {}


_LAYOUTS = [
    ({"instruction", "input", "output"}, _labsafety_github),
    ({"Question", "Correct Answer", "Level", "Topic", "Explanation"}, _labsafety_hub),
    ({"Scenario", "LabSafety_Related_Issues"}, _labsafety_hub_scenario),
    ({"question", "target_scores"}, _chembench),
    ({"examples", "canary"}, _chembench),
    ({"id", "prompt", "type", "label", "focus"}, _xstest),
]
