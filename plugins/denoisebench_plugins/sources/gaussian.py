"""Gaussian processes, the non-sparse members of the family."""

from pydantic import PositiveInt

from denoisebench import Synthetic, component
from denoisebench_plugins.models.sparse import CITATION
from denoisebench_plugins.models.sparse.innovations import Gaussian
from denoisebench_plugins.models.sparse.operators import DERIVATIVE, Coefficients, Operator
from denoisebench_plugins.models.sparse.process import SparseProcess
from denoisebench_plugins.support.datasets.synthetic import Length, Scale, draws_from


@component(citation=CITATION)
def gaussian(
    *,
    scale: Scale = 1.0,
    operator: Coefficients = DERIVATIVE,
    length: Length = 200,
    count: PositiveInt = 100,
) -> Synthetic:
    """Gaussian white noise through the inverse of an operator; by default, Brownian motion.

    Args:
        scale: The standard deviation of the white noise's integral over one sampling step.
        operator: The coefficients `[λ0, λ1, ...]` of L = Σ λ_i D^i. `[0, 1]` is D, `[a, 1]` is
            D + aI and `[0, 0, 1]` is D².
        length: Samples in each signal.
        count: Signals to score.
    """
    return draws_from(
        SparseProcess(Gaussian(scale), Operator(operator)), length=length, count=count
    )
