"""`mmse` under noise that is not white and Gaussian."""

from functools import cache

import numpy as np
import pytest
from scipy import stats

import denoisebench
from denoisebench import NoiseModel, denoise
from denoisebench.analysis.gap import gap_to_optimum
from denoisebench.analysis.scores import tabulate
from denoisebench_plugins.sources.gaussian import gaussian
from denoisebench_plugins.sources.iid import iid
from denoisebench_plugins.sources.levy import levy
from denoisebench_plugins.sources.markov import markov
from tests.plugins.models.importance import assert_is_weighted_mean

DRAWS = 60_000
SOURCES = {
    "iid": iid(q0=0.6, density="expon"),
    "markov": markov(q0=0.4),
    "levy": levy(density="expon", density_params={"scale": 0.4}, q0=0.6),
    "decaying": levy(q0=0.6, pole=0.5),
}
CURVE = np.array([[0, 1], [0.02, 0.2]])
COUNTS = np.arange(5)[:, None, None]
NOISES = {
    "photons": (
        NoiseModel(0.4, photon=0.3),
        [0, 0.6, 0.3],
        lambda y, x: stats.poisson.pmf([0, 2, 1], x / 0.3),
    ),
    "read noise": (
        NoiseModel(0.4, photon=0.3, read_noise=0.1),
        [-0.1, 0.7, 0.3],
        lambda y, x: np.sum(
            stats.poisson.pmf(COUNTS, x / 0.3) * stats.norm.pdf(y, 0.3 * COUNTS, 0.1), 0
        ),
    ),
    "curve": (
        NoiseModel(0.4, curve=CURVE),
        [0.1, 0.7, 0.3],
        lambda y, x: stats.norm.pdf(y, x, np.interp(x, *CURVE) ** 0.5),
    ),
    **{
        f"impulse at {place}": (
            NoiseModel(2, read_noise=0.2, impulses=0.1, ends=(-5, 5)),
            np.insert([0.1, 0.8], place, 5),
            lambda y, x: np.where(y == 5, 1, stats.norm.pdf(y, x, 0.2)),
        )
        for place in range(3)
    },
}


@cache
def short_draws(name):
    """Many signals of three samples, cut from one long draw."""
    model = SOURCES[name].model
    signal = model.draw(np.random.default_rng(0), length=3 * DRAWS).reshape(-1, 3)
    before = np.append(0, signal[:-1, 2])[:, None]
    return np.maximum(signal - before * getattr(model, "pole", 0) ** np.arange(1, 4), 0)


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize("noise", NOISES)
def test_matches_weighted_draws(source, noise):
    told, y, likelihood = NOISES[noise]
    draws, estimate = (
        short_draws(source),
        denoise("mmse", y, noise=told, model=SOURCES[source].model),
    )
    assert_is_weighted_mean(estimate, draws, likelihood(np.array(y), draws).prod(1), sigma=0.4)


@pytest.mark.parametrize("a", [0, 0.4, -0.1])
@pytest.mark.parametrize("sigma", [0, 0.3])
def test_a_gaussian_process_with_impulses_is_a_regression_on_the_other_samples(a, sigma):
    source, rng = gaussian(operator=(a, 1), length=12), np.random.default_rng(0)
    y, known = rng.normal(source.draw(rng) + 0.5, sigma), np.isin(range(12), [0, 1, 5, 6, 8, 9])
    d = (np.eye(12, k=1) - np.exp(-a) * np.eye(12))[:-1]
    prior = d.T @ d / (-np.expm1(-2 * a) / (2 * a) if a else 1) * max(sigma, 1e-5) ** 2
    expected = np.linalg.solve(np.diag(known) + prior, known * y)
    noise = NoiseModel(9, read_noise=sigma, impulses=0.5, ends=(-50, 50))
    estimate = denoise("mmse", np.where(known, y, 50), noise=noise, model=source.model)
    np.testing.assert_allclose(estimate, expected, atol=1e-3)


def test_impulses_alone_on_structured_sources():
    facts = {"noise": NoiseModel(0.3, impulses=0.2), "data_range": (0, 1)}
    steps = denoise("mmse", [0.3, 1, 0.3, 0, 0.9], model=markov().model, **facts)
    # Between two values, one jump came before or after (0.09 each), or two did (0.01).
    np.testing.assert_allclose(steps, [0.3, 0.3, 0.3, (0.09 * 1.2 + 0.005) / 0.19, 0.9], atol=1e-3)
    spikes = denoise("mmse", [0, 1, 0.4], model=iid().model, **facts)
    np.testing.assert_allclose(spikes, [0.1 * 0.05 / (0.1 + 0.8 * 0.9), 0.05, 0.4])


def test_it_is_the_optimum_only_where_it_allows_for_the_noise():
    noises = [{"peak": 20}, {"use": "impulse", "sigma": 0.2}, {"use": "correlated", "sigma": 0.1}]
    suite = {"sources": [{"use": "markov", "with": {"length": 300, "count": 3}}], "noise": noises}
    run = denoisebench.run(suite | {"denoisers": ["mmse", "identity"], "metrics": ["mse"]}, jobs=1)
    assert set(run.results.status) == {"ok"}
    assert [gap_to_optimum(scores) is not None for scores in tabulate(run)] == [True, True, False]
