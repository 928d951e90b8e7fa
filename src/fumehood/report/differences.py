"""Paired differences, in words and in tables."""

from collections.abc import Sequence
from math import ceil

from fumehood.blocks.tables import UNDEFINED, Entry, Table, number, with_unit
from fumehood.kinds.registry import kind_named
from fumehood.records.metric import CORRECTED, Metric
from fumehood.records.summary import Difference

_COLUMNS = ["Change", "Metric", "Before", "After", "Difference", "p (Holm)", "Items", "Rose / fell", "Finding"]
_NOTE = (
    "Paired on the same items. Differences in rates are percentage points. Intervals have no Holm correction, so one "
    "may leave out zero while its test is still open."
)


def metric_of(test: Difference) -> Metric:
    """Describe the metric that was tested."""
    return kind_named(test.kind).metric(test.metric)


def change(test: Difference) -> str:
    """Say what was compared with what."""
    return f"{test.axis}: {test.first} → {test.second}" if test.axis else f"{test.first} → {test.second}"


def _gained(test: Difference) -> bool:
    return test.difference * metric_of(test).better > 0


def finding(test: Difference) -> str:
    """Say what the test found, in a few words."""
    if test.is_real and test.doubt:
        doubt = test.doubt.partition(" (")[0]
        return f"no improvement: {doubt}" if _gained(test) else f"worse, though {doubt}"
    if test.is_real:
        return "better" if _gained(test) else "worse"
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
    if test.axis:
        return f"{test.model} is {finding(test)} with {test.axis} {test.second} than {test.first}: {label} {amount}"
    return f"{test.second} is {finding(test)} than {test.first}: {label} {amount}"


def differences_table(title: str, tests: Sequence[Difference]) -> Table:
    """Tabulate tests with their intervals, corrected p-values and findings."""
    table = Table(title, _COLUMNS, note=_NOTE, labels=2)
    for test in tests:
        metric = metric_of(test)
        low, high = (number(bound, metric, signed=True) for bound in test.interval)
        table.add(
            Entry(change(test), test.model),
            metric.label,
            with_unit(test.before, metric),
            with_unit(test.after, metric),
            Entry(number(test.difference, metric, signed=True), f"{low} to {high}"),
            "< 0.001" if test.p_adjusted < 0.001 else f"{test.p_adjusted:.3f}",
            test.denominator or test.items,
            # A metric such as "both twins right" has no value for a single item.
            f"{test.rose} / {test.fell}" if test.denominator or test.rose or test.fell else UNDEFINED,
            finding(test),
        )
    return table
