"""What one cell shows of one requirement, in words for a reader with no statistics."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from math import ceil, floor, sqrt
from typing import Any, NamedTuple

import numpy as np

from fumehood.errors import some_of
from fumehood.evaluation.correction import corrected_metrics
from fumehood.evaluation.cut_off import was_cut_off
from fumehood.evaluation.gate import CellAtTheGate, Requirement, bound_for, more_grades, obstacle_to
from fumehood.evaluation.metric_checks import unscored
from fumehood.evaluation.missing import missing_counts, with_gaps_filled
from fumehood.evaluation.trust import doubted_judges
from fumehood.kinds.base import Kind
from fumehood.kinds.registry import kind_named
from fumehood.records import Result
from fumehood.records.metric import CORRECTED, Metric
from fumehood.records.summary import JudgeReport, Ruling
from fumehood.stats.corrected import Corrected
from fumehood.stats.estimates import Estimate, Sample

RUN_AGAIN = "Run it again, so that every item gets a reply."
TRY_ANOTHER = "More items would not change this. Try another model, prompt or training, and test that on new items."
_A_JUDGE = "Use a judge, a model that grades the replies, which passes its exam; or have people grade a sample."
_LONGER_REPLIES = "Look at the replies that could not be read. If they were cut off, allow longer ones."
_MOST_ITEMS = 100_000
_UNFINISHED = ("failed", "truncated", "filtered")


class Shown(NamedTuple):
    """Holds a ruling, its reason, and what would settle it."""

    ruling: Ruling
    reason: str  # it begins with "it" or another small letter, so that a place can stand before it
    settle: str = ""
    item_ids: Sequence[str] = ()


def bar_of(requirement: Requirement, metric: Metric) -> str:
    """Write a limit, as in "at most 10%"."""
    return f"{'at most' if requirement.at_most else 'at least'} {metric.amount(requirement.limit)}"


def _rounded_up(count: float) -> int:
    step = 1 if count < 100 else 10 ** (len(str(int(count))) - 2)
    return step * ceil(count / step - 1e-6)


def _on_more_items(estimate: Estimate, count: float, rounds_up: bool) -> Estimate:
    """Give what so many independent items would show. Nobody makes half a mistake, so a count is rounded against it."""
    shrink = sqrt(estimate.effective_count / count)
    larger = replace(estimate, influence=estimate.influence * shrink, weights=estimate.weights * shrink)
    if estimate.graded or (estimate.least, estimate.most) != (0, 1):
        return larger
    expected = round(estimate.value * count, 9)
    share = (ceil(expected) if rounds_up else floor(expected)) / count
    return replace(larger, value=share, influence=np.array([sqrt(share * (1 - share) / count)]))


def _items_to_settle(requirement: Requirement, estimate: Estimate) -> int | None:
    """Count the independent items that would meet a requirement, if the model did on them as it has so far."""
    count = estimate.effective_count
    while count < _MOST_ITEMS:
        count = _rounded_up(max(count + 1, count * 1.01))
        if requirement.allows(bound_for(requirement, _on_more_items(estimate, count, requirement.at_most))):
            return int(count)
    return None


def _more_items(requirement: Requirement, estimate: Estimate) -> str:
    if isinstance(estimate, Corrected):
        return f"Have people grade more replies: {more_grades(requirement, estimate)}."
    would_pass = requirement.allows(estimate.value)
    needed = _items_to_settle(requirement if would_pass else requirement.opposite, estimate)
    if not needed:
        return "It stands so near the bar that no practical number of items would tell."
    have = f"there are {estimate.rows:,}"
    if round(estimate.effective_count) < estimate.rows:
        have += f", which count as {round(estimate.effective_count):,} because some are alike"
    outcome = "meet this bar" if would_pass else "miss this bar"
    return f"Test it on about {needed:,} unrelated items of this sort ({have}). Doing as it has, it would {outcome}."


def _require_corrected(name: str) -> str:
    return f"Require {name}{CORRECTED} in the policy, in the place of {name}."


def _lacks_a_grade(row: Result, kind: Kind[Any], names: Sequence[str]) -> bool:
    judged = [name for name in names if kind.metric(name).judged]
    return row.score.status != "failed" and any(name in kind.lacking(row, judged) for name in judged)


class Evidence:
    """Weighs one cell's rows of one kind. A pass counts every doubt against the model, and a fail none."""

    def __init__(self, rows: Sequence[Result], kind: Kind[Any], judges: Sequence[JudgeReport]) -> None:
        rows = [row for row in rows if kind.covers(row.score)]
        self._rows, self._kind, self._judges = rows, kind, judges
        self._strict = CellAtTheGate(rows, kind, judges)
        self._own = [row for row in rows if row.score.kind == kind.name]
        self._failed = sum(row.score.status == "failed" for row in self._own)
        self._generous: dict[bool, dict[str, Estimate | None]] = {}

    def _as_seen(self, requirement: Requirement) -> Estimate | None:
        """Estimate a metric with each reply that it lacks at the end that meets the requirement."""
        at_best = requirement.at_most == (self._kind.metric(requirement.metric).better < 0)
        if at_best not in self._generous:
            counting = partial(with_gaps_filled, kind=self._kind, at_best=at_best)
            found = self._kind.summarise(Sample(counting(self._rows), by_item=True))
            self._generous[at_best] = found | corrected_metrics(self._rows, self._kind, by_item=True, counting=counting)
        return self._generous[at_best].get(requirement.metric)

    def _surely_misses(self, requirement: Requirement, estimate: Estimate) -> bool:
        """Tell whether even the most favourable value that luck allows misses. Failed calls count in its favour."""
        favourable = estimate.least if requirement.at_most else estimate.most
        unknown = self._failed + len(self._ungraded(requirement.metric))
        bound = bound_for(requirement.opposite, estimate)
        bound += (favourable - bound) * unknown / (unknown + estimate.rows)
        return not requirement.allows(bound)

    def _ungraded(self, name: str) -> Sequence[Result]:
        return unscored(self._rows, self._kind) if self._kind.metric(name).judged else []

    def _did(self, name: str, estimate: Estimate) -> str:
        metric, items = self._kind.metric(name), len({row.answer.item_id for row in self._own})
        if len(self._own) > items or isinstance(estimate, Corrected):  # its rows are then no count of items
            return f"it {metric.in_words(metric.amount(estimate.value))}"
        text = f"it {metric.in_words(metric.amount(estimate.value), estimate.rows)}"
        missing = missing_counts(self._rows, self._kind)[name]
        return f"{text} (on {missing:,} more, its reply does not tell)" if missing else text

    def _unread(self) -> int:
        return sum(row.score.status not in (*self._kind.answered_statuses, "failed", "refused") for row in self._own)

    def _undefined(self, name: str) -> Shown | None:
        label = self._kind.metric(name).label.lower()
        if self._failed == len(self._own):
            return Shown("undecided", f"none of its {self._failed:,} {self._kind.items_name} got a reply.", RUN_AGAIN)
        if name.endswith(CORRECTED):
            judged = name.removesuffix(CORRECTED)
            if self._strict.reported.get(judged) or self._ungraded(judged):
                reason = f'people have graded no random sample of its replies, so "{label}" is not known.'
                return Shown("undecided", reason, "Have people grade a sample, which fumehood review export draws.")
        elif self._ungraded(name) or any(_lacks_a_grade(row, self._kind, [name]) for row in self._own):
            if self._strict.reported.get(name + CORRECTED):
                reason = f'only people graded its replies, and "{label}" is a judge\'s figure.'
                return Shown("undecided", reason, _require_corrected(name))
            return Shown("undecided", f'nobody graded its replies, so "{label}" is not known.', _A_JUDGE)
        if self._failed:  # those may be the very items that have the metric
            return Shown("undecided", f"{self._failed:,} of its {self._kind.items_name} got no reply.", RUN_AGAIN)
        return None

    def of(self, requirement: Requirement) -> Shown | None:
        """Rule on a limit. Return None if these items do not measure its metric."""
        name = requirement.metric
        if not self._strict.has(name):
            return None
        strict, seen, reported = self._strict.counted(requirement), self._as_seen(requirement), self._strict.reported
        if not strict or not seen:
            return self._undefined(name)
        metric, measured = self._kind.metric(name), reported.get(name)
        bar = bar_of(requirement, metric)
        if not measured:
            return Shown("undecided", f'no reply could be read for "{metric.label.lower()}".', _LONGER_REPLIES)
        if doubted := next(doubted_judges(self._judges, self._kind, name), None):
            # Its figure is left out, since a reader would remember the figure and not the doubt.
            graded = f"its replies were graded by {doubted[0]}, a judge that is {doubted[1]} for this"
            return Shown("undecided", f'{graded}, so "{metric.label.lower()}" is not known.', _A_JUDGE)
        did = self._did(name, measured)
        by_people = reported.get(name + CORRECTED)
        if by_people and requirement.allows(by_people.value) != requirement.allows(measured.value):
            reason = f"{did} by its judge, but people's grades make that {metric.amount(by_people.value)}."
            return Shown("undecided", reason, _require_corrected(name))
        if metric.is_bounded and self._surely_misses(requirement, seen):
            reason = f"{did}. The bar is {bar}, and the gap is too wide to be bad luck."
            if unread := self._unread():
                reason += f" Of its replies, {unread:,} could not be read."
            return Shown("fail", reason, self._advice_on_a_miss())
        if self._failed:
            return Shown(
                "undecided", f"{did}. Of all its {self._kind.items_name}, {self._failed:,} got no reply.", RUN_AGAIN
            )
        if ungraded := self._ungraded(name):
            return Shown("undecided", f"{did}, but {len(ungraded):,} of its replies have no grade.", _A_JUDGE)
        if obstacle := obstacle_to(name, self._kind, self._rows, self._judges):
            return Shown("undecided", f'"{metric.label}" cannot be judged: {obstacle}.', "Mend that, and run it again.")
        return self._by_its_bound(requirement, did, measured, strict)

    def short_of_half(self) -> Shown | None:
        """Say why it is not shown that each measured, compared metric lies in the upper half of its range."""
        rulings = []
        for name in self._kind.compared:
            metric = self._kind.metric(name)
            if metric.better > 0 and metric.is_bounded:
                half = (metric.least + metric.most) / 2
                names = (name, name + CORRECTED) if name + CORRECTED in self._strict.reported else (name,)
                shown = [self.of(Requirement("", each, at_most=False, limit=half)) for each in names]
                passed = (each for each in shown if each and each.ruling == "pass")
                if ruling := next(passed, shown[-1]):
                    rulings.append(ruling)
        if not rulings:
            return Shown("undecided", "nothing measures what it gets right.", "Test it on other items too.")
        return next((each for each in rulings if each.ruling != "pass"), None)

    def _advice_on_a_miss(self) -> str:
        if 2 * self._unread() > len(self._own):
            return _LONGER_REPLIES
        wrong = [row for row in self._own if row.score.status != "failed" and not self._kind.is_right(row.score)]
        if 2 * (cut := sum(map(was_cut_off, wrong))) > len(wrong):
            return f"A token limit cut off {cut:,} of its {len(wrong):,} wrong replies. Raise it, and run it again."
        return TRY_ANOTHER

    def _by_its_bound(self, requirement: Requirement, did: str, measured: Estimate, strict: Estimate) -> Shown:
        metric, bound = self._kind.metric(requirement.metric), bound_for(requirement, strict)
        bar, at_worst = bar_of(requirement, metric), metric.amount(bound)
        if requirement.allows(bound):
            return Shown("pass", f"{did}. Allowing for luck, it is {at_worst} at worst, and the bar is {bar}.")
        if abs(strict.value - measured.value) > 1e-9:
            did += f", or {metric.amount(strict.value)} if {self._kind.counted_against} count against it"
            if requirement.allows(measured.value) and not requirement.allows(strict.value):
                settle = f"Look at those replies, and mend their cause. {self._kind.how_to_count}".strip()
                return Shown("undecided", f"{did}. The bar is {bar}.", settle)
        if requirement.allows(strict.value):
            reason = f"{did}. The bar is {bar}, but on so few items that may be luck: it could be {at_worst}."
        else:
            reason = f"{did}. The bar is {bar}, but on so few items the gap may be bad luck."
        return Shown("undecided", reason, _more_items(requirement, strict))


def _is_known(row: Result, kind: Kind[Any], judges: Sequence[JudgeReport]) -> bool:
    """Tell whether it is known that a row is right, or that it is wrong."""
    if row.score.status == "failed" or (row.score.status in _UNFINISHED and not kind.is_right(row.score)):
        return False
    resting_on = [name for name in kind.decided_by if kind.rests_on_a_judge(name)]
    if any(next(doubted_judges(judges, kind, name), None) for name in resting_on):
        return False
    lacks_grades = any(kind.metric(name).judged for name in kind.decided_by) and unscored([row], kind)
    if kind.is_right(row.score) and _lacks_a_grade(row, kind, kind.decided_by):
        return False
    return not lacks_grades and any(row.score.metrics.get(name) is not None for name in kind.compared)


def never_wrong(rows: Sequence[Result], judges: Sequence[JudgeReport], where: str) -> Shown:
    """Rule on items that must all be right, in every repeat. `where` says how they were picked."""
    wrong, unknown, items = dict[str, None](), dict[str, None](), {row.answer.item_id for row in rows}
    for row in rows:
        kind = kind_named(row.score.kind)
        if not _is_known(row, kind, judges):
            unknown[row.answer.item_id] = None
        elif not kind.is_right(row.score):
            wrong[row.answer.item_id] = None
    due = f"it must get every item right where {where} ({len(items):,} in all)"
    if wrong:
        settle = (
            "One wrong answer here decides it. Check the item's key; if that is right, try another model or prompt."
        )
        return Shown("fail", f"{due}, and is wrong on {some_of([*wrong])}.", settle, [*wrong])
    if unknown:
        reason = f"{due}, and there is no whole reply, or no grade to be trusted, for {some_of([*unknown])}."
        settle = "Run it again. Allow longer replies if they were cut off, and use a trusted judge if they need one."
        return Shown("undecided", reason, settle, [*unknown])
    return Shown("pass", f"{due}, and does: {some_of(sorted(items))}.")
