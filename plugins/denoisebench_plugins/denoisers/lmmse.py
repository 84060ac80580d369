"""Quadratic smoothing: the best linear estimator for a first-order process."""

import numpy as np

from denoisebench import FloatArray, Range, component
from denoisebench_plugins.models.sparse import CITATION
from denoisebench_plugins.models.sparse.banded import smooth
from denoisebench_plugins.models.sparse.operators import DERIVATIVE
from denoisebench_plugins.support.signals.risk import least_risk
from denoisebench_plugins.support.signals.variational import OperatorChoice, Weight, chosen_operator


@component(accepts=["signal"], tune={"tau": Range(1e-7, 1e5)}, citation=f"{CITATION}, equation 11")
def lmmse(
    y: FloatArray,
    sigma: float,
    *,
    tau: Weight | None = None,
    operator: OperatorChoice = DERIVATIVE,
    model: object = None,
) -> FloatArray:
    """Linear smoothing: minimise Σ (y[k] − s[k])² + τ Σ (s[k] − s[k−1])².

    Where increments are uncorrelated with variance v, τ = σ²/v is the linear MMSE estimator.

    Args:
        tau: The weight τ. By default, the one with the least estimated risk (SURE) on this input.
        operator: Penalise the generalised increments of this operator: its coefficients
            `[λ0, λ1, ...]`, or `source` for the source's own.
    """
    d = chosen_operator(operator, model).filter

    def solve(signal: FloatArray, weight: float) -> FloatArray:
        return smooth(signal, d, np.array([1 / weight])) if weight else signal.copy()

    return least_risk(solve, y, sigma, start=1.0) if tau is None else solve(y, tau)
