"""Carrying out one case: draw its sample, evaluate its method, and note what the report needs."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from denoisebench.api.arrays import FloatArray, checksum, digest
from denoisebench.api.text import as_text
from denoisebench.evaluation.evaluate import evaluate
from denoisebench.evaluation.method import Bindable, Method
from denoisebench.evaluation.result import Result
from denoisebench.evaluation.sample import Sample
from denoisebench.evaluation.told import Told
from denoisebench.execute.tasks import CaseTask
from denoisebench.execute.worker.generators import seed_globally
from denoisebench.execute.worker.preview import preview_of
from denoisebench.execute.worker.worker import Worker
from denoisebench.processes.watch import WATCH

_QUICK_SECONDS = 3.0
_SECOND_LOOK = 10
"""This call is repeated however slow it is, which then adds a tenth at most."""
_ALWAYS_KEEP_BYTES = 2**21
_DISK_BYTES_PER_SECOND = 1e8


def run_case(worker: Worker, task: CaseTask) -> Result:
    """Score one case. The estimate comes back only if it is to be cached or saved."""
    job, item = worker.job, task.item
    sample = worker.scored_sample(item, task.at)
    noise_checksum = _noise_checksum(sample)
    metrics = {name: worker.helper(job.metrics[name], item) for name in task.metrics}
    denoiser = worker.method(job.denoiser, item, task.at.level, task.tuned)
    result = evaluate_in(worker, denoiser, sample, metrics, task.estimate)
    if result.estimate is None:
        return result

    details = result.details
    if task.is_shown:
        result.preview, box = preview_of(item, sample.noisy, result.estimate, task.window)
        details |= {"preview_shape": result.preview.shape, "preview_crop": str(task.window)}
        details |= {"preview_box": box, "exhibits": _exhibits(denoiser)}
    if task.estimate is not None:
        result.estimate = None
        return result

    details["noise_checksum"], details["conditions"] = noise_checksum, worker.conditions
    details["sigma"] = (sample.true_noise or sample.noise).sigma
    if is_unheeded := details.get("excess") == math.inf:
        del details["excess"]
    details["told"] = tuple(Told.of(denoiser, sample, is_unheeded=is_unheeded))
    if task.is_probe:
        details["digest"] = digest(sample.noisy) + digest(result.estimate)
    # Other people's code may load a model on the first call with each setting.
    caller = denoiser.component if job.is_ours(job.denoiser) else job.denoiser.name
    worker.calls[caller, item.layout] += 1
    calls, seconds = worker.calls[caller, item.layout], details["seconds"]
    is_cheap_to_repeat = (
        seconds < _QUICK_SECONDS if calls == 1 else calls == _SECOND_LOOK and job.needs_probe
    )
    first = _thinned(result.estimate) if is_cheap_to_repeat else None
    room = max(_ALWAYS_KEEP_BYTES, seconds * _DISK_BYTES_PER_SECOND)
    is_kept = task.keep and result.estimate.nbytes <= room
    # A copy, in case the denoiser writes to the same buffer next time.
    result.estimate = result.estimate.copy() if is_kept or task.is_saved else None
    if task.is_saved and not is_kept:
        details["is_only_saved"] = True
    if first is not None:
        _repeat(worker, denoiser, sample, first, details)
    return result


def evaluate_in(
    worker: Worker,
    denoiser: Method,
    sample: Sample,
    metrics: Mapping[str, Bindable],
    estimate: FloatArray | None = None,
) -> Result:
    """`evaluate`, with the global generators seeded and compilation left out of the time."""

    def before_call() -> None:
        if worker.job.needs_probe:
            denoiser.ready  # noqa: B018 - its set-up may draw from them too
            seed_globally(sample.coordinates.seed + 1)
        if sample.clean is None:  # Each of its calls has the whole time limit.
            WATCH.step()

    protocol, clock = worker.job.protocol, WATCH.clock
    return evaluate(
        denoiser, sample, metrics, protocol, estimate=estimate, clock=clock, before_call=before_call
    )


def _noise_checksum(sample: Sample) -> float:
    """It tells one draw of the noise, or one set of further captures, from another."""
    if sample.clean is not None:
        noise, sigma = sample.noisy - sample.clean, sample.coordinates.sigma
    elif sample.captures:
        noise = sample.noisy - np.mean(sample.captures, axis=0)
        sigma = (sample.true_noise or sample.noise).sigma
    else:
        return 0.0
    return checksum(noise) * (math.sqrt(noise.size) / (sigma or 1))


def _repeat(
    worker: Worker, denoiser: Method, sample: Sample, first: FloatArray, details: dict[str, Any]
) -> None:
    """Call it again. A first call also pays for imports, and a second shows if it is repeatable."""
    WATCH.step()
    again = evaluate_in(worker, denoiser, sample, {})
    details["seconds"] = min(details["seconds"], again.details.get("seconds", math.inf))
    # The order in which threads add float32 numbers may leave a smaller difference.
    tolerance = max(sample.noise.sigma / 1000, 1e-6 * np.abs(first).mean())
    if (
        again.estimate is None
        or np.sqrt(np.mean((_thinned(again.estimate) - first) ** 2)) > tolerance
    ):
        details["is_erratic"] = True
        details.pop("digest", None)


def _thinned(estimate: FloatArray) -> FloatArray:
    """A copy of enough of its values to compare, so that two large estimates never coexist."""
    return estimate.ravel()[:: estimate.size // 2**20 | 1].copy()


def _exhibits(denoiser: Method) -> list[dict[str, Any]]:
    with denoiser.component.code.scope:
        return [
            {
                "title": as_text(exhibit.title),
                "columns": {as_text(key): _column(col) for key, col in exhibit.columns.items()},
                "plot": exhibit.plot,
            }
            for exhibit in getattr(denoiser.ready, "exhibits", list)()
        ]


def _column(values: Sequence[Any]) -> list[Any]:
    return list(map(float if np.asarray(values).dtype.kind in "biuf" else as_text, values))
