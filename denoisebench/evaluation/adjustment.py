"""Telling a denoiser something other than the sample's own noise model."""

from typing import NamedTuple

from denoisebench.api.errors import Skip
from denoisebench.evaluation.sample import Sample
from denoisebench.noise.model import NoiseModel


class Adjustment(NamedTuple):
    """What a suite has set, beside a denoiser's parameters, about what it is told."""

    sigma: float | None = None
    """It is told of white noise of this σ, whatever the noise is. So too with `sigma255`."""
    sigma255: float | None = None
    sigma_factor: float | None = None
    stabilise: bool = False
    """It runs inside a transform that makes the noise independent of the signal."""
    by_slice: bool = False
    """It is given the slices of a volume, one gray image at a time."""

    @property
    def sets_sigma(self) -> bool:
        """Whether the denoiser's σ has nothing to do with the sample's."""
        return self.sigma is not None or self.sigma255 is not None

    def told(self, sample: Sample) -> NoiseModel:
        """The noise model that the denoiser gets for a sample."""
        noise = sample.noise
        if self.sigma is not None:
            noise = NoiseModel(float(self.sigma), origin="assumed")
        elif self.sigma255 is not None:
            if sample.data_range is None:
                raise Skip("sigma255 needs data with a declared range; set sigma instead")
            low, high = sample.data_range
            noise = NoiseModel(self.sigma255 / 255 * (high - low), origin="assumed")
        return noise if self.sigma_factor is None else noise.scaled(self.sigma_factor)
