"""The sparse-process sources and denoisers, beside their peers."""

from functools import partial

import numpy as np
import pytest
from scipy import stats
from scipy.linalg import solveh_banded
from skimage import data
from skimage.restoration import denoise_tv_chambolle

from denoisebench_plugins.denoisers.lmmse import lmmse
from denoisebench_plugins.denoisers.log import log
from denoisebench_plugins.denoisers.tv import tv
from denoisebench_plugins.models.sparse.stable import stable_density
from denoisebench_plugins.sources.alpha_stable import alpha_stable
from denoisebench_plugins.sources.gaussian import gaussian
from denoisebench_plugins.sources.impulsive_poisson import impulsive_poisson
from denoisebench_plugins.sources.levy import levy
from tests.benchmarks.timing import Job, compare, measure
from tests.plugins.models.sparse.dense_sampler import dense_posterior_mean

both_lengths = pytest.mark.parametrize("length", [10_000, 1_000_000])


def noisy(source, sigma, *, draws=8):
    rng = np.random.default_rng(0)
    return [rng.normal(source.draw(rng), sigma) for _ in range(draws)]


@both_lengths
def test_tv_on_noisy_steps(benchmark, length):
    peer = pytest.importorskip("TVDCondat2013")
    inputs = noisy(impulsive_poisson(rate=0.05, length=length), 0.1, draws=4_000_000 // length)
    ours = partial(tv, sigma=0.1, tau=0.4)
    job = Job(f"Exact 1-D TV, noisy steps, {length:,} samples", ours, must=1, aim=2)
    compare(benchmark, [job], "tvdcondat2013", lambda y: peer.tvd_2013(y, 0.2), inputs)


@both_lengths
def test_tv_on_a_ramp(benchmark, length):
    peer = pytest.importorskip("condat_tv")
    inputs = [np.linspace(0, height, length) for height in (1, 2, 3, 4)]
    ours = partial(tv, sigma=0.1, tau=0.4)
    job = Job(f"Exact 1-D TV, smooth ramp, {length:,} samples", ours, aim=1)
    compare(benchmark, [job], "condat-tv", lambda y: peer.tv_denoise(y, 0.2), inputs)


@pytest.mark.parametrize("side", [128, 256])
def test_tv_on_an_image(benchmark, side):
    job = Job(f"2-D TV, {side}×{side}", partial(tv, sigma=0.1, tau=0.14))
    # It needs about this many steps to come as near the minimiser as ours does.
    theirs = partial(denoise_tv_chambolle, weight=0.07, eps=0, max_num_iter=600)
    rng, clean = np.random.default_rng(0), data.camera()[:: 512 // side, :: 512 // side] / 255
    inputs = [rng.normal(clean, 0.1) for _ in range(3)]
    peer = "scikit-image denoise_tv_chambolle, to equal accuracy"
    compare(benchmark, [job], peer, theirs, inputs, rounds=3)


@both_lengths
def test_lmmse(benchmark, length):
    job = Job(f"LMMSE, {length:,} samples", partial(lmmse, sigma=1, tau=2), must=2, aim=4)
    bands = np.array([np.full(length, -2.0), np.full(length, 5.0)])
    bands[1, [0, -1]] = 3
    theirs = partial(solveh_banded, bands, check_finite=False)
    inputs = noisy(gaussian(length=length), 1)
    compare(benchmark, [job], "scipy.linalg.solveh_banded", theirs, inputs)


def fft_message_passing(y, sigma, exponent):
    """Forward-backward on one grid of 2,048 states, convolving by FFT."""
    grid = np.linspace(y.min() - 8, y.max() + 8, 2048)
    spectrum = np.exp(exponent(2 * np.pi * np.fft.rfftfreq(4096, grid[1] - grid[0])))
    likelihoods = np.exp(-(((y[:, None] - grid) / sigma) ** 2) / 2)

    def messages(rows):
        out = np.ones(rows.shape)
        for k in range(1, len(rows)):
            message = out[k - 1] * rows[k - 1]
            out[k] = np.fft.irfft(np.fft.rfft(message / message.sum(), 4096) * spectrum)[:2048]
        return out

    posterior = messages(likelihoods) * likelihoods * messages(likelihoods[::-1])[::-1]
    return posterior @ grid / posterior.sum(axis=1)


@pytest.mark.parametrize("length", [200, 2000])
def test_mmse(benchmark, length):
    source = impulsive_poisson(length=length)
    inputs = noisy(source, 1)
    ours = partial(source.model.posterior_mean, sigma=1.0)
    theirs = partial(fft_message_passing, sigma=1.0, exponent=source.model.exponent)
    np.testing.assert_allclose(theirs(inputs[0]), ours(inputs[0]), atol=1e-3)
    job = Job(f"MMSE message passing, {length:,} samples", ours, must=15, aim=50)
    compare(benchmark, [job], "a NumPy FFT loop on 2,048 states", theirs, inputs)


@pytest.mark.parametrize("length", [200, 5000])
@pytest.mark.parametrize("q0", [1, 0.1])
@pytest.mark.parametrize("density", ["uniform", "laplace", "cauchy"])
def test_mmse_of_levy(benchmark, density, q0, length):
    source = levy(density=density, q0=q0, length=length)
    solve = partial(source.model.posterior_mean, sigma=0.3)
    measure(benchmark, f"`mmse` of `levy`, {length:,} samples", solve, noisy(source, 0.3))


@pytest.mark.parametrize("size", [1000, 100_000])
@pytest.mark.filterwarnings("ignore:Density calculations experimental")
def test_stable_density(benchmark, monkeypatch, size):
    monkeypatch.setattr(stats.levy_stable, "pdf_default_method", "fft-simpson")
    x = np.linspace(-20, 20, size)
    # A new α in each call, so that building our table is timed too.
    alphas = np.linspace(1.5, 1.6, 10_000) + size * 1e-12
    job = Job(
        f"Stable density, {size:,} points", lambda a: stable_density(x, alpha=a), must=2, aim=10
    )
    theirs = partial(stats.levy_stable.pdf, x, beta=0)
    compare(benchmark, [job], "scipy.stats.levy_stable, fft-simpson", theirs, alphas, rounds=3)


@pytest.mark.parametrize("denoiser", [tv, log])
@pytest.mark.parametrize("operator", [(0, 1), (0, 0, 1)], ids=["D", "D2"])
@pytest.mark.parametrize("length", [200, 100_000])
def test_penalties_on_cauchy_increments(benchmark, denoiser, operator, length):
    inputs = noisy(alpha_stable(operator=operator, length=length), 1, draws=3)
    function = partial(denoiser, sigma=1, tau=2, operator=operator)
    group = f"{denoiser.__name__}, order {len(operator) - 1}, {length:,} samples"
    measure(benchmark, group, function, inputs)


@pytest.mark.parametrize("source", [gaussian, impulsive_poisson, alpha_stable])
@pytest.mark.parametrize("length", [200, 1_000_000])
def test_drawing(benchmark, source, length):
    group = f"Drawing {length:,} samples of {source.__name__}"
    measure(benchmark, group, source(length=length).draw, [np.random.default_rng(0)], rounds=5)


@pytest.mark.parametrize("side", ["ours", "peer"])
def test_sampled_mmse(benchmark, side):
    """The time to a Monte Carlo error of 0.005 · 0.18 σ² a sample, which is 0.5% of the MSE.

    That error is measured between two seeds, and falls as one over the time.
    """
    source, sigma, rng = (
        impulsive_poisson(rate=0.1, operator=(0, 0, 1)),
        0.1**0.5,
        np.random.default_rng(0),
    )
    solve = lambda y: source.model.sampled_mean(y, sigma, rng).estimate  # noqa: E731
    if side == "peer":
        benchmark.extra_info.update(peer="a dense reversible-jump sampler", must=20, aim=100)
        solve = partial(dense_posterior_mean, sigma=sigma, order=2, rate=0.1, moves=60_000, rng=rng)
    inputs, estimates = noisy(source, sigma), []
    job = "`mmse` under D², 200 samples, to equal accuracy"
    measure(benchmark, job, lambda y: estimates.append(solve(y)), inputs, rounds=16)
    error = np.mean(np.subtract(estimates[1:9], estimates[9:]) ** 2) / 2 / sigma**2
    benchmark.extra_info["seconds"] = benchmark.stats.stats.mean * error / (0.005 * 0.18)


@pytest.mark.parametrize("length", [200, 2_000, 20_000])
def test_sampled_mmse_by_length(benchmark, length):
    source = impulsive_poisson(rate=0.1, operator=(0, 0, 1), length=length)
    solve = partial(source.model.posterior_mean, sigma=0.1**0.5)
    measure(benchmark, "`mmse` under D², by length", solve, noisy(source, 0.1**0.5), rounds=2)
