"""White innovations w, each defined by its Lévy exponent f (Amini and Unser, equation 2).

`draw_cells` draws ∫ β_L(j + t) w(k − t) dt over t in [0, 1], for each piece j of the L-spline (the
rows) and each unit cell k (the columns). Cells are independent, and increments are sums of these.
"""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from denoisebench import FloatArray, InputError
from denoisebench_plugins.models.sparse.operators import Operator
from denoisebench_plugins.models.sparse.stable import stable_draws

AmplitudeLaw = Literal["gaussian", "laplace", "uniform"]
MAX_IMPULSES = 50_000_000


@dataclass(frozen=True)
class Gaussian:
    """Gaussian white noise, whose integral over a unit interval has standard deviation `scale`."""

    scale: float = 1.0

    def exponent(self, omega: FloatArray) -> FloatArray:
        return -((self.scale * omega) ** 2) / 2

    def draw_cells(self, rng: np.random.Generator, operator: Operator, count: int) -> FloatArray:
        draws = rng.standard_normal((operator.order, count))
        return np.asarray(self.scale * operator.gram_root.T @ draws)


@dataclass(frozen=True)
class ImpulsivePoisson:
    """Impulses at `rate` per unit interval, whose amplitudes have standard deviation `scale`."""

    rate: float
    amplitude: AmplitudeLaw = "gaussian"
    scale: float = 1.0

    def exponent(self, omega: FloatArray) -> FloatArray:
        x = self.scale * omega
        match self.amplitude:
            case "gaussian":
                return self.rate * np.expm1(-x * x / 2)
            case "laplace":
                return -self.rate * x * x / (2 + x * x)
            case "uniform":
                return self.rate * (np.sinc(x * 3**0.5 / np.pi) - 1)

    def draw_cells(self, rng: np.random.Generator, operator: Operator, count: int) -> FloatArray:
        self.check_size(count)
        total = rng.poisson(self.rate * count)
        cells, positions = rng.integers(max(count, 1), size=total), rng.random(total)
        match self.amplitude:
            case "gaussian":
                amplitudes = rng.normal(0, self.scale, total)
            case "laplace":
                amplitudes = rng.laplace(0, self.scale / 2**0.5, total)
            case "uniform":
                amplitudes = rng.uniform(-1, 1, total) * self.scale * 3**0.5
        responses = operator.pieces(positions) * amplitudes
        return np.array([np.bincount(cells, row, count) for row in responses], dtype=np.float64)

    def check_size(self, length: int) -> None:
        if self.rate * length > MAX_IMPULSES:
            raise InputError(
                f"rate × length is {self.rate * length:.3g} impulses, over the limit of "
                f"{MAX_IMPULSES:,}; at high rates the `gaussian` source is nearly the same"
            )


@dataclass(frozen=True)
class AlphaStable:
    """Symmetric α-stable white noise, with the Lévy exponent −|scale · ω|^α."""

    alpha: float
    scale: float = 1.0

    def exponent(self, omega: FloatArray) -> FloatArray:
        return np.asarray(-(np.abs(self.scale * omega) ** self.alpha))

    def increment_scale(self, operator: Operator) -> float:
        """The scale of one generalised increment, which is stable too: scale · ‖β_L‖_α."""
        pieces, weights = operator.quadrature
        mass = np.sum(np.abs(pieces) ** self.alpha * weights)
        return float(self.scale * mass ** (1 / self.alpha))

    def draw_cells(self, rng: np.random.Generator, operator: Operator, count: int) -> FloatArray:
        """Exact at order 1. Above it, w is lumped into one stable impulse per quadrature node."""
        if operator.order == 1:
            return self.increment_scale(operator) * stable_draws(rng, count, alpha=self.alpha)[None]
        pieces, weights = operator.quadrature
        cells = np.zeros((operator.order, count))
        for response in (self.scale * pieces * weights ** (1 / self.alpha)).T:
            cells += np.outer(response, stable_draws(rng, count, alpha=self.alpha))
        return cells


Impulsive: TypeAlias = ImpulsivePoisson | AlphaStable
Innovation: TypeAlias = Gaussian | Impulsive
