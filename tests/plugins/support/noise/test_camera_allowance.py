import numpy as np
import pytest
from scipy.signal import correlate, fftconvolve

from denoisebench import denoise, estimate_noise
from denoisebench_plugins.noises.correlated import correlated
from denoisebench_plugins.sources.samples import samples
from denoisebench_plugins.support.imaging.colour import from_planes
from denoisebench_plugins.support.imaging.frequencies import noise_spectrum
from denoisebench_plugins.support.noise.camera import allow_for_camera


def bell(length):
    taps = np.outer(np.hanning(length), np.hanning(length))
    return np.pad(taps / np.linalg.norm(taps), (15 - length) // 2)


GRAIN, BLOTCHES = bell(5), 0.5 * bell(15)
STREAKS = np.pad(np.ones((1, 15)), [(7, 7), (0, 0)]) / 15**0.5


def noise_and_covariance(*kernels):
    white = np.random.default_rng(0).standard_normal((3, 270, 270))
    planes = fftconvolve(white, kernels, mode="valid", axes=(1, 2))
    return from_planes(planes), np.array([correlate(taps, taps) for taps in kernels])


def luminance_power(y, sigma, estimated):
    return sigma**2 * noise_spectrum(allow_for_camera(y, sigma, estimated), (3, 32, 32))[0]


@pytest.mark.parametrize("kernels", [[GRAIN] * 3, [STREAKS, BLOTCHES, BLOTCHES]])
def test_other_noise_is_taken_as_estimated(kernels):
    y, covariance = noise_and_covariance(*kernels)
    assert allow_for_camera(y, 1, covariance) is covariance


def test_the_level_comes_from_the_photograph_and_the_spectrum_is_flattened():
    y, covariance = noise_and_covariance(GRAIN, BLOTCHES, BLOTCHES)
    true_power = noise_spectrum(covariance, (3, 32, 32))[0, 0, 16]  # At a quarter of a cycle.
    for sigma in 0.5, 1, 1.5:
        power = luminance_power(y, sigma, covariance)
        assert power[-1, -1] == pytest.approx(1.4 * true_power, rel=0.15)
        assert power.max() < 3 * power.min()


def test_a_blown_out_sky_does_not_lower_the_level():
    y, covariance = noise_and_covariance(GRAIN, BLOTCHES, BLOTCHES)
    whole = luminance_power(y, 1, covariance)
    y[:160] = 5
    np.testing.assert_allclose(luminance_power(y, 1, covariance), whole, rtol=0.1)


def test_a_sharp_picture_keeps_its_finest_detail():
    y, covariance = noise_and_covariance(GRAIN, BLOTCHES, BLOTCHES)
    y[:64] += np.random.default_rng(1).normal(0, 2, (64, 256, 1))
    assert allow_for_camera(y, 1, covariance) is covariance


@pytest.mark.parametrize("level", [3, 5])
def test_soft_texture_all_over_a_picture_is_not_removed(level):
    clean = samples(items="tissue", colour=True).load("tissue")[128:384, 128:384]
    noisy, _ = correlated(clean, level / 255, rng=np.random.default_rng(0))
    denoised = denoise("bm3d", noisy, noise=estimate_noise(noisy))
    assert np.std(denoised - clean) < 1.05 * np.std(noisy - clean)


def test_noise_that_was_not_smoothed_is_taken_as_estimated():
    y, covariance = noise_and_covariance(0.7 * GRAIN + 0.7 * bell(3), BLOTCHES, BLOTCHES)
    assert allow_for_camera(y + 100 * np.linspace(0, 1, 256)[:, None], 1, covariance) is covariance


@pytest.mark.parametrize(("is_eight_bit", "floor"), [(True, 0.4), (False, 0.4), (True, 0)])
def test_gray_needs_eight_bits_and_more_fine_noise_than_a_blur_leaves(is_eight_bit, floor):
    kernel = GRAIN + floor * bell(3)
    noise = fftconvolve(np.random.default_rng(0).normal(0, 3, (270, 270)), kernel, "valid")
    y = noise + np.linspace(30, 220, 256)
    covariance = correlate(kernel, kernel)[None]
    allowed = allow_for_camera(np.rint(y) if is_eight_bit else y, 3, covariance)
    assert (allowed is not covariance) == (is_eight_bit and floor > 0)
