"""Paired differences, in words and in tables."""

from collections.abc import Sequence
from math import ceil

from fumehood.blocks.tables import UNDEFINED, Entry, Table, bare, number
from fumehood.evaluation.trust import marked_metric
from fumehood.files import digest
from fumehood.kinds.registry import kind_named
from fumehood.records.metric import CORRECTED, Metric
from fumehood.records.summary import Difference, JudgeReport

_COLUMNS = ["Change", "Metric", "Before", "After", "Difference", "p (Holm)", "Items", "Rose", "Fell", "Finding"]
_NOTE = (
    "Paired on the same items. Differences in rates are percentage points. Intervals have no Holm correction, so one "
    "may leave out zero while its test is still open. Where other axes vary too, each item's value is its average "
    "over their levels, so opposite effects can cancel."
)


def metric_of(test: Difference, judges: Sequence[JudgeReport] = ()) -> Metric:
    """Describe the metric that was tested, marked if one of these judges is not trusted for it."""
    return marked_metric(judges, kind_named(test.kind), test.metric)


def flips_name(test: Difference, way: str) -> str:
    """Name the items that rose or fell in a test, for the address of their view."""
    return (
        f"{digest(test.benchmark, test.kind, test.metric, test.model, test.axis, test.first, test.second)[:10]}-{way}"
    )


def flips(test: Difference) -> list[Entry]:
    """Count the items that rose and that fell, each count with a link to them."""
    if not (test.denominator or test.rose or test.fell):  # "both twins right" has no value for a single item
        return [Entry(UNDEFINED)] * 2
    counts = {"rose": test.rose, "fell": test.fell}
    links = {way: f"flips={flips_name(test, way)}" if count else "" for way, count in counts.items()}
    return [Entry(f"{count:,}", numbers={"": count}, link=links[way]) for way, count in counts.items()]


def change(test: Difference) -> str:
    """Say what was compared with what."""
    return f"{test.axis}: {test.first} → {test.second}" if test.axis else f"{test.first} → {test.second}"


def _gained(test: Difference) -> bool:
    return test.difference * metric_of(test).better > 0


def _direction(test: Difference) -> str:
    return "better" if _gained(test) else "worse"


def finding(test: Difference) -> str:
    """Say what the test found, in a few words."""
    if test.is_real and test.doubt:
        doubt = test.doubt.partition(" (")[0]
        return f"no improvement: {doubt}" if _gained(test) else f"worse, though {doubt}"
    if test.is_real:
        return f"{_direction(test)}, but {test.caveat}" if test.caveat else _direction(test)
    if test.more_grades:
        return f"open; about {test.more_grades:,} more human grades, over both sides, would tell"
    if test.metric.endswith(CORRECTED):
        return "open; more human grades alone would not tell"
    if not test.items_needed:
        return "open; no practical number of items could tell" if abs(test.difference) > 1e-12 else "no difference seen"
    text = f"open; about {test.items_needed:,} items would tell"
    if test.clusters and test.clusters < test.items:
        text += f", in {ceil(test.items_needed * test.clusters / test.items):,} clusters"
    return text


def sentence(test: Difference) -> str:
    """State a real difference."""
    metric = metric_of(test)
    label, amount = metric.label, number(test.difference, metric, signed=True)
    if metric.is_rate:
        label, amount = label[0].lower() + label[1:], f"{amount} points"
    if test.doubt:
        changed = f"{test.model}, {change(test)}" if test.axis else change(test)
        verdict = "That shows no improvement, since" if _gained(test) else "That is worse, though"
        return f"{changed}: {label} {amount}. {verdict} {test.doubt}"
    if test.caveat:
        amount += f". But {test.caveat}"
    if test.axis:
        return f"{test.model} is {_direction(test)} with {test.axis} {test.second} than {test.first}: {label} {amount}"
    return f"{test.second} is {_direction(test)} than {test.first}: {label} {amount}"


def differences_table(
    title: str, tests: Sequence[Difference], judges: Sequence[JudgeReport] = (), by_benchmark: bool = False
) -> Table:
    """Tabulate tests with their intervals, corrected p-values and findings."""
    table = Table(title, _COLUMNS, note=_NOTE, labels=2)
    for test in tests:
        metric = metric_of(test, judges)
        numbers = {"": test.difference, "low": test.interval[0], "high": test.interval[1]}
        low, high = (number(bound, metric, signed=True) for bound in test.interval)
        table.add(
            Entry(change(test), test.benchmark if by_benchmark else test.model),
            metric.label,
            bare(test.before, metric),
            bare(test.after, metric),
            Entry(number(test.difference, metric, signed=True), f"{low} to {high}", numbers=numbers),
            Entry("< 0.001" if test.p_adjusted < 0.001 else f"{test.p_adjusted:.3f}", numbers={"": test.p_adjusted}),
            test.denominator or test.items,
            *flips(test),
            finding(test),
        )
    return table
