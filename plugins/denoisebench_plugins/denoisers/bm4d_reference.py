"""The BM4D package from the method's home, Tampere University."""

import numba
import numpy as np

from denoisebench import FloatArray, Unavailable, component

try:
    import bm4d
except ImportError as error:
    raise Unavailable(
        "bm4d-reference needs the bm4d package, which is for non-commercial use only: "
        "pip install bm4d"
    ) from error

_LEAST_SIDE = 6
"""One more than the side of a block."""


@component(
    accepts=["volume"],
    citation="M. Maggioni, V. Katkovnik, K. Egiazarian and A. Foi, “Nonlocal transform-domain "
    "filter for volumetric data denoising and reconstruction”, IEEE Trans. Image Processing "
    "22(1), 2013.",
    terms="The bm4d package is copyright Tampere University, and for non-commercial use only. "
    "Published results must credit its authors. See the licence that it installs.",
)
def bm4d_reference(y: FloatArray, sigma: float) -> FloatArray:
    """BM4D by the `bm4d` package, with its default profile."""
    if sigma == 0 or not np.ptp(y):
        return y
    profile = bm4d.BM4DProfile()
    profile.num_threads = numba.config.NUMBA_NUM_THREADS
    padded = np.pad(y, [(0, max(_LEAST_SIDE - side, 0)) for side in y.shape], mode="symmetric")
    return np.asarray(bm4d.bm4d(padded, sigma, profile)[*map(slice, y.shape)], dtype=np.float64)
