"""Running independent chains until their average is near enough to the posterior mean.

Each sweep gives the mean of the signal given the impulses. The scatter of the chains' averages
measures the Monte Carlo error of their joint average, however slowly each one mixes.
"""

import math
from collections.abc import Sequence

import numpy as np
from scipy.linalg.lapack import dtbtrs

from denoisebench import Approximation, FloatArray, Skip, kernel
from denoisebench_plugins.models.sparse.sampling.moves import LOG_RATE, SHARPNESS, Window
from denoisebench_plugins.models.sparse.sampling.problem import mirror_image
from denoisebench_plugins.models.sparse.sampling.sweep import (
    Problem,
    Workspace,
    conditional_shift,
    sweep,
)

CHAINS = 8
"""With fewer, they too often agree by luck on a short signal."""
PATIENCE = 100
"""A chain makes this many sweeps, divided by the tolerance, at most."""

_COOLING, _SLOW_COOLING = 1.3, 1.01
"""The factor by which a sweep lowers the noise's variance."""
_SHARP = 30
"""A typical impulse, in units of σ, from which chains of order 3 and more mix slowly."""
_SETTLING_SWEEPS = 16
_FEWEST_SWEEPS = 32
_PROBES = 4
_MARGIN = 1.5
"""In standard errors."""


def sampled_shift(problem: Problem, rng: np.random.Generator, tolerance: float) -> Approximation:
    """(E[s | y] − y)/σ, with a Monte Carlo error under `tolerance` times the posterior variance.

    Raises:
        Skip: The chains do not come to agree, or the model cannot explain the signal.
    """
    sides = problem, mirror_image(problem)
    heats, slow_sweeps = _cooling(problem)
    chains = [_Chain(sides, heats, rng) for _ in range(CHAINS)]
    # Chains also agree while none has yet met a rare state, so they wait longer under a finer
    # tolerance, and where they mix slowly.
    done, more = 0, 2 * math.ceil(max(_FEWEST_SWEEPS, 0.16 / tolerance, slow_sweeps) / 2)
    while done < PATIENCE / tolerance:
        for chain in chains:
            chain.advance(more)
        done += more
        shift, excess = _pooled(chains)
        if excess < tolerance:
            return Approximation(shift, excess)
        more = 2 * math.ceil(done * np.clip(excess / tolerance - 1, 0.25, 1) / 2)
    raise Skip(
        f"the sampler did not converge: after {done:,} sweeps its Monte Carlo error is "
        f"{excess:.1%} of the MSE, and `tolerance` is {tolerance:g}"
    )


def _cooling(problem: Problem) -> tuple[FloatArray, int]:
    """The noise's variance in each sweep before a chain has settled, and how many cool slowly.

    It starts by hiding every increment, so that the largest impulses are placed first. Above order
    2, a few impulses can mimic fewer, and under faint noise they seldom find their way back. Chains
    that were cooled quickly would all keep such extra impulses, and agree on a wrong mean.
    """
    rates = np.exp(problem.kinds[:, LOG_RATE])
    excess_sharpness = np.average(problem.kinds[:, SHARPNESS], weights=rates) - math.log(_SHARP)
    log_slow = max(excess_sharpness, 0) if problem.series.shape[1] > 2 else 0
    log_start = max(math.log(max(np.abs(problem.increments).max(), 1)), log_slow)
    slow = 2 * int(log_slow / math.log(_SLOW_COOLING))
    quick = 2 * int((log_start - log_slow) / math.log(_COOLING))
    factors = np.repeat([1, _SLOW_COOLING, _COOLING], [_SETTLING_SWEEPS, slow, quick])
    return np.cumprod(factors)[::-1].copy(), slow


class _Chain:
    """One chain's impulses, and its sums over the sweeps since it settled."""

    def __init__(
        self, sides: tuple[Problem, Problem], heats: FloatArray, rng: np.random.Generator
    ) -> None:
        """Start from a draw of the prior, and sweep once under each of the `heats`."""
        self._sides, self._rng, problem = sides, rng, sides[0]
        self._length = problem.increments.size - problem.series.shape[1]
        rates = np.exp(problem.kinds[:, LOG_RATE])
        expected = rates.sum() * (self._length - 1)
        self._most_impulses = expected + 10 * math.sqrt(expected) + 20
        positions = np.sort(rng.uniform(0, self._length - 1, rng.poisson(expected)))
        kinds = rng.choice(rates.size, positions.size, p=rates / rates.sum())
        self._impulses = np.column_stack([positions, kinds])
        self._run(heats, np.zeros(self._length))
        self.sweeps, self.total, self.squares = 0, np.zeros(self._length), 0.0
        self.conditional_variances: list[float] = []

    def advance(self, sweeps: int) -> None:
        """Make an even number of sweeps."""
        squares, factor = self._run(np.ones(sweeps), self.total)
        self.sweeps, self.squares = self.sweeps + sweeps, self.squares + squares
        self.conditional_variances.append(self._conditional_variance(factor))

    def _run(self, heats: FloatArray, total: FloatArray) -> tuple[float, FloatArray]:
        problem, length = self._sides[0], self._length
        order = problem.series.shape[1]
        workspace = _workspace(length, order, problem.cells)
        summaries = np.empty((2, length + 1, order, order + 1))
        mirrored = self._impulses[::-1] * [-1, 1] + [length - 1, 0]
        self._impulses, squares = _run_sweeps(
            self._sides, heats, mirrored, summaries, workspace, total, self._rng
        )
        if len(self._impulses) > self._most_impulses:
            raise Skip("the signal needs far more impulses than its model allows")
        return squares, workspace.factor

    def _conditional_variance(self, factor: FloatArray) -> float:
        """The trace of I − Dᵀ(LDLᵀ)⁻¹D, by random probes (Hutchinson, 1989)."""
        length, d = self._length, self._sides[0].terms[0]
        probes = self._rng.choice([-1.0, 1.0], (_PROBES, length))
        increments = np.array([np.convolve(probe, d)[:length] for probe in probes])
        whitened, _ = dtbtrs(factor[:length].T, increments.T, uplo="L", diag="U")
        return float(length - np.sum(whitened**2 / factor[:length, :1]) / _PROBES)


def _workspace(length: int, order: int, cells: int) -> Workspace:
    size = cells + order
    window = Window(
        bare_factor=np.zeros((size, size)),
        bare_data=np.zeros(size),
        factor=np.zeros((size, size)),
        data=np.zeros(size),
        column=np.zeros(size),
    )
    return Workspace(np.empty((length + order, order + 1)), np.empty(length + order), window)


def _pooled(chains: Sequence[_Chain]) -> tuple[FloatArray, float]:
    """The chains' average, and a bound on its squared error over the posterior variance."""
    averages = np.array([chain.total / chain.sweeps for chain in chains])
    shift = averages.mean(axis=0)
    of_means = np.mean([chain.squares / chain.sweeps for chain in chains]) - shift @ shift
    variance = np.mean([chain.conditional_variances for chain in chains]) + of_means
    return shift, float(_scatter_bound(averages - shift) / len(chains) / variance)


def _scatter_bound(deviations: FloatArray) -> float:
    """The total variance of these centred rows, plus a margin for the error of that estimate.

    Without one, the chains would stop whenever they happened to agree. It is widest where they
    differ in few directions, as on a short signal. The moments are those of Wishart's law.
    """
    freedom = len(deviations) - 1
    gram = deviations @ deviations.T / freedom
    scatter = gram.trace()
    spread = (freedom * np.sum(gram**2) - scatter**2) / ((freedom - 1) * (freedom + 2))
    return float(scatter + _MARGIN * math.sqrt(2 * max(spread, 0)))


@kernel
def _run_sweeps(
    sides: tuple[Problem, Problem],
    heats: FloatArray,
    mirrored: FloatArray,
    summaries: FloatArray,
    workspace: Workspace,
    total: FloatArray,
    rng: np.random.Generator,
) -> tuple[FloatArray, float]:
    """Sweep back and forth, once for each heat, and add each conditional shift to `total`.

    Gives the last impulses, and the shifts' sum of squares.
    """
    length, squares = total.size, 0.0
    most_births = sides[0].picks * (length // sides[0].cells + 2)
    for index in range(heats.size + 1):  # The first has no summaries to use, and only makes them.
        side, heat = index % 2, heats[max(index - 1, 0)]
        after, before = summaries[1 - side][: length + 1 if index else 0], summaries[side]
        impulses = np.empty((len(mirrored) + most_births, 2))
        count = sweep(sides[side], heat, mirrored, impulses, after, before, workspace, rng)
        mirrored = impulses[:count]
        if index:
            conditional_shift(sides[side].terms[0], workspace.factor, workspace.data)
            for k in range(length):
                total[length - 1 - k if side else k] += workspace.data[k]
                squares += workspace.data[k] ** 2
    return mirrored, squares
