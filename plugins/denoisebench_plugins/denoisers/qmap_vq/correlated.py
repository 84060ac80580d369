"""Correlated noise, for stages that learned from white noise."""

from functools import partial

import numpy as np

from denoisebench_plugins.denoisers.bm3d.stages import correlated_stages
from denoisebench_plugins.denoisers.qmap_vq.cascade import Cascade, run_cascade
from denoisebench_plugins.support.imaging.colour import Planes
from denoisebench_plugins.support.imaging.covariance import Covariance, variances_of
from denoisebench_plugins.support.imaging.frequencies import (
    apply_gains,
    noise_spectrum,
    restore_clean_frequencies,
)
from denoisebench_plugins.support.imaging.scales import denoise_by_scales
from denoisebench_plugins.support.imaging.sliding_dct import threshold_blocks

_GREATEST_GAIN = 3.0
"""Where there is hardly any noise, whitening would magnify only the estimate's errors."""


def run_on_correlated(cascade: Cascade, noisy: Planes, covariance: Covariance) -> Planes:
    """Make a first estimate that allows for the covariance, and let the cascade improve on it.

    The cascade sees that estimate plus its residual, filtered so that the noise in it is white.
    The residual also holds the detail that the estimate lost, which the cascade recovers.
    """
    has_bm3d = "bm3d" in cascade.steps
    first = correlated_stages if has_bm3d else partial(threshold_blocks, threshold=2.7)
    pilot = denoise_by_scales(first, noisy, covariance)
    level = np.sqrt(variances_of(covariance)).astype(np.float32)[:, np.newaxis, np.newaxis]
    gains = np.minimum(level / np.sqrt(noise_spectrum(covariance, noisy.shape)), _GREATEST_GAIN)
    whitened = pilot + apply_gains(noisy - pilot, gains)
    estimate = run_cascade(cascade, whitened / level, bm3d=pilot / level)
    return restore_clean_frequencies(level * estimate, noisy, covariance)
