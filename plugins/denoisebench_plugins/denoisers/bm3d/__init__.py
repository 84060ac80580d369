"""Block matching and 3-D filtering, written from the published algorithm."""

from functools import partial
from typing import Literal

from pydantic import PositiveFloat

from denoisebench import FloatArray, NoiseModel, Range, component
from denoisebench_plugins.denoisers.bm3d.stages import correlated_stages, hard_stage, wiener_stage
from denoisebench_plugins.support.imaging.colour import Planes
from denoisebench_plugins.support.imaging.covariance import Covariance
from denoisebench_plugins.support.imaging.scales import HALO, denoise_by_scales
from denoisebench_plugins.support.imaging.tiles import denoise_by_tiles
from denoisebench_plugins.support.noise.gaussian import as_gaussian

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
    noise: NoiseModel | None = None,
    preset: Literal["best", "fast"] = "best",
    threshold: PositiveFloat = 2.7,
) -> FloatArray:
    """Two-stage BM3D: filter groups of similar blocks by a hard threshold, then a Wiener filter.

    It uses the noise model. Correlated noise is treated after Mäkinen, Azzari and Foi (2020).

    Args:
        preset: `best` has the published quality. `fast` searches less, and forms smaller groups.
        threshold: The first stage's threshold, in units of σ.
    """
    hard, wiener = _PRESETS[preset]

    def stages(noisy: Planes, covariance: Covariance) -> Planes:
        return correlated_stages(noisy, covariance, threshold=threshold, **wiener)

    def denoise(y: FloatArray, sigma: float, covariance: Covariance | None) -> FloatArray:
        if covariance is not None:
            by_scales = partial(denoise_by_scales, stages, covariance=covariance)
            return denoise_by_tiles(by_scales, y, sigma, halo=HALO)
        # A coarser grid is faster, and under heavy noise still as good as the authors' code.
        grid = hard | {"step": 4} if sigma > _HEAVY_NOISE else hard

        def white_stages(noisy: Planes) -> Planes:
            basic = hard_stage(noisy, None, threshold=threshold, **grid)
            return wiener_stage(noisy, basic, None, **wiener)

        return denoise_by_tiles(white_stages, y, sigma, halo=16)

    return as_gaussian(denoise, y, sigma, noise)
