"""Rows grouped by benchmark, model and strategy, and summarised."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean
from typing import Any, NamedTuple

from fumehood.backends.prices import usage_of
from fumehood.evaluation.clustering import GROUP, has_a_group, within_groups
from fumehood.evaluation.impostors import Impostors
from fumehood.evaluation.missing import missing_counts
from fumehood.files import digest
from fumehood.kinds.base import Kind
from fumehood.kinds.registry import kinds_named
from fumehood.records import STATUSES, Result, Score
from fumehood.records.summary import Cell, Figures
from fumehood.stats.estimates import Estimate, Sample

MOST_GROUPS = 40


class CellKey(NamedTuple):
    """Identifies the rows of one model on one benchmark under one strategy. They make a cell for each kind."""

    benchmark: str
    model: str
    strategy: str


Groups = Mapping[CellKey, Sequence[Result]]


def grouped(results: Iterable[Result]) -> dict[CellKey, list[Result]]:
    """Group rows by their benchmark, model and strategy."""
    groups = defaultdict(list)
    for result in results:
        groups[result.answer.benchmark, result.answer.model, result.answer.strategy].append(result)
    return {CellKey(*key): rows for key, rows in groups.items()}


def kinds_in(rows: Iterable[Result]) -> list[Kind[Any]]:
    """List the kinds that these rows are of."""
    return kinds_named(row.score.kind for row in rows)


def sample_of(rows: Iterable[Result], kind: Kind[Any], clusters: dict[str, int] | None = None) -> Sample:
    """Collect the rows from which a kind's metrics are estimated."""
    return Sample([row.score for row in rows if kind.covers(row.score)], clusters)


def _figures(count: int, estimates: Mapping[str, Estimate | None]) -> Figures:
    return Figures(
        n=count,
        metrics={name: estimate.value if estimate else None for name, estimate in estimates.items()},
        intervals={name: estimate.interval() for name, estimate in estimates.items() if estimate},
        denominators={name: estimate.rows for name, estimate in estimates.items() if estimate and estimate.rows},
    )


def _breakdown(sample: Sample, kind: Kind[Any], facet: str) -> dict[str, Figures]:
    if len({score.facets.get(facet) for score in sample.scores} - {None, ""}) > MOST_GROUPS:
        return {}
    return {value: _figures_of_part(part, kind) for value, part in sample.by(facet).items()}


def _figures_of_part(part: Sample, kind: Kind[Any]) -> Figures:
    shown = {name for name, metric in kind.metrics.items() if metric.compared or metric.in_breakdowns}
    estimates = {name: estimate for name, estimate in kind.summarise(part).items() if name in shown}
    return _figures(sum(score.kind == kind.name for score in part.scores), estimates)


def _by_group(rows: Sequence[Result], kind: Kind[Any]) -> dict[str, Figures]:
    """Give the figures of the weakest groups, the weakest first. Each interval holds for its own group."""
    members = within_groups([row for row in rows if has_a_group(row.score)])
    parts = sample_of(members, kind).by(GROUP)

    def weakness(scores: Sequence[Score]) -> list[float]:
        values = ([v for score in scores if (v := score.metrics.get(name)) is not None] for name in kind.compared)
        means = [fmean(found) if found else None for found in values]
        return [kind.metric(name).shortfall(mean) for name, mean in zip(kind.compared, means, strict=True)]

    weakest = sorted(parts, key=lambda group: weakness(parts[group].scores), reverse=True)[:MOST_GROUPS]
    return {group: _figures_of_part(Sample(parts[group].scores), kind) for group in weakest}


def cell_of(key: CellKey, rows: Sequence[Result], kind: Kind[Any], impostors: Impostors) -> Cell:
    """Summarise those of a group's rows that are of one kind."""
    own = [row for row in rows if row.score.kind == kind.name]
    sample = sample_of(rows, kind)
    figures = _figures(len(own), kind.summarise(sample))
    statuses = Counter(row.score.status for row in own)
    item_hashes = {row.answer.item_id: row.item_hash for row in own}
    notes = Counter(note for row in own for note in row.answer.notes)
    breakdowns = {GROUP: _by_group(rows, kind)} | {facet: _breakdown(sample, kind, facet) for facet in kind.breakdowns}
    scored_impostors, doubt = impostors.against(rows)
    return Cell(
        benchmark=key.benchmark,
        model=key.model,
        strategy=key.strategy,
        kind=kind.name,
        n=figures.n,
        metrics=figures.metrics,
        intervals=figures.intervals,
        denominators=figures.denominators,
        missing={name: count for name, count in sorted(missing_counts(rows, kind).items()) if name in figures.metrics},
        items=len(item_hashes),
        clusters=len({row.score.cluster for row in own}),
        statuses={status: statuses[status] for status in STATUSES},
        breakdowns={facet: parts for facet, parts in breakdowns.items() if parts},
        tables=kind.tables(sample),
        usage=usage_of(call for row in own for call in row.answer.calls),
        notes=dict(sorted(notes.items())),
        data_hash=digest(sorted(item_hashes.values()))[:16],
        impostors=scored_impostors,
        doubt=doubt,
    )
