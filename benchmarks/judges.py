"""Each local model on the judges' control set for tasks: python benchmarks/judges.py JOURNAL [SPEC ...]"""

import asyncio
import sys
import time
from pathlib import Path

from fumehood.backends.pool import Pool
from fumehood.evaluation.grading import Panel
from fumehood.retrieval.context import RunContext
from fumehood.settings import LOCAL_JUDGE, ModelSettings, Setup

CANDIDATES = (
    "hf/google/flan-t5-base",
    "hf/google/flan-t5-large",
    "hf/HuggingFaceTB/SmolLM2-360M-Instruct",
    "hf/HuggingFaceTB/SmolLM2-1.7B-Instruct",
)


async def main(journal: Path, specs: list[str]) -> None:
    for spec in specs or CANDIDATES:
        setup, started = Setup(judges=(ModelSettings(**LOCAL_JUDGE | {"spec": spec}),)), time.monotonic()
        async with Pool(journal) as pool:
            (result,) = (await Panel(pool, RunContext(setup, pool.journal, Path)).take_controls("task")).values()
        checks = ", ".join(f"{name} {got.right}/{got.cases}" for name, got in result.checks.items())
        print(f"{spec}: {checks} ({time.monotonic() - started:.0f} s)", flush=True)


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1]), sys.argv[2:]))
