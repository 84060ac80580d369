"""Telling correlated noise in an image from white noise on texture.

Both give the quiet tiles a spectrum that is not flat. But white noise puts a flat floor under that
spectrum, and texture is seldom Gaussian, has a direction, and leaves gaps. The limits here were
chosen on simulated noise and on CC15. Frequencies are in cycles to a tile of 32 pixels.
"""

from dataclasses import dataclass

import numpy as np

from denoisebench.noise.fourier import LOWEST, frequencies
from denoisebench.noise.patches import Patches
from denoisebench.noise.spectrum import HIGH_PASS, Spectrum, decibels
from denoisebench.noise.survey import Survey

_LEAST_SHARE = 1 / 8
"""With less noise than this in the quiet tiles, their spectrum says nothing of it."""
_LEAST_SHARE_IN_COLOUR = 1 / 2
"""Where the colours show the noise and the tiles lack detail, caution seldom prevents a loss."""


def noise_share_in_image(survey: Survey, spectrum: Spectrum) -> float:
    """The share of the quiet tiles' power to take for correlated noise: 0 if there is none."""
    if not len(survey.planes[0]):
        return 0.0
    evidence = _Evidence.of(survey, spectrum)
    if np.all(spectrum.band(3, 8) < HIGH_PASS * spectrum.band(12)):
        return float(2.3 < evidence.kurtosis < 3.6)
    if evidence.rules_out_correlation:
        return 0.0
    share = 10 ** (-evidence.texture / 10)
    # Colour differences have little texture to hide a floor, so their fall is nearly proof.
    shows_in_colour = survey.y.ndim == 3 and evidence.top_fall > 2.5 and evidence.gap < 10
    if evidence.lacks_a_floor and shows_in_colour:
        return max(share, _LEAST_SHARE_IN_COLOUR if evidence.lacks_detail else _LEAST_SHARE)
    is_noise = evidence.is_even_and_gaussian or (
        evidence.lacks_a_floor and evidence.outweighs_texture
    )
    return share if is_noise and share > _LEAST_SHARE else 0.0


@dataclass(frozen=True)
class _Evidence:
    """What an image's quiet tiles are like. Ratios of powers are in dB."""

    low_fall: float
    middle_fall: float
    top_fall: float
    """This is near 0 if white noise lies beneath the texture."""
    white_share: float
    """The share of small patches that look like white noise alone."""
    patch_fall: float
    """From low to high frequencies in the quietest small patches, which fit between details."""
    gap: float
    """How far those patches lie below the quiet tiles. Chance alone gives about 3."""
    direction: float
    """How far the strongest direction lies above the weakest."""
    kurtosis: float
    coarse_kurtosis: float
    skewness: float
    contrast_share: float
    """The share of the picture's contrast that is lost if this is wrongly taken for noise."""

    @classmethod
    def of(cls, survey: Survey, spectrum: Spectrum) -> "_Evidence":
        high, brightness = spectrum.band(13, 17), survey.planes[0].quiet()
        # White noise shows best in the quietest plane, but not if that holds only rounding errors.
        quiet, plane = Patches.joined(survey.planes).quiet(), high.argmin()
        is_gray = high.min() < 1e-12 * high.max()
        if is_gray or quiet.variance < (0.7 * survey.levels.step) ** 2:
            quiet, plane = brightness, np.intp(0)
        sector = np.rint(np.arctan2(*frequencies(spectrum.side, 2)) / (np.pi / 4)) % 4
        is_middle = spectrum.weights(5, 12) > 0
        sectors = [spectrum.power[0, is_middle & (sector == each)].mean() for each in range(4)]
        return cls(
            low_fall=decibels(spectrum.band(LOWEST, 3)[0], spectrum.band(3, 5)[0]),
            middle_fall=decibels(spectrum.band(3, 5)[0], spectrum.band(8, 12)[0]),
            top_fall=decibels(high[plane], spectrum.band(18)[plane]),
            white_share=quiet.share,
            patch_fall=decibels(brightness.texture, brightness.variance),
            gap=decibels(spectrum.band(3, 21)[0], brightness.texture),
            direction=decibels(max(sectors), min(sectors)),
            kurtosis=spectrum.moment(4, lag=2).min(),
            coarse_kurtosis=spectrum.moment(4, lag=4).min(),
            skewness=abs(spectrum.moment(3, lag=2).mean()),
            contrast_share=np.sqrt(spectrum.band(LOWEST).mean()) / survey.tiles.std(),
        )

    @property
    def rules_out_correlation(self) -> bool:
        """Whether there is a white floor, or else a smooth shape or a grating."""
        has_floor = self.top_fall < 0.9 or self.white_share > 0.012
        return has_floor or self.low_fall > 8 or self.kurtosis < 2.3

    @property
    def lacks_detail(self) -> bool:
        """Whether it lacks the gaps of texture, or else the steep fall of soft detail."""
        return self.gap < 4.5 or self.middle_fall < 5

    @property
    def is_even_and_gaussian(self) -> bool:
        """Whether it is Gaussian, has no gaps, and levels off towards low frequencies."""
        # Noise is even but for chance. The coarser it is, the more its patches vary.
        if self.gap + self.texture_direction / 2 >= 3.7 + self.patch_fall / 2.5:
            return False
        # Texture, as a power law, falls about twice as far in the middle as at the low end. Noise
        # with a shoulder there is coarse, and leaves the finest scales to the picture.
        if self.middle_fall - 2 * self.low_fall > 6:
            return self.top_fall > 2 and self.coarse_kurtosis < 3.6
        is_film_grain = self.top_fall < 2.5 and self.contrast_share < 0.15
        is_normal = self.kurtosis < 3.25 and self.skewness < 0.1
        return is_normal and self.low_fall < 5 and not is_film_grain

    @property
    def lacks_a_floor(self) -> bool:
        """Whether the spectrum falls too far for white noise: the further, the more is at risk."""
        if self.white_share > 0.0005:
            return False
        # Noise is symmetric, and light and shade are not.
        is_symmetric = self.skewness * self.contrast_share < 0.035 and self.kurtosis < 12
        return self.top_fall > (1.2 + 3 * self.contrast_share if is_symmetric else 7.7)

    @property
    def outweighs_texture(self) -> bool:
        """Whether the fall in the quietest patches is greater than the signs of texture.

        This finds a camera's noise, whose tails are heavy, though lighter than most texture's.
        """
        signs = (self.gap + self.tails) / 2 + self.texture_direction
        return self.patch_fall > 1 + signs + 10 * self.contrast_share

    @property
    def texture_direction(self) -> float:
        """The part of `direction` that texture may explain. Streaks are stronger, and Gaussian."""
        return 0.0 if self.direction > 10 and self.kurtosis < 3.6 else min(self.direction, 4)

    @property
    def tails(self) -> float:
        """How far the kurtosis lies above a Gaussian's."""
        return decibels(max(self.kurtosis, 3), 3)

    @property
    def texture(self) -> float:
        """How far the quiet tiles may lie above the noise, by the signs of texture in them.

        The weights were fitted to what BM3D gains, with a loss counted 25 times over.
        """
        signs = self.gap + self.texture_direction + 0.7 * self.tails + self.low_fall / 4
        excess = max(signs - self.patch_fall / 2 - 0.75, 0)
        # Faint noise is given the benefit of the doubt, as little is lost if it is detail.
        at_stake = self.contrast_share / 0.2
        return float(2.5 * excess * min(at_stake, at_stake**2))
