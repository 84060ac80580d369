"""What it costs to estimate the noise and choose a denoiser, and to score with no reference."""

import numpy as np
import pytest
import yaml
from scipy.ndimage import gaussian_filter
from skimage.data import astronaut

from denoisebench import NoiseModel, RiskEstimator, estimate_noise
from denoisebench_plugins.denoisers.auto.choice import choose
from tests.benchmarks.inputs import clean, draws, named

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
        item = np.tile(astronaut() / 255, (6, 8, 1))[: shape[0], : shape[1]]
    else:
        item = np.resize(0.5 + 0.3 * np.sin(np.arange(shape[-1]) / 40), shape)
    if noise == "photon":
        return rng.poisson(2 * item) / 2
    if noise == "photon and read":
        return rng.normal(rng.poisson(10 * item) / 10, 0.05)
    draw = rng.normal(0, 0.1, shape)
    axes = (0, 1) if shape[2:] == (3,) else range(len(shape))[-2:]
    return item + (draw if noise == "white" else gaussian_filter(2 * draw, 1, axes=axes))


@pytest.mark.parametrize("noise", ["white", "photon", "photon and read", "correlated"])
@pytest.mark.parametrize("shape", SHAPES, ids=named)
def test_choosing(benchmark, shape, noise):
    y = noisy(shape, noise)
    choice = benchmark.pedantic(lambda: choose(y, estimate_noise(y)), rounds=1, warmup_rounds=1)
    assert choice.risk or choice.reason


@pytest.mark.parametrize("shape", [(200,), (512, 512, 3)], ids=named)
def test_the_cost_of_an_estimate_beyond_the_denoiser(benchmark, shape):
    y = noisy(shape, "white")
    risk = benchmark(lambda: RiskEstimator(y, NoiseModel(0.1))(np.copy))
    assert risk.mse == pytest.approx(0.01)


@pytest.mark.parametrize("captures", [None, "second.npy"], ids=["one capture", "two captures"])
@pytest.mark.parametrize("shape", [(2000,), (600, 800, 3)], ids=named)
def test_a_run_with_no_reference(benchmark, project, shape, captures):
    benchmark.group = f"`run` on a `noisy` source, {named(shape)}"
    for name, y in zip(("first", "second"), draws(clean(shape), 2), strict=True):
        np.save(project.folder / name, y)
    source = {"use": "noisy", "with": {"path": "first.npy", "captures": captures}}
    suite = {"sources": [source], "denoisers": ["median", "wavelet", "hard-threshold"]}
    project.write("suite.yaml", yaml.safe_dump(suite | {"metrics": ["mse"]}))
    command = "run", "suite.yaml", "--no-cache", "--no-figures", "--jobs", 1
    done = benchmark.pedantic(project.cli, command)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("shape", [(2000,), (600, 800, 3)], ids=named)
def test_the_denoise_command(benchmark, project, shape):
    benchmark.group = "`denoise` with no options"
    np.save(project.folder / "in.npy", draws(clean(shape), 1)[0])
    done = benchmark.pedantic(project.cli, ("denoise", "in.npy", "out.npy"))
    assert done.returncode == 0, done.stderr
