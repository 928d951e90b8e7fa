"""Means of clustered rows, combinations of them, and their intervals."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from fumehood.records import Score

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Estimate:
    """Holds a value, with each cluster's share of the rows and its influence on the value."""

    value: float
    influence: Floats
    weights: Floats
    least: float = 0
    most: float = 1
    rows: int = 0  # its denominator
    graded: bool = False  # a row can lie between the ends of the range

    @property
    def effective_count(self) -> float:
        """Count the equal clusters that would carry as much information."""
        return 1 / float(self.weights @ self.weights)

    def interval(self, level: float = 0.95) -> tuple[float, float]:
        """Give the two-sided interval."""
        return self.bound((1 - level) / 2), self.bound((1 + level) / 2)

    def bound(self, quantile: float) -> float:
        """Give a one-sided bound: a Bayesian bootstrap with one more cluster at the extreme (Gaffke), as a beta.

        For independent right-or-wrong rows this is exactly Clopper and Pearson's bound. Unlike a
        plain bootstrap, it stays honest when every row agrees.
        """
        from scipy.special import betaincinv

        span, count = self.most - self.least, self.effective_count
        share, extreme = (self.value - self.least) / span, float(quantile > 0.5)
        mean = (count * share + extreme) / (count + 1)
        squares = count**2 * float(self.influence @ self.influence) / span**2
        variance = (squares + count * (share - mean) ** 2 + (extreme - mean) ** 2) / ((count + 1) * (count + 2))
        size = mean * (1 - mean) / variance - 1 if variance > 1e-20 else 0
        if size <= 0:
            return self.least + span * extreme
        found = self.least + span * float(betaincinv(mean * size, (1 - mean) * size, quantile))
        return max(found, self.value) if extreme else min(found, self.value)


def combined(*terms: tuple[float, Estimate | None]) -> Estimate | None:
    """Sum weighted estimates over the same clusters. Return None if any is undefined."""
    known = [(factor, estimate) for factor, estimate in terms if estimate]
    if not known or len(known) < len(terms):
        return None
    scale = sum(abs(factor) for factor, _ in known)
    return Estimate(
        sum(factor * estimate.value for factor, estimate in known),
        np.sum([factor * estimate.influence for factor, estimate in known], axis=0),
        np.sum([abs(factor) / scale * estimate.weights for factor, estimate in known], axis=0),
        round(sum(min(factor * estimate.least, factor * estimate.most) for factor, estimate in known), 12),
        round(sum(max(factor * estimate.least, factor * estimate.most) for factor, estimate in known), 12),
        rows=max(estimate.rows for _, estimate in known),
        graded=any(estimate.graded for _, estimate in known),
    )


def average(estimates: Sequence[Estimate | None]) -> Estimate | None:
    """Average estimates over the same clusters. Return None if any is undefined."""
    mean = combined(*((1 / len(estimates), estimate) for estimate in estimates))
    return replace(mean, graded=True) if mean and len(estimates) > 1 else mean


class Sample:
    """Holds scored rows, without the failed ones. Samples that share `clusters` can be combined.

    With `by_item`, each item weighs the same, however many rows it has. Otherwise each row does.
    `rows_of` counts each item's rows, where these are a part of them.
    """

    def __init__(
        self,
        scores: Sequence[Score],
        clusters: dict[str, int] | None = None,
        by_item: bool = False,
        rows_of: Mapping[str, int] | None = None,
    ) -> None:
        self.scores = [score for score in scores if score.status != "failed"]
        self.clusters = numbered(self.scores) if clusters is None else clusters
        self._codes = np.array([self.clusters[score.cluster] for score in self.scores], dtype=np.intp)
        self._weights = np.ones(len(self.scores))
        if by_item:
            counts = rows_of or Counter(score.item_id for score in self.scores)
            self._weights /= [counts[score.item_id] for score in self.scores]
        self._by_item, self._rows_of = by_item, rows_of

    def where(self, keep: Callable[[Score], object]) -> "Sample":
        """Keep the rows that pass a test."""
        return Sample([score for score in self.scores if keep(score)], self.clusters, self._by_item, self._rows_of)

    def by(self, facet: str) -> dict[str, "Sample"]:
        """Split the rows by a facet's value."""
        groups: dict[str, list[Score]] = {}
        for score in self.scores:
            if value := score.facets.get(facet):
                groups.setdefault(value, []).append(score)
        return {value: Sample(groups[value], self.clusters, self._by_item, self._rows_of) for value in sorted(groups)}

    def mean(self, metric: str, least: float = 0, most: float = 1) -> Estimate | None:
        """Estimate a metric's mean over the rows that have it."""
        return self.mean_of([score.metrics.get(metric) for score in self.scores], least, most)

    def mean_of(self, per_row: Sequence[float | None], least: float = 0, most: float = 1) -> Estimate | None:
        """Estimate the mean of one value for each row, leaving out those that are None."""
        values = np.array(per_row, dtype=float)
        defined = ~np.isnan(values)
        values, codes, rows = values[defined], self._codes[defined], self._weights[defined]
        if not len(values):
            return None
        mean, size = float((rows * values).sum() / rows.sum()), len(self.clusters)
        influence = np.bincount(codes, rows * (values - mean), size) / rows.sum()
        weights = np.bincount(codes, rows, size) / rows.sum()
        graded = bool(np.any((least < values) & (values < most)))
        return Estimate(mean, influence, weights, least, most, len(values), graded)


def numbered(scores: Sequence[Score]) -> dict[str, int]:
    """Assign each of the rows' clusters a number."""
    return {cluster: number for number, cluster in enumerate(sorted({score.cluster for score in scores}))}
