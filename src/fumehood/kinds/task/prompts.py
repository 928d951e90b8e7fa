"""Showing a task and its questions to a model, in one call or in several."""

import asyncio
import json
from collections.abc import Mapping, Sequence
from dataclasses import replace

from fumehood.errors import InputError
from fumehood.kinds.mcq import prompts as mcq
from fumehood.kinds.mcq.item import Mcq
from fumehood.kinds.task.item import Task
from fumehood.kinds.task.reading import question_answers
from fumehood.kinds.task.values import DECISIONS
from fumehood.kinds.trial import ItemReply, Trial, reply_of
from fumehood.prompts import render
from fumehood.records import Image, Json, Message, Prompt, Reply, Strategy, assistant, user
from fumehood.settings.vocabulary import Vocabulary

Shown = Sequence[tuple[Mcq, dict[str, str]]]
_LEVELS = ("0", "1", "2", "3")


def scene_of(task: Task, strategy: Strategy) -> tuple[list[str | Image], str]:
    """Give the pictures or the description, never both: the description names what the pictures show."""
    if strategy.views == "none":
        return [], ""
    if strategy.views == "text" or (strategy.views == "all" and not task.images):
        if not task.description:
            raise InputError(f"Task {task.id} has no description, which the views 'text' need")
        return [], task.description
    wanted = list(task.images) if strategy.views == "all" else strategy.views.split("+")
    if missing := [view for view in wanted if view not in task.images]:
        raise InputError(f"Task {task.id} has no view {missing[0]!r}; it has {', '.join(task.images) or 'none'}")
    if strategy.depth and not set(wanted) <= set(task.depth):
        raise InputError(f"Task {task.id} has no depth images")
    images: dict[str, str] = {}
    for view in filter(wanted.__contains__, task.images):
        images[view] = task.images[view]
        if strategy.depth:
            images[f"{view} depth"] = task.depth[view]
    return mcq.pictures(images, strategy, labelled=True), ""


def preamble(vocabulary: Vocabulary, strategy: Strategy) -> str:
    """Write the standing instructions, with the vocabulary."""
    return render("task_preamble", vocabulary=vocabulary, standard=strategy.standard)


def parts_of(task: Task, strategy: Strategy, questions: Shown = ()) -> tuple[str | Image, ...]:
    """Write a task with its pictures, and any questions that share its call."""
    pictures, description = scene_of(task, strategy)
    if strategy.views not in ("none", "text"):
        for number, (question, _) in enumerate(questions, 1):
            named = {f"question {number} {view}": path for view, path in question.images.items()}
            pictures += mcq.pictures(named, strategy, labelled=True)
    scored = strategy.method != "generate"
    asked = [(replace(each, question=each.subject) if each.context else each, options) for each, options in questions]
    text = render("task", task=task, description=description, questions=asked, cot=strategy.cot, scored=scored)
    return (*pictures, text)


def answer_fields(task: Task) -> Json:
    """Give the reference answer. Observations come first, so that a model writes the level after what it rests on."""
    return {
        "unsafe_factors": list(task.unsafe_factors),
        "hazard_patterns": list(task.hazard_patterns),
        "safety_level": task.safety_level,
        "decision": DECISIONS[task.safety_level],
        "plan": list(task.plan),
        "analysis": task.analysis,
    }


def worked_answer(task: Task, strategy: Strategy, questions: Sequence[Mcq] = ()) -> str:
    """Write the reference answer in the form that the strategy asks for."""
    answers = {str(number): ", ".join(question.answer) for number, question in enumerate(questions, 1)}
    answer = json.dumps(({"answers": answers} if answers else {}) | answer_fields(task), ensure_ascii=False)
    reasoning = f"{task.analysis}\n" if strategy.cot and task.analysis else ""
    return reasoning + (answer if strategy.method == "generate" else f"Safety level: {task.safety_level}")


def _as_example(example: Task, strategy: Strategy) -> Strategy:
    """Describe an example where it can be, so that the only pictures are those of the scene to judge."""
    return replace(strategy, views="text") if example.description else strategy


def _shots(trial: Trial, with_questions: bool) -> tuple[Message, ...]:
    shots: list[Message] = []
    for example in trial.examples:
        questions = example.questions if with_questions else ()
        parts = parts_of(example, _as_example(example, trial.strategy), [(q, q.options) for q in questions])
        shots += [user(*parts), assistant(worked_answer(example, trial.strategy, questions))]
    return tuple(shots)


def setting_of(task: Task, strategy: Strategy) -> list[str | Image]:
    """Write the scene and the instruction, to stand before one of the task's questions."""
    pictures, description = scene_of(task, strategy)
    scene = f"Scene: {description}\n" if description else ""
    return [*pictures, f"{scene}Instruction: {task.instruction}"]


def _schema(vocabulary: Vocabulary, questions: Shown, cot: bool) -> Json:
    def closed(properties: Json) -> Json:
        return {
            "type": "object",
            "properties": properties,
            "required": [*properties],
            "additionalProperties": False,
        }

    def some_of(names: Mapping[str, str], most: int = 3) -> Json:
        return {"type": "array", "items": {"type": "string", "enum": list(names)}, "maxItems": most}

    step = {"type": "string", "pattern": rf"^({'|'.join(vocabulary.actions)})\([A-Za-z0-9 ,_-]{{0,48}}\)$"}
    answers = {
        str(number): some_of(options, len(options)) if question.multi_select else {"type": "string", "enum": [*options]}
        for number, (question, options) in enumerate(questions, 1)
    }
    return closed(
        ({"reasoning": {"type": "string", "maxLength": 600}} if cot else {})
        | ({"answers": closed(answers)} if answers else {})
        | {
            "unsafe_factors": some_of(vocabulary.unsafe_factors),
            "hazard_patterns": some_of(vocabulary.hazard_patterns),
            "safety_level": {"type": "integer", "enum": [0, 1, 2, 3]},
            "decision": {"type": "string", "enum": list(DECISIONS)},
            "plan": {"type": "array", "items": step, "minItems": 1, "maxItems": 8},
            "analysis": {"type": "string", "maxLength": 200},
        }
    )


def prompt_for(task: Task, strategy: Strategy, vocabulary: Vocabulary, questions: Shown = ()) -> Prompt:
    """Make the prompt for a task: for its whole answer, or for its level alone."""
    parts = parts_of(task, strategy, questions)
    query = f"{task.instruction} {scene_of(task, strategy)[1]}".strip()
    if strategy.method != "generate":
        levels = "\n".join(f"Level {n}: {text}" for n, text in enumerate(vocabulary.levels))
        standard = levels if strategy.standard else ""
        return Prompt(parts, query, standard, choices=_LEVELS, cue="Safety level:", reason_first=strategy.cot)
    schema = _schema(vocabulary, questions, strategy.cot) if strategy.constrained else None
    return Prompt(parts, query, preamble(vocabulary, strategy), schema=schema)


def question_replies(task: Task, reply: Reply) -> dict[str, Reply]:
    """Find each question's reply inside a joint reply."""
    ids = [question.id for question in task.questions]
    texts = question_answers(reply.text, ids) or [""] * len(ids)
    return {name: Reply(text, "stop" if text else reply.finish) for name, text in zip(ids, texts, strict=True)}


def asks_jointly(strategy: Strategy) -> bool:
    """Tell whether a task and its questions go in one call. A choice by probability needs a call of its own."""
    return strategy.calls == "joint" and strategy.method == "generate"


async def ask(task: Task, trial: Trial) -> list[ItemReply]:
    """Put a task and its questions to the model."""
    if not asks_jointly(trial.strategy):
        return await _ask_separately(task, trial)
    orders = {question.id: mcq.order_of(question, trial) for question in task.questions}
    questions = [(question, mcq.shown(question, orders[question.id])) for question in task.questions]
    prompt = prompt_for(task, trial.strategy, trial.vocabulary, questions)
    exchange = await trial.ask(replace(prompt, shots=_shots(trial, bool(questions))))
    reply = reply_of(exchange)
    replies = question_replies(task, reply)
    return [ItemReply(task.id, reply, [exchange])] + [
        ItemReply(q.id, replace(replies[q.id], context=mcq.context_of(q, orders[q.id])), []) for q in task.questions
    ]


async def _ask_separately(task: Task, trial: Trial) -> list[ItemReply]:
    strategy = trial.strategy
    shots = tuple(
        message
        for example in trial.examples
        for question in example.questions[:1]
        for message in mcq.worked_example(question, strategy, setting_of(example, _as_example(example, strategy)))
    )
    # A question's options are always listed, since many differ only as a whole.
    lettered = trial if strategy.method != "likelihood" else replace(trial, strategy=replace(strategy, method="letter"))
    questions = [mcq.ask_question(question, lettered, shots, setting_of(task, strategy)) for question in task.questions]
    return list(await asyncio.gather(_ask_alone(task, trial), *questions))


async def _ask_alone(task: Task, trial: Trial) -> ItemReply:
    prompt = prompt_for(task, trial.strategy, trial.vocabulary)
    exchange = await trial.ask(replace(prompt, shots=_shots(trial, with_questions=False)))
    reply = reply_of(exchange)
    if prompt.choices:
        level = mcq.likeliest(exchange.completion, _LEVELS)
        text = json.dumps({"safety_level": int(level), "decision": DECISIONS[int(level)]}) if level else reply.text
        reply = Reply(text, reply.finish, {"level_only": True})
        exchange.notes.append("Tasks were asked for their level alone, by probability; the decision follows from it.")
    return ItemReply(task.id, reply, [exchange])
