"""The forward and backward recursions over windows on a lattice.

A step from one sample to the next multiplies by the likelihood, moves each state x to pole · x,
and convolves with the law of the increment. The backward step is the exact transpose.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from denoisebench import FloatArray, kernel
from denoisebench_plugins.models.sparse.interpolation import LAGRANGE, TAPS

UNROLL = 8
"""Window widths are multiples of this, so that the convolution runs in whole vectors."""


class Chain(NamedTuple):
    """A stretch of samples. State `width // 2 - 1` of each window is the anchor, just below y."""

    spacing: float
    """The lattice step, in units of σ."""
    pole: float
    padding: int
    """How much wider a window gets when multiplied by the pole: `TAPS`, or 0 if that is 1."""
    offsets: FloatArray
    """How far y[k] lies above its anchor, in steps."""
    drifts: FloatArray
    """How far pole · anchor[k] lies above the nearest lattice point, in steps."""
    weights: FloatArray
    runs: NDArray[np.intp]
    """Where in `weights` to find those of all the increments from window k to window k + 1."""


@kernel(fastmath=True)
def forward(chain: Chain, first: FloatArray) -> FloatArray:
    """Row k is proportional to P(s[k] | y before k), given the row `first` for k = 0."""
    width = first.size
    past = np.empty((chain.offsets.size, width))
    message, moved, shares = np.empty(width), np.empty(width + chain.padding), np.empty(TAPS)
    for i in range(width):
        past[0, i] = first[i]
    for k in range(chain.runs.size):
        _observe(past[k], chain.offsets[k], chain.spacing, message)
        if chain.padding:
            moved[:] = 0.0
            for i in range(width):
                start = _stencil(i, width, chain.pole, chain.drifts[k], shares)
                for tap in range(TAPS):
                    moved[np.uintp(start + tap)] += shares[tap] * message[i]
        _convolve(moved if chain.padding else message, chain.weights, chain.runs[k], past[k + 1])
    return past


@kernel(fastmath=True)
def backward(chain: Chain, past: FloatArray, future: FloatArray, shift: FloatArray) -> None:
    """Write each (E[s[k] | y] − y[k])/σ to `shift`.

    `future` is proportional to P(y after k | s[k]): for the last k on entry, and the first on exit.
    """
    width = future.size
    message, mirrored = np.empty(width), np.empty(width)
    reached, shares = np.empty(width + chain.padding), np.empty(TAPS)
    for k in range(chain.runs.size, -1, -1):
        _observe(future, chain.offsets[k], chain.spacing, message)
        mass = moment = 0.0
        for i in range(width):
            mass += past[k, i] * message[i]
            moment += past[k, i] * message[i] * i
            mirrored[np.uintp(width - 1 - i)] = message[i]
        shift[k] = chain.spacing * (moment / mass - (width // 2 - 1) - chain.offsets[k])
        if k == 0:
            break
        # Mirroring both sides turns the transposed convolution into the same convolution.
        _convolve(mirrored, chain.weights, chain.runs[k - 1], reached)
        for i in range(width):
            if chain.padding:
                start = _stencil(i, width, chain.pole, chain.drifts[k - 1], shares)
                value = 0.0
                for tap in range(TAPS):
                    value += shares[tap] * reached[np.uintp(reached.size - 1 - start - tap)]
                future[i] = value
            else:
                future[i] = reached[np.uintp(width - 1 - i)]


@kernel(fastmath=True)
def _observe(message: FloatArray, offset: float, spacing: float, out: FloatArray) -> None:
    """Multiply by the Gaussian likelihood, whose successive ratios are geometric, and normalise."""
    decay = np.exp(-spacing * spacing)
    ratio = np.exp(spacing * spacing * (message.size // 2 - 1.5 + offset))
    likelihood, total = 1.0, 0.0
    for i in range(message.size):
        out[i] = message[i] * likelihood
        total += abs(out[i])
        likelihood *= ratio
        ratio *= decay
    for i in range(message.size):
        out[i] /= total


@kernel(fastmath=True)
def _stencil(state: int, width: int, pole: float, drift: float, shares: FloatArray) -> int:
    """Lagrange weights for a state's image under the pole, and the first point that they touch."""
    anchor = width // 2 - 1
    image = anchor + pole * (state - anchor) + drift + 1
    start = int(image)
    x = image - start + (TAPS // 2 - 1)
    before = after = 1.0
    for tap in range(TAPS):
        shares[tap] = LAGRANGE[tap] * before
        before *= x - tap
    for tap in range(TAPS - 1, -1, -1):
        shares[tap] *= after
        after *= x - tap
    return start


@kernel(fastmath=True)
def _convolve(source: FloatArray, weights: FloatArray, run: int, out: FloatArray) -> None:
    """out[j] = Σ source[i] · weights[run + j − i + source.size − 1]."""
    out[:] = 0.0
    for i in range(0, source.size, UNROLL):
        a, b, c, d = source[i], source[i + 1], source[i + 2], source[i + 3]
        e, f, g, h = source[i + 4], source[i + 5], source[i + 6], source[i + 7]
        w = weights[run + source.size - UNROLL - i :]
        for j in range(out.size):
            near = h * w[j] + g * w[j + 1] + f * w[j + 2] + e * w[j + 3]
            out[j] += near + d * w[j + 4] + c * w[j + 5] + b * w[j + 6] + a * w[j + 7]
