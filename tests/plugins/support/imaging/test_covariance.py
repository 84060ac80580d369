import numpy as np
import pytest
import pywt
from scipy.fft import dctn
from scipy.signal import correlate, fftconvolve

from denoisebench import NoiseModel
from denoisebench_plugins.support.imaging.colour import to_planes
from denoisebench_plugins.support.imaging.covariance import at_lags, covariance_of, variances_of
from denoisebench_plugins.support.imaging.frequencies import covariance_from, noise_spectrum
from denoisebench_plugins.support.noise.bands import band_deviations
from tests.plugins.support.imaging.pictures import SKEWED


def simulated(taps, *shape):
    white = np.random.default_rng(0).standard_normal(np.add(shape, taps.shape) - 1)
    return fftconvolve(white, taps, mode="valid")


def test_colours_that_move_together_put_their_noise_in_the_luminance():
    mixing = np.array([[1, 0.5, 0], [0.3, 1, 0.3], [0.2, 0.6, 0.9]])
    noise = np.random.default_rng(0).standard_normal((300, 300, 3)) @ mixing.T
    variance = (mixing**2).sum() / 3
    model = NoiseModel(variance**0.5, correlation=(mixing @ mixing.T)[None, None] / variance)
    variances = model.sigma**2 * variances_of(covariance_of(model, noise.shape))
    np.testing.assert_allclose(variances, to_planes(noise).var(axis=(1, 2)), rtol=0.02)


@pytest.mark.parametrize(("neighbour", "is_white"), [(0, True), (0.05, True), (-0.2, False)])
def test_a_slight_correlation_counts_as_none(neighbour, is_white):
    model = NoiseModel(1, correlation=np.array([neighbour, 1, neighbour]))
    assert (covariance_of(model, (9,)) is None) == is_white


def test_lags_are_cut_and_padded_about_zero():
    covariance = np.array([[[1, 2, 3, 2, 1]]])
    assert at_lags(covariance, (1, 1)).tolist() == [[[0, 0, 0], [2, 3, 2], [0, 0, 0]]]


@pytest.mark.parametrize(("taps", "shape"), [(SKEWED, (512, 512)), (SKEWED[0], (100_000,))])
@pytest.mark.parametrize("wavelet", ["haar", "sym4"])
def test_band_deviations_are_those_of_simulated_noise(taps, shape, wavelet):
    _, *details = pywt.wavedecn(simulated(taps, *shape), wavelet, "periodization", level=3)
    measured = [{name: band.std() for name, band in level.items()} for level in details]
    expected = band_deviations(correlate(taps, taps)[None], wavelet, 3)
    assert measured == [pytest.approx(level, rel=0.04) for level in expected]


def test_the_spectrum_is_that_of_simulated_noise():
    draws = simulated(SKEWED[None], 1000, 40, 56)
    measured = dctn(draws, axes=(1, 2), norm="ortho").var(axis=0)
    [spectrum] = noise_spectrum(correlate(SKEWED, SKEWED)[None], (1, 40, 56))
    # The borders leak a little of the loud frequencies into the silent ones.
    np.testing.assert_allclose(measured, spectrum, rtol=0.2, atol=0.05)


def test_a_spectrum_gives_its_covariance_back():
    taps = np.outer([1, 3, 1], [1, 1, 4, 1, 1]) / 15
    covariance = correlate(taps, taps)[None]
    again = covariance_from(noise_spectrum(covariance, (1, 32, 48)), 6)
    np.testing.assert_allclose(again, at_lags(covariance, (6, 6)), atol=1e-4)
