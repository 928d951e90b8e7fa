"""A model as the rest of fumehood sees it: journalled, rate-limited, retried and paid for."""

import asyncio
from contextlib import nullcontext
from dataclasses import replace
from typing import Protocol
from urllib.parse import urlsplit

from fumehood.backends.base import Backend, estimated_input_tokens, estimated_output_tokens
from fumehood.backends.budget import Budget
from fumehood.backends.journal import Journal, completion_from, request_key
from fumehood.backends.limits import ConcurrencyLimit, RateLimiter
from fumehood.backends.prices import cost, price_of
from fumehood.backends.retry import RetryPolicy, ServerHealth
from fumehood.errors import (
    FatalCallError,
    FumehoodError,
    InputError,
    RateLimitedError,
    RequestFailedError,
    RetriableError,
)
from fumehood.records import Call, Completion, Request
from fumehood.settings import ModelSettings

_GRACE_SECONDS = 20


class Completer(Protocol):
    """Answers requests. Solvers and judges need no more of a model."""

    settings: ModelSettings

    async def complete(self, request: Request) -> Completion:
        """Answer one request."""


class Model:
    """Adds the journal, rate limits, retries and the budget to a backend."""

    def __init__(
        self,
        settings: ModelSettings,
        backend: Backend,
        journal: Journal,
        budget: Budget | None = None,
        policy: RetryPolicy | None = None,
    ) -> None:
        self.settings, self.backend, self.journal = settings, backend, journal
        self.price = price_of(settings, backend.identity, backend.local)
        self.paid = not backend.local or settings.price is not None
        self._budget = budget if self.paid else None
        if self._budget and self._budget.limits.usd is not None and self.price is None:
            raise InputError(
                f"budget.usd cannot be kept, since the price of {settings.spec} is unknown. Set its price."
            )
        self._policy = policy or RetryPolicy()
        self._health = ServerHealth(self._policy)
        self._slots = ConcurrencyLimit(backend.batch_limit or settings.concurrency)
        self._request_rate = RateLimiter(settings.requests_per_minute) if settings.requests_per_minute else None
        self._token_rate = RateLimiter(settings.tokens_per_minute) if settings.tokens_per_minute else None
        self._fetches: dict[str, asyncio.Task[Completion]] = {}
        self._sending: set[str] = set()
        self._stopped: FumehoodError | None = None

    @property
    def max_in_flight(self) -> int:
        """Say how many items to work on at once. Spare ones fill the places of those waiting to retry."""
        return self.backend.batch_limit or 4 * self.settings.concurrency

    @property
    def remote(self) -> bool:
        """Tell whether what it is sent leaves this machine."""
        endpoint = self.backend.identity.get("endpoint")
        if endpoint:
            return urlsplit(endpoint).hostname not in ("127.0.0.1", "localhost", "::1")
        return not self.backend.local

    async def call(self, request: Request) -> tuple[Completion, Call]:
        """Answer a request from the journal, or else from the backend, and say what it used."""
        key = request_key(self.backend.identity, request)
        stored = self.journal.get(key)
        completion = await self._missing(key, request) if stored is None else completion_from(stored)
        return completion, self._call(key, completion)

    async def complete(self, request: Request) -> Completion:
        """Answer a request."""
        return (await self.call(request))[0]

    def _call(self, key: str, completion: Completion) -> Call:
        tokens = (completion.input_tokens, completion.output_tokens)
        return Call(key[:16], *tokens, cost(self.price, *tokens, completion.batched))

    async def _missing(self, key: str, request: Request) -> Completion:
        # Equal requests share one fetch, and a reply on its way is saved even if its caller leaves.
        if key not in self._fetches:
            self._fetches[key] = asyncio.create_task(self._fetch(key, request))
            self._fetches[key].add_done_callback(lambda _: self._forget(key))
        return await asyncio.shield(self._fetches[key])

    def _forget(self, key: str) -> None:
        fetch = self._fetches.pop(key)
        if not fetch.cancelled():
            fetch.exception()  # its callers have it; without this, asyncio logs it when they have left

    async def _fetch(self, key: str, request: Request) -> Completion:
        try:
            return await self._with_retries(key, request)
        except FatalCallError as error:
            self._stopped = self._stopped or FatalCallError(f"{self.settings.spec}: {error}")
            raise self._stopped from error
        except FumehoodError as error:
            self._stopped = self._stopped or error
            raise

    async def _with_retries(self, key: str, request: Request) -> Completion:
        attempt = 0
        while True:
            successes = self._health.successes
            try:
                return await self._attempt(key, request)
            except RetriableError as error:
                self._health.faulted(error)
                # Being turned away while others are served is queueing, not failing.
                queueing = isinstance(error, RateLimitedError) and self._health.successes > successes
                if not queueing:
                    attempt += 1
                if attempt >= self._policy.attempts:
                    failure = RequestFailedError(f"gave up after {attempt} attempts: {error}")
                    self._health.failed(failure)
                    raise failure from error
                await asyncio.sleep(self._policy.wait(error, max(attempt - 1, 0)))

    async def _attempt(self, key: str, request: Request) -> Completion:
        expected = (estimated_input_tokens(request), estimated_output_tokens(request))
        most_usd = cost(self.price, *expected, self.settings.batch_api) or 0
        async with (
            self._slots,
            self._budget.holding(most_usd, sum(expected)) if self._budget else nullcontext(),
        ):
            if self._request_rate:
                await self._request_rate.take(1)
            if self._token_rate:
                await self._token_rate.take(expected[0])
            if self._stopped:
                raise self._stopped
            if (stored := self.journal.get(key)) is not None:  # another run got there while we waited
                return completion_from(stored)
            self._sending.add(key)
            try:
                completion = await self.backend.send(request)
            except RateLimitedError:
                self._slots.rejected()
                raise
            finally:
                self._sending.discard(key)
            self._slots.succeeded()
            self._health.succeeded()
            if self._token_rate:
                self._token_rate.correct(completion.input_tokens + completion.output_tokens - expected[0])
            return self._save(key, request, completion)

    def _save(self, key: str, request: Request, completion: Completion) -> Completion:
        if not completion.input_tokens and completion.finish != "filter":
            completion = replace(
                completion,
                input_tokens=estimated_input_tokens(request),
                output_tokens=len(completion.text + completion.reasoning) // 4,
                differences=(*completion.differences, "The server gave no token counts; they are estimated."),
            )
        call = self._call(key, completion)
        tokens = call.input_tokens + call.output_tokens if self.paid else 0
        if self.journal.add(key, completion, call.usd or 0, tokens):
            return completion
        return completion_from(self.journal.get(key))

    async def close(self) -> None:
        """Send nothing more, but wait a while for replies that are already being paid for."""
        self._stopped = self._stopped or FumehoodError("The run was stopped.")
        waiting = set() if self.backend.batch_limit else self._sending
        in_flight = [fetch for key, fetch in self._fetches.items() if key in waiting]
        try:
            if in_flight:
                await asyncio.wait(in_flight, timeout=_GRACE_SECONDS)
        finally:
            left = list(self._fetches.values())
            for fetch in left:
                fetch.cancel()
            await asyncio.gather(*left, return_exceptions=True)
            await self.backend.close()


class CallRecorder:
    """Passes one item's calls to a model, and keeps what they used and what was not honoured."""

    def __init__(self, model: Model, calls: list[Call], notes: list[str]) -> None:
        self.settings = model.settings
        self._model, self._calls, self._notes = model, calls, notes

    async def complete(self, request: Request) -> Completion:
        """Answer a request, and record the call."""
        completion, call = await self._model.call(request)
        self._calls.append(call)
        self._notes.extend(completion.differences)
        return completion
