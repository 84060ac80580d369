"""Running sums of independent increments, the test signals of much recent work on sparse priors."""

from typing import Annotated

from pydantic import Field, FiniteFloat, PositiveInt

from denoisebench import InputError, Synthetic, component
from denoisebench_plugins.models.law import Law
from denoisebench_plugins.models.sparse.levy import LevyProcess
from denoisebench_plugins.support.datasets.synthetic import Length, draws_from


@component(
    citation="Zach, Haouchat and Unser, “A statistical benchmark for diffusion posterior "
    "sampling algorithms”, arXiv:2509.12821"
)
def levy(
    *,
    density: str = "uniform",
    density_params: dict[str, FiniteFloat] | None = None,
    q0: Annotated[float, Field(gt=0, le=1)] = 1.0,
    pole: Annotated[float, Field(ge=-1, le=1)] = 1.0,
    length: Length = 200,
    count: PositiveInt = 100,
) -> Synthetic:
    """A discrete Lévy process: each sample is the last plus an independent increment.

    The first sample is an increment too.

    Args:
        density: The scipy.stats name of the increments' law, such as `laplace` or `t`.
        density_params: Its shape parameters, `loc` and `scale`.
        q0: The probability that an increment is drawn from that law. Otherwise it is zero.
        pole: The increments are s[k] − pole · s[k−1], a discrete first-order operator.
        length: Samples in each signal.
        count: Signals to score.
    """
    if density == "vonmises":  # SciPy draws it on a circle, but repeats its density along the line.
        raise InputError("density: vonmises is circular; use vonmises_line")
    law = Law.named(density, density_params or {}, is_bounded=False)
    return draws_from(LevyProcess(law, q0, pole), length=length, count=count)
