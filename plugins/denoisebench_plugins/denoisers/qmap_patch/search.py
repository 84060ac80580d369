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
    batches = np.take(patches, order, axis=0).reshape(-1, _LANES, patches.shape[1])
    batches = np.ascontiguousarray(batches[..., :depth].swapaxes(1, 2))
    winners = np.empty(len(order), np.float32)
    _search(batches, edges, codes, trie, np.float32(penalty), *work, winners)
    _clip(patches, order, winners, edges, codes)


def _similar_together(patches: NDArray[np.float32]) -> NDArray[np.intp]:
    """An order in which neighbours need much the same nodes. It affects only the speed."""
    key = np.zeros(len(patches))
    for values, width in zip(patches.T, _BIN_WIDTHS, strict=False):
        key = 64 * (key + np.rint(np.arcsinh(values / width)))
    return np.argsort(key + np.log1p(np.einsum("nj,nj->n", patches, patches)))


@kernel(_nrt=False)
def _search(
    batches: NDArray[np.float32],
    edges: NDArray[np.float32],
    codes: NDArray[np.uint8],
    trie: NDArray[np.void],
    penalty: np.float32,
    distances: NDArray[np.float32],
    prefixes: NDArray[np.float32],
    winners: NDArray[np.float32],
) -> None:
    """Solve equation 28 of Zhou and Jalali by branch and bound, one patch to a lane.

    The best point of a cell is the projection onto it, so a code costs the squared distance to
    its cell plus `penalty` times its weight. Of the unseen codes only the patch's own can win, at
    cost 0: that is the first bound. The walk enters a node if, for any of the patches, the distance
    over the node's prefix and the least weight below it are still within the bound.

    `winners` gets the row of `codes` that each patch takes, or -1 if it keeps its own code.
    """
    depth = len(edges)
    for batch in range(len(batches)):
        for j in range(depth):
            value = load(batches, (batch * depth + j) * _LANES, _LANES)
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
        store(winners, batch * _LANES, winner)


@kernel(_nrt=False, fastmath={"nnan", "nsz"})
def _clip(
    patches: NDArray[np.float32],
    order: NDArray[np.intp],
    winners: NDArray[np.float32],
    edges: NDArray[np.float32],
    codes: NDArray[np.uint8],
) -> None:
    """Move each patch to the nearest point of its winning code's cell."""
    for place in range(len(order)):
        if winners[place] < 0:
            continue
        patch, code = patches[np.uintp(order[place])], codes[np.uintp(winners[place])]
        for j in range(np.uintp(len(edges))):
            cell = np.uintp(code[j])
            patch[j] = min(max(patch[j], edges[j, cell]), edges[j, cell + np.uintp(1)])


@inlined
def _at(distances: NDArray[np.float32], level: int, cell: int) -> Vector:
    return load(distances, (level * _CELLS + cell) * _LANES, _LANES)
