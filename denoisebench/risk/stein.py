"""Stein's unbiased risk estimate (SURE) for any denoiser, from a model of the noise.

The risk is ‖f(y) − y‖² + 2 E[noise · f(y)] − ‖noise‖². Random probes find the middle term:
S. Ramani, T. Blu and M. Unser, “Monte-Carlo SURE”, 2008.
"""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from denoisebench.api.arrays import FloatArray, as_estimate, as_item
from denoisebench.api.errors import InputError, Skip
from denoisebench.noise.model import NoiseModel
from denoisebench.risk.level import level_error, model_for_risk
from denoisebench.risk.probes import NoiseField
from denoisebench.risk.risk import Risk, mean_product, power_error, random_errors, require_enough

_PROBED_SAMPLES = 2**15
_MOST_PROBES = 8
_WIDEST_SCALE = 1e152
"""Sums of squares of a σ above this overflow, and those below its inverse vanish."""


class RiskEstimator:
    """Estimates the mean squared error of denoisers on one noisy array, with the same probes.

    Args:
        y: The noisy signal, image or volume. Denoisers get it as floats, in the same units.
        noise: What is known of its noise, as from `estimate_noise`.
        probes: How many calls to spend on each denoiser; by default 1, or up to 8 on small data.
        seed: Chooses the probes.

    Raises:
        Skip: The data supports no estimate; the message says why.
    """

    def __init__(
        self, y: ArrayLike, noise: NoiseModel, *, probes: int | None = None, seed: int = 0
    ) -> None:
        y = as_item(y)
        noise.require_fit(y)
        if probes is not None and probes < 1:
            raise InputError(f"probes must be at least 1, not {probes}")
        require_enough(y)
        if noise.sigma and not 1 / _WIDEST_SCALE < noise.sigma < _WIDEST_SCALE:
            raise Skip(f"a σ of {noise.sigma:.0e} cannot be squared, so the data needs rescaling")
        if noise.impulses:
            raise Skip("under impulse noise, an estimate needs a second capture")
        field = NoiseField(y, model_for_risk(noise, y), np.random.default_rng(seed))
        if not field.power:
            raise Skip("no noise was found")
        count = probes or min(math.ceil(_PROBED_SAMPLES / y.size), _MOST_PROBES)
        self._probes = [field.probe() for _ in range(count)]
        self._y, self._power, self._size, self._draw = y, field.power, field.size, field.draw()
        self._signs = field.signs(y.shape)
        self._level_error = level_error(noise, y, self._draw)
        # A level that was estimated has already met the chance in this draw's power.
        self._shared_error = max(self._level_error * field.power, power_error(self._draw))

    def __call__(
        self, denoise: Callable[[FloatArray], ArrayLike], estimate: ArrayLike | None = None
    ) -> Risk:
        """Call `denoise` on a copy of the data that each probe has changed a little.

        It is also called on the data itself, unless that `estimate` is given.
        """
        y, count = self._y, len(self._probes)
        # A copy, as the denoiser may write to the same buffer each time.
        estimate = as_estimate(denoise(y.copy()) if estimate is None else estimate, y.shape).copy()
        response = estimate - y
        residual = mean_product(response, response)
        passed = 0.0  # E[noise · f(y)]: the noise that the denoiser lets through
        # Stein's estimate errs by noise · response, and the probes by the terms of their own sum.
        # Fresh draws and signs simulate both.
        spread, terms = math.sqrt((1 + 1 / count) / count) / self._size, np.zeros(y.shape)
        for index, (nudge, weights) in enumerate(self._probes):
            change = as_estimate(denoise(y + nudge), y.shape) - estimate
            passed += mean_product(weights, change) / count
            change -= nudge
            response += spread * change
            terms += np.roll(self._signs, index) * weights * change / count
        errors = np.add(random_errors(self._draw * response), random_errors(terms))
        return Risk(
            mse=residual + 2 * passed - self._power,
            noise_power=self._power,
            shared_error=self._shared_error,
            model_error=2 * self._level_error * passed,
            random_errors=errors.tolist(),
        )
