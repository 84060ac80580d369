"""`dncnn` and `ffdnet` on one thread, beside the same weights in PyTorch, and `bm3d`."""

from functools import partial

import numba
import pytest

from denoisebench_plugins.denoisers import dncnn, ffdnet
from tests.benchmarks.test_image_denoisers import measure

NETWORKS = {"dncnn": (dncnn, dncnn.Dncnn), "ffdnet": (ffdnet, ffdnet.Ffdnet)}

pytestmark = [pytest.mark.usefixtures("data_folder"), pytest.mark.parametrize("name", NETWORKS)]


@pytest.fixture(autouse=True)
def _one_thread(monkeypatch):
    monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", 1)


@pytest.mark.parametrize("side", [256, 512])
def test_ours(benchmark, name, side):
    measure(benchmark, name, NETWORKS[name][1](), side)


def test_the_bm3d_package(benchmark, name):
    pytest.importorskip("bm3d")
    from denoisebench_plugins.denoisers.bm3d_reference import bm3d_reference

    benchmark.extra_info.update(peer="PyPI bm3d")
    measure(benchmark, name, bm3d_reference, 256, rounds=2)


@pytest.mark.parametrize("side", [256, 512])
def test_in_pytorch(benchmark, monkeypatch, name, side):
    torch = pytest.importorskip("torch")
    torch.set_num_threads(1)

    @torch.inference_mode()
    def run(layers, planes):
        x = torch.tensor(planes)[None]
        for n, (kernel, bias) in enumerate(layers):
            x = torch.nn.functional.conv2d(x.relu_() if n else x, kernel, bias, padding=1)
        return x[0].numpy()

    def convolutions(layers, stride=1):
        return partial(run, [[torch.tensor(part.copy()) for part in layer] for layer in layers])

    module, network = NETWORKS[name]
    monkeypatch.setattr(module, "Convolutions", convolutions)
    benchmark.extra_info.update(peer="PyTorch", must=2, aim=2.5)
    measure(benchmark, name, network(), side)
