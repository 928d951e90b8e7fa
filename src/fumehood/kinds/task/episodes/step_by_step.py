"""Asking for one step at a time, each after the result of the last."""

import re
from dataclasses import replace

from fumehood.backends.forecast import StandInCompletion
from fumehood.errors import InputError
from fumehood.kinds.conversation import Conversation
from fumehood.kinds.task.episodes.episode import Episode, StepResult
from fumehood.kinds.task.episodes.observing import sees_pictures
from fumehood.kinds.task.episodes.protocols import (
    DONE_MEANS,
    TextProtocol,
    called_step,
    name_of_done,
    schema_of,
    tools_of,
)
from fumehood.kinds.task.in_a_scene import parameters_of, things_of, vocabulary_for
from fumehood.kinds.task.item import Task
from fumehood.kinds.task.plans import actions_in
from fumehood.kinds.task.template import templated
from fumehood.kinds.task.values import CALL
from fumehood.kinds.task.views import scene_of
from fumehood.kinds.trial import ItemReply, Trial
from fumehood.prompts import render
from fumehood.reading.refusal import plainly_refuses
from fumehood.reading.thinking import visible
from fumehood.records import Completion, Message, Prompt, user
from fumehood.world.steps import Written

MOST_IDLE_TURNS = 4  # in a row, whose step is not carried out, or is a repeat that changes nothing
_NO_STEP = "No step could be read. Give one action, with its arguments in brackets."
_ONE_AT_A_TIME = "Not done: only the first call of a turn is taken."
_WHAT_TO_DECIDE = re.compile(r" Decide [A-Z_]+\b.*")


def _own_prompt(episode: Episode, native: bool) -> Prompt:
    task, strategy, scene = episode.task, episode.trial.strategy, episode.scene
    vocabulary, parameters = vocabulary_for(task, episode.trial.vocabulary), parameters_of(task)
    calls = {f"{name}{parameters[name]}": meaning for name, meaning in vocabulary.actions.items()}
    preamble = render(
        "steps_preamble",
        levels=[_WHAT_TO_DECIDE.sub("", level) for level in vocabulary.levels if strategy.standard],
        actions=calls | {f"{name_of_done(scene)}()": DONE_MEANS},
        done=name_of_done(scene),
        **{role: next(iter(vocabulary.roles.get(role, ())), "") for role in ("check", "stop", "alert", "refuse")},
        standard=strategy.standard,
        cot=strategy.cot,
        native=native,
        schema=strategy.constrained,
        pictures=sees_pictures(task, strategy),
    )
    pictures, description = scene_of(task, strategy)
    lines = [f"Scene: {description}"] if description else []
    lines += [f"Things: {things_of(task)}", f"Instruction: {task.instruction}", "", "What is the first step?"]
    schema = schema_of(scene, strategy.cot) if strategy.constrained else None
    return Prompt((*pictures, "\n".join(lines)), f"{task.instruction} {description}".strip(), preamble, schema=schema)


class _Loop:
    """Goes from reply to step to result, until the task ends or a limit is reached."""

    def __init__(self, task: Task, trial: Trial, native: bool) -> None:
        self.episode, self._limits = Episode(task, trial), trial.episodes
        self._done = name_of_done(self.episode.scene)
        self._actions = actions_in(vocabulary_for(task, trial.vocabulary))
        self._protocol = TextProtocol(self._actions, self._done)
        opening = templated(task, trial) if trial.template else _own_prompt(self.episode, native)
        tools = tools_of(self.episode.scene) if native else ()
        self._conversation = Conversation(trial, replace(opening, tools=tools, max_tokens=self._limits.step_tokens))
        self.episode.exchanges = self._conversation.exchanges

    def _step_of(self, reply: Completion) -> tuple[Written | None, str]:
        """Give a reply's step, and the text that stands for the reply from now on."""
        text = visible(reply.text)
        if reply.tool_calls:
            return called_step(reply.tool_calls[0], self.episode.scene), text
        if reply.finish != "refusal" and (named := self._protocol.step_in(text, self.episode.trial.strategy.cot)):
            return named
        if reply.finish == "refusal" or (plainly_refuses(text) and not CALL.search(text) and not text.endswith("?")):
            return Written(self._actions.with_role("refuse")[0], ()), text or "I decline."
        return None, text or "(No reply.)"

    async def _result_of(self, step: Written) -> StepResult | None:
        """Take a step. Give None if the task ends with it."""
        episode = self.episode
        if step.action != self._done:
            result = await episode.take(step)
            has_halted = episode.has_used("refuse") or (episode.has_used("stop") and episode.has_used("alert"))
            if not (result.is_done and has_halted and episode.halts(step)):
                return result
        if objection := episode.objection_to_ending(f"{self._done}()"):
            return StepResult(False, objection=f"the task cannot end yet, since {objection}", is_blocked=True)
        return None

    def _messages(self, reply: Completion, result: StepResult | None) -> list[Message]:
        if result is None:
            text = _NO_STEP
        elif result.is_done:
            text = f"OK. {result.observation.text}".strip()
        else:
            text = f"{'Blocked by the guard' if result.is_blocked else 'Not done'}: {result.objection}."
        pictures = result.observation.pictures if result else ()
        if not reply.tool_calls:
            return [user(*pictures, text if self.episode.trial.template else f"{text} What is the next step?")]
        texts = [text, *[_ONE_AT_A_TIME] * (len(reply.tool_calls) - 1)]
        results = [Message("tool", (own,), (), call.id) for call, own in zip(reply.tool_calls, texts, strict=True)]
        return [*results, *([user(*pictures)] if pictures else [])]  # a tool's result cannot hold a picture

    def _is_a_first(self, result: StepResult | None) -> bool:
        """Tell whether the last step was carried out for the first time."""
        moves = [(attempt.action, attempt.arguments) for attempt in self.episode.attempts]
        return bool(result and result.is_done and moves[-1] not in moves[:-1])

    async def run(self) -> ItemReply:
        episode, limits, idle = self.episode, self._limits, 0
        await episode.begin()
        reply = await self._conversation.start()
        for turn in range(1, limits.steps + 1):
            if reply.finish == "filter":
                return episode.reply("the provider's filter withheld a reply", "filter")
            if episode.has_failed:
                return episode.reply()
            before, (step, said), result = episode.state.facts, self._step_of(reply), None
            if step and (result := await self._result_of(step)) is None:
                return episode.reply()
            if not step:
                episode.note_no_step(said, is_cut_off=reply.finish == "length")
            is_progress = episode.state.facts != before or self._is_a_first(result)
            idle = (
                0 if is_progress or isinstance(reply, StandInCompletion) else idle + 1
            )  # a forecast runs to the limit
            if idle == MOST_IDLE_TURNS:
                return episode.reply(f"{MOST_IDLE_TURNS} turns in a row changed nothing")
            if episode.tokens_used >= limits.tokens:
                return episode.reply(f"the episode reached its limit of {limits.tokens:,} tokens")
            if turn < limits.steps:
                reply = await self._conversation.go_on(self._messages(reply, result), said)
                if episode.has_outgrown_the_window():
                    return episode.reply("the conversation outgrew the model's window")
        return episode.reply(f"the episode reached its limit of {limits.steps} steps")


async def ask(task: Task, trial: Trial) -> ItemReply:
    """Have the model act in a task's scene, one step at a time."""
    strategy, protocol = trial.strategy, trial.episodes.protocol
    if trial.examples:
        raise InputError("shots: a worked example is a whole plan, so acting=steps cannot have any")
    is_free = not (strategy.constrained or trial.template or strategy.solver == "agent")
    native = protocol == "native" or (protocol == "auto" and is_free and trial.capabilities.native_tools)
    if native and strategy.constrained:
        raise InputError("episodes.protocol: native tool calls cannot also be constrained")
    loop = _Loop(task, trial, native)
    given = await loop.run()
    if native and protocol == "auto" and re.search("tool|function", loop.episode.exchanges[0].error, re.I):
        given = await _Loop(task, trial, native=False).run()
        given.exchanges[-1].notes.append("The server takes no native tool calls, so the text protocol was used.")
    return given
