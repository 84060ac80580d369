"""The estimates of a file's parts, each made only when the writer is ready for it."""

from collections import Counter

import numpy as np

from denoisebench import FloatArray
from denoisebench_plugins.commands.denoise.treatment import Request, Treatment
from denoisebench_plugins.support.formats.data_file import DataFile, OnDemand
from denoisebench_plugins.support.formats.rounding import rounded, rounding_spoils

_MOST_KEPT_BYTES = 100_000_000
_PLACES = (0.5, 0.25, 0.75, 0, 1, 0.125, 0.375, 0.625, 0.875)
"""Where in a stack to look for a frame with noise. Its ends are often blank."""


class Estimates(OnDemand):
    """The frames of a channel share one treatment. Any other part has its own."""

    def __init__(self, data_file: DataFile, request: Request) -> None:
        super().__init__(data_file.contents, self._estimate)
        self._data_file, self._request = data_file, request
        self._groups: dict[str, list[str]] = {}
        for name, part in data_file.contents.items():
            self._groups.setdefault(part.stack or name, []).append(name)
        self._plans: dict[str, tuple[str, Treatment]] = {}
        self._kept: dict[str, FloatArray] = {}
        self._rescaled = Counter[str]()

    def rounding_loss(self) -> str | None:
        """How much of the gain whole numbers would lose, in words, if it matters.

        It is judged by the first few parts or stacks, whose estimates are kept for the writer.
        """
        for group, names in self._groups.items():
            if self._data_file.contents[names[0]].step and (loss := self._rounding_loss_in(group)):
                return loss
            if sum(kept.nbytes for kept in self._kept.values()) > _MOST_KEPT_BYTES:
                break
        return None

    def _rounding_loss_in(self, group: str) -> str | None:
        name, treatment = self._plan(group)
        self._kept[name] = estimate = self[name]
        if np.array_equal(estimate, self._data_file.parts[name], equal_nan=True):
            return None
        step = treatment.part.step
        counts = np.nan_to_num(treatment.part.with_gaps(estimate)) / step
        mse = treatment.expected_mse / step**2
        if not rounding_spoils(counts, mse):
            return None
        if not (treatment.risk and mse):
            return "some"
        loss = 10 * np.log10(1 + np.mean((rounded(counts) - counts) ** 2) / mse)
        return f"about {min(loss, max(treatment.risk.gain, 0)):.1f} dB"

    def describe(self) -> list[str]:
        """Say what was done to each part or stack."""
        lines = []
        for group, (_, treatment) in self._plans.items():
            count = len(self._groups[group])
            line = treatment.describe(f"{count} frames of {group}" if count > 1 else group)
            rescaled = self._rescaled[group]
            lines.append(f"{line} {rescaled} of them had a σ of their own." if rescaled else line)
        return lines

    def _estimate(self, name: str) -> FloatArray:
        if name in self._kept:
            return self._kept.pop(name)
        part = self._data_file.contents[name]
        planned_on, treatment = self._plan(group := part.stack or name)
        values = part.load()
        if name != planned_on and (own := treatment.for_frame(values)):
            self._rescaled[group] += 1
            treatment = own
        return treatment(values, sample_rate=self._data_file.sample_rate)

    def _plan(self, group: str) -> tuple[str, Treatment]:
        """The frame that a group's treatment was planned on, and that treatment."""
        if group not in self._plans:
            names = self._groups[group]
            for name in dict.fromkeys(names[round(at * (len(names) - 1))] for at in _PLACES):
                part = self._data_file.contents[name]
                values = part.load()
                treatment = Treatment.plan(values, self._request, part)
                self._plans[group] = name, treatment
                is_varied = np.fmax.reduce(values, None) > np.fmin.reduce(values, None)
                if treatment.noise.sigma and is_varied:
                    break
        return self._plans[group]
