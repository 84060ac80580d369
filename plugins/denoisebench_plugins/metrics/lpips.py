"""The learned perceptual image patch similarity."""

from pathlib import Path

import numpy as np

from denoisebench import FloatArray, Unavailable, component, is_offline
from denoisebench_plugins.metrics.ssim import require_sides
from denoisebench_plugins.support.datasets.downloads import Archive
from denoisebench_plugins.support.networks.backend import require_packages

_LINEAR = (
    "richzhang/PerceptualSimilarity/082bb24f84c091ea94de2867d34c4544f68e0963/lpips/weights/v0.1"
)
_BACKBONE, _REVISION = "timm/vgg16.tv_in1k", "b8d8aa2dd860af9233c8c67385a8097fd6c35d3f"
_LEAST_SIDE = 16


def weights() -> tuple[Path, Path]:
    """The files of VGG-16 and of the linear layers, found or downloaded."""
    require_packages("lpips", "lpips", "torch", "safetensors", "huggingface_hub")
    from huggingface_hub import hf_hub_download

    [linear] = Archive("lpips", _LINEAR).fetch({"its linear layers": "vgg.pth"}).values()
    try:
        backbone = hf_hub_download(
            _BACKBONE, "model.safetensors", revision=_REVISION, local_files_only=is_offline()
        )
    except OSError as error:
        reason = "downloads are off" if is_offline() else f"the download failed: {error}"
        raise Unavailable(f"lpips lacks {_BACKBONE} from Hugging Face ({reason})") from error
    return Path(backbone), linear


@component(
    accepts=["gray", "colour"],
    better="lower",
    prepare=weights,
    isolated=True,
    citation="Zhang, Isola, Efros, Shechtman and Wang, “The unreasonable effectiveness of deep "
    "features as a perceptual metric”, CVPR 2018",
)
class Lpips:
    """LPIPS 0.1 with VGG-16: a learned distance between the features of two images.

    It needs the `lpips` extra, and downloads 553 MB on first use. A gray image is repeated in red,
    green and blue.
    """

    def __init__(self) -> None:
        files = weights()
        from denoisebench_plugins.support.networks.vgg import FeatureDistance

        self._distance = FeatureDistance.read(*files)

    def __call__(self, clean: FloatArray, estimate: FloatArray) -> float:
        require_sides("LPIPS", clean.shape[:2], _LEAST_SIDE)
        return self._distance(*np.atleast_3d(clean, estimate))
