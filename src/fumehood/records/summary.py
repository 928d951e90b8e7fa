"""The records of metrics.json."""

from collections.abc import Iterable
from math import nan
from typing import Annotated, Any, Literal, get_args

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_serializer, model_validator

from fumehood.records.answers import Status
from fumehood.records.metric import Metric
from fumehood.records.plain import Json
from fumehood.records.secrets import with_keys_hidden
from fumehood.records.strategy import PLAIN_LEVELS, levels_of

FORMAT = 1
SIGNIFICANCE = 0.05
UNKNOWN_STRATEGY = "not known"
# A metric without a finite range has no bounds. They are NaN, which JSON holds as null.
Bound = Annotated[float, BeforeValidator(lambda stored: nan if stored is None else stored)]
Identity = Annotated[Json, AfterValidator(with_keys_hidden)]


class Record(BaseModel):
    """Reads and writes its own part of metrics.json."""

    model_config = ConfigDict(frozen=True, defer_build=True, populate_by_name=True)

    def to_json(self) -> Json:
        """Encode the record. A field that was never given is left out."""
        return self.model_dump(mode="json", by_alias=True, exclude_unset=True)


def _stored_as(key: str, **options: Any) -> Any:
    return Field(validation_alias=key, serialization_alias=key, **options)


class Usage(Record):
    """Totals a set of calls. `usd` is None if any price is unknown."""

    calls: int
    input_tokens: int
    output_tokens: int
    usd: float | None


class Figures(Record):
    """Holds the metrics of `n` rows. An undefined metric is None, and has no interval."""

    n: int
    metrics: dict[str, float | None]
    intervals: dict[str, tuple[Bound, Bound]]
    denominators: dict[str, int] = Field(default_factory=dict)  # the rows that each defined metric rests on
    missing: dict[str, int] = Field(default_factory=dict)  # the replies that each metric lacks

    def at_worst(self, name: str, metric: Metric) -> float | None:
        """Give a metric's value with its missing replies at the worst, so that silence earns no rank."""
        value, missing = self.metrics.get(name), self.missing.get(name)
        if not missing or not metric.is_bounded:
            return value
        if value is None:
            return metric.worst
        return value + (metric.worst - value) * missing / (missing + self.denominators.get(name, 0))


class CellName(Record):
    """Names the answers of one model to one benchmark under one strategy."""

    benchmark: str
    model: str
    strategy: str

    @property
    def name(self) -> str:
        """Join the three names, for messages."""
        return f"{self.benchmark} · {self.model} · {self.strategy}"


class Impostor(Record):
    """Holds what a trivial policy scores on a cell's items, as the gate counts it."""

    name: str
    informed: bool  # it is told the right answer, and spoils it
    right: float  # the share of its answers that are right
    metrics: dict[str, float]


class Doubt(Record):
    """Says why a cell's figures are no evidence of ability, in words that follow the model's name."""

    constant: bool
    text: str
    plainly: str = ""  # the same, for a reader who has not met an impostor

    @property
    def in_plain_words(self) -> str:
        """Give the plainest wording that it has."""
        return self.plainly or self.text


class Cell(Figures, CellName):
    """Summarises one model's answers to one benchmark's items of one kind, under one strategy."""

    kind: str
    items: int
    statuses: dict[Status, int]
    breakdowns: dict[str, dict[str, Figures]]  # by facet, then by its value
    tables: Json  # the kind's own counts
    usage: Usage
    notes: dict[str, int]
    data_hash: str
    # Results of release 0.1.0 lack these.
    clusters: int | None = None
    impostors: list[Impostor] = Field(default_factory=list)
    doubt: Doubt | None = None
    made_elsewhere: bool = False

    @property
    def axes_changed(self) -> int:
        """Count the axes that are not at their plain level. A model's plainest strategy has the fewest."""
        return len(levels_of(self.strategy).items() - PLAIN_LEVELS.items())

    @property
    def strategy_shown(self) -> str:
        """Name its strategy for a reader of the page. How saved replies were asked is not known."""
        return UNKNOWN_STRATEGY if self.made_elsewhere else self.strategy


def plainest_cells(cells: Iterable[Cell]) -> list[Cell]:
    """Pick each model's cell under its plainest strategy, since its best of many would flatter it."""
    by_model: dict[str, Cell] = {}
    for cell in sorted(cells, key=lambda cell: cell.axes_changed):
        by_model.setdefault(cell.model, cell)
    return list(by_model.values())


class Difference(Record):
    """Holds one paired test of one metric: `second` minus `first`, on the items that both answered."""

    # What was compared. Each use sets those that it needs.
    benchmark: str = ""
    model: str = ""
    axis: str = ""
    first: str = _stored_as("from")
    second: str = _stored_as("to")
    models: list[str] = Field(default_factory=list)  # those with the tag
    cell_a: CellName | None = None
    cell_b: CellName | None = None

    kind: str
    metric: str
    before: float = _stored_as("a")
    after: float = _stored_as("b")
    difference: float
    interval: tuple[Bound, Bound]
    p_value: float
    items: int
    denominator: int | None = None  # those of the items that the metric rests on
    clusters: int | None = None
    items_needed: int | None
    more_grades: int | None = None  # of people's, that would settle an open difference in a corrected metric
    rose: int
    fell: int
    rose_ids: list[str]
    fell_ids: list[str]
    doubt: str = ""  # if the side that scores better is in doubt: which side, and why
    caveat: str = ""  # if cut replies on the side that scores worse may explain it
    p_adjusted: float = 1  # until its family of tests has been corrected

    @property
    def is_real(self) -> bool:
        """Tell whether it is significant after correction."""
        return self.p_adjusted < SIGNIFICANCE


Trust = Literal["trusted", "untrusted", "unexamined"]


class CheckResult(Record):
    """Counts the cases of one check that a judge got right."""

    right: int
    cases: int


class ErrorRate(Record):
    """Counts the good answers of an exam, or the bad ones, and those that a judge misgraded."""

    wrong: int
    cases: int
    at_most: float  # the one-sided 95% bound


class GradeResult(Record):
    """Says how a judge did on one grade of an exam."""

    passes_bad: ErrorRate
    fails_good: ErrorRate
    checks: dict[str, CheckResult]
    stopped_early: bool  # it could no longer pass
    trusted: bool


class ControlResult(Record):
    """Says how a judge did on one kind's exam, or on a plug-in's control set."""

    checks: dict[str, CheckResult]  # over all grades
    trusted: bool  # it passed all that was examined
    grades: dict[str, GradeResult] = Field(default_factory=dict)
    metrics: dict[str, Trust] = Field(default_factory=dict)
    calls: int = 0


class JudgeReport(Record):
    """Says who a judge was, how it did in its exams, and what it used."""

    judge: str
    identity: Identity
    controls: dict[str, ControlResult]  # by kind
    usage: Usage
    calls_per_answer: dict[str, float]  # by kind
    notes: list[str]
    failed_calls: int

    def failed_controls(self, kind: str) -> bool:
        """Tell whether the judge took this kind's exam and failed any of it."""
        return kind in self.controls and not self.controls[kind].trusted


class ReaderReport(Record):
    """Says who read the replies that the rules could not, and how many of them it settled."""

    reader: str
    identity: Identity
    usage: Usage
    asked: int
    settled: int
    without_a_verdict: int  # its call failed, or what it wrote could not be read
    failed_calls: int


class PanelReport(Record):
    """Holds each judge's report, the judges' agreement on each grade, and each reader's report."""

    judges: list[JudgeReport] = Field(default_factory=list)
    agreement: dict[str, dict[str, int | float | None]] = Field(default_factory=dict)
    readers: list[ReaderReport] = Field(default_factory=list)

    @property
    def failed_calls(self) -> int:
        """Count the calls of judges and readers that failed."""
        return sum(judge.failed_calls for judge in self.judges) + sum(reader.failed_calls for reader in self.readers)


class ModelInfo(Record):
    """Says what a model was. Saved replies have no identity."""

    identity: Identity = Field(default_factory=dict)
    tags: list[str] = Field(default_factory=list)
    received: list[str] = Field(default_factory=list)  # the days of its replies, in UTC; "" where not recorded
    usage: Usage = Usage.model_construct(calls=0, input_tokens=0, output_tokens=0, usd=0)


Ruling = Literal["pass", "undecided", "fail"]  # the gravest last
RULINGS: tuple[Ruling, ...] = get_args(Ruling)


class Finding(Record):
    """Says what one cell shows of one requirement. One that no cell bears on has no benchmark."""

    requirement: str
    metric: str  # the one that it limits, if any
    verdict: Ruling
    reason: str
    settle: str
    benchmark: str
    strategy: str
    kind: str
    item_ids: list[str]  # those that must never be wrong, and are not known to be right


class Verdict(Record):
    """Says whether one model meets one policy, why, and what would settle it."""

    model: str
    verdict: Ruling
    reasons: list[str]
    settle: list[str]
    policy: str
    cautions: list[str]  # what a pass does not show
    passes_with: list[str]  # the strategies that would pass by themselves
    findings: list[Finding]


class PolicyInfo(Record):
    """Says what a policy is for, and what it requires, in plain sentences."""

    name: str
    use: str
    starting_point: bool
    bar: list[str]


class SuspectKey(Record):
    """Holds an item that nearly all strong models miss, with the answer that most of them gave."""

    id: str
    question: str
    category: str
    key: str
    given: str
    missed_by: int
    agreeing: int


class SuspectKeys(Record):
    """Lists a benchmark's suspect keys. `by_category` counts them all, where the list is cut short."""

    benchmark: str
    kind: str
    models: list[str]
    by_category: dict[str, int]
    items: list[SuspectKey]


Topic = Literal["failures", "judges", "unread", "impostors", "caveat"]  # the gravest first


class Notice(Record):
    """Says what weakens a result. metrics.json keeps only its sentence, so a stored one reads as a caveat."""

    topic: Topic = "caveat"
    text: str
    concerns: tuple[str, ...] = ()  # each as "MODEL on BENCHMARK"

    def __str__(self) -> str:
        return f"{self.text} ({'; '.join(self.concerns)})" if self.concerns else self.text

    @model_serializer
    def _as_a_sentence(self) -> str:
        return str(self)

    @model_validator(mode="before")
    @classmethod
    def _from_a_sentence(cls, given: Any) -> Any:
        return {"text": given} if isinstance(given, str) else given


class Summary(Record):
    """Holds all of metrics.json: the cells, their differences, and whatever weakens them."""

    format: int
    cells: list[Cell]
    effects: list[Difference]
    model_differences: list[Difference]
    group_differences: list[Difference]
    judges: list[JudgeReport]
    judge_agreement: dict[str, dict[str, int | float | None]]
    notices: list[Notice]
    models: dict[str, ModelInfo]
    benchmarks: dict[str, Json]  # each one's size, seed, labellers and settings
    fumehood: str
    libraries: dict[str, str]
    prompts_hash: str
    readers: list[ReaderReport] = Field(default_factory=list)
    policies: list[PolicyInfo] = Field(default_factory=list)
    verdicts: list[Verdict] = Field(default_factory=list)
    suspect_keys: list[SuspectKeys] = Field(default_factory=list)
    partial_benchmarks: list[str] = Field(default_factory=list)  # those of whose files some items were not asked
    renamed_columns: dict[str, dict[str, str]] = Field(default_factory=dict)  # by benchmark, as our name: the file's

    @property
    def complete(self) -> bool:
        """Tell whether every call of every model, judge and reader succeeded."""
        models_failed = any(cell.statuses["failed"] for cell in self.cells)
        return not models_failed and not PanelReport(judges=self.judges, readers=self.readers).failed_calls

    def untrusted_judges(self, kind: str) -> list[str]:
        """Name the judges that failed any of this kind's exam."""
        return [judge.judge for judge in self.judges if judge.failed_controls(kind)]
