"""Estimating noise, drawing each kind, and denoising under each."""

from functools import partial

import numpy as np
import pytest

from denoisebench import denoise, estimate_noise
from denoisebench_plugins.denoisers.bm3d import bm3d
from denoisebench_plugins.noises.camera import camera
from denoisebench_plugins.noises.correlated import correlated
from denoisebench_plugins.noises.gaussian import gaussian
from denoisebench_plugins.noises.impulse import impulse
from denoisebench_plugins.noises.poisson import poisson
from denoisebench_plugins.sources.samples import samples
from tests.benchmarks.inputs import clean, named
from tests.benchmarks.timing import measure

SIGMA = 10 / 255
SIZES = {"512×512": (512, 512), "12 megapixels": (3000, 4000)}
NOISES = {
    "gaussian": gaussian,
    "poisson": partial(poisson, read_noise=SIGMA / 2),
    "correlated": correlated,
    "impulse": partial(impulse, data_range=(0, 1)),
    "camera": partial(camera, data_range=(0, 1)),
}


@pytest.fixture(scope="module")
def astronaut():
    return samples(items="astronaut", colour=True).load("astronaut")


@pytest.fixture(params=SIZES)
def photograph(request, benchmark, astronaut):
    benchmark.group = f"estimate_noise, colour, {request.param}"
    noisy, _ = camera(astronaut, SIGMA, rng=np.random.default_rng(0))
    height, width = SIZES[request.param]
    return np.tile(noisy, (6, 8, 1))[:height, :width].copy()


def test_estimate(benchmark, photograph):
    benchmark.pedantic(estimate_noise, [photograph], rounds=3, warmup_rounds=1)


def test_bm3d_for_white_noise(benchmark, photograph):
    benchmark.extra_info["peer"] = "our bm3d"
    if photograph.size > 10**7:
        benchmark.extra_info.update(must=3, aim=10)
    bm3d(photograph[:64, :64], SIGMA)
    benchmark.pedantic(bm3d, [photograph, SIGMA], rounds=1)


@pytest.mark.parametrize("length", [200, 10_000, 10_000_000])
def test_estimate_of_a_signal(benchmark, length):
    signals = np.random.default_rng(0).normal(size=(2, length))
    measure(benchmark, f"estimate_noise, {length:,} samples", estimate_noise, signals)


@pytest.mark.parametrize("shape", [(64, 64), (600, 800, 3)], ids=named)
@pytest.mark.parametrize("name", NOISES)
def test_drawing(benchmark, name, shape):
    draw = partial(NOISES[name], sigma=SIGMA, rng=np.random.default_rng(0))
    measure(benchmark, f"drawing noise, {named(shape)}", draw, [clean(shape)], rounds=2)


def time_under(benchmark, name, noise, shape):
    y, model = NOISES[noise](clean(shape), SIGMA, rng=np.random.default_rng(0))
    function = partial(denoise, name, noise=model)
    measure(benchmark, f"{name} under each noise, {named(shape)}", function, [y], rounds=2)


@pytest.mark.usefixtures("one_thread")
@pytest.mark.parametrize("shape", [(64, 64), (300, 400, 3)], ids=named)
@pytest.mark.parametrize("noise", NOISES)
@pytest.mark.parametrize("name", ["bm3d", "qmap-vq", "hard-threshold", "wavelet", "ti-wavelet"])
def test_denoising_an_image(benchmark, name, noise, shape):
    time_under(benchmark, name, noise, shape)


@pytest.mark.parametrize("shape", [(300,), (300_000,)], ids=named)
@pytest.mark.parametrize("noise", [noise for noise in NOISES if noise != "camera"])
@pytest.mark.parametrize("name", ["spectral-filter", "hard-threshold", "wavelet", "ti-wavelet"])
def test_denoising_a_signal(benchmark, name, noise, shape):
    time_under(benchmark, name, noise, shape)
