"""From a noise level, as a suite gives it, to a standard deviation."""

import math

from denoisebench.api.errors import InputError
from denoisebench.plan.sources import Summary
from denoisebench.suite.schema import NoiseSection


def sigma_of(noise: NoiseSection | None, level: float, item: Summary) -> float:
    """The σ of an item at a level, in the units of its data."""
    if item.real_sigma is not None:
        return item.real_sigma
    if noise is None:
        raise InputError("'noise' is missing; give levels, as in `noise: {sigma255: [25]}`")
    if noise.sigma255 is not None:
        if item.data_range is None:
            raise InputError("sigma255 needs data with a declared range; use sigma for this source")
        return level / 255 * (item.data_range[1] - item.data_range[0])
    if noise.snr_db is not None:
        return item.root_mean_square * math.pow(10, -level / 20)
    sigma = float(level) if noise.variance is None else math.sqrt(level)
    if item.layout != "signal" and sigma >= 1:
        raise InputError(
            f"{noise.scale} {level} would drown an image, which runs from 0 to 1; "
            f"for gray levels, write `sigma255: {sigma:g}`"
        )
    return sigma
