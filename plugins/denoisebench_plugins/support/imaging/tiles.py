"""Run a local denoiser over an image of any size, in bounded memory and on every core."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numba
import numpy as np

from denoisebench import FloatArray
from denoisebench_plugins.support.imaging.colour import Planes, from_planes, to_planes
from denoisebench_plugins.support.spans import Span, tiles_of

TILE = 512
"""The longest side of a tile, without its halo."""

_MEMORY = 800_000_000
"""The bytes that all the tiles in progress may take together."""

_RESOLUTION = 1e-6
"""Noise below this share of the image's range would drown in the rounding errors of float32."""


def denoise_by_tiles(
    denoise: Callable[[Planes], Planes],
    y: FloatArray,
    sigma: float,
    *,
    halo: int,
    bytes_per_pixel: int = 200,
) -> FloatArray:
    """Denoise a gray or colour image tile by tile, on up to `NUMBA_NUM_THREADS` threads.

    The tiles depend on the image's shape alone, so the number of threads never changes the result.

    Args:
        denoise: Maps noisy planes of any size to their estimate. The planes are centred and
            scaled, so that their noise has σ = 1. It should release the GIL.
        y: The noisy image.
        sigma: The standard deviation of its noise.
        halo: How many pixels of context a tile borrows from each neighbour.
        bytes_per_pixel: The working memory of `denoise`, which limits the threads.
    """
    low, high = y.min(), y.max()
    if is_noiseless(low, high, sigma):
        return y.copy()
    centre = (low + high) / 2
    estimate = np.empty(y.shape)

    def fill(tile: tuple[Span, ...]) -> None:
        rows, columns = tile
        planes = denoise(to_planes((y[rows.read, columns.read] - centre) / sigma))
        kept = from_planes(planes[:, rows.keep, columns.keep])
        kept *= sigma
        np.add(kept, centre, out=estimate[rows.write, columns.write])

    tiles = tiles_of(y.shape[:2], TILE, halo=halo)
    affordable = _MEMORY // (bytes_per_pixel * (TILE + 2 * halo) ** 2)
    threads = min(numba.config.NUMBA_NUM_THREADS, len(tiles), affordable)
    if threads > 1:
        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(fill, tiles))
    else:
        for tile in tiles:
            fill(tile)
    return estimate


def is_noiseless(low: float, high: float, sigma: float) -> bool:
    """Whether an image with these extremes is flat, or has too little noise for float32."""
    return low == high or sigma <= _RESOLUTION * (high - low)
