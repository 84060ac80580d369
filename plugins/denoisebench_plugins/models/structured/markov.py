"""Each sample is a map of the last, or a fresh draw: Zhou and Jalali's equation 8."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from pydantic import BaseModel, ConfigDict

from denoisebench import FloatArray, InputError
from denoisebench_plugins.models.law import Law
from denoisebench_plugins.models.likelihood import Likelihood
from denoisebench_plugins.models.structured.markov_lattice import (
    lattice_posterior_mean,
    tabulated_posterior_mean,
)
from denoisebench_plugins.models.structured.markov_segments import segment_posterior_mean
from denoisebench_plugins.models.structured.markov_tables import (
    BINS,
    Tables,
    push_forward,
    tabulate,
)

_LEAST_MASS = 1e-30
"""No bin is quite impossible, which keeps every weight finite."""
_MOST_STEPS = 4096


class Affine(BaseModel):
    """The map from x to slope · x + offset."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    slope: float = 1.0
    offset: float = 0.0

    def __call__(self, x: float) -> float:
        return self.slope * x + self.offset


IDENTITY = Affine()


@dataclass(frozen=True)
class MarkovModel:
    """X_{i+1} ~ q0 · law + Σ_p weights[p] · δ(maps[p](X_i)). The defaults are Example 2."""

    q0: float = 0.1
    maps: tuple[Callable[[float], float], ...] = (IDENTITY,)
    weights: tuple[float, ...] = (0.9,)
    law: Law = field(default_factory=Law)

    def __post_init__(self) -> None:
        if not np.isfinite(self.law.high - self.law.low):
            raise InputError("density: a Markov source needs a bounded range, as truncnorm has")
        if not self.is_piecewise_constant:
            if self.q0 < 1e-5:  # a stationary start takes about 1/q0 steps
                raise InputError("q0: must be at least 1e-5 with maps other than the identity")
            _ = self._map_values  # refuse a bad map now, not in the middle of a run

    @property
    def information_dimension(self) -> float:
        return self.q0

    @property
    def bounds(self) -> tuple[float, float]:
        return self.law.low, self.law.high

    @property
    def is_piecewise_constant(self) -> bool:
        return all(function == IDENTITY for function in self.maps)

    def draw(self, rng: np.random.Generator, length: int) -> FloatArray:
        """A stationary stretch: it starts a geometric number of steps after a fresh draw."""
        if self.is_piecewise_constant:
            segment = np.cumsum(rng.random(length) < self.q0)
            return self.law.draw(rng, int(segment[-1]) + 1)[segment]
        age = int(rng.geometric(self.q0)) - 1
        moves = rng.choice(len(self.maps) + 1, size=length - 1, p=[*self.weights, self.q0])
        if age:
            shares = np.divide(self.weights, sum(self.weights))
            moves = np.append(rng.choice(len(self.maps), size=age, p=shares), moves)
        fresh = iter(self.law.draw(rng, np.sum(moves == len(self.maps)) + 1).tolist())
        steps = [*self.maps, lambda _: next(fresh)]
        (low, high), x = self.bounds, [next(fresh)]
        for move in moves.tolist():
            x.append(min(max(steps[move](x[-1]), low), high))
        return np.array(x[age:], dtype=np.float64)

    def posterior_mean(self, y: FloatArray, sigma: float) -> FloatArray:
        """E[x | y] by forward-backward: over segments for Example 2, otherwise on a lattice."""
        low, high = self.bounds
        # The sum is quicker unless segments are long, or noise leaves their ends in doubt.
        has_few_starts = self.q0 >= np.clip(0.05 * sigma / (high - low), 0.002, 0.05)
        if self.is_piecewise_constant and self.law.is_uniform and has_few_starts:
            return segment_posterior_mean(y, sigma, self.q0, low, high)
        cell = self._cell(sigma, y.size, fewest=24)
        mean = lattice_posterior_mean((y - low) / cell, sigma / cell, self.tables(cell, origin=low))
        return np.asarray(low + cell * mean)

    def posterior_mean_under(self, y: FloatArray, likelihood: Likelihood) -> FloatArray:
        """E[x | y] under other noise, by forward-backward on a lattice over the whole range."""
        low, high = self.bounds
        blurred = likelihood.resolvable(high - low)
        cell = self._cell(blurred.deviation, y.size, fewest=8 if self.is_piecewise_constant else 24)
        mean = low + cell * tabulated_posterior_mean(
            y.size,
            lambda centres: blurred.table(y, low + cell * centres),
            self.tables(cell, origin=low),
        )
        return mean if likelihood.deviation else np.where(likelihood.missing(y), mean, y)

    def _cell(self, sigma: float, length: int, *, fewest: int) -> float:
        """A width that divides the range, and of which σ holds at least the `fewest`."""
        low, high = self.bounds
        # A run of L samples pins its value to σ/√L. Other maps also blur the lattice at each step.
        run = min(length, 1 / self.q0)
        per_sigma = np.clip(2 * np.sqrt(run) if self.is_piecewise_constant else run, fewest, 256)
        return float(
            (high - low) / np.ceil(np.clip(per_sigma * (high - low) / sigma, 512, 2.0**44))
        )

    def tables(self, cell: float, *, origin: float = 0.0) -> Tables:
        """The model as arrays, with lengths counted from `origin` in cells of width `cell`."""
        low, high = ((end - origin) / cell for end in self.bounds)
        maps = (self._map_values - origin) / cell
        return Tables(low, high, self.q0, np.array(self.weights), maps, *self._laws)

    @cached_property
    def _map_values(self) -> FloatArray:
        low, high = self.bounds
        knots = np.linspace(low, high, BINS + 1)
        values = np.empty((len(self.maps), knots.size))
        for index, function in enumerate(self.maps):
            if isinstance(function, Affine):
                values[index] = function.slope * knots + function.offset
            else:
                try:
                    values[index] = [function(knot) for knot in knots.tolist()]
                except (ArithmeticError, TypeError, ValueError) as error:
                    raise InputError(
                        f"maps[{index}] must map a float to a float: {error}"
                    ) from None
        inside = np.abs(values - (low + high) / 2) <= (high - low) * (0.5 + 1e-12)
        if not inside.all():
            index, knot = np.argwhere(~inside)[0]
            raise InputError(
                f"maps[{index}] must keep to the range from {low:g} to {high:g}, "
                f"but sends {knots[knot]:.7g} to {values[index, knot]:.7g}"
            )
        return np.clip(values, low, high)

    @cached_property
    def _laws(self) -> tuple[FloatArray, FloatArray]:
        """The law of a fresh draw, and the stationary law to which the chain carries it."""
        low, high = self.bounds
        width = (high - low) / BINS
        fresh = np.maximum(self.law.mass(low + width * np.arange(BINS), width), _LEAST_MASS)
        maps = (self._map_values - low) / width
        stationary = fresh
        for _ in range(0 if self.is_piecewise_constant else _MOST_STEPS):
            before = stationary
            stationary = self.q0 * fresh + push_forward(before, maps, np.array(self.weights))
            if np.abs(stationary - before).sum() < 1e-8 * self.q0:
                break
        return tabulate(fresh), tabulate(stationary)
