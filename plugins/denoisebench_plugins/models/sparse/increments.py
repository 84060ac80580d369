"""The laws of generalised increments, from the Lévy exponent (Amini and Unser, equations 5 to 8).

Impulsive innovations leave an increment at exactly zero with positive probability. Such atoms are
split off in closed form, and only the rest of the characteristic function is inverted numerically.
That inversion blurs detail finer than `resolution`, and is exact where the density is smoother.
Above order 2, conditional laws come from `successive` instead.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from denoisebench import FloatArray, InputError
from denoisebench_plugins.models.sparse.fourier import BAND_EDGE, frequency_rule, taper
from denoisebench_plugins.models.sparse.innovations import AlphaStable, ImpulsivePoisson
from denoisebench_plugins.models.sparse.process import SparseProcess
from denoisebench_plugins.models.sparse.stable import stable_density
from denoisebench_plugins.models.sparse.successive import Successive

MAX_TERMS = 10**8
"""The most entries in any one matrix of a Fourier inversion."""

_STEPS_PER_SPREAD = {1: 200, 2: 16}
_LEAST_DENSITY = 1e-10


class Law(NamedTuple):
    """The law of one increment: P(u = 0), and the density of the rest at the points asked for."""

    atom: float
    density: FloatArray


class JointLaw(NamedTuple):
    """The law of (u[k], u[k−1]), in four parts whose masses add up to 1."""

    atom: float
    """The probability that both are zero."""
    current_only: FloatArray
    """The density of u[k] along the line u[k−1] = 0."""
    previous_only: FloatArray
    """The density of u[k−1] along the line u[k] = 0."""
    density: FloatArray
    """The density in the plane."""


def marginal(process: SparseProcess, u: ArrayLike, *, resolution: float | None = None) -> Law:
    """The law of one increment, at any order."""
    points = np.asarray(u, dtype=np.float64)
    if isinstance(process.innovation, AlphaStable):
        return Law(
            0.0, stable_density(points, alpha=process.innovation.alpha, scale=_spread(process))
        )
    atom = _chance_of_no_impulse(process, process.operator.order)
    return Law(
        atom, _invert(lambda w: np.exp(process.exponent(w)) - atom, process, points, resolution)
    )


def joint(
    process: SparseProcess,
    current: ArrayLike,
    previous: ArrayLike,
    *,
    resolution: float | None = None,
) -> JointLaw:
    """The law of two successive increments: the numerator of equation 7. Arguments broadcast."""
    u0, u1 = (np.asarray(u, dtype=np.float64) for u in (current, previous))
    order = process.operator.order
    atom = _chance_of_no_impulse(process, order + 1)
    if order == 1:
        quiet, first = marginal(process, u0, resolution=resolution)
        second = marginal(process, u1, resolution=resolution).density
        return JointLaw(atom, quiet * first, quiet * second, first * second)

    def alone(piece: int) -> Callable[[FloatArray], FloatArray]:
        """One increment is zero when its cells are empty, which leaves the other a single cell."""
        return lambda w: (
            _chance_of_no_impulse(process, order) * np.exp(process.cell_exponent({piece: w})) - atom
        )

    newest, oldest = alone(0), alone(order - 1)

    def planar(w0: FloatArray, w1: FloatArray) -> FloatArray:
        return np.asarray(np.exp(process.exponent(w0, w1)) - newest(w0) - oldest(w1) - atom)

    return JointLaw(
        atom,
        _invert(newest, process, u0, resolution),
        _invert(oldest, process, u1, resolution),
        _invert_planar(planar, process, u0, u1, resolution),
    )


def conditional(
    process: SparseProcess, u: ArrayLike, *, previous: ArrayLike, resolution: float | None = None
) -> Law:
    """The law of u[k] given `previous`, which is u[k−1], ..., u[k−n+1]: equations 6 and 7."""
    order, earlier = process.operator.order, np.ravel(previous).astype(np.float64)[::-1]
    if order == 1:
        return marginal(process, u, resolution=resolution)
    if earlier.size != order - 1 or not np.isfinite(earlier).all():
        raise InputError(f"previous: expected {order - 1} finite increments at order {order}")
    if order > 2:
        points = np.asarray(u, dtype=np.float64)
        return Law(*_successive(process, resolution).conditional(points, earlier))
    (last,) = earlier
    given = marginal(process, last, resolution=resolution)
    both = joint(process, u, last, resolution=resolution)
    if last == 0 and given.atom > 0:
        return Law(both.atom / given.atom, both.current_only / given.atom)
    _check_resolved(process, given.density)
    return Law(float(both.previous_only / given.density), both.density / given.density)


def log_prior(
    process: SparseProcess, samples: ArrayLike, *, resolution: float | None = None
) -> float:
    """The logarithm of the product in equation 5.

    That is log p(s[2n−1], s[2n], ... | s[0], ..., s[2n−2]). An increment on an atom, to within the
    samples' rounding, contributes its probability, and any other its density. Above order 1 each
    increment is conditioned on the last n − 1 alone, as in the paper, which is an approximation.
    """
    signal, order = np.asarray(samples, dtype=np.float64), process.operator.order
    u = process.operator.increments(signal)
    rounding = 1e-14 * 2 ** max(order - 2, 0) * np.abs(signal).max(initial=0)
    zero = (np.abs(u) <= rounding) & (_chance_of_no_impulse(process, order) > 0)
    if order > 2:
        law, u = _successive(process, resolution), np.where(zero, 0, u)
        factors = np.array([law.chance(u[k : k + order]) for k in range(u.size - order + 1)])
    else:
        factors = np.where(zero, *marginal(process, u, resolution=resolution))
    if order == 2:
        _check_resolved(process, factors[:-1][~zero[:-1]])
        both = joint(process, u[1:], u[:-1], resolution=resolution)
        after_zero = np.where(zero[1:], both.atom, both.current_only)
        after_jump = np.where(zero[1:], both.previous_only, both.density)
        factors = np.where(zero[:-1], after_zero, after_jump) / factors[:-1]
    with np.errstate(divide="ignore"):
        return float(np.log(factors).sum())


def _successive(process: SparseProcess, resolution: float | None) -> Successive:
    return Successive.of(process, _step(process, resolution, 2))


def _check_resolved(process: SparseProcess, density: FloatArray) -> None:
    if np.any(density * _spread(process) < _LEAST_DENSITY):
        raise InputError("cannot condition on an increment whose density is lost in rounding")


def _chance_of_no_impulse(process: SparseProcess, cells: int) -> float:
    """The probability that the innovation is zero over this many unit cells."""
    innovation = process.innovation
    if isinstance(innovation, ImpulsivePoisson):
        return float(np.exp(-innovation.rate * cells))
    return 0


def _spread(process: SparseProcess) -> float:
    """The typical size of an increment that is not zero."""
    innovation = process.innovation
    if isinstance(innovation, AlphaStable):
        return innovation.increment_scale(process.operator)
    pieces, weights = process.operator.quadrature
    impulses = max(innovation.rate, 1) if isinstance(innovation, ImpulsivePoisson) else 1
    return float(innovation.scale * np.sqrt(impulses * np.sum(pieces**2 * weights)))


def _step(process: SparseProcess, resolution: float | None, dimensions: int) -> float:
    if resolution is None:
        return _spread(process) / _STEPS_PER_SPREAD[dimensions]
    if not resolution > 0:
        raise InputError("expected a positive resolution")
    return resolution


def _rule(
    process: SparseProcess, points: FloatArray, resolution: float | None, dimensions: int
) -> tuple[FloatArray, FloatArray]:
    """Frequencies, and weights that include the taper and the transform's factor of 1/π."""
    step = _step(process, resolution, dimensions)
    reach = np.abs(points).max(initial=0) + 4 * _spread(process)
    if not np.isfinite(reach):
        raise InputError("expected finite points")
    nodes = 4 * reach / step + 300
    if nodes * max(points.size, 4 * nodes * (dimensions - 1), 100) > MAX_TERMS:
        raise InputError(
            f"{points.size:,} points as far out as {reach:.3g} are too many terms at a resolution "
            f"of {step:.3g}: ask for fewer or nearer points, or a coarser resolution"
        )
    omega, weights = frequency_rule(BAND_EDGE / step, reach)
    return omega, weights * taper(omega * step) / np.pi


def _invert(
    spectrum: Callable[[FloatArray], FloatArray],
    process: SparseProcess,
    u: FloatArray,
    resolution: float | None,
) -> FloatArray:
    points, places = np.unique(u, return_inverse=True)
    omega, weights = _rule(process, points, resolution, 1)
    values = np.cos(np.outer(points, omega)) @ (spectrum(omega) * weights)
    return np.asarray(np.maximum(values, 0)[places])


def _invert_planar(
    spectrum: Callable[[FloatArray, FloatArray], FloatArray],
    process: SparseProcess,
    u0: FloatArray,
    u1: FloatArray,
    resolution: float | None,
) -> FloatArray:
    (rows, row_of), (columns, column_of) = (np.unique(u, return_inverse=True) for u in (u0, u1))
    if rows.size * columns.size > MAX_TERMS:
        raise InputError(f"{rows.size:,} by {columns.size:,} distinct values are too many at once")
    w0, weights0 = _rule(process, rows, resolution, 2)
    w1, weights1 = _rule(process, columns, resolution, 2)
    # The spectrum is even, so the half-plane w0 > 0 is enough.
    w1, weights1 = np.concatenate([w1, -w1]), np.tile(weights1, 2) / 2
    terms = spectrum(w0[:, None], w1) * np.outer(weights0, weights1)
    phases0, phases1 = np.outer(rows, w0), np.outer(w1, columns)
    table = np.cos(phases0) @ terms @ np.cos(phases1) - np.sin(phases0) @ terms @ np.sin(phases1)
    return np.asarray(np.maximum(table, 0)[row_of, column_of])
