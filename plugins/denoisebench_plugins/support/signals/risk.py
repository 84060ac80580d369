"""Choosing a weight from the noisy signal alone, by Stein's unbiased risk estimate (SURE).

This is not `RiskEstimator`, which scores a denoiser: that needs small probes, to be unbiased, and
several, with their errors. Choosing a weight needs only the lowest point of a smooth curve. One
large probe gives that in two solves for each weight, where `RiskEstimator` takes up to nine.
"""

from collections.abc import Callable
from functools import cache

import numpy as np

from denoisebench import FloatArray, Skip

Solver = Callable[[FloatArray, float], FloatArray]
"""From a noisy signal and a weight to an estimate."""

_MAX_DOUBLINGS = 30
_NUDGE = 0.3
"""In units of σ. A sizeable probe also sees an estimator's jumps, and evens out the risk."""


def risk_estimator(solve: Solver, y: FloatArray, sigma: float) -> Callable[[float], float]:
    """The function from a weight to the estimated ‖solve(y, weight) − x‖² / σ².

    The divergence comes from one fixed random probe (Ramani, Blu and Unser, "Monte-Carlo SURE",
    2008).
    """
    probe = np.random.default_rng(0).choice([-1.0, 1.0], y.size)
    nudged = y + _NUDGE * sigma * probe

    @cache
    def risk(weight: float) -> float:
        try:
            estimate, moved = solve(y, weight), solve(nudged, weight)
        except Skip:  # this weight is beyond the solver, but a lighter one may do
            return np.inf
        residual = (y - estimate) / sigma
        divergence = probe @ (moved - estimate) / (_NUDGE * sigma)
        return float(residual @ residual + 2 * divergence - y.size)

    return risk


def least_risk(solve: Solver, y: FloatArray, sigma: float, *, start: float) -> FloatArray:
    """Solve at a weight that is doubled or halved from `start` while the estimated risk falls."""
    if sigma == 0:
        return y.copy()
    risk, best = risk_estimator(solve, y, sigma), start
    while start / 2**_MAX_DOUBLINGS < best < start * 2**_MAX_DOUBLINGS:
        rival = min((best / 4, best / 2, best * 2, best * 4), key=risk)
        if not risk(rival) < risk(best) - 1e-3:
            break
        best = rival
    return solve(y, best)
