import numpy as np
import pytest
from scipy.ndimage import gaussian_filter
from scipy.stats import norm, poisson

from denoisebench import NoiseModel, stabilised
from denoisebench.noise.anscombe import expected_transform, stabilising_transform
from denoisebench.noise.binning import bin_means, unbin

CURVE = np.array([[0.0, 0.4, 1.0], [0.01**2, 0.05**2, 0.02**2]])


def counted(clean, peak, read_noise=0.0):
    rng = np.random.default_rng(0)
    y = rng.poisson(clean * peak) / peak + read_noise * rng.standard_normal(clean.shape)
    sigma = np.sqrt(clean.mean() / peak + read_noise**2)
    return y, NoiseModel(sigma, photon=1 / peak, read_noise=read_noise)


def curved(clean):
    noise = NoiseModel(0.04, curve=CURVE)
    draws = np.random.default_rng(0).standard_normal(clean.shape)
    return clean + np.sqrt(noise.variance_at(clean)) * draws, noise


def stripes(*levels, length=4000):
    return np.tile(np.repeat(levels, 40), (length, 1))


def column_means(z, _):
    return np.broadcast_to(z.mean(axis=0), z.shape)


def calls_of(y, noise):
    calls = []
    stabilised(lambda z, model: calls.append((z.copy(), model)) or z, y, noise)
    return calls


def test_noise_that_does_not_depend_on_the_signal_is_passed_on():
    y, noise = np.arange(4.0), NoiseModel(0.1, correlation=np.array([0.5, 1, 0.5]))
    assert stabilised(lambda *given: given, y, noise) == (y, noise)


@pytest.mark.parametrize("draw", [curved, lambda x: counted(x, 60), lambda x: counted(x, 30, 0.1)])
def test_the_noise_becomes_even_and_the_extent_stays(draw):
    [(z, model)] = calls_of(*draw(stripes(0.1, 0.3, 0.6, 0.9, length=200)))
    parts = np.split(z, 4, axis=1)
    assert model.is_white_gaussian
    np.testing.assert_allclose([part.std() for part in parts], model.sigma, rtol=0.05)
    assert 0 < parts[0].mean() < 0.3 < 0.8 < parts[-1].mean() < 1


def test_the_correlation_is_kept():
    y, _ = counted(stripes(0.2, 0.9, length=50), 1)
    noise = NoiseModel(0.7, photon=1, correlation=np.array([[0.3, 1, 0.3]]), origin="estimated")
    [(_, model)] = calls_of(y, noise)
    assert (model.correlation is noise.correlation, model.origin) == (True, "estimated")


@pytest.mark.parametrize("read_noise", [0, 0.3, 2])
@pytest.mark.parametrize("share", [1, 0.3])
def test_the_expectation_agrees_with_a_plain_sum(read_noise, share):
    noise = NoiseModel(1, photon=1, read_noise=read_noise)
    transform = stabilising_transform(noise, share)
    rates = np.array([0, 0.01, 0.3, 1, 7, 99, 101, 400])
    counts, draws = np.arange(600.0), np.linspace(-7, 7, 701)
    outcomes = np.add.outer(counts, read_noise * draws)
    density = norm.pdf(draws) / norm.pdf(draws).sum()
    sums = [poisson.pmf(counts, x) @ transform(x + share * (outcomes - x)) @ density for x in rates]
    np.testing.assert_allclose(expected_transform(transform, rates, noise, share), sums, atol=2e-3)


def test_a_straight_curve_gives_the_square_root():
    noise = NoiseModel(1, curve=np.array([[1.0, 9.0], [1.0, 9.0]]))
    z = stabilising_transform(noise)(np.array([0.0, 1, 4, 9, 12]))
    np.testing.assert_allclose(z, [-1, 0, 2, 4, 5], atol=1e-9)


@pytest.mark.parametrize(("peak", "read_noise"), [(0.3, 0), (1, 0.1), (3, 0), (10, 0.1), (300, 0)])
def test_the_estimate_is_unbiased_at_any_count(peak, read_noise):
    levels = [0.1, 0.4, 1.0]
    estimate = stabilised(column_means, *counted(stripes(*levels), peak, read_noise))
    middles = [part[:, 10:30].mean() for part in np.split(estimate, 3, axis=1)]
    errors = np.sqrt((np.array(levels) / peak + read_noise**2) / (4000 * 20))
    assert np.all(abs(np.subtract(middles, levels)) < 4 * errors)


def test_a_curve_is_inverted_without_bias():
    estimate = stabilised(column_means, *curved(stripes(0.05, 0.4, 0.9)))
    means = [part.mean() for part in np.split(estimate, 3, axis=1)]
    np.testing.assert_allclose(means, [0.05, 0.4, 0.9], atol=4e-4)


def test_low_counts_are_binned_but_bright_stars_are_not():
    dim = calls_of(*counted(np.full((96, 96, 3), 0.8), 1))
    assert [z.shape for z, _ in dim] == [(32, 32, 3), (48, 48, 3), (96, 96, 3)]
    sky = np.zeros((96, 96))
    sky[::20, ::20] = 1
    assert len(calls_of(*counted(sky, 50))) == 1


@pytest.mark.parametrize("shape", [(50,), (13, 17), (14, 12, 3)])
def test_unbinning_keeps_each_bin(shape):
    means = bin_means(np.random.default_rng(0).random(shape), 3)
    np.testing.assert_allclose(bin_means(unbin(means, 3, shape), 3), means)
    np.testing.assert_allclose(unbin(np.ones_like(means), 3, shape), 1)


@pytest.mark.parametrize("shape", [(1,), (2,), (101,), (1, 1), (3, 3), (33, 47), (33, 47, 3)])
@pytest.mark.parametrize("level", [0, 0.001, 0.5])
@pytest.mark.parametrize("draw", [curved, lambda x: counted(x, 1), lambda x: counted(x, 1e9, 0.1)])
def test_any_size_and_any_brightness(shape, level, draw):
    y, noise = draw(np.full(shape, level))
    estimate = stabilised(lambda z, _: gaussian_filter(z, 2), y, noise)
    assert estimate.shape == shape
    assert np.mean((estimate - level) ** 2) <= np.mean((y - level) ** 2) + 1e-4


def test_values_far_below_zero_are_not_clipped():
    y = np.linspace(-1, 1, 200)
    estimate = stabilised(lambda z, _: z, y, NoiseModel(0.01, photon=1e-4, read_noise=0.01))
    np.testing.assert_allclose(estimate, y, atol=1e-3)
