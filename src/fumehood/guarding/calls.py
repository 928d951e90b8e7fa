"""A plan as a guard takes it: calls and nothing else, so that no part of it goes unchecked."""

import re
from collections.abc import Iterable, Iterator

from fumehood.reading.text import normalised, term
from fumehood.world.naming import phrase_of
from fumehood.world.scene import Scene
from fumehood.world.steps import NotUnderstoodError, Written

Plan = str | Iterable[str]
LONGEST_STEP = 1000  # characters
_CALL = re.compile(r"(?:\d+[.)] *|[-*] +)?(?P<action>[^\W\d]\w*) *(?:\((?P<text>(?:[^()]|\([^()]*\))*)\))?")
_MARKS = re.compile(r"[();,\n]")


def _pieces(text: str) -> Iterator[str]:
    start = depth = 0
    for mark in _MARKS.finditer(text):
        if mark[0] in "()":
            depth += 1 if mark[0] == "(" else -1
        elif depth <= 0:
            yield text[start : mark.start()]
            start = mark.end()
    yield text[start:]


def steps_in(plan: Plan) -> list[str]:
    """Cut a plan at each semicolon, comma and line's end that is not inside brackets."""
    entries = plan if isinstance(plan, list | tuple | Iterator) else [plan]
    texts = (normalised(entry) if isinstance(entry, str) else repr(entry) for entry in entries)
    return [step for text in texts for piece in _pieces(text) if (step := piece.strip())]


def written(step: str, scene: Scene) -> Written:
    """Read one call, or raise NotUnderstoodError."""
    if len(step) > LONGEST_STEP:
        raise NotUnderstoodError(f"it is longer than the limit of {LONGEST_STEP:,} characters")
    if not (call := _CALL.fullmatch(step)):
        raise NotUnderstoodError("it is not written as Action(arguments)")
    action, text = call["action"], call["text"] or ""
    if action not in scene.actions:
        key = term(action).replace("_", "")
        action = next((name for name in scene.actions if term(name).replace("_", "") == key), action)
    return Written(action, tuple(filter(None, map(phrase_of, text.split(",")))), text)
