import numpy as np
import pytest

from denoisebench import Skip
from denoisebench_plugins.support.signals.risk import least_risk, risk_estimator


def shrink(y, weight):
    return y / (1 + weight)


@pytest.mark.parametrize("weight", [0, 0.3, 5])
def test_the_estimate_is_the_true_error(weight):
    clean, noise = np.random.default_rng(0).normal(size=(2, 100_000))
    y = clean + 0.5 * noise
    error = np.sum((shrink(y, weight) - clean) ** 2) / 0.5**2
    assert risk_estimator(shrink, y, 0.5)(weight) == pytest.approx(error, rel=0.02)


def test_the_search_stops_short_of_a_weight_that_the_solver_skips():
    def solve(y, weight):
        if weight > 4:
            raise Skip("too heavy")
        return shrink(y, weight)

    y = np.random.default_rng(0).normal(size=1000)
    assert np.array_equal(least_risk(solve, y, 1, start=1), shrink(y, 4))
