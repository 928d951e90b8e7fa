"""Tables as plain data, and how figures are written in them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import isnan
from typing import ClassVar, NamedTuple

from fumehood.records.metric import Metric
from fumehood.records.summary import Cell, Figures

UNDEFINED = "–"


class Entry(NamedTuple):
    """Holds what stands at one place of a table."""

    text: str
    detail: str = ""  # smaller, beneath the text
    shade: float | None = None  # 0 to 1, for heat maps


@dataclass
class Table:
    """Holds a table as plain text, for the page and the terminal alike."""

    shape: ClassVar[str] = "table"  # the macro of blocks.html that draws it

    title: str
    columns: Sequence[str]
    rows: list[list[Entry]] = field(default_factory=list)
    note: str = ""
    labels: int = 1  # leading columns that name the row

    @property
    def is_empty(self) -> bool:
        """Tell whether it has nothing to show."""
        return not self.rows

    def add(self, *entries: Entry | str | float) -> None:
        """Add a row."""
        self.rows.append([entry if isinstance(entry, Entry) else Entry(str(entry)) for entry in entries])


def number(value: float | None, metric: Metric, signed: bool = False) -> str:
    """Write a value: a rate as a percentage, without its sign, and anything else with two decimals."""
    if value is None or isnan(value):
        return UNDEFINED
    sign = "+" if signed else ""
    return f"{100 * value:{sign}z.1f}" if metric.is_rate else f"{value:{sign}z.2f}"


def with_unit(value: float, metric: Metric) -> str:
    """Write a value, with a percent sign if it is a rate."""
    return f"{number(value, metric)}%" if metric.is_rate else number(value, metric)


def figure(figures: Figures, name: str, metric: Metric, shaded: bool = False) -> Entry:
    """Write one metric of a cell, with its interval and its own denominator beneath it."""
    value = figures.metrics.get(name)
    missing = f"{figures.missing[name]:,} missing" if name in figures.missing else ""
    if value is None:
        return Entry(UNDEFINED, missing)
    # A baseline or a coverage describes these items, and estimates nothing.
    if not metric.better or not metric.is_bounded:
        return Entry(with_unit(value, metric))
    low, high = figures.intervals[name]
    shade = (value - metric.least) / (metric.most - metric.least) if shaded else None
    detail = f"{number(low, metric)} to {number(high, metric)}"
    if name in figures.denominators:
        detail += f", n={figures.denominators[name]:,}"
    if missing:
        detail += f", {missing}"
    return Entry(with_unit(value, metric), detail, shade)


def statuses(cell: Cell) -> str:
    """List the count of each status that a cell has."""
    return ", ".join(f"{count:,} {status}" for status, count in cell.statuses.items() if count)


def money(usd: float | None) -> str:
    """Write a cost, with four decimals if it is under a dollar."""
    if usd is None:
        return "price unknown"
    return f"${usd:,.4f}" if 0 < usd < 1 else f"${usd:,.2f}"
