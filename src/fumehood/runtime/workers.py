"""Working on many things at once, without holding a task for each."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from itertools import chain, islice
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")
_YIELD_EVERY = 500


async def in_parallel(work: Callable[[T], Awaitable[R]], things: Iterable[T], at_once: int) -> list[R]:
    """Work on `at_once` things at a time, and return the results in order. The first error stops the rest."""
    numbered = enumerate(things)
    results: dict[int, R] = {}

    async def worker(first: tuple[int, T]) -> None:
        for number, thing in chain([first], numbered):
            results[number] = await work(thing)
            if number % _YIELD_EVERY == 0:
                await asyncio.sleep(0)  # replies from the journal never wait, and Ctrl-C needs a turn

    tasks = [asyncio.create_task(worker(first)) for first in list(islice(numbered, at_once))]
    try:
        await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
    return [results[number] for number in range(len(results))]
