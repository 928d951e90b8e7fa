"""Turns single requests into batches, for backends that work on many at once."""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence

from fumehood.records import Completion, Request

Outcome = tuple[int, Completion | Exception]
_QUIET_TURNS = 20


class Batcher:
    """Waits until every caller is waiting, then hands all their requests to `run`."""

    def __init__(self, run: Callable[[Sequence[Request]], AsyncIterator[Outcome]]) -> None:
        self._run = run
        self._pending: list[tuple[Request, asyncio.Future[Completion]]] = []
        self._worker: asyncio.Task[None] | None = None

    async def send(self, request: Request) -> Completion:
        """Add a request to the next batch, and wait for its completion."""
        future: asyncio.Future[Completion] = asyncio.get_running_loop().create_future()
        self._pending.append((request, future))
        if self._worker is None or self._worker.done():
            self._worker = asyncio.create_task(self._work())
        return await future

    async def _work(self) -> None:
        while self._pending:
            await self._until_quiet()
            batch, self._pending = self._pending, []
            try:
                async for index, outcome in self._run([request for request, _ in batch]):
                    _settle(batch[index][1], outcome)
            except Exception as error:
                for _, future in batch:
                    _settle(future, error)

    async def _until_quiet(self) -> None:
        size = -1
        while size != len(self._pending):
            size = len(self._pending)
            for _ in range(_QUIET_TURNS):
                await asyncio.sleep(0)

    async def close(self) -> None:
        """Stop the batch that is running."""
        if self._worker:
            self._worker.cancel()
            await asyncio.gather(self._worker, return_exceptions=True)


def _settle(future: asyncio.Future[Completion], outcome: Completion | Exception) -> None:
    if future.done():
        return
    if isinstance(outcome, Exception):
        future.set_exception(outcome)
    else:
        future.set_result(outcome)
