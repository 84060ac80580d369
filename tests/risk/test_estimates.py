"""Estimates of risk, against the error that clean data shows and against closed forms."""

import numpy as np
import pytest
from scipy import stats
from scipy.ndimage import gaussian_filter, median_filter
from scipy.signal import fftconvolve, lfilter

from denoisebench import InputError, NoiseModel, Risk, RiskEstimator, Skip, estimate_noise
from denoisebench.api.errors import BadArray
from denoisebench.risk.captures import risk_from_captures

WAVE = 3 + 2 * np.sin(np.arange(4000) / 25)
SCENE = 3 + np.add.outer(np.sin(np.arange(64) / 5), np.cos(np.arange(64) / 9))
DENOISERS = {
    "blur": lambda y: gaussian_filter(y, 1.5, axes=range(min(y.ndim, 2))),
    "median": lambda y: median_filter(y, 3, axes=range(min(y.ndim, 2))),
    "hard threshold": lambda y: np.where(abs(y - 3) > 1, y, 3),
    "rounding": np.rint,
}


def white(clean, rng):
    return rng.normal(clean, 0.5), NoiseModel(0.5)


def few_counts(clean, rng):
    return 2.0 * rng.poisson(clean / 2), NoiseModel(6**0.5, photon=2)


def many_counts(clean, rng):
    y = rng.normal(0.05 * rng.poisson(clean / 0.05), 0.2)
    return y, NoiseModel(0.44, photon=0.05, read_noise=0.2)


def correlated(clean, rng):
    """A slanted kernel, and in colour one draw that red and green share."""
    kernel = np.array([[2.0, 1, 0], [0, 1, 2]] if clean.ndim > 1 else [1.0, 2, 1])
    kernel /= np.linalg.norm(kernel)
    correlation = fftconvolve(kernel, np.flip(kernel))

    def draw():
        sides = np.add(clean.shape[: kernel.ndim], kernel.shape) - 1
        return fftconvolve(rng.normal(0, 0.5, sides), kernel, "valid")

    if clean.ndim < 3:
        return clean + draw(), NoiseModel(0.5, correlation=correlation)
    colours = np.array([[1.0, 1, 0], [1, 1, 0], [0, 0, 1]])
    model = NoiseModel(0.5, correlation=correlation[..., None, None] * colours)
    return clean + np.dstack([shared := draw(), shared, draw()]), model


@pytest.mark.parametrize("noise", [white, few_counts, many_counts, correlated])
@pytest.mark.parametrize("clean", [WAVE, np.dstack([SCENE] * 3)], ids=["signal", "colour"])
def test_estimates_are_unbiased_and_know_their_error(clean, noise):
    rng, errors, spreads = np.random.default_rng(0), [], []
    for seed in range(12):
        y, model = noise(clean, rng)
        estimator = RiskEstimator(y, model, probes=1, seed=seed)
        risks = [estimator(denoise) for denoise in DENOISERS.values()]
        truths = [np.mean((denoise(y) - clean) ** 2) for denoise in DENOISERS.values()]
        errors.append([risk.mse - truth for risk, truth in zip(risks, truths, strict=True)])
        spreads.append([np.hypot.reduce([r.shared_error, *r.random_errors]) for r in risks])
    ratios = np.array(errors) / spreads
    assert np.abs(ratios.mean(axis=0)).max() < 3 / 12**0.5
    assert 0.3 < ratios.std() < 1.3


def test_a_linear_shrinkage_gets_its_closed_form():
    y = np.random.default_rng(0).normal(WAVE, 0.5)
    risk = RiskEstimator(y, NoiseModel(0.5))(lambda y: 0.8 * y)
    assert risk.mse == pytest.approx(0.04 * np.mean(y**2) + (2 * 0.8 - 1) * 0.25)


def test_a_denoiser_that_rounds_whole_numbers_is_seen_to_keep_their_noise():
    y = np.rint(np.random.default_rng(0).normal(20 * WAVE, 2))
    assert RiskEstimator(y, NoiseModel(2))(np.rint).mse == pytest.approx(4, rel=0.01)


def test_a_mask_holds_no_noise():
    y = np.random.default_rng(0).normal(SCENE, 0.5)
    y[:, 16:] = 0
    assert RiskEstimator(y, NoiseModel(0.5))(np.copy).mse == pytest.approx(0.25 / 4)


@pytest.mark.parametrize("count", [1, 3])
def test_captures_need_no_model(count):
    rng, errors = np.random.default_rng(0), []
    for _ in range(40):
        y, *others = (correlated(WAVE, rng)[0] + rng.laplace(0, WAVE / 9) for _ in range(count + 1))
        risk = risk_from_captures(estimate := median_filter(y, 5), y, others)
        spread = np.hypot.reduce([risk.shared_error, *risk.random_errors])
        errors.append((risk.mse - np.mean((estimate - WAVE) ** 2)) / spread)
    assert abs(np.mean(errors)) < 3 / 40**0.5
    assert 0.4 < np.std(errors) < 1.3


@pytest.mark.parametrize(
    ("other", "cause"), [(None, "copies"), (1.2 * WAVE, "exposure"), (np.roll(WAVE, 9), "position")]
)
def test_captures_must_be_of_one_scene(other, cause):
    rng = np.random.default_rng(0)
    y = rng.normal(WAVE, 0.03)
    with pytest.raises(Skip, match=cause):
        risk_from_captures(y, y, [y if other is None else rng.normal(other, 0.03)])


def test_noise_that_was_not_found_supports_no_estimate():
    y = np.sin(2 * np.arange(4000)) + gaussian_filter(
        np.random.default_rng(0).normal(0, 0.1, 4000), 1
    )
    with pytest.raises(Skip, match="no white noise"):
        RiskEstimator(y, estimate_noise(y))


@pytest.mark.parametrize("mse", [-30, -2, 0, 1, 4, 9])
def test_the_positive_error_is_the_mean_of_a_truncated_normal(mse):
    expected = stats.truncnorm(-mse, np.inf, loc=mse).mean()
    assert Risk(mse, 10, 1, 0, []).positive_mse == pytest.approx(expected)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("convert", [np.uint8, np.int64, np.float32, list])
def test_any_real_numbers_give_the_same_risk(convert):
    y = np.random.default_rng(0).normal(20 * WAVE + 50, 10).round()
    given, floats = (RiskEstimator(each, NoiseModel(10)) for each in (convert(y), y))
    assert given(DENOISERS["blur"]) == floats(DENOISERS["blur"])


def test_bad_data_and_bad_estimates_are_refused():
    y, noise = white(WAVE, np.random.default_rng(0))
    with pytest.raises(InputError, match="found nan"):
        RiskEstimator(np.r_[y, np.nan], noise)
    with pytest.raises(InputError, match="probes"):
        RiskEstimator(y, noise, probes=-1)
    with pytest.raises(Skip, match="rescaling"):
        RiskEstimator(1e200 * y, NoiseModel(1e200))
    with pytest.raises(BadArray, match="shape"):
        RiskEstimator(y, noise)(lambda y: y[:1])


@pytest.mark.parametrize("pole", [0.3, 0.5])
def test_errors_allow_for_correlation_that_was_not_found(pole):
    rng, clean = np.random.default_rng(0), np.sin(np.arange(500) / 30)
    for _ in range(5):
        y = clean + lfilter([0.1], [1, -pole], rng.normal(size=500))
        noise = estimate_noise(y)
        assert noise.correlation is None  # The signal is too short to show it.
        estimator, blurred = RiskEstimator(y, noise), gaussian_filter(y, 4)
        before, after = estimator(np.copy), estimator(lambda y: gaussian_filter(y, 4))
        truth = np.mean((y - clean) ** 2) - np.mean((blurred - clean) ** 2)
        error = before.model_error - after.model_error
        assert abs(before.mse - after.mse - truth) < 2.5 * error
