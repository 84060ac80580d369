"""What is done to one signal, image or volume of a file: the noise, the denoiser and the units."""

import shlex
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

import denoisebench
from denoisebench import FloatArray, InputError, NoiseModel, Risk, is_colour
from denoisebench_plugins.support.formats.data_file import Part

_SAME_NOISE = 1.2
"""Frames whose σ differs by a smaller factor share one, so that a film does not flicker."""


class Request(NamedTuple):
    """What the user has asked for."""

    use: str
    params: Mapping[str, Any]
    sigma: float | None
    """Where integer images run from 0 to 1."""
    sigma_counts: float | None
    """In the numbers that the file stores."""


@dataclass(frozen=True)
class Treatment:
    """A denoiser with all that it needs, for values in a file's own units."""

    use: str
    params: Mapping[str, Any]
    noise: NoiseModel
    """On the denoiser's scale, as is `risk`."""
    offset: float
    scale: float
    part: Part
    white_sigma: float
    """What `estimate_sigma` finds in the frame that it was planned on; 0 if that is not used."""
    risk: Risk | None = None
    reason: str = ""
    """Why the denoiser was not chosen by its risk."""

    @classmethod
    def plan(cls, values: FloatArray, request: Request, part: Part) -> "Treatment":
        """Settle the noise and, unless the user has named one, the denoiser."""
        known = _denoised_part(part.with_gaps(values))
        offset, scale = _image_scale(known, part.value_range) if values.ndim > 1 else (0.0, 1.0)
        y = (known - offset) / scale
        sigma = _given_sigma(request, part, scale)
        noise = denoisebench.estimate_noise(y) if sigma is None else NoiseModel(sigma)
        # A model that depends on the signal already follows a stack as it fades.
        may_vary = part.stack and noise.origin == "estimated" and not noise.depends_on_signal
        white_sigma = denoisebench.estimate_sigma(y) if may_vary else 0.0
        asked = cls(request.use, request.params, noise, offset, scale, part, white_sigma)
        if request.use != "auto":
            return asked
        if request.params:
            raise InputError("--with sets the parameters of a denoiser, so name one with --use")
        from denoisebench_plugins.denoisers.auto.choice import choose

        best, risk, reason = choose(y, noise)
        return replace(asked, use=best.name, params=best.params, risk=risk, reason=reason)

    def for_frame(self, values: FloatArray) -> "Treatment | None":
        """The same for another frame of the stack, if that has clearly more or less noise."""
        if not self.white_sigma or self.use == "identity":
            return None
        sigma = denoisebench.estimate_sigma(_denoised_part(self.part.with_gaps(values)))
        ratio = sigma / self.scale / self.white_sigma
        if 1 / _SAME_NOISE < ratio < _SAME_NOISE:
            return None
        return replace(self, noise=replace(self.noise, sigma=self.noise.sigma * ratio))

    def __call__(self, values: FloatArray, **facts: Any) -> FloatArray:
        """The estimate, in the file's own units. `facts` are such as its `sample_rate`."""
        gaps = np.isnan(self.part.with_gaps(values))
        if gaps.all():
            return values
        y = (_denoised_part(_patched(values, gaps)) - self.offset) / self.scale
        data_range = self.part.value_range if y.ndim == 1 else (0, 1)
        facts |= {"noise": self.noise, "data_range": data_range, "layout": self.part.layout}
        estimate = denoisebench.denoise(self.use, y, **facts | dict(self.params))
        if np.array_equal(estimate, y):  # Scaling there and back would move the last digit.
            return values
        estimate = estimate * self.scale + self.offset
        if values.ndim > 1:
            return np.where(
                gaps, values, estimate if y.ndim == values.ndim else estimate[..., None]
            )
        result = values.copy()
        result[~gaps] = estimate
        return result

    @property
    def expected_mse(self) -> float:
        """In the file's own units. With no estimate, it is taken to be a tenth of the noise's."""
        return (self.risk.positive_mse if self.risk else self.noise.sigma**2 / 10) * self.scale**2

    def describe(self, name: str) -> str:
        """Say what was found and done, with the options that would do the same."""
        noise = self.noise
        origin = "an estimated " if noise.origin == "estimated" else ""
        level = f"{origin}σ of {noise.sigma * self.scale:.4g}"
        if self.part.value_range and self.scale != 1:
            level += f" counts ({noise.sigma:.3g} of the range)"
        elif self.part.step not in (0, 1):
            level += f" ({noise.sigma * self.scale / self.part.step:.4g} counts)"
        if not noise.is_white_gaussian:
            level += f", for {noise.kind} noise"
        if self.use == "identity" and (self.risk or self.reason):
            why = self.reason or f"no denoiser was expected to improve it at {level}"
            return f"Left {name} alone: {why}."
        settings = "".join(
            " --with " + shlex.quote(f"{key}={value}".replace(", ", ","))
            for key, value in self.params.items()
        )
        gain = " Its gain cannot be estimated, so it was chosen untested." if self.reason else ""
        if risk := self.risk:
            or_more = ", or more" if risk.mse < 2 * risk.shared_error else ""
            gain = f" The expected gain is about {risk.gain:.1f} dB{or_more}."
        return f"Denoised {name} with {self.use}{settings} at {level}.{gain}"


def _given_sigma(request: Request, part: Part, scale: float) -> float | None:
    """The σ that the user gave, if any, on the denoiser's scale."""
    if request.sigma_counts is not None:
        return request.sigma_counts * (part.step or 1) / scale
    if request.sigma is None:
        return None
    is_integer_image = part.layout != "signal" and part.value_range
    if not is_integer_image:
        return request.sigma / scale
    if request.sigma > 1:
        raise InputError(
            f"images run from 0 to 1; did you mean --sigma-counts {request.sigma:g}, or "
            f"--sigma255 {request.sigma:g}?"
        )
    return request.sigma


def _patched(values: FloatArray, gaps: NDArray[np.bool_]) -> FloatArray:
    """An image with its nearest pixels in its gaps, so that no edge is smoothed into the data."""
    if values.ndim == 1 or not gaps.any():
        return values
    from scipy.ndimage import distance_transform_edt

    apart = [1, 1, max(values.shape)] if is_colour(values.shape) else 1  # Colours do not mix.
    nearest = distance_transform_edt(gaps, apart, return_distances=False, return_indices=True)
    return np.asarray(values[tuple(nearest)])


def _denoised_part(values: FloatArray) -> FloatArray:
    """A signal less its missing values, or one colour of a gray image that was saved as three.

    An image's missing pixels are made blank, which the estimates of noise pass over.
    """
    known = ~np.isnan(values)
    if values.ndim == 1:
        return np.asarray(values[known])
    if not known.all():
        values = np.where(known, values, np.median(values[known]) if known.any() else 0)
    # A colour method would take noise that is the same in each colour for detail.
    is_gray = is_colour(values.shape) and bool((values == values[..., :1]).all())
    return values[..., 0] if is_gray else values


def _image_scale(
    values: FloatArray, value_range: tuple[float, float] | None
) -> tuple[float, float]:
    """The offset and scale that bring an image to the range of 0 to 1, which denoisers expect."""
    if value_range:
        return 0.0, value_range[1]
    low, high = float(values.min()), float(values.max())
    is_on_scale = low == high or (low > -2 and 0.1 < high < 3)  # noise overshoots the range
    return (0.0, 1.0) if is_on_scale else (low, high - low)
