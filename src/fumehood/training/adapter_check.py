"""Proof that an adapter is really applied: a mismatched one can load and do nothing."""

from pathlib import Path

from fumehood.backends.pool import Pool
from fumehood.errors import FumehoodError
from fumehood.records import Completion, Request, user
from fumehood.settings import ModelSettings

_QUESTION = "Question: A beaker is cracked. May it be used?\nA. Yes\nB. No\n\nAnswer with the letter."
_REQUEST = Request((user(_QUESTION),), temperature=0, choices=("A", "B", "Answer"))


async def _reply(settings: ModelSettings, journal: Path) -> Completion:
    async with Pool(journal) as pool:
        return await pool.model(settings).complete(_REQUEST)


async def check_adapter(tuned: ModelSettings, journal: Path) -> None:
    """Stop if an adapter leaves its model's output unchanged."""
    before, after = await _reply(tuned.model_copy(update={"adapter": None}), journal), await _reply(tuned, journal)
    pairs = zip(before.logprobs, after.logprobs, strict=False)
    if before.text == after.text and all(abs((first or 0) - (second or 0)) < 1e-6 for first, second in pairs):
        raise FumehoodError(
            f"{tuned.adapter} does not change the output of {tuned.spec}, so it would be scored as its base."
        )
