"""Carrying out one task: add the noise, call the denoiser, score the estimate."""

import math
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from denoisebench.api.arrays import FloatArray, as_estimate, checksum
from denoisebench.api.errors import BadArray, Skip
from denoisebench.api.text import as_text
from denoisebench.components.bound import Bound
from denoisebench.components.component import Component
from denoisebench.execute.messages import Job, Outcome, Phase, Recipe, Score
from denoisebench.execute.watch import Watch
from denoisebench.execute.workshop import Workshop
from denoisebench.noise.estimate import estimate_sigma
from denoisebench.plan.cases import Case, seed_global_generators

_RETIME_BELOW_SECONDS = 3.0
_ALWAYS_KEEP_BYTES = 2**21
_DISK_BYTES_PER_SECOND = 1e8


class Bench:
    """Runs the cases of one job."""

    def __init__(
        self,
        job: Job,
        training: Callable[[], Sequence[FloatArray] | None],
        workshop: Workshop,
        watch: Watch,
        warm: set[object],
    ) -> None:
        """`warm` holds the denoisers that this process has called before."""
        self.job, self.watch = job, watch
        self.busy: Recipe = job.denoiser
        """The component to blame if something goes wrong now."""
        self._training, self._workshop, self._warm = training, workshop, warm

    def score(self, task: Score, outcome: Outcome) -> None:
        case, estimate = task.case, task.estimate
        denoiser = self.denoiser(case, task.tuned) if estimate is None or task.window else None
        noisy = self.noisy(case)
        if estimate is None:
            estimate, seconds = self._timed(case, noisy, task.tuned)
            spread = math.sqrt(noisy.size) / (case.sigma or 1)
            outcome.values = {
                "seconds": seconds,
                "noise": checksum(noisy - case.item.clean) * spread,
            }
            is_worth_it = estimate.nbytes <= max(
                _ALWAYS_KEEP_BYTES, seconds * _DISK_BYTES_PER_SECOND
            )
            outcome.estimate = estimate if task.keep and is_worth_it else None
        finished = self.finish(estimate)
        if task.window and denoiser:
            outcome.preview = np.stack([noisy[task.window], finished[task.window]]).ravel()
            outcome.values["exhibits"] = _exhibits(denoiser)
        for index in task.metrics:
            try:
                outcome.scores[index] = self.measure(index, case, noisy, finished)
            except Skip as reason:
                outcome.scores[index] = str(reason)

    def component(self, recipe: Recipe) -> Component:
        self.busy = recipe
        return self._workshop.component(recipe)

    def denoiser(self, case: Case, tuned: Mapping[str, Any], *, is_trial: bool = False) -> Bound:
        self.busy = recipe = self.job.denoiser
        return self._workshop.bound(
            recipe, self.job, case, tuned, self._training, is_trial=is_trial
        )

    def noisy(self, case: Case) -> FloatArray:
        noise = None
        if self.job.noise is not None and case.item.noisy is None:
            self.busy = self.job.noise
            noise = self._workshop.bound(self.job.noise, self.job, case)
            seed_global_generators(case.seed)
        return case.noisy(noise, self.job.model, clip=self.job.clip_noisy)

    def denoise(self, denoiser: Bound, case: Case, noisy: FloatArray) -> tuple[FloatArray, float]:
        sigma = estimate_sigma(noisy) if self.job.blind else case.sigma
        y, offered = noisy.copy(), case.offer(self.job.model, 1)
        seed_global_generators(case.seed + 1)
        with np.errstate():  # Whatever the denoiser sets ends with the call.
            compiling, start = self.watch.compile_seconds, time.perf_counter()
            returned = denoiser(y, sigma, **offered)
            seconds = time.perf_counter() - start - (self.watch.compile_seconds - compiling)
        return as_estimate(returned, noisy.shape), max(seconds, 0.0)

    def finish(self, estimate: FloatArray) -> FloatArray:
        """Apply the protocol to an image."""
        if estimate.ndim > 1 and (self.job.clip_estimate or self.job.round_8bit):
            estimate = np.clip(estimate, 0, 1)
            return np.round(estimate * 255) / 255 if self.job.round_8bit else estimate
        return estimate

    def measure(self, index: int, case: Case, noisy: FloatArray, estimate: FloatArray) -> float:
        self.busy = self.job.metrics[index]
        metric = self._workshop.bound(self.busy, self.job, case)
        clean, estimate, noisy = map(self._scored_part, (case.item.clean, estimate, noisy))
        offered = case.offer(self.job.model, 2)
        score = float(metric(clean, estimate, noisy=noisy, sigma=case.sigma, **offered))
        if math.isnan(score):
            raise BadArray("returned NaN")
        return score

    def _timed(
        self, case: Case, noisy: FloatArray, tuned: Mapping[str, Any]
    ) -> tuple[FloatArray, float]:
        denoiser = self.denoiser(case, tuned)
        compiling = self.watch.compile_seconds
        estimate, seconds = self.denoise(denoiser, case, noisy)
        key = denoiser.component, noisy.ndim
        is_cold = key not in self._warm or self.watch.compile_seconds > compiling
        self._warm.add(key)
        if is_cold and seconds < _RETIME_BELOW_SECONDS:
            # A first call also pays for lazy imports and other libraries' compilers.
            estimate = estimate.copy()
            self.watch.enter(Phase.CALL)
            seconds = min(seconds, self.denoise(denoiser, case, noisy)[1])
        return estimate, seconds

    def _scored_part(self, array: FloatArray) -> FloatArray:
        border = self.job.crop_border if array.ndim > 1 else 0
        part = array[border:-border, border:-border].copy() if border else array.view()
        part.flags.writeable = False
        return part


def _exhibits(denoiser: Bound) -> list[dict[str, Any]]:
    if not hasattr(denoiser.ready, "exhibits"):
        return []
    with denoiser.component.code.scope:
        return [
            {
                "title": as_text(exhibit.title),
                "columns": {as_text(key): _column(col) for key, col in exhibit.columns.items()},
                "plot": exhibit.plot,
            }
            for exhibit in denoiser.ready.exhibits()
        ]


def _column(values: Sequence[Any]) -> list[Any]:
    return list(map(float if np.asarray(values).dtype.kind in "biuf" else as_text, values))
