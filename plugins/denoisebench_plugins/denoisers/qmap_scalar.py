"""Q-MAP for memoryless sources, one sample at a time: Zhou and Jalali's equation 10."""

import math
from functools import lru_cache

import numpy as np

from denoisebench import FloatArray, Skip, component, kernel
from denoisebench_plugins.models.law import Law
from denoisebench_plugins.models.structured import CITATION
from denoisebench_plugins.models.structured.iid import IidModel
from denoisebench_plugins.support.signals.cells import Bits, best_cells, cell_ends
from denoisebench_plugins.support.signals.penalty import (
    TUNE,
    Penalty,
    break_even,
    calibrate,
    first_guess,
    octave,
    resolve,
)

_PROBES = 2**16


@component(accepts=["signal"], tune=TUNE, citation=CITATION)
def qmap_scalar(
    y: FloatArray,
    sigma: float,
    *,
    model: object,
    bits: Bits = None,
    penalty: Penalty = "auto",
) -> FloatArray:
    """For each sample, the minimiser of (y − u)² − (λ/b) · log2 P(the b-bit cell of u).

    It needs the model of an `iid` source, and u keeps to that source's range.

    Args:
        bits: b. By default the limit b = ∞, where an atom costs nothing and any other value λ.
        penalty: λ: a number, `theorem` for σ^1.5, or `auto` to choose it on draws from the model.
    """
    if not isinstance(model, IidModel):
        raise Skip("needs the model of an iid source")
    weight = resolve(
        penalty, sigma, lambda: _guess(model, sigma, bits) * _correction(model, octave(sigma), bits)
    )
    return _solve(y, model, bits, weight) if weight or sigma else y


def _guess(model: IidModel, sigma: float, bits: int | None) -> float:
    q0, spread = model.q0, model.law.spread / len(model.atoms)
    if bits is None:
        return break_even(sigma, q0, spread)
    return first_guess(sigma, q0, spread, bits=bits, width=2.0**-bits)


@lru_cache(maxsize=256)
def _correction(model: IidModel, sigma: float, bits: int | None) -> float:
    return calibrate(
        lambda y, weight: _solve(y, model, bits, weight),
        lambda rng: model.draw(rng, 50_000),
        sigma,
        _guess(model, sigma, bits),
    )


def _solve(y: FloatArray, model: IidModel, bits: int | None, weight: float) -> FloatArray:
    weight = max(weight, 1e-300)  # even at λ = 0, what the source never emits is ruled out
    law, atoms = model.law, np.array(model.atoms)
    if bits is None:
        cost = np.full(y.size, weight if model.q0 > 0 else np.inf)
        free = np.zeros(atoms.size) if model.q0 < 1 else np.full(atoms.size, np.inf)
        return _improve(y, np.clip(y, law.low, law.high), cost, atoms, atoms, free)

    width = 2.0**-bits

    def price(mass: FloatArray) -> FloatArray:
        with np.errstate(divide="ignore"):
            return -weight / bits * np.log2(mass)

    # A cell's weight breaks with its neighbours' if it holds an atom or an end of the support.
    ends = [end for end in (law.low, np.nextafter(law.high, -np.inf)) if abs(end) < 1e300]
    special = np.unique(np.floor(np.append(atoms, ends) / width))
    mass = model.q0 * law.mass(special * width, width)
    np.add.at(mass, np.searchsorted(special, np.floor(atoms / width)), model.weights)
    lefts, rights = np.clip(cell_ends(special, width), *model.bounds)

    cells = _best_ordinary_cells(y, law, width, weight / bits)
    estimate = np.clip(np.clip(y, *cell_ends(cells, width)), *model.bounds)
    cost = price(model.q0 * law.mass(cells * width, width))
    return _improve(y, estimate, cost, lefts, rights, price(mass))


def _best_ordinary_cells(y: FloatArray, law: Law, width: float, per_bit: float) -> FloatArray:
    """The best cell for each sample under the continuous part alone, or else an end cell is."""
    if law.is_uniform:
        first, last = np.ceil(law.low / width), np.floor(np.nextafter(law.high, -np.inf) / width)
        last -= (last + 1) * width > law.high
        return np.clip(np.floor(y / width), first, last)

    def weights(cells: FloatArray) -> FloatArray:
        return -per_bit * np.log2(np.maximum(law.mass(cells * width, width), 5e-324))

    def costs(cells: FloatArray) -> FloatArray:
        return (y - np.clip(y, cells * width, (cells + 1) * width)) ** 2 + weights(cells)

    bulk = law.distribution.ppf([1e-6, 1 - 1e-6])
    span = np.clip([min(y.min(), bulk[0]), max(y.max(), bulk[1])], law.low, law.high)
    first, last = np.floor(span / width) + np.array([-1, 1])
    probes: FloatArray = np.unique(
        np.round(np.linspace(first, last, _PROBES + 3, dtype=np.float64))
    )
    cells = probes[best_cells(y, probes * width, width, weights(probes))]
    # Where there are more cells than probes, bisect between the probes.
    least, stride = costs(cells), (last - first) / (_PROBES + 2)
    for _ in range(min(math.ceil(math.log2(stride)), 40) + 1 if stride > 1 else 0):
        for trial in (np.floor(y / width), cells - np.ceil(stride), cells + np.ceil(stride)):
            cost = costs(trial)
            cells, least = np.where(cost < least, trial, cells), np.minimum(cost, least)
        stride /= 2
    return cells


@kernel
def _improve(
    y: FloatArray,
    estimate: FloatArray,
    cost: FloatArray,
    lefts: FloatArray,
    rights: FloatArray,
    costs: FloatArray,
) -> FloatArray:
    """Move each estimate to one of a few intervals, wherever that lowers (y − u)² + cost."""
    for i in range(y.size):
        least = (y[i] - estimate[i]) ** 2 + cost[i]
        for j in range(lefts.size):
            nearest = min(max(y[i], lefts[j]), rights[j])
            total = (y[i] - nearest) ** 2 + costs[j]
            least, estimate[i] = min(least, total), nearest if total < least else estimate[i]
    return estimate
