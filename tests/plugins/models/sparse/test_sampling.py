import numpy as np
import pytest
from scipy.linalg import convolution_matrix

import denoisebench
from denoisebench import Skip
from denoisebench_plugins.models.sparse.innovations import AlphaStable, ImpulsivePoisson
from denoisebench_plugins.models.sparse.operators import Operator
from denoisebench_plugins.models.sparse.process import SparseProcess
from denoisebench_plugins.models.sparse.sampling import chains
from tests.plugins.models.importance import assert_is_weighted_mean
from tests.plugins.models.sparse.dense_sampler import dense_posterior_mean

D2, D3, OSCILLATOR = Operator((0, 0, 1)), Operator((0, 0, 0, 1)), Operator((1, 0.4, 2))
LAWS = [ImpulsivePoisson(0.3, law, 2) for law in ("gaussian", "laplace", "uniform")]
LAWS += [AlphaStable(0.6, 0.3), AlphaStable(1.5)]


def observed(process, sigma, length, seed=0):
    rng = np.random.default_rng(seed)
    clean = process.draw(rng, length=length)
    return clean, rng.normal(clean, sigma)


def sampled(process, y, sigma, tolerance=0.005, seed=1):
    return process.sampled_mean(y, sigma, np.random.default_rng(seed), tolerance)


def rms(values):
    return np.sqrt(np.mean(values**2))


@pytest.mark.parametrize("innovation", LAWS, ids=repr)
def test_matches_message_passing_at_first_order(innovation):
    process = SparseProcess(innovation, Operator((0.2, 1)))
    _, y = observed(process, 0.5, 30)
    assert rms(sampled(process, y, 0.5, 5e-4).estimate - process.posterior_mean(y, 0.5)) < 0.015


@pytest.mark.parametrize("innovation", LAWS, ids=repr)
@pytest.mark.parametrize("operator", [D3, OSCILLATOR], ids=repr)
def test_matches_integration_over_draws_of_a_short_signal(innovation, operator):
    order, draws = operator.order, 60_000 if isinstance(innovation, AlphaStable) else 200_000
    cells = innovation.draw_cells(np.random.default_rng(0), operator, draws)
    u = sum(np.roll(row, delay) for delay, row in enumerate(cells))
    u = np.lib.stride_tricks.sliding_window_view(u, 3)
    y = np.array([0.3, -0.5, 0.2, 2.4, 3.5, 6.0])[: order + 3]
    matrix = convolution_matrix(operator.filter, y.size, "valid")
    duals = (residuals := matrix @ y - u) @ np.linalg.inv(matrix @ matrix.T)
    weights = np.exp(-np.sum(duals * residuals, axis=1) / (2 * 0.6**2))
    estimate = sampled(SparseProcess(innovation, operator), y, 0.6, 1e-4).estimate
    assert_is_weighted_mean(estimate, y - duals @ matrix, weights, sigma=0.6)


@pytest.mark.parametrize("operator", [D2, D3], ids=repr)
def test_matches_a_dense_sampler(operator):
    process, rng = SparseProcess(ImpulsivePoisson(0.1), operator), np.random.default_rng(2)
    clean, y = observed(process, 0.5, 40)
    dense = dense_posterior_mean(y, 0.5, order=operator.order, rate=0.1, moves=15_000, rng=rng)
    assert rms(sampled(process, y, 0.5, 5e-4).estimate - dense) < 0.1 * rms(dense - clean)


@pytest.mark.parametrize(("sigma", "length", "count"), [(0.3, 64, 25), (0.02, 32, 60)])
def test_the_error_that_it_states_is_the_one_between_seeds(sigma, length, count):
    process, rows = SparseProcess(ImpulsivePoisson(0.1), D2), []
    for seed in range(count):
        clean, y = observed(process, sigma, length, seed)
        first, second = (sampled(process, y, sigma, seed=(seed, chain)) for chain in range(2))
        errors = first.estimate - clean, (first.estimate - second.estimate) / 2**0.5
        rows.append([*(np.mean(error**2) for error in errors), first.excess])
    error, monte_carlo, stated = np.transpose(rows)
    assert stated.max() < 0.005
    assert monte_carlo.mean() / error.mean() < min(0.01, 1.3 * stated.mean())


def test_under_faint_noise_no_chain_keeps_impulses_that_only_mimic_others():
    """With quick cooling, these two runs differ by 7% of their MSE, and each states under 0.5%."""
    process = SparseProcess(ImpulsivePoisson(0.1), D3)
    clean, y = observed(process, 1e-4, 30, seed=44)
    first, second = (sampled(process, y, 1e-4, seed=(44, chain)).estimate for chain in range(2))
    assert rms(first - second) ** 2 / 2 < 0.005 * rms(first - clean) ** 2


def test_a_huge_impulse_and_an_offset_cost_no_accuracy():
    process = SparseProcess(AlphaStable(1), D3)
    _, y = observed(process, 1, 30)
    kink = np.maximum(np.arange(30) - 14.3, 0) ** 2 / 2
    small, large = (
        sampled(process, y + size * (kink + 1), 1).estimate - size * (kink + 1)
        for size in (1e4, 1e9)
    )
    assert rms(small - large) < 0.15


def test_chains_that_disagree_give_no_estimate(monkeypatch):
    monkeypatch.setattr(chains, "PATIENCE", 0.01)
    process = SparseProcess(ImpulsivePoisson(0.1), D2)
    with pytest.raises(Skip, match="did not converge"):
        sampled(process, observed(process, 0.1, 100)[1], 0.1, 1e-4)


def test_edge_cases():
    process, y = SparseProcess(ImpulsivePoisson(0.1), D2), np.array([1.0, 5.0, -2.0, 3.0])
    np.testing.assert_array_equal(process.posterior_mean(y[:2], 1), y[:2])
    np.testing.assert_array_equal(process.posterior_mean(np.arange(9.0), 1), np.arange(9))
    np.testing.assert_array_equal(process.posterior_mean(y, 1), process.posterior_mean(y, 1))
    with pytest.raises(Skip, match="more impulses than"):
        process.posterior_mean(1e4 * y, 1)
    with pytest.raises(Skip, match="double precision"):
        process.posterior_mean(y, 1e-20)


def test_a_run_records_the_monte_carlo_error():
    source = {"use": "impulsive-poisson", "with": {"operator": [0, 0, 1], "length": 30, "count": 3}}
    suite = {"sources": [source], "noise": {"sigma": 1}, "metrics": ["snr-gain"]}
    run = denoisebench.run(suite | {"denoisers": ["mmse", "identity"]}, jobs=1)
    (record,) = run.manifest.excesses
    assert (record.method, record.level) == ("mmse", 1)
    assert 0 < record.excess < 0.005
