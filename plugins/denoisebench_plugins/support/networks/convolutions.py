"""A plain stack of 3×3 convolutions, as DnCNN and FFDNet are."""

import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from denoisebench_plugins.support.imaging.colour import Planes
from denoisebench_plugins.support.networks.winograd import canvas, convolve, filters_of
from denoisebench_plugins.support.spans import tiles_of

TILE = 512
"""The longest side of a tile in the image's pixels, without its halo."""


class Layer(NamedTuple):
    """A convolution with zero padding."""

    kernel: NDArray[np.float32]
    """Of shape `(out, in, 3, 3)`."""
    bias: NDArray[np.float32]


def read_layers(path: Path) -> list[Layer]:
    """The convolutions of a MatConvNet model in a MATLAB 7.3 file."""
    import h5py

    layers = []
    with h5py.File(path, locking=False) as file:
        for layer in (file[link] for link in file["net/layers"][()].ravel()):
            if layer["type"][()].tobytes().decode("utf-16-le") == "conv":
                kernel, bias = (file[link][()] for link in layer["weights"][()].ravel())
                # MATLAB stores columns first, and drops a last axis of length 1.
                kernel = kernel.reshape(bias.size, -1, 3, 3).swapaxes(2, 3)
                layers.append(Layer(kernel, bias.ravel()))
    return layers


class Convolutions:
    """Layers with a ReLU between each two, on `NUMBA_NUM_THREADS` threads.

    `stride` is how many of the image's pixels, each way, one value of a plane stands for.
    """

    def __init__(self, layers: Sequence[Layer], stride: int = 1) -> None:
        self._side = TILE // stride
        self._outputs = layers[-1].bias.size
        self._filters = [filters_of(*layer) for layer in layers]

    def __call__(self, planes: Planes) -> Planes:
        """Tiles overlap by all that an output pixel sees, so they leave no seam."""
        output = np.empty((self._outputs, *planes.shape[1:]), np.float32)
        for rows, columns in tiles_of(planes.shape[1:], self._side, halo=len(self._filters)):
            tile = self._run(planes[:, rows.read, columns.read])
            output[:, rows.write, columns.write] = tile[:, rows.keep, columns.keep]
        return output

    def _run(self, planes: Planes) -> Planes:
        channels, rows, columns = planes.shape
        inside, threads = np.s_[1 : rows + 1, 1 : columns + 1], numba.config.NUMBA_NUM_THREADS
        given, spare = canvas(rows, columns, channels), None
        given[inside][..., :channels] = planes.transpose(1, 2, 0)
        with ThreadPoolExecutor(threads) as pool:
            for filters in self._filters:
                if spare is None or spare.shape[2] != filters.bias.size:
                    spare = canvas(rows, columns, filters.bias.size)
                floor = -math.inf if filters is self._filters[-1] else 0.0
                fill = partial(convolve, given, filters, floor, spare, parts=threads)
                list((pool.map if threads > 1 else map)(fill, range(threads)))
                # The last blocks reach past the image, where the next layer must find zeros.
                spare[rows + 1 :] = spare[:, columns + 1 :] = 0
                given, spare = spare, given
        return given[inside][..., : self._outputs].transpose(2, 0, 1)
