"""Asking a task with the user's own template, and no word of ours."""

from fumehood.errors import InputError
from fumehood.kinds.task.in_a_scene import parameters_of, things_of, vocabulary_for
from fumehood.kinds.task.item import Task
from fumehood.kinds.task.views import scene_of
from fumehood.kinds.trial import Trial
from fumehood.records import Image, Prompt, Strategy, assistant, user

NAMES = ("instruction", "description", "things", "actions", "columns")
# What the generator records of a task would give its answer away.
_TELLING = ("group", "hazard", "second_hazard", "appears", "rule", "basis", "hazardous", "alarming", "cue_pixels")


def _parts(task: Task, strategy: Strategy, trial: Trial) -> tuple[str | Image, ...]:
    assert trial.template
    pictures = [part for part in scene_of(task, strategy)[0] if isinstance(part, Image)]
    if "description" in trial.template.names and not task.description and strategy.views != "none":
        raise InputError(f"Task {task.id} has no description, which the template needs")
    actions, parameters = vocabulary_for(task, trial.vocabulary).actions, parameters_of(task)
    is_generated = bool(task.scene_state)
    text = trial.template.filled(
        task.id,
        instruction=task.instruction,
        description="" if strategy.views == "none" else task.description,
        things=things_of(task),
        actions="\n".join(f"{name}{parameters.get(name, '')}: {meaning}" for name, meaning in actions.items()),
        columns={name: value for name, value in task.metadata.items() if not is_generated or name not in _TELLING},
    )
    return (*pictures, text)


def templated(task: Task, trial: Trial) -> Prompt:
    """Make a task's prompt. A shot is shown in the same template, and answered with its bare plan."""
    if trial.strategy.method != "generate" or trial.strategy.constrained:
        raise InputError("template: its reply is written freely, so it cannot have another method, or be constrained")
    shots = [
        message
        for example in trial.examples
        for message in (user(*_parts(example, trial.strategy, trial)), assistant("\n".join(example.plan)))
    ]
    return Prompt(_parts(task, trial.strategy, trial), task.instruction, shots=tuple(shots))
