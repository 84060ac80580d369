"""The exact Q-MAP search under learned weights: Viterbi on a sparse graph.

There is a node for each cell, and one more for each pair of cells that starts an exceptional
triple. Such a node can only do better than its cell's, so no path gains by bypassing it.
"""

import math
from typing import NamedTuple

import numpy as np

from denoisebench import FloatArray, kernel
from denoisebench_plugins.models.structured.block_counts import BlockModel, Codes
from denoisebench_plugins.support.signals.cells import best_cells
from denoisebench_plugins.support.signals.trail import PARENT, STATE, Rows, new_trail, shed, trace


class Graph(NamedTuple):
    """Nodes are sorted by cell, and arcs by the node that they leave. Weights are in nats."""

    length: int
    first_node: Codes
    """For each cell, and for one past the last."""
    cell: Codes
    marginal: FloatArray
    fresh: FloatArray
    """The weight of a fresh draw into each node; infinite for the node of a pair."""
    first_arc: Codes
    target: Codes
    early: FloatArray
    """An arc's weight as the first step of a block."""
    late: FloatArray
    """Its weight as the second step of a triple."""
    most_bonus: float
    most_gain: FloatArray
    """For each cell, the most weight that leaving it can save."""


def build_graph(model: BlockModel) -> Graph:
    """Lay a learned model out as the arrays that the Viterbi search walks."""
    size, triples = model.cells, model.triples.codes
    contexts = np.unique(triples // size)
    cell = np.append(np.arange(size), contexts % size)
    order = np.argsort(cell, kind="stable")
    node = np.argsort(order, kind="stable")

    # An arc is a step from a node to a cell. It has a twin if that step starts a triple.
    steps = np.unique(
        np.concatenate([*(line.pairs() for line in model.lines), model.pairs.codes, contexts])
    )
    source = np.append(steps // size, size + np.searchsorted(contexts, triples // size))
    pair = np.append(steps, triples % size**2)
    early = -np.log(model.next_chance(pair))
    late = np.append(early[: steps.size], -np.log(model.triples.chances))
    twins = np.flatnonzero(np.isin(pair, contexts))
    target = np.append(pair % size, size + np.searchsorted(contexts, pair[twins]))
    arcs = np.append(np.arange(pair.size), twins)
    by_source = np.argsort(node[source[arcs]], kind="stable")
    arcs = arcs[by_source]

    marginal, fresh = -np.log(model.marginal), -np.log(model.fresh)
    bonus = float(np.max(early - late, initial=0.0))
    return Graph(
        length=model.length,
        first_node=np.append(node[:size], cell.size),
        cell=cell[order],
        marginal=marginal[cell[order]],
        fresh=np.append(fresh, np.full(contexts.size, np.inf))[order],
        first_arc=np.searchsorted(node[source[arcs]], np.arange(cell.size + 1)),
        target=node[target[by_source]],
        early=early[arcs],
        late=late[arcs],
        most_bonus=bonus,
        most_gain=marginal - marginal.min() + (model.length - 1) * (fresh + fresh.max()) + bonus,
    )


def search(y: FloatArray, graph: Graph, per_nat: float) -> Codes:
    """The cells that minimise squared distance plus `per_nat` times the weight of their blocks.

    Lengths are in cells, counted from the start of the first.
    """
    size = graph.most_gain.size
    if graph.length == 1:
        return best_cells(y, np.arange(size, dtype=np.float64), 1.0, per_nat * graph.marginal)
    own = np.clip(y, 0, size - 1).astype(np.int64)
    reach = np.minimum(np.sqrt(per_nat * graph.most_gain[own]) + 1, size).astype(np.int64)
    starts = graph.first_node[np.maximum(own - reach, 0)]
    stops = graph.first_node[np.minimum(own + reach + 1, size)]
    band = int((stops - starts).max())
    trail = new_trail(y.size, band)
    end = _viterbi(y, graph, per_nat, starts, stops, trail, band)
    return graph.cell[trace(trail, *end, y.size)]


@kernel
def _viterbi(
    y: FloatArray, graph: Graph, per_nat: float, starts: Codes, stops: Codes, trail: Rows, band: int
) -> tuple[int, int]:
    """Fill the trail, and give the last node and row of the best path through the bands."""
    length, _, cell, marginal, fresh, first_arc, target, early, late, most_bonus, _ = graph
    cost, parent = np.zeros(band), np.full(band, -1, np.int32)
    arriving, arriving_from = np.empty(band), np.empty(band, np.int32)
    size, shed_at, best = 0, 0, 0
    for i in range(y.size):
        start, count = starts[i], stops[i] - starts[i]
        opening = per_nat if i + length <= y.size else 0.0  # whether a block starts here
        closing = per_nat if length == 3 and i > 0 else 0.0  # and whether a triple ends next
        least, centre = np.inf, min(max(y[i], 0.0), cell[-1] + 1.0)
        for j in range(count):
            node = np.uintp(start + j)
            shift = min(max(centre, cell[node]), cell[node] + 1.0) - centre
            cost[j] += shift * (shift + 2 * (centre - y[i])) + opening * marginal[node]
            if cost[j] < least:
                least, best = cost[j], j
        if i == y.size - 1:
            break

        following, arrivals, dearest = starts[i + 1], stops[i + 1] - starts[i + 1], 0.0
        trail[size, STATE], trail[size, PARENT] = start + best, parent[best]
        for k in range(arrivals):
            weight = fresh[np.uintp(following + k)]
            arriving[k] = (opening + closing) * weight if math.isfinite(weight) else np.inf
            arriving_from[k] = size
            dearest = max(dearest, arriving[k] if math.isfinite(weight) else 0.0)
        size += 1

        for j in range(count):
            if cost[j] - least <= dearest + per_nat * most_bonus:
                trail[size, STATE], trail[size, PARENT], useful = start + j, parent[j], False
                for arc in range(first_arc[start + j], first_arc[start + j + 1]):
                    k = target[arc] - following
                    offer = cost[j] - least + opening * early[arc] + closing * late[arc]
                    if 0 <= k < arrivals and offer < arriving[k]:
                        arriving[k], arriving_from[k], useful = offer, size, True
                size += useful

        for k in range(arrivals):
            cost[k], parent[k] = arriving[k], arriving_from[k]
        if size > shed_at:
            size, shed_at = shed(trail, size, parent[:arrivals], band)
    return starts[-1] + best, parent[best]
