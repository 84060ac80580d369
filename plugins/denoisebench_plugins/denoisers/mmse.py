"""The posterior mean, which no denoiser can beat in mean squared error."""

import math
from typing import Annotated, Protocol, runtime_checkable

import numpy as np
from pydantic import Field

from denoisebench import Approximation, FloatArray, NoiseModel, Skip, component
from denoisebench_plugins.models.likelihood import Likelihood
from denoisebench_plugins.models.sparse.process import TOLERANCE, SparseProcess


@runtime_checkable
class HasPosteriorMean(Protocol):
    """A probability model that can compute E[x | y] under white Gaussian noise."""

    def posterior_mean(self, y: FloatArray, sigma: float) -> FloatArray: ...


@runtime_checkable
class TakesLikelihood(Protocol):
    """A built-in model that may also compute it under other noise."""

    def posterior_mean_under(self, y: FloatArray, likelihood: Likelihood) -> FloatArray | None: ...


@component(accepts=["signal"], optimal=True)
def mmse(
    y: FloatArray,
    sigma: float,
    *,
    tolerance: Annotated[float, Field(ge=1e-6, le=0.1)] = TOLERANCE,
    model: object,
    noise: NoiseModel | None = None,
    data_range: tuple[float, float] | None = None,
    rng: np.random.Generator | None = None,
) -> FloatArray | Approximation:
    """The posterior mean E[x | y] under the source's own model.

    The model does the work, so any source can offer it for white Gaussian noise: give the model a
    method `posterior_mean(y, sigma)`. That method is never called with σ = 0. The built-in sources
    of first order also allow for noise that is impulsive, or that depends on the signal. Any other
    noise is taken for white, and the estimate is then not reported as the optimum.

    Args:
        tolerance: Where it must sample, the share of its MSE that may be Monte Carlo error.
    """
    if not isinstance(model, HasPosteriorMean):
        raise Skip(f"the source's model ({type(model).__name__}) has no posterior mean")
    if sigma == 0:
        return y
    if noise is None or noise.is_white_gaussian:
        return _under_white_noise(y, sigma, model, tolerance, rng)
    likelihood = Likelihood.of(noise, data_range) if noise.origin == "declared" else None
    if likelihood and isinstance(model, TakesLikelihood):
        estimate = model.posterior_mean_under(y, likelihood)
        if estimate is not None:
            return estimate
    return Approximation(np.asarray(_under_white_noise(y, sigma, model, tolerance, rng)), math.inf)


def _under_white_noise(
    y: FloatArray,
    sigma: float,
    model: HasPosteriorMean,
    tolerance: float,
    rng: np.random.Generator | None,
) -> FloatArray | Approximation:
    if isinstance(model, SparseProcess) and model.is_sampled:
        return model.sampled_mean(y, sigma, rng or np.random.default_rng(0), tolerance)
    return model.posterior_mean(y, sigma)
