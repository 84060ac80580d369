"""The choice with no options, on inputs that a fixed default harms or serves poorly."""

import numpy as np
import pytest
from scipy.interpolate import make_smoothing_spline
from scipy.ndimage import gaussian_filter
from scipy.signal import savgol_filter
from skimage.data import camera, grass

from denoisebench import NoiseModel, denoise, estimate_noise
from denoisebench_plugins.denoisers.auto.choice import choose
from denoisebench_plugins.denoisers.auto.excerpts import excerpts

TIME = np.arange(2000)
CURVE = np.sin(TIME / 150) + np.sin(TIME / 61) / 2


def loss(clean, y, rival):
    """How many dB the automatic choice is behind a rival estimate."""
    return 10 * np.log10(np.mean((denoise("auto", y) - clean) ** 2) / np.mean((rival - clean) ** 2))


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_a_tone_is_not_erased(rng):
    tone = np.sin(2 * np.pi * 2500 / 8000 * TIME) / 2
    assert loss(tone, y := rng.normal(tone, 0.01), y) < -5


def test_a_texture_is_not_harmed(rng):
    clean = grass()[:256, :256] / 255
    assert loss(clean, y := rng.normal(clean, 3 / 255), y) < 0.3


def test_a_smooth_curve_is_served_as_by_a_spline(rng):
    y = rng.normal(CURVE, 0.3)
    assert loss(CURVE, y, make_smoothing_spline(TIME, y, lam=1e5)(TIME)) < 1


def test_an_integer_sensor_is_served_as_by_savitzky_golay(rng):
    y = np.rint(rng.normal(20 + 3 * CURVE, 0.4))
    assert loss(20 + 3 * CURVE, y, savgol_filter(y, 31, 3)) < 1


def test_few_photons_are_served_as_by_a_blur(rng):
    clean = camera()[::4, ::4] / 255
    y = rng.poisson(5 * clean) / 5
    assert loss(clean, y, gaussian_filter(y, 1.5)) < 1


@pytest.mark.parametrize("y", [np.ones(500), np.arange(5.0), np.repeat([0.0, 2, 1], 200)])
def test_data_with_no_noise_to_find_is_left_alone(y):
    choice = choose(y, estimate_noise(y))
    assert choice.candidate.name == "identity"
    assert choice.reason


def test_a_rare_event_in_a_long_recording_is_not_missed(rng):
    clean = np.zeros(300_000)
    clean[123_456:123_756] = 10 * rng.standard_normal(300)
    y = rng.normal(clean, 0.1)
    parts = excerpts(y)
    assert sum(share for _, share in parts) == pytest.approx(1)
    assert sum(share * part.var() for part, share in parts) == pytest.approx(y.var(), rel=0.2)
    estimate = choose(y, NoiseModel(0.1)).candidate(y, NoiseModel(0.1))
    assert np.mean((estimate - clean) ** 2) < 0.1**2 / 5


def test_a_short_signal_full_of_steps_is_denoised(rng):
    clean = np.repeat([0.0, 3, 1], 20)
    losses = [loss(clean, y, y) for y in rng.normal(clean, 0.1, (5, 60))]
    assert max(losses) < 0
    assert np.median(losses) < -3
