"""Q-MAP for first-order Markov sources: Zhou and Jalali's equation 4, on blocks of two samples."""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from denoisebench import FloatArray, InputError, Skip, component, kernel
from denoisebench_plugins.models.structured import CITATION
from denoisebench_plugins.models.structured.markov import MarkovModel
from denoisebench_plugins.models.structured.markov_tables import (
    Tables,
    cell_masses,
    cells_touched,
    image,
    in_bins,
    mass_between,
    overlap,
)
from denoisebench_plugins.support.signals.cells import Bits, bits_for, cell_ends, trial_length
from denoisebench_plugins.support.signals.penalty import (
    TUNE,
    Penalty,
    calibrate,
    first_guess,
    octave,
    resolve,
)
from denoisebench_plugins.support.signals.trail import PARENT, STATE, Rows, new_trail, shed, trace

_CELL_BITS = 44
"""Beyond this, a float cannot place a map's value well within a cell."""
_PIECES = 512
"""A coarse cell is cut into pieces of this share of the range, on which maps count as linear."""


@component(accepts=["signal"], tune=TUNE, citation=CITATION)
def qmap_markov(
    y: FloatArray,
    sigma: float,
    *,
    model: object,
    bits: Bits = None,
    penalty: Penalty = "auto",
) -> FloatArray:
    """The minimiser of ‖y − u‖² − (λ/b) · Σ_i log2 P(the b-bit cells of u_i and u_{i+1}).

    It needs the model of a `markov` source, and u keeps to that source's range.

    Args:
        bits: b. By default, enough for a cell to be far narrower than σ.
        penalty: λ: a number, `theorem` for σ^1.5, or `auto` to choose it on draws from the model.
    """
    if not isinstance(model, MarkovModel):
        raise Skip("needs the model of a markov source")
    low, high = model.bounds
    most = _CELL_BITS - math.ceil(math.log2(max(-low, high)))
    depth = bits or max(bits_for(sigma, high - low, most=most), 1)
    if depth > most:
        raise InputError(f"bits: floats resolve at most {most} on a range from {low:g} to {high:g}")
    weight = resolve(
        penalty,
        sigma,
        lambda: _guess(model, sigma, depth) * _correction(model, octave(sigma), depth),
    )
    return _solve(y, model, depth, weight) if weight or sigma else y


def _guess(model: MarkovModel, sigma: float, bits: int) -> float:
    return first_guess(sigma, model.q0, model.law.spread, bits=bits, width=2.0**-bits)


@lru_cache(maxsize=256)
def _correction(model: MarkovModel, sigma: float, bits: int) -> float:
    length = trial_length(min(sigma, model.law.spread) * 2.0**bits)
    return calibrate(
        lambda y, weight: _solve(y, model, bits, weight),
        lambda rng: model.draw(rng, max(length, 1)),
        sigma,
        _guess(model, sigma, bits),
    )


def _solve(y: FloatArray, model: MarkovModel, bits: int, weight: float) -> FloatArray:
    width = 2.0**-bits
    tables, scaled = model.tables(width), y / width
    per_nat = weight / bits / math.log(2) / width**2
    firsts, lasts = _bands(scaled, tables, per_nat, np.max(tables.stationary[0] / tables.fresh[0]))
    band = int((lasts - firsts).max()) + 1
    trail = new_trail(y.size, band)
    end = _viterbi(scaled, tables, per_nat, firsts, lasts, trail, band)
    cells = firsts + trace(trail, *end, y.size)
    return np.clip(np.clip(y, *cell_ends(cells.astype(np.float64), width)), *model.bounds)


@kernel
def _bands(
    y: FloatArray, tables: Tables, per_nat: float, most_favoured: float
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The first and the last cell in which each sample's estimate can lie.

    Moving one estimate back to its sample changes two weights, and a fresh draw bounds both.
    `most_favoured` is the greatest ratio of the stationary density to that of a fresh draw.
    """
    low, high, fresh, stationary = tables.low, tables.high, tables.fresh, tables.stationary
    firsts, lasts = np.empty(y.size, np.int64), np.empty(y.size, np.int64)
    for i in range(y.size):
        centre = min(max(y[i], low), high)
        start, stop = in_bins(min(math.floor(centre), math.ceil(high) - 1), low, high)
        chance = mass_between(fresh, start, stop) * mass_between(stationary, start, stop)
        reach = math.sqrt(per_nat * max(math.log(most_favoured / chance / tables.q0**2), 0.0)) + 1
        firsts[i] = math.floor(max(centre - reach, low))
        lasts[i] = math.ceil(min(centre + reach, high)) - 1
    return firsts, lasts


@kernel
def _viterbi(
    y: FloatArray,
    tables: Tables,
    per_nat: float,
    firsts: NDArray[np.int64],
    lasts: NDArray[np.int64],
    trail: Rows,
    width: int,
) -> tuple[int, int]:
    """Fill the trail, and give the last state and row of the best path through the bands.

    States are offsets from `firsts`, and lengths are in cells.

    A pair weighs −log P(a) − log P(b | a), where P(b | a) is that of a fresh draw plus the share of
    a that the maps carry into b. The best fresh draw starts from the best cell, whatever b is, and
    a cell has few images, so a step is linear in the band.
    """
    low, high, q0, weights, maps, fresh, stationary = tables
    log_q0, pieces = math.log(q0), math.ceil(_PIECES / max(high - low, 1.0))
    top = high - 1e-15 * abs(high) - 1e-9  # the end of the range belongs to the last cell
    cost, parent = np.zeros(width), np.full(width, -1, np.int32)
    arriving, arriving_from = np.empty(width), np.empty(width, np.int32)
    masses, logs = np.empty(width), np.empty(width)
    carried, images = np.zeros(width), np.empty(width, np.int64)
    size, shed_at, best = 0, 0, 0
    for i in range(y.size):
        count, final = lasts[i] - firsts[i] + 1, i == y.size - 1
        least, centre = np.inf, min(max(y[i], low), high)
        cell_masses(stationary, firsts[i], low, high, masses[:count], logs)
        for j in range(count):
            shift = min(max(centre, firsts[i] + j), firsts[i] + j + 1.0) - centre
            cost[j] += shift * (shift + 2 * (centre - y[i])) - (0.0 if final else per_nat) * logs[j]
            if cost[j] < least:
                least, best = cost[j], j
        if final:
            break

        first, last, dearest = firsts[i + 1], lasts[i + 1], 0.0
        trail[size, STATE], trail[size, PARENT] = best, parent[best]
        cell_masses(fresh, first, low, high, masses[: last - first + 1], logs)
        for k in range(last - first + 1):
            arriving[k], arriving_from[k] = -per_nat * (logs[k] + log_q0), size
            dearest = max(dearest, arriving[k])
        size += 1

        for j in range(count):
            if cost[j] - least >= dearest:
                continue  # a fresh draw from the best cell beats any move from this one
            # List the cells into which the maps carry this one, and the mass that each receives.
            start, stop = in_bins(firsts[i] + j, low, high)
            reached, total, step = 0, 0.0, (stop - start) / pieces
            for piece in range(pieces):
                left, right = start + piece * step, start + (piece + 1) * step
                mass = mass_between(stationary, left, right) if pieces > 1 else 1.0
                total += mass
                for which in range(weights.size):
                    one, other = image(maps, which, left), image(maps, which, right)
                    one, other = min(one, other, top), max(one, other)
                    for cell in cells_touched(one, other, first, last):
                        if carried[cell - first] == 0:
                            images[reached], reached = cell - first, reached + 1
                        carried[cell - first] += weights[which] * mass * overlap(cell, one, other)
                        carried[cell - first] += 1e-300  # so that a cell is listed only once
            trail[size, STATE], trail[size, PARENT], useful = j, parent[j], False
            for index in range(reached):
                k = images[index]
                offer = cost[j] - least - per_nat * math.log(q0 * masses[k] + carried[k] / total)
                carried[k] = 0.0
                if offer < arriving[k]:
                    arriving[k], arriving_from[k], useful = offer, size, True
            size += useful

        for k in range(last - first + 1):
            cost[k], parent[k] = arriving[k], arriving_from[k]
        if size > shed_at:
            size, shed_at = shed(trail, size, parent[: last - first + 1], width)
    return best, parent[best]
