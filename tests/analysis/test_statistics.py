from dataclasses import astuple

import numpy as np
import pytest
from scipy import stats

from denoisebench.analysis.statistics import Averager, Basis

TRIALS = 4000


def simulate(items, repeats, *, item_spread=2.0, seed=0):
    """Scores whose true mean and median are 0."""
    rng = np.random.default_rng(seed)
    effects = rng.normal(0, item_spread, (TRIALS, items, 1))
    return effects + rng.normal(0, 0.3, (TRIALS, items, repeats))


def coverage(estimate, truth=0.0):
    return np.mean((estimate.low <= truth) & (truth <= estimate.high))


@pytest.mark.parametrize(("items", "repeats"), [(2, 1), (6, 20), (12, 3), (68, 1)])
def test_intervals_cover_the_mean_over_items_however_many_repeats(items, repeats):
    averager = Averager.choose(items=items, repeats=repeats, synthetic=False, average="mean")
    assert coverage(averager(simulate(items, repeats))) == pytest.approx(0.95, abs=0.012)


@pytest.mark.parametrize(("items", "repeats"), [(1, 2), (2, 3), (5, 10)])
def test_with_few_items_intervals_cover_the_mean_of_those_items(items, repeats):
    averager = Averager.choose(items=items, repeats=repeats, synthetic=False, average="mean")
    effects = 3.0 * np.arange(items)
    estimate = averager(effects[:, None] + simulate(items, repeats, item_spread=0))
    assert averager.basis is Basis.NOISE
    assert coverage(estimate, effects.mean()) == pytest.approx(0.95, abs=0.012)


@pytest.mark.parametrize("items", [6, 9, 12, 68])
def test_median_intervals_are_the_narrowest_that_cover_heavy_tails(items):
    scores = np.random.default_rng(1).standard_cauchy((TRIALS, items, 1))
    estimate = Averager(Basis.ITEMS, "median")(scores)
    outside = max(k for k in range(items) if stats.binom.cdf(k, items, 0.5) <= 0.025)
    np.testing.assert_allclose(estimate.value, np.median(scores, axis=(1, 2)))
    np.testing.assert_array_equal(estimate.low, np.sort(scores[..., 0])[:, outside])
    assert coverage(estimate) > 0.94


def test_paired_intervals_cover_a_small_difference_between_very_different_items():
    second = simulate(8, 3)
    first = second + 0.5 + simulate(8, 3, item_spread=0.1, seed=1)
    estimate = Averager(Basis.ITEMS).difference(first, second)
    expected = stats.ttest_rel(first.mean(-1), second.mean(-1), axis=1).confidence_interval()
    np.testing.assert_allclose([estimate.low, estimate.high], expected)
    assert coverage(estimate, 0.5) == pytest.approx(0.95, abs=0.012)


def test_intervals_in_decibels_cover_the_ratio_of_mean_errors():
    rng = np.random.default_rng(2)
    optimal = rng.gamma(8, 1, (TRIALS, 40, 1))
    other = optimal + rng.gamma(8, 1, optimal.shape)
    estimate = Averager(Basis.ITEMS).decibels(other, optimal)
    assert estimate.value[0] == pytest.approx(10 * np.log10(other[0].mean() / optimal[0].mean()))
    assert coverage(estimate, 10 * np.log10(2)) == pytest.approx(0.95, abs=0.015)


@pytest.mark.parametrize("average", ["mean", "median"])
def test_absent_scores_are_left_out(average):
    scores = simulate(9, 2)[0]
    averager = Averager(Basis.ITEMS, average)
    padded = averager(np.vstack([np.full((3, 2), np.nan), scores]))
    np.testing.assert_allclose(astuple(padded), astuple(averager(scores)))
    assert np.isnan(averager(np.full((7, 2), np.nan)).value)


def test_an_infinite_mean_has_no_interval_and_equals_another():
    scores = np.array([[np.inf], [30.0], [31.0]])
    averager = Averager(Basis.ITEMS)
    assert averager(scores).value == np.inf
    assert np.isnan(averager(scores).low)
    assert vars(averager.difference(scores, scores)) == {"value": 0, "low": 0, "high": 0}


def test_one_case_has_no_interval():
    averager = Averager.choose(items=1, repeats=1, synthetic=True, average="mean")
    estimate = averager(np.array([[3.0]]))
    assert estimate.value == 3
    assert np.isnan(estimate.high)
