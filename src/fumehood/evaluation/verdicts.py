"""A policy's verdict on each model: pass, fail or undecided."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from math import nan
from typing import Any, NamedTuple

from fumehood.errors import InputError, some_of
from fumehood.evaluation.cells import CellKey, grouped, kinds_in
from fumehood.evaluation.findings import Evidence, Shown, bar_of, never_wrong
from fumehood.evaluation.gate import Requirement, about_grades, known_metrics, requirement_from
from fumehood.evaluation.slices import Labelled, Slice, items_in, labelled
from fumehood.evaluation.suites import Suite
from fumehood.kinds.base import Kind
from fumehood.kinds.registry import BUILT_IN, kind_named, kinds_named, kinds_with, plugin_kind_names
from fumehood.records import PLAIN_LEVELS, Result, levels_of
from fumehood.records.metric import CORRECTED, Metric
from fumehood.records.summary import RULINGS, Cell, Finding, PolicyInfo, Ruling, Summary, Verdict
from fumehood.settings.policy import Policy, Rule

_NOT_TESTED = "it has not been tested on"


class _Rule(NamedTuple):
    given: Rule
    limit: Requirement | None
    metric: Metric | None
    items: Slice

    @property
    def text(self) -> str:
        if self.given.never_wrong:
            return f"never wrong where {self.items}"
        return f"{self.given.require} where {self.items}" if self.given.where else self.given.require

    @property
    def bar(self) -> str:
        if self.given.never_wrong:
            return f"It gets every item right where {self.items}."
        if not self.limit or not self.metric:
            return "It clearly beats guessing, and fixed rules such as always giving one answer."
        where = f", where {self.items}" if self.given.where else ""
        measured = " (if it was tested for that)" if self.given.if_measured else ""
        return f"It {self.metric.in_words(bar_of(self.limit, self.metric))}{where}{measured}."


def _rules(policy: Policy, present: Mapping[str, Metric], renamed: Mapping[str, Mapping[str, str]]) -> list[_Rule]:
    rules = []
    for number, rule in enumerate(policy.require):
        limit = metric = None
        if rule.limits_a_metric:
            try:
                limit = requirement_from(rule.require, present)
            except InputError as error:
                raise InputError(f"{policy.name}: requirement {number + 1}: {error}") from None
            known = dict(present) | known_metrics({})  # the bar is worded alike, whichever kinds are there
            metric = known.get(limit.metric) or known[limit.metric.removesuffix(CORRECTED)]
            if metric.better and limit.at_most != (metric.better < 0):
                sign, good = ("<=", "lower") if metric.better < 0 else (">=", "higher")
                raise InputError(
                    f"{policy.name}: requirement {number + 1}: {rule.require!r} would pass the worst model. "
                    f"A {good} {limit.metric} is better, so write {sign}"
                )
        rules.append(_Rule(rule, limit, metric, Slice(rule.slice, renamed)))
    return rules


def _check_slices(policy: Policy, rules: Sequence[_Rule], items: Sequence[Labelled], is_partial: bool) -> None:
    for number, rule in enumerate(rules):
        if rule.given.slice:
            rule.items.check(items, f"{policy.name}: requirement {number + 1}", is_partial)


def _described(policy: Policy, kinds: Sequence[Kind[Any]]) -> dict[str, Metric]:
    """Describe the metrics that a policy names, as far as these kinds know them."""
    names = [re.split("[<>≤≥]", rule.require)[0].strip().removesuffix(CORRECTED) for rule in policy.require]
    return {name: kind.metric(name) for name in names for kind in kinds if kind.may_give(name)}


def check_policies(policies: Sequence[Policy], suites: Sequence[Suite]) -> None:
    """Refuse a policy that names a metric, a column or a value that these items lack, before any call is paid for."""
    kinds = kinds_named(subject.item.kind for suite in suites for subject in suite.subjects.values())
    for policy in policies:
        rules = _rules(policy, _described(policy, kinds), {suite.name: suite.renamed for suite in suites})
        if any(rule.given.slice for rule in rules):
            _check_slices(policy, rules, list(items_in(suites)), any(suite.is_partial for suite in suites))


def check_limits(policy: Policy) -> None:
    """Refuse a policy whose limits cannot be read, before there are any items."""
    _rules(policy, _described(policy, kinds_named([*BUILT_IN, *plugin_kind_names()])), {})


def _worst(rulings: Iterable[Ruling]) -> Ruling:
    return max(rulings, key=RULINGS.index)


def _sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


class _Hearing:
    """Holds one policy against a run's results."""

    def __init__(self, policy: Policy, results: Sequence[Result], summary: Summary) -> None:
        self._policy, self._summary, self._groups = policy, summary, grouped(results)
        present = {name: kind_named(cell.kind).metric(name) for cell in summary.cells for name in cell.metrics}
        self.rules = _rules(policy, present, summary.renamed_columns)
        self._about_slices: list[str] = []
        self._picked: dict[int, set[tuple[str, str]]] = {}  # by the rule's number: each benchmark and item
        if any(rule.given.slice for rule in self.rules):
            items = list({(row.answer.benchmark, row.answer.item_id): labelled(row) for row in results}.values())
            _check_slices(policy, self.rules, items, bool(summary.partial_benchmarks))
            for number, rule in enumerate(self.rules):
                self._picked[number] = {(item.benchmark, item.item_id) for item in items if rule.items.holds(item)}
                self._about_slices += rule.items.near_misses(items)
        self._evidence: dict[tuple[CellKey, str, str], Evidence] = {}

    def _rows(self, number: int, key: CellKey) -> Sequence[Result]:
        if not self.rules[number].given.slice:
            return self._groups[key]
        return [row for row in self._groups[key] if (key.benchmark, row.answer.item_id) in self._picked[number]]

    def _evidence_of(self, key: CellKey, kind: Kind[Any], number: int | None = None) -> Evidence:
        """Weigh a cell's rows of one kind: those that a rule picks, or else all."""
        name = (key, kind.name, "" if number is None else str(self.rules[number].items))
        if name not in self._evidence:
            rows = self._groups[key] if number is None else self._rows(number, key)
            self._evidence[name] = Evidence(rows, kind, self._summary.judges)
        return self._evidence[name]

    def _shown(self, number: int, key: CellKey) -> Iterator[tuple[str, Shown]]:
        """Rule on one cell, for each kind of item in it that the rule bears on."""
        rule, rows, judges = self.rules[number], self._rows(number, key), self._summary.judges
        if rule.given.never_wrong and rows:
            yield "", never_wrong(rows, judges, str(rule.items))
        for kind in kinds_in(rows) if rule.limit else ():
            if rule.limit and (shown := self._evidence_of(key, kind, number).of(rule.limit)):
                yield kind.name, shown

    def _place(self, key: CellKey, keys: Sequence[CellKey], rule: _Rule | None = None) -> str:
        """Say where a finding was made, as far as that is not plain."""
        levels = [levels_of(other.strategy) for other in keys if other.benchmark == key.benchmark]
        own = levels_of(key.strategy).items()
        varied = [f"{axis}={level}" for axis, level in own if any(other.get(axis) != level for other in levels)]
        is_plain = all(level == PLAIN_LEVELS.get(axis) for axis, _, level in (each.partition("=") for each in varied))
        asked = "asked plainly" if is_plain else f"asked with {' '.join(varied)}"
        parts = [
            f"on the test {key.benchmark}" if len(self._summary.benchmarks) > 1 else "",
            asked if varied else "",
            f"where {rule.items}" if rule and rule.given.where else "",
        ]
        return "".join(f"{part}, " for part in parts if part)

    def _untested(self, number: int, keys: Sequence[CellKey], found: Sequence[Finding]) -> Shown | None:
        """Say what a model has not been asked, if a rule needs it."""
        rule = self.rules[number]
        if rule.limit and rule.metric and not found and not rule.given.if_measured:
            kinds = " or ".join(kind.items_name for kind in kinds_with(rule.limit.metric.removesuffix(CORRECTED)))
            what = rule.metric.among or f'items that measure "{rule.metric.label}"'
            where = f" where {rule.items}" if rule.given.where else ""
            settle = f"Test it on {kinds or 'items'}{where} that measure {rule.limit.metric}."
            return Shown("undecided", f"{_NOT_TESTED} {what}{where}{rule.metric.needs}.", settle)
        if not rule.given.never_wrong:
            return None
        asked = {(key.benchmark, row.answer.item_id) for key in keys for row in self._rows(number, key)}
        if unasked := sorted(item_id for _, item_id in self._picked[number] - asked):
            return Shown("undecided", f"{_NOT_TESTED} {some_of(unasked)}, which must never be wrong.", "Ask it those.")
        having = {benchmark for benchmark, _ in asked} or self._summary.benchmarks
        if partial := [name for name in self._summary.partial_benchmarks if name in having]:
            reason = f"{_NOT_TESTED} all of {some_of(partial)}, and an item that was left out may have to be right."
            return Shown("undecided", reason, "Ask it the whole file: with no limit, no split and no skipped rows.")
        return None

    def _against_guessing(self, keys: Sequence[CellKey], cells: Sequence[Cell]) -> Shown:
        limits = [rule.limit for rule in self.rules if rule.limit and not rule.given.where]
        for cell in cells:
            key, kind = CellKey(cell.benchmark, cell.model, cell.strategy), kind_named(cell.kind)
            place = self._place(key, keys)
            # Where an impostor is always right, as on proper requests alone, nobody can beat it.
            if cell.doubt and not any(each.right == 1 and not each.informed for each in cell.impostors):
                settle = "Test it on more items, and on ones that no simple rule can answer."
                return Shown("undecided", f"{place}it {cell.doubt.in_plain_words}.", settle)
            # With no impostor to beat, a fixed bar stands in. The policy's own could be as low as 0.
            lacks_impostors = cell.clusters is not None and not cell.impostors
            if lacks_impostors and (short := self._evidence_of(key, kind).short_of_half()):
                due = f"to beat guessing on the {kind.items_name}, it must clearly get over half right"
                return Shown("undecided", f"{place}{due}. {_sentence(short.reason)}", short.settle)
        for name in dict.fromkeys(cell.kind for cell in cells):
            if passing := set.intersection(*(_impostors_within(limits, cell) for cell in cells if cell.kind == name)):
                reason = f'the rule "{min(passing)}", which understands nothing, meets the bar on these items too.'
                return Shown("undecided", reason, "Add items on which that rule goes wrong.")
        if any(cell.clusters is None for cell in cells):
            return Shown("undecided", "these results were not set against guessing.", "Run them again.")
        return Shown("pass", "it clearly beats guessing, and fixed rules such as always giving one answer.")

    def findings(self, keys: Sequence[CellKey]) -> list[Finding]:
        """Hold every rule against some cells of one model."""
        by_rule: dict[int, list[Finding]] = defaultdict(list)
        for number, rule in enumerate(self.rules):
            for key in keys:
                for kind, shown in self._shown(number, key):
                    by_rule[number].append(_finding(rule, shown, self._place(key, keys, rule), key, kind))
            if shown_nowhere := self._untested(number, keys, by_rule[number]):
                by_rule[number].append(_finding(rule, shown_nowhere))
        cells = self._cells_behind([each for own in by_rule.values() for each in own], keys[0].model)
        for number, rule in enumerate(self.rules):
            if cells and rule.given.require and not rule.limit:
                by_rule[number].append(_finding(rule, self._against_guessing(keys, cells)))
        return [each for number in sorted(by_rule) for each in by_rule[number]]

    def _cells_behind(self, findings: Sequence[Finding], model: str) -> list[Cell]:
        weighed = {(each.benchmark, each.strategy, each.kind) for each in findings}
        own = (cell for cell in self._summary.cells if cell.model == model)
        return [c for c in own if {(c.benchmark, c.strategy, c.kind), (c.benchmark, c.strategy, "")} & weighed]

    def _cautions(self, keys: Sequence[CellKey], findings: Sequence[Finding]) -> Iterator[str]:
        """Say what a pass does not show."""
        ruled_on = {each.requirement for each in findings}
        for rule in self.rules:
            if rule.metric and rule.text not in ruled_on:
                lacking = rule.metric.among or "items for it"
                yield f'"{rule.metric.label}" was not measured, since there are no {lacking}.'
        yield from self._about_slices
        rows = [row for key in keys for row in self._groups[key]]
        yield from about_grades([rule.limit for rule in self.rules if rule.limit], rows)
        if all(rule.limit or rule.given.never_wrong for rule in self.rules):
            shown = self._against_guessing(keys, self._cells_behind(findings, keys[0].model))
            if shown.ruling != "pass":
                yield _sentence(shown.reason)

    def verdict(self, model: str) -> Verdict:
        """Rule on a model. It passes only if it does in every way in which it was asked."""
        keys = [key for key in self._groups if key.model == model]
        findings = self.findings(keys)
        ruling = _worst(each.verdict for each in findings)
        deciding: dict[tuple[str, str, str], Finding] = {}
        for each in findings:
            if each.verdict == ruling:
                deciding.setdefault((each.requirement, each.benchmark, each.kind), each)
        strategies = list(dict.fromkeys(key.strategy for key in keys))
        passes_with = []
        for strategy in strategies if ruling != "pass" and len(strategies) > 1 else ():
            alone = self.findings([key for key in keys if key.strategy == strategy])
            every_benchmark = {each.benchmark for each in alone} >= {each.benchmark for each in findings} - {""}
            if every_benchmark and all(each.verdict == "pass" for each in alone):
                passes_with.append(strategy)
        return Verdict(
            model=model,
            verdict=ruling,
            reasons=list(dict.fromkeys(each.reason for each in deciding.values())),
            settle=list(dict.fromkeys(each.settle for each in deciding.values() if each.settle)),
            policy=self._policy.name,
            cautions=list(self._cautions(keys, findings)) if ruling == "pass" else [],
            passes_with=passes_with,
            findings=findings,
        )


def _impostors_within(limits: Sequence[Requirement], cell: Cell) -> set[str]:
    """Name the impostors that score within every limit that a cell's items measure."""
    names = [(limit, limit.metric.removesuffix(CORRECTED)) for limit in limits]
    applying = [(limit, name) for limit, name in names if cell.metrics.get(name) is not None]
    within = (e for e in cell.impostors if all(limit.allows(e.metrics.get(name, nan)) for limit, name in applying))
    return {each.name for each in within if applying or each.right == 1}


def _finding(rule: _Rule, shown: Shown, place: str = "", key: CellKey | None = None, kind: str = "") -> Finding:
    return Finding(
        requirement=rule.text,
        metric=rule.limit.metric if rule.limit else "",
        verdict=shown.ruling,
        reason=_sentence(place + shown.reason),
        settle=shown.settle,
        benchmark=key.benchmark if key else "",
        strategy=key.strategy if key else "",
        kind=kind,
        item_ids=list(shown.item_ids),
    )


def was_tested(verdict: Verdict) -> bool:
    """Tell whether any of a model's items bear on the policy."""
    return any(finding.benchmark for finding in verdict.findings)


def with_verdicts(summary: Summary, results: Sequence[Result], policies: Sequence[Policy]) -> Summary:
    """Add each policy's verdicts. Of several policies, a model gets only those that its items bear on, if any do."""
    if not policies:
        return summary
    about, verdicts, models = [], [], dict.fromkeys(row.answer.model for row in results)
    for policy in policies:
        hearing = _Hearing(policy, results, summary)
        bar = [rule.bar for rule in hearing.rules]
        about.append(PolicyInfo(name=policy.name, use=policy.use, starting_point=policy.starting_point, bar=bar))
        verdicts += [hearing.verdict(model) for model in models]
    tested = [verdict for verdict in verdicts if was_tested(verdict)]
    kept = [
        verdict
        for verdict in verdicts
        if was_tested(verdict)
        or all(other.model != verdict.model for other in tested)
        or all(other.policy != verdict.policy for other in tested)
    ]
    return summary.model_copy(update={"policies": about, "verdicts": kept})
