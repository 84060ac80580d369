"""A sweep of a collapsed sampler over the impulses, at a cost that is linear in the length.

In units of σ, and given the impulses, the increments of y are Gaussian with a banded covariance.
Sample k adds a term to rows k to k + n of it, and each impulse in cell k adds one to rows k to
k + n − 1. The first and last n rows are not observed, which amounts to the flat prior.

As in Gerlach, Carter and Kohn (2000), a window of cells is resampled given a summary of all that
is before it and one of all that is after it. A sweep factors the covariance as it goes, and so
leaves the first kind of summary at each sample. The next sweep runs on the mirror image of the
problem, where those are the second kind.
"""

from typing import NamedTuple

import numpy as np

from denoisebench import FloatArray
from denoisebench_plugins.models.sparse.sampling.factor import (
    INFINITE,
    NONE,
    add_term,
    inner_kernel,
)
from denoisebench_plugins.models.sparse.sampling.moves import (
    MEAN,
    VARIANCE,
    Window,
    resample_one,
    respond,
)


class Problem(NamedTuple):
    """A noisy signal and its prior, in one direction of time."""

    increments: FloatArray
    """One for each row, with zeros in those that are not observed."""
    series: FloatArray
    """The Chebyshev series of the L-spline's pieces, as columns."""
    terms: FloatArray
    """The Gaussian terms that come with each sample. The first is the noise's: the filter d."""
    kinds: FloatArray
    cells: int
    """In one window."""
    picks: int
    """How many times an impulse of each window is resampled."""


class Workspace(NamedTuple):
    """The arrays that a sweep writes, so that it need allocate none."""

    factor: FloatArray
    """It is left with the factor of the whole covariance."""
    data: FloatArray
    """It is left with the whitened increments."""
    window: Window


@inner_kernel
def sweep(
    problem: Problem,
    heat: float,
    mirrored: FloatArray,
    impulses: FloatArray,
    after: FloatArray,
    before: FloatArray,
    workspace: Workspace,
    rng: np.random.Generator,
) -> int:
    """Resample the last sweep's impulses, `mirrored`, into `impulses`, and give their number.

    The noise's variance is taken to be `heat`. `after` holds the last sweep's summaries; if it is
    empty, nothing is resampled. This sweep's own go to `before`.
    """
    increments, series, terms, kinds, widest, picks = problem
    (factor, data, window), order = workspace, series.shape[1]
    length, column = increments.size - order, window.column
    for k in range(length + order):
        factor[k, 0], data[k] = INFINITE if k < order else NONE, increments[k]
        for j in range(1, order + 1):
            factor[k, j] = 0.0

    # With literal values here, Numba would compile each callee once more for them.
    unread, end, top, cells = len(mirrored), int(np.intp(0)), int(np.intp(0)), int(np.intp(1))
    while top < length:
        first = end
        while top and unread and length - 1 - mirrored[unread - 1, 0] < top + cells - 1:
            unread -= 1
            impulses[end, 0] = length - 1 - mirrored[unread, 0]
            impulses[end, 1] = mirrored[unread, 1]
            end += 1
        if top and len(after):
            _open(window, top, cells, factor, data, terms, heat, after[length - top - cells + 1])
            for _ in range(picks):
                end = resample_one(window, top, cells, impulses, first, end, series, kinds, rng)
            _sort(impulses, first, end)
        for k in range(top, top + cells):
            while first < end and impulses[first, 0] < k:
                respond(series, impulses[first, 0], k, order, column)
                kind, first = int(impulses[first, 1]), first + 1
                add_term(factor, data, k, order, column, kinds[kind, MEAN], kinds[kind, VARIANCE])
            _add_sample(factor, data, k, terms, heat, column)
            for i in range(order):
                data[k + 1 + i] -= factor[k, i + 1] * data[k]
                before[k + 1, i, order] = data[k + 1 + i] - increments[k + 1 + i]
                for j in range(order - i):
                    before[k + 1, i, j] = factor[k + 1 + i, j]
        top += cells
        # The first window is of any width, so that impulses can cross any sample.
        cells = min(widest if top > 1 else 1 + int(rng.random() * widest), length - top)
    return end


@inner_kernel
def conditional_shift(d: FloatArray, factor: FloatArray, data: FloatArray) -> None:
    """After a sweep, overwrite `data` with (E[s | y, impulses] − y)/σ, by back substitution."""
    length = data.size - d.size + 1
    for k in range(length, data.size):
        data[k] = 0.0
    for k in range(length - 1, -1, -1):
        dual = data[k] / factor[k, 0]
        for j in range(1, d.size):
            dual -= factor[k, j] * data[k + j]
        data[k] = dual
    for k in range(length):
        shift = 0.0
        for j in range(d.size):
            shift -= d[j] * data[k + j]
        data[k] = shift


@inner_kernel
def _add_sample(
    factor: FloatArray, data: FloatArray, k: int, terms: FloatArray, heat: float, column: FloatArray
) -> None:
    for term in range(len(terms)):
        for j in range(terms.shape[1]):
            column[j] = terms[term, j]
        add_term(factor, data, k, terms.shape[1], column, 0.0, heat)


@inner_kernel
def _open(
    window: Window,
    top: int,
    cells: int,
    factor: FloatArray,
    data: FloatArray,
    terms: FloatArray,
    heat: float,
    after: FloatArray,
) -> None:
    """Join what is before a window, the samples inside it, and the mirrored summary `after` it."""
    order, column = len(after), window.column
    bare_factor, bare_data, size = window.bare_factor, window.bare_data, cells + order - 1
    for i in range(size):
        bare_data[i] = data[top + i]
        for j in range(size - i):
            bare_factor[i, j] = factor[top + i, j] if i + j < order else 0.0 if j else NONE
    for k in range(cells - 1):
        _add_sample(bare_factor, bare_data, k, terms, heat, column)
    for i in range(order):
        for j in range(order):
            lag = order - 1 - j - i
            column[j] = after[i, lag] if lag > 0 else 1.0 if lag == 0 else 0.0
        add_term(bare_factor, bare_data, cells - 1, order, column, 0.0, after[i, 0])
        bare_data[size - 1 - i] += after[i, order]


@inner_kernel
def _sort(impulses: FloatArray, first: int, end: int) -> None:
    """By position, and by insertion, since few have moved."""
    for i in range(first + 1, end):
        while i > first and impulses[i - 1, 0] > impulses[i, 0]:
            for j in range(2):
                impulses[i - 1, j], impulses[i, j] = impulses[i, j], impulses[i - 1, j]
            i -= 1
