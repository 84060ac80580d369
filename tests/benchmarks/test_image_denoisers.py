"""The image denoisers on one thread, beside the `bm3d` package."""

from itertools import cycle

import numba
import numpy as np
import pytest

from denoisebench_plugins.denoisers.bm3d import bm3d
from denoisebench_plugins.denoisers.hard_threshold import hard_threshold
from denoisebench_plugins.denoisers.nl_means import nl_means
from denoisebench_plugins.denoisers.qmap_patch import QmapPatch
from denoisebench_plugins.denoisers.wavelet import wavelet
from denoisebench_plugins.noises.correlated import correlated
from denoisebench_plugins.noises.kernels import unit_kernel
from denoisebench_plugins.sources.samples import samples
from tests.plugins.support.imaging.pictures import photograph, psnr, with_noise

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


def measure_correlated(benchmark, kernel, denoise):
    """Time `denoise(y, noise)` on the halved camera, and record its PSNR."""
    benchmark.group = f"bm3d given a spectrum ({kernel}), 256×256"
    clean = photograph("camera").reshape(256, 2, 256, 2).mean(axis=(1, 3))
    y, noise = correlated(clean, SIGMA, kernel=kernel, rng=np.random.default_rng(0))
    estimate = benchmark.pedantic(denoise, (y, noise), rounds=3, warmup_rounds=1)
    benchmark.extra_info["psnr"] = psnr(clean, estimate)
    return clean, y, noise


@pytest.mark.parametrize("kernel", ["gaussian", "horizontal"])
def test_bm3d_on_correlated_noise(benchmark, kernel):
    measure_correlated(benchmark, kernel, lambda y, noise: bm3d(y, SIGMA, noise=noise))


@pytest.mark.parametrize("kernel", ["gaussian", "horizontal"])
def test_the_bm3d_package_on_correlated_noise(benchmark, kernel, monkeypatch):
    package = pytest.importorskip("bm3d")
    # The package still calls the name that NumPy has removed.
    monkeypatch.setattr(np, "trapz", np.trapezoid, raising=False)
    profile = package.BM3DProfile()
    profile.num_threads = 1
    spectrum = abs(256 * SIGMA * np.fft.fft2(unit_kernel(kernel, None, 2), (256, 256))) ** 2
    benchmark.extra_info.update(peer="PyPI bm3d", must=20, aim=50)
    clean, y, noise = measure_correlated(
        benchmark, kernel, lambda y, _: package.bm3d(y, spectrum, profile)
    )
    assert psnr(clean, bm3d(y, SIGMA, noise=noise)) > benchmark.extra_info["psnr"]


@pytest.mark.parametrize("side", [256, 512])
@pytest.mark.parametrize("denoiser", [hard_threshold, nl_means, wavelet])
def test_simple_denoisers(benchmark, denoiser, side):
    measure(benchmark, denoiser.__name__.replace("_", "-"), denoiser, side)


def test_learning_the_patch_prior(benchmark, training_images):
    benchmark.group = "qmap-patch, learning the default prior"
    benchmark.pedantic(QmapPatch().fit, (training_images,), rounds=2)
