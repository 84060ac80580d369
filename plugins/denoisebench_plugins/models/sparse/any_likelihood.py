"""Message passing for a first-order process, under noise that is not white and Gaussian.

As in `message_passing`, the samples share one lattice. Here each window has a width of its own:
that of the sample's likelihood or, for an impulse, all that its neighbours leave open.
"""

import numpy as np
from numpy.typing import NDArray

from denoisebench import FloatArray, Skip
from denoisebench_plugins.models.likelihood import Likelihood
from denoisebench_plugins.models.sparse.first_order import (
    AGREEMENT,
    REFINEMENT,
    FirstOrder,
    central_weights,
    first_level,
    table_reach,
)
from denoisebench_plugins.models.sparse.interpolation import TAPS, shared_out

MAX_STATES = 2**24
"""In all of a signal's windows."""
MAX_WINDOW = 2**21
"""In one of them. An impulse beside a huge jump needs the most."""

_MOST_DIRECT_TERMS = 2**20
_USUAL, _EXTREME = 1e-3, 1e-12
_MOST_EXCURSION = 100
"""In units of the process's scale. An excursion beyond it takes two rare jumps, out and back."""


def posterior_mean_under(process: FirstOrder, y: FloatArray, likelihood: Likelihood) -> FloatArray:
    """E[s | y]. Unless the process is from rest, the first sample must not be an impulse."""
    missing = likelihood.missing(y)
    if not likelihood.deviation and missing[y == 0].any():
        raise Skip("an impulse at 0 cannot be told from a signal that is at rest")
    last = np.flatnonzero(~missing).max(initial=-1) + 1
    estimate = np.empty(y.size)
    if last:
        estimate[:last] = _up_to_last_known(process, y[:last], likelihood)
    for k in range(last, y.size):
        estimate[k] = process.drift + (process.pole * estimate[k - 1] if k else 0.0)
    return estimate


def _up_to_last_known(process: FirstOrder, y: FloatArray, given: Likelihood) -> FloatArray:
    known = ~given.missing(y)
    if not given.deviation and (process.pole == 1 or known.all()):
        # The increments between two exact samples are exchangeable, so have equal means.
        places = np.append(-1, np.flatnonzero(known))
        return np.asarray(np.interp(np.arange(y.size), places, np.append(0, y[known])))
    likelihood = given.resolvable(process.scale)
    sigma, (low, high) = likelihood.deviation, _bounds(process, y, likelihood)
    step = sigma * REFINEMENT ** -first_level(process, sigma, y.size)
    step, previous = min(step, (high - low)[known].min() / 25), None
    agreement = AGREEMENT * np.maximum(sigma, (high - low) / 1e3)  # An impulse's error is larger.
    widths, farthest = high - low, np.abs([low, high]).max()
    while step > max(widths.sum() / MAX_STATES, widths.max() / MAX_WINDOW, farthest / 1e15):
        starts = np.floor(low / step).astype(np.int64) - TAPS // 2
        ends = np.ceil(high / step).astype(np.int64) + TAPS // 2
        estimate = _lattice_mean(process, y, likelihood, step, starts, ends)
        if previous is not None and (np.abs(estimate - previous) < agreement).all():
            return estimate if given.deviation else np.where(known, y, estimate)
        step, previous = step / 1.7, estimate
    raise Skip(
        f"under this noise, the posterior needs a lattice of over {MAX_STATES:,} states, or "
        f"{MAX_WINDOW:,} for one sample"
    )


def _bounds(process: FirstOrder, y: FloatArray, likelihood: Likelihood) -> FloatArray:
    """Rows of lower and upper bounds. An impulse's reach from the samples before and after it."""
    pole, known = process.pole, np.column_stack(likelihood.bounds(y))
    gaps = np.flatnonzero(likelihood.missing(y))
    limit = _MOST_EXCURSION * process.scale
    usual = np.clip(process.span(_USUAL), process.drift - limit, process.drift + limit)
    # Either increment may also be the atom at zero.
    usual, extreme = (
        np.clip(s, [-np.inf, 0], [0, np.inf]) for s in (usual, process.span(_EXTREME))
    )
    onward, possible, back = known.copy(), known.copy(), known.copy()
    for k in gaps:
        onward[k] = np.sort(pole * onward[k - 1]) + usual if k else usual  # from rest
        possible[k] = np.sort(pole * possible[k - 1]) + extreme if k else extreme
    for k in gaps[::-1]:
        reached = np.sort((back[k + 1] - usual[::-1]) / pole) if pole else onward[k]
        back[k] = np.clip(reached, *possible[k])
    return np.array([np.minimum(onward, back)[:, 0], np.maximum(onward, back)[:, 1]])


def _lattice_mean(
    process: FirstOrder,
    y: FloatArray,
    likelihood: Likelihood,
    step: float,
    starts: NDArray[np.int64],
    ends: NDArray[np.int64],
) -> FloatArray:
    """Forward-backward, where sample k has the lattice's points from `starts[k]` to `ends[k]`."""
    windows = [np.arange(start, end + 1) for start, end in zip(starts, ends, strict=True)]
    missing = likelihood.missing(y)
    links = [
        _Link(process, step, *pair)
        for pair in zip([np.zeros(1, np.int64), *windows[:-1]], windows, strict=True)
    ]
    past, seen, message = [], [], np.ones(1)
    for k, (window, link) in enumerate(zip(windows, links, strict=True)):
        is_flat = k == 0 and not process.is_from_rest
        seen.append(1.0 if missing[k] else likelihood.values(y[k : k + 1], step * window)[0])
        message = _normalised((np.ones(window.size) if is_flat else link.onward(message)) * seen[k])
        past.append(message)
    estimate, future = np.empty(y.size), np.ones(message.size)
    for k in range(y.size - 1, -1, -1):
        posterior = past[k] * future
        estimate[k] = step * (starts[k] + posterior @ np.arange(future.size) / posterior.sum())
        if k:
            future = _normalised(links[k].back(future * seen[k]))
    return estimate


class _Link:
    """The transition from one window to the next, and its transpose."""

    def __init__(
        self, process: FirstOrder, step: float, before: NDArray[np.int64], after: NDArray[np.int64]
    ) -> None:
        self._process, self._step, self._before, self._after = process, step, before, after

    def onward(self, message: FloatArray) -> FloatArray:
        near, shares, weights = self._parts()
        moved = np.bincount(near.ravel(), (shares * message[:, None]).ravel())
        return _convolved(weights, np.asarray(moved, np.float64))

    def back(self, message: FloatArray) -> FloatArray:
        near, shares, weights = self._parts()
        return np.asarray(np.sum(_convolved(weights[::-1], message)[near] * shares, axis=1))

    def _parts(self) -> tuple[NDArray[np.int64], FloatArray, FloatArray]:
        """Where the pole takes each point, from the lowest; and the weights of jumps from there."""
        process, before = self._process, self._before
        near, shares = before[:, None], np.ones((1, 1))
        if process.pole != 1:
            near, shares = shared_out(process.pole * before.astype(np.float64))
        least, most = self._after[0] - near.max(), self._after[-1] - near.min()
        farthest = max(-least, most)
        middle = table_reach(farthest, 2**16)
        if farthest <= middle:
            table = central_weights(process, self._step, middle)
            weights = table[middle + least : middle + most + 1]
        else:
            weights = process.weights(self._step)(np.arange(least, most + 1.0))
        return near - near.min(), shares, weights


def _convolved(weights: FloatArray, message: FloatArray) -> FloatArray:
    if message.size * (weights.size - message.size) < _MOST_DIRECT_TERMS:
        return np.convolve(weights, message, "valid")
    from scipy.signal import fftconvolve

    return np.asarray(fftconvolve(weights, message, "valid"))


def _normalised(message: FloatArray) -> FloatArray:
    if not (total := np.abs(message).sum()) > 0:
        raise Skip("the signal is impossible under its model and this noise")
    return np.asarray(message / total)
