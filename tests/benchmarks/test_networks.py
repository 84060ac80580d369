"""`dncnn` and `ffdnet` on one thread, beside the same weights in PyTorch."""

from functools import partial

import pytest

from denoisebench_plugins.denoisers import dncnn, ffdnet
from tests.benchmarks.inputs import SIGMA, camera, draws
from tests.benchmarks.timing import Job, compare, measure

NETWORKS = {"dncnn": (dncnn, dncnn.Dncnn), "ffdnet": (ffdnet, ffdnet.Ffdnet)}

pytestmark = [
    pytest.mark.usefixtures("data_folder", "one_thread"),
    pytest.mark.parametrize("name", NETWORKS),
    pytest.mark.parametrize("side", [256, 512]),
]


def test_alone(benchmark, name, side):
    function = partial(NETWORKS[name][1](), sigma=SIGMA)
    measure(benchmark, f"images, {side}×{side}", function, draws(camera(side)))


def test_beside_pytorch(benchmark, monkeypatch, name, side):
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
    ours = partial(network(), sigma=SIGMA)
    monkeypatch.setattr(module, "Convolutions", convolutions)
    theirs = partial(network(), sigma=SIGMA)
    job = Job(f"{name}, {side}×{side}", ours, must=2, aim=2.5)
    compare(benchmark, [job], "PyTorch", theirs, draws(camera(side)), rounds=3)
