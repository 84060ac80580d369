import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from denoisebench_plugins.denoisers.potts import potts
from denoisebench_plugins.models.structured.markov import MarkovModel
from tests.plugins.structured import assert_ratio, observe, ratio


def objective(y, u, penalty):
    return np.sum((y - u) ** 2) + penalty * np.count_nonzero(np.diff(u))


def least_by_partitioning(y, penalty):
    best = np.full(y.size + 1, -penalty, dtype=float)
    sums, squares = np.cumsum(np.r_[0, y]), np.cumsum(np.r_[0, y * y])
    for end in range(1, y.size + 1):
        errors = (
            squares[end] - squares[:end] - (sums[end] - sums[:end]) ** 2 / np.arange(end, 0, -1)
        )
        best[end] = np.min(best[:end] + errors) + penalty
    return best[-1]


@given(st.lists(st.floats(-3, 3), min_size=1, max_size=8), st.floats(0, 10))
def test_equals_enumeration(values, penalty):
    y = np.array(values)
    least = min(
        sum(part.var() * part.size for part in np.split(y, cuts)) + penalty * count
        for count in range(y.size)
        for cuts in itertools.combinations(range(1, y.size), count)
    )
    assert objective(y, potts(y, 1, penalty=penalty), penalty) == pytest.approx(least, abs=1e-9)


@pytest.mark.parametrize("shape", ["steps", "integers", "ramp", "walk", "flat"])
@pytest.mark.parametrize("penalty", [0.01, 0.5, 1, 2, 6, 20, 500])
def test_screening_and_pruning_lose_no_minimiser(shape, penalty):
    rng = np.random.default_rng(1)
    for length in (16, 17, 18, 40, 2000):
        y = {
            "steps": 5 * MarkovModel().draw(rng, length) + rng.normal(size=length),
            "integers": rng.integers(3, size=length).astype(float),  # full of ties
            "ramp": np.arange(length) / 16,
            "walk": rng.standard_t(2, size=length).cumsum(),
            "flat": rng.normal(size=length),
        }[shape]
        found = objective(y, potts(y, 1, penalty=penalty), penalty)
        assert found == pytest.approx(least_by_partitioning(y, penalty), abs=1e-6)


@pytest.mark.parametrize("offset", [0, 1e7, -1e7])
def test_finds_the_one_jump_at_any_offset(offset):
    y = np.repeat([0.0, 1.0], [52, 48]) + np.random.default_rng(0).normal(offset, 0.05, 100)
    estimate = potts(y, 0.05, penalty=0.1)
    assert np.flatnonzero(np.diff(estimate)).tolist() == [51]
    assert estimate - offset == pytest.approx(potts(y - offset, 0.05, penalty=0.1), abs=1e-8)


@pytest.mark.parametrize(
    ("sigma", "expected"),
    [
        (1e-1, 0.4095),
        (1e-2, 0.1314),
        (1e-3, 0.1080),
        (1e-4, 0.1047),
        (1e-5, 0.1024),
        (1e-6, 0.1013),
    ],
)
def test_theorem_two(sigma, expected):
    clean, y = observe(MarkovModel(), 1_000_000, sigma)
    estimate = potts(y, sigma, penalty="theorem", data_range=(0, 1))
    assert_ratio(estimate, clean, sigma, expected, slack=3e-4)


@pytest.mark.parametrize("q0", [0.01, 0.1, 0.5])
@pytest.mark.parametrize("sigma", [1e-6, 1e-2, 0.1, 1])
def test_auto_is_near_the_best_penalty(q0, sigma):
    clean, y = observe(MarkovModel(q0, weights=(1 - q0,)), 50_000, sigma)
    errors = [
        ratio(potts(y, sigma, penalty=k * sigma**2), clean, sigma) for k in 1.6 ** np.arange(9)
    ]
    assert ratio(potts(y, sigma), clean, sigma) < 1.15 * min(errors)


@pytest.mark.parametrize("scale", [2.0**-40, 2.0**40])
def test_auto_commutes_with_scaling(scale):
    _, y = observe(MarkovModel(), 2000, 0.05)
    assert np.array_equal(potts(scale * y, scale * 0.05), scale * potts(y, 0.05))


@pytest.mark.parametrize("length", [1, 2, 101])
def test_constant_input_and_no_noise_come_back(length):
    y = np.random.default_rng(0).normal(size=length)
    assert np.array_equal(potts(y, 0), y)
    assert np.array_equal(potts(np.full(length, 0.1), 0.3), np.full(length, 0.1))


@pytest.mark.parametrize("sigma", [0.1, 0.2, 0.4])
@pytest.mark.parametrize("shape", ["spikes", "walk"])
def test_auto_does_no_harm_where_there_are_no_steps(shape, sigma):
    rng = np.random.default_rng(0)
    clean = rng.random(50_000) if shape == "spikes" else rng.normal(size=50_000).cumsum()
    y = rng.normal(clean, sigma)
    assert ratio(potts(y, sigma), clean, sigma) < 1.02


def test_auto_finds_a_lone_jump_that_its_excerpts_miss():
    y = np.random.default_rng(0).normal(np.arange(1_000_000) > 12_345, 0.05)
    assert np.flatnonzero(np.diff(potts(y, 0.05))).tolist() == [12_345]
