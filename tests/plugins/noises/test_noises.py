import numpy as np
import pytest

from denoisebench import Skip
from denoisebench_plugins.noises.gaussian import gaussian
from denoisebench_plugins.noises.poisson import poisson

BLACK = np.zeros((512, 512))


def rng():
    return np.random.default_rng(0)


def test_gaussian_noise_is_sigma_times_a_standard_draw():
    clean = np.linspace(0, 1, 50)
    expected = clean + 0.3 * rng().standard_normal(50)
    noisy, model = gaussian(clean, 0.3, rng=rng())
    np.testing.assert_array_equal(noisy, expected)
    assert (model.sigma, model.origin) == (0.3, "declared")


@pytest.mark.parametrize(("clip", "share"), [(False, 1.0), (True, 0.5)])
def test_noise_on_black_is_clipped_only_on_request(clip, share):
    sigma = 25 / 255
    noisy = gaussian(BLACK, sigma, clip=clip, rng=rng(), data_range=(0, 1))
    noisy = noisy if clip else noisy[0]  # Clipped noise is no longer Gaussian, so has no model.
    assert np.mean(noisy**2) / sigma**2 == pytest.approx(share, abs=0.01)


def test_clipping_needs_a_range():
    with pytest.raises(Skip, match="data range"):
        gaussian(BLACK, 0.1, clip=True, rng=rng())


def test_poisson_noise_is_unbiased_with_a_variance_that_follows_the_signal():
    clean = np.repeat([[0.0], [0.3], [0.9]], 100_000, axis=1)
    error = poisson(clean, 0.1, rng=rng())[0] - clean
    assert np.sqrt(np.mean(error**2)) == pytest.approx(0.1, rel=0.01)
    np.testing.assert_allclose(error.mean(axis=1), 0, atol=0.002)
    np.testing.assert_allclose(error.var(axis=1), [0, 0.0075, 0.0225], rtol=0.02)


def test_poisson_noise_of_level_zero_changes_nothing():
    np.testing.assert_array_equal(poisson(np.arange(3.0), 0, rng=rng())[0], [0, 1, 2])


@pytest.mark.parametrize(("clean", "sigma"), [([-1, 2], 0.1), ([0, 0], 0.1), ([1, 2], 1e-200)])
def test_poisson_noise_is_skipped_where_it_is_undefined(clean, sigma):
    with pytest.raises(Skip):
        poisson(np.array(clean, dtype=float), sigma, rng=rng())


def test_gaussian_noise_is_never_lost_to_rounding():
    clean = np.full(100_000, -1e15)
    noisy, _ = gaussian(clean, 1.0, rng=rng())
    assert np.var(noisy - clean) == pytest.approx(1, abs=0.02)
    with pytest.raises(Skip, match="lost to rounding"):
        gaussian(clean, 0.01, rng=rng())
