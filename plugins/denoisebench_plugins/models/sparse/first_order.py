"""What message passing needs to know of a process, and the lattice that it starts from."""

from collections.abc import Callable, Hashable
from functools import lru_cache
from typing import Protocol

import numpy as np

from denoisebench import FloatArray

Weights = Callable[[FloatArray], FloatArray]
"""From whole numbers j, of any size, to the weights of an increment of j steps; see `lattice`."""

AGREEMENT = 1e-3
"""Refinement stops when two successive lattices give estimates this close, in units of σ."""
REFINEMENT = 2**0.5


class FirstOrder(Hashable, Protocol):
    """A process s[k] = pole · s[k−1] + u[k], whose increments u are independent and alike."""

    @property
    def pole(self) -> float: ...

    @property
    def is_from_rest(self) -> bool:
        """Whether the first sample is known to be an increment. If not, its prior is flat."""

    @property
    def scale(self) -> float:
        """The typical size of an increment that is not zero."""

    @property
    def drift(self) -> float:
        """The mean of an increment or, if it has none, its centre."""

    def span(self, tail: float) -> tuple[float, float]:
        """Bounds that an increment, if it is not zero, passes with a chance of about `tail`."""

    def roughness(self, omega: FloatArray) -> FloatArray:
        """Roughly −log |E exp(jωu)|: how much one increment blurs detail of this frequency."""

    def weights(self, step: float) -> Weights: ...


@lru_cache(maxsize=256)
def first_level(process: FirstOrder, sigma: float, length: int) -> int:
    """A lattice, of step σ/√2^level, that is about as fine as the posterior is narrow.

    Pooling m samples narrows it to σ/√m, until m increments add up to more than that. Starting any
    coarser, two lattices could agree only because both snap the estimate to nearby points.
    """
    pooled = REFINEMENT ** np.arange(2 * np.log2(length))
    blur = pooled * process.roughness(np.sqrt(pooled) / sigma)
    remembered = pooled * abs(np.log(abs(process.pole) + 1e-300)) < 1
    longest = pooled[(blur < 2) & remembered].max(initial=1)
    return max(2, int(np.log(np.sqrt(longest)) / np.log(REFINEMENT)))


@lru_cache(maxsize=64)
def central_weights(process: FirstOrder, step: float, reach: int) -> FloatArray:
    """The weights from −reach to reach."""
    return process.weights(step)(np.arange(-reach, reach + 1.0))


def table_reach(farthest: float, most: int) -> int:
    """That of a table which holds weights this far out, or else the `most`. Few are ever made."""
    return int(min(4 ** np.ceil(np.log(max(farthest, 256)) / np.log(4)), most))
