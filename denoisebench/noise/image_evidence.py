"""Telling correlated noise in an image from white noise on texture.

Both give the quiet tiles a spectrum that is not flat. But white noise puts a flat floor under that
spectrum, and texture is seldom Gaussian and keeps growing towards low frequencies. The limits here
were chosen on simulated noise and on CC15. Frequencies are in cycles to a tile of 32 pixels.
"""

from dataclasses import dataclass

import numpy as np

from denoisebench.noise.fourier import LOWEST
from denoisebench.noise.patches import Patches
from denoisebench.noise.spectrum import HIGH_PASS, Spectrum, decibels
from denoisebench.noise.survey import Survey


@dataclass(frozen=True)
class _Evidence:
    """What an image's quiet tiles are like. Falls in power are in dB."""

    low_fall: float
    middle_fall: float
    top_fall: float
    """This is near 0 if white noise lies beneath the texture."""
    white_share: float
    """The share of small patches that look like white noise alone."""
    kurtosis: float
    coarse_kurtosis: float
    skewness: float
    stake: float
    """The share of the picture's contrast that is lost if this is wrongly taken for noise."""

    @classmethod
    def of(cls, survey: Survey, spectrum: Spectrum) -> "_Evidence":
        high = spectrum.band(13, 17)
        # White noise shows best in the quietest plane, but not if that holds only rounding errors.
        quiet, plane = Patches.joined(survey.planes).quiet(), high.argmin()
        is_gray = high.min() < 1e-12 * high.max()
        if is_gray or quiet.variance < (0.7 * survey.levels.step) ** 2:
            quiet, plane = survey.planes[0].quiet(), np.intp(0)
        return cls(
            low_fall=decibels(spectrum.band(LOWEST, 3), spectrum.band(3, 5))[0],
            middle_fall=decibels(spectrum.band(3, 5), spectrum.band(8, 12))[0],
            top_fall=decibels(high, spectrum.band(18))[plane],
            white_share=quiet.share,
            kurtosis=spectrum.moment(4, lag=2).min(),
            coarse_kurtosis=spectrum.moment(4, lag=4).min(),
            skewness=abs(spectrum.moment(3, lag=2).mean()),
            stake=np.sqrt(spectrum.band(LOWEST).mean()) / survey.tiles.std(),
        )

    @property
    def rules_out_correlation(self) -> bool:
        """Whether there is a white floor, or else a smooth shape or a grating."""
        has_floor = self.top_fall < 0.9 or self.white_share > 0.012
        return has_floor or self.low_fall > 8 or self.kurtosis < 2.3

    @property
    def is_gaussian(self) -> bool:
        """Whether it is Gaussian, and levels off towards low frequencies."""
        # Texture, as a power law, falls about twice as far in the middle as at the low end. Noise
        # with a shoulder there is coarse, and leaves the finest scales to the picture.
        if self.middle_fall - 2 * self.low_fall > 6:
            return self.top_fall > 2 and self.coarse_kurtosis < 3.6
        is_film_grain = self.top_fall < 2.5 and self.stake < 0.15
        is_normal = self.kurtosis < 3.25 and self.skewness < 0.1
        return is_normal and self.low_fall < 5 and not is_film_grain

    def lacks_a_floor(self, survey: Survey) -> bool:
        """Whether the spectrum falls too far for white noise, by a margin that suits the stake.

        This finds a camera's noise, whose tails are heavy, though lighter than most texture's.
        """
        if self.white_share > 0.0005:
            return False
        if self.top_fall > 7.7:
            return True
        # A photograph's noise is symmetric, and its light and shade are not.
        is_photograph = survey.levels.step > 0
        if is_photograph and self.skewness * self.stake > 0.035:
            return False
        if survey.y.ndim == 3:  # Colour differences have little texture to hide a floor.
            is_like_noise = self.kurtosis < 12 and (is_photograph or self.skewness < 0.6)
            return is_like_noise and self.top_fall > 1.2 + 3 * self.stake
        is_like_noise = self.kurtosis < 7 and self.skewness < 0.35
        return is_like_noise and is_photograph and self.top_fall > 3.5 + 8 * self.stake


def image_shows_correlation(survey: Survey, spectrum: Spectrum) -> bool:
    """Whether the quiet tiles of an image hold correlated noise."""
    if not len(survey.planes[0]):
        return False
    evidence = _Evidence.of(survey, spectrum)
    if np.all(spectrum.band(3, 8) < HIGH_PASS * spectrum.band(12)):
        return bool(2.3 < evidence.kurtosis < 3.6)
    if evidence.rules_out_correlation:
        return False
    return bool(evidence.is_gaussian or evidence.lacks_a_floor(survey))
