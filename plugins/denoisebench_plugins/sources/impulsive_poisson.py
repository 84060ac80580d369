"""Processes with a finite rate of innovation."""

from pydantic import PositiveFloat, PositiveInt

from denoisebench import Synthetic, component
from denoisebench_plugins.models.sparse import CITATION
from denoisebench_plugins.models.sparse.innovations import AmplitudeLaw, ImpulsivePoisson
from denoisebench_plugins.models.sparse.operators import DERIVATIVE, Coefficients, Operator
from denoisebench_plugins.models.sparse.process import SparseProcess
from denoisebench_plugins.support.datasets.synthetic import Length, Scale, draws_from


@component(citation=CITATION)
def impulsive_poisson(
    *,
    rate: PositiveFloat = 0.6,
    amplitude: AmplitudeLaw = "gaussian",
    scale: Scale = 1.0,
    operator: Coefficients = DERIVATIVE,
    length: Length = 200,
    count: PositiveInt = 100,
) -> Synthetic:
    """Random impulses through the inverse of an operator; by default, a piecewise-constant signal.

    Args:
        rate: The mean number of impulses in one sampling step.
        amplitude: The law of the impulses' amplitudes.
        scale: The standard deviation of the amplitudes.
        operator: The coefficients `[λ0, λ1, ...]` of L = Σ λ_i D^i. `[0, 1]` is D, `[a, 1]` is
            D + aI and `[0, 0, 1]` is D².
        length: Samples in each signal.
        count: Signals to score.
    """
    innovation = ImpulsivePoisson(rate, amplitude, scale)
    innovation.check_size(length)
    return draws_from(SparseProcess(innovation, Operator(operator)), length=length, count=count)
