"""A track: the cells of one benchmark and one kind, which the report shows together."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from fumehood.blocks.tables import UNDEFINED, Entry, Table, figure, statuses
from fumehood.records.metric import CORRECTED, Metric
from fumehood.records.summary import Cell, Difference, Figures, plainest_cells

PLAINEST_ONLY = "Each model under its plainest strategy."
LEVEL_WITH_THE_BEST = "cannot be told from the best"
_RANKS = (
    "Equal scores share a rank. A model cannot be told from the best if, on the same items, no difference between "
    "them is too large to be luck."
)
_MOST_MODELS_ACROSS = 6
_MANY_UNANSWERED = 0.05


@dataclass(frozen=True)
class Track:
    """Holds the cells of one benchmark and one kind, and makes the tables that every kind needs of them."""

    title: str
    cells: Sequence[Cell]
    metric: Callable[[str], Metric]  # describes a metric by its name
    compared: Sequence[str]
    differences: Sequence[Difference] = ()  # between its models

    @property
    def benchmark(self) -> str:
        """Name the cells' benchmark."""
        return self.cells[0].benchmark

    @property
    def kind(self) -> str:
        """Name the cells' kind."""
        return self.cells[0].kind

    @cached_property
    def headline(self) -> str:
        """Name the metric that ranks the cells: the first compared one that any of them defines."""
        return (self.defined(self.compared) or self.compared)[0]

    @cached_property
    def leading(self) -> list[str]:
        """Name the compared metrics, each followed by its corrected form where it has one."""
        return [each for name in self.compared for each in (name, *self.defined([name + CORRECTED]))]

    @cached_property
    def baselines(self) -> list[str]:
        """Name the metrics that say what trivial policies would score."""
        return [name for name in self.cells[0].metrics if self.metric(name).baseline]

    @cached_property
    def plainest(self) -> list[Cell]:
        """Rank each model under its plainest strategy."""
        return self.ranked(plainest_cells(self.cells))

    def defined(self, names: Sequence[str]) -> list[str]:
        """Keep those of these metrics that at least one cell has a value for."""
        return [name for name in names if any(cell.metrics.get(name) is not None for cell in self.cells)]

    def ranked(self, cells: Sequence[Cell]) -> list[Cell]:
        """Sort cells by the compared metrics in turn, the best first. A constant or one-sided model comes last."""
        return sorted(cells, key=self._place)

    def _place(self, cell: Cell) -> list[float]:
        badness, is_useless = [], bool(cell.doubt and cell.doubt.constant)
        for name in self.compared:
            metric = self.metric(name)
            value = cell.at_worst(name, metric)
            if value is not None and metric.is_bounded:
                value += (metric.worst - value) * cell.statuses["failed"] / cell.n
            badness.append(float("inf") if value is None else round(-value * metric.better, 9))
            # Such as one that never goes ahead, because it refuses nearly everything.
            is_useless |= metric.fails_outright(value)
        return [is_useless, *badness]

    def ranks(self, ranked: Sequence[Cell]) -> list[int]:
        """Give each of some ranked cells its rank. Ties share the first of their places."""
        places = [self._place(cell) for cell in ranked]
        return [places.index(place) + 1 for place in places]

    @cached_property
    def standing(self) -> dict[str, str]:
        """Say of each model whether it is the best, or cannot be told from it. One that was not compared is neither."""
        cells = self.plainest
        best = [cell.model for cell, rank in zip(cells, self.ranks(cells), strict=True) if rank == 1]
        told_apart: dict[str, bool] = {}
        for test in self.differences:
            for one, other in ((test.first, test.second), (test.second, test.first)):
                if one in best:
                    told_apart[other] = told_apart.get(other, False) or test.is_real
        for cell in cells:  # the tests leave out what it did not answer
            if cell.statuses["failed"] + cell.missing.get(self.headline, 0) > _MANY_UNANSWERED * cell.n:
                told_apart.pop(cell.model, None)
        level = {model: LEVEL_WITH_THE_BEST for model, is_apart in told_apart.items() if not is_apart}
        return level | dict.fromkeys(best, "best") if len(cells) > 1 else {}

    def breakdown(self, facet: str) -> dict[str, dict[str, Figures]]:
        """Give each value of a facet, with each model's figures for it under its plainest strategy."""
        groups = {cell.model: cell.breakdowns.get(facet, {}) for cell in self.plainest}
        values = sorted({value for group in groups.values() for value in group})
        return {value: {model: group[value] for model, group in groups.items() if value in group} for value in values}

    def metrics_table(self, title: str, names: Sequence[str], note: str = "") -> Table:
        """Tabulate metrics with their intervals, a row for each cell. Those that no cell defines are left out."""
        names = self.defined(names)
        table = Table(title, ["Model", "Strategy", *(self.metric(name).label for name in names)], note=note, labels=2)
        if names:
            for cell in self.ranked(self.cells):
                table.add(cell.model, cell.strategy_shown, *(figure(cell, name, self.metric(name)) for name in names))
        return table

    def leaderboard(self, title: str) -> Table:
        """Tabulate the compared metrics and the baselines, with the count of each status."""
        names = self.defined([*self.leading, *self.baselines])
        metrics = [self.metric(name) for name in names]
        in_doubt = any(cell.doubt for cell in self.cells)
        columns = ["Rank", "Model", "Strategy", *(metric.label for metric in metrics), "Replies"]
        notes = [*filter(None, map(_explanation, metrics)), *([_RANKS] if self.standing else [])]
        table = Table(title, [*columns, "Caution"] if in_doubt else columns, note=" ".join(notes), labels=3)
        ranked, plainest = self.ranked(self.cells), {id(cell) for cell in self.plainest}
        for rank, cell in zip(self.ranks(ranked), ranked, strict=True):
            standing = self.standing.get(cell.model, "") if id(cell) in plainest else ""
            model = Entry(cell.model, "" if standing == "best" and rank > 1 else standing)
            figures = (figure(cell, name, self.metric(name)) for name in names)
            table.add(
                rank, model, cell.strategy_shown, *figures, statuses(cell), *([_caution(cell)] if in_doubt else [])
            )
        return table

    def breakdown_table(self, facet: str, name: str = "", values: Sequence[str] | None = None) -> Table:
        """Tabulate a metric, by default the headline, for the given values of a facet or for all of them."""
        name, facet_name, parts = name or self.headline, facet.replace("_", " "), self.breakdown(facet)
        metric, models = self.metric(name), [cell.model for cell in self.plainest]
        table = Table(
            f"{metric.label} by {facet_name}", [facet_name[:1].upper() + facet_name[1:], *models], note=PLAINEST_ONLY
        )
        for value in parts if values is None else values:
            entries = {model: figure(found, name, metric, shaded=True) for model, found in parts[value].items()}
            table.add(value, *(entries.get(model, UNDEFINED) for model in models))
        is_too_wide = len(models) > max(_MOST_MODELS_ACROSS, len(table.rows))
        return table.transposed("Model") if table.rows and is_too_wide else table


def _caution(cell: Cell) -> str:
    return cell.doubt.text.partition(" (")[0] if cell.doubt else ""


def _explanation(metric: Metric) -> str:
    if not metric.meaning:
        return ""
    over = f", over {metric.denominator}" if metric.denominator else ""
    return f"{metric.label}{over}: {metric.meaning}"
