"""A plain stack of 3×3 convolutions, as DnCNN and FFDNet are, run by ncnn."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from denoisebench_plugins.support.imaging.colour import Planes
from denoisebench_plugins.support.imaging.tiles import tiles_of

TILE = 512
"""The longest side of a tile in the image's pixels, without its halo."""

_FLOAT32_TAG = bytes(4)
"""In ncnn's format, this precedes a kernel that is not quantised."""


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
        import ncnn

        self._side = TILE // stride
        self._depth, self._outputs = len(layers), layers[-1].bias.size
        self._net = ncnn.Net()
        options = self._net.opt
        options.num_threads = numba.config.NUMBA_NUM_THREADS
        # Half precision is the default on some processors, and would move the scores.
        options.use_fp16_packed = options.use_fp16_storage = options.use_fp16_arithmetic = False
        options.use_bf16_storage = options.use_vulkan_compute = False
        self._net.load_param_mem(_description(layers))
        self._net.load_model_mem(
            b"".join(_FLOAT32_TAG + kernel.tobytes() + bias.tobytes() for kernel, bias in layers)
        )

    def __call__(self, planes: Planes) -> Planes:
        """Tiles overlap by all that an output pixel sees, so they leave no seam."""
        output = np.empty((self._outputs, *planes.shape[1:]), np.float32)
        tiles = tiles_of(planes.shape[1:], self._side, halo=self._depth)
        # ncnn keeps its buffers, and those of the largest tile serve all the others.
        tiles.sort(key=lambda tile: -planes[:, tile[0].read, tile[1].read].size)
        for rows, columns in tiles:
            tile = self._run(np.ascontiguousarray(planes[:, rows.read, columns.read]))
            output[:, rows.write, columns.write] = tile[:, rows.keep, columns.keep]
        return output

    def _run(self, planes: Planes) -> Planes:
        import ncnn

        with self._net.create_extractor() as extractor:
            # The copy aligns each plane, as ncnn's kernels assume.
            extractor.input("0", ncnn.Mat(planes).clone())
            status, output = extractor.extract(str(self._depth))
            if status:
                raise MemoryError(f"ncnn stopped with status {status}")
            return np.array(output)


def _description(layers: Sequence[Layer]) -> str:
    """The layers in ncnn's `.param` format.

    Its keys are 0 for outputs, 1 for the side, 4 for padding, 5 for a bias, 6 for the number of
    weights, and 9 for a ReLU.
    """
    lines = ["7767517", f"{len(layers) + 1} {len(layers) + 1}", "Input input 0 1 0"]
    for n, (kernel, bias) in enumerate(layers, 1):
        keys = f"0={bias.size} 1=3 4=1 5=1 6={kernel.size} 9={int(n < len(layers))}"
        lines.append(f"Convolution layer{n} 1 1 {n - 1} {n} {keys}")
    return "\n".join(lines)
