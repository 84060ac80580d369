"""The exact minimiser of ‖y − u‖² + λ · jumps.

A local test first rules out a jump at most positions. Functional pruning (FPOP; Maidstone,
Hocking, Rigaill and Fearnhead, 2017) then chooses among the rest.
"""

import math
from typing import Any

import numpy as np

from denoisebench import FloatArray, InputError, kernel
from denoisebench_plugins.denoisers.potts.screen import Edges, merge_into_blocks
from denoisebench_plugins.support.imaging.simd import inlined

_MOST_PIECES = 50_000
"""Noisy signals need about ten. A clean ramp needs one for each sample of a segment."""
_PIECE = np.dtype([(field, np.float64) for field in ("right", "mean", "cost", "start", "inverse")])
"""Up to the level `right`, the least cost is `cost` + (level − `mean`)² / `inverse`."""


def solve_potts(y: FloatArray, penalty: float) -> FloatArray:
    """The exact minimiser of the squared error plus `penalty` for each jump."""
    if penalty == 0:
        return y
    sums, edges = merge_into_blocks(y, penalty)
    return _segment_means(y, _best_edges(sums, edges, penalty))


@kernel(fastmath={"nnan", "nsz", "contract"})
def _best_edges(sums: FloatArray, edges: Edges, penalty: float) -> Edges:
    """Those of the blocks' `edges` at which the minimiser jumps or ends.

    The least cost of a prefix, as a function of its last level, is made of pieces of parabolas,
    one for each start. A piece is cut back to where it is within λ of the minimum, and elsewhere a
    new segment takes over; the same pass then adds the next block to it. Costs are relative to
    that minimum, so nothing large cancels.
    """
    starts = np.zeros_like(edges)  # of the best last segment before each edge
    pieces = np.empty(4 * min(edges.size, _MOST_PIECES) + 4, _PIECE)  # even and odd rows take turns
    size, least = 0, 0.0
    for block in range(sums.size):
        first, end, turn = float(edges[block]), float(edges[block + 1]), block & 1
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
        least, starts[block + 1] = min(best, penalty), first if penalty < best else best_start
        size = kept + 1
        if size > _MOST_PIECES:
            raise InputError("the penalty is too large for so long and smooth a signal")
    # Walk back from the end, again writing always and keeping sometimes.
    chosen, first_chosen, wanted = np.empty_like(edges), edges.size, edges[-1]
    for at in range(edges.size - 1, -1, -1):
        chosen[first_chosen - 1] = edges[at]
        is_wanted = edges[at] == wanted
        first_chosen, wanted = first_chosen - is_wanted, starts[at] if is_wanted else wanted
    return chosen[first_chosen:]


@inlined
def _put(piece: Any, right: float, mean: float, cost: float, start: float, inverse: float) -> None:
    piece.right, piece.mean, piece.cost = right, mean, cost
    piece.start, piece.inverse = start, inverse


@kernel
def _segment_means(y: FloatArray, edges: Edges) -> FloatArray:
    estimate = np.empty(y.size)
    for segment in range(edges.size - 1):
        start, end, total = edges[segment], edges[segment + 1], 0.0
        for i in range(start, end):
            total += y[np.uintp(i)] - y[start]
        mean = y[start] + total / (end - start)
        for i in range(start, end):
            estimate[np.uintp(i)] = mean
    return estimate
