"""What it costs to estimate the noise and choose a denoiser, and to score with no reference."""

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter
from skimage.data import astronaut

from denoisebench import NoiseModel, RiskEstimator, estimate_noise
from denoisebench_plugins.denoisers.auto.choice import choose

SHAPES = [
    (200,),
    (25_000,),
    (10**7,),
    (270, 270, 3),
    (3000, 4000, 3),
    (40, 45, 50),
    (200, 256, 256),
]


def noisy(shape, noise):
    rng = np.random.default_rng(1)
    if shape[2:] == (3,):
        clean = np.tile(astronaut() / 255, (6, 8, 1))[: shape[0], : shape[1]]
    else:
        clean = np.resize(0.5 + 0.3 * np.sin(np.arange(shape[-1]) / 40), shape)
    if noise == "photon":
        return rng.poisson(2 * clean) / 2
    if noise == "photon and read":
        return rng.normal(rng.poisson(10 * clean) / 10, 0.05)
    draw = rng.normal(0, 0.1, shape)
    axes = (0, 1) if shape[2:] == (3,) else range(len(shape))[-2:]
    return clean + (draw if noise == "white" else gaussian_filter(2 * draw, 1, axes=axes))


@pytest.mark.parametrize("noise", ["white", "photon", "photon and read", "correlated"])
@pytest.mark.parametrize("shape", SHAPES, ids=lambda shape: "x".join(map(str, shape)))
def test_choosing(benchmark, shape, noise):
    y = noisy(shape, noise)
    choice = benchmark.pedantic(lambda: choose(y, estimate_noise(y)), rounds=1, warmup_rounds=1)
    assert choice.risk or choice.reason


@pytest.mark.parametrize("shape", [(200,), (512, 512, 3)], ids=str)
def test_the_cost_of_an_estimate_beyond_the_denoiser(benchmark, shape):
    y = noisy(shape, "white")
    risk = benchmark(lambda: RiskEstimator(y, NoiseModel(0.1))(np.copy))
    assert risk.mse == pytest.approx(0.01)
