import numpy as np
import pytest
import pywt
import soundfile
from scipy.signal import lfilter

from denoisebench import estimate_noise, estimate_sigma

TIME = np.arange(8192)
SWELL = 1.05 + np.sin(TIME / 300)
SIGNALS = {
    "walk": lambda rng: np.cumsum(rng.normal(0, 0.1, len(TIME))),
    "drift": lambda rng: np.cumsum(np.cumsum(rng.normal(0, 0.001, len(TIME)))),
    "steps": lambda rng: rng.normal(size=len(TIME))[np.cumsum(rng.random(len(TIME)) < 0.1)],
    "spikes": lambda rng: rng.uniform(0, 3, len(TIME)) * (rng.random(len(TIME)) < 0.05),
    "high tone": lambda rng: 10 * np.sin(2.5 * TIME),
    "chord": lambda rng: np.sin(np.outer(TIME, [0.2, 0.9, 1.7, 2.9])).sum(axis=1),
    "chirp": lambda rng: np.sin(TIME**2 / 7000),
    "doppler": lambda rng: pywt.data.demo_signal("Doppler", len(TIME)),
}


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize("name", SIGNALS)
def test_white_noise_is_called_white(name, rng):
    noisy = rng.normal(SIGNALS[name](rng), 0.1)
    model = estimate_noise(noisy)
    assert model.is_white_gaussian
    assert model.sigma == estimate_sigma(noisy) == pytest.approx(0.1, rel=0.08)


@pytest.mark.parametrize("name", SIGNALS)
def test_a_clean_signal_is_not_taken_for_noise(name, rng):
    model = estimate_noise(SIGNALS[name](rng))
    assert model.is_white_gaussian
    assert model.sigma < 0.025


def test_heartbeats_and_speech_are_not_taken_for_noise(data_folder, rng):
    ecg = np.loadtxt(data_folder / "ecg/mitdb100.csv", delimiter=",", skiprows=1)[:, -1]
    speech = [soundfile.read(path)[0] for path in sorted(data_folder.glob("speech/*.wav"))]
    for clean in [ecg, *speech]:
        for sigma in clean.std() * np.array([0, 0.1, 0.3]):
            model = estimate_noise(rng.normal(clean, sigma))
            assert model.is_white_gaussian
            assert model.sigma < sigma + 0.15 * clean.std()


@pytest.mark.parametrize(("scale", "offset"), [(1e-200, 0), (1e200, 0), (3, -1e9)])
def test_units_and_offset_do_not_matter(scale, offset, rng):
    noisy = rng.normal(SIGNALS["steps"](rng), 0.1)
    moved = estimate_noise(scale * noisy + offset)
    assert moved.is_white_gaussian
    assert moved.sigma / scale == pytest.approx(estimate_noise(noisy).sigma, rel=1e-4)


@pytest.mark.parametrize("pole", [0.7, -0.7])
def test_autoregressive_noise_has_its_known_correlation(pole, rng):
    model = estimate_noise(SWELL + lfilter([0.1], [1, -pole], rng.normal(size=len(TIME))))
    middle = len(model.correlation) // 2
    assert model.sigma == pytest.approx(0.1 / np.sqrt(1 - pole**2), rel=0.08)
    np.testing.assert_allclose(model.correlation[middle:][:4], pole ** np.arange(4), atol=0.08)


def test_counts(rng):
    model = estimate_noise(rng.poisson(20 * SWELL))
    assert (model.photon, model.read_noise) == (1, 0)


def test_counts_with_an_offset_give_a_curve(rng):
    model = estimate_noise(2 * rng.poisson(50 * SWELL) - 1000)
    means = np.array([20, 50, 90])
    np.testing.assert_allclose(model.variance_at(2 * means - 1000), 4 * means, rtol=0.25)


def test_impulses(rng):
    noisy = rng.normal(SWELL, 0.05)
    noisy[rng.random(len(TIME)) < 0.03] = -1
    noisy[rng.random(len(TIME)) < 0.03] = 3
    model = estimate_noise(noisy)
    assert (model.impulses, model.read_noise) == pytest.approx((0.06, 0.05), rel=0.15)


def test_padding_is_passed_over(rng):
    assert estimate_sigma(np.pad(rng.normal(size=2000), 8000)) == pytest.approx(1, rel=0.06)


@pytest.mark.parametrize("level", [100, 20 * SWELL])
def test_noise_of_under_a_step_is_still_seen(level, rng):
    noisy = np.rint(rng.normal(level, 0.35, len(TIME)))
    model = estimate_noise(noisy)
    assert model.is_white_gaussian
    assert model.sigma == pytest.approx(np.std(noisy - level), rel=0.1)


@pytest.mark.parametrize("length", [1, 2, 63, 64, 200, 300_000])
def test_any_length_will_do(length, rng):
    assert estimate_noise(np.full(length, 7.0)).sigma == 0
    sigmas = [estimate_sigma(rng.normal(size=length)) for _ in range(15 if length < 999 else 1)]
    assert length < 3 or np.median(sigmas) == pytest.approx(1, abs=0.15)


def test_counts_with_a_few_narrow_peaks_are_known_for_counts(rng):
    rate = 2 + 30 * (1 / (1 + ((np.arange(1500)[:, None] - [200, 700, 1300]) / 10) ** 2)).sum(1)
    assert all(estimate_noise(rng.poisson(rate)).photon == 1 for _ in range(10))
    assert not estimate_noise(np.rint(rng.normal(rate + 10, 2))).photon


@pytest.mark.parametrize(("level", "value"), [(2, 0), (2, 9), (-1, 0)])
def test_impulses_of_one_value(level, value, rng):
    noisy = rng.normal(level + SWELL, 0.05)
    noisy[rng.random(len(TIME)) < 0.03] = value
    model = estimate_noise(noisy)
    assert model.ends == (value, value)
    assert (model.impulses, model.read_noise) == pytest.approx((0.03, 0.05), rel=0.2)


def test_neither_sparse_counts_nor_spikes_that_saturate_are_impulses(rng):
    assert not any(estimate_noise(rng.poisson(rate * SWELL)).impulses for rate in (0.1, 1, 5))
    assert not estimate_noise(rng.normal(SIGNALS["spikes"](rng), 0.1).clip(max=2)).impulses


def test_crowded_peaks_are_not_taken_for_a_walk(rng):
    offsets = TIME[:1000, None, None] - rng.uniform(0, 1000, (40, 15))
    signals = (1 / (1 + (offsets / 3) ** 2)).sum(axis=2).T
    assert min(estimate_sigma(rng.normal(signal, 0.05)) for signal in signals) > 0.04


def test_the_steps_of_a_short_walk_are_not_taken_for_noise(rng):
    walks = np.cumsum(rng.normal(size=(15, 200)), axis=1)
    assert np.median([estimate_sigma(walk) for walk in walks]) < 0.3
