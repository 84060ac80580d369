"""The two stages of BM3D, on planes of any size whose noise has σ = 1.

Blocks are matched in the first plane, and all planes share the groups. `step`, `radius`, `count`
and `thinning` are those of `match_blocks`. The constants were chosen on Train400 and other
photographs, none of them from Set12 or BSD68. With a `covariance` the noise is correlated, and
otherwise it is white.
"""

import numpy as np

from denoisebench import FloatArray
from denoisebench_plugins.denoisers.bm3d.groups import filter_groups
from denoisebench_plugins.denoisers.bm3d.variances import group_noise
from denoisebench_plugins.support.imaging.colour import Planes
from denoisebench_plugins.support.imaging.covariance import Covariance, at_lags
from denoisebench_plugins.support.imaging.matching import Matches, match_blocks, pad_to_grid
from denoisebench_plugins.support.imaging.simd import aligned_zeros
from denoisebench_plugins.support.imaging.spectra import average, blank_columns, column_spectra
from denoisebench_plugins.support.imaging.transforms import bior, dct, inverse_bior, inverse_dct

WIENER_VARIANCE = 0.8
"""Below 1, because thresholding has left the pilot's coefficients too small."""

_CHROMINANCE_THRESHOLD = 1.15
"""Chrominance has less detail than luminance, so its threshold is this much higher."""

_NOISE_IN_GUIDE = np.float32(0.3)
"""Matching on the pilot alone favours overlapping blocks, whose noise does not average out."""

_HARD_HANDICAP, _WIENER_HANDICAP = 3.0, 0.5
"""In each stage, how many times over a block loses the likeness that shared noise gives it."""


def hard_stage(
    noisy: Planes,
    covariance: Covariance | None = None,
    *,
    step: int = 4,
    radius: int = 12,
    count: int = 16,
    thinning: int = 1,
    threshold: float = 2.7,
) -> Planes:
    """The basic estimate: group the noisy blocks, and zero each coefficient below `threshold`."""
    _, height, width = noisy.shape
    noisy = pad_to_grid(noisy, step)
    handicaps = _handicaps(covariance, radius, _HARD_HANDICAP)
    matches = match_blocks(
        noisy[0], step=step, radius=radius, count=count, thinning=thinning, handicaps=handicaps
    )
    levels = np.square(threshold * np.array([1, _CHROMINANCE_THRESHOLD, _CHROMINANCE_THRESHOLD]))
    return _filter(noisy, None, matches, levels, covariance)[:, :height, :width]


def wiener_stage(
    noisy: Planes,
    pilot: Planes,
    covariance: Covariance | None = None,
    *,
    step: int = 4,
    radius: int = 16,
    count: int = 32,
    thinning: int = 1,
) -> Planes:
    """The final estimate: group by `pilot`, and take its spectra for those of the clean image."""
    _, height, width = noisy.shape
    # The margin puts these references between those of the first stage.
    margin = step // 2
    noisy, pilot = (pad_to_grid(planes, step, margin=margin) for planes in (noisy, pilot))
    guide = pilot[0] + _NOISE_IN_GUIDE * (noisy[0] - pilot[0])
    handicaps = _handicaps(covariance, radius, _WIENER_HANDICAP)
    matches = match_blocks(
        guide, step=step, radius=radius, count=count, thinning=thinning, handicaps=handicaps
    )
    estimate = _filter(noisy, pilot, matches, np.full(3, WIENER_VARIANCE), covariance)
    return estimate[:, margin : margin + height, margin : margin + width]


def correlated_stages(
    noisy: Planes, covariance: Covariance, *, threshold: float = 2.7, **search: int
) -> Planes:
    """Both stages, for correlated noise. `search` holds options of `wiener_stage`.

    The first stage searches only nearby: the wider it looks, the more noise it finds to match.
    """
    basic = hard_stage(noisy, covariance, step=4, radius=8, threshold=threshold)
    return wiener_stage(noisy, basic, covariance, **search)


def _handicaps(covariance: Covariance | None, radius: int, factor: float) -> FloatArray | None:
    """Noise that two blocks share takes twice its covariance off their mean squared difference.

    Such blocks look alike for the wrong reason, and their noise does not average out.
    """
    if covariance is None:
        return None
    shared = at_lags(covariance, (radius, radius))[0]
    return np.asarray(2 * factor * (shared - shared.min()))


def _filter(
    noisy: Planes,
    pilot: Planes | None,
    matches: Matches,
    levels: FloatArray,
    covariance: Covariance | None = None,
) -> Planes:
    forward, inverse = (bior, inverse_bior) if pilot is None else (dct, inverse_dct)
    count = matches.corners.shape[-1]
    corners, sizes = matches.corners.reshape(-1, count), matches.sizes.ravel()
    group, pilot_group = aligned_zeros(2, count, 64)
    columns, spare, sums = blank_columns(3, noisy[0])
    estimate = np.empty_like(noisy)
    for channel, (plane, level) in enumerate(zip(noisy, levels, strict=False)):
        column_spectra(plane, forward, out=columns)
        guide = None if pilot is None else column_spectra(pilot[channel], forward, out=spare)
        sums.fill(0)
        weights = aligned_zeros(*sums.shape[:2])
        noise = None if covariance is None else group_noise(covariance[channel], forward, count)
        filter_groups(
            columns, guide, corners, sizes, level, noise, group, pilot_group, sums, weights
        )
        estimate[channel] = average(sums, weights, inverse)
    return estimate
