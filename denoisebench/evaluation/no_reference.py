"""The risk of an estimate, for a sample that has no clean data."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

import numpy as np

from denoisebench.api.arrays import FloatArray
from denoisebench.evaluation.sample import Protocol, Sample, inside
from denoisebench.risk.captures import risk_from_captures
from denoisebench.risk.risk import Risk, mean_product


def risk_of(
    sample: Sample,
    estimate: FloatArray,
    denoise: Callable[[FloatArray], FloatArray],
    protocol: Protocol,
) -> Risk:
    """From the sample's other captures if it has any, or else from its noise model."""
    scored = inside(sample.layout, protocol.crop_border)
    y = sample.noisy[scored]
    if sample.captures:
        return risk_from_captures(estimate[scored], y, [take[scored] for take in sample.captures])

    from denoisebench.risk.stein import RiskEstimator  # Most workers never need it.

    def denoise_inside(nudged: FloatArray) -> FloatArray:
        whole = sample.noisy.copy()
        whole[scored] = nudged
        return denoise(whole)[scored]

    noise = sample.true_noise or sample.noise
    estimator = RiskEstimator(np.ascontiguousarray(y), noise, seed=sample.coordinates.seed)
    return estimator(denoise_inside, estimate[scored])


def described(risk: Risk | str, sample: Sample, estimate: FloatArray) -> dict[str, Any]:
    """What the results keep of a risk, or of the reason for none, and of the sample's noise."""
    noise = sample.true_noise or sample.noise
    facts: dict[str, Any] = {
        "captures": 1 + len(sample.captures),
        "noise": noise.kind,
        "sigma": _short(noise.sigma),
        "photon": _short(noise.photon),
        "read_noise": _short(noise.read_noise),
        "neighbours": _short(_next_along_a_row(noise.correlation)),
    }
    if isinstance(risk, str):
        return facts | {"reason": risk}
    removed = sample.noisy - estimate
    facts["removed"] = _short(mean_product(removed, removed) / risk.noise_power)
    return facts | asdict(risk) | {"random_errors": [*map(_short, risk.random_errors)]}


def _next_along_a_row(correlation: FloatArray | None) -> float:
    if correlation is None:
        return 0.0
    if correlation.ndim == 4:
        correlation = np.einsum("hwcc->hw", correlation) / 3
    row = correlation[len(correlation) // 2] if correlation.ndim == 2 else correlation
    return float(row[len(row) // 2 + 1]) if len(row) > 1 else 0.0


def _short(value: float) -> float:
    return float(f"{value:.4g}")
