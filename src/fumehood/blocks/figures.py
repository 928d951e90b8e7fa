"""Positions for the report's figures. The templates draw them as SVG."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, floor
from typing import ClassVar, NamedTuple

from fumehood.blocks.tables import Table, number
from fumehood.records.metric import Metric

_STEPS = (0.01, 0.02, 0.05, 0.1, 0.25, 0.5, 1, 2, 5, 10, 25, 50, 100, 250, 500, 1000)  # between ticks


class Mark(NamedTuple):
    """Holds one line of a forest plot. A strong mark is drawn filled."""

    label: str
    value: float
    low: float
    high: float
    strong: bool = True


@dataclass
class Forest:
    """Plots a value and its interval on each line."""

    shape: ClassVar[str] = "forest"

    title: str
    marks: Sequence[Mark]
    metric: Metric
    of_differences: bool = False
    note: str = ""

    @property
    def is_empty(self) -> bool:
        """Tell whether it has nothing to show."""
        return not self.marks

    def __post_init__(self) -> None:
        low, high = self.metric.least, self.metric.most
        if not self.metric.is_bounded:  # it has no intervals to plot
            self.marks, low, high = [], 0, 1
        if self.of_differences:
            low = min([0, *(mark.low for mark in self.marks)])
            high = max([0, *(mark.high for mark in self.marks)])
        self.step = next((step for step in _STEPS if high - low <= 6 * step), _STEPS[-1])
        self.first = floor(low / self.step)
        self.last = max(ceil(high / self.step), self.first + 1)

    def share(self, value: float) -> float:
        """Place a value along the axis, from 0 to 1."""
        return (value / self.step - self.first) / (self.last - self.first)

    @property
    def ticks(self) -> list[tuple[float, str]]:
        """List the axis's ticks with their labels."""
        values = [tick * self.step for tick in range(self.first, self.last + 1)]
        return [(value, number(value, self.metric).removesuffix(".0")) for value in values]

    def text(self, value: float) -> str:
        """Write a mark's value."""
        return number(value, self.metric, signed=self.of_differences)


@dataclass
class Scatter:
    """Plots numbered points, with both axes from 0 to 100%. Each point is a label and two shares."""

    shape: ClassVar[str] = "scatter"

    title: str
    across: str
    up: str
    points: Sequence[tuple[str, float, float]]
    note: str = ""

    @property
    def is_empty(self) -> bool:
        """Tell whether it has nothing to show."""
        return not self.points


@dataclass
class Curves:
    """Plots values by training step."""

    shape: ClassVar[str] = "curves"

    title: str
    series: dict[str, list[tuple[int, float]]]
    note: str = ""

    @property
    def is_empty(self) -> bool:
        """Tell whether it has nothing to show."""
        return not self.series

    def __post_init__(self) -> None:
        values = [value for points in self.series.values() for _, value in points]
        low, high = min([0, *values]), max([0, *values])
        span = high - low or 1
        self.steps = max((step for points in self.series.values() for step, _ in points), default=1)
        self.ticks = [(quarter / 4, f"{low + span * quarter / 4:.2f}") for quarter in range(5)]
        self.lines = {
            label: [((step - 1) / max(1, self.steps - 1), (value - low) / span) for step, value in points]
            for label, points in self.series.items()
        }


@dataclass
class Gallery:
    """Shows pictures with captions."""

    shape: ClassVar[str] = "gallery"

    title: str
    pictures: Sequence[tuple[str, str]]  # caption, data URL
    note: str = ""

    @property
    def is_empty(self) -> bool:
        """Tell whether it has nothing to show."""
        return not self.pictures


Block = Table | Forest | Scatter | Curves | Gallery


@dataclass
class Section:
    """Holds the blocks under one heading of the report."""

    title: str
    blocks: Sequence[Block]
    warning: str = ""
