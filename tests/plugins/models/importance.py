"""The posterior mean of a short signal, by weighting draws from its prior."""

import numpy as np


def assert_is_weighted_mean(estimate, draws, weights, *, sigma):
    """To within the sampling error of the draws, which must itself be small beside σ."""
    weights = weights / weights.sum()
    expected = weights @ draws
    error = np.sqrt(np.mean(weights**2 @ (draws - expected) ** 2))
    assert np.sqrt(np.mean((estimate - expected) ** 2)) < 0.012 * sigma + 2 * error < 0.05 * sigma
