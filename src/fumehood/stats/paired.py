"""A paired difference: whether it is more than chance, its interval, and how many items would tell."""

from collections.abc import Sequence
from math import ceil, exp, isfinite, sqrt

import numpy as np

from fumehood.records.summary import SIGNIFICANCE
from fumehood.stats.estimates import Estimate, Floats

_EXACT_UP_TO = 16
_NORMAL_FROM = 500
_DRAWS = 20_000
_Z_FOR_95 = 1.959964
_Z_FOR_80_POWER = 0.841621
_T_INTERVAL_FROM = 40  # clusters; among fewer, a rare large change is too often not seen at all
_FEWEST_CHANGES = 3  # fewer say nothing of how large a change can be
_T_MARGIN = 1.28  # a plain t interval covers too seldom when most items do not change


def _changes(difference: Estimate) -> Floats:
    """Give each cluster's part of a difference, without the clusters that did not change."""
    parts = difference.influence + difference.weights * difference.value
    return parts[np.abs(parts) > 1e-12]


def p_value(difference: Estimate) -> float:
    """Run a two-sided sign-flip test over clusters. For right-or-wrong rows it is McNemar's exact test."""
    from scipy.special import bdtr, ndtr

    parts = _changes(difference)
    count, observed = len(parts), abs(parts.sum())
    if observed < 1e-12:
        return 1.0
    if np.allclose(np.abs(parts), abs(parts[0]), rtol=1e-6, atol=0):
        rarer = min(int((parts > 0).sum()), int((parts < 0).sum()))
        return min(1.0, 2 * float(bdtr(rarer, count, 0.5)))
    if count >= _NORMAL_FROM:
        return 2 * float(ndtr(-observed / np.sqrt(parts @ parts)))
    if count <= _EXACT_UP_TO:
        flips = (np.arange(2**count)[:, None] >> np.arange(count)) & 1
    else:
        flips = np.random.default_rng(0).integers(0, 2, (_DRAWS, count), dtype=np.int8)
        flips[0] = 0  # the observed signs count as one draw
    sampled = float(np.mean(np.abs((1 - 2 * flips) @ parts) >= observed - 1e-12))
    # Sampling cannot give less than one in _DRAWS, which a large family's correction would undo. Hoeffding's bound can.
    return min(sampled, 2 * exp(-(observed**2) / (2 * float(parts @ parts))))


def interval(difference: Estimate, p: float) -> tuple[float, float]:
    """Give a 95% interval that leaves out zero exactly when `p`, the difference's uncorrected p-value, is below 5%."""
    value, is_real = difference.value, p < SIGNIFICANCE
    low, high = difference.interval()
    if not isfinite(high - low):
        return low, high
    varies = float(difference.influence @ difference.influence) > 1e-20
    has_enough = round(difference.effective_count) >= _T_INTERVAL_FROM and len(_changes(difference)) >= _FEWEST_CHANGES
    if difference.graded and varies and has_enough:
        t_low, t_high = _t_interval(difference, holds_zero=not is_real)
        low, high = max(low, t_low), min(high, t_high)
    if not is_real:
        return min(low, 0), max(high, 0)
    if low <= 0 <= high:
        return (_bound_from_the_test(value, p), high) if value > 0 else (low, _bound_from_the_test(value, p))
    return low, high


def _t_interval(difference: Estimate, holds_zero: bool) -> tuple[float, float]:
    """Widen the t interval, and move it toward the longer tail, as Johnson's correction for skew does."""
    from scipy.special import stdtrit

    influence, count, value = difference.influence, difference.effective_count, difference.value
    squares = float(influence @ influence)
    half = _T_MARGIN * float(stdtrit(count - 1, 1 - SIGNIFICANCE / 2)) * sqrt(squares * count / (count - 1))
    middle = value + float(np.sum(influence**3)) / squares * (2 * _Z_FOR_95**2 + 1) / 6
    if holds_zero:
        middle = min(max(middle, -half), half)
    return min(middle - half, value), max(middle + half, value)


def _bound_from_the_test(value: float, p: float) -> float:
    """Give Miettinen's test-based bound on the side of zero."""
    from scipy.special import ndtri

    return value * (1 + _Z_FOR_95 / float(ndtri(max(p, 1e-300) / 2)))


def holm(p_values: Sequence[float]) -> list[float]:
    """Apply Holm's correction. statsmodels has it, but its import takes longer than a whole evaluation."""
    adjusted, highest = [0.0] * len(p_values), 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = adjusted[index] = min(1.0, max(highest, (len(p_values) - rank) * p_values[index]))
    return adjusted


def items_needed(difference: Estimate, items: int) -> int | None:
    """Estimate the items needed for 80% power at the 5% level, if the true difference is the one observed."""
    if abs(difference.value) < 1e-12:
        return None
    parts = _changes(difference)
    return ceil(items * float(parts @ parts) * ((_Z_FOR_95 + _Z_FOR_80_POWER) / difference.value) ** 2)


def items_needed_among(needed: int, tests: int) -> int:
    """Scale the items that one test needs to the stricter level at which it is one of several."""
    from scipy.special import ndtri

    strict = -float(ndtri(SIGNIFICANCE / tests / 2))
    return ceil(round(needed * ((strict + _Z_FOR_80_POWER) / (_Z_FOR_95 + _Z_FOR_80_POWER)) ** 2, 1))
