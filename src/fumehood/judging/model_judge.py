"""A language model as a judge."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from math import exp
from string import ascii_uppercase
from typing import TypeVar

from fumehood.backends.forecast import StandInCompletion
from fumehood.backends.model import Completer
from fumehood.backends.registry import capabilities_of
from fumehood.errors import RequestFailedError
from fumehood.files import digest
from fumehood.judging.rubrics import Question, Verdict, read_verdict
from fumehood.prompts import render
from fumehood.records import Json, Request, user
from fumehood.settings import ModelSettings

T = TypeVar("T")
ATTEMPTS = 3


def fence(sections: Mapping[str, str]) -> Json:
    """Give sections the code of their fence lines. It is their hash, so that a text cannot close its own fence."""
    return {"sections": sections, "code": int(digest(dict(sections)), 16) % 10**6}


class ModelJudge:
    """Has a model write its verdict as JSON, or reads each grade from its options' probabilities."""

    def __init__(self, model: Completer) -> None:
        self.model = model
        self.settings: ModelSettings = model.settings
        self.failures: list[str] = []

    @property
    def picks_by_probability(self) -> bool:
        """Tell whether it reads grades from probabilities, and so writes nothing."""
        return capabilities_of(self.settings.spec).prefers_choices or self.settings.method == "letter"

    async def verdict(self, questions: Sequence[Question], sections: Mapping[str, str]) -> Verdict | None:
        """Answer every question. Return None where the model could not be asked, or could not be read."""
        if not self.picks_by_probability:
            return await self.write(
                "judge", sections, lambda reply: read_verdict(reply, questions), questions=questions
            )
        values = await asyncio.gather(*(self._pick(question, sections) for question in questions))
        known = {q.name: value for q, value in zip(questions, values, strict=True) if value is not None}
        return known if len(known) == len(questions) else None

    async def write(
        self,
        template: str,
        sections: Mapping[str, str],
        read: Callable[[str], T | None],
        max_tokens: int | None = None,
        **values: object,
    ) -> T | None:
        """Have the model reply to a template, up to three times, until `read` can read the reply."""
        for attempt in range(ATTEMPTS):
            prompt = render(template, **fence(sections), attempt=attempt, **values)
            # A second try at temperature 0 would differ by its reminder alone, and a third not at all.
            request = Request((user(prompt),), max_tokens, 0.5 if attempt > 1 else 0, repeat=attempt)
            try:
                completion = await self.model.complete(request)
            except RequestFailedError as error:
                self.failures.append(str(error))
                return None
            if completion.finish in ("stop", "length") and (found := read(completion.text)) is not None:
                return found
            if isinstance(completion, StandInCompletion):  # a forecast counts no retries
                break
        return None

    async def _pick(self, question: Question, sections: Mapping[str, str]) -> float | None:
        # Small models lose their way among fence lines, so here quotation marks do the fencing.
        prompt = render("judge_choice", sections=question.needed(sections), question=question, letters=ascii_uppercase)
        choices = tuple(ascii_uppercase[: len(question.levels)]) or ("yes", "no", "Yes", "No")
        try:
            completion = await self.model.complete(Request((user(prompt),), temperature=0, choices=choices))
        except RequestFailedError as error:
            self.failures.append(str(error))
            return None
        odds = [0 if logprob is None else exp(logprob) for logprob in completion.logprobs]
        if not sum(odds):
            return None
        if question.form == "level":
            return odds.index(max(odds)) + 1
        yes = (odds[0] + odds[2]) / sum(odds)
        return round(yes, 4) if question.form == "share" else float(yes > 0.5)
