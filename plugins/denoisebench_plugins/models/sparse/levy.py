"""A discrete Lévy process: independent increments from any law, with an atom at zero."""

from dataclasses import dataclass

import numpy as np

from denoisebench import FloatArray, InputError
from denoisebench_plugins.models.law import Law
from denoisebench_plugins.models.likelihood import Likelihood
from denoisebench_plugins.models.sparse.first_order import Weights
from denoisebench_plugins.models.sparse.interpolation import TAPS, shared_out
from denoisebench_plugins.models.sparse.process import MAX_MAGNITUDE

_FAR = 1e10
"""This many steps out, a float has no room for a point's place between two steps."""
_NEAR = 32
"""Further than this many steps from any of the law's quantiles, its density is smooth."""
_FLOOR = 1e-200
"""No jump is quite impossible, so that none can zero a message."""


@dataclass(frozen=True)
class LevyProcess:
    """s[k] = pole · s[k−1] + u[k] from s[−1] = 0, where u ~ q0 · law + (1 − q0) · δ(0)."""

    law: Law
    q0: float = 1.0
    pole: float = 1.0

    @property
    def filter(self) -> FloatArray:
        """The d that takes the signal to its increments."""
        return np.array([1.0, -self.pole])

    def draw(self, rng: np.random.Generator, *, length: int) -> FloatArray:
        from scipy.linalg.lapack import dtbtrs

        increments, is_drawn = np.zeros(length), rng.random(length) < self.q0
        with np.errstate(all="ignore"):
            increments[is_drawn] = self.law.draw(rng, int(is_drawn.sum()))
        samples, _ = dtbtrs(np.tile(self.filter, (length, 1)).T, increments, uplo="L")
        if not np.abs(samples).max() < MAX_MAGNITUDE:
            raise InputError(f"a draw passed {MAX_MAGNITUDE:g}: the density's tails are too heavy")
        return np.asarray(samples)

    def posterior_mean(self, y: FloatArray, sigma: float) -> FloatArray:
        """E[s | y] for y = s + N(0, σ²). It knows that the first sample is an increment."""
        from denoisebench_plugins.models.sparse.message_passing import posterior_mean

        return posterior_mean(self, y, sigma)

    def posterior_mean_under(self, y: FloatArray, likelihood: Likelihood) -> FloatArray:
        """E[s | y] under other noise."""
        from denoisebench_plugins.models.sparse.any_likelihood import posterior_mean_under

        return posterior_mean_under(self, y, likelihood)

    # The rest makes it a `FirstOrder`.

    @property
    def is_from_rest(self) -> bool:
        return True

    @property
    def scale(self) -> float:
        return self.law.spread / 2

    @property
    def drift(self) -> float:
        return self.q0 * self.law.centre

    def span(self, tail: float) -> tuple[float, float]:
        low, high = self.law.quantile(tail), self.law.quantile(1 - tail)
        return float(np.fmax(low, -MAX_MAGNITUDE)), float(np.fmin(high, MAX_MAGNITUDE))

    def roughness(self, omega: FloatArray) -> FloatArray:
        blur = (omega * self.scale) ** 2 / 4
        return np.asarray(blur if self.q0 == 1 else self.q0 * np.minimum(blur, 1))

    def weights(self, step: float) -> Weights:
        """The density's samples where it is smooth, and `_shared_weights` where it may not be."""
        quantiles = self.law.quantiles / step

        def at(offsets: FloatArray) -> FloatArray:
            below, above = np.searchsorted(quantiles, [offsets - _NEAR, offsets + _NEAR])
            is_rough = (below < above) & (np.abs(offsets) <= _FAR)
            with np.errstate(all="ignore"):
                values = step * np.nan_to_num(self.law.scipy.pdf(step * offsets), posinf=0)
            if is_rough.any():
                values[is_rough] = self._shared_weights(step, offsets[is_rough])
            return np.asarray(self.q0 * values + (1 - self.q0) * (offsets == 0) + _FLOOR)

        return at

    def _shared_weights(self, step: float, offsets: FloatArray) -> FloatArray:
        """Each node of a quadrature rule for the law is shared out among the lattice's points."""
        wanted, places = np.unique(offsets, return_inverse=True)
        edges = np.unique(wanted[:, None] + np.arange(-TAPS // 2, TAPS // 2 + 1))
        nodes, masses = self.law.rule(step * edges)
        near, shares = shared_out(nodes / step)
        index = np.minimum(np.searchsorted(wanted, near), wanted.size - 1)
        shares *= masses[:, None] * (wanted[index] == near)
        return np.asarray(np.bincount(index.ravel(), shares.ravel(), wanted.size)[places])
