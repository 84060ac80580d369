"""The exact Potts estimate, which is Q-MAP for piecewise-constant signals at b = ∞."""

import numpy as np

from denoisebench import FloatArray, component
from denoisebench_plugins.denoisers.potts.solver import solve_potts
from denoisebench_plugins.support.signals.penalty import (
    TUNE,
    Penalty,
    break_even,
    excerpts,
    resolve,
)
from denoisebench_plugins.support.signals.risk import risk_estimator

_PILOT_LENGTH = 40_000
_ENOUGH_JUMPS = 200
_SPARSE_RATE = 0.04
_LITTLE_GAIN = 0.9
"""An estimated MSE/σ² above this casts doubt on the model of steps."""


@component(
    accepts=["signal"],
    tune=TUNE,
    citation="R. Maidstone, T. Hocking, G. Rigaill and P. Fearnhead, "
    '"On optimal multiple changepoint algorithms for large data", 2017',
)
def potts(
    y: FloatArray,
    sigma: float,
    *,
    penalty: Penalty = "auto",
    data_range: tuple[float, float] | None = None,
) -> FloatArray:
    """The minimiser of ‖y − u‖² + λ · (number of jumps in u), clipped to the source's range if any.

    Args:
        penalty: λ: a number, `theorem` for σ^1.5, or `auto` to estimate it from the rate and the
            size of the jumps in `y`.
    """
    estimate = solve_potts(y, resolve(penalty, sigma, lambda: _estimate_penalty(y, sigma)))
    return estimate if data_range is None else np.clip(estimate, *data_range)


def _estimate_penalty(y: FloatArray, sigma: float) -> float:
    """Empirical Bayes, where the jumps of a pilot estimate stand in for the source's."""
    sample = excerpts(y, _PILOT_LENGTH)
    penalty, _ = _penalty_from(solve_potts(sample, 6 * sigma**2), sigma)
    penalty, jumps = _penalty_from(solve_potts(sample, penalty), sigma)
    if jumps < _ENOUGH_JUMPS and sample.size < y.size:
        return _penalty_from(solve_potts(y, penalty), sigma)[0]
    if jumps < _SPARSE_RATE * sample.size:
        return penalty
    # A signal that is not made of steps is better left nearly alone.
    risk = risk_estimator(solve_potts, sample, sigma)
    if risk(penalty) < _LITTLE_GAIN * sample.size:
        return penalty
    return min(penalty, penalty / 2, penalty / 4, 0.0, key=risk)


def _penalty_from(pilot: FloatArray, sigma: float) -> tuple[float, int]:
    """The λ that suits the rate and the size of a pilot's jumps, and how many there are."""
    steps = np.diff(pilot)
    heights = np.abs(steps[steps != 0])
    spread = 1.25 * float(np.median(heights)) if heights.size else 0.0
    return break_even(sigma, (heights.size + 0.5) / pilot.size, spread), heights.size
