import numba
import numpy as np
import pytest

from denoisebench_plugins.support.imaging.simd import (
    aligned_zeros,
    any_less,
    load,
    maximum,
    minimum,
    rotate,
    splat,
    store,
    total,
)


@numba.njit(boundscheck=True)
def exercise(values, start, out):
    a, b = load(values, 0, 8), load(values, start, 8)
    store(out, 0, (a + b) * (2 - a) / b)
    store(out, 8, (a > b) + splat(3, 8))
    store(out, 16, minimum(a, b) - maximum(a, 0.5))
    store(out, 24, rotate(a))
    return total(a), any_less(a, b), any_less(a, a)


def test_vectors_agree_with_numpy():
    values, out = np.random.default_rng(0).random(11, np.float32), aligned_zeros(4, 8)
    a, b = values[:8], values[3:]
    assert exercise(values, 3, out) == (pytest.approx(a.sum()), True, False)
    expected = [
        (a + b) * (2 - a) / b,
        (a > b) + 3,
        np.minimum(a, b) - np.maximum(a, 0.5),
        np.roll(a, -1),
    ]
    np.testing.assert_allclose(out, expected, rtol=1e-5)


def test_bounds_are_checked_on_request():
    with pytest.raises(IndexError):
        exercise(np.ones(11, np.float32), 4, aligned_zeros(4, 8))


def test_aligned_zeros_start_on_a_cache_line():
    assert all(aligned_zeros(size, 3).ctypes.data % 64 == 0 for size in range(1, 20))
