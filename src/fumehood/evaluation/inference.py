"""Putting a suite's items to a model."""

import sys
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import replace
from functools import lru_cache

from fumehood.backends.base import Capabilities
from fumehood.backends.pool import Pool
from fumehood.backends.recorder import CallRecorder
from fumehood.backends.registry import capabilities_of
from fumehood.errors import PromptTooLongError, RequestFailedError
from fumehood.evaluation.suites import Suite, TrialSpec
from fumehood.kinds.registry import kind_named
from fumehood.kinds.trial import ItemReply, Trial
from fumehood.prompts import render
from fumehood.reading.thinking import thought_in, visible
from fumehood.records import Answer, Completion, Exchange, Prompt, Request, Strategy, user
from fumehood.records.answers import HINT_CUT
from fumehood.records.summary import ModelInfo
from fumehood.retrieval.context import RunContext
from fumehood.retrieval.search import SearchFailedError
from fumehood.runtime.workers import in_parallel
from fumehood.settings import ModelSettings
from fumehood.settings.models import SAMPLING
from fumehood.solvers import solver_for
from fumehood.solvers.session import Session
from fumehood.solvers.steps import Steps

_THOUGHT_UNASKED = "The model thinks by default, even where cot is off. Set thinking to off, or compare off and on."
_ONLY_THOUGHT = "Some replies were cut off while the model was thinking. Raise max_tokens, or set thinking."


async def run_trial(
    suite: Suite, spec: TrialSpec, capabilities: Capabilities, send: Callable[[Prompt], Awaitable[Exchange]]
) -> list[ItemReply]:
    """Have an item's kind ask it once. `send` gets each prompt after the strategy's axes have edited it."""
    kind, strategy = kind_named(spec.item.kind), spec.strategy
    examples = suite.shot_pool.examples_for(spec.item, strategy.shots) if "shots" in kind.axes else []

    def ask(prompt: Prompt) -> Awaitable[Exchange]:
        return send(strategy.edited(prompt))

    conditions = (spec.rotation, capabilities, suite.settings.episodes, suite.templates.get(strategy.template))
    trial = Trial(strategy, spec.repeat, suite.seed, examples, suite.vocabulary, ask, *conditions)
    return await kind.ask(spec.item, trial)


class Inference:
    """Gets one model's answers. `label` is its name in the results."""

    def __init__(self, label: str, settings: ModelSettings, pool: Pool, run_context: RunContext) -> None:
        self.label, self.settings, self.model = label, settings, pool.model(settings)
        self._pool, self._run_context, self._capabilities = pool, run_context, capabilities_of(settings.spec)

    def model_info(self) -> ModelInfo:
        """Say what the model is, and on which days its replies so far were received, for the results."""
        days = sorted(self.model.tally.days)
        identity = self.model.backend.identity | self.settings.model_dump(include=set(SAMPLING), exclude_none=True)
        return ModelInfo(identity=identity, tags=list(self.settings.tags), received=days)

    async def answers(
        self, suite: Suite, trials: Iterable[TrialSpec], done: Callable[[list[Answer]], None] = lambda _: None
    ) -> list[Answer]:
        """Run the trials, many at once, and hand each one's answers to `done`. They keep their order."""
        for item in suite.items:
            self._pool.withholding.is_on |= item.restricted
            if item.images:
                suite.marks_of(item)  # pictures are hashed now, and not while connections wait

        async def run(spec: TrialSpec) -> list[Answer]:
            replies = await run_trial(suite, spec, self._capabilities, lambda prompt: self._solve(suite, spec, prompt))
            found = [self._answer(suite, spec, reply) for reply in replies]
            done(found)
            return found

        with self._pool.withholding.of_crashes():
            answered = await in_parallel(run, trials, self.model.max_in_flight)
        return [answer for found in answered for answer in found]

    async def _solve(self, suite: Suite, spec: TrialSpec, prompt: Prompt) -> Exchange:
        item, exchange = spec.item, Exchange()
        model = CallRecorder(self.model, exchange.calls, exchange.notes)
        session = Session(
            model,
            suite.settings.in_force(spec.strategy, self.settings),
            spec.repeat,
            exchange,
            self._run_context,
            restricted=item.restricted,
            thinking=spec.strategy.thinking,
        )
        try:
            if spec.strategy.hints:
                session.hint = await self._hint(item.topic or prompt.query, session)
            exchange.completion = await solver_for(spec.strategy.solver)(prompt, session)
        except (RequestFailedError, SearchFailedError) as error:
            exchange.error, exchange.is_too_long = str(error), isinstance(error, PromptTooLongError)
        if thought_in(exchange.completion):
            exchange.notes += self._about_thinking(spec.strategy, exchange.completion)
        return exchange

    def _about_thinking(self, strategy: Strategy, completion: Completion) -> list[str]:
        notes = []
        if not strategy.cot and strategy.thinking == self.settings.thinking == "default":
            notes.append(_THOUGHT_UNASKED)
        if completion.finish == "length" and not visible(completion.text):
            notes.append(_ONLY_THOUGHT)
        return notes

    async def _hint(self, subject: str, session: Session) -> str:
        setup, exchange = self._run_context.setup, session.exchange
        request = Request((user(render("hint", subject=subject)),), setup.hints.max_tokens, temperature=0)
        # Restricted text goes to no model but the one under test.
        if setup.hints.writer and not session.restricted:
            writer = CallRecorder(self._pool.model(setup.hints.writer), exchange.calls, exchange.notes)
            completion = await Steps(writer, setup.agents.thinking_tokens, exchange.notes).complete(request)
        else:
            completion = await session.steps().complete(replace(request, thinking=session.request(()).thinking))
        hint = visible(completion.text) if completion.finish in ("stop", "length") else ""
        if not hint:
            exchange.notes.append("The hint writer gave no hint, so the item was asked without one.")
        elif completion.finish == "length":
            exchange.notes.append(HINT_CUT)
        return hint

    def _answer(self, suite: Suite, spec: TrialSpec, given: ItemReply) -> Answer:
        exchanges = given.exchanges
        return Answer(
            suite.name,
            given.item_id,
            self.label,
            _name_of(spec.strategy),
            spec.repeat,
            given.reply,
            prompt="\n\n———\n\n".join([exchange.prompt for exchange in exchanges if exchange.prompt]),
            reasoning="\n\n".join([e.completion.reasoning for e in exchanges if e.completion.reasoning]),
            error=next((exchange.error for exchange in exchanges if exchange.error), ""),
            calls=tuple([call for exchange in exchanges for call in exchange.calls]),
            notes=tuple(dict.fromkeys([note for exchange in exchanges for note in exchange.notes])),
            trace=tuple([step for exchange in exchanges for step in exchange.trace]),
        )


@lru_cache(maxsize=1024)
def _name_of(strategy: Strategy) -> str:
    return sys.intern(strategy.name)
