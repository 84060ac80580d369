"""Rule out most positions for the jumps of a Potts estimate, with a test that is local and exact.

Take a jump up, and the midpoint of its two levels. Shifting the jump must not pay, so no stretch of
the left segment that ends at the jump has a mean above the midpoint. Removing it must not pay
either, so a segment of k samples lies at least √(λ/k) / 2 from the midpoint. Together these put a
floor under the midpoint, whatever the segment's length, and the right side gives it a ceiling.
Where they cross, for a jump down too, the samples on the two sides merge into one block.

No segment ends inside a block, so the test holds for blocks too, where it sees further.
"""

import math

import numpy as np
from numpy.typing import NDArray

from denoisebench import FloatArray, kernel
from denoisebench_plugins.support.imaging.simd import inlined

_WINDOW = 8  # short enough to unroll, so that the test vectorises
_PROGRESS = 0.5
"""The test is repeated while it leaves less than this share of the blocks."""

Edges = NDArray[np.int32]
_Side = tuple[float, float, float, float, float]
"""Of the samples on one side of a jump: their sum; the least and the greatest running mean; and the
highest midpoint below, and the lowest above, that a segment ending among them allows."""


def merge_into_blocks(y: FloatArray, penalty: float) -> tuple[FloatArray, Edges]:
    """The sums and the edges of blocks inside which no minimiser jumps."""
    margin = math.sqrt(penalty) / 2
    sums, edges = _merge_once(y, None, margin)
    before = y.size
    while sums.size < _PROGRESS * before:
        before = sums.size
        sums, kept = _merge_once(sums, edges, margin)
        edges = edges.take(kept)
    return sums, edges


def _merge_once(sums: FloatArray, edges: Edges | None, margin: float) -> tuple[FloatArray, Edges]:
    """The merged sums, and which edges remain. With no `edges`, each block is one sample."""
    cut = np.ones(sums.size + 1, np.bool_)
    _screen(sums, edges, margin, cut[_WINDOW:-_WINDOW])
    count = np.count_nonzero(cut) - 1
    merged, kept = np.empty(count), np.zeros(count + 1, np.int32)
    _merge(sums, cut, merged, kept)
    return merged, kept


@kernel(_nrt=False, fastmath={"nnan", "nsz", "contract"})
def _screen(sums: FloatArray, edges: Edges | None, margin: float, cut: NDArray[np.bool_]) -> None:
    """Set `cut[i]` to whether a jump can fall just before block `i + _WINDOW`."""
    for i in range(cut.size):
        at = i + _WINDOW
        left = right = (0.0, np.inf, -np.inf, -np.inf, np.inf)
        for k in range(1, _WINDOW + 1):
            length = k if edges is None else edges[np.uintp(at)] - edges[np.uintp(at - k)]
            left = _extend(left, sums[np.uintp(at - k)], length, margin)
        for k in range(1, _WINDOW + 1):
            length = k if edges is None else edges[np.uintp(at + k)] - edges[np.uintp(at)]
            right = _extend(right, sums[np.uintp(at + k - 1)], length, margin)
        cut[i] = _may_rise(left, right) | _may_rise(right, left)


@inlined
def _extend(side: _Side, added: float, length: int, margin: float) -> _Side:
    total, least, most, below, above = side
    total += added
    share = 1 / length
    mean, gap = total * share, margin * math.sqrt(share)
    least, most = min(least, mean), max(most, mean)
    below, above = max(below, min(least, mean - gap)), min(above, max(most, mean + gap))
    return total, least, most, below, above


@inlined
def _may_rise(lower: _Side, upper: _Side) -> bool:
    _, _, floor_if_long, _, floor_if_short = lower
    _, ceiling_if_long, _, ceiling_if_short, _ = upper
    return min(floor_if_long, floor_if_short) <= max(ceiling_if_long, ceiling_if_short)


@kernel(_nrt=False, fastmath={"contract"})
def _merge(sums: FloatArray, cut: NDArray[np.bool_], merged: FloatArray, kept: Edges) -> None:
    block, total = 0, 0.0
    for i in range(sums.size):  # with no branch, as the cuts cannot be predicted
        total = total * (1 - cut[i]) + sums[i]
        merged[np.uintp(block)], kept[np.uintp(block + 1)] = total, i + 1
        block += cut[i + 1]
