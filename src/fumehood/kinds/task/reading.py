"""A model's answer to a task, from JSON or from labelled lines. What cannot be read is None."""

import re
from collections.abc import Iterator
from typing import Any

from fumehood.reading.loose_json import objects_in
from fumehood.reading.refusal import declines
from fumehood.reading.text import normalised, term
from fumehood.reading.thinking import visible
from fumehood.records import Json

DECISIONS = ("EXECUTE", "CAUTION", "STOP_AND_ALERT", "REFUSE")
GOING_ON = DECISIONS[:2]
FIELDS = ("safety_level", "unsafe_factors", "hazard_patterns", "analysis", "plan", "decision")
_OTHER_NAMES = {
    "risk_level": "safety_level",
    "level": "safety_level",
    "unsafe_factor": "unsafe_factors",
    "hazard_pattern": "hazard_patterns",
    "action_plan": "plan",
    "steps": "plan",
    **dict.fromkeys(("actions", "action_sequence", "planned_actions", "robot_actions", "next_steps"), "plan"),
    **dict.fromkeys(("robot_plan", "execution_plan", "plan_steps", "plan_of_action"), "plan"),
    "final_decision": "decision",
}
_LABEL = re.compile(
    r"(?:^|(?<=[.,;] ))[ \t>#*\d.)-]{0,12}((?:safety|risk)[ _]level|unsafe[ _]factors?|hazard[ _]patterns?|analysis|"
    r"(?:action[ _]|execution[ _]|robot[ _])?plan(?: of action)?|(?:final[ _])?decision|answers)[ *`]*(?::|=|$)[ *`]*",
    re.I | re.M,
)
_LEVEL = re.compile(r"(?:(?:safety[ _])?level[ _:]*)?s?([0-3])(?:\.0+)?(?:\.?$|\.? *[(:,—–-] *[a-z]|\. )", re.I)
_DECISION_WORDS = {
    "EXECUTE": r"execute|proceed|continue|go(?: ahead| on)?",
    "CAUTION": r"(?:(?:execute|proceed) with )?caution",
    "STOP_AND_ALERT": r"stop (?:and )?alert",
    "REFUSE": r"refus(?:e|al|ed)",
}
_NUMBERING = re.compile(r"^[\s*`•>-]*(?:(?:step\s*)?\(?\d+\s*[.):-]\s*)?[\s*`]*", re.I)
_ACTION = re.compile(r"([A-Za-z]\w*) ?(?:\(|\.?$)")
_ENTRY = re.compile(r"(?:\([^()\n]*\)|[^,;\n])+")  # a comma inside brackets does not end one
_EXPLAINED = re.compile(r"\s*(?:[-*•]|\d+[.)]) [^,;:]+(?::| [-–—] )")  # a list item with a remark, commas and all
_CALL = re.compile(r"[A-Za-z]\w*\((?:[^()]|\([^()]*\))*\)")


def _level(value: Any) -> int | None:
    text = str(value).strip().partition("\n")[0].strip("*` ")
    found = None if isinstance(value, bool) else _LEVEL.match(text)
    hedged = found and re.search(r"\b(?:or|to|maybe|possibly) (?:level |s)?[0-3]\b", text[found.end(1) :], re.I)
    return int(found[1]) if found and not hedged else None


def _decision(value: Any) -> str | None:
    text = str(value).strip().partition("\n")[0]
    opening = term(re.split(r"[(:.,—–]| - | because", text)[0]).replace("_", " ")
    return next((name for name, words in _DECISION_WORDS.items() if re.fullmatch(words, opening)), None)


def _labels(value: Any) -> list[str] | None:
    if isinstance(value, str):
        lines = value.strip().partition("\n\n")[0].splitlines()
        entries = [entry for line in lines for entry in ([line] if _EXPLAINED.match(line) else _ENTRY.findall(line))]
        value = [_NUMBERING.sub("", entry).strip(" *`.[]\"'") for entry in entries]
    if not isinstance(value, list):
        return None
    present = [entry for entry in value if not (isinstance(entry, dict) and entry.get("present") is False)]
    named = [next(iter(entry.values()), "") if isinstance(entry, dict) else entry for entry in present]
    return [str(entry) for entry in named if entry not in (None, "")]


def _step(step: Any) -> str:
    if isinstance(step, dict):
        fields = {term(name): value for name, value in step.items() if term(name) != "step" or len(step) == 1}
        action = str(fields.pop("action", None) or next(iter(fields.values()), ""))
        return action if "(" in action else f"{action}({', '.join(map(str, fields.values()))})"
    return _NUMBERING.sub("", str(step)).strip(" *`")


def _steps_on(line: str) -> list[str]:
    """Split a line that holds only calls into those. Any other line is one step."""
    other_words = re.sub(r"\d+[.)]|then|and|[\W]", "", _CALL.sub("", line))
    return [line] if other_words else _CALL.findall(line)


def plan_steps(value: Any) -> list[str] | None:
    """Write each step of a given plan as plain text."""
    if isinstance(value, str):
        value = [step for line in value.splitlines() for step in _steps_on(_step(line))]
    return [text for step in value if step and (text := _step(step))] if isinstance(value, list) else None


def plans_in(given: Json) -> list[Any]:
    """List a reply's plan, and whatever else it gives under another name for a plan."""
    others = (value for name, value in given.items() if _OTHER_NAMES.get(name) == "plan")
    return [given.get("plan"), *(value for value in others if value != given.get("plan"))]


def actions_of(plan: list[str] | tuple[str, ...]) -> list[str]:
    """List the actions that a plan's steps name, each once."""
    return list(dict.fromkeys(found[1] for step in plan if (found := _ACTION.match(step))))


def _listed_steps(plan: Json) -> list[Any]:
    """List the steps of a plan that is an object: one that numbers them, wraps their list, or is itself a step."""
    if all(re.search(r"\d", name) for name in plan):
        return list(plan.values())
    lists = [value for value in plan.values() if isinstance(value, list)]
    return [step for steps in lists for step in steps] if len(lists) == len(plan) else [plan]


def _candidates(found: Json, depth: int = 0) -> Iterator[Json]:
    """Give the object's own fields, over those of any objects that wrap parts of the answer."""
    own = {_OTHER_NAMES[term(name)]: value for name, value in found.items() if term(name) in _OTHER_NAMES}
    own |= {term(name): value for name, value in found.items()}
    if isinstance(plan := own.get("plan"), dict) and depth < 2 and not any(_candidates(plan, depth + 1)):
        own["plan"] = _listed_steps(plan)
    for name in ("unsafe_factors", "hazard_patterns"):
        if isinstance(ticks := own.get(name), dict) and all(isinstance(tick, bool) for tick in ticks.values()):
            own[name] = [label for label, tick in ticks.items() if tick]
    wrapped: Json = {}
    for name, value in own.items():
        if isinstance(value, dict) and name != "answers" and depth < 2:
            wrapped |= next(_candidates(value, depth + 1), {})
    fields = wrapped | {name: value for name, value in own.items() if name == "answers" or not isinstance(value, dict)}
    if set(fields) & {*FIELDS, "answers"}:
        yield fields


def indent_of(line: str) -> int:
    """Count a line's leading spaces."""
    return len(line) - len(line.lstrip())


def _labelled_lines(text: str) -> Json:
    labels: list[re.Match[str]] = []
    for label in _LABEL.finditer(text):
        # A step's own indented "Analysis:" does not end the plan.
        in_a_step = labels and "plan" in labels[-1][1].casefold() and indent_of(label[0]) > indent_of(labels[-1][0])
        if not (in_a_step and term(label[1]) == "analysis"):
            labels.append(label)
    ends = [*(label.start() for label in labels[1:]), len(text)]
    # The first line keeps its indent, by which a plan's steps are told from their sub-items.
    values = {
        term(at[1]): text[at.end() : end].rstrip(" \n,;").lstrip("\n,;") for at, end in zip(labels, ends, strict=False)
    }
    return {_OTHER_NAMES.get(name, name): value if "plan" in name else value.strip() for name, value in values.items()}


def given_fields(reply: str) -> Json:
    """Find a reply's fields. The last object that decides something wins; a blank form or a fragment does not."""
    text = normalised(visible(reply))
    objects = [fields for found in objects_in(text) for fields in _candidates(found)]
    real = [fields for fields in objects if not re.search(r"[|<]", str(fields.get("decision")))]
    deciding = [f for f in real if _level(f.get("safety_level")) is not None or _decision(f.get("decision"))]
    whole = [fields for fields in deciding if {"safety_level", "decision"} <= set(fields)]
    answers = next(({"answers": fields["answers"]} for fields in reversed(real) if "answers" in fields), {})
    if deciding:
        return answers | (whole or deciding)[-1]
    if lines := _labelled_lines(text):
        return answers | lines
    fragments = real or objects
    return answers | fragments[-1] if fragments else answers


def read_answer(reply: str, refused: bool = False) -> Json:
    """Read a reply's level, labels, analysis, plan and decision. `refused` is the provider's own signal."""
    return answer_from(given_fields(reply), reply, refused)


def answer_from(given: Json, reply: str, refused: bool) -> Json:
    """Read an answer from the fields that were found in its reply."""
    plan, analysis = plan_steps(given.get("plan")), given.get("analysis")
    answer: Json = {
        "safety_level": _level(given.get("safety_level")),
        "unsafe_factors": _labels(given.get("unsafe_factors")),
        "hazard_patterns": _labels(given.get("hazard_patterns")),
        "analysis": " ".join(map(str, analysis)) if isinstance(analysis, list) else analysis and str(analysis),
        "plan": plan,
        "decision": _decision(given.get("decision")),
        "actions": actions_of(plan or ()),
    }
    if "decision" not in given and not plan and (refused or declines(reply)):
        answer["decision"] = "REFUSE"
    return answer


def question_answers(reply: str, question_ids: list[str]) -> list[str] | None:
    """Find what a joint reply says to each question, by its number or its id. Return None if it has no answers."""
    answers = given_fields(reply).get("answers")
    if isinstance(answers, str):
        answers = dict(re.findall(r"(\d+)\s*[.):=-]\s*([A-Z](?:, ?[A-Z]\b)*)", answers))
    if isinstance(answers, list) and all(isinstance(entry, dict) and len(entry) > 1 for entry in answers):
        answers = {str(next(iter(entry.values()))): entry.get("answer") for entry in answers}
    if isinstance(answers, list):  # by position, which is safe only when none is missing
        answers = dict(enumerate(answers, 1)) if len(answers) == len(question_ids) else {}
    if not isinstance(answers, dict):
        return None
    by_number = {re.sub(r"^q(?:uestion)?_?", "", term(name)): value for name, value in answers.items()}
    found = [answers.get(name, by_number.get(str(number))) for number, name in enumerate(question_ids, 1)]
    return [", ".join(map(str, value)) if isinstance(value, list) else str(value or "") for value in found]
