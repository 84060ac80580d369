"""The law of a first-order increment, as weights on a lattice.

The weights w satisfy E g(u) = Σ w[j] g(j · step) for every g that is smooth on the scale of the
step. Where the density is smooth too, they are its samples times the step. Where it is not, they
are band-limited, and some may be negative. So a sharp peak in the prior needs no fine lattice.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from denoisebench import FloatArray
from denoisebench_plugins.models.sparse.fourier import BAND_EDGE, RINGING, frequency_rule, taper
from denoisebench_plugins.models.sparse.innovations import AlphaStable, ImpulsivePoisson

if TYPE_CHECKING:
    from denoisebench_plugins.models.sparse.process import SparseProcess
from denoisebench_plugins.models.sparse.stable import stable_density

Weights = Callable[[FloatArray], FloatArray]

_MAX_TABLE = 2**16
_FLOOR = 1e-17


@lru_cache(maxsize=64)
def lattice_weights(process: SparseProcess, step: float) -> Weights:
    """The function from whole numbers j, of any size, to the weights w[j]."""
    if isinstance(process.innovation, AlphaStable):
        return _stable_weights(process.innovation, process, step)
    assert isinstance(process.innovation, ImpulsivePoisson)
    return _impulsive_weights(process.innovation, process, step)


def _stable_weights(innovation: AlphaStable, process: SparseProcess, step: float) -> Weights:
    alpha, scale = innovation.alpha, innovation.increment_scale(process.operator) / step
    theta, weights = frequency_rule(BAND_EDGE, RINGING)
    spectrum = np.exp(-((scale * theta) ** alpha)) * taper(theta)
    smooth = scale**alpha > 36
    centre = np.empty(0)
    if not smooth:
        centre = np.cos(np.outer(np.arange(RINGING), theta)) @ (spectrum * weights) / np.pi

    def at(offsets: FloatArray) -> FloatArray:
        values = np.maximum(stable_density(offsets, alpha=alpha, scale=scale), 1e-250)
        near = np.abs(offsets) < centre.size
        values[near] = centre[np.abs(offsets[near]).astype(np.intp)]
        return values

    return at


def _impulsive_weights(
    innovation: ImpulsivePoisson, process: SparseProcess, step: float
) -> Weights:
    """The atom, exactly, plus a table of the continuous part from one FFT."""
    atom = np.exp(-innovation.rate)
    largest = innovation.scale * np.abs(process.operator.quadrature[0]).max()
    reach = largest * (30 + 10 * np.sqrt(innovation.rate))
    coarsening = max(1.0, reach / step / _MAX_TABLE)
    size = 2 ** int(np.ceil(np.log2(min(reach / step, _MAX_TABLE) + 2 * RINGING)))
    theta = np.linspace(0, 2 * np.pi, 2 * size + 1)
    spectrum = (np.exp(process.exponent(theta / (step * coarsening))) - atom) * taper(theta)
    table = np.fft.irfft((spectrum + spectrum[::-1])[: size + 1])[:size]
    # Below the FFT's rounding error, a floor keeps an impossible jump from zeroing a message.
    negligible = _FLOOR + 1e-15 * table.max()
    table[(table if coarsening > 1 else np.abs(table)) < negligible] = _FLOOR
    grid = np.arange(size, dtype=np.float64)

    def at(offsets: FloatArray) -> FloatArray:
        values = np.interp(np.abs(offsets) / coarsening, grid, table) / coarsening
        return np.asarray(values + atom * (offsets == 0))

    return at
