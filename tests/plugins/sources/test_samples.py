import hashlib
from pathlib import Path

import numpy as np
import pytest
from hatchling.builders.wheel import WheelBuilder

from denoisebench import InputError, digest
from denoisebench_plugins.sources.samples import samples


def test_the_splits_share_no_picture():
    test, train, both = samples(), samples(split="train"), samples(split="all")
    assert test.names == ["camera", "astronaut", "coins"]
    assert both.names == [*test.names, *train.names]
    images = [both.load(name) for name in both.names]
    assert len({digest(image) for image in images}) == len(images)
    assert all(image.ndim == 2 and 0 <= image.min() < image.max() <= 1 for image in images)


def test_the_pixels_are_those_that_stored_baselines_were_scored_on():
    hashes = "".join(
        digest(photographs.load(name))
        for photographs in (samples(split="all"), samples(split="all", colour=True))
        for name in photographs.names
        if name not in ("hubble", "rocket")  # JPEG decoders may round differently.
    )
    assert hashlib.sha256(hashes.encode()).hexdigest()[:16] == "c03acdcad5156375"


def test_the_wheel_holds_each_photograph_and_its_credit():
    shipped = {
        Path(file.path).stem: Path(file.path)
        for file in WheelBuilder(str(Path(__file__).parents[3])).recurse_included_files()
        if "photographs" in file.distribution_path
    }
    credits = shipped.pop("CREDITS").read_text(encoding="utf-8")
    assert sorted(shipped) == sorted(samples(split="all").names)
    assert all(f"`{file.name}`" in credits for file in shipped.values())


def test_gray_is_bt601_of_the_colour():
    colour = samples(items=["cat"], colour=True).load("cat")
    gray = samples(items="cat").load("cat")
    np.testing.assert_allclose(gray, colour @ [0.299, 0.587, 0.114], atol=0.51 / 255)


def test_an_unknown_item_lists_the_choices():
    with pytest.raises(InputError, match=r"'cameraman'; choose from camera, astronaut"):
        samples(items=["cameraman"])
