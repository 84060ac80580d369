"""LDLᵀ factors of a covariance that is built up one independent term at a time.

`factor[i, 0]` is D[i], and `factor[i, j]` is L[i + j, i]. Terms are only ever added, by Givens
rotations without square roots (Gentleman, 1973), so a huge one does not round the others away.
"""

import math

from numpy import uintp

from denoisebench import FloatArray, kernel

NONE, INFINITE = 1e-60, 1e60
"""The variance of a row that has no term yet, and of one that is not observed."""

inner_kernel = kernel(
    fastmath={"contract", "arcp", "nsz"},
    _nrt=False,
    no_cpython_wrapper=True,
    cache=False,
    forceinline=True,
)
"""For a kernel that allocates nothing, and that only other kernels may call.

Counting references to its arrays, or passing them, would take longer than its work. A way in from
Python would double the time to compile it.
"""


@inner_kernel
def add_term(
    factor: FloatArray,
    data: FloatArray,
    top: int,
    size: int,
    column: FloatArray,
    mean: float,
    variance: float,
) -> None:
    """Allow for `column`, times a Gaussian amplitude, in `size` rows from `top`.

    Its mean is taken from `data`, and its covariance is added. This destroys `column`.
    """
    rows, first = uintp(size), uintp(top)  # Unsigned indices need no check for a negative one.
    for i in range(rows):
        data[first + i] -= mean * column[i]
    for i in range(rows):
        lead, row = column[i], first + i
        if lead == 0:
            continue
        pivot = factor[row, 0] + variance * lead * lead
        kept, gained = factor[row, 0] / pivot, variance * lead / pivot
        factor[row, 0] = pivot
        variance *= kept
        j = uintp(1)
        while i + j < rows:
            entry = column[i + j]
            column[i + j] = entry - lead * factor[row, j]
            factor[row, j] = kept * factor[row, j] + gained * entry
            j += uintp(1)


@inner_kernel
def whiten(factor: FloatArray, size: int, vector: FloatArray) -> None:
    """Overwrite `vector` with L⁻¹ times it."""
    for i in range(uintp(size)):
        value = vector[i]
        for k in range(i):
            value -= factor[k, i - k] * vector[k]
        vector[i] = value


@inner_kernel
def log_evidence(
    factor: FloatArray,
    size: int,
    data: FloatArray,
    column: FloatArray,
    mean: float,
    variance: float,
) -> float:
    """log N(data; mean · column, LDLᵀ + variance · column columnᵀ), less a term in D alone.

    `data` and `column` have been whitened, and D has been inverted. The misfit is summed around the
    best amplitude, so that a huge impulse cancels before it is squared.
    """
    power, overlap, misfit = NONE, 0.0, 0.0
    for i in range(uintp(size)):
        power += factor[i, 0] * column[i] * column[i]
        overlap += factor[i, 0] * column[i] * data[i]
    best, widening = overlap / power, 1 + variance * power
    for i in range(uintp(size)):
        misfit += factor[i, 0] * (data[i] - best * column[i]) ** 2
    return -(misfit + (best - mean) ** 2 * power / widening + math.log(widening)) / 2
