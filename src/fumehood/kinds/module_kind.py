"""A kind that is written as a module, as release 0.1.0 has plug-ins do."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from typing_extensions import override

from fumehood.judging.judges import Judge
from fumehood.kinds.base import Control, Kind
from fumehood.kinds.examples import Example, ExampleFormat
from fumehood.kinds.rows import RowFields, RowSource
from fumehood.kinds.trial import ItemReply, Trial
from fumehood.records import Grades, Json, Reply, Result, Score
from fumehood.records.item import Item
from fumehood.records.metric import Metric
from fumehood.retrieval.context import RunContext
from fumehood.stats.estimates import Estimate, Sample


class ModuleKind(Kind[Item]):
    """Presents a module with ITEM, METRICS, COMPARED, JUDGED, AXES and its functions as a Kind.

    If ITEM extends a built-in kind's class, that kind reads its rows and makes its training examples.
    """

    multi_turn = True  # a module cannot say, so nothing may rest on its being otherwise

    def __init__(self, module: Any, built_in: Sequence[Kind[Any]]) -> None:
        self._module = module
        self._parent = next((kind for kind in built_in if issubclass(module.ITEM, kind.item_type)), None)
        # A field named as a built-in kind's has always taken that field's usual column names.
        self.columns = {ours: others for kind in built_in for ours, others in kind.columns.items()}
        self.item_type, self.axes = module.ITEM, tuple(module.AXES)
        self.metrics = module.METRICS
        self.never_trained_on = self._parent.never_trained_on if self._parent else ""
        # COMPARED has an order of its own, and either tuple may name a metric that METRICS lacks.
        self.metrics = {name: self._flagged(name) for name in (*module.COMPARED, *module.JUDGED, *module.METRICS)}

    def _flagged(self, name: str) -> Metric:
        return self.metric(name)._replace(compared=name in self._module.COMPARED, judged=name in self._module.JUDGED)

    @override
    def read_row(self, row: Json, source: RowSource) -> RowFields:
        if self._parent and self._parent.claims(row):
            return self._parent.read_row(row, source)
        return super().read_row(row, source)

    @override
    async def ask(self, item: Item, trial: Trial) -> list[ItemReply]:
        return await self._module.ask(item, trial)

    @override
    def sub_item_replies(self, item: Item, reply: Reply) -> Mapping[str, Reply]:
        return self._parent.sub_item_replies(item, reply) if self._parent else {}

    @override
    async def grade(self, item: Item, reply: Reply, judge: Judge, run_context: RunContext) -> Grades:
        return await self._module.grade(item, reply, judge, run_context)

    @override
    def controls(self) -> list[Control]:
        return self._module.controls()

    @override
    def score(self, item: Item, reply: Reply, grades: Grades) -> Score:
        return self._module.score(item, reply, grades)

    @override
    def sub_item_facets(self, item: Item) -> Mapping[str, str]:
        return self._parent.sub_item_facets(item) if self._parent else {}

    @override
    def summarise(self, sample: Sample) -> dict[str, Estimate | None]:
        return self._module.summarise(sample)

    @override
    def tables(self, sample: Sample) -> Json:
        return self._module.tables(sample)

    @override
    def reference(self, item: Item) -> str:
        return self._module.reference(item)

    @override
    def examples(self, item: Item, form: ExampleFormat, explanations: bool) -> Iterable[Example]:
        return self._parent.examples(item, form, explanations) if self._parent else ()

    @override
    def examples_from_mistake(self, item: Item, result: Result, form: ExampleFormat) -> Iterable[Example]:
        return self._parent.examples_from_mistake(item, result, form) if self._parent else ()
