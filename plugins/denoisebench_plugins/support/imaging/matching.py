"""Block matching: for each reference block on a grid, the most similar blocks near it."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from denoisebench import FloatArray, kernel
from denoisebench_plugins.support.imaging.colour import Plane, Planes
from denoisebench_plugins.support.imaging.selection import TAG_MASK, keep_least, tagged
from denoisebench_plugins.support.imaging.simd import aligned_zeros, load, rotate, splat, store

BLOCK = 8
MAX_RADIUS = 31
"""The widest search whose displacements all fit in a tag."""

_NEAR = 6
_LANES = 16
_FAR = 1e30
"""The distance of a block that does not exist."""


class Matches(NamedTuple):
    """A group of blocks for each reference block, whose grid the first two axes follow."""

    corners: NDArray[np.int32]
    """`row * width + column` of each block's first pixel: the reference, then the nearest."""
    sizes: NDArray[np.int32]
    """How many blocks were in reach, up to the group's size. Spare corners repeat the reference."""


def pad_to_grid(planes: Planes, step: int, *, margin: int = 0) -> Planes:
    """Mirror `margin` pixels all round, and more at the ends until blocks `step` apart fit."""
    lacking = (BLOCK - size - 2 * margin for size in planes.shape[1:])
    widths = [(margin, margin + max(lack, lack % step)) for lack in lacking]
    return np.pad(planes, [(0, 0), *widths], mode="symmetric")


def match_blocks(
    guide: Plane,
    *,
    step: int,
    radius: int,
    count: int,
    thinning: int = 1,
    handicaps: FloatArray | None = None,
) -> Matches:
    """Find the nearest 8×8 blocks to each reference block, by mean squared difference.

    The difference is taken over whole cells of `step` × `step` pixels, which neighbouring
    references share. A step of 3 thus compares 9×9 pixels, one more row and column than the block.
    Differences within 0.05% of each other may count as a tie, which the closer block wins.

    Args:
        guide: The image to compare blocks in, of at least 8×8 pixels; see `pad_to_grid`.
        step: The distance between references, from 1 to 4.
        radius: The greatest displacement along each axis, up to `MAX_RADIUS`.
        count: The most blocks in a group; a power of two.
        thinning: Beyond 6 pixels and off the axes, try only one diagonal of displacements in so
            many. For the same time, a wide and thin search finds better groups than a full one.
        handicaps: Added to the mean squared difference at each displacement, from `-radius` to
            `radius` along both axes. None is negative, and the reference itself has none.
    """
    if min(guide.shape) < BLOCK or not 0 <= radius <= MAX_RADIUS:
        raise ValueError(f"cannot search an image of shape {guide.shape} with radius {radius}")
    cells = -(-BLOCK // step)
    phases = _split_phases(guide, step, radius)
    tried = _displacements(radius, thinning)
    # Zeros fill the last batch of `count`.
    down, across = np.c_[tried, np.zeros((2, -tried.shape[1] % count), int)]
    span = 2 * radius + step
    starts = ((down + radius) * span + across + radius) * _LANES
    penalties = None
    if handicaps is not None:
        penalties = (cells * step) ** 2 * handicaps[radius + down, radius + across]
        penalties = np.r_[0, penalties[1:]].astype(np.float32)
    grid = [(size - BLOCK) // step + 1 for size in guide.shape]
    matches = Matches(np.empty((*grid, count), np.int32), np.empty(grid, np.int32))
    width = guide.shape[1]
    candidates = starts, down * width + across, penalties, tried.shape[1]
    work = aligned_zeros(cells, len(down), _LANES), *aligned_zeros(2, count, _LANES)
    strip = aligned_zeros(len(phases), span, _LANES)
    read_only = strip.view()
    read_only.flags.writeable = False
    for left in range(0, grid[1], _LANES - cells + 1):
        _copy_strip(phases, left, strip)
        _search_kernel(step, count)(read_only, left, *candidates, width, *work, *matches)
    return matches


def _split_phases(guide: Plane, step: int, radius: int) -> NDArray[np.float32]:
    """Index by `[row, column % step, column // step]`, so that a vector holds one pixel per cell.

    The margin is so far from every pixel that no block which touches it can match.
    """
    if BLOCK % step:
        guide = np.pad(guide, (0, -BLOCK % step), mode="edge")
    height, width = guide.shape
    columns = (width + 2 * radius) // step + _LANES + 1
    padded = np.full((height + 2 * radius, columns * step), _FAR**0.5, np.float32)
    padded[radius : radius + height, radius : radius + width] = guide
    return np.ascontiguousarray(padded.reshape(-1, columns, step).transpose(0, 2, 1))


@kernel(_nrt=False)
def _copy_strip(phases: NDArray[np.float32], left: int, strip: NDArray[np.float32]) -> None:
    """Set `strip[row, x, lane]` to the pixel `x` columns on from the start of cell `left + lane`.

    The search reads each vector hundreds of times, and is faster if none straddles a cache line.
    """
    rows, step, columns = phases.shape
    span = strip.shape[1]
    for row in range(rows):
        for phase in range(step):
            source = (row * step + phase) * columns + left
            for cell, x in enumerate(range(phase, span, step)):
                store(strip, (row * span + x) * _LANES, load(phases, source + cell, _LANES))


@cache
def _displacements(radius: int, thinning: int) -> NDArray[np.int64]:
    """Rows and columns, shortest first."""
    square = np.mgrid[-radius : radius + 1, -radius : radius + 1].reshape(2, -1)
    down, across = ordered = square[:, np.argsort((square**2).sum(axis=0), kind="stable")]
    is_near = np.hypot(down, across) <= _NEAR
    return ordered[:, is_near | (down * across == 0) | ((down + across) % thinning == 0)]


@cache
def _search_kernel(step: int, count: int) -> Callable[..., None]:
    """Compile the search with its inner loops unrolled."""
    cells = -(-BLOCK // step)
    references = _LANES - cells + 1

    def search(
        strip: NDArray[np.float32],
        left: int,
        starts: NDArray[np.int64],
        shifts: NDArray[np.int64],
        penalties: NDArray[np.float32] | None,
        candidates: int,
        width: int,
        history: NDArray[np.float32],
        batch: NDArray[np.float32],
        least: NDArray[np.float32],
        corners: NDArray[np.int32],
        sizes: NDArray[np.int32],
    ) -> None:
        """Move down a strip of references, one to a lane, a row of cells at a time.

        `starts[d]` locates a cell under displacement d. The strip is read-only, which lets the
        reference cell stay in registers. `history` holds each displacement's squared differences
        over the last few rows of cells.
        """
        rows, columns = sizes.shape
        pitch, unmoved = strip.shape[1] * _LANES, starts[0]
        for row in range(1 - cells, rows):
            origin = (row + cells - 1) * step * pitch
            newest = (row + cells) % cells
            for rank in range(count):
                store(least, rank * _LANES, splat(_FAR, _LANES))
            for first in range(0, len(shifts), count):
                for d in range(first, first + count):
                    cell = splat(0, _LANES)
                    for i in range(step):
                        line = splat(0, _LANES)  # Short sums need not wait for each other.
                        for j in range(step):
                            at = origin + i * pitch + j * _LANES
                            pixel = load(strip, at + unmoved, _LANES)
                            difference = pixel - load(strip, at + starts[np.uintp(d)], _LANES)
                            line += difference * difference
                        cell += line
                    distance = cell
                    for _ in range(1, cells):
                        distance = cell + rotate(distance)
                    store(history, (newest * len(shifts) + d) * _LANES, distance)
                    for age in range(1, cells):
                        older = (newest + age) % cells
                        distance += load(history, (older * len(shifts) + d) * _LANES, _LANES)
                    if penalties is not None:
                        distance += penalties[np.uintp(d)]
                    if d >= candidates:
                        distance = splat(_FAR, _LANES)
                    store(batch, (d - first) * _LANES, tagged(distance, d))
                keep_least(least, batch, count, _LANES)
            if row < 0:
                continue
            for column in range(left, min(left + references, columns)):
                sizes[row, column] = 0
                for rank in range(count):
                    key = np.float32(least[rank, column - left])
                    corners[row, column, rank] = (row * width + column) * step
                    if key < _FAR / 2:
                        corners[row, column, rank] += shifts[key.view(np.int32) & TAG_MASK]
                        sizes[row, column] += 1

    # Numba names cache files and symbols after the function, so each variant needs its own name.
    search.__qualname__ = f"search_step{step}_count{count}"
    return kernel(_nrt=False)(search)
