"""Bring an image within what a network was trained on."""

from collections.abc import Callable

from denoisebench import FloatArray
from denoisebench_plugins.support.imaging.tiles import is_noiseless
from denoisebench_plugins.support.networks.faint import without_harm

_SLACK = 0.5
"""How far past 0 and 1 a value may lie, beyond what noise explains, in an image on that scale."""


def within_training_range(
    denoise: Callable[[FloatArray, float], FloatArray],
    y: FloatArray,
    sigma: float,
    *,
    greatest_sigma: float,
) -> FloatArray:
    """Call `denoise(y, sigma)`, on a rescaled copy if the network has seen nothing like `y`.

    That is so if `y` is not on the scale of 0 to 1, or if its noise is above `greatest_sigma`.
    Under faint noise, see `without_harm`.
    """
    low, high = float(y.min()), float(y.max())
    if is_noiseless(low, high, sigma):
        return y.copy()
    centre, width = 0.5, 1.0
    if max(-low, high - 1) > _SLACK + 6 * sigma:
        centre, width = (low + high) / 2, high - low - 4 * sigma
    width = max(width, sigma / greatest_sigma)
    if (centre, width) == (0.5, 1.0):
        return without_harm(denoise, y, sigma)
    estimate = without_harm(denoise, (y - centre) / width + 0.5, sigma / width)
    return (estimate - 0.5) * width + centre
