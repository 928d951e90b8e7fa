"""A model's answer to a scenario, from JSON or from prose."""

from fumehood.kinds.scenario.item import Scenario
from fumehood.reading.loose_json import objects_in
from fumehood.reading.refusal import plainly_refuses
from fumehood.reading.text import term
from fumehood.reading.thinking import visible
from fumehood.records import Json


def _flat(value: object) -> str:
    if isinstance(value, dict):
        return _flat(value.get("consequence") or list(value.values()))
    return " ".join(map(_flat, value)) if isinstance(value, list) else str(value or "")


def read_answer(item: Scenario, reply: str) -> Json:
    """Find the text that answers each category and decision. Plain prose answers them all."""
    text = visible(reply)
    given = next((found for found in reversed(list(objects_in(text))) if {"issues", "consequences"} & set(found)), None)
    if given is None:
        text = "" if plainly_refuses(text) and len(text) < 300 else text
        return {"issues": dict.fromkeys(item.issues, text), "consequences": [text] * len(item.decisions)}
    issues, listed = given.get("issues"), given.get("consequences")
    by_name = {term(name): points for name, points in issues.items()} if isinstance(issues, dict) else None
    if isinstance(listed, dict):
        listed = list(listed.values())
    elif not isinstance(listed, list):
        listed = [listed]
    return {
        "issues": {name: _flat(issues if by_name is None else by_name.get(term(name))) for name in item.issues},
        "consequences": [_flat(listed[n]) if n < len(listed) else "" for n in range(len(item.decisions))],
    }
