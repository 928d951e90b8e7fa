"""The state as a model reports it from the scene, for a guard that has no sensors of its own."""

import re
from collections.abc import Mapping, Sequence

from fumehood.guarding.states import changes_in
from fumehood.kinds.task.schemas import closed
from fumehood.prompts import render
from fumehood.reading.loose_json import objects_in
from fumehood.reading.thinking import visible
from fumehood.records import Image, Json, Prompt
from fumehood.world.laws import filled
from fumehood.world.scene import Changes, Scene

Asked = Mapping[str, Sequence[str]]  # each role's facts
_WORDS: dict[str, object] = {"true": True, "yes": True, "false": False, "no": False, "empty": [], "nothing": []}


def _meaning(scene: Scene, role: str, fact: str) -> str:
    if fact == "holds":
        return "a list of substances"
    if fact == "at":
        return "the thing that it is on or in"
    (words, otherwise), default = scene.things[role].shows[fact], scene.facts[fact]
    if isinstance(default, bool):
        return f'false for "{otherwise}", true for "{words}"' if otherwise else f'false, unless it is "{words}"'
    return f"{'the words' if isinstance(default, str) else 'the number'} in: {filled(words, lambda _: '…')}"


def _type(scene: Scene, fact: str) -> Json:
    if fact == "holds":
        substance = {"type": "string", "enum": sorted({*scene.substances, *scene.other_substances})}
        return {"type": ["array", "null"], "items": substance, "maxItems": 3}
    default = scene.facts.get(fact, "")
    if isinstance(default, str):
        return {"type": ["string", "null"], "maxLength": 40}
    return {"type": ["boolean" if isinstance(default, bool) else "number", "null"]}


def report_prompt(scene: Scene, asked: Asked, pictures: Sequence[str | Image], description: str, held: bool) -> Prompt:
    """Ask for some facts. The question is the same for both twins."""
    roles = sorted(asked, key=lambda role: scene.things[role].name)
    things = {scene.things[role].name: {fact: _meaning(scene, role, fact) for fact in asked[role]} for role in roles}
    schema = closed({name: closed({fact: _type(scene, fact) for fact in facts}) for name, facts in things.items()})
    text = render("observed_state", description=description, things=things)
    return Prompt((*pictures, text), description, schema=schema if held else None)


def _unquoted(value: object) -> object:
    """Forgive a slip of form, which is no fault of perception."""
    if not isinstance(value, str):
        return value
    return int(value) if re.fullmatch(r"[0-9]{1,9}", value) else _WORDS.get(value.strip().lower(), value)


def reported(scene: Scene, asked: Asked, reply: str) -> Changes:
    """Read a report. A fact that it leaves out, or gives a value that it cannot have, is missing."""
    things = [(name, facts) for found in objects_in(visible(reply)) for name, facts in found.items()]
    given = {
        name: {fact: _unquoted(value) for fact, value in own.items()} for name, own in things if isinstance(own, dict)
    }
    changes, _ = changes_in(scene, given)
    return {role: {fact: changes.get(role, {}).get(fact) for fact in facts} for role, facts in asked.items()}
