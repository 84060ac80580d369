"""Evaluating a method on a sample. Workers, `debug`, `check` and `denoise` all come here."""

import math
import time
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from denoisebench.api.arrays import FloatArray, as_estimate, computed, require_unit_scale
from denoisebench.api.columns import REAL_NOISE
from denoisebench.api.data import Approximation
from denoisebench.api.errors import BadArray, Skip
from denoisebench.evaluation.method import Bindable, Method
from denoisebench.evaluation.no_reference import described, require_estimable, risk_of
from denoisebench.evaluation.result import Result
from denoisebench.evaluation.sample import Protocol, Sample, inside
from denoisebench.noise.model import NoiseModel
from denoisebench.risk.risk import Risk


def evaluate(
    method: Method,
    sample: Sample,
    metrics: Mapping[str, Bindable] | None = None,
    protocol: Protocol = Protocol(),  # noqa: B008
    *,
    estimate: FloatArray | None = None,
    clock: Callable[[], float] = time.perf_counter,
    before_call: Callable[[], None] = lambda: None,
) -> Result:
    """Denoise a sample and score the estimate. What a component raises becomes the result.

    Args:
        method: The denoiser.
        sample: What it is given.
        metrics: The metrics by name. With no clean data they are estimated, if they can be, and
            for that the denoiser may be called a few more times.
        protocol: What is done to an image's estimate before it is scored.
        estimate: The estimate of an earlier result, so that it need not run again.
        clock: What times the denoiser.
        before_call: Called before each call of the denoiser.
    """
    result = Result(estimate=estimate)
    running: Bindable = method

    def denoise(y: FloatArray) -> tuple[FloatArray, dict[str, Any]]:
        before_call()
        return _denoise(method, sample, y, protocol, clock)

    needs_risk = bool(metrics) and sample.clean is None
    try:
        if needs_risk:
            require_estimable(method, sample)
        if result.estimate is None:
            result.estimate, result.details = denoise(sample.noisy)
        risk: Risk | str | None = None
        if needs_risk:
            result.estimate = result.estimate.copy()  # The denoiser may use its buffer again.
            risk = risk_of(sample, result.estimate, lambda y: denoise(y)[0], protocol)
            result.details["risk"] = described(risk, sample, result.estimate)
        for name, running in (metrics or {}).items():
            try:
                result.scores[name] = measure(
                    running, sample, result.estimate, protocol.crop_border, risk
                )
            except Skip as reason:
                result.scores[name] = str(reason)
    except (Exception, SystemExit) as error:
        return Result.of_error(error, running.component)
    return result


def measure(
    metric: Bindable,
    sample: Sample,
    estimate: FloatArray,
    border: int = 0,
    risk: Risk | str | None = None,
) -> float:
    """One metric's score for an estimate, leaving out the border of an image.

    With no clean data, it is made from the `risk`, which may be the reason that there is none.
    """

    def part(array: FloatArray) -> FloatArray:
        view = np.ascontiguousarray(array[inside(sample.layout, border)])
        view.flags.writeable = False
        return view

    if sample.clean is None and "risk" not in metric.asks_for:
        raise Skip("it cannot be estimated without clean data")
    if isinstance(risk, str):
        raise Skip(risk)
    truth = sample.true_noise or sample.noise
    offered = {"noisy": part(sample.noisy), "sigma": truth.sigma, "noise": truth, "risk": risk}
    clean = None if sample.clean is None else part(sample.clean)
    returned = _bind(metric, sample, **offered)(clean, part(estimate))
    if returned is None or len(getattr(returned, "shape", ())):
        raise BadArray(f"returned {type(returned).__name__}, not one number")
    if math.isnan(score := float(returned)):
        raise BadArray("returned NaN")
    return score


def _denoise(
    method: Method, sample: Sample, y: FloatArray, protocol: Protocol, clock: Callable[[], float]
) -> tuple[FloatArray, dict[str, Any]]:
    told = method.adjustment.told(sample)
    call, y = _bind(method, sample, noise=told), y.copy()
    if method.adjustment.stabilise:
        call = _stabilising(method, sample, told)
    with np.errstate():  # Whatever the denoiser sets ends with the call.
        start = clock()
        returned = computed(given := call(y, told.sigma))
        details = {"seconds": clock() - start}
    if isinstance(given, Approximation):
        details["excess"] = float(given.excess)
    estimate = as_estimate(returned, y.shape)
    if sample.layout != "signal":
        require_unit_scale(estimate, sample.noisy)
    if sample.layout != "signal" and (protocol.clip_estimate or protocol.round_8bit):
        estimate = np.clip(estimate, 0, 1, out=y)  # Our own copy, so a large image needs no other.
        if protocol.round_8bit:
            np.divide(np.rint(np.multiply(y, 255, out=y), out=y), 255, out=y)
    return estimate, details


def _stabilising(method: Method, sample: Sample, told: NoiseModel) -> Callable[..., FloatArray]:
    from denoisebench.noise.stabilise import stabilised  # It needs SciPy, which is slow to import.

    is_set = method.adjustment.sets_sigma  # The transform then still needs the sample's own model.

    def denoise(z: FloatArray, noise: NoiseModel) -> FloatArray:
        noise = told if is_set else noise
        return as_estimate(_bind(method, sample, noise=noise)(z, noise.sigma), z.shape)

    return lambda y, _sigma: stabilised(denoise, y, sample.noise if is_set else told)


def _bind(method: Bindable, sample: Sample, **offered: object) -> Callable[..., Any]:
    at = sample.coordinates
    return method.bind(
        sample.layout,
        at.seed,
        model=sample.model,
        data_range=sample.data_range,
        sample_rate=sample.sample_rate,
        # With added noise, a name would not say which noisy data an output was made from.
        item_name=at.item if at.noise == REAL_NOISE else None,
        **offered,
    )
