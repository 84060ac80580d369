"""The image denoisers under white noise: on one thread, and on two."""

import time
from functools import partial

import numba
import pytest

from denoisebench import denoise
from denoisebench_plugins.denoisers.qmap_patch import QmapPatch
from denoisebench_plugins.denoisers.qmap_vq import QmapVq
from denoisebench_plugins.sources.samples import samples
from tests.benchmarks.inputs import SIGMA, camera, clean, draws
from tests.benchmarks.timing import Job, compare, measure
from tests.plugins.support.imaging.pictures import photograph

pytestmark = pytest.mark.usefixtures("one_thread")


@pytest.mark.parametrize("side", [256, 512])
@pytest.mark.parametrize("preset", ["best", "fast"])
@pytest.mark.parametrize("name", ["bm3d", "qmap-vq"])
def test_presets(benchmark, name, preset, side):
    function = partial(denoise, name, sigma=SIGMA, preset=preset)
    measure(benchmark, f"images, {side}×{side}", function, draws(camera(side)))


@pytest.mark.parametrize("side", [256, 512])
@pytest.mark.parametrize("name", ["qmap-patch", "hard-threshold", "nl-means"])
def test_other_denoisers(benchmark, name, side):
    function = partial(denoise, name, sigma=SIGMA)
    measure(benchmark, f"images, {side}×{side}", function, draws(camera(side)))


def test_beside_non_local_means(benchmark):
    job = Job("qmap-vq (fast), 256×256", partial(QmapVq(preset="fast"), sigma=SIGMA), must=1)
    theirs = partial(denoise, "nl-means", sigma=SIGMA)
    compare(benchmark, [job], "scikit-image denoise_nl_means", theirs, draws(camera(256)))


@pytest.mark.parametrize("name", ["bm3d", "qmap-patch", "qmap-vq"])
def test_two_threads_beside_one(benchmark, name):
    """By wall time, so it needs two idle cores."""

    def on_threads(threads, y):
        numba.config.NUMBA_NUM_THREADS = threads  # `one_thread` puts it back.
        denoise(name, y, SIGMA)

    job = Job(f"{name}, 3 megapixels on two threads", partial(on_threads, 2), must=1.7)
    inputs = draws(clean((1500, 2000)), 1)
    compare(benchmark, [job], "one thread", partial(on_threads, 1), inputs, clock=time.perf_counter)


def test_learning_the_patch_prior(benchmark):
    benchmark.group = "qmap-patch, learning the default prior"
    data = samples(split="train")
    benchmark.pedantic(QmapPatch().fit, ([data.load(name) for name in data.names],), rounds=2)


def test_training_qmap_vq(benchmark):
    benchmark.group = "qmap-vq (fast), learning from one 512×512 image"
    benchmark.pedantic(QmapVq(preset="fast").fit, ([photograph("ascent")],), rounds=2)
