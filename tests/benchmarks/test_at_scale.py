"""Large images, and Table I from the command line with and without compilation."""

import os
import time
import tracemalloc

import numpy as np
import pytest

import denoisebench
from tests.plugins.support.imaging.pictures import photograph, with_noise

SIGMA = 25 / 255
learned_and_not = pytest.mark.parametrize("name", ["bm3d", "qmap-patch", "qmap-vq"])


def time_image(benchmark, name, rows, columns):
    """On a mosaic of that many 512×512 photographs."""
    y = with_noise(np.tile(photograph("camera"), (rows, columns)), SIGMA, 0)
    denoisebench.denoise(name, y[:600, :600], SIGMA)
    benchmark.pedantic(denoisebench.denoise, (name, y, SIGMA))
    return y


@learned_and_not
def test_25_megapixels(benchmark, name):
    benchmark.group = "25 megapixels, on all cores"
    tracemalloc.start()
    y = time_image(benchmark, name, 8, 12)
    benchmark.extra_info["peak_mb_beyond_input_and_output"] = (
        tracemalloc.get_traced_memory()[1] - 2 * y.nbytes
    ) // 10**6
    tracemalloc.stop()


@pytest.mark.usefixtures("data_folder")
@pytest.mark.parametrize("side", ["ours", "peer"])
@pytest.mark.parametrize("compiled", [True, False], ids=["compiled", "first run"])
def test_table1(benchmark, project, monkeypatch, side, compiled):
    """The peer denoises one input of each size, and its time is scaled to the suite's inputs."""
    benchmark.group = f"`run table1`, {'kernels compiled' if compiled else 'with compilation'}"
    if side == "ours":
        kernels = {} if compiled else {"NUMBA_CACHE_DIR": str(project.folder)}
        command = "run", "table1", "--no-cache"
        done = benchmark.pedantic(project.cli, command, {"env": os.environ | kernels})
        assert done.returncode == 0
        return
    pytest.importorskip("bm3d")
    targets = {"must": 4} if compiled else {"aim": 1}
    benchmark.extra_info.update(peer="PyPI bm3d alone, on all cores", **targets)
    inputs = list(denoisebench.noisy_inputs("table1"))
    seconds = {}

    def one_of_each_size():
        for shape, case in {case.noisy.shape: case for case in inputs}.items():
            start = time.perf_counter()
            denoisebench.denoise("bm3d-reference", case.noisy, case.sigma)
            seconds[shape] = time.perf_counter() - start

    benchmark.pedantic(one_of_each_size, warmup_rounds=1)
    benchmark.extra_info["seconds"] = sum(seconds[case.noisy.shape] for case in inputs)
