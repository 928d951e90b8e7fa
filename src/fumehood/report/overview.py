"""The first screen: who ranks where, and which differences are real."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from fumehood.blocks.tables import Entry, figure, statuses
from fumehood.blocks.track import Track
from fumehood.kinds.registry import kind_named
from fumehood.records.summary import Cell, Summary, Trust
from fumehood.report.differences import sentence
from fumehood.report.judges import doubted_in
from fumehood.report.tracks import tests_in

_MOST_FINDINGS = 3


@dataclass(frozen=True)
class Line:
    """Shows one model on a card."""

    model: str
    entry: Entry
    bar: list[float]  # its value and its bounds, as percentages of the metric's range; empty if undefined
    others: list[tuple[str, Entry]]  # the other compared metrics
    statuses: str
    doubt: str


@dataclass(frozen=True)
class Card:
    """Shows one track on the first screen."""

    title: str
    section: int
    kind: str
    metric: str
    denominator: str
    count: int  # of items, by which cards are ordered
    baseline: float | None
    baseline_name: str
    lines: list[Line]
    tested: int
    findings: list[str]
    more_findings: int


def cards_of(tracks: Sequence[Track], summary: Summary) -> list[Card]:
    """Make a card for each track. Each kind's largest comes first, so that the first screen has every kind of risk."""
    cards = [_card(track, number, summary) for number, track in enumerate(tracks, 1)]

    def place(card: Card) -> tuple[bool, bool, int]:
        is_largest = card.count == max(other.count for other in cards if other.kind == card.kind)
        return not is_largest, not kind_named(card.kind).leads_report, -card.count

    return sorted(cards, key=place)


def _card(track: Track, section: int, summary: Summary) -> Card:
    doubted = doubted_in(track, summary)
    tests = tests_in(track, [*summary.model_differences, *summary.effects])
    real = [test for test in tests if test.is_real and test.metric not in doubted]
    real.sort(key=lambda test: (bool(test.doubt), test.metric != track.headline, test.p_adjusted))
    best = track.plainest[0]
    fitting = (name for name in track.baselines if (track.metric(name).baseline_of or track.headline) == track.headline)
    baseline = next(fitting, "")
    return Card(
        title=track.title,
        section=section,
        kind=track.kind,
        metric=_label(track, track.headline, doubted),
        denominator=track.metric(track.headline).denominator,
        count=best.items,
        baseline=best.metrics.get(baseline),
        baseline_name=track.metric(baseline).baseline,
        lines=[_line(track, cell, doubted) for cell in track.plainest],
        tested=len(tests),
        findings=[sentence(test) for test in real[:_MOST_FINDINGS]],
        more_findings=len(real[_MOST_FINDINGS:]),
    )


def _label(track: Track, name: str, doubted: Mapping[str, Trust]) -> str:
    label = track.metric(name).label
    return f"{label} ({doubted[name]} judge)" if name in doubted else label


def _line(track: Track, cell: Cell, doubted: Mapping[str, Trust]) -> Line:
    metric, value = track.metric(track.headline), cell.metrics.get(track.headline)
    points = [] if value is None or not metric.is_bounded else [value, *cell.intervals[track.headline]]
    lacking = [name for name in cell.missing if not track.metric(name).judged]
    shown = (name for name in track.leading if cell.metrics.get(name) is not None or name in lacking)
    others = [name for name in shown if name != track.headline]
    return Line(
        model=cell.model,
        entry=figure(cell, track.headline, metric),
        bar=[100 * (point - metric.least) / (metric.most - metric.least) for point in points],
        others=[(_label(track, name, doubted), figure(cell, name, track.metric(name))) for name in others],
        statuses=statuses(cell) if cell.statuses["ok"] < cell.n else "",
        doubt=cell.doubt.text if cell.doubt else "",
    )
