"""FFDNet, with its authors' weights."""

from pathlib import Path

import numpy as np

from denoisebench import FloatArray, component
from denoisebench_plugins.support.datasets.downloads import FFDNET_REPOSITORY, Archive
from denoisebench_plugins.support.networks.convolutions import Convolutions, read_layers
from denoisebench_plugins.support.networks.scale import within_training_range


def weights() -> dict[str, Path]:
    """The file for each layout, found or downloaded."""
    files = {"gray": "FFDNet_gray.mat", "colour": "FFDNet_color.mat"}
    return Archive("ffdnet", f"{FFDNET_REPOSITORY}/models").fetch(files)


@component(
    accepts=["gray", "colour"],
    prepare=weights,
    citation="K. Zhang, W. Zuo and L. Zhang, “FFDNet: toward a fast and flexible solution for "
    "CNN-based image denoising”, IEEE Trans. Image Processing 27(9), 2018.",
    terms="The weights are downloaded from the authors, who state no licence. Do not "
    "redistribute them.",
)
class Ffdnet:
    """A convolutional network on four half-size sub-images and a plane of σ.

    One model serves σ up to 75 gray levels. Above that, the image's contrast is lowered to suit it.
    """

    def __init__(self) -> None:
        self._networks = {
            name: Convolutions(read_layers(path), stride=2) for name, path in weights().items()
        }

    def __call__(self, y: FloatArray, sigma: float) -> FloatArray:
        return within_training_range(self._denoise, y, sigma, greatest_sigma=75 / 255)

    def _denoise(self, y: FloatArray, sigma: float) -> FloatArray:
        height, width, channels = np.atleast_3d(y).shape
        rows, columns = -(-height // 2), -(-width // 2)
        padding = (0, height % 2), (0, width % 2), (0, 0)
        even = np.pad(np.atleast_3d(y).astype(np.float32), padding, mode="edge")
        planes = np.full((4 * channels + 1, rows, columns), sigma, np.float32)
        # For each colour in turn, the sub-images with the row's offset changing fastest.
        order = channels, 2, 2, rows, columns
        split = even.reshape(rows, 2, columns, 2, channels).transpose(4, 3, 1, 0, 2)
        planes[:-1].reshape(order)[...] = split
        split[...] = self._networks["gray" if y.ndim == 2 else "colour"](planes).reshape(order)
        return even[:height, :width].reshape(y.shape).astype(np.float64)
