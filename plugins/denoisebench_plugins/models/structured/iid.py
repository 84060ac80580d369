"""Independent samples, each an atom or a continuous draw: Zhou and Jalali's equation 6."""

import math
from dataclasses import dataclass, field

import numpy as np

from denoisebench import FloatArray
from denoisebench_plugins.models.law import Law
from denoisebench_plugins.models.likelihood import Likelihood, groups_by_value
from denoisebench_plugins.models.quadrature import panel_rule

_REACH = np.arange(-9, 11)
"""The edges of the quadrature panels around a sample, in units of σ."""
_CHUNK = 20_000


@dataclass(frozen=True)
class IidModel:
    """X ~ q0 · law + Σ_p weights[p] · δ(atoms[p]). The defaults are the paper's Example 1."""

    q0: float = 0.1
    atoms: tuple[float, ...] = (0.0,)
    weights: tuple[float, ...] = (0.9,)
    law: Law = field(default_factory=Law)

    @property
    def information_dimension(self) -> float:
        return self.q0

    @property
    def bounds(self) -> tuple[float, float]:
        """The ends of the source's range, which may be infinite."""
        return min(self.law.low, *self.atoms), max(self.law.high, *self.atoms)

    def draw(self, rng: np.random.Generator, length: int) -> FloatArray:
        choice = rng.choice(len(self.atoms) + 1, size=length, p=[self.q0, *self.weights])
        x = np.array([0.0, *self.atoms])[choice]
        x[choice == 0] = self.law.draw(rng, int(np.count_nonzero(choice == 0)))
        return x

    def posterior_mean(self, y: FloatArray, sigma: float) -> FloatArray:
        """E[x | y]: in closed form for a uniform law, and otherwise by quadrature."""
        from denoisebench_plugins.models.structured.iid_posterior import (  # It imports Numba.
            discrete_posterior,
            uniform_posterior,
        )

        if self.law.is_uniform:
            evidence, mean = uniform_posterior(y, sigma, self.law.low, self.law.high)
        else:
            evidence, mean = np.empty_like(y), np.empty_like(y)
            for chunk in np.array_split(np.argsort(y), math.ceil(y.size / _CHUNK)):
                rule = _quadrature_rule(self.law, y[chunk], sigma)
                evidence[chunk], mean[chunk] = discrete_posterior(y[chunk], sigma, *rule)
        order = np.argsort(self.atoms)
        with np.errstate(divide="ignore", over="ignore"):
            atom_evidence, atom_mean = discrete_posterior(
                y, sigma, np.array(self.atoms)[order], np.log(self.weights)[order]
            )
            on_atom = 1 / (1 + np.exp(np.log(self.q0) + evidence - atom_evidence))
        return np.asarray(mean + on_atom * (atom_mean - mean))

    def posterior_mean_under(self, y: FloatArray, likelihood: Likelihood) -> FloatArray:
        """E[x | y] under other noise, by quadrature."""
        atoms, weights = np.array(self.atoms), np.array(self.weights)
        missing = likelihood.missing(y)
        estimate = np.clip(y, *self.bounds)
        if missing.any():
            # With no other noise, what looks like an impulse may be an atom at the range's end.
            share, mean = likelihood.noise.impulses, self.q0 * self.law.centre + weights @ atoms
            exact = 0 if likelihood.deviation else 1 - share
            on_atom = (y[missing, None] == atoms) @ weights * exact
            estimate[missing] = (share / 2 * mean + on_atom * y[missing]) / (share / 2 + on_atom)
        if not likelihood.deviation:
            return estimate
        for rows in groups_by_value(y, ~missing):
            low, high = likelihood.bounds(y[rows])
            # Neighbouring samples share their panels, since the widths are powers of two.
            width = 2 ** np.floor(np.log2((high - low) / 20))[:, None]
            nodes, masses = self.law.rule(width * (low[:, None] // width + np.arange(42)))
            nodes, masses = np.append(nodes, atoms), np.append(self.q0 * masses, weights)
            order = np.argsort(nodes)
            posterior = likelihood.table(y[rows], nodes[order]) * masses[order]
            total = posterior.sum(axis=1)
            estimate[rows] = np.divide(
                posterior @ nodes[order], total, estimate[rows], where=total > 0
            )
        return estimate


def _quadrature_rule(law: Law, y: FloatArray, sigma: float) -> tuple[FloatArray, FloatArray]:
    """Gauss–Legendre nodes and log masses, on panels that resolve both the noise and the law."""
    steps = np.unique(np.floor(np.clip(y, law.low, law.high) / sigma))
    edges = np.append(sigma * np.add.outer(steps, _REACH), law.quantiles)
    nodes, weights = panel_rule(np.unique(np.clip(edges, law.low, law.high)), points=5)
    with np.errstate(all="ignore"):
        return nodes, np.fmax(np.log(weights) + law.distribution.logpdf(nodes), -1e300)
