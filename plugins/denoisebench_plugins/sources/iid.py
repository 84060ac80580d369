"""Zhou and Jalali's memoryless source."""

from typing import Annotated

from pydantic import Field, FiniteFloat, PositiveInt

from denoisebench import Synthetic, component
from denoisebench_plugins.models.law import Law, share_out
from denoisebench_plugins.models.structured import CITATION
from denoisebench_plugins.models.structured.iid import IidModel
from denoisebench_plugins.support.datasets.synthetic import Length, Weights, draws_from


@component(citation=CITATION)
def iid(
    *,
    length: Length = 10_000,
    count: PositiveInt = 10,
    q0: Annotated[float, Field(ge=0, le=1)] = 0.1,
    atoms: Annotated[tuple[FiniteFloat, ...], Field(min_length=1)] = (0.0,),
    weights: Weights = None,
    density: str = "uniform",
    density_params: dict[str, FiniteFloat] | None = None,
) -> Synthetic:
    """Independent samples, each an atom or a continuous draw (equation 6; by default, Example 1).

    Args:
        length: Samples in each signal.
        count: Signals to score.
        q0: The probability of a continuous draw, which is the information dimension.
        atoms: The values that have a probability of their own.
        weights: The proportions in which the atoms share 1 − q0; equal by default.
        density: The scipy.stats name of the continuous part, whose density must be bounded.
        density_params: Its shape parameters, `loc` and `scale`.
    """
    law = Law.named(density, density_params or {})
    model = IidModel(q0, tuple(map(float, atoms)), share_out(1 - q0, weights, len(atoms)), law)
    return draws_from(model, length=length, count=count, bounds=model.bounds)
