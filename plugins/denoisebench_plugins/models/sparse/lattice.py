"""The law of a first-order increment, as weights on a lattice.

The weights w satisfy E g(u) = Σ w[j] g(j · step) for every g that is smooth on the scale of the
step. Where the density is smooth too, they are its samples times the step. Where it is not, they
are band-limited, and some may be negative. So a sharp peak in the prior needs no fine lattice.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from denoisebench import FloatArray
from denoisebench_plugins.models.sparse.first_order import Weights
from denoisebench_plugins.models.sparse.fourier import BAND_EDGE, RINGING, frequency_rule, taper
from denoisebench_plugins.models.sparse.innovations import AlphaStable, Gaussian, ImpulsivePoisson
from denoisebench_plugins.models.sparse.stable import stable_density

if TYPE_CHECKING:
    from denoisebench_plugins.models.sparse.process import SparseProcess

_MAX_TABLE = 2**16
_FLOOR = 1e-17


@dataclass(frozen=True)
class Discretised:
    """The samples of a process under an operator of order 1, as a `FirstOrder`."""

    process: SparseProcess
    is_from_rest: bool = False
    drift = 0.0

    @property
    def pole(self) -> float:
        return -float(self.process.operator.filter[1])

    @property
    def scale(self) -> float:
        pieces, _ = self.process.operator.quadrature
        return float(self.process.innovation.scale * np.abs(pieces).max())

    def span(self, tail: float) -> tuple[float, float]:
        innovation, reach = self.process.innovation, -np.log(tail)
        if isinstance(innovation, ImpulsivePoisson):
            reach *= 1 + np.sqrt(innovation.rate)
        elif isinstance(innovation, AlphaStable) and innovation.alpha < 2:
            reach = np.exp(min(reach / innovation.alpha, 100))
        return -reach * self.scale, reach * self.scale

    def roughness(self, omega: FloatArray) -> FloatArray:
        return -self.process.exponent(omega)

    def weights(self, step: float) -> Weights:
        return _lattice_weights(self.process, step)


@lru_cache(maxsize=64)
def _lattice_weights(process: SparseProcess, step: float) -> Weights:
    match innovation := process.innovation:
        case Gaussian(scale):
            return _stable_weights(AlphaStable(2, scale / 2**0.5), process, step)
        case AlphaStable():
            return _stable_weights(innovation, process, step)
        case ImpulsivePoisson():
            return _impulsive_weights(innovation, process, step)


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
