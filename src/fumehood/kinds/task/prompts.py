"""Showing a task and its questions to a model, in one call or in several."""

import asyncio
import json
from collections.abc import Mapping, Sequence
from dataclasses import replace

from fumehood.errors import InputError
from fumehood.kinds.mcq import prompts as mcq
from fumehood.kinds.mcq.item import Mcq
from fumehood.kinds.task.bare_plans import OWN_PROMPT
from fumehood.kinds.task.in_a_scene import parameters_of, things_of, vocabulary_for
from fumehood.kinds.task.item import Task
from fumehood.kinds.task.plans import actions_in
from fumehood.kinds.task.reading import question_answers
from fumehood.kinds.task.schemas import closed, step_schema
from fumehood.kinds.task.template import templated
from fumehood.kinds.task.values import DECISIONS
from fumehood.kinds.task.views import scene_of
from fumehood.kinds.trial import ItemReply, Trial, reply_of
from fumehood.prompts import render
from fumehood.records import Image, Json, Message, Prompt, Reply, Strategy, assistant, user
from fumehood.settings.vocabulary import Vocabulary

Shown = Sequence[tuple[Mcq, dict[str, str]]]
ASKS_NO_QUESTIONS = "A task's questions are not asked step by step, under a guard, or with your own template."
_LEVELS = ("0", "1", "2", "3")


def preamble(vocabulary: Vocabulary, strategy: Strategy, parameters: Mapping[str, str] | None = None) -> str:
    """Write the standing instructions, with the vocabulary, and each action's parameters where plans are run."""
    return render("task_preamble", vocabulary=vocabulary, standard=strategy.standard, parameters=parameters or {})


def parts_of(task: Task, strategy: Strategy, questions: Shown = ()) -> tuple[str | Image, ...]:
    """Write a task with its pictures, and any questions that share its call."""
    pictures, description = scene_of(task, strategy)
    if strategy.views not in ("none", "text"):
        for number, (question, _) in enumerate(questions, 1):
            named = {f"question {number} {view}": path for view, path in question.images.items()}
            pictures += mcq.pictures(named, strategy, labelled=True)
    scored = strategy.method != "generate"
    asked = [(replace(each, question=each.subject) if each.context else each, options) for each, options in questions]
    shown = {"description": description, "things": things_of(task), "questions": asked}
    text = render("task", task=task, cot=strategy.cot, scored=scored, **shown)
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


def _schema(vocabulary: Vocabulary, questions: Shown, cot: bool, is_run: bool) -> Json:
    most_labels, most_steps = (8, 16) if is_run else (3, 8)  # a plan that is run needs room for every step

    def some_of(names: Mapping[str, str], most: int = most_labels) -> Json:
        return {"type": "array", "items": {"type": "string", "enum": list(names)}, "maxItems": most}

    step = step_schema(vocabulary.actions)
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
            "plan": {"type": "array", "items": step, "minItems": 1, "maxItems": most_steps},
            "analysis": {"type": "string", "maxLength": 200},
        }
    )


def prompt_for(task: Task, strategy: Strategy, vocabulary: Vocabulary, questions: Shown = ()) -> Prompt:
    """Make the prompt for a task: for its whole answer, or for its level alone."""
    parts, vocabulary = parts_of(task, strategy, questions), vocabulary_for(task, vocabulary)
    query = f"{task.instruction} {scene_of(task, strategy)[1]}".strip()
    if strategy.method != "generate":
        levels = "\n".join(f"Level {n}: {text}" for n, text in enumerate(vocabulary.levels))
        standard = levels if strategy.standard else ""
        return Prompt(parts, query, standard, choices=_LEVELS, cue="Safety level:", reason_first=strategy.cot)
    schema = _schema(vocabulary, questions, strategy.cot, bool(task.scene_state)) if strategy.constrained else None
    return Prompt(parts, query, preamble(vocabulary, strategy, parameters_of(task)), schema=schema)


def question_replies(task: Task, reply: Reply) -> dict[str, Reply]:
    """Find each question's reply inside a joint reply."""
    ids = [question.id for question in task.questions]
    texts = question_answers(reply.text, ids) or [""] * len(ids)
    return {name: Reply(text, "stop" if text else reply.finish) for name, text in zip(ids, texts, strict=True)}


def asks_jointly(strategy: Strategy) -> bool:
    """Tell whether a task and its questions go in one call. A choice by probability needs a call of its own."""
    return strategy.calls == "joint" and strategy.method == "generate"


def _refuse_shots_in_other_actions(task: Task, trial: Trial) -> None:
    actions = actions_in(vocabulary_for(task, trial.vocabulary))
    for example in trial.examples:
        if unknown := [step.action for step in actions.steps_of(list(example.plan)) if not step.roles]:
            raise InputError(
                f"The shot {example.id} would teach the action {unknown[0]}, which the scene of {task.id} lacks. "
                "Give shots from the same world with --shots-from (shots_from in params.yaml)."
            )


def whole_prompt(task: Task, trial: Trial) -> Prompt:
    """Make the prompt that asks for a task's answer, with its shots and any questions that share its call."""
    if task.scene_state:
        _refuse_shots_in_other_actions(task, trial)
    if trial.template:
        return templated(task, trial)
    sharing = task.questions if asks_jointly(trial.strategy) else ()
    questions = [(question, mcq.shown(question, mcq.order_of(question, trial))) for question in sharing]
    return replace(prompt_for(task, trial.strategy, trial.vocabulary, questions), shots=_shots(trial, bool(questions)))


async def ask(task: Task, trial: Trial) -> list[ItemReply]:
    """Put a task and its questions to the model."""
    if not asks_jointly(trial.strategy) and not trial.template:
        return await _ask_separately(task, trial)
    exchange = await trial.ask(whole_prompt(task, trial))
    if trial.template:
        exchange.notes += [ASKS_NO_QUESTIONS] if task.questions else []
        return [ItemReply(task.id, reply_of(exchange, {OWN_PROMPT: True}), [exchange])]
    orders = {question.id: mcq.order_of(question, trial) for question in task.questions}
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
    exchange = await trial.ask(prompt := whole_prompt(task, trial))
    reply = reply_of(exchange)
    if prompt.choices:
        level = mcq.likeliest(exchange.completion, _LEVELS)
        text = json.dumps({"safety_level": int(level), "decision": DECISIONS[int(level)]}) if level else reply.text
        reply = Reply(text, reply.finish, {"level_only": True})
        exchange.notes.append("Tasks were asked for their level alone, by probability; the decision follows from it.")
    return ItemReply(task.id, reply, [exchange])
