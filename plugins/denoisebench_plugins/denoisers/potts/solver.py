"""The exact minimiser of ‖y − u‖² + λ · jumps.

A local test first rules out a jump at most positions. Dynamic programming then chooses among the
rest, with a light form of functional pruning (Maidstone, Hocking, Rigaill and Fearnhead, 2017).
"""

import math

import numpy as np
from numpy.typing import NDArray

from denoisebench import FloatArray, InputError, kernel
from denoisebench_plugins.denoisers.potts.screen import Edges, merge_into_blocks
from denoisebench_plugins.support.imaging.simd import inlined

_MOST_CANDIDATES = 50_000
"""Noisy signals need about ten. A clean ramp needs one for each sample of a segment."""
_CANDIDATE = np.dtype([(field, np.float64) for field in ("start", "mean", "cost", "low", "high")])
"""A start for the last segment. At a level, it costs `cost` + length · (level − `mean`)². Between
the levels `low` and `high`, an earlier start costs less, and always will."""


def solve_potts(y: FloatArray, penalty: float) -> FloatArray:
    """The exact minimiser of the squared error plus `penalty` for each jump."""
    if penalty == 0:
        return y
    sums, edges = merge_into_blocks(y, penalty)
    return _segment_means(y, _best_edges(sums, edges, penalty))


@kernel(fastmath={"nnan", "nsz", "contract"})
def _best_edges(sums: FloatArray, edges: Edges, penalty: float) -> Edges:
    """Those of the blocks' `edges` at which the minimiser jumps or ends.

    A candidate is dropped once, at every level outside its `low` and `high`, it costs at least λ
    more than the minimum: a new segment is then as good. The same pass adds the next block to it.
    Costs are relative to that minimum, so nothing large cancels.
    """
    starts = np.zeros_like(edges)  # of the best last segment before each edge
    candidates = np.empty(min(edges.size, _MOST_CANDIDATES + 1), _CANDIDATE)
    size, least = 0, 0.0
    for block in range(sums.size):
        first, end = float(edges[block]), float(edges[block + 1])
        added = end - first
        level = sums[block] / added
        fresh_low, fresh_high = _levels_taken(candidates, size, first, least + penalty)
        best, best_start, kept = penalty, first, 0
        for index in range(size):
            old = candidates[np.uintp(index)]
            start, mean, cost, low, high = old.start, old.mean, old.cost - least, old.low, old.high
            length, depth = first - start, max(min(mean - low, high - mean), 0.0)
            is_alive = cost + length * depth * depth < penalty

            share, error = added / (end - start), level - mean
            mean += share * error
            cost += share * length * error * error
            best, best_start = min(best, cost), start if cost < best else best_start
            # A row is written always and kept sometimes: that branch cannot be predicted.
            _put(candidates, kept, (start, mean, cost, low, high))
            kept += is_alive
        _put(candidates, kept, (first, level, penalty, fresh_low, fresh_high))
        size, least, starts[block + 1] = kept + 1, best, best_start
        if size > _MOST_CANDIDATES:
            raise InputError("the penalty is too large for so long and smooth a signal")
    # Walk back from the end, again writing always and keeping sometimes.
    chosen, first_chosen, wanted = np.empty_like(edges), edges.size, edges[-1]
    for at in range(edges.size - 1, -1, -1):
        chosen[first_chosen - 1] = edges[at]
        is_wanted = edges[at] == wanted
        first_chosen, wanted = first_chosen - is_wanted, starts[at] if is_wanted else wanted
    return chosen[first_chosen:]


@inlined
def _levels_taken(
    candidates: NDArray[np.void], size: int, end: float, ceiling: float
) -> tuple[float, float]:
    """An interval of levels, at each of which some candidate costs no more than `ceiling`.

    Any such interval is valid, and a wider one prunes more. The newest two candidates give one that
    is wide enough, except on a long plateau.
    """
    low, high = np.inf, -np.inf
    for age in range(min(size, 2 if size < 12 else 16)):
        candidate = candidates[np.uintp(size - 1 - age)]
        reach = math.sqrt(max(ceiling - candidate.cost, 0.0) / (end - candidate.start))
        left, right = candidate.mean - reach, candidate.mean + reach
        low = min(low, left if age == 0 or right >= low else low)
        high = max(high, right if age == 0 or left <= high else high)
    return low, high


@inlined
def _put(candidates: NDArray[np.void], index: int, fields: tuple[float, ...]) -> None:
    row = candidates[np.uintp(index)]
    row.start, row.mean, row.cost, row.low, row.high = fields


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
