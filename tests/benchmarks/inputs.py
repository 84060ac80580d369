"""Noisy data of any shape."""

import numpy as np

from denoisebench import spatial_axes
from denoisebench_plugins.sources.phantom import phantom
from tests.plugins.support.imaging.pictures import photograph, with_noise

SIGMA = 25 / 255


def camera(side):
    """scikit-image's camera, as it is or as the means of squares of pixels."""
    return photograph("camera").reshape(side, 512 // side, side, -1).mean(axis=(1, 3))


def clean(shape):
    """Rows of a photograph end to end, a photograph or a phantom, mirrored to fill the shape."""
    if len(spatial_axes(shape)) == 3:
        part = phantom().draw(np.random.default_rng(0))
    else:
        part = photograph("coffee", colour=len(shape) == 3)
    part = (part if len(shape) > 1 else part.ravel())[*map(slice, shape)]
    return np.pad(part, [(0, lack) for lack in np.subtract(shape, part.shape)], mode="symmetric")


def draws(item, count=3):
    return [with_noise(item, SIGMA, seed) for seed in range(count)]


def named(shape):
    return "×".join(f"{side:,}" for side in shape)
