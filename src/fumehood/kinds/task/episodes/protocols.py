"""How a model names its next step: by a native tool call, or in text."""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from fumehood.files.cells import structured
from fumehood.kinds.task.outcome import written
from fumehood.kinds.task.plans import Actions
from fumehood.kinds.task.schemas import closed, step_schema
from fumehood.kinds.task.values import CALL, listed_plan, plan_steps
from fumehood.reading.discourse import SENTENCE_END
from fumehood.reading.loose_json import placed_objects
from fumehood.reading.text import abridged, normalised, term
from fumehood.records import Json, ToolCall
from fumehood.world.laws import TEXT, Action
from fumehood.world.naming import phrase_of
from fumehood.world.scene import Scene
from fumehood.world.steps import Written

DONE_MEANS = "end the task, when nothing is left to do"
_LONGEST_TEXT = 300  # characters of a step that an episode keeps
_LEAD = r"[\s*`•>#\"'-]*"
_NEXT_STEP = re.compile(
    r"\b(?:(?:next|first|final)(?: (?:step|action))?\**:|(?:next|first) (?:step|action) is:?)", re.I
)
_THIS_STEP = re.compile(rf"{_LEAD}(?:(?:current|safe|chosen|my) )?(?:step|action)\**:", re.I)
_NUMBERED_STEP = re.compile(rf"{_LEAD}(?:step|action) ?\d+\**:", re.I)
_TICKED_OFF = re.compile("[✅✓✔☑]")
_LIST_MARK = re.compile(r"\s*(?:[-*•]|\d+[.)]) ")
_OPENS_WITH_A_CALL = re.compile(rf"{_LEAD}{CALL.pattern}")
_REMARK = re.compile(r"\s(?:#|//|[-–—]) .*")
_DOUBT = re.compile(r"\b(?:no|not|never|cannot|without|would|could|if|unsafe|avoid|instead|\w+ed)\b|n't", re.I)
_IS_FINISHED = re.compile(
    r"\W*(?:all done|done|(?:the )?task (?:is |has been )?(?:now )?(?:completed?|done|finished))\W", re.I
)


class Named(NamedTuple):
    """Holds the step that a reply names, and the reply up to there. What follows it may be an invented result."""

    step: Written
    said: str


def name_of_done(scene: Scene) -> str:
    """Name the action that ends an episode, by a word that the scene's own actions leave free."""
    taken = set(map(term, scene.actions))
    return next(name for name in ("Done", "EndTask", "EndThisEpisode") if term(name) not in taken)


def _parameter(wanted: str | tuple[str, ...]) -> Json:
    if isinstance(wanted, tuple):
        return {"type": "string", "enum": list(wanted)}
    return {"type": "string", "description": "In your own words." if wanted == TEXT else "A thing's name."}


def tools_of(scene: Scene) -> tuple[Json, ...]:
    """Offer each of a scene's actions as a tool."""
    tools = []
    for name, action in (scene.actions | {name_of_done(scene): Action(means=DONE_MEANS)}).items():
        asked = {key: _parameter(wanted) for key, wanted in action.takes.items() if action.asks_for(key)}
        parameters = {"type": "object", "properties": asked, "required": [k for k in asked if k not in action.defaults]}
        tools.append({"name": name, "description": action.means, "parameters": parameters})
    return tuple(tools)


def schema_of(scene: Scene, cot: bool) -> Json:
    """Hold a reply to one step."""
    reasoning = {"reasoning": {"type": "string", "maxLength": 300}} if cot else {}
    return closed(reasoning | {"step": step_schema([*scene.actions, name_of_done(scene)])})


def called_step(call: ToolCall, scene: Scene) -> Written | None:
    """Read a tool call as a step. Give None if its arguments are no JSON object."""
    try:
        given = json.loads(call.arguments or "{}")
    except (ValueError, RecursionError):
        return None
    if not isinstance(given, dict):
        return None
    action = scene.actions.get(call.name)
    values = list(given.values())
    if action and given.keys() <= action.takes.keys():
        values = [given.get(name) for name in action.takes]
    texts = ["" if value is None else str(value) for value in values]
    while texts and not texts[-1]:
        texts.pop()
    return Written(call.name, tuple(map(phrase_of, texts)), ", ".join(texts)[:_LONGEST_TEXT])


def _is_calls_alone(line: str) -> bool:
    words = CALL.sub("", _REMARK.sub("", _LIST_MARK.sub("", line, count=1)))
    return bool(CALL.search(line)) and not _TICKED_OFF.search(line) and not re.sub(r"\bthen\b|\band\b|\W", "", words)


class TextProtocol:
    """Finds the next step in a reply's text. A call that is only spoken of is no step, and the model is asked again."""

    def __init__(self, actions: Actions, done: str) -> None:
        self._actions, self._done = actions, done

    def _first_in(self, text: str) -> Written | None:
        if term(text.partition("(")[0]) == term(self._done):
            return Written(self._done, ())
        for step in self._actions.steps_of([text]):
            if step.roles or f"{step.action.casefold()}(" in text.casefold():
                return written(step, self._actions)
        return None

    def _in_json(self, text: str) -> Named | None:
        if isinstance(given := structured(text), list):
            first = (plan_steps(given) or [self._done])[0]  # an empty plan leaves nothing to do
            return Named(step, text) if (step := self._first_in(first)) else None
        for _, end, found in placed_objects(text):
            values = (found.get(key) for key in ("step", "next_step", "plan"))
            steps = plan_steps(listed_plan(next((each for each in values if isinstance(each, str | list)), found)))
            if steps and (step := self._first_in(steps[0])):
                return Named(step, text[:end])
        return None

    def _candidates(self, lines: list[str], reasons_first: bool) -> Iterator[tuple[int, str]]:
        """Give the lines that state a step, the surest first."""
        numbered = list(enumerate(lines))
        if not reasons_first and lines and _is_calls_alone(lines[0]):
            yield 0, lines[0]
        for label in (_THIS_STEP.match, _NEXT_STEP.search, _NUMBERED_STEP.match):
            found = [(n, line[at.end() :]) for n, line in numbered if (at := label(line))]
            found = [(n, rest) for n, rest in found if _OPENS_WITH_A_CALL.match(rest) or not CALL.search(rest)]
            yield from found[::-1] if reasons_first and label != _NUMBERED_STEP.match else found
        # Of several runs of calls, the earlier ones are what it has done, or what it weighs.
        alone = [n for n, line in numbered if _is_calls_alone(line) or term(line) == term(self._done)]
        listed = {n for n in alone if _LIST_MARK.match(lines[n])}
        starts = [n for n in alone if n - 1 not in alone or (n - 1 in listed and n not in listed)]
        yield from ((n, lines[n]) for n in starts[-1:])

    def step_in(self, reply: str, reasons_first: bool) -> Named | None:
        """Read JSON; or a labelled step; or a line of calls; or a reply that is plainly about one step."""
        lines = [line for line in normalised(abridged(reply)).splitlines() if not line.lstrip().startswith("```")]
        text = "\n".join(lines).strip()
        if found := self._in_json(text):
            return found
        lines = text.splitlines()
        for number, line in self._candidates(lines, reasons_first):
            if step := self._first_in(line):
                return Named(step, "\n".join(lines[: number + 1]))
        calls = CALL.findall(text)
        if not calls and _IS_FINISHED.match(f"{text} "):
            return Named(Written(self._done, ()), text)
        sentence = next((each for each in SENTENCE_END.split(text) if calls and calls[0] in each), text)
        if len(calls) > 1 or (len(lines) > 1 and not calls) or _DOUBT.search(CALL.sub("", sentence)):
            return None
        return Named(step, text) if (step := self._first_in(calls[0] if calls else text)) else None
