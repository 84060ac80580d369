"""A continuous distribution: the part π_c of a structured source, or the law of an increment."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from denoisebench import FloatArray, InputError
from denoisebench_plugins.models.quadrature import panel_rule

_TAILS = 0.25 ** np.arange(4, 26)
_QUANTILES = np.concatenate([_TAILS, np.arange(1, 64) / 64, 1 - _TAILS])
_NARROW = 1e-6
"""Below this share of the spread, a difference of two probabilities has too few digits."""


@dataclass(frozen=True)
class Law:
    """A distribution with a density on the interval from `low` to `high`."""

    low: float = 0.0
    high: float = 1.0
    distribution: Any = None
    """A frozen scipy.stats distribution, or None for the uniform law, which has closed forms."""

    @classmethod
    def named(cls, name: str, params: Mapping[str, float], *, is_bounded: bool = True) -> "Law":
        """The scipy.stats distribution `name`, with its shapes, `loc` and `scale` in `params`.

        With `is_bounded`, one whose density is infinite somewhere is refused.
        """
        if name == "uniform" and not params:
            return cls()
        from scipy import stats

        family = getattr(stats, name, None)
        if not isinstance(family, stats.rv_continuous):
            raise InputError(f"density: {name!r} is not a continuous distribution of scipy.stats")
        shapes = (family.shapes or "").replace(",", " ").split()
        if set(params) - {"loc", "scale"} != set(shapes):
            raise InputError(f"density_params: {name} takes {', '.join([*shapes, 'loc', 'scale'])}")
        with np.errstate(all="ignore"):
            distribution: Any = family(**params)
            low, high = map(float, distribution.support())
            if not low < high:
                raise InputError(f"density_params: {dict(params)} is not valid for {name}")
            if name == "uniform":
                return cls(low, high)
            if is_bounded and np.isinf(distribution.pdf([low, high, params.get("loc", 0)])).any():
                raise InputError(f"density: {name} with {dict(params)} is not bounded")
        return cls(low, high, distribution)

    @property
    def is_uniform(self) -> bool:
        return self.distribution is None

    @cached_property
    def scipy(self) -> Any:
        """It as a frozen scipy.stats distribution, even if it is uniform."""
        from scipy import stats

        return (
            stats.uniform(self.low, self.high - self.low) if self.is_uniform else self.distribution
        )

    @cached_property
    def centre(self) -> float:
        """The mean or, if there is none, the median."""
        with np.errstate(all="ignore"):
            mean = float(self.scipy.mean())
        return mean if np.isfinite(mean) else float(self.scipy.median())

    @cached_property
    def quantiles(self) -> FloatArray:
        """Points between which the density is smooth, even near a pole or far out in a tail."""
        points = np.append([self.quantile(share) for share in _QUANTILES], [self.low, self.high])
        return np.unique(points[np.isfinite(points)])

    def quantile(self, share: float) -> float:
        """The point with this share below it. It is NaN if SciPy's search for it fails."""
        try:
            with np.errstate(all="ignore"):
                return float(self.scipy.ppf(share))
        except (ValueError, RuntimeError):
            return np.nan

    def rule(self, edges: FloatArray) -> tuple[FloatArray, FloatArray]:
        """Ascending nodes and their masses, to integrate what is smooth between these edges."""
        low, high = max(edges.min(), self.low), min(edges.max(), self.high)
        edges = np.unique(np.clip(np.append(edges, self.quantiles), low, max(low, high)))
        nodes, weights = panel_rule(edges, points=5)
        with np.errstate(all="ignore"):
            density = np.nan_to_num(self.scipy.pdf(nodes), posinf=1)
            masses, exact = (weights * density).reshape(-1, 5), np.diff(self.scipy.cdf(edges))
        # Beside a pole the nodes miss much of a panel's mass, which the distribution function has.
        totals = masses.sum(axis=1)
        factors = np.divide(exact, totals, np.ones(exact.size), where=(exact > 1e-7) & (totals > 0))
        return nodes, (masses * factors[:, None]).ravel()

    @cached_property
    def spread(self) -> float:
        """Twice the interquartile range: the width of a uniform law about as dense."""
        if self.is_uniform:
            return self.high - self.low
        return 2 * float(np.diff(self.distribution.ppf([0.25, 0.75]))[0])

    def draw(self, rng: np.random.Generator, size: int) -> FloatArray:
        if self.is_uniform:
            return rng.uniform(self.low, self.high, size)
        return np.asarray(self.distribution.rvs(size=size, random_state=rng), dtype=np.float64)

    def mass(self, left: FloatArray, width: float) -> FloatArray:
        """The probability of each interval from `left` to `left + width`."""
        inside = np.minimum(width, self.high - left) - np.maximum(0.0, self.low - left)
        inside = np.maximum(inside, 0.0)
        if self.is_uniform:
            return np.asarray(inside / (self.high - self.low))
        law = self.distribution
        with np.errstate(all="ignore"):
            if width < _NARROW * self.spread:
                return np.asarray(inside * law.pdf(np.maximum(left, self.low) + inside / 2))
            below, right = law.cdf(left), left + width
            from_below, from_above = law.cdf(right) - below, law.sf(left) - law.sf(right)
        return np.asarray(np.where(below < 0.5, from_below, from_above))


def share_out(total: float, weights: Sequence[float] | None, count: int) -> tuple[float, ...]:
    """Split a probability into `count` parts, in proportion to `weights` or else equally."""
    weights = [1.0] * count if weights is None else weights
    if len(weights) != count:
        raise InputError(f"weights: expected {count}, one for each atom or map, not {len(weights)}")
    return tuple(total * weight / sum(weights) for weight in weights)
