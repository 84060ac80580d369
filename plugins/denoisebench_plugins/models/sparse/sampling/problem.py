"""From a process and a noisy signal to what the sampler's kernels take."""

import math

import numpy as np

from denoisebench import FloatArray, Skip
from denoisebench_plugins.models.sparse.innovations import Impulsive
from denoisebench_plugins.models.sparse.operators import Operator
from denoisebench_plugins.models.sparse.sampling.mixtures import mixture_of
from denoisebench_plugins.models.sparse.sampling.sweep import Problem

MAX_JUMP = 1e12
"""In units of σ. A float cannot place a larger impulse finely enough."""

_MOST_PICKS = 12


def problem_of(innovation: Impulsive, operator: Operator, y: FloatArray, sigma: float) -> Problem:
    """The problem in units of σ, with windows that hold about one impulse."""
    increments = np.pad(operator.increments(y) / sigma, operator.order)
    unit, gain = innovation.scale / sigma, np.abs(operator.quadrature[0]).max()
    largest = np.abs(increments).max()
    if max(largest, unit * gain) > MAX_JUMP:
        raise Skip(f"increments over {MAX_JUMP:g} σ are beyond the sampler's double precision")
    rates, means, variances, background = mixture_of(innovation, largest / (unit * gain))
    # Rare kinds are proposed more often than they occur, since the data may call for one.
    proposal = np.sqrt(rates) / np.sqrt(rates).sum()
    cumulative = np.append(np.cumsum(proposal[:-1]), 1.0)
    sharpness = np.log1p(unit * gain * np.sqrt(means**2 + variances))
    columns = unit * means, unit**2 * variances, np.log(rates), np.log(proposal), cumulative
    kinds = np.column_stack([*columns, sharpness])

    terms = operator.filter[None]
    if background:
        gaussian = unit * math.sqrt(background) * operator.gram_root
        terms = np.vstack([terms, np.pad(gaussian, ((0, 0), (0, 1)))])
    degree = np.flatnonzero(np.abs(operator.series).max(axis=1) > 1e-14 * gain)[-1]
    cells = int(np.clip(0.7 / rates.sum(), 3, 16))
    picks = min(math.ceil(1 + rates.sum() * cells), _MOST_PICKS)
    return Problem(increments, operator.series[: degree + 1].copy(), terms, kinds, cells, picks)


def mirror_image(problem: Problem) -> Problem:
    """The same problem with time reversed."""
    signs = (-1.0) ** np.arange(len(problem.series))[:, None]
    return problem._replace(
        increments=problem.increments[::-1].copy(),
        series=(problem.series[:, ::-1] * signs).copy(),
        terms=problem.terms[:, ::-1].copy(),
    )
