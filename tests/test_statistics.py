import json

import numpy as np
import pytest
import simulations
from helpers import run, shared
from scipy.stats import binomtest
from sklearn.metrics import cohen_kappa_score
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.power import NormalIndPower

from fumehood.records import Score
from fumehood.stats.agreement import agreement
from fumehood.stats.estimates import Sample, combined
from fumehood.stats.paired import holm, interval, items_needed, items_needed_among, p_value


def sample(clusters):
    return Sample([Score(str(n), "mcq", "ok", None, {}, str(cluster)) for n, cluster in enumerate(clusters)])


@pytest.mark.parametrize(("right", "count"), [(0, 1), (0, 30), (7, 30), (30, 30), (160, 316)])
def test_independent_rows_get_clopper_and_pearsons_interval(right, count):
    estimate = sample(range(count)).mean_of([float(n < right) for n in range(count)])
    assert estimate.interval() == pytest.approx(tuple(binomtest(right, count).proportion_ci()), abs=1e-9)


def test_copies_of_a_row_do_not_narrow_the_interval():
    values = [float(n % 3 == 0) for n in range(30)]
    once, thrice = sample(range(30)).mean_of(values), sample([*range(30)] * 3).mean_of(values * 3)
    assert thrice.interval() == pytest.approx(once.interval())


@pytest.mark.parametrize("truth", [0.03, 0.5, 0.9])
@pytest.mark.parametrize(("count", "largest"), [(30, 1), (30, 12), (200, 9)])
def test_intervals_cover_the_truth(truth, count, largest):
    draw = np.random.default_rng(0)
    clusters = np.repeat(np.arange(count), draw.integers(1, largest + 1, count))
    rows, covered = sample(clusters), 0
    for _ in range(1000):
        chances = draw.beta(2 * truth, 2 * (1 - truth), count)[clusters]
        low, high = rows.mean_of(draw.random(len(clusters)) < chances).interval()
        covered += low <= truth <= high
    assert covered >= 930


def test_intervals_of_differences_cover_the_truth_and_tests_keep_their_level():
    draw, rows = np.random.default_rng(1), sample(np.repeat(np.arange(30), 4))
    covered = rejected = 0
    for _ in range(400):
        ease = np.repeat(draw.uniform(0.2, 0.7, 30), 4)
        first, same, better = (rows.mean_of(draw.random(120) < ease + gain) for gain in (0, 0, 0.2))
        low, high = combined((1, better), (-1, first)).interval()
        covered += low <= 0.2 <= high
        rejected += p_value(combined((1, same), (-1, first))) < 0.05
    assert covered >= 0.93 * 400
    assert rejected <= 0.065 * 400


@pytest.mark.parametrize("design", simulations.GRADED)
def test_graded_differences_are_near_the_t_interval_cover_and_agree_with_their_test(design):
    covered, _, widest, disagreements = simulations.graded_differences(*simulations.GRADED[design], draws=200)
    assert covered >= 0.93 and widest <= 1.3 and disagreements == 0


@pytest.mark.parametrize("count", [6, 12, 40, 164])
def test_an_interval_leaves_out_zero_exactly_when_its_test_rejects(count):
    draw, rows = np.random.default_rng(3), sample(np.arange(2 * count) % count)
    for _ in range(100):
        changes = (draw.random(2 * count) < draw.random() ** 2) * draw.choice([1, 0.02]) * draw.choice([1, -1])
        difference = rows.mean_of(changes * np.where(draw.random(2 * count) < 0.15, -1, 1), -1, 1)
        low, high = interval(difference, p := p_value(difference))
        assert (p < 0.05) == (low > 0 or high < 0) and low <= difference.value <= high


def test_the_paired_test_is_mcnemars():
    rows = sample(range(40))
    first, second = [1] * 3 + [0] * 12 + [1] * 25, [0] * 3 + [1] * 37
    difference = combined((1, rows.mean_of(second)), (-1, rows.mean_of(first)))
    assert p_value(difference) == pytest.approx(mcnemar([[25, 3], [12, 0]]).pvalue)
    assert items_needed(difference, 40) == 59
    assert items_needed_among(1000, 1) == 1000
    power = NormalIndPower()
    needed = [power.solve_power(0.1, alpha=alpha, power=0.8) for alpha in (0.05, 0.05 / 20)]
    assert items_needed_among(1000, 20) == pytest.approx(1000 * needed[1] / needed[0], abs=2)


def test_holm_equals_statsmodels():
    values = np.random.default_rng(2).random(12) ** 3
    assert holm(values) == pytest.approx(multipletests(values, method="holm")[1])


def test_kappa_counts_a_grade_that_nobody_gave():
    first, second = [1, 2, 5, 5, 1, 2], [1, 5, 5, 2, 2, 2]
    found = agreement({"a": dict(enumerate(first)), "b": dict(enumerate(second))})
    assert found["qwk"] == pytest.approx(cohen_kappa_score(first, second, labels=range(1, 6), weights="quadratic"))
    assert (found["exact"], found["adjacent"], found["mae"]) == pytest.approx((3 / 6, 4 / 6, 7 / 6))


def test_agreement_is_undefined_where_every_rating_is_the_same():
    found = agreement({"a": {"x": 1, "y": 1}, "b": {"x": 1, "y": 1}})
    assert (found["alpha_nominal"], found["qwk"], found["exact"]) == (None, None, 1)


def test_agree_on_public_ratings():
    found = json.loads(run("agree", shared("cases/ratings/ratings.csv"), "--json").stdout)
    expected = json.loads(shared("cases/ratings/expected.json").read_text())
    assert {name: found[name] for name in expected} == pytest.approx(expected, abs=1e-6)
