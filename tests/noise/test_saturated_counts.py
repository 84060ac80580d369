import numpy as np
import pytest
from skimage.data import camera

from denoisebench import estimate_noise


def test_photon_noise_is_found_although_both_ends_of_the_range_are_reached():
    counts = np.random.default_rng(0).poisson(camera() / 8)
    assert estimate_noise(np.minimum(8 * counts, 255)).photon == pytest.approx(8, rel=0.1)


def test_white_noise_that_is_clipped_at_zero_is_not_taken_for_it():
    noisy = np.random.default_rng(0).normal(camera(), 30).clip(0, 255)
    assert not estimate_noise(noisy).depends_on_signal
