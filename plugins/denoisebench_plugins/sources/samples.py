"""Freely licensed photographs that are installed with scikit-image and PyWavelets."""

from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

import numpy as np
from PIL import Image

from denoisebench import Dataset, FloatArray, Unavailable, component
from denoisebench_plugins.support.datasets.choosing import Items, choose

# Read as files, because the functions of `skimage.data` may download.
_TEST = {
    "camera": "skimage/data/camera.png",
    "astronaut": "skimage/data/astronaut.png",
    "coins": "skimage/data/coins.png",
}
_TRAIN = {
    "ascent": "pywt/data/ascent.npz",
    "brick": "skimage/data/brick.png",
    "cat": "skimage/data/chelsea.png",
    "clock": "skimage/data/clock_motion.png",
    "coffee": "skimage/data/coffee.png",
    "grass": "skimage/data/grass.png",
    "gravel": "skimage/data/gravel.png",
    "hubble": "skimage/data/hubble_deep_field.jpg",
    "rocket": "skimage/data/rocket.jpg",
    "text": "skimage/data/text.png",
    "tissue": "skimage/data/ihc.png",
}
_ALL = _TEST | _TRAIN
_SPLITS = {"test": _TEST, "train": _TRAIN, "all": _ALL}


@component(
    terms="CC0, public domain or no known copyright restrictions, as the documentation of "
    "skimage.data and pywt.data states for each photograph."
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
    names = choose(items, _SPLITS[split] if items is None else _ALL)
    paths = {name: _installed(_ALL[name]) for name in names}
    return Dataset(names, partial(_load, paths, colour), data_range=(0.0, 1.0))


def _installed(file: str) -> Path:
    package, _, inside = file.partition("/")
    # scikit-image 0.27 moves its files into a private package.
    for spec in map(find_spec, [package, f"_{package}2"]):
        if spec and spec.origin and (path := Path(spec.origin).parent / inside).is_file():
            return path
    raise Unavailable(f"{file} is not installed; reinstall scikit-image and PyWavelets with pip")


def _load(paths: dict[str, Path], colour: bool, name: str) -> FloatArray:
    if paths[name].suffix == ".npz":
        with np.load(paths[name]) as archive:
            return np.asarray(archive["data"], dtype=np.float64) / 255
    with Image.open(paths[name]) as image:
        return np.asarray(image if colour else image.convert("L"), dtype=np.float64) / 255
