"""The denoiser with its shipped model, and models that users train."""

import pickle

import numpy as np
import pytest

import denoisebench
from denoisebench import InputError
from denoisebench_plugins.denoisers.bm3d import bm3d
from denoisebench_plugins.denoisers.nl_means import nl_means
from denoisebench_plugins.denoisers.qmap_vq import QmapVq, model
from tests.plugins.support.imaging.pictures import photograph, psnr, with_noise


@pytest.fixture(scope="module")
def clean():
    return photograph("camera").reshape(256, 2, 256, 2).mean(axis=(1, 3))


def score(denoiser, clean, sigma):
    return psnr(clean, denoiser(with_noise(clean, sigma), sigma))


@pytest.mark.parametrize("sigma255", [5, 25, 75])
def test_each_preset_beats_its_rival(clean, sigma255):
    best, block_matching, fast, means = (
        score(denoiser, clean, sigma255 / 255)
        for denoiser in (QmapVq(), bm3d, QmapVq(preset="fast"), nl_means)
    )
    assert best > max(block_matching, fast) + 0.1
    assert fast > means + 0.3


@pytest.mark.parametrize("preset", ["fast", "best"])
@pytest.mark.parametrize("sigma255", [0.001, 0.05, 0.5, 2, 200])
def test_it_does_no_harm_at_levels_that_it_never_learned(preset, sigma255):
    clean, sigma = photograph("astronaut")[60:188, 170:298], sigma255 / 255
    assert score(QmapVq(preset=preset), clean, sigma) > score(lambda y, _: y, clean, sigma) - 0.1


def test_strength_scales_sigma(clean):
    y = with_noise(clean[:40, :40], 0.1)
    stronger = denoisebench.denoise("qmap-vq", y, sigma=0.1, preset="fast", strength=2)
    assert np.array_equal(stronger, QmapVq(preset="fast")(y, 0.2))


def test_the_shipped_model_is_small():
    assert model.SHIPPED.stat().st_size <= 5_000_000


def test_fitting_learns_what_photographs_do_not_teach():
    """Dithered images are all finest detail, which the shipped model takes for noise."""
    board = np.indices((96, 96)).sum(axis=0) % 2
    images = [100 + amplitude * board for amplitude in (4.0, 5.0, 6.0, 7.0)]
    fitted = QmapVq(preset="fast")
    fitted.fit(images, data_range=(0, 255))
    fitted = pickle.loads(pickle.dumps(fitted))
    unseen = 0.3 + 0.03 * board
    assert score(fitted, unseen, 0.1) > score(QmapVq(preset="fast"), unseen, 0.1) + 1


def test_fitting_survives_blank_images():
    denoiser = QmapVq(preset="fast")
    denoiser.fit([np.zeros((64, 64, 3))])
    assert denoiser(with_noise(np.zeros((40, 40)), 0.1), 0.1).std() < 0.03


@pytest.mark.parametrize("items", [[], [np.zeros(5000)], [np.zeros((100, 63))]])
def test_fitting_refuses_too_little(items):
    with pytest.raises(InputError, match="at least"):
        QmapVq(preset="fast").fit(items)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 99}, "its format is 99"),
        ({"fast.levels": None}, "fast.levels"),
        ({"fast.levels": np.zeros((2, 128, 64), np.int8)}, "wrong shapes"),
        ({"fast.thresholds": np.full(127, np.nan)}, "finite numbers"),
        ({"fast.scales": np.array([print])}, "allow_pickle"),
    ],
)
def test_a_bad_model_is_refused(tmp_path, change, message):
    with np.load(model.SHIPPED) as archive:
        arrays = {name: array for name, array in {**archive, **change}.items() if array is not None}
    np.savez(tmp_path / "bad.npz", **arrays)
    with pytest.raises(InputError, match=message):
        QmapVq(preset="fast", weights=tmp_path / "bad.npz")


def test_what_is_no_model_is_refused(tmp_path, monkeypatch):
    (tmp_path / "cut.npz").write_bytes(model.SHIPPED.read_bytes()[:1000])
    for name in "cut.npz", "absent.npz", ".":
        with pytest.raises(InputError, match="as a qmap-vq model"):
            QmapVq(weights=tmp_path / name)
    monkeypatch.setattr(model, "_MAX_BYTES", 1000)
    with pytest.raises(InputError, match="more than 1,000 bytes"):
        QmapVq(weights=model.SHIPPED)
