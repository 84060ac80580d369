"""DnCNN and FFDNet: against a plain twin on weights made here, and with the authors' weights."""

from itertools import pairwise
from unittest.mock import Mock

import h5py
import numpy as np
import pytest
from scipy.ndimage import correlate

import denoisebench
from denoisebench import InputError, NoiseModel
from denoisebench.suite.load import load_suite
from denoisebench_plugins.denoisers import dncnn, ffdnet
from denoisebench_plugins.sources.standard_sets import mcmaster, set12
from denoisebench_plugins.support.networks import convolutions
from denoisebench_plugins.support.networks.faint import without_harm


def write_model(path, *widths):
    """Random layers, in a file as MATLAB writes one."""
    rng, layers, links = np.random.default_rng(list(path.name.encode())), [], []
    with h5py.File(path, "w") as file:
        for n, (given, made) in enumerate(pairwise(widths)):
            kernel, bias = rng.normal(0, 0.2, (made, given, 3, 3)), rng.normal(0, 0.1, made)
            layers.append((kernel, bias))
            stored = {"kernel": kernel.swapaxes(2, 3)[0 if made == 1 else ...], "bias": bias[None]}
            refs = [
                file.create_dataset(f"{k}{n}", data=v, dtype="f").ref for k, v in stored.items()
            ]
            for kind in ("conv", "relu"):
                file[f"{kind}{n}/type"] = np.array([[ord(c)] for c in kind], "<u2")
                links.append([file[f"{kind}{n}"].ref])
            file.create_dataset(f"conv{n}/weights", data=[refs], dtype=h5py.ref_dtype)
        file.create_dataset("net/layers", data=links[:-1], dtype=h5py.ref_dtype)
    return layers


def convolve(layers, planes):
    for n, (kernel, bias) in enumerate(layers):
        planes = np.maximum(planes, 0) if n else planes
        planes = [
            b + sum(correlate(p, k, mode="constant") for p, k in zip(planes, ks, strict=True))
            for ks, b in zip(kernel, bias, strict=True)
        ]
    return np.array(planes)


@pytest.mark.parametrize("seed", range(6))
def test_any_stack_of_layers_is_its_plain_twin_on_any_number_of_threads(monkeypatch, seed):
    rng = np.random.default_rng(seed)
    widths, shape = rng.integers(1, 36, rng.integers(2, 6)), rng.integers(1, 40, 2)
    layers = [
        convolutions.Layer(rng.normal(0, 0.1, (made, given, 3, 3)), rng.normal(0, 0.1, made))
        for given, made in pairwise(widths)
    ]
    planes, outputs = rng.random((widths[0], *shape), np.float32), []
    for threads in (1, 3):
        monkeypatch.setattr(convolutions, "numba", Mock(config=Mock(NUMBA_NUM_THREADS=threads)))
        outputs.append(convolutions.Convolutions(layers)(planes))
    np.testing.assert_array_equal(*outputs)
    np.testing.assert_allclose(outputs[0], convolve(layers, planes), atol=1e-4)


@pytest.fixture(params=[512, 6], ids=["whole", "tiled"])
def tile(request, monkeypatch):
    monkeypatch.setattr(convolutions, "TILE", request.param)


@pytest.mark.parametrize("shape", [(23, 30), (26, 17, 3), (1, 1)])
def test_ffdnet_is_its_plain_twin(tmp_path, monkeypatch, tile, shape):
    y, colours = np.random.default_rng(0).random(shape), 3 if len(shape) == 3 else 1
    layers = write_model(file := tmp_path / "model.mat", 4 * colours + 1, 16, 16, 4 * colours)
    monkeypatch.setattr(ffdnet, "weights", lambda: {"gray": file, "colour": file})
    even = np.pad(np.atleast_3d(y), [(0, shape[0] % 2), (0, shape[1] % 2), (0, 0)], mode="edge")
    parts = [np.s_[i::2, j::2, c] for c in range(colours) for j in (0, 1) for i in (0, 1)]
    planes = [*(even[part] for part in parts), np.full_like(even[parts[0]], 0.1)]
    for part, plane in zip(parts, convolve(layers, planes), strict=True):
        even[part] = plane
    expected = even[: shape[0], : shape[1]].reshape(shape) if y.size > 1 else y
    np.testing.assert_allclose(ffdnet.Ffdnet()(y, 0.1), expected, atol=1e-4)


@pytest.mark.parametrize(
    ("shape", "level", "variant", "model"),
    [
        ((23, 30), 25, "published", "gray 25"),
        ((23, 30), 20, "published", "gray"),
        ((23, 30), 25, "blind", "gray"),
        ((26, 17, 3), 25, "published", "colour"),
    ],
)
def test_dncnn_is_its_plain_twin(tmp_path, monkeypatch, tile, shape, level, variant, model):
    files = {name: tmp_path / name for name in ("gray", "gray 25", "colour")}
    colours = {"gray": 1, "gray 25": 1, "colour": 3}
    layers = {name: write_model(files[name], n, 16, 16, n) for name, n in colours.items()}
    monkeypatch.setattr(dncnn, "weights", lambda: files)
    y = np.random.default_rng(0).random(shape)
    noise = np.dstack(list(convolve(layers[model], np.atleast_3d(y).transpose(2, 0, 1))))
    estimate = dncnn.Dncnn(variant=variant)(y, level / 255)
    np.testing.assert_allclose(estimate, y - noise.reshape(shape), atol=1e-4)


def test_missing_weights_are_found_out_before_any_case(project):
    with pytest.raises(InputError, match=r"ffdnet lacks .*FFDNet_gray\.mat"):
        load_suite(project.suite("ffdnet"))
    suite = load_suite(project.suite("identity", {"use": "dncnn", "optional": True}))
    assert [label for _, label, _ in suite.left_out] == ["dncnn"]


def psnr(clean, estimate):
    return -10 * np.log10(np.mean((clean - estimate.clip(0, 1)) ** 2))


@pytest.mark.parametrize(
    ("name", "items", "published", "tolerance"),
    [("dncnn", ["cameraman"], 30.18, 0.15), ("ffdnet", None, 30.43, 0.05)],
)
def test_set12_scores_as_in_the_papers(data_folder, name, items, published, tolerance):
    images, rng, scores = set12(items=items), np.random.default_rng(0), []
    for clean in map(images.load, images.names):
        estimate = denoisebench.denoise(name, rng.normal(clean, 25 / 255), 25 / 255)
        scores.append(psnr(clean, estimate))
    assert np.mean(scores) == pytest.approx(published, abs=tolerance)


@pytest.mark.parametrize("name", ["dncnn", "ffdnet"])
def test_it_helps_blind_stabilised_and_outside_its_training(data_folder, name):
    clean, rng = mcmaster(items=[4]).load("4")[200:264, 200:264], np.random.default_rng(0)
    white = rng.normal(0, 1, clean.shape)
    photons = {"noise": NoiseModel(0.13, photon=1 / 30), "stabilise": True}
    for scale, y, told in [
        (1, clean + white * 0.5, {"sigma": 0.5}),
        (255, 255 * clean + 25 * white, {"sigma": 25}),
        (1, clean + white * 0.1, {}),
        (1, rng.poisson(30 * clean) / 30, photons),
    ]:
        ours, rival = (denoisebench.denoise(use, y, **told) / scale for use in (name, "wavelet"))
        assert psnr(clean, ours) > max(psnr(clean, rival), psnr(clean, y / scale)), told


@pytest.mark.parametrize(
    ("level", "fault", "share"), [(1, 0.2, 1), (1, 2, 0.5 / 4.25), (8, 2, 0.5 / 4.25), (15, 2, 1)]
)
def test_only_a_harmful_step_under_faint_noise_is_cut_to_its_best_share(level, fault, share):
    """This network halves the noise on a black image, and adds an error of `fault` times σ."""
    sigma = level / 255
    y = np.random.default_rng(1).normal(0, sigma, (200, 200))
    estimate = without_harm(lambda z, _: z / 2 + fault * sigma, y, sigma)
    np.testing.assert_allclose(y - estimate, share * (y / 2 - fault * sigma), rtol=0.02)


@pytest.mark.parametrize("name", ["dncnn", "ffdnet"])
def test_faint_noise_is_not_made_worse(data_folder, name):
    clean = mcmaster(items=[1]).load("1")[100:164, 100:164]
    y = np.random.default_rng(0).normal(clean, 1 / 255)
    assert psnr(clean, denoisebench.denoise(name, y, 1 / 255)) > psnr(clean, y) - 0.02
