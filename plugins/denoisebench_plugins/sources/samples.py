"""Freely licensed photographs that are shipped with the package."""

from functools import partial
from importlib.resources import files
from typing import Literal

import numpy as np
from PIL import Image

from denoisebench import Dataset, FloatArray, component
from denoisebench_plugins.support.datasets.choosing import Items, choose

_TEST = ["camera", "astronaut", "coins"]
_TRAIN = [
    *("ascent", "brick", "cat", "clock", "coffee", "grass", "gravel", "hubble", "rocket"),
    *("text", "tissue"),
]
_SPLITS = {"test": _TEST, "train": _TRAIN, "all": _TEST + _TRAIN}
_JPEGS = {"hubble", "rocket"}


@component(
    terms="CC0, public domain or no known copyright restrictions. Each photograph is credited in "
    "denoisebench_plugins/support/datasets/photographs/CREDITS.md."
)
def samples(
    *, items: Items = None, colour: bool = False, split: Literal["test", "train", "all"] = "test"
) -> Dataset:
    """Freely licensed photographs that come with the installation, so need no network.

    The test split is camera, astronaut and coins. The train split, from which the default priors
    learn, is ascent, brick, cat, clock, coffee, grass, gravel, hubble, rocket, text and tissue.
    This camera is not the Cameraman of the literature, which is in `set12`.

    Args:
        items: The photographs to use, from either split; by default, the whole of `split`.
        colour: Keep the colour of those that have it, rather than convert to gray (BT.601).
        split: Which photographs to use when `items` is not given.
    """
    names = choose(items, _SPLITS[split if items is None else "all"])
    return Dataset(names, partial(_load, colour), data_range=(0.0, 1.0))


def _load(colour: bool, name: str) -> FloatArray:
    folder = files("denoisebench_plugins.support.datasets") / "photographs"
    file = folder / f"{name}.{'jpg' if name in _JPEGS else 'png'}"
    with file.open("rb") as stream, Image.open(stream) as image:
        return np.asarray(image if colour else image.convert("L"), dtype=np.float64) / 255
