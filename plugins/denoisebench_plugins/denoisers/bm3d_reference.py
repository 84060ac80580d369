"""The BM3D package from the method's home, Tampere University."""

import numba
import numpy as np

from denoisebench import OPPONENT, FloatArray, Skip, Unavailable, component

try:
    import bm3d
except ImportError as error:
    raise Unavailable(
        "bm3d-reference needs the bm3d package, which is for non-commercial use only: "
        "pip install bm3d"
    ) from error

_LEAST_SIDE = 9
"""The package refuses an image smaller than a block, and crashes on one of just that size."""


@component(
    accepts=["gray", "colour"],
    citation="K. Dabov, A. Foi, V. Katkovnik and K. Egiazarian, “Image denoising by sparse 3-D "
    "transform-domain collaborative filtering”, IEEE Trans. Image Processing 16(8), 2007.",
    terms="The bm3d package is copyright Tampere University, and for non-commercial use only. "
    "Published results must credit its authors. See the licence that it installs.",
)
def bm3d_reference(y: FloatArray, sigma: float) -> FloatArray:
    """BM3D by the `bm3d` package, with its default profile; `bm3d_rgb` for colour."""
    if sigma == 0 or not np.ptp(y, axis=(0, 1)).any():
        return y
    if y.ndim == 3 and np.ptp(y @ OPPONENT.T, axis=(0, 1)).min() <= 1e-14 * np.abs(y).max():
        raise Skip("bm3d_rgb divides by the range of each opponent colour, and one is constant")
    profile = bm3d.BM3DProfile()
    profile.num_threads = numba.config.NUMBA_NUM_THREADS
    padding = [(0, max(_LEAST_SIDE - side, 0)) for side in y.shape[:2]] + [(0, 0)] * (y.ndim - 2)
    denoise = bm3d.bm3d if y.ndim == 2 else bm3d.bm3d_rgb
    estimate = denoise(np.pad(y, padding, mode="symmetric"), sigma, profile)
    return np.asarray(estimate[: y.shape[0], : y.shape[1]], dtype=np.float64)
