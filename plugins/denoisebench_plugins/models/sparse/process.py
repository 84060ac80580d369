"""The model of Amini and Unser: a process s with L s = w, sampled at x = 0, 1, 2 and so on."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from denoisebench import Approximation, FloatArray, InputError
from denoisebench_plugins.models.likelihood import Likelihood
from denoisebench_plugins.models.sparse.innovations import AlphaStable, Gaussian, Innovation
from denoisebench_plugins.models.sparse.lattice import Discretised
from denoisebench_plugins.models.sparse.operators import Operator

TOLERANCE = 0.005
"""The share of its MSE that a sampled posterior mean may owe to Monte Carlo error."""

MAX_MAGNITUDE = 1e150


@dataclass(frozen=True)
class SparseProcess:
    """White innovations, shaped by the inverse of an operator that starts from rest at x = 0."""

    innovation: Innovation
    operator: Operator

    def draw(self, rng: np.random.Generator, *, length: int) -> FloatArray:
        """The samples s(0), ..., s(length − 1). The first is zero."""
        from scipy.linalg.lapack import dtbtrs

        increments = np.zeros(length + self.operator.order)
        with np.errstate(all="ignore"):
            cells = self.innovation.draw_cells(rng, self.operator, length - 1)
            for delay, row in enumerate(cells):
                increments[1 + delay : length + delay] += row
        # Undoing the filter d is a triangular banded solve.
        bands = np.tile(self.operator.filter, (length, 1)).T
        samples, _ = dtbtrs(bands, increments[:length], uplo="L")
        if not np.abs(samples).max() < MAX_MAGNITUDE:
            raise InputError(
                f"a draw of {length} samples passed {MAX_MAGNITUDE:g}: the operator is unstable, "
                "or alpha is too small, for this length"
            )
        return np.asarray(samples)

    def exponent(self, *frequencies: ArrayLike) -> FloatArray:
        """I(ω_0, ω_1, ...) of equation 8: log E exp(−j Σ ω_i u[k − i]). Arguments broadcast."""
        omegas = [np.asarray(omega, dtype=np.float64) for omega in frequencies]
        order, total = self.operator.order, np.zeros(np.broadcast(*omegas).shape)
        # u[k − i] sees the cell `age` steps before k through the spline's piece `age − i`.
        for age in range(order + len(omegas) - 1):
            seeing = [(i, omega) for i, omega in enumerate(omegas) if 0 <= age - i < order]
            total += self.cell_exponent({age - i: omega for i, omega in seeing})
        return total

    def cell_exponent(self, omegas: Mapping[int, FloatArray]) -> FloatArray:
        """One cell's share of `exponent`: ∫ f(Σ omegas[j] · β_L(j + t)) dt over t in [0, 1]."""
        pieces, weights = self.operator.quadrature
        total = np.zeros(np.broadcast(*omegas.values()).shape)
        for node, weight in enumerate(weights):
            mixed = np.asarray(sum(omega * pieces[j, node] for j, omega in omegas.items()))
            total += weight * self.innovation.exponent(mixed)
        return total

    @property
    def is_sampled(self) -> bool:
        """Whether its posterior mean takes sampling: it is not Gaussian, nor of first order."""
        return self.operator.order > 1 and self.gaussian_scale is None

    @property
    def gaussian_scale(self) -> float | None:
        """The scale of the `Gaussian` innovation that is the same as this one, if any is."""
        match self.innovation:
            case Gaussian(scale):
                return scale
            case AlphaStable(2, scale):
                return float(scale * 2**0.5)
        return None

    def posterior_mean(self, y: FloatArray, sigma: float) -> FloatArray:
        """E[s | y] for y = s + N(0, σ²), with a flat prior on the first n samples."""
        if self.gaussian_scale is not None:
            return self._gaussian_mean(y, sigma, self.gaussian_scale)
        if self.is_sampled:
            return self.sampled_mean(y, sigma, np.random.default_rng(0)).estimate
        from denoisebench_plugins.models.sparse.message_passing import posterior_mean

        if self.operator.filter[1] < -1:
            # Under a flat prior, an unstable process is a stable one in reverse.
            constant, leading = self.operator.coefficients
            mirror = Discretised(replace(self, operator=Operator((-constant, leading))))
            return posterior_mean(mirror, y[::-1], sigma)[::-1]
        return posterior_mean(Discretised(self), y, sigma)

    def posterior_mean_under(self, y: FloatArray, likelihood: Likelihood) -> FloatArray | None:
        """E[s | y] under other noise; None above first order."""
        from denoisebench_plugins.models.sparse.any_likelihood import posterior_mean_under

        if self.operator.order > 1:
            return None
        if not likelihood.missing(y)[0]:
            return posterior_mean_under(Discretised(self), y, likelihood)
        # A flat prior on a sample that is missing would leave it anywhere, and sources start at 0.
        from_rest = Discretised(self, is_from_rest=True)
        return np.append(0.0, posterior_mean_under(from_rest, y[1:], likelihood))

    def sampled_mean(
        self, y: FloatArray, sigma: float, rng: np.random.Generator, tolerance: float = TOLERANCE
    ) -> Approximation:
        """`posterior_mean` by Monte Carlo, with an error under `tolerance` times its MSE."""
        from denoisebench_plugins.models.sparse.sampling.chains import sampled_shift
        from denoisebench_plugins.models.sparse.sampling.problem import problem_of

        assert not isinstance(self.innovation, Gaussian)
        if y.size <= self.operator.order or sigma <= 1e-100 * self.innovation.scale:
            return Approximation(y.copy(), 0.0)
        shift = sampled_shift(problem_of(self.innovation, self.operator, y, sigma), rng, tolerance)
        return Approximation(y + sigma * shift.estimate, shift.excess)

    def _gaussian_mean(self, y: FloatArray, sigma: float, scale: float) -> FloatArray:
        """The increments' covariance is the L-spline's autocorrelation, which is banded."""
        from denoisebench_plugins.models.sparse.banded import smooth

        if sigma <= 1e-100 * scale:
            return y.copy()
        pieces, weights = self.operator.quadrature
        gram = (pieces * weights) @ pieces.T
        covariance = np.array([gram.trace(lag) for lag in range(self.operator.order)])
        return smooth(y, self.operator.filter, covariance * (scale / sigma) ** 2)
