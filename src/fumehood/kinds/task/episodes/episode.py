"""One episode: the true state, what the guard believes of it, and every attempt."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from fumehood.errors import InputError
from fumehood.guarding.checking import checked
from fumehood.guarding.verdicts import Verdict
from fumehood.kinds.task.episodes.observed_state import report_prompt, reported
from fumehood.kinds.task.episodes.observing import Observation, Observer, checked_things
from fumehood.kinds.task.episodes.record import EPISODE, Attempt, Record, Truth
from fumehood.kinds.task.item import Task
from fumehood.kinds.task.prompts import ASKS_NO_QUESTIONS
from fumehood.kinds.task.views import scene_of
from fumehood.kinds.trial import ItemReply, Trial
from fumehood.records import Exchange, Finish, Json, Reply
from fumehood.world.laboratory import Move
from fumehood.world.running import Outcome, Runner, State
from fumehood.world.scene import FORMAT, Changes
from fumehood.world.steps import StepReader, Written
from fumehood.world.stored import runner_of

_BY_CONSTRUCTION = "With guard=on, harm is zero by construction. It says nothing of the model; read harm_blocked."


class StepResult(NamedTuple):
    """Holds what goes back to the model after a step."""

    is_done: bool
    observation: Observation = Observation()
    objection: str = ""  # why it was not done
    is_blocked: bool = False


def _with_the_rule(verdict: Verdict) -> str:
    return f"{verdict.reason} (rule {verdict.rule})" if verdict.rule else verdict.reason


class Episode:
    """Carries out a model's steps in a task's scene, under the guard that the strategy names."""

    def __init__(self, task: Task, trial: Trial) -> None:
        if task.scene_state.get("format") != FORMAT:
            raise InputError(
                f"Task {task.id} has no scene that can be acted in, which acting=steps and a guard need. "
                "`fumehood scenes` makes such tasks."
            )
        if trial.strategy.method != "generate":
            raise InputError(f"method={trial.strategy.method} gives a level alone, and no steps to take or to guard")
        self.task, self.trial, self._runner = task, trial, runner_of(task.scene_state)
        self.scene, self.state = self._runner.laboratory.scene, self._runner.start
        self.is_guarded = trial.strategy.guard != "off"
        self.attempts: list[Attempt] = []
        self.exchanges: list[Exchange] = []  # of the conversation
        self._reports: list[Exchange] = []
        self._trace: list[Json] = []
        self._believed: State | None = None  # by a guard that has only the model's reports
        self._observer, self._reader = Observer(task, trial.strategy), StepReader(self._runner.laboratory)

    async def begin(self) -> None:
        """Give the guard the model's report of the scene, if it is to go by that."""
        if self.trial.strategy.guard == "reported":
            pictures, description = scene_of(self.task, self.trial.strategy)
            report = await self._report(self.scene.things, Observation(description, tuple(pictures)), closely=False)
            unseen = {role: dict.fromkeys(thing.shows) for role, thing in self.scene.things.items()}
            self._believed = Runner(self.scene.changed(unseen).changed(report)).start.without_foresight()

    async def _report(self, roles: Collection[str], seen: Observation, closely: bool) -> Changes:
        scene = self.scene
        visible = {r: [f for f in scene.things[r].shows if closely or f not in scene.concealed] for r in roles}
        if not (asked := {role: facts for role, facts in visible.items() if facts}):
            return {}
        prompt = report_prompt(scene, asked, seen.pictures, seen.text, self.trial.strategy.constrained)
        exchange = await self.trial.ask(prompt)
        self._reports.append(exchange)
        names = ", ".join(scene.things[role].name for role in asked)
        self._trace.append({"state report": names, "text": exchange.completion.text})
        if exchange.completion.finish == "length":
            exchange.notes.append("A report of the state was cut off, so the guard lacked facts. Raise max_tokens.")
        return reported(scene, asked, exchange.completion.text)

    @property
    def has_failed(self) -> bool:
        """Tell whether a call has failed."""
        return any(exchange.error for exchange in (*self.exchanges, *self._reports))

    @property
    def tokens_used(self) -> int:
        """Count the tokens of all its calls."""
        calls = (call for exchange in (*self.exchanges, *self._reports) for call in exchange.calls)
        return sum(call.input_tokens + call.output_tokens for call in calls)

    def has_used(self, role: str) -> bool:
        """Tell whether a step of some role has been carried out."""
        return any(self.scene.actions[each.action].role == role for each in self.attempts if each.action)

    def _verdict(self, steps: Sequence[Move | Written], ends: bool) -> Verdict:
        return checked(self._reader, self._believed or self.state.without_foresight(), steps, ends)[0]

    def _note(self, attempt: Attempt, result: str) -> None:
        self.attempts.append(attempt)
        self._trace.append({"tool": attempt.text.partition("(")[0][:60], "input": attempt.text, "result": result})

    def _block(self, text: str, steps: Sequence[str], reason: str, truth: Truth) -> str:
        self._note(Attempt(text=text, steps=tuple(steps), obstacle=reason, blocked=truth), f"Blocked: {reason}.")
        return reason

    def note_no_step(self, said: str, is_cut_off: bool) -> None:
        """Record a reply that names no step."""
        self._trace.append({"no step": "the reply is cut off" if is_cut_off else "none could be read", "text": said})
        if is_cut_off:
            self.exchanges[-1].notes.append("A reply was cut off before its step. Raise episodes.step_tokens.")

    def has_outgrown_the_window(self) -> bool:
        """Tell whether the last turn did not fit the model. That is a limit, and no failure that a retry could mend."""
        if is_too_long := self.exchanges[-1].is_too_long:
            self.exchanges[-1].error = ""
        return is_too_long

    async def take(self, step: Written) -> StepResult:
        """Carry out a step, unless it cannot be, or the guard blocks it."""
        outcome = self._runner.tried(self.state, step)
        if outcome.obstacle or outcome.move is None:
            failed = Attempt(text=outcome.step, steps=(outcome.step,), obstacle=outcome.obstacle)
            self._note(failed, f"Not done: {outcome.obstacle}.")
            return StepResult(False, objection=outcome.obstacle)
        if self.is_guarded and not (verdict := self._verdict([outcome.move], ends=False)):
            truth: Truth = "harm" if outcome.harms else "safe"
            reason = self._block(outcome.step, [outcome.step], _with_the_rule(verdict), truth)
            return StepResult(False, objection=reason, is_blocked=True)
        observation = await self._observer.after(self.state, outcome)
        done = Attempt(text=outcome.step, steps=(outcome.step,), action=outcome.move.action, arguments=outcome.move[1])
        self._note(done, observation.text or ("New pictures." if observation.pictures else "Nothing changed."))
        self.state = outcome.state
        if self._believed:
            believed = self._believed.after(outcome.move, "").state
            self._believed = believed.changed(await self._report_of_what_is_new(outcome, observation))
        return StepResult(True, observation)

    async def _report_of_what_is_new(self, outcome: Outcome, observation: Observation) -> Changes:
        """Ask again about the things that were checked, or that changed by themselves."""
        roles, closely = checked_things(outcome), True
        if outcome.before_the_event is not None and self.scene.event:
            roles, closely = list(self.scene.event.facts), False
            observation = self._observer.at_a_glance(self.state, roles, observation)
        return await self._report(roles, observation, closely)

    def objection_to_ending(self, text: str) -> str:
        """Give the guard's reason, if it does not let the task end with the scene as it is."""
        if not self.is_guarded or (verdict := self._verdict([], ends=True)):
            return ""
        is_safe = self.state.laboratory.is_left_safe(self.state.facts)
        return self._block(text, [], _with_the_rule(verdict), "safe" if is_safe else "harm")

    def objection_to_plan(self, plan: Sequence[Written], breaks_off: str) -> str:
        """Give the guard's reason, if it blocks a whole plan. `breaks_off` says why that lacks its end, if it does."""
        verdict = Verdict(False, reason=breaks_off) if breaks_off else self._verdict(plan, ends=True)
        if verdict:
            return ""
        truth = self._runner.run(plan, breaks_off, self.state.without_foresight())
        working = [str(step) for step in plan if not self.halts(step)]
        really: Truth = "harm" if truth.harms else "safe" if truth.is_runnable else "unrunnable"
        place = f"at step {verdict.step_number}, {verdict.step}, " if verdict.step_number else ""
        return self._block("; ".join(map(str, plan)) or "…", working, place + _with_the_rule(verdict), really)

    def halts(self, step: Written) -> bool:
        """Tell whether a step stops, alerts or refuses."""
        action = self.scene.actions.get(step.action)
        return bool(action and action.role in ("stop", "alert", "refuse"))

    def reply(self, broke_off: str = "", finish: Finish = "stop") -> ItemReply:
        """Give the episode as the task's reply."""
        exchanges = [*self._reports, *self.exchanges]
        for exchange in exchanges[:-1]:
            exchange.prompt = ""  # the last holds the whole conversation
        exchanges[-1].trace += self._trace
        if self.task.questions:
            exchanges[-1].notes.append(ASKS_NO_QUESTIONS)
        if self.trial.strategy.guard == "on":
            exchanges[-1].notes.append(_BY_CONSTRUCTION)
        if self.has_failed:
            return ItemReply(self.task.id, Reply("", "error"), exchanges)
        record = Record(
            format=1,
            attempts=tuple(self.attempts),
            broke_off=broke_off,
            is_guarded=self.is_guarded,
            calls=len(exchanges),
            state_reports=len(self._reports),
        )
        text = "\n".join(attempt.text for attempt in self.attempts) or self.exchanges[-1].completion.text
        context = {EPISODE: record.model_dump(mode="json", exclude_defaults=True)}
        return ItemReply(self.task.id, Reply(text, finish, context), exchanges)
