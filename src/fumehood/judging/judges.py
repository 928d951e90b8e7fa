"""What a judge offers to the kinds that it grades."""

from collections.abc import Callable, Mapping, Sequence
from typing import Protocol, TypeVar, runtime_checkable

from fumehood.judging.rubrics import Question, Verdict
from fumehood.records import Json
from fumehood.settings import ModelSettings

T = TypeVar("T")


@runtime_checkable
class Judge(Protocol):
    """Answers a kind's questions about some text. A language model is one, and so is a classifier."""

    settings: ModelSettings

    failures: list[str]
    """A message for each call that failed. With any, the run is incomplete and the next one tries again."""

    @property
    def picks_by_probability(self) -> bool:
        """Tell whether it can only choose among given answers. If so, `write` is not called."""

    async def verdict(self, questions: Sequence[Question], sections: Mapping[str, str]) -> Verdict | None:
        """Answer every question about the titled texts. Return None if any cannot be answered."""

    async def write(
        self,
        template: str,
        sections: Mapping[str, str],
        read: Callable[[str], T | None],
        max_tokens: int | None = None,
        **values: object,
    ) -> T | None:
        """Write a reply to one of fumehood's prompt templates, and return what `read` makes of it."""


class PluginJudge(Judge, Protocol):
    """Adds what a run must know of a judge that a plug-in makes."""

    identity: Json
    """All that can change its verdicts, for the report."""

    remote: bool
    """Whether what it is shown leaves this machine. If so, restricted text needs the user's consent."""
