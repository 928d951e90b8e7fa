"""Prediction-powered inference: a judge's estimate, corrected by people's grades of a random sample."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass, replace
from math import ceil, sqrt

import numpy as np

from fumehood.stats.estimates import Estimate, Floats, combined


@dataclass(frozen=True, kw_only=True)
class Corrected(Estimate):
    """Holds a corrected estimate. Its `weights` are those of the answers that people graded."""

    human_grades: int
    answers: int  # graded by people or not
    one_more_grade: tuple[float, float]  # how far it would move the value down, and up, if the judge had it all wrong
    one_more_cluster: tuple[float, float]  # how far a further cluster of answers, at either extreme, would
    variance_if_all_graded: float

    def _tail(self, is_upper: bool) -> tuple[float, float, float]:
        """Give the mean, the deviation and the skew of how far the truth may lie from the value, on one side.

        As in Gaffke's bound, one more observation is taken to be at the extreme. A judge that people have not yet
        caught out is then allowed the errors that the rule of three allows.
        """
        influence = self.influence if is_upper else -self.influence
        influence = influence * self.human_grades / (self.human_grades + 1)
        reach = max(self.one_more_grade[is_upper], self.one_more_cluster[is_upper])
        deviation = sqrt(float(influence @ influence) + reach**2) or 1e-12
        return reach, deviation, 2 * (float(np.sum(influence**3)) + reach**3) / deviation**3

    def bound(self, quantile: float) -> float:
        """Give a one-sided bound, from the gamma distribution that has the tail's first three moments."""
        from scipy.stats import pearson3

        is_upper = bool(quantile > 0.5)
        mean, deviation, skew = self._tail(is_upper)
        distance = float(pearson3.ppf(quantile if is_upper else 1 - quantile, skew, mean, deviation))
        return min(self.value + distance, self.most) if is_upper else max(self.value - distance, self.least)

    def p_value(self) -> float:
        """Test a difference against zero, in agreement with its interval."""
        from scipy.stats import pearson3

        mean, deviation, skew = self._tail(is_upper=bool(self.value < 0))
        return min(1.0, 2 * float(pearson3.sf(abs(self.value), skew, mean, deviation)))

    def minus(self, other: "Corrected") -> "Corrected":
        """Subtract another estimate over the same clusters."""
        difference = combined((1, self), (-1, other))
        assert difference
        return Corrected(
            **vars(difference),
            human_grades=self.human_grades + other.human_grades,
            answers=self.answers + other.answers,
            one_more_grade=_reach_of_a_difference(self.one_more_grade, other.one_more_grade),
            one_more_cluster=_reach_of_a_difference(self.one_more_cluster, other.one_more_cluster),
            variance_if_all_graded=self.variance_if_all_graded + other.variance_if_all_graded,
        )

    def _with_grades(self, count: int) -> "Corrected":
        """Forecast the estimate from more grades, if they show what those so far have shown."""
        variance = float(self.influence @ self.influence)
        least = min(self.variance_if_all_graded, variance)
        left = (1 / count - 1 / self.answers) / (1 / self.human_grades - 1 / self.answers)
        nearer = (self.human_grades + 1) / (count + 1)
        return replace(
            self,
            influence=self.influence * sqrt((least + left * (variance - least)) / variance if variance else 0),
            one_more_grade=(self.one_more_grade[0] * nearer, self.one_more_grade[1] * nearer),
        )

    def more_grades_until(self, is_settled: Callable[["Corrected"], bool]) -> int | None:
        """Estimate how many more grades would settle a question, or give None if even all of them would not."""
        counts = range(self.human_grades + 1, self.answers + 1)
        place = bisect_left(counts, True, key=lambda count: is_settled(self._with_grades(count)))
        return min(10 * ceil((place + 1) / 10), len(counts)) if place < len(counts) else None


def _reach_of_a_difference(first: tuple[float, float], second: tuple[float, float]) -> tuple[float, float]:
    return max(first[0], second[1]), max(first[1], second[0])


def judges_weight(people: Floats, judge: Floats, judge_elsewhere: Floats) -> float:
    """Choose how far to lean on the judge, from 0 to 1, for the least variance. This is the λ of PPI++."""
    everywhere = np.concatenate([judge, judge_elsewhere])
    if len(people) < 2 or not len(judge_elsewhere) or not (variance := everywhere.var(ddof=1)) > 1e-15:
        return 0
    covariance = np.mean((people - people.mean()) * (judge - judge.mean()))
    return float(np.clip(covariance / ((1 + len(judge) / len(judge_elsewhere)) * variance), 0, 1))


def corrected(
    people: Estimate, judge: Estimate | None, judge_elsewhere: Estimate | None, weight: float, answers: int
) -> Corrected:
    """Move people's estimate by what the judge finds to differ between the graded answers and the others."""
    least, most, count = people.least, people.most, people.rows
    value, influence, clusters = people.value, people.influence, people.effective_count
    down, up = value - least, most - value
    variance_if_all_graded = float(influence @ influence) * count / answers
    if judge and judge_elsewhere:
        value = min(max(value + weight * (judge_elsewhere.value - judge.value), least), most)
        influence = influence + weight * (judge_elsewhere.influence - judge.influence)
        down, up = down + weight * (most - judge.value), up + weight * (judge.value - least)
        # More grades bring no more clusters than the answers have, and do not undo what those differ by.
        everywhere = combined((count / answers, judge), (1 - count / answers, judge_elsewhere))
        assert everywhere
        variance_if_all_graded = max(variance_if_all_graded, float(everywhere.influence @ everywhere.influence))
        clusters = everywhere.effective_count
    return Corrected(
        **vars(replace(people, value=value, influence=influence)),
        human_grades=count,
        answers=answers,
        one_more_grade=(down / (count + 1), up / (count + 1)),
        one_more_cluster=((value - least) / (clusters + 1), (most - value) / (clusters + 1)),
        variance_if_all_graded=variance_if_all_graded,
    )
