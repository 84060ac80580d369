"""Quadratic smoothing: the best linear estimator for a first-order process."""

import numpy as np

from denoisebench import FloatArray, Range, component
from denoisebench_plugins.models.sparse import CITATION
from denoisebench_plugins.models.sparse.banded import smooth
from denoisebench_plugins.models.sparse.operators import DERIVATIVE
from denoisebench_plugins.support.signals.risk import least_risk
from denoisebench_plugins.support.signals.variational import (
    OperatorChoice,
    Weight,
    chosen_filter,
    starting_from_rest,
)


@component(accepts=["signal"], tune={"tau": Range(1e-7, 1e5)}, citation=f"{CITATION}, equation 11")
def lmmse(
    y: FloatArray,
    sigma: float,
    *,
    tau: Weight | None = None,
    operator: OperatorChoice = DERIVATIVE,
    from_rest: bool = False,
    model: object = None,
) -> FloatArray:
    """Linear smoothing: minimise Σ (y[k] − s[k])² + τ Σ (s[k] − s[k−1])².

    Where increments are uncorrelated with variance v, τ = σ²/v is the linear MMSE estimator.

    Args:
        tau: The weight τ. By default, the one with the least estimated risk (SURE) on this input.
        operator: Penalise the generalised increments of this operator: its coefficients
            `[λ0, λ1, ...]`, or `source` for the source's own.
        from_rest: Penalise a signal's first sample too, as an increment from zero.
    """
    d = chosen_filter(operator, model)

    def solve(signal: FloatArray, weight: float) -> FloatArray:
        return smooth(signal, d, np.array([1 / weight])) if weight else signal.copy()

    solver = starting_from_rest(solve, d) if from_rest else solve
    return least_risk(solver, y, sigma, start=1.0) if tau is None else solver(y, tau)
