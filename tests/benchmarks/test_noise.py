"""Estimating noise, against denoising the same photograph, and drawing the costlier noises."""

from itertools import cycle

import numpy as np
import pytest

from denoisebench import estimate_noise
from denoisebench_plugins.denoisers.bm3d import bm3d
from denoisebench_plugins.noises.camera import camera
from denoisebench_plugins.noises.correlated import correlated
from denoisebench_plugins.noises.impulse import impulse
from denoisebench_plugins.sources.samples import samples

SIGMA = 10 / 255
SIZES = {"512×512": (512, 512), "12 megapixels": (3000, 4000)}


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
    benchmark.group = f"estimate_noise, {length:,} samples"
    signals = cycle(np.random.default_rng(0).normal(size=(2, length)))
    benchmark.pedantic(estimate_noise, setup=lambda: ((next(signals),), {}), rounds=10)


@pytest.mark.parametrize("noise", [camera, correlated, impulse])
def test_noise(benchmark, astronaut, noise):
    benchmark.group = f"{noise.__name__} noise, colour, 512×512"
    options = {} if noise is correlated else {"data_range": (0, 1)}
    options["rng"] = np.random.default_rng(0)
    benchmark.pedantic(noise, [astronaut, SIGMA], options, rounds=3)
