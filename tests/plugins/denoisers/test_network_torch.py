"""`network` on PyTorch's files, and that none of them gets to run code as it loads."""

import io
import json
import os
import zipfile
from collections import OrderedDict

import numpy as np
import pytest

import denoisebench
from denoisebench import InputError, Unavailable
from denoisebench_plugins.sources.standard_sets import set12

torch = pytest.importorskip("torch")
nn = torch.nn

Y = np.random.default_rng(0).random((10, 14))


class Net(nn.Module):
    def __init__(self, width=4):
        super().__init__()
        self.body = nn.Sequential(nn.Conv2d(1, width, 3, padding=1), nn.BatchNorm2d(width))

    def forward(self, x, sigma):
        return self.body(x).mean(1, keepdim=True) * sigma


class MakesFolder:
    """Leaves a trace if it is unpickled."""

    def __init__(self, path):
        self.path = str(path)

    def __reduce__(self):
        return os.mkdir, (self.path,)


@pytest.fixture(scope="module")
def net():
    torch.manual_seed(0)
    return Net(width=2).eval()


@pytest.fixture(scope="module")
def inputs():
    return torch.tensor(Y, dtype=torch.float32)[None, None], torch.full((1, 1, 1, 1), 0.1)


@pytest.fixture(scope="module")
def program(net, inputs):
    any_size = dict.fromkeys((2, 3), torch.export.Dim.AUTO)
    example = torch.rand(1, 1, 6, 8), inputs[1]
    exported = torch.export.export(net, example, dynamic_shapes=[any_size, None])
    torch.export.save(exported, saved := io.BytesIO())
    return saved


def denoise(weights, **params):
    return denoisebench.denoise("network", Y, 0.1, weights=weights, sigma_input="scalar", **params)


def assert_computes(estimate, net, inputs):
    np.testing.assert_allclose(estimate, net(*inputs).detach()[0, 0].numpy(), atol=1e-6)


def rewritten(program, path, change):
    with zipfile.ZipFile(program) as old, zipfile.ZipFile(path, "w") as new:
        for name in old.namelist():
            new.writestr(name, change(name, old.read(name)))
    return path


def pickled(value):
    torch.save(value, file := io.BytesIO())
    return file.getvalue()


def test_a_program_runs_and_its_example_inputs_are_never_unpickled(program, net, inputs, tmp_path):
    payload = pickled(MakesFolder(trace := tmp_path / "trace"))
    path = rewritten(
        program, tmp_path / "a.pt", lambda n, old: payload if "sample_in" in n else old
    )
    assert_computes(denoise(path), net, inputs)
    assert not trace.exists()


def test_a_program_with_a_pickled_weight_is_refused(program, tmp_path):
    def change(name, old):
        if name.endswith("weights_config.json"):
            listed = json.loads(old)
            listed["config"]["body.0.weight"]["use_pickle"] = True
            return json.dumps(listed)
        return pickled(MakesFolder(tmp_path / "trace")) if name.endswith("weight_0") else old

    with pytest.raises(InputError, match="is a pickled object"):
        denoise(rewritten(program, tmp_path / "a.pt2", change))
    assert not (tmp_path / "trace").exists()


def test_a_program_in_training_mode_is_refused(inputs, tmp_path):
    torch.export.save(torch.export.export(Net(), inputs), path := tmp_path / "a.pt2")
    with pytest.raises(InputError, match=r"call model\.eval"):
        denoise(path)


@pytest.mark.parametrize(
    ("wrap", "params"),
    [
        (lambda state: state, {}),
        (lambda state: {f"module.{name}": value for name, value in state.items()}, {}),
        (lambda state: {"epoch": 3, "state_dict": state, "optimizer": {"lr": 0.1}}, {}),
        (lambda state: {"params": Net(2).state_dict(), "params_ema": state}, {"key": "params_ema"}),
    ],
)
def test_a_class_takes_a_state_dict_as_people_save_it(net, inputs, tmp_path, wrap, params):
    torch.save(wrap(net.state_dict()), path := tmp_path / "a.pth")
    assert_computes(denoise(path, architecture=Net, arguments={"width": 2}, **params), net, inputs)


def test_a_class_takes_safetensors(net, inputs, tmp_path):
    path = tmp_path / "a.safetensors"
    pytest.importorskip("safetensors.torch").save_file(net.state_dict(), path)
    assert_computes(denoise(path, architecture=Net, arguments={"width": 2}), net, inputs)


def test_a_plugin_may_return_a_tensor_of_a_type_that_numpy_lacks():
    def halved(y, sigma):
        return torch.tensor(y, dtype=torch.bfloat16, requires_grad=True)

    np.testing.assert_allclose(denoisebench.denoise(halved, Y, 0.1), Y, rtol=2**-8)


def test_mistakes_are_named(net, tmp_path):
    state, path = net.state_dict(), tmp_path / "a.pth"
    for stored, params, message in [
        (state, {}, "name its class as `architecture`"),
        (state, {"architecture": Net}, "does not fit; check `arguments`"),
        (state, {"architecture": dict}, "gave a dict"),
        ({"a": state, "b": state}, {"architecture": Net}, "set `key` to one of .*: a, b"),
        ([1], {"architecture": Net}, "holds no state dict"),
        (MakesFolder(tmp_path / "trace"), {"architecture": Net}, "would run code"),
    ]:
        torch.save(stored, path)
        with pytest.raises(InputError, match=message):
            denoise(path, **params)
    assert not (tmp_path / "trace").exists()
    with pytest.raises(Unavailable, match="no device cuda:99"):
        denoise(path, architecture=Net, device="cuda:99")


def test_a_published_state_dict_gives_what_dncnn_does(data_folder):
    def build():
        widths = zip([1, *[64] * 16], [*[64] * 16, 1], strict=True)
        layers = [part for each in widths for part in (nn.Conv2d(*each, 3, padding=1), nn.ReLU())]
        return nn.Sequential(OrderedDict(model=nn.Sequential(*layers[:-1])))

    if not (weights := data_folder / "kair/dncnn_25.pth").exists():
        pytest.skip("DENOISEBENCH_DATA lacks KAIR's weights")
    clean = set12(items=["house"]).load("house")[100:148, 100:148]
    y = clean + np.random.default_rng(0).normal(0, 25 / 255, clean.shape)
    params = {"weights": weights, "architecture": build, "output": "noise"}
    estimate = denoisebench.denoise("network", y, 25 / 255, **params)
    np.testing.assert_allclose(estimate, denoisebench.denoise("dncnn", y, 25 / 255), atol=1e-4)
