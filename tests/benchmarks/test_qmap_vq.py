"""`qmap-vq` on one thread, beside the `bm3d` package and scikit-image's non-local means."""

import numba
import pytest

from denoisebench_plugins.denoisers.nl_means import nl_means
from denoisebench_plugins.denoisers.qmap_vq import QmapVq
from tests.benchmarks.test_image_denoisers import measure
from tests.plugins.support.imaging.pictures import photograph


@pytest.fixture(autouse=True)
def _one_thread(monkeypatch):
    monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", 1)


@pytest.mark.parametrize("side", [256, 512])
@pytest.mark.parametrize(("name", "preset"), [("qmap-vq", "best"), ("qmap-vq (fast)", "fast")])
def test_qmap_vq(benchmark, name, preset, side):
    measure(benchmark, name, QmapVq(preset=preset), side)


def test_the_bm3d_package(benchmark):
    pytest.importorskip("bm3d")
    from denoisebench_plugins.denoisers.bm3d_reference import bm3d_reference

    benchmark.extra_info.update(peer="PyPI bm3d", must=8, aim=20)
    measure(benchmark, "qmap-vq", bm3d_reference, 256, rounds=2)


def test_non_local_means(benchmark):
    benchmark.extra_info.update(peer="scikit-image denoise_nl_means", must=1)
    measure(benchmark, "qmap-vq (fast)", nl_means, 256)


def test_training(benchmark):
    benchmark.group = "qmap-vq (fast), learning from one 512×512 image"
    benchmark.pedantic(QmapVq(preset="fast").fit, ([photograph("ascent")],), rounds=2)
