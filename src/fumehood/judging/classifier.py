"""A judge that is no language model."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

from fumehood.errors import FumehoodError, RequestFailedError
from fumehood.judging.rubrics import Question, Verdict
from fumehood.records import Json
from fumehood.settings import ModelSettings

T = TypeVar("T")


class ClassifierJudge(ABC):
    """Makes a Judge of one method, `classify`. Set `remote` to False if the text stays on this machine."""

    picks_by_probability = True
    remote = True

    def __init__(self, settings: ModelSettings) -> None:
        self.settings = settings
        self.failures: list[str] = []
        self.identity: Json = {"spec": settings.spec}
        if settings.revision:
            self.identity["revision"] = settings.revision

    @abstractmethod
    async def classify(self, question: Question, sections: Mapping[str, str]) -> float | None:
        """Answer one question: True or False, a share from 0 to 1, or a level from 1, as its `form` says.

        Return None for a question that it cannot answer, and raise RequestFailedError if a call fails.
        """

    async def verdict(self, questions: Sequence[Question], sections: Mapping[str, str]) -> Verdict | None:
        """Classify each question, and check that each answer is on its scale."""
        verdict: Verdict = {}
        for question in questions:
            try:
                value = await self.classify(question, question.needed(sections))
            except RequestFailedError as error:
                self.failures.append(str(error))
                return None
            if value is None:
                return None
            if not question.is_on_its_scale(value):
                raise FumehoodError(
                    f"The judge {self.settings.spec} gave {value!r} for {question.name}. {question.scale}"
                )
            verdict[question.name] = float(value)
        return verdict

    async def write(
        self,
        template: str,
        sections: Mapping[str, str],
        read: Callable[[str], T | None],
        max_tokens: int | None = None,
        **values: object,
    ) -> T | None:
        """Write nothing, which leaves the answer unscored."""
        return None
