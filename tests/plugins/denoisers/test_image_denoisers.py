"""What holds for every classical image denoiser."""

import numba
import numpy as np
import pytest
from skimage.restoration import denoise_nl_means

from denoisebench_plugins.denoisers.bm3d import bm3d
from denoisebench_plugins.denoisers.hard_threshold import hard_threshold
from denoisebench_plugins.denoisers.identity import identity
from denoisebench_plugins.denoisers.nl_means import nl_means
from denoisebench_plugins.denoisers.qmap_patch import QmapPatch
from denoisebench_plugins.denoisers.wavelet import wavelet
from denoisebench_plugins.support.imaging import tiles
from tests.plugins.support.imaging.pictures import photograph, psnr, with_noise


@pytest.fixture(scope="module", params=[bm3d, hard_threshold, nl_means, QmapPatch, wavelet])
def denoiser(request):
    if request.param is not QmapPatch:
        return request.param
    learner = QmapPatch(patches=200_000)
    learner.fit([photograph("coffee"), photograph("rocket")])
    return learner


@pytest.fixture(scope="module")
def face():
    return photograph("astronaut", colour=True)[60:156, 170:266]


@pytest.mark.parametrize(
    "shape", [(1, 1), (1, 2), (9, 1), (3, 3), (8, 8), (33, 47), (1, 1, 3), (3, 3, 3), (33, 47, 3)]
)
def test_any_size_and_any_offset(denoiser, shape):
    y = with_noise(np.zeros(shape), 0.1)
    estimate = denoiser(y, 0.1)
    assert estimate.shape == shape
    assert np.mean(estimate**2) <= np.mean(y**2) * 1.001
    np.testing.assert_allclose(denoiser(y - 1e4, 0.1) + 1e4, estimate, atol=1e-3)


def test_a_constant_and_a_noiseless_image_come_back(denoiser, face):
    for constant in np.full((20, 21), 0.3), np.full((20, 21, 3), [0.9, 0.5, 0.0]):
        np.testing.assert_allclose(denoiser(constant, 0.1), constant, atol=1e-6)
    assert np.array_equal(denoiser(face, 0.0), face)


@pytest.mark.parametrize("sigma", [1e-100, 2e-6, 1e3, 1e100])
def test_extreme_noise_levels_give_finite_estimates(denoiser, sigma):
    assert abs(denoiser(np.eye(20), sigma)).max() < 2


def test_colour_beats_channel_by_channel_which_beats_doing_nothing(denoiser, face):
    y = with_noise(face, 0.1)
    apart = np.stack([denoiser(y[..., channel], 0.1) for channel in range(3)], axis=-1)
    assert psnr(face, denoiser(y, 0.1)) > psnr(face, apart) + 0.5 > psnr(face, identity(y, 0.1)) + 5


def test_tiles_cost_no_quality_and_threads_change_nothing(denoiser, face, monkeypatch):
    y = with_noise(face, 0.1)
    whole = denoiser(y, 0.1)
    monkeypatch.setattr(tiles, "TILE", 48)
    results = []
    for threads in 1, 3:
        monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", threads)
        results.append(denoiser(y, 0.1))
    assert np.array_equal(*results)
    assert psnr(face, results[0]) == pytest.approx(psnr(face, whole), abs=0.03)


def test_nl_means_agrees_with_scikit_image(face):
    y = with_noise(face, 0.1)
    expected = denoise_nl_means(y, 7, 4, h=0.05, sigma=0.1, channel_axis=-1)
    estimate = nl_means(y, 0.1, h=0.5, patch_size=7, patch_distance=4)
    np.testing.assert_allclose(estimate, expected, atol=2e-3)


@pytest.mark.parametrize("shrink", [wavelet, hard_threshold])
@pytest.mark.parametrize("length", [1, 2, 101])
def test_signals_of_any_length(shrink, length):
    clean = np.full(length, 0.05)
    np.testing.assert_allclose(shrink(clean, 0.1), clean)
    y = with_noise(clean + 3, 0.1)
    assert np.array_equal(shrink(y, 0.0), y)
    assert np.std(shrink(y, 0.1)) <= np.std(y) * (0.6 if length > 2 else 1)
    assert shrink(y, 0.1).shape == y.shape
