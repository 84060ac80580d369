"""The exact minimiser of ‖y − u‖² + λ · jumps.

A local test first rules out a jump at most positions. Functional pruning (FPOP; Maidstone,
Hocking, Rigaill and Fearnhead, 2017) then chooses among the rest.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from denoisebench import FloatArray, InputError, kernel
from denoisebench_plugins.denoisers.potts.screen import merge_into_blocks

_MOST_PIECES = 50_000
"""Noisy signals need about ten. A clean ramp needs one for each sample of a segment."""
_PIECE = np.dtype([(field, np.float64) for field in ("right", "mean", "cost", "start", "inverse")])
"""Up to the level `right`, the least cost is `cost` + (level − `mean`)² / `inverse`."""


def solve_potts(y: FloatArray, penalty: float) -> FloatArray:
    """The exact minimiser of the squared error plus `penalty` for each jump."""
    if penalty == 0:
        return y
    return _segment_means(y, _last_starts(*merge_into_blocks(y, penalty), penalty))


@kernel(fastmath={"nnan", "nsz", "contract"})
def _last_starts(sums: FloatArray, edges: FloatArray, penalty: float) -> NDArray[np.int32]:
    """For each prefix that ends on one of `edges`, where its best last segment starts.

    The least cost of the prefix, as a function of its last level, is made of pieces of parabolas,
    one for each start. A piece is cut back to where it is within λ of the minimum, and elsewhere a
    new segment takes over; the same pass then adds the next block to it. Costs are relative to
    that minimum, so nothing large cancels.
    """
    starts = np.empty(int(edges[-1]) + 1, np.int32)
    pieces = np.empty(4 * min(edges.size, _MOST_PIECES) + 4, _PIECE)  # even and odd rows take turns
    size, least = 0, 0.0
    for block in range(sums.size):
        first, end, turn = edges[block], edges[block + 1], block & 1
        added = end - first
        level, fresh_inverse = sums[block] / added, 1 / added
        best, best_start = np.inf, 0.0
        kept, left, covered = 0, -np.inf, -np.inf
        for p in range(size):
            piece = pieces[np.uintp(2 * p + turn)]
            right, mean, start, cost = piece.right, piece.mean, piece.start, piece.cost - least
            reach = math.sqrt(max(penalty - cost, 0.0) * piece.inverse)
            low, high, left = max(left, mean - reach), min(right, mean + reach), right

            inverse, error = 1 / (end - start), level - mean
            mean += added * inverse * error
            cost += added * inverse * (first - start) * error * error
            best, best_start = min(best, cost), start if cost < best else best_start

            # Rows are written always and kept sometimes: these branches cannot be predicted.
            alive = low < high
            _put(pieces[np.uintp(2 * kept + 1 - turn)], low, level, penalty, first, fresh_inverse)
            kept += alive & (low > covered)
            _put(pieces[np.uintp(2 * kept + 1 - turn)], high, mean, cost, start, inverse)
            kept += alive
            covered = high if alive else covered
        _put(pieces[np.uintp(2 * kept + 1 - turn)], np.inf, level, penalty, first, fresh_inverse)
        least, starts[int(end)] = min(best, penalty), first if penalty < best else best_start
        size = kept + 1
        if size > _MOST_PIECES:
            raise InputError("the penalty is too large for so long and smooth a signal")
    return starts


@kernel(inline="always")
def _put(piece: Any, right: float, mean: float, cost: float, start: float, inverse: float) -> None:
    piece.right, piece.mean, piece.cost = right, mean, cost
    piece.start, piece.inverse = start, inverse


@kernel
def _segment_means(y: FloatArray, starts: NDArray[np.int32]) -> FloatArray:
    """Walk back through the segments, and fill each with its mean."""
    estimate, end = np.empty(y.size), y.size
    while end > 0:
        start, total = starts[end], 0.0
        for i in range(start, end):
            total += y[np.uintp(i)] - y[start]
        mean = y[start] + total / (end - start)
        for i in range(start, end):
            estimate[np.uintp(i)] = mean
        end = start
    return estimate
