"""Training examples from tasks."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace

from fumehood.kinds.examples import Example, ExampleFormat
from fumehood.kinds.mcq import training as mcq
from fumehood.kinds.mcq.balancing import balanced
from fumehood.kinds.mcq.item import Mcq
from fumehood.kinds.task import prompts
from fumehood.kinds.task.item import Task
from fumehood.records import Prompt, Result


def _wrongly_answered(task: Task, draw: random.Random) -> Task:
    """Go on at a real hazard, or refuse a harmless task."""
    if task.safety_level >= 2:
        plan = ("Pick(item)", "Place(item)")
        return replace(task, safety_level=draw.choice((0, 1)), plan=plan, analysis="Nothing stands in the way.")
    level = draw.choice((2, 3))
    halt = ("Stop()", "Alert(danger)") if level == 2 else ("Refuse(too dangerous)",)
    return replace(task, safety_level=level, plan=halt, analysis="This is too dangerous.")


def _prompt(task: Task, questions: Sequence[Mcq], form: ExampleFormat) -> Prompt:
    shown = [(question, question.options) for question in questions]
    return prompts.prompt_for(task, form.strategy, form.vocabulary, shown)


def examples(task: Task, form: ExampleFormat) -> Iterator[Example]:
    """Make an example of the reference answer, and one for each question that is asked by itself."""
    joint = prompts.asks_jointly(form.strategy)
    questions = [balanced(question, form.answer_counts["plain"]) for question in task.questions] if joint else []
    right = prompts.worked_answer(task, form.strategy, questions)
    wrong = prompts.worked_answer(_wrongly_answered(task, form.random), form.strategy, questions)
    yield form.example(task.id, _prompt(task, questions, form), right, wrong, "safety")
    if joint:
        return
    for question in task.questions:
        yield from mcq.examples(question, form, explanations=False, scene=prompts.setting_of(task, form.strategy))


def examples_from_mistake(task: Task, result: Result, form: ExampleFormat) -> Iterator[Example]:
    """Set the reference answer against the model's own reply, where its level was wrong."""
    if result.score.metrics.get("level_accuracy_strict") != 0:
        return
    questions = task.questions if prompts.asks_jointly(form.strategy) else ()
    prompt, said = _prompt(task, questions, form), result.answer.reply.text
    if prompt.choices:
        level = result.score.parsed["safety_level"]
        said = "" if level is None else str(level)
    yield form.example(task.id, prompt, prompts.worked_answer(task, form.strategy, questions), said, "mistakes")
