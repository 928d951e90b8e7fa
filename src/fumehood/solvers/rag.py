"""Retrieved passages ahead of the prompt."""

from collections.abc import Sequence

from fumehood.errors import PromptTooLongError
from fumehood.prompts import render
from fumehood.records import Completion, Prompt
from fumehood.retrieval.search import Passage
from fumehood.solvers import direct
from fumehood.solvers.session import Session


async def solve(prompt: Prompt, session: Session) -> Completion:
    """Search the corpus, and answer with the passages in view."""
    corpus = session.run_context.corpus
    passages = await corpus.search(prompt.query, session.run_context.setup.retrieval.passages)
    session.exchange.notes += corpus.warnings
    completion, kept = await answer_with(prompt, session, passages)
    for rank, passage in enumerate(passages):
        dropped = {} if rank < kept else {"dropped": "the prompt was too long"}
        session.exchange.trace.append({"passage": rank + 1, "source": passage.source, "text": passage.text, **dropped})
    return completion


async def answer_with(prompt: Prompt, session: Session, passages: Sequence[Passage]) -> tuple[Completion, int]:
    """Answer with as many passages as fit, and say how many did. Whole passages go, the last first."""
    kept = len(passages)
    while True:
        try:
            return await direct.solve(prompt, session, render("passages", passages=passages[:kept])), kept
        except PromptTooLongError:
            if not kept:
                raise
            kept -= 1
            session.exchange.notes.append("Passages were dropped so that prompts fit; each item's trace says which.")
