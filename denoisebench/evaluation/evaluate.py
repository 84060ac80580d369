"""Evaluating a method on a sample. Workers, `debug`, `check` and `denoise` all come here."""

import math
import time
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from denoisebench.api.arrays import FloatArray, as_estimate, computed
from denoisebench.api.errors import BadArray, Skip
from denoisebench.evaluation.method import Bindable, Method
from denoisebench.evaluation.result import Result
from denoisebench.evaluation.sample import Protocol, Sample
from denoisebench.noise.model import NoiseModel


def evaluate(
    method: Method,
    sample: Sample,
    metrics: Mapping[str, Bindable] | None = None,
    protocol: Protocol = Protocol(),  # noqa: B008
    *,
    estimate: FloatArray | None = None,
    clock: Callable[[], float] = time.perf_counter,
) -> Result:
    """Denoise a sample and score the estimate. What a component raises becomes the result.

    Args:
        method: The denoiser.
        sample: What it is given.
        metrics: The metrics by name. They need a sample with clean data.
        protocol: What is done to an image's estimate before it is scored.
        estimate: The estimate of an earlier result, so that it need not run again.
        clock: What times the denoiser.
    """
    result = Result(estimate=estimate)
    running: Bindable = method
    try:
        if result.estimate is None:
            result.estimate, result.details["seconds"] = _denoise(method, sample, protocol, clock)
        for name, running in (metrics or {}).items():
            try:
                result.scores[name] = measure(
                    running, sample, result.estimate, protocol.crop_border
                )
            except Skip as reason:
                result.scores[name] = str(reason)
    except (Exception, SystemExit) as error:
        return Result.of_error(error, running.component)
    return result


def measure(metric: Bindable, sample: Sample, estimate: FloatArray, border: int = 0) -> float:
    """One metric's score for an estimate, leaving out the border of an image."""

    def part(array: FloatArray) -> FloatArray:
        is_cropped = border and sample.layout != "signal"
        rows = np.s_[:, border:-border] if sample.layout == "volume" else (np.s_[border:-border],)
        view = array[*rows, border:-border].copy() if is_cropped else array.view()
        view.flags.writeable = False
        return view

    if sample.clean is None:
        raise Skip("needs clean data")
    truth = sample.true_noise or sample.noise
    call = _bind(metric, sample, noisy=part(sample.noisy), sigma=truth.sigma, noise=truth)
    returned = call(part(sample.clean), part(estimate))
    if returned is None or len(getattr(returned, "shape", ())):
        raise BadArray(f"returned {type(returned).__name__}, not one number")
    if math.isnan(score := float(returned)):
        raise BadArray("returned NaN")
    return score


def _denoise(
    method: Method, sample: Sample, protocol: Protocol, clock: Callable[[], float]
) -> tuple[FloatArray, float]:
    told = method.adjustment.told(sample)
    call, y = _bind(method, sample, noise=told), sample.noisy.copy()
    if method.adjustment.stabilise:
        call = _stabilising(method, sample, told)
    with np.errstate():  # Whatever the denoiser sets ends with the call.
        start = clock()
        returned = computed(call(y, told.sigma))
        seconds = clock() - start
    estimate = as_estimate(returned, y.shape)
    if sample.layout != "signal" and (protocol.clip_estimate or protocol.round_8bit):
        estimate = np.clip(estimate, 0, 1, out=y)  # Our own copy, so a large image needs no other.
        if protocol.round_8bit:
            np.divide(np.rint(np.multiply(y, 255, out=y), out=y), 255, out=y)
    return estimate, seconds


def _stabilising(method: Method, sample: Sample, told: NoiseModel) -> Callable[..., FloatArray]:
    from denoisebench.noise.stabilise import stabilised  # It needs SciPy, which is slow to import.

    is_set = method.adjustment.sets_sigma  # The transform then still needs the sample's own model.

    def denoise(z: FloatArray, noise: NoiseModel) -> FloatArray:
        noise = told if is_set else noise
        return as_estimate(_bind(method, sample, noise=noise)(z, noise.sigma), z.shape)

    return lambda y, _sigma: stabilised(denoise, y, sample.noise if is_set else told)


def _bind(method: Bindable, sample: Sample, **more: object) -> Callable[..., Any]:
    facts = {"data_range": sample.data_range, "sample_rate": sample.sample_rate}
    return method.bind(sample.layout, sample.coordinates.seed, model=sample.model, **facts, **more)
