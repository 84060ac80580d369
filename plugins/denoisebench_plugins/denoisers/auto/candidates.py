"""The denoisers that are worth trying on each kind of data."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from denoisebench import FloatArray, NoiseModel, spatial_axes
from denoisebench_plugins.denoisers.gaussian_blur import gaussian_blur
from denoisebench_plugins.denoisers.identity import identity
from denoisebench_plugins.denoisers.median import median
from denoisebench_plugins.denoisers.ti_wavelet import ti_wavelet


class Candidate(NamedTuple):
    """A built-in denoiser with its parameters, as a suite or `--with` would set them."""

    function: Callable[..., FloatArray]
    params: Mapping[str, Any] = {}

    @property
    def name(self) -> str:
        return self.function.__name__.replace("_", "-")

    @property
    def is_linear(self) -> bool:
        return self.name in ("identity", "gaussian-blur", "lmmse")

    def __call__(self, y: FloatArray, noise: NoiseModel) -> FloatArray:
        params = dict(self.params)
        if "sigma_factor" in params:
            noise = noise.scaled(params.pop("sigma_factor"))
        if _takes_noise(self.function):
            params["noise"] = noise
        return self.function(y, noise.sigma, **params)


Ladder = Sequence[Candidate]
"""One denoiser at settings that rise by steps. A search starts in the middle."""

LEAVE_ALONE = Candidate(identity)


def ladders(shape: tuple[int, ...], sigma: float) -> list[Ladder]:
    """What to try on data of this shape."""
    axes = len(spatial_axes(shape))
    if axes == 1:
        return _for_signals(shape[0], sigma)
    widths = (0.4, 0.5, 0.7, 1, 1.4, 2, 2.8, 4, 5.6, 8, 11)
    return [
        [strongest(shape)],
        _ladder(gaussian_blur, "width", widths),
        [Candidate(median)],
    ]


def strongest(shape: tuple[int, ...]) -> Candidate:
    """The one to use where none can be told from another."""
    if len(spatial_axes(shape)) != 2:
        return Candidate(ti_wavelet)
    from denoisebench_plugins.denoisers.bm3d import bm3d  # Signals do not wait for its kernels.

    return Candidate(bm3d)


def _for_signals(length: int, sigma: float) -> list[Ladder]:
    from denoisebench_plugins.denoisers.lmmse import lmmse
    from denoisebench_plugins.denoisers.potts import potts
    from denoisebench_plugins.denoisers.spectral_filter import spectral_filter
    from denoisebench_plugins.denoisers.tv import tv

    frames = [side for side in (16, 32, 64, 128, 256, 512, 1024, 2048) if side <= length / 2]
    return [
        _ladder(lmmse, "tau", _steps(0.01, 1000, 2)),
        _ladder(lmmse, "tau", _steps(0.01, 1e8, 3), operator=[0, 0, 1]),
        _ladder(lmmse, "tau", _steps(0.01, 1e10, 5), operator=[0, 0, 0, 1]),
        _ladder(tv, "tau", _steps(sigma / 8, 64 * sigma, 1.6)),
        _ladder(potts, "penalty", _steps(8 * sigma**2, 64 * sigma**2, 2)),
        _ladder(ti_wavelet, "threshold", (2, 3, 4), wavelet="haar"),
        _ladder(ti_wavelet, "threshold", (2, 3, 4), wavelet="sym4"),
        _ladder(spectral_filter, "window", frames),
    ]


def _ladder(
    function: Callable[..., FloatArray], name: str, values: Iterable[float], **fixed: Any
) -> Ladder:
    return [Candidate(function, fixed | {name: value}) for value in values]


def _steps(low: float, high: float, factor: float) -> list[float]:
    """With two digits, so that a choice is easy to type."""
    count = round(np.log(high / low) / np.log(factor))
    return [float(f"{low * factor**step:.2g}") for step in range(count + 1)]


@cache
def _takes_noise(function: Callable[..., FloatArray]) -> bool:
    return "noise" in inspect.signature(function).parameters
