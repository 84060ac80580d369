"""Heavy-tailed processes, whose realisations are compressible."""

from typing import Annotated

from pydantic import Field, PositiveInt

from denoisebench import Synthetic, component
from denoisebench_plugins.models.sparse import CITATION
from denoisebench_plugins.models.sparse.innovations import AlphaStable
from denoisebench_plugins.models.sparse.operators import DERIVATIVE, Coefficients, Operator
from denoisebench_plugins.models.sparse.process import SparseProcess
from denoisebench_plugins.support.datasets.synthetic import Length, Scale, draws_from


@component(citation=CITATION)
def alpha_stable(
    *,
    alpha: Annotated[float, Field(gt=0, le=2)] = 1.0,
    scale: Scale = 1.0,
    operator: Coefficients = DERIVATIVE,
    length: Length = 200,
    count: PositiveInt = 100,
) -> Synthetic:
    """Symmetric α-stable noise through the inverse of an operator; by default, a Cauchy flight.

    Args:
        alpha: The tail index. Smaller is heavier; 1 is Cauchy's law, and 2 the normal law.
        scale: The noise's integral over one sampling step has the characteristic function
            exp(−|scale · ω|^α). At α = 2 its variance is 2 · scale².
        operator: The coefficients `[λ0, λ1, ...]` of L = Σ λ_i D^i. `[0, 1]` is D, `[a, 1]` is
            D + aI and `[0, 0, 1]` is D².
        length: Samples in each signal.
        count: Signals to score.
    """
    process = SparseProcess(AlphaStable(alpha, scale), Operator(operator))
    return draws_from(process, length=length, count=count)
