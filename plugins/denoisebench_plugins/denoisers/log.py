"""The logarithmic penalty, which gives the MAP estimator for Cauchy increments."""

from typing import Annotated

import numpy as np
from pydantic import Field

from denoisebench import FloatArray, Range, component, kernel
from denoisebench_plugins.models.sparse import CITATION
from denoisebench_plugins.models.sparse.banded import check_weight, solve_banded
from denoisebench_plugins.models.sparse.operators import DERIVATIVE
from denoisebench_plugins.support.signals.risk import least_risk
from denoisebench_plugins.support.signals.variational import (
    OperatorChoice,
    Weight,
    chosen_filter,
    starting_from_rest,
)

MAX_SWEEPS = 100_000
_TOLERANCE = 1e-9
_LEAST_MARGIN = 16


@component(
    accepts=["signal"],
    tune={"tau": Range(1e-3, 1e3, sigma_power=2)},
    citation=f"{CITATION}, equation 9",
)
def log(
    y: FloatArray,
    sigma: float,
    *,
    tau: Weight | None = None,
    scale: Annotated[float, Field(gt=0, allow_inf_nan=False)] | None = None,
    operator: OperatorChoice = DERIVATIVE,
    from_rest: bool = False,
    model: object = None,
) -> FloatArray:
    """Log regularisation: minimise Σ (y[k] − s[k])² + τ Σ log(1 + (s[k] − s[k−1])²).

    The objective is not convex. This descends from s = y to a stationary point.

    Args:
        tau: The weight τ. By default, the one with the least estimated risk (SURE) on this input.
        scale: The unit in which increments are measured inside the logarithm. It is 1, as in the
            paper, when `tau` is given; otherwise it is σ, which suits data in any units.
        operator: Penalise the generalised increments of this operator: its coefficients
            `[λ0, λ1, ...]`, or `source` for the source's own.
        from_rest: Penalise a signal's first sample too, as an increment from zero.
    """
    d = chosen_filter(operator, model)
    unit = scale or (sigma if tau is None else 1.0)

    def solve(signal: FloatArray, weight: float) -> FloatArray:
        if signal.size < d.size:
            return signal.copy()
        check_weight(weight / unit / unit, d)
        increments = np.convolve(signal, d, mode="valid") / unit
        return signal + unit * descend(
            increments, tuple(d.tolist()), weight / unit / unit, MAX_SWEEPS
        )

    solver = starting_from_rest(solve, d) if from_rest else solve
    return least_risk(solver, y, sigma, start=2 * sigma**2) if tau is None else solver(y, tau)


@kernel
def descend(
    increments: FloatArray, d: tuple[float, ...], tau: float, max_sweeps: int
) -> FloatArray:
    """Minimise ‖e‖² + τ Σ log(1 + u²) over the correction e = s − y, where u = increments + d ∗ e.

    This is reweighted least squares. The tangent of the logarithm at u² lies above it, so
    minimising the resulting quadratic, over all samples or over any stretch of them, never raises
    the objective. Each sweep revisits only the stretches whose gradient has yet to vanish, so a
    few slow places do not hold up a long signal.
    """
    # As `d` is a tuple, its length is known when compiling, and the loops over it unroll.
    order = len(d) - 1
    size = increments.size + order
    correction, pull, bands = np.zeros(size), np.zeros(size), np.empty((size, len(d)))
    # These are indexed by an increment's newest sample, and are zero where there is no increment.
    weights, forces = np.zeros(size + order), np.zeros(size + order)

    def linearise(start: int, stop: int) -> None:
        """Update the weights, and `pull` (−½ the gradient), after a change to start..stop."""
        for k in range(max(start, order), min(stop + order, size)):
            u = increments[np.uintp(k - order)]
            for lag in range(len(d)):
                u += d[lag] * correction[np.uintp(k - lag)]
            weight = tau / (1 + u * u)
            weights[np.uintp(k)], forces[np.uintp(k)] = weight, weight * u
        for i in range(max(start - order, 0), min(stop + order, size)):
            total = correction[np.uintp(i)]
            for lag in range(len(d)):
                total += d[lag] * forces[np.uintp(i + lag)]
            pull[np.uintp(i)] = -total

    linearise(0, size)
    # A stretch must outreach the smoothing, or a change would only creep along the signal.
    margin = int(min(_LEAST_MARGIN + 2 * tau ** (0.5 / order), float(size)))
    largest = gain = 0.0
    for lag in range(len(d)):
        gain += abs(d[lag])
    for _ in range(max_sweeps):
        # The second term is the rounding error of the gradient itself.
        tolerance = largest * (_TOLERANCE + 1e-15 * tau * gain**2)
        start, settled = 0, True
        while start < size:
            if not abs(pull[start]) > tolerance:
                start += 1
                continue
            stop, start = start, max(start - margin, 0)
            latest = stop
            while stop < min(latest + margin, size):
                latest = stop if abs(pull[stop]) > tolerance else latest
                stop += 1
            for i in range(start, stop):
                for lag in range(len(d)):
                    entry = 1.0 if lag == 0 else 0.0
                    for ahead in range(len(d) - lag):
                        entry += weights[np.uintp(i + ahead)] * d[ahead] * d[ahead + lag]
                    bands[np.uintp(i), lag] = entry
            solve_banded(bands[start:stop], pull[start:stop])
            for i in range(start, stop):
                correction[i] += pull[i]
                largest = max(largest, abs(correction[i]))
            linearise(start, stop)
            start, settled = stop, False
        if settled:
            break
    return correction
