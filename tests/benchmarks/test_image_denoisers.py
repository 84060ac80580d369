"""The image denoisers on one thread, beside the `bm3d` package."""

from itertools import cycle

import numba
import pytest

from denoisebench_plugins.denoisers.bm3d import bm3d
from denoisebench_plugins.denoisers.hard_threshold import hard_threshold
from denoisebench_plugins.denoisers.nl_means import nl_means
from denoisebench_plugins.denoisers.qmap_patch import QmapPatch
from denoisebench_plugins.denoisers.wavelet import wavelet
from denoisebench_plugins.sources.samples import samples
from tests.plugins.support.imaging.pictures import photograph, with_noise

SIGMA = 25 / 255


@pytest.fixture(autouse=True)
def _one_thread(monkeypatch):
    monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", 1)


@pytest.fixture(scope="module")
def training_images():
    data = samples(split="train")
    return [data.load(name) for name in data.names]


@pytest.fixture(scope="module")
def qmap_patch(training_images):
    denoiser = QmapPatch()
    denoiser.fit(training_images)
    return denoiser


def measure(benchmark, name, denoiser, side, *, rounds=7, **options):
    """Time the denoiser on scikit-image's camera, with fresh noise in each round."""
    benchmark.group = f"{name}, {side}×{side}"
    clean = photograph("camera").reshape(side, 512 // side, side, -1).mean(axis=(1, 3))
    inputs = cycle([with_noise(clean, SIGMA, seed) for seed in range(rounds)])
    denoiser(next(inputs)[:16, :16], SIGMA, **options)
    benchmark.pedantic(lambda: denoiser(next(inputs), SIGMA, **options), rounds=rounds)


@pytest.mark.parametrize("side", [256, 512])
@pytest.mark.parametrize(("name", "preset"), [("bm3d", "best"), ("bm3d (fast)", "fast")])
def test_bm3d(benchmark, name, preset, side):
    measure(benchmark, name, bm3d, side, preset=preset)


@pytest.mark.parametrize("side", [256, 512])
def test_qmap_patch(benchmark, qmap_patch, side):
    measure(benchmark, "qmap-patch", qmap_patch, side)


@pytest.mark.parametrize(("name", "must", "aim"), [("bm3d", 20, 50), ("qmap-patch", 10, 30)])
def test_the_bm3d_package(benchmark, name, must, aim):
    pytest.importorskip("bm3d")
    from denoisebench_plugins.denoisers.bm3d_reference import bm3d_reference

    benchmark.extra_info.update(peer="PyPI bm3d", must=must, aim=aim)
    measure(benchmark, name, bm3d_reference, 256, rounds=2)


@pytest.mark.parametrize("side", [256, 512])
@pytest.mark.parametrize("denoiser", [hard_threshold, nl_means, wavelet])
def test_simple_denoisers(benchmark, denoiser, side):
    measure(benchmark, denoiser.__name__.replace("_", "-"), denoiser, side)


def test_learning_the_patch_prior(benchmark, training_images):
    benchmark.group = "qmap-patch, learning the default prior"
    benchmark.pedantic(QmapPatch().fit, (training_images,), rounds=2)
