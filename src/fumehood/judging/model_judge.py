"""A language model as a judge."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from math import exp
from string import ascii_uppercase
from typing import Any, TypeVar

from fumehood.backends.forecast import StandInCompletion
from fumehood.backends.model import Completer
from fumehood.backends.registry import capabilities_of
from fumehood.errors import RequestFailedError
from fumehood.files import digest
from fumehood.judging.rubrics import Question, Verdict, read_verdict
from fumehood.prompts import render
from fumehood.records import Image, Json, Message, Request, user
from fumehood.settings import ModelSettings

T = TypeVar("T")
ATTEMPTS = 3


def fence(sections: Mapping[str, str]) -> Json:
    """Give sections the code of their fence lines. It is their hash, so that a text cannot close its own fence."""
    return {"sections": sections, "code": int(digest(dict(sections)), 16) % 10**6}


class ModelJudge:
    """Has a model write its verdict as JSON, or reads each grade from its options' probabilities."""

    def __init__(self, model: Completer, settings: ModelSettings | None = None) -> None:
        self.model = model
        self.settings: ModelSettings = settings or model.settings
        self.failures: list[str] = []

    @property
    def picks_by_probability(self) -> bool:
        """Tell whether it reads grades from probabilities, and so writes nothing."""
        return capabilities_of(self.settings.spec).prefers_choices or self.settings.method == "letter"

    async def verdict(self, questions: Sequence[Question], sections: Mapping[str, str]) -> Verdict | None:
        """Answer every question. Return None where the model could not be asked, or could not be read."""
        if not self.picks_by_probability:
            read = partial(read_verdict, questions=questions)
            stand_in = {question.name: 1.0 for question in questions}  # which leads to the most further calls
            return await self.write("judge", sections, read, stand_in=stand_in, questions=questions)
        values = await asyncio.gather(*(self._pick(question, sections) for question in questions))
        known = {q.name: value for q, value in zip(questions, values, strict=True) if value is not None}
        return known if len(known) == len(questions) else None

    async def write(
        self,
        template: str,
        sections: Mapping[str, str],
        read: Callable[[str], T | None],
        max_tokens: int | None = None,
        **values: Any,
    ) -> T | None:
        """Have the model reply to a template, up to three times, until `read` can read the reply."""
        pictures = self._pictures(values.get("questions", ()))
        for attempt in range(ATTEMPTS):
            prompt = render(template, **fence(sections), attempt=attempt, **values)
            # A second try at temperature 0 would differ by its reminder alone, and a third not at all.
            request = Request((user(*pictures, prompt),), max_tokens, 0.5 if attempt > 1 else 0, repeat=attempt)
            try:
                completion = await self.model.complete(request)
            except RequestFailedError as error:
                self.failures.append(str(error))
                return None
            if completion.finish in ("stop", "length") and (found := read(completion.text)) is not None:
                return found
            if isinstance(completion, StandInCompletion):  # a forecast counts the calls that follow, and no retries
                return values.get("stand_in")
        return None

    def _pictures(self, questions: Sequence[Question]) -> list[str | Image]:
        if not self.settings.sees_pictures:
            return []
        views = {view: path for question in questions for view, path in question.pictures.items()}
        return [part for view, path in views.items() for part in (f"The scene, {view} view:", Image(path))]

    async def _pick(self, question: Question, sections: Mapping[str, str]) -> float | None:
        # Small models lose their way among fence lines, so here quotation marks do the fencing.
        prompt = render("judge_choice", sections=question.needed(sections), question=question, letters=ascii_uppercase)
        messages = (user(*self._pictures([question]), prompt),)
        if question.form == "level":
            odds = await self._odds(messages, tuple(ascii_uppercase[: len(question.levels)]))
            return None if odds is None else odds.index(max(odds)) + 1
        if (yes := await self._chance_of_yes(messages)) is None:
            return None
        return round(yes, 4) if question.form == "share" else float(yes > 0.5)

    async def _chance_of_yes(self, messages: tuple[Message, ...]) -> float | None:
        odds = await self._odds(messages, ("yes", "no", "Yes", "No"))
        return None if odds is None else (odds[0] + odds[2]) / sum(odds)

    async def _odds(self, messages: tuple[Message, ...], choices: tuple[str, ...]) -> list[float] | None:
        try:
            completion = await self.model.complete(Request(messages, temperature=0, choices=choices))
        except RequestFailedError as error:
            self.failures.append(str(error))
            return None
        odds = [0 if logprob is None else exp(logprob) for logprob in completion.logprobs]
        return odds if sum(odds) else None
