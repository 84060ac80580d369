"""Total variation denoising of signals, images and volumes."""

import numpy as np

from denoisebench import LAYOUTS, FloatArray, Range, Skip, component, is_colour, spatial_axes
from denoisebench_plugins.denoisers.tv.image import smooth_image
from denoisebench_plugins.denoisers.tv.taut_string import taut_string
from denoisebench_plugins.denoisers.tv.trend import filter_trend
from denoisebench_plugins.models.sparse import CITATION
from denoisebench_plugins.models.sparse.operators import DERIVATIVE
from denoisebench_plugins.support.signals.risk import least_risk
from denoisebench_plugins.support.signals.variational import (
    OperatorChoice,
    Weight,
    chosen_filter,
    starting_from_rest,
)


@component(
    accepts=LAYOUTS,
    tune={"tau": Range(3e-3, 100, sigma_power=1)},
    citation=f'{CITATION}, equation 10; L. Rudin, S. Osher and E. Fatemi, "Nonlinear total '
    'variation based noise removal algorithms", Physica D 60, 1992',
)
def tv(
    y: FloatArray,
    sigma: float,
    *,
    tau: Weight | None = None,
    operator: OperatorChoice = DERIVATIVE,
    from_rest: bool = False,
    model: object = None,
) -> FloatArray:
    """Total variation: minimise Σ (y[k] − s[k])² + τ Σ |s[k] − s[k−1]|.

    On an image or a volume the penalty is the length of each gradient, channel by channel.
    scikit-image's `weight` is τ/2.

    Args:
        tau: The weight τ. By default, for a signal, the one with the least estimated risk (SURE);
            for an image, a multiple of σ that falls as the image's detail rises.
        operator: Penalise a signal's generalised increments under this operator: its coefficients
            `[λ0, λ1, ...]`, or `source` for the source's own.
        from_rest: Penalise a signal's first sample too, as an increment from zero.
    """
    d = chosen_filter(operator, model)
    differences = d.tolist() == [1, -1]
    if y.ndim > 1:
        if not differences:
            raise Skip("`operator` applies to signals, not to images")
        radius = (_image_tau(y, sigma) if tau is None else tau) / 2
        if not is_colour(y.shape):
            return smooth_image(np.ascontiguousarray(y), radius)
        channels = np.moveaxis(y, 2, 0)
        smoothed = [smooth_image(np.ascontiguousarray(channel), radius) for channel in channels]
        return np.stack(smoothed, axis=2)

    def solve(signal: FloatArray, weight: float) -> FloatArray:
        if weight == 0 or signal.size < d.size:
            return signal.copy()
        if differences:
            return taut_string(signal, weight / 2)
        return filter_trend(signal, weight / 2, d)

    solver = starting_from_rest(solve, d) if from_rest else solve
    return least_risk(solver, y, sigma, start=2 * sigma) if tau is None else solver(y, tau)


def _image_tau(y: FloatArray, sigma: float) -> float:
    """A rule in the ratio of the image's roughness to that of pure noise.

    The two constants fit the best τ on synthetic "dead leaves" images, for σ from 5 to 100. That
    for volumes fits draws of `phantom` that no suite scores.
    """
    axes = spatial_axes(y.shape)
    steps = np.concatenate([np.diff(y, axis=axis).ravel() for axis in axes])
    if sigma == 0 or steps.size == 0:
        return 0.0
    roughness = np.abs(steps).mean() / (2 * sigma / np.sqrt(np.pi))
    return float((1.8 if len(axes) == 2 else 1.4) * sigma * max(roughness, 1) ** -1.5)
