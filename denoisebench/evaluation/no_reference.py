"""The risk of an estimate, for a sample that has no clean data."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

import numpy as np

from denoisebench.api.arrays import FloatArray
from denoisebench.api.errors import Skip
from denoisebench.api.text import significant
from denoisebench.evaluation.method import Method
from denoisebench.evaluation.sample import Protocol, Sample, inside
from denoisebench.risk.captures import risk_from_captures
from denoisebench.risk.risk import Risk, mean_product


def require_estimable(method: Method, sample: Sample) -> None:
    """Skip a denoiser that may look its output up: probes would find that it passes no noise."""
    if not sample.captures and "item_name" in method.asks_for:
        raise Skip(
            "it goes by the item's name, so its error can be estimated only from a second capture"
        )


def risk_of(
    sample: Sample,
    estimate: FloatArray,
    denoise: Callable[[FloatArray], FloatArray],
    protocol: Protocol,
) -> Risk | str:
    """From the sample's other captures, or else from its noise model; or why it supports none."""
    scored = inside(sample.layout, protocol.crop_border)
    y = sample.noisy[scored]
    try:
        if sample.captures:
            others = [capture[scored] for capture in sample.captures]
            return risk_from_captures(estimate[scored], y, others)

        from denoisebench.risk.stein import RiskEstimator  # Most workers never need it.

        noise = sample.true_noise or sample.noise
        estimator = RiskEstimator(y, noise, seed=sample.coordinates.seed)
    except Skip as reason:
        return str(reason)

    def denoise_inside(nudged: FloatArray) -> FloatArray:
        whole = sample.noisy.copy()
        whole[scored] = nudged
        return denoise(whole)[scored]

    return estimator(denoise_inside, estimate[scored])


def described(risk: Risk | str, sample: Sample, estimate: FloatArray) -> dict[str, Any]:
    """What the results keep of a risk, or of the reason for none, and of the sample's noise."""
    noise = sample.true_noise or sample.noise
    facts: dict[str, Any] = {
        "captures": 1 + len(sample.captures),
        "noise": noise.kind,
        "sigma": significant(noise.sigma, 4),
        "photon": significant(noise.photon, 4),
        "read_noise": significant(noise.read_noise, 4),
        "neighbours": significant(_next_along_a_row(noise.correlation), 4),
    }
    if isinstance(risk, str):
        return facts | {"reason": risk}
    removed = sample.noisy - estimate
    facts["removed"] = significant(mean_product(removed, removed) / risk.noise_power, 4)
    errors = [significant(each, 4) for each in risk.random_errors]
    return facts | asdict(risk) | {"random_errors": errors}


def _next_along_a_row(correlation: FloatArray | None) -> float:
    if correlation is None:
        return 0.0
    if correlation.ndim == 4:
        correlation = np.einsum("hwcc->hw", correlation) / 3
    row = correlation[len(correlation) // 2] if correlation.ndim == 2 else correlation
    return float(row[len(row) // 2 + 1]) if len(row) > 1 else 0.0
