from functools import partial
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from denoisebench import InputError
from denoisebench_plugins.commands.train_vq import train_vq
from denoisebench_plugins.denoisers.qmap_vq import QmapVq, training
from tests.plugins.commands.calling import output_of
from tests.plugins.support.imaging.pictures import photograph, psnr, with_noise

call = partial(output_of, train_vq)


def test_a_model_from_ones_own_images_denoises_others():
    Path("mine").mkdir()
    for name in "coffee", "cat":
        pixels = photograph(name, colour=True)[::2, ::2][:128, 40:168]
        Image.fromarray(np.uint8(255 * pixels)).save(f"mine/{name}.png")
    assert "Learning from 2 images" in call("own.npz --images mine")
    clean = photograph("camera")[100:228, 200:328]
    y = with_noise(clean, 0.1)
    fast, best = (QmapVq(preset=preset, weights=Path("own.npz")) for preset in ("fast", "best"))
    assert psnr(clean, best(y, 0.1)) > psnr(clean, fast(y, 0.1)) > psnr(clean, y) + 4
    assert not np.array_equal(best(y, 0.1), QmapVq()(y, 0.1))


def test_the_seed_decides_the_model(monkeypatch):
    monkeypatch.setattr(training, "MAX_PIXELS", 40_000)
    levels = []
    for seed in 0, 0, 1:
        call(f"model.npz --samples --force --seed {seed}")
        with np.load("model.npz") as archive:
            levels.append(archive["best.levels"])
    assert np.array_equal(levels[0], levels[1])
    assert not np.array_equal(levels[0], levels[2])


def test_train400_leaves_out_the_crop_that_overlaps_set12(data_folder, monkeypatch):
    monkeypatch.setattr(training, "MAX_PIXELS", 40_000)
    assert "Learning from 399 images" in call("model.npz")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("taken.npz --samples", "--force"),
        ("new.npz --samples --images .", "only one"),
        ("new.npz --images absent", "absent"),
        ("absent/new.npz --samples", "cannot write"),
    ],
)
def test_refusals(line, message):
    Path("taken.npz").write_text("precious")
    with pytest.raises(InputError, match=message):
        call(line)
    assert [path.name for path in Path().iterdir()] == ["taken.npz"]
    assert Path("taken.npz").read_text() == "precious"
