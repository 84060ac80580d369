"""Block matching and 3-D filtering, written from the published algorithm."""

from typing import Literal

from pydantic import PositiveFloat

from denoisebench import FloatArray, Range, component
from denoisebench_plugins.denoisers.bm3d.stages import hard_stage, wiener_stage
from denoisebench_plugins.support.imaging.colour import Planes
from denoisebench_plugins.support.imaging.tiles import denoise_by_tiles

_PRESETS = {
    "best": ({"step": 2, "radius": 12}, {"radius": 19, "count": 32}),
    "fast": ({"step": 4, "radius": 8}, {"radius": 8, "count": 16}),
}
_HEAVY_NOISE = 40 / 255


@component(
    accepts=["gray", "colour"],
    tune={"threshold": Range(2, 4)},
    citation="K. Dabov, A. Foi, V. Katkovnik and K. Egiazarian, “Image denoising by sparse 3-D "
    "transform-domain collaborative filtering”, IEEE Trans. Image Processing 16(8), 2007.",
    terms="OpenCV builds its BM3D only in non-free builds, citing patents. The licence of this "
    "code grants no rights under other people's patents.",
)
def bm3d(
    y: FloatArray,
    sigma: float,
    *,
    preset: Literal["best", "fast"] = "best",
    threshold: PositiveFloat = 2.7,
) -> FloatArray:
    """Two-stage BM3D: filter groups of similar blocks by a hard threshold, then a Wiener filter.

    Args:
        preset: `best` has the published quality. `fast` searches less, and forms smaller groups.
        threshold: The first stage's threshold, in units of σ.
    """
    hard, wiener = _PRESETS[preset]
    if sigma > _HEAVY_NOISE:  # A coarser grid is faster, and still as good as the authors' code.
        hard = hard | {"step": 4}

    def denoise(noisy: Planes) -> Planes:
        return wiener_stage(noisy, hard_stage(noisy, threshold=threshold, **hard), **wiener)

    return denoise_by_tiles(denoise, y, sigma, halo=16)
