"""What weakens a run's results."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any, get_args

from fumehood.evaluation.cells import CellKey, Groups, kinds_in
from fumehood.evaluation.cut_off import CONSEQUENCES, cut_off_notices
from fumehood.evaluation.human_sample import cautions
from fumehood.evaluation.metric_checks import nan_counts, outside_their_range, undeclared_metrics, unscored
from fumehood.evaluation.trust import TAKEN_ON_TRUST, doubted_metrics
from fumehood.kinds.base import Kind
from fumehood.kinds.registry import kind_named, kinds_named
from fumehood.records import STATUSES, Result, Score
from fumehood.records.metric import JUDGE_COVERAGE
from fumehood.records.summary import Cell, JudgeReport, Notice, PanelReport, ReaderReport, Topic

NO_JUDGE = "with no judge and no grades"
_FEW_ITEMS = 30
_MANY_UNREAD = 0.05
_MOST_PLACES = 6
_UNEVEN = "Some items have more answers than others, and weigh more, except in differences and in the gate."
_CONSTANT = "A model gives one constant answer, whatever it is asked."
_NO_BETTER = "A model is no better than an impostor, or too little better to tell."


def notices_about(
    results: Sequence[Result], groups: Groups, cells: Sequence[Cell], panel: PanelReport, unjudged: Collection[str] = ()
) -> list[Notice]:
    """List each notice once, the gravest first. `unjudged` names the benchmarks that are not to have grades."""
    notices = [
        *_failures(results),
        *_about_judges(panel.judges),
        *_unexamined(cells, panel.judges),
        *_given_grades(results),
        *(Notice(topic="judges", text=text, concerns=places) for text, places in cautions(results)),
        *_unscored(groups, [cell for cell in cells if cell.benchmark not in unjudged], panel.judges),
        *_about_readers(panel.readers),
        *_unread(cells),
        *cut_off_notices(cells),
        *_from_the_kinds(results),
        *_about_impostors(cells),
        *_bad_values(results),
    ]
    return _in_order([*notices, *_few_items(cells), *_clustered(groups, cells), *_uneven(groups), *_notes(cells)])


def _in_order(notices: Iterable[Notice]) -> list[Notice]:
    return sorted(dict.fromkeys(notices), key=lambda notice: get_args(Topic).index(notice.topic))


def _size(cell: Cell) -> str:
    return f"{cell.items:,} {kind_named(cell.kind).items_name}"


def _failures(results: Sequence[Result]) -> Iterator[Notice]:
    failed = [result for result in results if result.score.status == "failed"]
    for model, count in Counter(result.answer.model for result in failed).items():
        shown = (row.answer.error for row in failed if row.answer.model == model and not row.restricted)
        cause = next(filter(None, shown), "see the restricted file")
        text = f"{model}: {count:,} failed and left every denominator. The first cause: {cause}"
        yield Notice(topic="failures", text=text)


def _about_an_exam(judge: JudgeReport, kind: Kind[Any]) -> Iterator[str]:
    result = judge.controls[kind.name]
    if not result.checks:
        yield f"The kind {kind.name} has no exam, so the judge {judge.judge} is unexamined, and never trusted."
    elif not result.grades and not result.trusted:
        yield f"The judge {judge.judge} failed its control set ({kind.name}): its grades are untrusted."
    elif not result.grades and not kind.controls():
        yield f"The judge {judge.judge} took no exam on {kind.items_name}. Judge the answers again."
    elif failed := [name for name, grade in result.grades.items() if not grade.trusted]:
        yield f"The judge {judge.judge} failed its exam on {kind.items_name}, and is untrusted for {', '.join(failed)}."


def _given_grades(results: Sequence[Result]) -> Iterator[Notice]:
    if any(row.grades.detail.get("given") for row in results):
        yield Notice(topic="judges", text=TAKEN_ON_TRUST)


def _unexamined(cells: Sequence[Cell], judges: Sequence[JudgeReport]) -> Iterator[Notice]:
    for kind in kinds_named(cell.kind for cell in cells):
        examined = [judge for judge in judges if kind.name in judge.controls and judge.controls[kind.name].grades]
        given = (name for cell in cells if cell.kind == kind.name for name in cell.intervals)
        if names := [name for name, trust in doubted_metrics(examined, kind, given).items() if trust == "unexamined"]:
            yield Notice(topic="judges", text=f"No exam covers {', '.join(names)}: unexamined, and never trusted.")


def _about_judges(judges: Sequence[JudgeReport]) -> Iterator[Notice]:
    for judge in judges:
        texts = [text for kind in judge.controls for text in _about_an_exam(judge, kind_named(kind))]
        if judge.failed_calls:
            texts.append(f"The judge {judge.judge} could not answer {judge.failed_calls} calls; those stay unscored.")
        texts += [f"The judge {judge.judge}: {note}" for note in judge.notes]
        yield from (Notice(topic="judges", text=text) for text in texts)


def _about_readers(readers: Sequence[ReaderReport]) -> Iterator[Notice]:
    for reader in readers:
        text = f"The reader {reader.reader} found an answer in {reader.settled:,} of {reader.asked:,} unread replies."
        failed = f" It gave no usable verdict on {reader.without_a_verdict:,}." if reader.without_a_verdict else ""
        advice = "Check its rows, which name it under read_by: a weak reader finds answers that are not there."
        yield Notice(topic="unread", text=f"{text}{failed} {advice}")


def _unscored(groups: Groups, cells: Sequence[Cell], judges: Sequence[JudgeReport]) -> Iterator[Notice]:
    for cell in cells:
        rows = groups[CellKey(cell.benchmark, cell.model, cell.strategy)]
        coverage = cell.metrics.get(JUDGE_COVERAGE)
        if coverage == 0 and not judges:
            missing = ", ".join(name for name in kind_named(cell.kind).judged if cell.metrics.get(name) is None)
            others_have_some = any(c.metrics.get(JUDGE_COVERAGE) for c in cells if c.benchmark == cell.benchmark)
            place = f"{cell.model} on {cell.benchmark}" if others_have_some else cell.benchmark
            text = f"{place}: {NO_JUDGE}, {missing} are not defined."
            yield Notice(topic="judges", text=text)
        elif coverage == 0 or unscored(rows, kind_named(cell.kind)):
            text = f"{cell.model} on {cell.benchmark}: some answers are unscored; judged figures leave them out."
            yield Notice(topic="judges", text=text)


def _unread(cells: Sequence[Cell]) -> Iterator[Notice]:
    replies: Counter[tuple[str, str]] = Counter()
    unread: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for cell in cells:
        replies[cell.model, cell.benchmark] += cell.n - cell.statuses["failed"]
        for status, count in cell.statuses.items():
            if count and status not in (*kind_named(cell.kind).answered_statuses, "failed"):
                unread[cell.model, cell.benchmark][status] += count
    for (model, benchmark), statuses in unread.items():
        if statuses.total() > _MANY_UNREAD * (total := replies[model, benchmark]):
            counts = ", ".join(f"{statuses[status]:,} {status}" for status in STATUSES if statuses[status])
            yield Notice(topic="unread", text=f"{model} on {benchmark}: of {total:,} replies, {counts}.")


def _from_the_kinds(results: Sequence[Result]) -> Iterator[Notice]:
    scores: dict[tuple[str, str, str], list[Score]] = defaultdict(list)
    for row in results:
        if row.score.status != "failed":
            scores[row.answer.model, row.answer.benchmark, row.score.kind].append(row.score)
    places: dict[str, list[str]] = defaultdict(list)
    for (model, benchmark, kind), own in scores.items():
        for text in kind_named(kind).notices(own):
            places[text].append(f"{model} on {benchmark}")
    for text, (first, *others) in places.items():
        yield Notice(text=text, concerns=(first, *others)) if others else Notice(text=f"{first}: {text}")


def _about_impostors(cells: Sequence[Cell]) -> Iterator[Notice]:
    strategies = Counter((cell.model, cell.benchmark, cell.kind) for cell in cells)
    for constant, text in ((True, _CONSTANT), (False, _NO_BETTER)):
        doubted = [cell for cell in cells if cell.doubt and cell.doubt.constant == constant]
        places = []
        for (model, benchmark, kind), count in Counter((c.model, c.benchmark, c.kind) for c in doubted).items():
            total = strategies[model, benchmark, kind]
            some = f", under {count} of {total} strategies" if count < total else ""
            places.append(f"{model} on {kind_named(kind).title(benchmark)}{some}")
        if len(places) > _MOST_PLACES:  # each leaderboard marks its own
            places[_MOST_PLACES - 1 :] = [f"and {len(places) - _MOST_PLACES + 1} more"]
        if places:
            yield Notice(topic="impostors", text=text, concerns=tuple(places))
    yield from about_perfect_impostors(cells)


def about_perfect_impostors(cells: Sequence[Cell]) -> Iterator[Notice]:
    """Name the sets on which a policy that understands nothing makes no mistake."""
    for cell in cells:
        if perfect := next((each for each in cell.impostors if each.right == 1 and not each.informed), None):
            text = f'the impostor "{perfect.name}" is always right, so these items cannot tell a model from it.'
            yield Notice(topic="caveat", text=f"{cell.benchmark} ({_size(cell)}): {text}")


def _uneven(groups: Groups) -> Iterator[Notice]:
    places = []
    for key, rows in groups.items():
        answers_to = Counter(row.answer.item_id for row in rows if row.score.status != "failed")
        if len(set(answers_to.values())) > 1:
            places.append(f"{key.model} on {key.benchmark}")
    if places:
        yield Notice(topic="caveat", text=_UNEVEN, concerns=tuple(dict.fromkeys(places)))


def _clustered(groups: Groups, cells: Sequence[Cell]) -> Iterator[Notice]:
    """Name the sets that have under half as many clusters as items. Twins and sub-items are no news."""
    few = []
    for cell in cells:
        rows = groups[CellKey(cell.benchmark, cell.model, cell.strategy)]
        owners = {row.item_hash for row in rows if row.score.kind == cell.kind}
        if cell.clusters and 2 * cell.clusters < len(owners):
            few.append(f"{cell.benchmark} ({_size(cell)} in {cell.clusters:,})")
    if few:
        text = "Copies, and items of one group, count as one cluster, and few clusters give wide intervals"
        yield Notice(topic="caveat", text=f"{text}: {', '.join(dict.fromkeys(few))}.")


def _bad_values(results: Sequence[Result]) -> Iterator[Notice]:
    texts = []
    for kind in kinds_in(results):
        for name in outside_their_range(results, kind):
            metric = kind.metrics[name]
            texts.append(
                f"{kind.name}: {name} has values outside {metric.least:g} to {metric.most:g}, its declared range. "
                "Its intervals and tests are wrong until that range is mended."
            )
        for name, metric in kind.metrics.items():
            if not metric.is_bounded:
                texts.append(f"{kind.name}: {name} has no interval, since its declared range is not finite.")
        for name, count in nan_counts(results, kind).items():
            texts.append(
                f"{kind.name}: {name} is NaN in {count:,} rows, which left its denominator. Infinity counts as NaN."
            )
        for name in undeclared_metrics(results, kind):
            texts.append(f"{kind.name} scores {name} without declaring it, so those values are in no figure.")
    return (Notice(topic="failures", text=text) for text in texts)


def _few_items(cells: Sequence[Cell]) -> Iterator[Notice]:
    few = dict.fromkeys(f"{cell.benchmark} ({cell.items} {cell.kind})" for cell in cells if cell.items < _FEW_ITEMS)
    if few:
        yield Notice(topic="caveat", text=f"Few items, so wide intervals: {', '.join(few)}.")


def _notes(cells: Sequence[Cell]) -> Iterator[Notice]:
    concerned: dict[str, list[str]] = defaultdict(list)
    for cell in cells:
        for note in (*cell.tables.get("notices", ()), *cell.notes):
            if note not in CONSEQUENCES:  # those have notices of their own, with counts
                concerned[note].append(f"{cell.model} on {cell.benchmark}")
    for note, places in concerned.items():
        yield Notice(topic="caveat", text=note, concerns=tuple(dict.fromkeys(places)))
