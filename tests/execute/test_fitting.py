"""A `fit` that asks about the noise."""

import numpy as np
import pytest

import denoisebench
from denoisebench import NoiseModel, Skip

LEARNERS = """
import numpy as np
from counted import count
from denoisebench import Pair, Skip, Synthetic

def levels():
    return Synthetic(lambda rng: rng.uniform(1, 3, 50_000), 2)

def real(*, shift: float):
    return {str(shift): Pair(np.full(40, shift), np.full(40, shift + 0.5), sigma=0.25)}

class Reporter:
    def fit(self, items, *, noisy, sigma, noise):
        count("fit")
        if sigma == 9:
            raise ValueError("too much")
        self.found = [np.sqrt(np.mean(np.subtract(noisy, items) ** 2)), sigma, noise.photon]

    def __call__(self, y, sigma, *, which: int = 0):
        return np.full_like(y, self.found[which])

def value(clean, estimate):
    return estimate[0]
"""
REPORTER = {"use": "mine.py:Reporter", "sweep": {"which": [0, 1, 2]}}


@pytest.fixture
def reported(project):
    project.write("mine.py", LEARNERS)
    metrics = [{"use": "mine.py:value", "label": "value"}]
    return lambda *entries, **sections: project.run(*entries, metrics=metrics, **sections).results


def test_it_is_fitted_once_for_each_level_on_the_suites_own_noise(project, reported):
    noise = [{"sigma": [9, 0.1, 0.4]}, {"use": "poisson", "sigma": 0.2}]
    results = reported(REPORTER, sources=["mine.py:levels"], noise=noise).query("item == '0'")
    assert list(results.status) == ["failed"] * 3 + ["ok"] * 9
    expected = [0.1, 0.1, 0, 0.4, 0.4, 0, 0.2, 0.2, 0.02]
    assert list(results.value[3:]) == pytest.approx(expected, rel=0.01)
    assert len(project.calls()) == 3 + 3  # A fit that fails is tried for each point of the sweep.


def test_under_real_noise_it_learns_from_pairs(reported):
    scored, other = ({"use": "mine.py:real", "with": {"shift": shift}} for shift in (0, 1))
    clean = {"use": "mine.py:Reporter", "label": "clean", "train": "mine.py:levels"}
    results = reported(REPORTER | {"train": other}, clean, sources=[scored])
    assert list(results.value[:2]) == [0.5, 0.25]
    assert results.message[3].endswith("so `train` on pairs")


class Wiener:
    def fit(self, items, *, noisy):
        self.gain = sum(map(np.vdot, items, noisy)) / sum(map(np.vdot, noisy, noisy))

    def __call__(self, y, sigma):
        return self.gain * y


def test_a_direct_call_draws_white_noise_of_the_sigma_that_it_tells():
    train = [np.ones(20_000)]
    assert denoisebench.denoise(Wiener, [1], 1, train=train) == pytest.approx(0.5, rel=0.03)
    with pytest.raises(Skip, match="photon noise"):
        denoisebench.denoise(Wiener, [1], train=train, noise=NoiseModel(1, photon=1))
