"""The posterior mean, which no denoiser can beat in mean squared error."""

from typing import Annotated, Protocol, runtime_checkable

import numpy as np
from pydantic import Field

from denoisebench import Approximation, FloatArray, Skip, component
from denoisebench_plugins.models.sparse.process import TOLERANCE, SparseProcess


@runtime_checkable
class HasPosteriorMean(Protocol):
    """A probability model that can compute E[x | y] under white Gaussian noise."""

    def posterior_mean(self, y: FloatArray, sigma: float) -> FloatArray: ...


@component(accepts=["signal"], optimal=True)
def mmse(
    y: FloatArray,
    sigma: float,
    *,
    tolerance: Annotated[float, Field(ge=1e-6, le=0.1)] = TOLERANCE,
    model: object,
    rng: np.random.Generator | None = None,
) -> FloatArray | Approximation:
    """The posterior mean E[x | y] under the source's own model and white Gaussian noise.

    The model does the work, so any source can offer it: give the model a method
    `posterior_mean(y, sigma)`. That method is never called with σ = 0.

    Args:
        tolerance: Where it must sample, the share of its MSE that may be Monte Carlo error.
    """
    if not isinstance(model, HasPosteriorMean):
        raise Skip(f"the source's model ({type(model).__name__}) has no posterior mean")
    if sigma > 0 and isinstance(model, SparseProcess) and model.is_sampled:
        return model.sampled_mean(y, sigma, rng or np.random.default_rng(0), tolerance)
    return model.posterior_mean(y, sigma) if sigma > 0 else y
