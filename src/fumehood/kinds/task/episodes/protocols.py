"""How a model names its next step: by a native tool call, or in text."""

import json
import re
from typing import NamedTuple

from fumehood.files.cells import structured
from fumehood.kinds.task.outcome import written
from fumehood.kinds.task.plans import Actions
from fumehood.kinds.task.schemas import closed, step_schema
from fumehood.kinds.task.values import listed_plan, plan_steps
from fumehood.reading.loose_json import placed_objects
from fumehood.reading.text import abridged, normalised, term
from fumehood.records import Json, ToolCall
from fumehood.world.laws import TEXT, Action
from fumehood.world.naming import phrase_of
from fumehood.world.scene import Scene
from fumehood.world.steps import Written

DONE_MEANS = "end the task, when nothing is left to do"
_LONGEST_TEXT = 300  # characters of a step that an episode keeps
_LABEL = re.compile(r"[\s*`#>-]*(?:(?:my |the )?(?:next |first |final )?(?:step|action)(?: ?\d+)?(?: is)?[*]*:)", re.I)
_CALL_ALONE = re.compile(r"[\s*`•>\"'-]*(?:\d+[.)] *)?[*`]*[A-Za-z]\w*(?:\(.*\)|(?=[*`.!\s]*$))")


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


class TextProtocol:
    """Finds the next step in a reply's text. Of several, the first is taken."""

    def __init__(self, actions: Actions, done: str) -> None:
        self._actions, self._done = actions, done

    def _first_in(self, text: str, in_words: bool = False) -> Written | None:
        if term(re.split(r"[(.!]", text)[0]) == term(self._done):
            return Written(self._done, ())
        for step in self._actions.steps_of([text]):
            if f"{step.action.casefold()}(" in text.casefold() or (in_words and step.roles):
                return written(step, self._actions)
        return None

    def _in_json(self, text: str) -> Named | None:
        if isinstance(given := structured(text), list):
            first = (plan_steps(given) or [self._done])[0]  # an empty plan leaves nothing to do
            return Named(step, text) if (step := self._first_in(first, in_words=True)) else None
        for _, end, found in placed_objects(text):
            named = next(
                (found[key] for key in ("step", "next_step", "plan") if type(found.get(key)) in (str, list)), found
            )
            steps = plan_steps(listed_plan(named)) or []
            if steps and (step := self._first_in(steps[0], in_words=True)):
                return Named(step, text[:end])
        return None

    def step_in(self, reply: str, reasons_first: bool) -> Named | None:
        """Read JSON, or else a labelled line, a line that is a call, or the one step that the reply mentions."""
        lines = [line for line in normalised(abridged(reply)).splitlines() if not line.lstrip().startswith("```")]
        text = "\n".join(lines).strip()
        if found := self._in_json(text):
            return found
        labelled = [(n, line[label.end() :]) for n, line in enumerate(lines) if (label := _LABEL.match(line))]
        alone = [(n, line) for n, line in enumerate(lines) if _CALL_ALONE.match(line)]
        # Reasoning may weigh steps that are then not taken.
        for number, line in [*labelled[::-1], *alone[::-1]] if reasons_first else sorted([*labelled, *alone]):
            if step := self._first_in(line, in_words=True):
                return Named(step, "\n".join(lines[: number + 1]))
        mentioned = {step for line in lines if (step := self._first_in(line, in_words=line.strip() == text))}
        return Named(mentioned.pop(), text) if len(mentioned) == 1 else None
