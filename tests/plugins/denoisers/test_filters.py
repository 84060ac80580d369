"""The plain filters, each against a slow and plainly right twin."""

import numpy as np
import pytest
import pywt
from scipy.ndimage import median_filter
from scipy.signal import ShortTimeFFT, lfilter

from denoisebench import InputError, NoiseModel, denoise, spatial_axes
from denoisebench_plugins.denoisers import spectral_filter
from denoisebench_plugins.denoisers.median import median
from denoisebench_plugins.support import windows

NOISE = np.random.default_rng(0).standard_normal(8000)
FILTERS = ["gaussian-blur", "median", "savitzky-golay", "ti-wavelet"]


def test_the_blur_and_the_median_by_their_definitions():
    y = NOISE[:50]
    around = np.lib.stride_tricks.sliding_window_view(np.pad(y, 8, "symmetric"), 17)
    bell = np.exp(-(np.arange(-8, 9) ** 2) / 8)
    np.testing.assert_allclose(denoise("gaussian-blur", y, 1, width=2), around @ bell / bell.sum())
    np.testing.assert_array_equal(denoise("median", y, 1, window=17), np.median(around, axis=1))


@pytest.mark.parametrize("shape", [(90, 80), (9, 70, 3), (9, 30, 25)])
@pytest.mark.parametrize("window", [3, 7])
def test_the_median_of_images_and_volumes_is_that_of_scipy(shape, window):
    y = NOISE[: np.prod(shape)].reshape(shape)
    expected = median_filter(y, window, axes=spatial_axes(shape))
    np.testing.assert_array_equal(median(y, 1, window=window), expected)


def test_savitzky_golay_is_a_local_polynomial_fit():
    fit = np.polynomial.Polynomial.fit(np.arange(15, 26), NOISE[15:26], 3)
    assert denoise("savitzky-golay", NOISE[:50], 1)[20] == pytest.approx(fit(20))


def test_the_translation_invariant_wavelet_is_the_mean_over_shifts():
    y = NOISE[:256] + np.repeat([0, 4, -3, 2], 64)

    def shrunk(shift):
        coarse, *details = pywt.wavedec(np.roll(y, shift), "db2", "periodization", 3)
        kept = [pywt.threshold(band, 2.5, "hard") for band in details]
        return np.roll(pywt.waverec([coarse, *kept], "db2", "periodization"), -shift)

    estimate = denoise("ti-wavelet", y, 1, wavelet="db2", levels=3, threshold=2.5)
    np.testing.assert_allclose(estimate[30:-30], np.mean([*map(shrunk, range(8))], axis=0)[30:-30])


@pytest.mark.parametrize("shape", [(21, 14), (13, 17, 12)])
def test_the_translation_invariant_wavelet_matches_pywavelets_up_to_the_edges(shape):
    y = np.random.default_rng(0).normal(0, 2, shape)
    padded = np.pad(y, [(12, 12 + -side % 4) for side in shape], mode="symmetric")
    coarse, *details = pywt.swtn(padded, "db2", 2, trim_approx=True)
    kept = [{name: pywt.threshold(band, 1) for name, band in bands.items()} for bands in details]
    theirs = pywt.iswtn([coarse, *kept], "db2")[*(slice(12, 12 + side) for side in shape)]
    estimate = denoise("ti-wavelet", y, 1, wavelet="db2", levels=2, threshold=1, mode="soft")
    np.testing.assert_allclose(estimate, theirs, atol=1e-12)


def test_short_time_spectra_are_those_of_scipy_and_can_be_undone():
    taper = np.sin(np.pi * (np.arange(32) + 0.5) / 32) ** 2 / 12**0.5
    spectra = spectral_filter._analyse(NOISE[:256], taper)
    theirs = ShortTimeFFT(taper, 8, 1).stft(NOISE[:256], p0=2, p1=2 + len(spectra))
    np.testing.assert_allclose(abs(spectra), abs(theirs.T), atol=1e-12)
    np.testing.assert_allclose(spectral_filter._synthesise(spectra, taper)[24:-24], NOISE[24:232])


def test_the_spectral_filter_keeps_a_tone_and_uses_the_noise_spectrum():
    tone, noise = np.sin(2 * np.arange(8000)), lfilter([0.6], [1, -0.8], NOISE)
    model = NoiseModel(1, correlation=0.8 ** abs(np.arange(-40, 41)))
    told, white = (
        denoise("spectral-filter", tone + noise, noise=n) for n in (model, NoiseModel(1))
    )
    assert np.mean((told - tone) ** 2) < 0.1 < 0.3 < np.mean((white - tone) ** 2)


@pytest.mark.parametrize(
    ("name", "shape"),
    [("spectral-filter", (8000,)), ("ti-wavelet", (8000,)), ("ti-wavelet", (80, 100))],
)
def test_blocks_leave_no_seams(monkeypatch, name, shape):
    y, small = NOISE.reshape(shape), {"window": 32} if name == "spectral-filter" else {"levels": 2}
    whole = denoise(name, y, 0.5, **small)
    monkeypatch.setattr(windows, "_BLOCK_SIDES", {1: 900, 2: 30, 3: 10})
    np.testing.assert_allclose(denoise(name, y, 0.5, **small), whole, atol=1e-12)


@pytest.mark.parametrize("name", FILTERS)
@pytest.mark.parametrize("shape", [(1,), (2,), (101,), (3, 3), (9, 14, 3), (5, 9, 14)])
def test_any_size_comes_back_and_an_offset_commutes(name, shape):
    y = NOISE[: np.prod(shape)].reshape(shape)
    np.testing.assert_allclose(denoise(name, y + 1e4, 1) - 1e4, denoise(name, y, 1), atol=1e-6)
    np.testing.assert_allclose(denoise(name, y, 0), y, atol=1e-12)


def test_a_window_must_be_odd():
    with pytest.raises(InputError, match="must be odd"):
        denoise("median", NOISE, 1, window=4)
