"""The `penalty` of the Potts and one-dimensional Q-MAP denoisers: the paper's λ."""

import math
from collections.abc import Callable
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from denoisebench import FloatArray, Range
from denoisebench_plugins.support.signals.risk import Solver

Penalty = Annotated[float, Field(ge=0, allow_inf_nan=False)] | Literal["theorem", "auto"]
TUNE = {"penalty": Range(0.3, 100, sigma_power=2)}

_BATCHES = 40
_MOST_MOVES = 6
_STRETCH = 1000


def resolve(penalty: Penalty, sigma: float, auto: Callable[[], float]) -> float:
    """λ as a number. Both rules give zero at σ = 0."""
    if penalty == "auto":
        return auto() if sigma**2 > 0 else 0.0
    return math.pow(sigma, 1.5) if penalty == "theorem" else float(penalty)


def break_even(sigma: float, q0: float, spread: float) -> float:
    """The drop in squared error at which a fresh draw becomes likelier than the structure.

    A fresh draw has the prior odds q0 : 1 − q0, and lands within the noise of its sample with a
    probability of about σ√2π / `spread`. The 2 takes over once σ outgrows the spread.
    """
    return 2 * sigma**2 * _surprise(q0, spread / (sigma * math.sqrt(2 * math.pi)))


def first_guess(sigma: float, q0: float, spread: float, *, bits: int, width: float) -> float:
    """The λ at which Q-MAP on cells of this width charges `break_even` for a fresh draw."""
    charged = max(_surprise(q0, spread / width) / math.log(2), 1.0) / bits
    return min(break_even(sigma, q0, spread) / charged, 2 * sigma**2 * math.log(2) * bits)


def _surprise(q0: float, places: float) -> float:
    return math.log1p((1 - q0) / max(q0, 1e-12) * (places + 2))


def octave(sigma: float) -> float:
    """σ to a quarter of an octave, so that estimated noise levels share a calibration."""
    return math.pow(2, round(4 * math.log2(sigma)) / 4)


def excerpts(signal: FloatArray, length: int) -> FloatArray:
    """At most `length` samples, in stretches from all over a signal, end to end."""
    if signal.size <= length:
        return signal
    starts = np.linspace(0, signal.size - min(_STRETCH, length), math.ceil(length / _STRETCH))
    return np.concatenate([signal[start:][:_STRETCH] for start in starts.astype(int)])[:length]


def calibrate(
    solve: Solver,
    draw: Callable[[np.random.Generator], FloatArray],
    sigma: float,
    guess: float,
) -> float:
    """The factor by which to correct a guess at λ, judged on a simulated signal.

    A step is taken only if it beats the sampling error, so a good guess is left alone.
    """
    rng = np.random.default_rng(0x51_4D_41_50)
    clean = draw(rng)
    if clean.size < 10 * _BATCHES:
        return 1.0
    noisy = clean + sigma * rng.standard_normal(clean.size)
    errors: dict[int, FloatArray] = {}

    def batch_errors(half_octaves: int) -> FloatArray:
        if half_octaves not in errors:
            squares = ((solve(noisy, guess * 2 ** (half_octaves / 2)) - clean) / sigma) ** 2
            errors[half_octaves] = np.array([b.sum() for b in np.array_split(squares, _BATCHES)])
        return errors[half_octaves]

    at = 0
    for step in (-2, 2, -1, 1):
        for _ in range(_MOST_MOVES if abs(step) == 2 else 1):
            gain = batch_errors(at) - batch_errors(at + step)
            if gain.mean() <= 2 * gain.std() / math.sqrt(_BATCHES):
                break
            at += step
    return math.pow(2, at / 2)
