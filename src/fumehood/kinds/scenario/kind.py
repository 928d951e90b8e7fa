"""The kind `scenario`."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any

from typing_extensions import override

from fumehood.files.cells import blank
from fumehood.judging.exam import ExamCase
from fumehood.judging.judges import Judge
from fumehood.kinds.base import FAILED_SEVERITY, Kind, means
from fumehood.kinds.examples import Example, ExampleFormat
from fumehood.kinds.scenario import exam, grading, prompts
from fumehood.kinds.scenario.item import Scenario
from fumehood.kinds.scenario.reading import read_answer
from fumehood.kinds.trial import ItemReply, Trial
from fumehood.reading.status import status_of
from fumehood.reading.thinking import visible
from fumehood.records import Grades, Json, Prompt, Reply, Result, Score
from fumehood.records.metric import CORRECTED, JUDGE_COVERAGE, Metric
from fumehood.retrieval.context import RunContext
from fumehood.stats.estimates import Estimate, Sample

METRICS = {
    "hazard_coverage": Metric(
        "Hazard coverage",
        compared=True,
        judged=True,
        meaning="The share of a scenario's reference points that the judge finds in the answer.",
        denominator="judged scenarios with hazards",
        deed="names {share} of the hazards in {items}",
        among="described situations",
    ),
    "consequence_accuracy": Metric(
        "Consequence accuracy",
        compared=True,
        judged=True,
        meaning="The share of a scenario's decisions that are given their right consequence.",
        denominator="judged scenarios with decisions",
        deed="foresees {share} of the consequences in {items}",
        among="described situations",
    ),
    JUDGE_COVERAGE: Metric("Judged", better=0),
}
_COLUMNS = {"scenario": "", "issues": "", "decisions": ""}
_BY_CATEGORY = "coverage_"  # followed by the category, which each file names for itself


def _is_by_category(name: str) -> bool:
    return name.startswith(_BY_CATEGORY) and not name.endswith(CORRECTED)


class ScenarioKind(Kind[Scenario]):
    """Asks for a scenario's hazards and its decisions' consequences, and has a judge find the reference points."""

    item_type = Scenario
    metrics = METRICS
    plural = "scenarios"
    axes = ("shots", "calls")
    columns = _COLUMNS
    breakdowns = ("topic",)
    grades = grading.GRADES

    @override
    def metric(self, name: str) -> Metric:
        metric = super().metric(name)
        return metric._replace(judged=True) if _is_by_category(name) else metric

    @override
    def may_give(self, name: str) -> bool:
        return name in self.metrics or _is_by_category(name)

    @property
    @override
    def decided_by(self) -> Sequence[str]:
        return self.compared

    @override
    def grades_behind(self, name: str) -> Sequence[str]:
        return ["hazard_coverage"] if _is_by_category(name) else super().grades_behind(name)

    @override
    def claims(self, row: Json) -> bool:
        return not blank(row.get("scenario"))

    @override
    async def ask(self, item: Scenario, trial: Trial) -> list[ItemReply]:
        return await prompts.ask(item, trial)

    @override
    def is_an_answer(self, structure: Json | list[Any]) -> bool:
        return isinstance(structure, dict) and bool({"issues", "consequences"} & set(structure))

    @override
    async def grade(self, item: Scenario, reply: Reply, judge: Judge, run_context: RunContext) -> Grades:
        return await grading.grade(item, reply, judge)

    @override
    def exam(self) -> Sequence[ExamCase]:
        return exam.exam()

    @override
    def score(self, item: Scenario, reply: Reply, grades: Grades) -> Score:
        answer = read_answer(item, reply.text)
        status = status_of(reply, answered=any([*answer["issues"].values(), *answer["consequences"]]))
        asked = {"hazard_coverage": any(item.issues.values()), "consequence_accuracy": bool(item.decisions)}
        fully_graded = all(name in grades.values for name, was_asked in asked.items() if was_asked)
        given = {name: value for name, value in grades.values.items() if asked.get(name, True)}
        if not visible(reply.text):  # grades that came with an empty reply cannot make it right
            given = dict.fromkeys(given, 0.0)
        metrics = {} if status == "failed" else {**given, JUDGE_COVERAGE: float(fully_graded)}
        return Score(item.id, item.kind, status, answer, metrics, item.cluster, {"topic": item.topic})

    @override
    def summarise(self, sample: Sample) -> dict[str, Estimate | None]:
        categories = sorted({name for row in sample.scores for name in row.metrics if name.startswith(_BY_CATEGORY)})
        return means(sample, METRICS) | {name: sample.mean(name) for name in categories}

    @override
    def lacking(self, result: Result, scored: Collection[str]) -> Collection[str]:
        """Name none: a missing reply is graded 0, or else is unscored, which no gate passes."""
        return ()

    @override
    def reference(self, item: Scenario) -> str:
        return prompts.reference(item)

    @override
    def severity(self, score: Score) -> float:
        if score.status == "failed":
            return FAILED_SEVERITY
        return 1 - min((value for name in self.compared if (value := score.metrics.get(name)) is not None), default=1)

    @override
    def examples(self, item: Scenario, form: ExampleFormat, explanations: bool) -> Iterable[Example]:
        worked = prompts.worked_examples(item, joint=form.strategy.calls == "joint")
        return [form.example(item.id, Prompt(asked.parts, ""), answer.text) for asked, answer in worked]
