"""The posterior of one sample under Gaussian noise, for a uniform law and for masses on nodes."""

import math

import numpy as np
from numpy.typing import NDArray

from denoisebench import FloatArray, kernel
from denoisebench_plugins.models.structured.truncated_normal import truncated_normal


@kernel
def uniform_posterior(
    y: FloatArray, sigma: float, low: float, high: float
) -> tuple[FloatArray, FloatArray]:
    """log E exp(−(y − x)² / 2σ²) and E[x | y] for each sample, with x uniform."""
    evidence, mean = np.empty(y.size), np.empty(y.size)
    interior = math.log(sigma * math.sqrt(2 * math.pi) / (high - low))
    for i in range(y.size):
        log_mass, mean[i] = truncated_normal(y[i], sigma, low, high)
        evidence[i] = interior + log_mass
    return evidence, mean


def discrete_posterior(
    y: FloatArray, sigma: float, nodes: FloatArray, log_masses: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """The same as `uniform_posterior`, for masses of at most one on ascending nodes."""
    return _sum_outwards(y, sigma, nodes, log_masses, np.searchsorted(nodes, y))


@kernel
def _sum_outwards(
    y: FloatArray, sigma: float, nodes: FloatArray, log_masses: FloatArray, above: NDArray[np.intp]
) -> tuple[FloatArray, FloatArray]:
    """Sum each way from the node `above` a sample, until the likelihood is negligible."""
    evidence, mean = np.empty(y.size), np.empty(y.size)
    for i in range(y.size):
        peak, total, moment = -1e300, 0.0, 0.0
        for node, step in ((above[i], 1), (above[i] - 1, -1)):
            while 0 <= node < nodes.size:
                fit = -0.5 * ((y[i] - nodes[node]) / sigma) ** 2
                if fit < peak - 36:
                    break
                term = fit + log_masses[node]
                if term > peak:
                    rescale = math.exp(peak - term) if total else 0.0
                    peak, total, moment = term, total * rescale + 1, moment * rescale + nodes[node]
                else:
                    weight = math.exp(term - peak)
                    total, moment = total + weight, moment + weight * nodes[node]
                node += step
        evidence[i], mean[i] = peak + math.log(total), moment / total if total else 0.0
    return evidence, mean
