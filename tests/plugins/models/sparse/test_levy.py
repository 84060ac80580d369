import numpy as np
import pytest
from scipy import stats
from scipy.signal import lfilter

from denoisebench import InputError, NoiseModel, Skip, denoise
from denoisebench_plugins.models.likelihood import Likelihood
from denoisebench_plugins.sources.levy import levy
from tests.plugins.models.importance import assert_is_weighted_mean


def test_increments_follow_the_law_and_the_operator():
    source = levy(density="laplace", q0=0.3, pole=-0.5, length=5000)
    u = lfilter([1, 0.5], 1, source.draw(np.random.default_rng(0)))
    drawn = u[np.abs(u) > 1e-12]
    assert drawn.size / u.size == pytest.approx(0.3, abs=0.02)
    assert stats.kstest(drawn, "laplace").pvalue > 0.01
    with pytest.raises(InputError, match="takes df"):
        levy(density="t")


@pytest.mark.parametrize("pole", [1, 0.8, 0, -1])
@pytest.mark.parametrize(("sigma", "length"), [(1e-6, 50), (0.3, 50), (20, 50), (1, 1)])
def test_gaussian_increments_give_the_linear_estimate(pole, sigma, length):
    source = levy(density="norm", density_params={"loc": 0.4}, pole=pole, length=length)
    y = np.random.default_rng(1).normal(source.draw(np.random.default_rng(0)), sigma)
    d = np.eye(length) - pole * np.eye(length, k=-1)
    expected = np.linalg.solve(np.eye(length) + sigma**2 * d.T @ d, y + sigma**2 * 0.4 * d.sum(0))
    np.testing.assert_allclose(source.model.posterior_mean(y, sigma), expected, atol=3e-4 * sigma)


@pytest.mark.parametrize(
    ("density", "params", "q0", "pole"),
    [
        ("laplace", {}, 0.3, 1),
        ("t", {"df": 1}, 1, 0.6),
        ("uniform", {}, 0.7, 1),
        ("beta", {"a": 0.5, "b": 0.1}, 1, 1),
        ("gamma", {"a": 0.2}, 1, 1),
        ("dweibull", {"c": 0.5, "loc": 0.3}, 0.5, -0.5),
    ],
)
def test_any_law_matches_weighted_draws(density, params, q0, pole):
    rng, y, shape = np.random.default_rng(0), np.array([0.5, 0.1, 1.6]), (100_000, 3)
    u = getattr(stats, density).rvs(**params, size=shape, random_state=rng)
    draws = lfilter([1], [1, -pole], u * (rng.random(shape) < q0))
    model = levy(density=density, density_params=params, q0=q0, pole=pole).model
    weights = np.exp(-np.sum((y - draws) ** 2, axis=1) / (2 * 0.5**2))
    assert_is_weighted_mean(model.posterior_mean(y, 0.5), draws, weights, sigma=0.5)


def test_a_law_whose_far_quantiles_scipy_cannot_find():
    model = levy(density="norminvgauss", density_params={"a": 1, "b": 0.5}).model
    low, high = model.span(1e-12)
    assert low < -10
    assert high > 40


def test_an_impulse_beside_a_huge_jump():
    model, noise = levy(density="cauchy").model, NoiseModel(1, impulses=0.1, read_noise=0.1)
    facts = {"model": model, "noise": noise, "data_range": (-9, 9)}
    # The jump is as likely before the impulse as after it.
    assert denoise("mmse", [0, 9, 3000], **facts)[1] == pytest.approx(1500, rel=1e-3)
    with pytest.raises(Skip, match="for one sample"):
        model.posterior_mean_under(np.array([0, 9, 3e5]), Likelihood.of(noise, (-9, 9)))


def test_penalties_can_know_the_operator_and_the_start():
    y = np.random.default_rng(0).normal(2, 1, 30)
    model = levy(density="norm").model
    smoothed = denoise("lmmse", y, 0.5, tau=0.25, from_rest=True, operator="source", model=model)
    np.testing.assert_allclose(smoothed, denoise("mmse", y, 0.5, model=model), atol=2e-4)
    # Each sample of a plateau is pulled towards zero by τ/2, over the plateau's length.
    np.testing.assert_allclose(denoise("tv", np.ones(10), 1, tau=4, from_rest=True), 0.8)
    s = denoise("log", y, 1, tau=2, from_rest=True)
    slopes = (u := np.diff(s, prepend=0)) / (1 + u**2)
    np.testing.assert_allclose(y - s, -2 * np.diff(slopes, append=0), atol=1e-6)
    white = levy(density="norm", pole=0).model
    np.testing.assert_allclose(
        denoise("lmmse", y, 1, tau=1, operator="source", model=white)[1:], y[1:] / 2
    )
