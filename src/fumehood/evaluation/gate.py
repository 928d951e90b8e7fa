"""Requirements that are met only when the one-sided 95% bound meets them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from math import ceil, log
from typing import Any, NamedTuple
from xml.etree import ElementTree

from fumehood.errors import InputError
from fumehood.evaluation.cells import grouped, kinds_in, sample_of
from fumehood.evaluation.metric_checks import outside_their_range, unscored
from fumehood.kinds.base import Kind
from fumehood.kinds.registry import BUILT_IN
from fumehood.records import Result, nothing
from fumehood.records.metric import Metric
from fumehood.records.summary import JudgeReport
from fumehood.stats.estimates import Estimate, Sample

_RISK = 0.05
_FORM = re.compile(r"\s*([^<>=≤≥]+?)\s*(<=|>=|<|>|≤|≥)\s*(-?(?:\d+\.?\d*|\.\d+)(?:e-?\d+)?)\s*(%?)\s*")


class Requirement(NamedTuple):
    """Holds a limit on a metric, with the text that it was read from."""

    text: str
    metric: str
    at_most: bool
    limit: float


class Outcome(NamedTuple):
    """Says whether one cell meets one requirement, and why."""

    requirement: str
    cell: str
    met: bool
    reason: str


def requirement_from(text: str, present: Mapping[str, Metric] = nothing()) -> Requirement:
    """Read a requirement such as 'accuracy>=90%'. `present` holds the metrics of the results to be checked."""
    if not (found := _FORM.fullmatch(text)):
        raise InputError(f"{text!r}: a requirement looks like 'under_23<=0.05' or 'accuracy>=90%'")
    known = {name: metric for kind in BUILT_IN.values() for name, metric in kind.metrics.items()}
    known |= present
    name, limit = found[1], float(found[3]) / (100 if found[4] else 1)
    if name not in known:
        raise InputError(f"{text!r}: no metric is named {name}; choose from {', '.join(known)}")
    metric = known[name]
    its_range = f"{text!r}: {name} lies from {metric.least:g} to {metric.most:g}"
    if found[4] and not metric.is_rate:
        raise InputError(f"{its_range} and is not a rate; give its limit without %")
    if not metric.least <= limit <= metric.most:
        raise InputError(f"{its_range}; add % for a percentage" if metric.is_rate else its_range)
    return Requirement(text.strip(), name, found[2] in ("<=", "<", "≤"), limit)


def _obstacle(name: str, kind: Kind[Any], rows: Sequence[Result], judges: Sequence[JudgeReport]) -> str | None:
    """Say why a metric cannot pass, whatever its value."""
    if failed := sum(row.score.status == "failed" for row in rows):
        return f"{failed} items failed; run them again"
    if not kind.metric(name).is_bounded:
        return "its declared range is not finite, so it has no bound"
    if name in outside_their_range(rows, kind):
        return "it has values outside its declared range, so its bound is wrong"
    untrusted = [judge.judge for judge in judges if judge.failed_controls(kind.name)]
    if untrusted and kind.rests_on_a_judge(name):
        return f"it rests on the untrusted judge {untrusted[0]}"
    if kind.metric(name).judged and (missing := unscored(rows, kind)):
        return f"{len(missing)} answers are unscored"
    return None


def _meets(requirement: Requirement, estimate: Estimate) -> tuple[bool, str]:
    bound = estimate.bound(1 - _RISK if requirement.at_most else _RISK)
    met = bound <= requirement.limit if requirement.at_most else bound >= requirement.limit
    reason = f"the value is {estimate.value:.4g} and its one-sided 95% bound is {bound:.4g}"
    room = requirement.limit - estimate.least if requirement.at_most else estimate.most - requirement.limit
    share = room / (estimate.most - estimate.least)
    if met or share >= 1:
        return met, reason
    if share <= 0:
        return False, f"{reason}; no number of items can prove so strict a limit"
    needed, count = ceil(log(_RISK) / log(1 - share)), round(estimate.effective_count)
    if count < needed:
        reason += f"; even a faultless model needs {needed} independent items for this metric, and there are {count}"
    return False, reason


def check(
    requirements: Sequence[Requirement], results: Sequence[Result], judges: Sequence[JudgeReport]
) -> Iterator[Outcome]:
    """Check each requirement in every cell that has its metric."""
    unused = dict.fromkeys(requirements)
    for key, rows in grouped(results).items():
        for kind in kinds_in(rows):
            estimates = kind.summarise(Sample([kind.for_the_gate(score) for score in sample_of(rows, kind).scores]))
            for requirement in requirements:
                if requirement.metric not in estimates:
                    continue
                unused.pop(requirement, None)
                if (estimate := estimates[requirement.metric]) is None:
                    met, reason = False, "the metric is undefined"
                elif obstacle := _obstacle(requirement.metric, kind, rows, judges):
                    met, reason = False, obstacle
                else:
                    met, reason = _meets(requirement, estimate)
                yield Outcome(requirement.text, " · ".join(key), met, reason)
    yield from (Outcome(r.text, "any cell", False, "the metric is undefined, since no result has it") for r in unused)


def junit(outcomes: Sequence[Outcome]) -> str:
    """Write the outcomes as JUnit XML."""

    def printable(text: str) -> str:
        return "".join(character for character in text if character.isprintable())

    failures = sum(not outcome.met for outcome in outcomes)
    suite = ElementTree.Element("testsuite", name="fumehood gate", tests=str(len(outcomes)), failures=str(failures))
    for outcome in outcomes:
        case = ElementTree.SubElement(suite, "testcase", classname=printable(outcome.cell), name=outcome.requirement)
        if not outcome.met:
            ElementTree.SubElement(case, "failure", message=printable(outcome.reason))
    return ElementTree.tostring(suite, encoding="unicode", xml_declaration=True) + "\n"
