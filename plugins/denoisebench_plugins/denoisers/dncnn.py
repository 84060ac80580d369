"""DnCNN, with its authors' weights."""

import math
from pathlib import Path
from typing import Literal

import numpy as np

from denoisebench import FloatArray, component
from denoisebench_plugins.support.datasets.downloads import DNCNN_REPOSITORY, Archive
from denoisebench_plugins.support.networks.convolutions import Convolutions, read_layers
from denoisebench_plugins.support.networks.scale import within_training_range

_LEVELS = (15, 25, 50)
"""The σ, in gray levels, of each gray model that was trained for one."""


def weights() -> dict[str, Path]:
    """The file of each model, found or downloaded."""
    blind = {"gray": "GD_Gray_Blind.mat", "colour": "GD_Color_Blind.mat"}
    specific = {f"gray {level}": f"sigma={level}.mat" for level in _LEVELS}
    return {
        **Archive("dncnn", f"{DNCNN_REPOSITORY}/model").fetch(blind),
        **Archive("dncnn", f"{DNCNN_REPOSITORY}/model/specifics").fetch(specific),
    }


@component(
    accepts=["gray", "colour"],
    prepare=weights,
    citation="K. Zhang, W. Zuo, Y. Chen, D. Meng and L. Zhang, “Beyond a Gaussian denoiser: "
    "residual learning of deep CNN for image denoising”, IEEE Trans. Image Processing 26(7), 2017.",
    terms="The weights are downloaded from the authors, and are for research and education only. "
    "Do not redistribute them.",
)
class Dncnn:
    """A convolutional network that predicts the noise.

    The blind models serve σ up to 55 gray levels. Above that, the image's contrast is lowered to
    suit them.

    Args:
        variant: `published` is as in the papers' tables: DnCNN-S for a gray image at σ = 15, 25
            or 50, and otherwise the blind DnCNN-B or CDnCNN-B. `blind` is always the blind model.
    """

    def __init__(self, *, variant: Literal["published", "blind"] = "published") -> None:
        self._levels = _LEVELS if variant == "published" else ()
        self._networks = {name: Convolutions(read_layers(path)) for name, path in weights().items()}

    def __call__(self, y: FloatArray, sigma: float) -> FloatArray:
        return within_training_range(self._denoise, y, sigma, greatest_sigma=55 / 255)

    def _denoise(self, y: FloatArray, sigma: float) -> FloatArray:
        name = "gray" if y.ndim == 2 else "colour"
        for level in self._levels:
            if y.ndim == 2 and math.isclose(sigma * 255, level, rel_tol=0.005):
                name = f"gray {level}"
        noise = self._networks[name](np.atleast_3d(y).transpose(2, 0, 1).astype(np.float32))
        estimate: FloatArray = y - noise.transpose(1, 2, 0).reshape(y.shape)
        return estimate
