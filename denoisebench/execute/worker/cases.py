"""Carrying out one case: draw its sample, evaluate its method, and note what the report needs."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from denoisebench.api.arrays import FloatArray, checksum
from denoisebench.api.text import as_text
from denoisebench.api.traits import Layout
from denoisebench.evaluation.evaluate import as_scored, evaluate
from denoisebench.evaluation.method import Method
from denoisebench.evaluation.result import Result
from denoisebench.evaluation.sample import Protocol, Sample
from denoisebench.execute.tasks import CaseTask
from denoisebench.execute.worker.worker import Worker, seed_global_generators
from denoisebench.processes.watch import WATCH

_SHOWN_SAMPLES, _SHOWN_SIDE = 200, 96
_RETIME_BELOW_SECONDS = 3.0
_ALWAYS_KEEP_BYTES = 2**21
_DISK_BYTES_PER_SECOND = 1e8


def run_case(worker: Worker, task: CaseTask) -> Result:
    """Score one case. The estimate comes back only if the cache should keep it."""
    job, item = worker.job, task.item
    sample = worker.sample(item, task.at)
    metrics = {name: worker.method(job.metrics[name], item) for name in task.metrics}
    denoiser = worker.method(job.denoiser, item, task.tuned)
    result = evaluate_seeded(denoiser, sample, metrics, job.protocol, task.estimate)
    if (estimate := result.estimate) is None:
        return result

    details, result.estimate = result.details, None
    if task.is_shown:
        window = _window(item.clean, item.layout)
        shown = as_scored(estimate[window], sample, job.protocol)
        result.preview = np.stack([item.clean[window], sample.noisy[window], shown])
        details |= {"preview_shape": result.preview.shape, "exhibits": _exhibits(denoiser)}
    if task.estimate is None:
        spread = math.sqrt(estimate.size) / (task.at.sigma or 1)
        details["noise_checksum"] = checksum(sample.noisy - item.clean) * spread
        details["is_declared"] = sample.noise.origin == "declared"
        room = max(_ALWAYS_KEEP_BYTES, details["seconds"] * _DISK_BYTES_PER_SECOND)
        # A copy, in case the denoiser writes to the same buffer next time.
        result.estimate = estimate.copy() if task.keep and estimate.nbytes <= room else None
        if (first := (denoiser.component, item.layout)) not in worker.called:
            worker.called.add(first)
            if details["seconds"] < _RETIME_BELOW_SECONDS:  # A first call also pays for imports.
                WATCH.next_call()
                again = evaluate_seeded(denoiser, sample, {}, Protocol()).details
                details["seconds"] = min(details["seconds"], again.get("seconds", math.inf))
    return result


def evaluate_seeded(
    denoiser: Method,
    sample: Sample,
    metrics: Mapping[str, Method],
    protocol: Protocol,
    estimate: FloatArray | None = None,
) -> Result:
    """`evaluate`, with the global generators seeded and compilation left out of the time."""
    if estimate is None:
        denoiser.ready  # noqa: B018 - its set-up may draw from them too
    seed_global_generators(sample.coordinates.seed + 1)
    return evaluate(denoiser, sample, metrics, protocol, estimate=estimate, clock=WATCH.clock)


def _window(clean: FloatArray, layout: Layout) -> tuple[slice, ...]:
    """The start of a signal, or the square of an image in which there is the most to see."""
    if layout == "signal":
        return (slice(_SHOWN_SAMPLES),)
    tops, lefts = (np.linspace(0, max(n - _SHOWN_SIDE, 0), 7).astype(int) for n in clean.shape[:2])
    windows = [
        (slice(top, top + _SHOWN_SIDE), slice(left, left + _SHOWN_SIDE))
        for top in tops
        for left in lefts
    ]
    return max(windows, key=lambda window: np.abs(np.diff(clean[window])).sum())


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
