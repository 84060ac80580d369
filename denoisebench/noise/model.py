"""What is known of the noise in a sample."""

from dataclasses import KW_ONLY, dataclass, replace
from math import inf, prod
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from denoisebench.api.arrays import FloatArray, as_item
from denoisebench.api.errors import InputError
from denoisebench.api.layouts import is_colour


@dataclass(frozen=True, eq=False)
class NoiseModel:
    """How strong noise is, how that depends on the signal, and how it is correlated.

    All of it is in the units of the data. With `sigma` alone, the noise is white and Gaussian.
    """

    sigma: float
    """The root-mean-square deviation over the whole item."""
    _: KW_ONLY
    photon: float = 0.0
    """The size of one count, for photon noise. The variance at x is photon · x + read_noise²."""
    read_noise: float = 0.0
    """The deviation of the Gaussian noise that is added to photon counts, or beneath impulses."""
    curve: FloatArray | None = None
    """Any other dependence on the signal: a row of rising values, over a row of variances."""
    correlation: FloatArray | None = None
    """The correlation at each lag, with lag zero in the middle of each odd axis; None if white.

    Colour noise has two more axes, of length 3, for each pair of red, green and blue. At lag
    zero, the mean of their diagonal is 1. In a volume, it is the correlation within a slice.
    """
    impulses: float = 0.0
    """The share of samples that were replaced by an end of the data's range."""
    ends: tuple[float, float] | None = None
    """The two values that impulses take, if not the ends of that range. They may be equal."""
    origin: Literal["declared", "assumed", "estimated"] = "declared"
    """Stated by the noise that was added, taken for granted, or found from the noisy data."""

    def __post_init__(self) -> None:
        if not (0 <= self.sigma < inf and 0 <= self.photon < inf and 0 <= self.read_noise < inf):
            raise InputError("sigma, photon and read_noise must be finite, and not negative")
        if not 0 <= self.impulses <= 1:
            raise InputError(f"impulses is a share, from 0 to 1, not {self.impulses}")
        if self.curve is not None:
            object.__setattr__(self, "curve", _checked_curve(self.curve))
        if self.correlation is not None:
            object.__setattr__(self, "correlation", _checked_correlation(self.correlation))

    def require_fit(self, data: FloatArray) -> None:
        """Refuse a model that is for data with other axes, or whose σ denies the rest of it."""
        axes = 4 if is_colour(data.shape) else min(data.ndim, 2)
        if self.correlation is not None and self.correlation.ndim != axes:
            raise InputError(
                f"for data of shape {data.shape}, the noise's correlation needs {axes} axes, "
                f"not {self.correlation.ndim}"
            )
        if self.photon and not self.sigma and data.any():
            raise InputError("sigma is the deviation from all causes, so photon noise needs one")

    @property
    def depends_on_signal(self) -> bool:
        """Whether the variance changes with the clean value."""
        return self.photon > 0 or self.curve is not None

    @property
    def is_correlated_in_space(self) -> bool:
        """Whether neighbouring samples share noise, and not just the colours of one pixel."""
        return self.correlation is not None and prod(self.correlation.shape[:2]) > 1

    @property
    def is_white_gaussian(self) -> bool:
        """Whether `sigma` says all that there is to say."""
        return not (self.depends_on_signal or self.impulses) and self.correlation is None

    def variance_at(self, values: FloatArray) -> FloatArray:
        """The variance of the noise on each of these clean values."""
        if self.curve is not None:
            return np.asarray(np.interp(values, *self.curve))
        if self.photon:
            return self.photon * np.maximum(values, 0) + self.read_noise**2
        return np.full(np.shape(values), self.sigma**2, dtype=float)

    def scaled(self, factor: float) -> "NoiseModel":
        """Noise of the same kind whose deviation is `factor` times as large."""
        return replace(
            self,
            sigma=self.sigma * factor,
            photon=self.photon * factor**2,
            read_noise=self.read_noise * factor,
            curve=None if self.curve is None else self.curve * [[1], [factor**2]],
            origin="assumed",
        )

    @property
    def kind(self) -> str:
        """In a word or two, as in `white` or `photon, correlated`."""
        features = {
            "photon": self.photon,
            "signal-dependent": self.curve is not None,
            "correlated": self.correlation is not None,
            "impulsive": self.impulses,
        }
        return ", ".join(name for name, has in features.items() if has) or "white"


def _checked_curve(given: ArrayLike) -> FloatArray:
    curve = as_item(given)
    if curve.ndim != 2 or len(curve) != 2 or (np.diff(curve[0]) < 0).any() or curve[1].min() < 0:
        raise InputError("curve must be a row of rising values, over a row of variances")
    return curve


def _checked_correlation(given: ArrayLike) -> FloatArray:
    correlation = as_item(given)
    lags, colours = correlation.shape[:2], correlation.shape[2:]
    if colours not in ((), (3, 3)) or not all(side % 2 for side in lags):
        raise InputError("correlation needs one or two odd axes and, in colour, two of length 3")
    middle = correlation[tuple(side // 2 for side in lags)]
    if abs((at_zero := np.trace(middle) / 3 if colours else middle) - 1) > 1e-3:
        raise InputError(f"correlation must be 1 in the middle, at lag zero, not {at_zero:.3g}")
    return correlation
