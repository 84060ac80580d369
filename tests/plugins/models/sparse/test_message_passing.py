from itertools import product

import numpy as np
import pytest
from scipy import stats

from denoisebench import Skip
from denoisebench_plugins.models.sparse import message_passing
from denoisebench_plugins.models.sparse.innovations import AlphaStable, ImpulsivePoisson
from denoisebench_plugins.models.sparse.lattice import Discretised
from denoisebench_plugins.models.sparse.operators import Operator
from denoisebench_plugins.models.sparse.process import SparseProcess
from denoisebench_plugins.models.sparse.stable import stable_density

SIGMAS = [0.01, 0.3, 10]


def observed(innovation, sigma, *, a=0, length=200):
    process, rng = SparseProcess(innovation, Operator((a, 1))), np.random.default_rng(0)
    return process, process.draw(rng, length=length) + rng.normal(0, sigma, length)


def differencing(process, size):
    return np.eye(size)[1:] + process.operator.filter[1] * np.eye(size)[:-1]


def mixture_mean(matrix, y, sigma, variances, priors):
    """The posterior mean when the increments are normal, with one of these rows of variances."""
    covariances = sigma**2 * matrix @ matrix.T + variances[:, :, None] * np.eye(len(matrix))
    duals = np.linalg.solve(covariances, matrix @ y)
    evidence = np.log(priors) - (duals @ (matrix @ y) + np.linalg.slogdet(covariances)[1]) / 2
    weights = np.exp(evidence - evidence.max())
    return y - sigma**2 * matrix.T @ (weights @ duals) / weights.sum()


@pytest.mark.parametrize("rate", [0.01, 0.6])
@pytest.mark.parametrize("sigma", [1e-6, *SIGMAS])
def test_matches_enumeration_of_the_impulse_counts(rate, sigma):
    process = SparseProcess(ImpulsivePoisson(rate), Operator())
    y = np.array([0, 0, 1.3, 1.3, 1.3]) + sigma * np.array([0.4, -1, 0.2, 1.1, -3.5])
    counts = np.array(list(product(range(9), repeat=4)))
    priors = stats.poisson.pmf(counts, rate).prod(axis=1)
    expected = mixture_mean(differencing(process, 5), y, sigma, counts, priors)
    np.testing.assert_allclose(process.posterior_mean(y, sigma), expected, atol=1e-4 * sigma)


@pytest.mark.parametrize("a", [0.05, 1, -0.5])
@pytest.mark.parametrize("sigma", SIGMAS)
def test_matches_integration_over_the_impulses_positions(a, sigma):
    """At this rate, three impulses in one step are too rare to count."""
    rate, (t, w) = 0.01, np.polynomial.legendre.leggauss(8)
    one, w = np.exp(-a * (t + 1)), w / 2
    variance = np.concatenate([[0], one, np.add.outer(one, one).ravel()])
    prior = np.concatenate([[1], rate * w, rate**2 / 2 * np.outer(w, w).ravel()])
    pairs = np.array(list(product(range(prior.size), repeat=2)))
    process = SparseProcess(ImpulsivePoisson(rate), Operator((a, 1)))
    y = np.array([2, 2 * np.exp(-a), 2 * np.exp(-2 * a) + 0.4]) + sigma * np.array([2, -2.5, 0.3])
    matrix = differencing(process, 3)
    expected = mixture_mean(matrix, y, sigma, variance[pairs], prior[pairs].prod(axis=1))
    np.testing.assert_allclose(process.posterior_mean(y, sigma), expected, atol=3e-4 * sigma)


@pytest.mark.parametrize("alpha", [0.2, 0.5, 1, 1.7])
@pytest.mark.parametrize("a", [0, 0.7])
@pytest.mark.parametrize("sigma", SIGMAS)
def test_matches_quadrature_over_stable_increments(alpha, a, sigma):
    process = SparseProcess(AlphaStable(alpha), Operator((a, 1)))
    scale = (-np.expm1(-a * alpha) / (a * alpha)) ** (1 / alpha) if a else 1
    y, matrix = sigma * np.array([0.5, -1, 3]), differencing(process, 3)
    magnitudes = sigma * np.exp(np.arange(-28, 3, 0.06))
    u = np.concatenate([-magnitudes, magnitudes])
    mass = np.abs(u) * stable_density(u, alpha=alpha, scale=scale)
    residuals = matrix @ y - np.stack(np.meshgrid(u, u, indexing="ij"), axis=2)
    duals = residuals @ np.linalg.inv(matrix @ matrix.T)
    weights = np.outer(mass, mass) * np.exp(-np.sum(duals * residuals, axis=2) / (2 * sigma**2))
    expected = y - matrix.T @ np.tensordot(weights, duals) / weights.sum()
    np.testing.assert_allclose(process.posterior_mean(y, sigma), expected, atol=2e-4 * sigma)


def test_long_plateaus_match_dense_messages_on_one_fine_grid():
    process, y = observed(ImpulsivePoisson(0.01), 0.5, length=300)
    grid = np.arange(y.min() - 1, y.max() + 1, 0.012)
    transition = np.eye(grid.size) + sum(
        0.012 * 0.01**k / factorial * stats.norm.pdf(grid[:, None] - grid, scale=k**0.5)
        for k, factorial in [(1, 1), (2, 2), (3, 6)]
    )
    likelihoods = stats.norm.pdf(y[:, None], grid, 0.5)

    def messages(rows):
        message = np.ones(grid.size)
        for row in rows:
            yield message
            message = transition @ (message * row) / (message @ row)

    past, future = (np.array(list(messages(rows))) for rows in (likelihoods, likelihoods[::-1]))
    posterior = past * likelihoods * future[::-1]
    expected = posterior @ grid / posterior.sum(axis=1)
    np.testing.assert_allclose(process.posterior_mean(y, 0.5), expected, atol=1e-5)


@pytest.mark.parametrize("a", [0, 0.02, 2])
@pytest.mark.parametrize("sigma", SIGMAS)
def test_matches_the_closed_form_for_gaussian_innovations(a, sigma):
    process, y = observed(AlphaStable(2), sigma, a=a)
    estimate = message_passing.posterior_mean(Discretised(process), y, sigma)
    np.testing.assert_allclose(estimate, process.posterior_mean(y, sigma), atol=3e-4 * sigma)


@pytest.mark.parametrize("amplitude", ["laplace", "uniform"])
@pytest.mark.parametrize("sigma", [0.05, 1])
def test_other_amplitude_laws_match_simulated_increments(amplitude, sigma):
    process = SparseProcess(ImpulsivePoisson(0.6, amplitude), Operator((0.5, 1)))
    u = process.operator.increments(process.draw(np.random.default_rng(1), length=1_000_000))
    y, (row,) = np.array([0, 3 * sigma]), differencing(process, 2)
    duals = (row @ y - u) / (row @ row)
    weights = np.exp(-(duals**2) * (row @ row) / (2 * sigma**2))
    expected = y - row * np.average(duals, weights=weights)
    np.testing.assert_allclose(process.posterior_mean(y, sigma), expected, atol=0.01 * sigma)


@pytest.mark.parametrize("sigma", SIGMAS)
def test_a_huge_jump_separates_the_two_sides(sigma):
    process, y = observed(AlphaStable(0.5), sigma, length=100)
    estimate = process.posterior_mean(np.concatenate([y, y + 1e9]), sigma)
    alone = process.posterior_mean(y, sigma)
    np.testing.assert_allclose(estimate, np.concatenate([alone, alone + 1e9]), atol=3e-4 * sigma)


@pytest.mark.parametrize("a", [0, 0.3])
def test_a_jump_that_swallows_the_noise_leaves_the_earlier_samples_right(a):
    process, y = observed(AlphaStable(0.5), 0.01, a=a, length=100)
    estimate = process.posterior_mean(np.concatenate([y, y + 1e14]), 0.01)
    np.testing.assert_allclose(estimate[:100], process.posterior_mean(y, 0.01), rtol=0, atol=1e-6)


@pytest.mark.parametrize("a", [0, 0.3])
def test_blocks_do_not_change_the_answer(monkeypatch, a):
    process, y = observed(AlphaStable(0.5), 1, a=a)
    whole = process.posterior_mean(y, 1)
    monkeypatch.setattr(message_passing, "_BLOCK_STATES", 500)
    np.testing.assert_allclose(process.posterior_mean(y, 1), whole, rtol=1e-13, atol=1e-11)


@pytest.mark.parametrize("innovation", [ImpulsivePoisson(0.6), AlphaStable(1)], ids=repr)
def test_edge_cases(innovation):
    process, y = observed(innovation, 0.1)
    np.testing.assert_array_equal(process.posterior_mean(np.full(9, -3.0), 0.1), -3)
    np.testing.assert_array_equal(process.posterior_mean(y[:1], 0.1), y[:1])
    np.testing.assert_array_equal(process.posterior_mean(y, 0), y)
    shifted = process.posterior_mean(y + 1e7, 0.1) - 1e7
    np.testing.assert_allclose(shifted, process.posterior_mean(y, 0.1), atol=1e-6)
    impossible = np.repeat([0, 1e4], 20)
    np.testing.assert_allclose(process.posterior_mean(impossible, 0.1), impossible, atol=0.01)


def test_too_narrow_a_posterior_is_skipped():
    process, y = observed(ImpulsivePoisson(1e-7), 1, length=1_000_000)
    with pytest.raises(Skip, match="too narrow"):
        process.posterior_mean(y, 1)
