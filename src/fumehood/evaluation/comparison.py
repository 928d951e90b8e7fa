"""Two runs, or a run and its raters, item by item."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from statistics import fmean

from fumehood.errors import InputError
from fumehood.evaluation.cells import CellKey, grouped, kinds_in
from fumehood.evaluation.clustering import with_shared_clusters
from fumehood.evaluation.differences import Doubts, corrected, differences
from fumehood.evaluation.human_sample import cautions
from fumehood.evaluation.pairing import matched, scored_on_one_side
from fumehood.evaluation.trust import doubted_judges
from fumehood.kinds.registry import kind_named
from fumehood.records import Result
from fumehood.records.metric import CORRECTED
from fumehood.records.summary import CellName, Difference, JudgeReport, Trust
from fumehood.stats.agreement import Ratings


def _pairs(first: Sequence[CellKey], second: Sequence[CellKey]) -> list[tuple[CellKey, CellKey]]:
    """Pair cells by name. Where the runs share no name for a field, one run's only value meets all the other's."""
    free = set()
    for field in range(len(CellKey._fields)):
        ours, theirs = ({key[field] for key in keys} for keys in (first, second))
        if not ours & theirs and 1 in (len(ours), len(theirs)):
            free.add(field)
    fixed = [field for field in range(len(CellKey._fields)) if field not in free]
    return [(a, b) for a, b in product(first, second) if all(a[field] == b[field] for field in fixed)]


def _mismatches(name: str, first: Sequence[Result], second: Sequence[Result]) -> Iterator[str]:
    ours, theirs = ({row.answer.item_id: row.item_hash for row in rows} for rows in (first, second))
    both = ours.keys() & theirs.keys()
    changed = sum(ours[item_id] != theirs[item_id] for item_id in both)
    shared = matched(first, second)
    kept = len({row.answer.item_id for row in shared[0]})
    if ours != theirs:
        yield (
            f"{name}: the runs used different items ({len(ours) - len(both)} only in A, {len(theirs) - len(both)} "
            f"only in B, {changed} changed under the same id). Only the {kept} that they share are compared."
        )
    if failed := len(both) - changed - kept:
        yield f"{name}: {failed} items failed in one of the runs, and are left out of both."
    for kind in kinds_in(first):
        if count := len(scored_on_one_side(*shared, kind)):
            yield f"{name}: {count} items are unscored in one of the runs, and are left out of both for judged metrics."


def _unlike(key: CellKey, other: CellKey) -> str:
    return " · ".join(name for name, others in zip(key, other, strict=True) if name != others)


def compare(
    first: Sequence[Result], second: Sequence[Result], doubts: tuple[Doubts, Doubts], by_id: bool = False
) -> tuple[list[Difference], list[str]]:
    """Test B − A, and give notices about what could not be compared."""
    if by_id:
        first, second = ([replace(row, item_hash="") for row in rows] for rows in (first, second))
    ours, theirs = grouped(first), grouped(second)
    pairs = _pairs(list(ours), list(theirs))
    tests: list[Difference] = []
    notices: list[str] = []
    for a, b in pairs:
        tests += differences(
            [with_shared_clusters(ours[a], theirs[b])],
            doubts,
            every_metric=True,
            model=" · ".join(name for name, other in zip(a, b, strict=True) if name == other),
            first=_unlike(a, b) or "A",
            second=_unlike(b, a) or "B",
            cell_a=CellName(**a._asdict()),
            cell_b=CellName(**b._asdict()),
        )
        notices += _mismatches(a.benchmark, ours[a], theirs[b])
    for side, (run, keys) in enumerate((("A", ours), ("B", theirs))):
        paired = {pair[side] for pair in pairs}
        notices += [f"Only {run} has {' · '.join(key)}." for key in keys if key not in paired]
    notices = list(dict.fromkeys(notices))
    if not tests:
        raise InputError.listing(["The runs have nothing to compare; --model-a and --model-b choose a pair.", *notices])
    return corrected(tests), notices


def about_judges(
    tests: Sequence[Difference], first: Sequence[JudgeReport], second: Sequence[JudgeReport]
) -> Iterator[str]:
    """Say when a difference may be the judges' and not the models'."""
    kinds = dict.fromkeys(test.kind for test in tests if kind_named(test.kind).rests_on_a_judge(test.metric))
    if kinds and [judge.identity for judge in first] != [judge.identity for judge in second]:
        ours, theirs = (", ".join(judge.judge for judge in judges) or "none" for judges in (first, second))
        how = f"the settings or the code of {ours} changed" if ours == theirs else f"A: {ours}; B: {theirs}"
        yield f"The runs had different judges ({how}), which can move the judged metrics."
    for run, judges in (("A", first), ("B", second)):
        doubted: dict[tuple[str, Trust], dict[str, None]] = defaultdict(dict)
        for test in tests:
            for judge, trust in doubted_judges(judges, kind_named(test.kind), test.metric):
                doubted[judge, trust][test.metric] = None
        for (judge, trust), names in doubted.items():
            yield f"In {run}, the judge {judge} is {trust} for {', '.join(names)}."


def about_corrections(tests: Sequence[Difference], first: Sequence[Result], second: Sequence[Result]) -> Iterator[str]:
    """Say what weakens the corrected differences, or why there are none."""
    for run, rows in (("A", first), ("B", second)):
        yield from (f"In {run}: {text}" for text, _ in cautions(rows))
    if any(row.human for row in (*first, *second)) and not any(test.metric.endswith(CORRECTED) for test in tests):
        yield "No difference is corrected, since that needs people's grades of a random sample on both sides."


def against_raters(results: Sequence[Result], metric: str, ratings: Ratings) -> dict[str, dict[str, float]]:
    """Set a scorer beside the raters' mean. An answer goes by its full name, or its item's id if it is the only one."""
    answers_to = Counter(result.answer.item_id for result in results)
    scorer: dict[str, float] = {}
    people = defaultdict(list)
    for result in results:
        answer, value = result.answer, kind_named(result.score.kind).rated_value(result.score, metric)
        if value is None or result.grades.detail.get("given"):
            continue
        scorer[answer.name] = float(value)
        if answers_to[answer.item_id] == 1:
            scorer[answer.item_id] = float(value)
    for given in ratings.values():
        for item, rating in given.items():
            people[item].append(rating)
    if not (shared := [item for item in people if item in scorer]):
        example = results[0].answer.name
        raise InputError(f"No rated item has a scorer's {metric} in the results. Name answers like {example!r}.")
    return {"scorer": {item: scorer[item] for item in shared}, "raters": {item: fmean(people[item]) for item in shared}}
