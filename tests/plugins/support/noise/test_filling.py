import numpy as np
import pytest

from denoisebench_plugins.support.noise.impulses import fill_impulses
from tests.plugins.support.imaging.pictures import with_noise


def peppered(values, share):
    chance = np.random.default_rng(1).random(values.shape)
    return np.where(chance < share, 1.0 * (chance < share / 2), values), chance < share


@pytest.mark.parametrize("shape", [(900,), (40, 50), (40, 50, 3)])
@pytest.mark.parametrize("share", [0.02, 0.5])
def test_only_the_impulses_change_though_other_noise_goes_beyond_them(shape, share):
    beneath = with_noise(np.full(shape, 0.5), 0.25)
    y, hit = peppered(beneath, share)
    filled = fill_impulses(y, share)
    assert y.min() < 0 < 1 < y.max()
    assert np.array_equal(filled != y, hit)
    assert np.std(filled[hit]) < 0.25


def test_a_saturated_region_stays_and_loses_its_pepper():
    clean = np.tile(np.minimum(np.linspace(0.2, 2, 60), 1), (40, 1))
    filled = fill_impulses(peppered(clean, 0.1)[0], 0.1)
    np.testing.assert_allclose(filled[:, 32:], 1, atol=1e-6)
    np.testing.assert_allclose(filled, clean, atol=0.1)
