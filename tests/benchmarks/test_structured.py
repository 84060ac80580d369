"""Timings of the sources, posterior means and denoisers for structured processes."""

from functools import partial

import numpy as np
import pytest

from denoisebench_plugins.denoisers.potts import potts
from denoisebench_plugins.denoisers.qmap_learned import QmapLearned
from denoisebench_plugins.denoisers.qmap_markov import qmap_markov
from denoisebench_plugins.denoisers.qmap_scalar import qmap_scalar
from denoisebench_plugins.models.structured.information_dimension import information_dimension
from denoisebench_plugins.sources.iid import iid
from denoisebench_plugins.sources.markov import markov
from tests.benchmarks.timing import Job, compare, measure
from tests.plugins.structured import observe, tent

MODELS = {
    "Example 1": iid().model,
    "normal and an atom": iid(density="norm").model,
    "Example 2": markov().model,
    "tent map": markov(maps=[tent]).model,
}


def time_on(benchmark, group, function, model, length, sigma):
    signals = [observe(model, length, sigma, seed)[1] for seed in range(3)]
    measure(benchmark, f"{group}, {length:,} samples", function, signals)


@pytest.mark.parametrize(("length", "count"), [(1000, 500), (1_000_000, 3)])
@pytest.mark.parametrize("rate", [0.05, 0.0005])
def test_potts(benchmark, rate, length, count):
    detector = pytest.importorskip("skchange.detectors").FPOP(penalty=0.15)
    signals = [observe(markov(q0=rate).model, length, 0.1, seed)[1] for seed in range(count)]
    ours = partial(potts, sigma=0.1, penalty=0.15)
    job = Job(f"Potts, jump rate {rate}, {length:,} samples", ours, must=2, aim=4)
    compare(benchmark, [job], "skchange FPOP", lambda y: detector.fit_predict(y[:, None]), signals)


@pytest.mark.parametrize("length", [1000, 10_000_000])
def test_potts_with_auto_penalty(benchmark, length):
    solve = partial(potts, sigma=0.1)
    time_on(benchmark, "Potts, auto penalty", solve, MODELS["Example 2"], length, 0.1)


@pytest.mark.parametrize("length", [1000, 1_000_000])
@pytest.mark.parametrize("bits", [None, 16])
def test_qmap_scalar(benchmark, bits, length):
    model = MODELS["Example 1"]
    solve = partial(qmap_scalar, sigma=1e-3, model=model, bits=bits)
    time_on(benchmark, f"qmap-scalar, {bits or 'unlimited'} bits", solve, model, length, 1e-3)


@pytest.mark.parametrize("length", [200, 10_000])
def test_qmap_markov(benchmark, length):
    model = MODELS["Example 2"]
    solve = partial(qmap_markov, sigma=1e-3, model=model, bits=16, penalty="theorem")
    time_on(benchmark, "qmap-markov, 16 bits", solve, model, length, 1e-3)


@pytest.mark.parametrize("length", [1000, 100_000])
@pytest.mark.parametrize("block", [1, 2, 3])
def test_qmap_learned(benchmark, block, length):
    model, denoiser = MODELS["Example 2"], QmapLearned(block=block)
    denoiser.fit([model.draw(np.random.default_rng(9), 1_000_000)])
    solve = partial(denoiser, sigma=0.01)
    time_on(benchmark, f"qmap-learned, blocks of {block}", solve, model, length, 0.01)


@pytest.mark.parametrize("length", [1000, 1_000_000])
def test_learning(benchmark, length):
    def learn(x):
        QmapLearned(block=3, bits=12).fit([x])

    time_on(benchmark, "qmap-learned, training", learn, MODELS["Example 2"], length, 0)


@pytest.mark.parametrize("length", [200, 20_000])
@pytest.mark.parametrize("name", MODELS)
def test_posterior_mean(benchmark, name, length):
    solve = partial(MODELS[name].posterior_mean, sigma=1e-3)
    time_on(benchmark, f"mmse, {name}", solve, MODELS[name], length, 1e-3)


@pytest.mark.parametrize("length", [1000, 1_000_000])
@pytest.mark.parametrize("name", MODELS)
def test_drawing(benchmark, name, length):
    benchmark.group = f"drawing, {name}, {length:,} samples"
    benchmark.pedantic(MODELS[name].draw, (np.random.default_rng(0), length), rounds=3)


@pytest.mark.parametrize("length", [10_000, 1_000_000])
def test_information_dimension(benchmark, length):
    estimate = partial(information_dimension, memory=1)
    time_on(benchmark, "information dimension", estimate, MODELS["Example 2"], length, 0)
