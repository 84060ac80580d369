"""Guards for photon counts that are gathered in a few samples.

The stabilising transform flattens peaks, so a denoiser takes more off them than it should.
"""

import numpy as np

from denoisebench import FloatArray, NoiseModel

_MOSTLY = 0.9
"""With this share of the variance in read noise, the noise is as good as even."""
_LONE = 0.25
"""In lone spikes, the product of neighbours is under this share of the mean square."""
_MARGIN = 1.1
"""How far a mean square may pass σ² by chance, or by an error in σ."""


def is_worth_stabilising(y: FloatArray, noise: NoiseModel) -> bool:
    """False for lone spikes, and where nearly all the noise is read noise, as on a dark sky."""
    is_read_noise = noise.read_noise**2 > _MOSTLY * noise.sigma**2
    return not (is_read_noise or _are_lone_spikes(y, noise.sigma))


def _are_lone_spikes(y: FloatArray, sigma: float) -> bool:
    """Whether the clean data is mostly single bright samples, which no neighbour can improve."""
    power = float(np.vdot(y, y)) / y.size
    if len(y) < 2 or power <= _MARGIN * sigma**2:
        return False
    return float(np.vdot(y[1:], y[:-1])) / y[1:].size < _LONE * (power - sigma**2)


def return_excess(estimate: FloatArray, y: FloatArray, sigma: float) -> FloatArray:
    """If more was removed than there was noise, put the excess back, by James and Stein's rule."""
    removed = y - estimate
    power, allowed = float(np.vdot(removed, removed)) / y.size, _MARGIN * sigma**2
    if power <= allowed:
        return estimate
    return estimate + (1 - allowed / power) * removed
