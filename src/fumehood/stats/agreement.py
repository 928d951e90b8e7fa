"""Agreement between raters, who may be people, judges or scorers."""

import warnings
from collections.abc import Callable, Mapping
from itertools import combinations

import numpy as np

from fumehood.stats.estimates import Floats

Ratings = Mapping[str, Mapping[str, float]]  # rater: item: rating
_MOST_DISTINCT = 200  # Krippendorff's tables grow with its square


def _kappa(first: Floats, second: Floats) -> float:
    """Compute quadratic-weighted kappa on the ratings' own scale, so an unused grade still counts as a step."""
    chance = first.var() + second.var() + (first.mean() - second.mean()) ** 2
    return float(1 - np.mean((first - second) ** 2) / chance) if chance > 1e-15 else np.nan


def _spearman(first: Floats, second: Floats) -> float:
    from scipy.stats import spearmanr

    return spearmanr(first, second).statistic


_PAIRWISE: dict[str, Callable[[Floats, Floats], float]] = {
    "qwk": _kappa,
    "mae": lambda first, second: float(np.mean(np.abs(first - second))),
    "spearman": _spearman,
    "exact": lambda first, second: float(np.mean(first == second)),
    "adjacent": lambda first, second: float(np.mean(np.abs(first - second) <= 1)),
}


def _alpha(table: Floats, level: str) -> float:
    import krippendorff

    if len(np.unique(table)) > _MOST_DISTINCT:
        table = np.round(table / np.nanmax(np.abs(table)), 2)
    try:
        return krippendorff.alpha(table, level_of_measurement=level)  # type: ignore[arg-type]
    except ValueError:  # no item was rated twice, or every rating is the same
        return np.nan


def agreement(ratings: Ratings) -> dict[str, float | None]:
    """Compute Krippendorff's alphas over all raters, and the other figures as means over pairs of raters."""
    items = sorted({item for given in ratings.values() for item in given})
    table = np.array([[given.get(item) for item in items] for given in ratings.values()], dtype=float)
    shared = [(first, second, ~np.isnan(first + second)) for first, second in combinations(table, 2)]
    pairs = [(first[both], second[both]) for first, second, both in shared if both.any()]
    with warnings.catch_warnings(action="ignore"):
        figures = {f"alpha_{level}": _alpha(table, level) for level in ("nominal", "ordinal", "interval")}
        figures |= {name: float(np.nanmean([of(*pair) for pair in pairs])) for name, of in _PAIRWISE.items()}
    defined = {name: None if np.isnan(value) else float(value) for name, value in figures.items()}
    return defined | {"items": len(items), "raters": len(ratings)}
