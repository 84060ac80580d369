"""Transforms of eight values, which may be numbers, arrays or vectors.

Each basis function has unit norm, so unit white noise gives every coefficient unit variance.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from denoisebench_plugins.support.imaging.simd import inlined

Eight: TypeAlias = tuple[Any, ...]

_C1, _C2, _C3, _C4, _C5, _C6, _C7 = np.cos(np.arange(1, 8) * np.pi / 16) / 2

# The lifting weight of the biorthogonal 1.5 wavelet on a period of eight, and the resulting norms.
_LIFT = 11 / 64
_FINE = 2**-0.5
_MIDDLE = (4 + 8 * _LIFT**2) ** -0.5
_COARSE = (8 + 32 * _LIFT**2) ** -0.5


def matrix_of(transform: Callable[[Eight], Eight]) -> NDArray[np.float64]:
    """The 8×8 matrix of a transform."""
    return np.array(transform(tuple(np.eye(8))))


@inlined
def dct(x: Eight) -> Eight:
    """The discrete cosine transform of type II."""
    x0, x1, x2, x3, x4, x5, x6, x7 = x
    even0, even1, even2, even3 = x0 + x7, x1 + x6, x2 + x5, x3 + x4
    outer, inner = even0 + even3, even1 + even2
    c2, c6 = _reflect(even0 - even3, even1 - even2)
    c1, c3, c5, c7 = _odd_part(x0 - x7, x1 - x6, x2 - x5, x3 - x4)
    return _C4 * (outer + inner), c1, c2, c3, _C4 * (outer - inner), c5, c6, c7


@inlined
def inverse_dct(c: Eight) -> Eight:
    """Undo the 8-point DCT."""
    c0, c1, c2, c3, c4, c5, c6, c7 = c
    outer, inner = _C4 * (c0 + c4), _C4 * (c0 - c4)
    a, b = _reflect(c2, c6)
    e0, e1, e2, e3 = outer + a, inner + b, inner - b, outer - a
    o0, o1, o2, o3 = _odd_part(c1, c3, c5, c7)
    return e0 + o0, e1 + o1, e2 + o2, e3 + o3, e3 - o3, e2 - o2, e1 - o1, e0 - o0


@inlined
def _reflect(a: Any, b: Any) -> tuple[Any, Any]:
    return _C2 * a + _C6 * b, _C6 * a - _C2 * b


@inlined
def _odd_part(a: Any, b: Any, c: Any, d: Any) -> tuple[Any, Any, Any, Any]:
    """A symmetric matrix, so it serves both directions."""
    return (
        _C1 * a + _C3 * b + _C5 * c + _C7 * d,
        _C3 * a - _C7 * b - _C1 * c - _C5 * d,
        _C5 * a - _C1 * b + _C7 * c + _C3 * d,
        _C7 * a - _C5 * b + _C3 * c - _C1 * d,
    )


@inlined
def bior(x: Eight) -> Eight:
    """Three levels of the periodic biorthogonal 1.5 wavelet: Haar, with smoother sums."""
    x0, x1, x2, x3, x4, x5, x6, x7 = x
    d0, d1, d2, d3 = x0 - x1, x2 - x3, x4 - x5, x6 - x7
    even, odd = _LIFT * (d1 - d3), _LIFT * (d2 - d0)
    s0, s1, s2, s3 = x0 + x1 + even, x2 + x3 + odd, x4 + x5 - even, x6 + x7 - odd
    left, right = s0 + s1, s2 + s3
    return (
        _C4 * (left + right),
        _COARSE * (left - right),
        _MIDDLE * (s0 - s1),
        _MIDDLE * (s2 - s3),
        _FINE * d0,
        _FINE * d1,
        _FINE * d2,
        _FINE * d3,
    )


@inlined
def inverse_bior(c: Eight) -> Eight:
    """Undo the 8-point biorthogonal wavelet transform."""
    c0, c1, c2, c3, c4, c5, c6, c7 = c
    mean, coarse = _C4 * c0, (1 / 8 / _COARSE) * c1
    left, right = mean + coarse, mean - coarse
    a, b = (1 / 4 / _MIDDLE) * c2, (1 / 4 / _MIDDLE) * c3
    d0, d1, d2, d3 = _FINE * c4, _FINE * c5, _FINE * c6, _FINE * c7
    even, odd = _LIFT * (d1 - d3), _LIFT * (d2 - d0)
    s0, s1, s2, s3 = left + a - even, left - a - odd, right + b + even, right - b + odd
    return s0 + d0, s0 - d0, s1 + d1, s1 - d1, s2 + d2, s2 - d2, s3 + d3, s3 - d3
