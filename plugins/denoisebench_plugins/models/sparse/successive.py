"""The law of n successive increments under an operator of order n, as a mixture of Gaussians.

Given where its impulses are, a process is Gaussian. Averaging over draws of them gives equation 7
at any order, where an inverse Fourier transform in n dimensions would take too long.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from denoisebench import FloatArray, InputError
from denoisebench_plugins.models.sparse.innovations import Gaussian, ImpulsivePoisson
from denoisebench_plugins.models.sparse.process import SparseProcess
from denoisebench_plugins.models.sparse.sampling.mixtures import Mixture, mixture_of

_DRAWS = 100_000
_MOST_IMPULSES = 2_000_000
"""In all draws. At high rates they differ little, so fewer will do."""
_FEWEST_DRAWS = 30
"""The effective number that must bear on an answer."""
_LARGEST_IMPULSE = 1e12


@dataclass(frozen=True)
class Successive:
    """For each draw, the Gaussian law of the increments, of which the oldest is first."""

    means: FloatArray
    roots: FloatArray
    """The Cholesky factors of their covariances."""
    is_zero: NDArray[np.bool_]
    """No impulse reaches the increment."""
    has_atom: bool

    @classmethod
    def of(cls, process: SparseProcess, blur: float) -> Self:
        """Impulsive increments are blurred, since one impulse alone puts them on a surface."""
        operator, order = process.operator, process.operator.order
        rates, means, variances, background = _mixture(process)
        cells, rate, rng = 2 * order - 1, rates.sum(), np.random.default_rng(0)
        draws = int(np.clip(_MOST_IMPULSES / (rate * cells), 1, _DRAWS)) if rate else 1
        mean, covariance = np.zeros((draws, order)), np.zeros((draws, order, order))
        is_zero = np.full((draws, order), not background)
        for cell in range(1 - order, order):
            # Increment i sees this cell through the spline's piece i − cell.
            seeing = np.arange(max(cell, 0), min(cell + order, order))
            root = operator.gram_root[:, seeing - cell]
            covariance[:, seeing[:, None], seeing] += background * root.T @ root
            owners = np.repeat(np.arange(draws), rng.poisson(rate, draws))
            kinds = np.searchsorted(np.cumsum(rates), rate * rng.random(owners.size))
            responses = operator.pieces(rng.random(owners.size))[seeing - cell]
            is_zero[owners[:, None], seeing] = False
            for i, row in zip(seeing, responses, strict=True):
                mean[:, i] += np.bincount(owners, means[kinds] * row, draws)
                for j, other in zip(seeing, responses, strict=True):
                    covariance[:, i, j] += np.bincount(
                        owners, variances[kinds] * row * other, draws
                    )
        scale, has_atom = process.gaussian_scale or process.innovation.scale, not background
        blurring = (blur / scale) ** 2 if has_atom else 0.0
        # The last term keeps a huge impulse from rounding the others away.
        floor = blurring + 1e-13 * covariance.trace(axis1=1, axis2=2)
        roots = np.linalg.cholesky(covariance + floor[:, None, None] * np.eye(order))
        return cls(scale * mean, scale * roots, is_zero, has_atom)

    def conditional(self, u: FloatArray, earlier: FloatArray) -> tuple[float, FloatArray]:
        """The atom of the last increment, and its density at `u`, given the others."""
        weights, is_zero, centres, widths = self._given(earlier)
        terms = (weights * _bell(point, centres, widths) for point in u.flat)
        density = np.reshape([term @ ~is_zero for term in terms], u.shape)
        return float(weights @ is_zero), density

    def chance(self, increments: FloatArray) -> float:
        """`conditional` at the last of these: its atom if that is zero, and else its density."""
        weights, is_zero, centres, widths = self._given(increments[:-1])
        if increments[-1] == 0 and self.has_atom:
            return self._total(weights * is_zero)
        return self._total(weights * ~is_zero * _bell(increments[-1], centres, widths))

    def _given(
        self, earlier: FloatArray
    ) -> tuple[FloatArray, NDArray[np.bool_], FloatArray, FloatArray]:
        """The weights of the draws that fit, and the last increment's law in each."""
        fits = (self.is_zero[:, :-1] == ((earlier == 0) & self.has_atom)).all(axis=1)
        centres, roots, logs = self.means[fits], self.roots[fits], np.zeros(fits.sum())
        for i, value in enumerate(earlier):
            surprise = (value - centres[:, i]) / roots[:, i, i]
            logs -= surprise**2 / 2 + np.log(roots[:, i, i])
            centres += surprise[:, None] * roots[:, :, i]
        weights = np.exp(logs - logs.max(initial=-np.inf))
        weights /= self._total(weights)
        return weights, self.is_zero[fits, -1], centres[:, -1], roots[:, -1, -1]

    def _total(self, terms: FloatArray) -> float:
        """Their sum, if enough draws share in it. A Gaussian process has only one."""
        total = float(terms.sum())
        is_exact = len(self.means) == 1 and not self.has_atom
        if not (is_exact or (total > 0 and np.sum((terms / total) ** 2) < 1 / _FEWEST_DRAWS)):
            raise InputError(
                f"these increments are too rare for {len(self.means):,} draws of the impulses"
            )
        return total


def _mixture(process: SparseProcess) -> Mixture:
    innovation = process.innovation
    if isinstance(innovation, Gaussian) or process.gaussian_scale:
        return Mixture(np.empty(0), np.empty(0), np.empty(0), background=1.0)
    if isinstance(innovation, ImpulsivePoisson):
        innovation.check_size(2 * process.operator.order)
    return mixture_of(innovation, _LARGEST_IMPULSE)


def _bell(x: float, centres: FloatArray, widths: FloatArray) -> FloatArray:
    return np.asarray(np.exp(-(((x - centres) / widths) ** 2) / 2) / (widths * np.sqrt(2 * np.pi)))
