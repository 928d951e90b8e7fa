"""Whether a paired difference is more than chance, and how many items would tell."""

from collections.abc import Sequence
from math import ceil

import numpy as np

from fumehood.stats.estimates import Estimate

_EXACT_UP_TO = 16
_NORMAL_FROM = 500
_DRAWS = 20_000
_Z_FOR_95_AND_80_POWER = 1.959964 + 0.841621


def p_value(difference: Estimate) -> float:
    """Run a two-sided sign-flip test over clusters. For right-or-wrong rows it is McNemar's exact test."""
    from scipy.special import bdtr, ndtr

    parts = difference.influence + difference.weights * difference.value
    parts = parts[np.abs(parts) > 1e-12]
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
    return float(np.mean(np.abs((1 - 2 * flips) @ parts) >= observed - 1e-12))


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
    parts = difference.influence + difference.weights * difference.value
    return max(items + 1, ceil(items * float(parts @ parts) * (_Z_FOR_95_AND_80_POWER / difference.value) ** 2))
