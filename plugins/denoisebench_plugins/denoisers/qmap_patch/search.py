"""The exact search for each patch's code."""

import numpy as np
from numpy.typing import NDArray

from denoisebench import kernel
from denoisebench_plugins.denoisers.qmap_patch.trie import END
from denoisebench_plugins.support.imaging.simd import (
    Vector,
    aligned_zeros,
    any_less,
    inlined,
    load,
    maximum,
    minimum,
    splat,
    store,
)

_LANES = 32
_CELLS = 16
_BIN_WIDTHS = (1, 1, 3, 3, 3)


def project(
    patches: NDArray[np.float32],
    edges: NDArray[np.float32],
    codes: NDArray[np.uint8],
    trie: NDArray[np.void],
    *,
    penalty: float,
) -> None:
    """Replace each row c by the u that minimises `‖c − u‖² + penalty · weight(code of u)`.

    Args:
        patches: A row of coefficients for each patch, in units of σ. The code is of the first few.
        edges: The 17 edges of the cells of each of those, in the same units.
        codes: The codes that `trie` was built from. Any other code has weight 0, and these less.
        trie: See `build_trie`.
        penalty: The cost of one bit of weight.
    """
    depth = len(edges)
    order = _similar_together(patches[:, :depth])
    order = np.pad(order, (0, -len(order) % _LANES), mode="edge")
    work = aligned_zeros(depth, _CELLS, _LANES), aligned_zeros(depth + 1, _LANES)
    _search(patches, order, edges, codes, trie, np.float32(penalty), *work)


def _similar_together(patches: NDArray[np.float32]) -> NDArray[np.intp]:
    """An order in which neighbours need much the same nodes. It affects only the speed."""
    key = np.zeros(len(patches))
    for values, width in zip(patches.T, _BIN_WIDTHS, strict=False):
        key = 64 * (key + np.rint(np.arcsinh(values / width)))
    return np.argsort(key + np.log1p(np.einsum("nj,nj->n", patches, patches)))


@kernel(_nrt=False)
def _search(
    patches: NDArray[np.float32],
    order: NDArray[np.intp],
    edges: NDArray[np.float32],
    codes: NDArray[np.uint8],
    trie: NDArray[np.void],
    penalty: np.float32,
    distances: NDArray[np.float32],
    prefixes: NDArray[np.float32],
) -> None:
    """Solve equation 28 of Zhou and Jalali in place, by branch and bound, one patch to a lane.

    The best point of a cell is the projection onto it, so a code costs the squared distance to
    its cell plus `penalty` times its weight. Of the unseen codes only the patch's own can win, at
    cost 0: that is the first bound. The walk enters a node if, for any of the patches, the distance
    over the node's prefix and the least weight below it are still within the bound.
    """
    depth = len(edges)
    for first in range(0, len(order), _LANES):
        for lane in range(_LANES):
            for j in range(depth):
                prefixes[j + 1, lane] = patches[order[first + lane], j]
        for j in range(depth):
            value = load(prefixes, (j + 1) * _LANES, _LANES)
            for cell in range(_CELLS):
                gap = value - minimum(maximum(value, edges[j, cell]), edges[j, cell + 1])
                store(distances, (j * _CELLS + cell) * _LANES, gap * gap)
        best, winner = splat(0, _LANES), splat(-1, _LANES)
        index = np.uint32(1)
        while index != END:
            node = trie[index]
            index = node["skip"]
            level = np.intp(node["level"]).item()
            prefix = load(prefixes, level * _LANES, _LANES) + _at(distances, level, node["cell"])
            cost = prefix + penalty * node["weight"]
            if not any_less(cost, best):
                continue
            if node["child"] > 0:
                store(prefixes, (level + 1) * _LANES, prefix)
                index = np.uint32(node["child"])
            else:
                row = ~node["child"]
                for j in range(level + 1, depth):
                    cost += _at(distances, j, codes[row, j])
                winner += (best > cost) * (row - winner)
                best = minimum(best, cost)
        store(prefixes, depth * _LANES, winner)
        for lane in range(_LANES):
            row, patch = int(prefixes[depth, lane]), patches[order[first + lane]]
            for j in range(depth if row >= 0 else 0):
                low, high = edges[j, codes[row, j]], edges[j, codes[row, j] + 1]
                patch[j] = min(max(patch[j], low), high)


@inlined
def _at(distances: NDArray[np.float32], level: int, cell: int) -> Vector:
    return load(distances, (level * _CELLS + cell) * _LANES, _LANES)
