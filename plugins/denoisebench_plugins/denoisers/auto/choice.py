"""Finding the candidate of least estimated risk."""

import math
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from denoisebench import FloatArray, NoiseModel, Risk, RiskEstimator, Skip, spatial_axes
from denoisebench_plugins.denoisers.auto.candidates import (
    LEAVE_ALONE,
    Candidate,
    Ladder,
    ladders,
    strongest,
)
from denoisebench_plugins.denoisers.auto.excerpts import excerpts

_CAUTION = 0.7
"""In standard errors: the lead that a denoiser needs over the best linear filter."""
_GENTLE = 0.7
"""What σ is scaled by where texture may have been taken for noise."""
_LITTLE_GAIN = 1.5  # dB
_FEW_PIXELS = 100_000
_PROBED_SAMPLES = 2**14
_MOST_PROBES = 16


class Choice(NamedTuple):
    """What to denoise some data with."""

    candidate: Candidate
    risk: Risk | None = None
    reason: str = ""
    """Why no risk could be estimated."""


def choose(y: FloatArray, noise: NoiseModel) -> Choice:
    """The candidate to use on a signal, an image or a volume."""
    try:
        risk_of = _estimator(y, noise)
    except Skip as reason:
        return Choice(strongest(y.shape) if noise.impulses else LEAVE_ALONE, reason=str(reason))
    rivals = [_descend(ladder, risk_of) for ladder in ladders(y.shape, noise.sigma) if ladder]
    rivals = [Choice(LEAVE_ALONE, risk_of(LEAVE_ALONE)), *rivals]
    best = min(rivals, key=_cost)
    # A linear filter's risk is the surest, so another must beat it by more than a little luck.
    linear = min((each for each in rivals if each.candidate.is_linear), key=_cost)
    assert best.risk
    assert linear.risk
    luck = math.dist(best.risk.random_errors, linear.risk.random_errors)
    if best.risk.mse >= linear.risk.mse - _CAUTION * luck:
        return linear
    if best.candidate == strongest(y.shape) and _may_be_texture(y, noise, best.risk):
        gentle = best.candidate._replace(params={"sigma_factor": _GENTLE})
        return Choice(gentle, risk_of(gentle))
    return best


def _may_be_texture(y: FloatArray, noise: NoiseModel, risk: Risk) -> bool:
    """Whether the estimated noise may be partly detail, which no estimate of risk can reveal."""
    if noise.origin != "estimated" or y.ndim == 1:
        return False
    if not noise.is_correlated_in_space:
        return risk.gain < _LITTLE_GAIN  # Nowhere is the picture plain.
    return math.prod(y.shape[: len(spatial_axes(y.shape))]) < _FEW_PIXELS


def _estimator(y: FloatArray, noise: NoiseModel) -> Callable[[Candidate], Risk]:
    """The function from a candidate to its risk over the excerpts that have noise."""
    estimators, shares, refusal = [], list[float](), Skip()
    parts = excerpts(y)
    probes = min(math.ceil(_PROBED_SAMPLES / sum(part.size for part, _ in parts)), _MOST_PROBES)
    for part, share in parts:
        try:
            estimators.append(RiskEstimator(part, noise, probes=probes, seed=len(shares)))
            shares.append(share)
        except Skip as reason:
            refusal = reason
    if not estimators:
        raise refusal

    def risk_of(candidate: Candidate) -> Risk:
        risks = [each(lambda part: candidate(part, noise)) for each in estimators]
        return Risk.pooled(risks, shares)

    return risk_of


def _descend(ladder: Ladder, risk_of: Callable[[Candidate], Risk]) -> Choice:
    """Walk from the middle of a ladder while the risk falls, in steps that shrink."""

    @cache
    def choice_at(rung: int) -> Choice:
        with suppress(Skip):  # A weight may be beyond its solver.
            return Choice(ladder[rung], risk_of(ladder[rung]))
        return Choice(ladder[rung])

    best, stride = len(ladder) // 2, max(len(ladder) // 4, 1)
    while stride:
        near = [rung for rung in (best, best - stride, best + stride) if 0 <= rung < len(ladder)]
        better = min(near, key=lambda rung: _cost(choice_at(rung)))
        best, stride = better, stride // 2 if better == best else stride
    return choice_at(best)


def _cost(choice: Choice) -> float:
    return choice.risk.mse if choice.risk else math.inf
