"""Differential operators, with their discrete filters and L-splines (Amini and Unser, Sec. 3)."""

from collections.abc import Sequence
from functools import cached_property
from typing import Annotated

import numpy as np
from numpy.polynomial import chebyshev, legendre
from numpy.typing import ArrayLike
from pydantic import AfterValidator

from denoisebench import FloatArray, InputError

DERIVATIVE = (0.0, 1.0)
MAX_ORDER = 6
MAX_ROOT = 30.0


class Operator:
    """The operator L = Σ λ_i D^i, from its coefficients λ_0, λ_1, ..., λ_n.

    `(0, 1)` is D, `(a, 1)` is D + aI, `(0, 0, 1)` is D², and `(ω², 2ζω, 1)` is a damped oscillator.

    Attributes:
        order: n.
        filter: The discrete counterpart d[0], ..., d[n] of L, with d[0] = 1. It annihilates the
            samples of every function that L annihilates.
    """

    def __init__(self, coefficients: Sequence[float] = DERIVATIVE) -> None:
        self.coefficients = tuple(map(float, coefficients))
        self.order = len(self.coefficients) - 1
        if not 1 <= self.order <= MAX_ORDER:
            raise InputError(
                f"an operator has 2 to {MAX_ORDER + 1} coefficients, those of I, D, D² and so on; "
                f"got {list(self.coefficients)}"
            )
        if not np.isfinite(self.coefficients).all() or abs(self.coefficients[-1]) < 1e-100:
            raise InputError("an operator's coefficients must be finite, and the last one not zero")
        roots = np.roots(self.coefficients[::-1])
        fastest = np.abs(roots).max()
        if fastest > MAX_ROOT:
            raise InputError(
                f"the operator has a root of magnitude {fastest:.3g}, and the limit is "
                f"{MAX_ROOT:g}: its response would be far quicker than the sampling step of 1"
            )
        self.filter: FloatArray = np.array(np.poly(np.exp(roots)).real, dtype=np.float64)
        self._degree = 16 + int(2 * fastest)

    def __repr__(self) -> str:
        return f"Operator({self.coefficients})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Operator) and self.coefficients == other.coefficients

    def __hash__(self) -> int:
        return hash(self.coefficients)

    def increments(self, samples: ArrayLike) -> FloatArray:
        """The generalised increments u[k] = Σ d[i] s[k − i] of equation 4, for k ≥ n."""
        signal = np.asarray(samples, dtype=np.float64)
        if signal.size <= self.order:
            return np.empty(0)
        return np.convolve(signal, self.filter, mode="valid")

    def spline(self, x: ArrayLike) -> FloatArray:
        """The L-spline β_L(x): the filter d applied to L's causal Green's function.

        It is zero outside [0, n).
        """
        points = np.asarray(x, dtype=np.float64)
        values = np.zeros(points.shape)
        for index, series in enumerate(self.series.T):
            inside = (index <= points) & (points < index + 1)
            values[inside] = chebyshev.chebval(2 * (points[inside] - index) - 1, series)
        return values

    def pieces(self, t: FloatArray) -> FloatArray:
        """β_L(t), β_L(t + 1), ..., β_L(t + n − 1) as rows, for a vector t in [0, 1]."""
        return np.asarray(chebyshev.chebval(2 * t - 1, self.series))

    @cached_property
    def quadrature(self) -> tuple[FloatArray, FloatArray]:
        """`pieces` at Gauss-Legendre nodes, and the weights that integrate over [0, 1]."""
        constant = self.order == 1 and self.coefficients[0] == 0
        nodes, weights = legendre.leggauss(1 if constant else 4 * self._degree)
        return self.pieces((nodes + 1) / 2), weights / 2

    @cached_property
    def gram_root(self) -> FloatArray:
        """The R whose RᵀR is the pieces' Gram matrix. QR finds it even if that is near singular."""
        pieces, weights = self.quadrature
        return np.asarray(np.linalg.qr((pieces * np.sqrt(weights)).T).R)

    @cached_property
    def series(self) -> FloatArray:
        """A Chebyshev series for each piece, exact to rounding even where roots coincide."""
        from scipy.linalg import expm, toeplitz

        *lower, leading = self.coefficients
        companion = np.eye(self.order, k=1)
        companion[-1] = -np.array(lower) / leading
        apply_filter = np.triu(toeplitz(self.filter[:-1]))
        degree = self._degree if any(lower) else self.order - 1
        nodes = chebyshev.chebpts1(degree + 1)
        times = (nodes[:, None] + 1) / 2 + np.arange(self.order)
        green = expm(times[..., None, None] * companion)[..., 0, -1] / leading
        return np.asarray(chebyshev.chebfit(nodes, green @ apply_filter, degree))


Coefficients = Annotated[
    tuple[float, ...], AfterValidator(lambda values: Operator(values).coefficients)
]
"""The annotation of a parameter that gives an operator, so that a bad one is refused early."""
