"""Paired differences: the test itself, and its use between models."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations
from typing import Any, NamedTuple

from fumehood.evaluation.cells import Groups, kinds_in, sample_of
from fumehood.evaluation.metric_checks import unscored
from fumehood.kinds.base import Kind
from fumehood.records import Result, levels_of
from fumehood.records.strategy import AXES
from fumehood.records.summary import SIGNIFICANCE, Difference
from fumehood.stats.estimates import Estimate, combined, numbered
from fumehood.stats.paired import holm, items_needed, p_value

Pairing = tuple[Sequence[Result], Sequence[Result]]
_MOST_FLIPS_LISTED = 200
_NO_CHANGE = 1e-12


def matched(first: Sequence[Result], second: Sequence[Result]) -> Pairing:
    """Keep the rows of items that both sides answered, in the same wording."""

    def items(rows: Sequence[Result]) -> set[tuple[str, str]]:
        return {(row.answer.item_id, row.item_hash) for row in rows if row.score.status != "failed"}

    shared = {item_id for item_id, _ in items(first) & items(second)}
    first, second = ([row for row in rows if row.answer.item_id in shared] for rows in (first, second))
    return first, second


def scored_on_one_side(first: Sequence[Result], second: Sequence[Result], kind: Kind[Any]) -> set[str]:
    """Name the items with an answer that has its grades on one side and lacks them on the other."""
    ours, theirs = (
        {(row.answer.item_id, row.answer.repeat) for row in unscored(rows, kind)} for rows in (first, second)
    )
    return {item_id for item_id, _ in ours ^ theirs}


def _without(item_ids: set[str], pair: Pairing) -> Pairing:
    first, second = ([row for row in rows if row.answer.item_id not in item_ids] for rows in pair)
    return first, second


def _per_item(rows: Iterable[Result], metric: str) -> dict[str, float]:
    values = defaultdict(list)
    for row in rows:
        if (value := row.score.metrics.get(metric)) is not None:
            values[row.answer.item_id].append(value)
    return {item_id: sum(found) / len(found) for item_id, found in values.items()}


def _flips(first: Sequence[Result], second: Sequence[Result], metric: str) -> tuple[list[str], list[str]]:
    """List the items on which a metric rose, and those on which it fell."""
    before, after = _per_item(first, metric), _per_item(second, metric)
    changes = {item_id: after[item_id] - value for item_id, value in before.items() if item_id in after}
    rose = [item_id for item_id, change in changes.items() if change > _NO_CHANGE]
    fell = [item_id for item_id, change in changes.items() if change < -_NO_CHANGE]
    return rose, fell


def differences(pairings: Iterable[Pairing], every_metric: bool = False, **what: Any) -> Iterator[Difference]:
    """Test second minus first for each kind, pooled over the pairings. `what` says what is compared."""
    pairs = [matched(*pairing) for pairing in pairings]
    for kind in kinds_in(row for first, _ in pairs for row in first):
        yield from differences_of(kind, pairs, every_metric, what)


class _Sides(NamedTuple):
    """Holds a kind's rows on each side of some pairs, and the estimates from them."""

    first: Sequence[Result]
    second: Sequence[Result]
    before: Mapping[str, Estimate | None]
    after: Mapping[str, Estimate | None]


def _pooled(pairs: Sequence[Pairing], kind: Kind[Any]) -> _Sides:
    first, second = [row for rows, _ in pairs for row in rows], [row for _, rows in pairs for row in rows]
    clusters = numbered([row.score for row in (*first, *second)])
    before, after = (kind.summarise(sample_of(rows, kind, clusters)) for rows in (first, second))
    first, second = ([row for row in rows if row.score.kind == kind.name] for rows in (first, second))
    return _Sides(first, second, before, after)


def _scored_on_both_sides(pairs: Sequence[Pairing], kind: Kind[Any]) -> _Sides | None:
    """Pool the pairs without the items that one side alone has grades for, if there are such items."""
    one_sided = [scored_on_one_side(*pair, kind) for pair in pairs]
    if not any(one_sided):
        return None
    return _pooled([_without(item_ids, pair) for item_ids, pair in zip(one_sided, pairs, strict=True)], kind)


def differences_of(
    kind: Kind[Any], pairs: Sequence[Pairing], every_metric: bool, what: Mapping[str, Any]
) -> Iterator[Difference]:
    """Test one kind's metrics, pooled over matched pairs. A judged one rests on the items scored on both sides."""
    answered = _pooled(pairs, kind)
    graded = _scored_on_both_sides(pairs, kind) or answered
    names = list(kind.compared)
    if every_metric:
        names += [name for name in answered.before if kind.metric(name).better and name not in names]
    most_listed = None if every_metric else _MOST_FLIPS_LISTED
    for name in names:
        sides = graded if kind.metric(name).judged else answered
        old, new = sides.before.get(name), sides.after.get(name)
        difference = combined((1, new), (-1, old))
        if not (old and new and difference):
            continue
        items = len({row.answer.item_id for row in sides.first})
        rose, fell = _flips(sides.first, sides.second, name)
        yield Difference(
            **what,
            kind=kind.name,
            metric=name,
            before=old.value,
            after=new.value,
            difference=difference.value,
            interval=difference.interval(),
            p_value=p_value(difference),
            items=items,
            items_needed=items_needed(difference, items),
            rose=len(rose),
            fell=len(fell),
            rose_ids=rose[:most_listed],
            fell_ids=fell[:most_listed],
        )


def corrected(tests: Sequence[Difference]) -> list[Difference]:
    """Apply Holm's correction to one family of tests. A real difference needs no further items."""
    return [
        test.model_copy(update={"p_adjusted": p, "items_needed": None if p < SIGNIFICANCE else test.items_needed})
        for test, p in zip(tests, holm([test.p_value for test in tests]), strict=True)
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


def model_differences(groups: Groups) -> list[Difference]:
    """Test each pair of models on each benchmark."""
    tests: list[Difference] = []
    for benchmark, models in _models_by_benchmark(groups).items():
        for first, second in combinations(models, 2):
            pairings = _shared_cells(groups, benchmark, first, second)
            tests += differences(pairings, benchmark=benchmark, first=first, second=second)
    return corrected(tests)


def group_differences(groups: Groups, tags: Mapping[str, Sequence[str]]) -> list[Difference]:
    """Test tagged models against the rest. The interval covers the choice of items, not the choice of models."""
    tests: list[Difference] = []
    for benchmark, models in _models_by_benchmark(groups).items():
        for tag in sorted({tag for model in models for tag in tags.get(model, ())}):
            inside = [model for model in models if tag in tags.get(model, ())]
            outside = [model for model in models if model not in inside]
            pairings = [cell for a in outside for b in inside for cell in _shared_cells(groups, benchmark, a, b)]
            tests += differences(pairings, benchmark=benchmark, first="the others", second=tag, models=inside)
    return corrected(tests)
