"""What a kind that is written as a module imports, under the names of release 0.1.0."""

from collections.abc import Mapping
from typing import Any, Protocol

from fumehood.judging.judges import Judge
from fumehood.kinds.base import Control, means
from fumehood.kinds.trial import ItemReply as Asked
from fumehood.kinds.trial import Trial as Turn
from fumehood.kinds.trial import reply_of
from fumehood.records import Exchange, Grades, Json, Prompt, Reply, Score, Strategy
from fumehood.records.item import Item
from fumehood.records.metric import Metric
from fumehood.retrieval.context import RunContext as Desk
from fumehood.settings.vocabulary import Vocabulary
from fumehood.stats.estimates import Estimate, Sample

__all__ = [
    "Asked", "Benchmark", "Control", "Desk", "Estimate", "Exchange", "Grades", "Item", "Json", "Judge", "Judged",
    "Metric", "Prompt", "Reply", "Sample", "Score", "Strategy", "Turn", "Vocabulary", "means", "reply_of",
]  # fmt: skip


class Benchmark(Protocol):
    """Lists the names that such a module has. Its functions take its own kind of item."""

    METRICS: Mapping[str, Metric]
    COMPARED: tuple[str, ...]  # the metrics on which cells are tested against each other; the first ranks them
    JUDGED: tuple[str, ...]  # the metrics that rest on a judge or on given grades
    AXES: tuple[str, ...]  # the axes that change its requests, besides hints, cot and solver

    async def ask(self, item: Any, turn: Turn) -> list[Asked]:
        """Put the item to the model."""

    def score(self, item: Any, reply: Reply, grades: Grades) -> Score:
        """Read a reply, and give its status and metrics."""

    def summarise(self, sample: Sample) -> dict[str, Estimate | None]:
        """Estimate each metric over a cell's rows."""

    def reference(self, item: Any) -> str:
        """Write the right answer, as a model should."""

    def tables(self, sample: Sample) -> Json:
        """Count what is not a mean."""


class Judged(Protocol):
    """Lists what the module adds if it has judged metrics."""

    async def grade(self, item: Any, reply: Reply, judge: Judge, desk: Desk) -> Grades:
        """Get a judge's grades for a reply."""

    def controls(self) -> list[Control]:
        """List the cases that a judge must get right to be trusted."""
