"""What holds for every denoiser that uses the noise model."""

from dataclasses import replace

import numba
import numpy as np
import pytest
import pywt
from PIL import Image

from denoisebench import NoiseModel, estimate_noise
from denoisebench_plugins.denoisers.bm3d import bm3d
from denoisebench_plugins.denoisers.hard_threshold import hard_threshold
from denoisebench_plugins.denoisers.qmap_vq import QmapVq
from denoisebench_plugins.denoisers.wavelet import _shrink, wavelet
from denoisebench_plugins.noises.correlated import correlated
from denoisebench_plugins.noises.impulse import impulse
from denoisebench_plugins.support.imaging import scales, tiles
from tests.plugins.support.imaging.pictures import photograph, psnr, with_noise


def blurred(clean, **options):
    return correlated(clean, 0.08, rng=np.random.default_rng(0), **options)


def streaked(clean):
    return blurred(clean, kernel=[1, 2, 3, 4, 5, 4, 3, 2, 1])


def counted(clean, peak=2):
    y = np.random.default_rng(0).poisson(clean * peak) / peak
    return y, NoiseModel(np.sqrt(clean.mean() / peak), photon=1 / peak)


def peppered(clean):
    return impulse(clean, 0.03, share=0.1, rng=np.random.default_rng(0), data_range=(0, 1))


def blurred_and_uneven(clean):
    y, noise = blurred(clean)
    noise = replace(noise, curve=np.array([[0, 1], [0.02**2, 0.12**2]]))
    return clean + (y - clean) / 0.08 * np.sqrt(noise.variance_at(clean)), noise


NOISES = [blurred, streaked, counted, peppered, blurred_and_uneven]


def gain_from_the_model(denoiser, clean, y, noise):
    return psnr(clean, denoiser(y, noise.sigma, noise=noise)) - psnr(
        clean, denoiser(y, noise.sigma)
    )


@pytest.fixture(scope="module", params=[bm3d, hard_threshold, wavelet, "best", "fast"])
def denoiser(request):
    return request.param if callable(request.param) else QmapVq(preset=request.param)


def face(colour=False):
    return photograph("astronaut", colour=colour)[60:156, 170:266]


def test_a_white_model_changes_nothing(denoiser):
    y = with_noise(face(), 0.1)
    assert np.array_equal(denoiser(y, 0.1, noise=NoiseModel(0.1)), denoiser(y, 0.1))


@pytest.mark.parametrize("draw", NOISES)
@pytest.mark.parametrize("colour", [False, True])
def test_the_model_beats_sigma_alone_on_images(denoiser, draw, colour):
    assert gain_from_the_model(denoiser, face(colour), *draw(face(colour))) > 0.3


@pytest.mark.parametrize("draw", NOISES)
@pytest.mark.parametrize("shrink", [hard_threshold, wavelet])
def test_the_model_beats_sigma_alone_on_signals(shrink, draw):
    clean = (pywt.data.demo_signal("Blocks", 4096) + 2.5) / 8
    assert gain_from_the_model(shrink, clean, *draw(clean)) > 0


@pytest.mark.parametrize("shrink", [hard_threshold, wavelet])
def test_lone_spikes_of_photons_are_not_flattened(shrink):
    rng = np.random.default_rng(1)
    clean = rng.random(2000) * (rng.random(2000) < 0.03)
    assert gain_from_the_model(shrink, clean, *counted(clean, 5)) >= 0


@pytest.mark.parametrize(
    "shape", [(1, 1), (1, 2), (9, 1), (3, 3), (25, 51), (1, 1, 3), (33, 47, 3)]
)
@pytest.mark.parametrize("draw", NOISES)
def test_any_size(denoiser, shape, draw):
    y, noise = draw(np.full(shape, 0.5))
    estimate = denoiser(y, noise.sigma, noise=noise)
    assert estimate.shape == shape
    assert np.mean((estimate - 0.5) ** 2) <= np.mean((y - 0.5) ** 2) + 0.1 * noise.sigma**2


@pytest.mark.parametrize("draw", NOISES)
def test_a_constant_comes_back(denoiser, draw):
    constant = np.full((30, 31), 0.3)
    _, noise = draw(constant)
    np.testing.assert_allclose(denoiser(constant, noise.sigma, noise=noise), constant, atol=1e-6)


@pytest.mark.parametrize("draw", [blurred, counted, blurred_and_uneven])
def test_a_noiseless_image_comes_back(denoiser, draw):
    noise = replace(draw(face())[1], sigma=0.0)
    assert np.array_equal(denoiser(face(), 0.0, noise=noise), face())


def test_noise_in_the_luminance_alone_leaves_the_colours(denoiser):
    y = face(True) + with_noise(np.zeros((96, 96, 1)), 0.1)
    estimate = denoiser(y, 0.1, noise=NoiseModel(0.1, correlation=np.ones((1, 1, 3, 3))))
    np.testing.assert_allclose(np.diff(estimate), np.diff(y), atol=0.01)
    assert psnr(face(True), estimate) > psnr(face(True), y) + 4


def test_tiles_cost_no_quality_and_threads_change_nothing(denoiser, monkeypatch):
    y, noise = blurred(face())
    whole = denoiser(y, noise.sigma, noise=noise)
    monkeypatch.setattr(tiles, "TILE", 48)
    results = []
    for threads in 1, 3:
        monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", threads)
        results.append(denoiser(y, noise.sigma, noise=noise))
    assert np.array_equal(*results)
    assert psnr(face(), results[0]) == pytest.approx(psnr(face(), whole), abs=0.1)


def test_coarser_scales_remove_coarse_noise(monkeypatch):
    y, noise = blurred(face(), width=2.5)
    with_scales = psnr(face(), bm3d(y, noise.sigma, noise=noise))
    monkeypatch.setattr(scales, "_HALVINGS", 0)
    assert with_scales > psnr(face(), bm3d(y, noise.sigma, noise=noise)) + 0.25


@pytest.mark.parametrize("method", ["BayesShrink", "VisuShrink"])
@pytest.mark.parametrize("mode", ["soft", "hard"])
def test_equal_bands_shrink_as_in_scikit_image(method, mode):
    y, options = (
        with_noise(face(True)[:95], 0.1),
        {"wavelet": "db2", "method": method, "mode": mode},
    )
    by_band = _shrink(y, 0.1, np.ones((3, 1, 1)), **options)
    np.testing.assert_allclose(by_band, wavelet(y, 0.1, **options), atol=1e-9)


def test_blind_bm3d_cleans_real_photographs(data_folder):
    scores = []
    for path in sorted((data_folder / "cc15").glob("*_real.png")):
        pair = path, path.with_name(path.name.replace("_real", "_mean"))
        y, clean = (np.asarray(Image.open(file).convert("RGB")) / 255 for file in pair)
        noise = estimate_noise(y)
        scores.append(psnr(clean, bm3d(y, noise.sigma, noise=noise)))
    assert np.mean(scores) > 37.5
