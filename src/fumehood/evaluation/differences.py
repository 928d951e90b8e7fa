"""Paired differences: the test itself, and its use between models."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations
from typing import Any

from fumehood.evaluation.cells import Groups, kinds_in
from fumehood.evaluation.cut_off import cut_off_among
from fumehood.evaluation.missing import missing_counts
from fumehood.evaluation.pairing import Pairing, Pooled, matched, value_of
from fumehood.kinds.base import Kind
from fumehood.records import Json, Result, levels_of
from fumehood.records.metric import CORRECTED
from fumehood.records.strategy import AXES
from fumehood.records.summary import SIGNIFICANCE, Cell, Difference, Doubt
from fumehood.stats.corrected import Corrected
from fumehood.stats.estimates import Estimate, combined
from fumehood.stats.paired import holm, interval, items_needed, items_needed_among, p_value

Doubts = Mapping[tuple[str, str, str, str], Doubt]  # by benchmark, model, strategy and kind
_PRACTICAL_ITEMS = 10_000  # or ten times the set, if that is more
_MANY_MISSING = 0.05  # of the items compared
_TO_SETTLE = 0.01  # a p-value that leaves room for the correction of a few tests
_NO_CHANGE = 1e-12


def _per_item(rows: Iterable[Result], kind: Kind[Any], metric: str) -> dict[str, float]:
    values = defaultdict(list)
    for row in rows:
        if (value := value_of(row, kind, metric)) is not None:
            values[row.answer.item_id].append(value)
    return {item_id: sum(found) / len(found) for item_id, found in values.items()}


def doubts_in(cells: Iterable[Cell]) -> Doubts:
    """Collect why some cells' figures are no evidence of ability."""
    return {(cell.benchmark, cell.model, cell.strategy, cell.kind): cell.doubt for cell in cells if cell.doubt}


def _doubt(rows: Iterable[Result], kind: Kind[Any], doubts: Doubts) -> str:
    """Say why one side of a difference is in doubt, if at least half of its cells are."""
    cells = dict.fromkeys((row.answer.benchmark, row.answer.model, row.answer.strategy, kind.name) for row in rows)
    found = [doubts[cell] for cell in cells if cell in doubts]
    if not found or 2 * len(found) < len(cells):
        return ""
    return found[0].text if len(cells) == 1 else f"{found[0].text}, with {len(found)} of {len(cells)} cells in doubt"


def _caveat(cut: Mapping[str, tuple[int, int]], ahead: str, behind: str, gap: float, what: Mapping[str, Any]) -> str:
    """Say so if the losing side's further cut replies could make half of a gap, which is a share of the range."""
    shares = {side: count / total if total else 0 for side, (count, total) in cut.items()}
    excess = shares[behind] - shares[ahead]
    if not gap or excess <= _MANY_MISSING + _NO_CHANGE or 2 * excess < gap:
        return ""
    whose = f"with {what['axis']} {what[behind]}" if "axis" in what else f"of {what[behind]}"
    return f"a token limit cut off {cut[behind][0]:,} of the {cut[behind][1]:,} replies {whose}, which may explain it"


def _side_name(what: Mapping[str, Any], side: str) -> str:
    return f"with {what['axis']} {what[side]} it" if "axis" in what else what[side]


def differences(
    pairings: Iterable[Pairing], doubts: tuple[Doubts, Doubts], every_metric: bool = False, **what: Any
) -> Iterator[Difference]:
    """Test second minus first for each kind, pooled over the pairings. `what` says what is compared."""
    pairs = [matched(*pairing) for pairing in pairings]
    for kind in kinds_in(row for first, _ in pairs for row in first):
        yield from differences_of(kind, pairs, every_metric, doubts, what)


def differences_of(
    kind: Kind[Any],
    pairs: Sequence[Pairing],
    every_metric: bool,
    doubts: tuple[Doubts, Doubts],
    what: Mapping[str, Any],
) -> Iterator[Difference]:
    """Test one kind's metrics, pooled over matched pairs. Each rests on the items that have it on both sides."""
    pooled, names = Pooled(pairs, kind), list(kind.compared)
    whole = pooled.whole()
    names += [name + CORRECTED for name in names if name + CORRECTED in whole.before]
    if every_metric:
        names += [name for name in whole.before if kind.metric(name).better and name not in names]
    in_doubt = {"first": _doubt(whole.first, kind, doubts[0]), "second": _doubt(whole.second, kind, doubts[1])}
    missing = {"first": missing_counts(whole.first, kind), "second": missing_counts(whole.second, kind)}
    cut = {"first": cut_off_among(whole.first, kind), "second": cut_off_among(whole.second, kind)}
    for name in names:
        sides = pooled.for_metric(name)
        old, new = sides.before.get(name), sides.after.get(name)
        difference = combined((1, new), (-1, old))
        if not (old and new and difference):
            continue
        own = [row for row in sides.first if row.score.kind == kind.name]
        items = len({row.answer.item_id for row in own})
        if isinstance(old, Corrected) and isinstance(new, Corrected):
            test = _corrected_test(old, new)
        else:
            test = _test(difference, items)
        before, after = (_per_item(rows, kind, name) for rows in (sides.first, sides.second))
        changes = {item_id: after[item_id] - value for item_id, value in before.items() if item_id in after}
        rose = [item_id for item_id, change in changes.items() if change > _NO_CHANGE]
        fell = [item_id for item_id, change in changes.items() if change < -_NO_CHANGE]
        ahead, behind = ("second", "first") if difference.value * kind.metric(name).better > 0 else ("first", "second")
        doubt = in_doubt[ahead]
        if not doubt and missing[ahead][name] - missing[behind][name] > _MANY_MISSING * len(changes):
            doubt = f"has more replies missing from it ({missing[ahead][name]:,}, against {missing[behind][name]:,})"
        gap = abs(difference.value) / (kind.metric(name).most - kind.metric(name).least)
        yield Difference(
            **what,
            kind=kind.name,
            metric=name,
            before=old.value,
            after=new.value,
            difference=difference.value,
            **test,
            items=items,
            denominator=len(changes) or None,
            clusters=len({row.score.cluster for row in own}),
            rose=len(rose),
            fell=len(fell),
            rose_ids=rose,
            fell_ids=fell,
            doubt=f"{_side_name(what, ahead)} {doubt}" if doubt and difference.value else "",
            caveat=_caveat(cut, ahead, behind, gap, what),
        )


def _test(difference: Estimate, items: int) -> Json:
    p = p_value(difference)
    return {"interval": interval(difference, p), "p_value": p, "items_needed": items_needed(difference, items)}


def _corrected_test(old: Corrected, new: Corrected) -> Json:
    """Test a difference of corrected figures. Flipping signs would overlook the judge's errors that nobody has seen."""
    difference = new.minus(old)
    more_grades = difference.more_grades_until(lambda later: later.p_value() < _TO_SETTLE)
    return {
        "interval": difference.interval(),
        "p_value": difference.p_value(),
        "items_needed": None,
        "more_grades": more_grades,
    }


def corrected(tests: Sequence[Difference]) -> list[Difference]:
    """Apply Holm's correction to one family of tests, and plan each open one for the level that it must reach."""
    adjusted = holm([test.p_value for test in tests])
    still_open = sum(p >= SIGNIFICANCE for p in adjusted)

    def needed(test: Difference, p: float) -> int | None:
        if p < SIGNIFICANCE or not test.items_needed:
            return None
        count = max(test.items + 1, items_needed_among(test.items_needed, still_open))
        return count if count <= max(_PRACTICAL_ITEMS, 10 * test.items) else None

    return [
        test.model_copy(update={"p_adjusted": p, "items_needed": needed(test, p)})
        for test, p in zip(tests, adjusted, strict=True)
    ]


def _shared_cells(groups: Groups, benchmark: str, first: str, second: str) -> list[Pairing]:
    """Pair two models' cells that agree on every axis of the grid. Their own, such as the method, may differ."""
    ignored = {name: "" for name, axis in AXES.items() if axis.per_model}

    def cells(model: str) -> dict[str, Sequence[Result]]:
        own = {key.strategy: rows for key, rows in groups.items() if (key.benchmark, key.model) == (benchmark, model)}
        return {str(levels_of(name) | ignored): rows for name, rows in own.items()}

    theirs = cells(second)
    return [(rows, theirs[levels]) for levels, rows in cells(first).items() if levels in theirs]


def _models_by_benchmark(groups: Groups) -> dict[str, list[str]]:
    models: dict[str, list[str]] = defaultdict(list)
    for benchmark, model in dict.fromkeys((key.benchmark, key.model) for key in groups):
        models[benchmark].append(model)
    return models


def model_differences(groups: Groups, doubts: Doubts) -> list[Difference]:
    """Test each pair of models on each benchmark."""
    tests: list[Difference] = []
    for benchmark, models in _models_by_benchmark(groups).items():
        for first, second in combinations(models, 2):
            pairings = _shared_cells(groups, benchmark, first, second)
            tests += differences(pairings, (doubts, doubts), benchmark=benchmark, first=first, second=second)
    return corrected(tests)


def group_differences(groups: Groups, tags: Mapping[str, Sequence[str]], doubts: Doubts) -> list[Difference]:
    """Test tagged models against the rest. The interval covers the choice of items, not the choice of models."""
    tests: list[Difference] = []
    for benchmark, models in _models_by_benchmark(groups).items():
        for tag in sorted({tag for model in models for tag in tags.get(model, ())}):
            inside = [model for model in models if tag in tags.get(model, ())]
            outside = [model for model in models if model not in inside]
            pairings = [cell for a in outside for b in inside for cell in _shared_cells(groups, benchmark, a, b)]
            tests += differences(
                pairings, (doubts, doubts), benchmark=benchmark, first="the others", second=tag, models=inside
            )
    return corrected(tests)
