"""Zhou and Jalali's first-order Markov source."""

from collections.abc import Callable
from typing import Annotated

from pydantic import Field, FiniteFloat, PositiveInt

from denoisebench import Synthetic, component
from denoisebench_plugins.models.law import Law, share_out
from denoisebench_plugins.models.structured import CITATION
from denoisebench_plugins.models.structured.markov import IDENTITY, Affine, MarkovModel
from denoisebench_plugins.support.datasets.synthetic import Length, Weights, draws_from

Maps = Annotated[list[Affine | Callable[[float], float]], Field(min_length=1, max_length=64)]


@component(citation=CITATION)
def markov(
    *,
    length: Length = 10_000,
    count: PositiveInt = 10,
    q0: Annotated[float, Field(ge=1e-7, le=1)] = 0.1,
    maps: Maps | None = None,
    weights: Weights = None,
    density: str = "uniform",
    density_params: dict[str, FiniteFloat] | None = None,
) -> Synthetic:
    """Each sample is a map of the last, or a fresh draw (equation 8; by default, Example 2).

    Every signal starts from the stationary law.

    Args:
        length: Samples in each signal.
        count: Signals to score.
        q0: The probability of a fresh draw, which is the information dimension.
        maps: Lipschitz maps of the range into itself, each `{slope: a, offset: b}` or a function
            such as `mine.py:tent`. By default, the identity alone.
        weights: The proportions in which the maps share 1 − q0; equal by default.
        density: The scipy.stats name of the law of a fresh draw. Its density must be bounded, and
            so must its support, which is the source's range.
        density_params: Its shape parameters, `loc` and `scale`.
    """
    chosen: tuple[Callable[[float], float], ...] = tuple(maps or [IDENTITY])
    law = Law.named(density, density_params or {})
    model = MarkovModel(q0, chosen, share_out(1 - q0, weights, len(chosen)), law)
    return draws_from(model, length=length, count=count, bounds=model.bounds)
