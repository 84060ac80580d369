"""The mean squared error as a share of the noise variance."""

from denoisebench import LAYOUTS, FloatArray, Risk, Skip, component
from denoisebench_plugins.metrics.mse import mse


@component(accepts=LAYOUTS, better="lower", relative=True)
def mse_ratio(
    clean: FloatArray, estimate: FloatArray, *, sigma: float, risk: Risk | None = None
) -> float:
    """MSE/σ²: the share of the noise variance that is left. Doing nothing scores about 1."""
    if risk:
        return risk.mse / risk.noise_power
    if sigma**2 == 0:
        raise Skip("MSE/σ² is undefined at σ = 0")
    return mse(clean, estimate) / sigma**2
