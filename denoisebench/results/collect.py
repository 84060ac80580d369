"""Gathering the results of cases, as they arrive in any order, into a `Run`."""

import json
import math
import time
from collections import defaultdict
from statistics import fmean
from typing import Any, cast

from denoisebench.api.arrays import FloatArray
from denoisebench.api.columns import MEASURED
from denoisebench.api.errors import Status
from denoisebench.api.text import as_text
from denoisebench.evaluation.result import Result
from denoisebench.evaluation.told import Told
from denoisebench.execute.case import Case
from denoisebench.plan.plan import Plan
from denoisebench.results.manifest import BoundRecord, ExcessRecord, ExhibitRecord, ToldRecord
from denoisebench.results.provenance import manifest_of
from denoisebench.results.row import Row
from denoisebench.results.run import Preview, Run
from denoisebench.suite.crop import Crop

MAX_TRACEBACKS = 200
_ERRATIC = "not repeatable: the same input gave two estimates"
_UNTOLD = Told(math.nan, "")


class Collector:
    """Turns each case and its result into a row, and keeps what the manifest and report need."""

    def __init__(self, plan: Plan) -> None:
        self.notes: list[str] = []
        self._plan, self._started = plan, time.monotonic()
        self._metrics = [metric.name for metric in plan.suite.metrics]
        self._rows: list[Row | None] = [None] * plan.size
        self._unswept, self._reused = dict.fromkeys(plan.swept), 0
        self._estimated = {source.name for source in plan.sources if not source.has_clean}
        self._erratic: set[str] = set()
        self._conditions: set[tuple[str, str]] = set()
        self._bounds: set[BoundRecord] = set()
        self._told: set[ToldRecord] = set()
        self._excesses: dict[tuple[str, str, str, float], list[float]] = defaultdict(list)
        """By method, source, noise and level."""
        self._failures: dict[tuple[str, str], Case] = {}
        self._shown: dict[int, tuple[Case, FloatArray, dict[str, Any]]] = {}

    def add(self, case: Case, result: Result) -> Row:
        """Keep a result, and give its row."""
        denoiser, at = case.job.denoiser, case.at
        details = result.details if result.status is Status.OK else {}
        scores, reasons = dict.fromkeys(self._metrics, math.nan), {}
        for name in self._metrics if details else ():
            if isinstance(score := result.scores[name], str):
                reasons[name] = score
            else:
                scores[name] = score
        told = Told(*details["told"]) if details else _UNTOLD
        is_estimated = at.source in self._estimated
        saw_noisy = is_estimated and denoiser.tuning and not denoiser.tuning.data
        scored_by, risk_estimate = _estimated(details) if is_estimated else (MEASURED, "")
        row = self._rows[case.row] = Row(
            source=at.source,
            item=at.item,
            level=at.level,
            sigma=details.get("sigma", at.sigma),
            repeat=at.repeat,
            denoiser=denoiser.label,
            method=denoiser.name,
            params=case.choice.text,
            tuning="noisy data" if saw_noisy else denoiser.mode,
            status=result.status.value,
            message=_message(case, result, reasons),
            seconds=details.get("seconds", math.nan) if denoiser.traits.timed else math.nan,
            noise_checksum=details.get("noise_checksum", math.nan),
            noise=at.noise,
            told_noise=told.text,
            told_sigma=told.sigma,
            scored_by=scored_by,
            risk_estimate=risk_estimate,
            scores=scores,
            swept={**self._unswept, **at.swept, **denoiser.columns},
        )
        self._note(case, result, details, told)
        return row

    def _note(self, case: Case, result: Result, details: dict[str, Any], told: Told) -> None:
        """Keep what goes into the manifest and beside it."""
        name, at = case.job.denoiser.name, case.at
        self._reused += case.reused
        for parameter in case.choice.bounds:
            self._bounds.add(BoundRecord(name, at.source, at.noise, at.level, parameter))
        if details:
            is_more = bool(told.kind)
            self._told.add(
                ToldRecord(name, at.source, at.noise, told.origin, is_more, told.is_whole_truth)
            )
            self._conditions.add((details["conditions"], name))
            if excess := details.get("excess"):
                self._excesses[name, at.source, at.noise, at.level].append(excess)
            if "is_erratic" in details:
                self._erratic.add(name)
        if result.traceback and len(self._failures) < MAX_TRACEBACKS:
            self._failures.setdefault((name, result.traceback), case)
        if result.preview is not None:
            self._shown[case.row] = case, result.preview, details

    def finish(self) -> Run:
        """The run, once every case has been added."""
        previews, exhibits = dict[object, Preview](), dict[str, ExhibitRecord]()
        for _, (case, stack, details) in sorted(self._shown.items()):
            at, name = case.at, case.job.denoiser.name
            box = details["preview_box"] and Crop(**details["preview_box"])
            first = Preview(
                at.source, at.item, at.level, stack[0], stack[1], {}, at.noise, box, case.whole
            )
            earlier = {each.spot[:2] for each in previews.values() if name in each.estimates}
            previews.setdefault(first.spot, first).estimates[name] = stack[2]
            for each in () if first.spot[:2] in earlier else details["exhibits"]:
                exhibits.setdefault(
                    repr(each), ExhibitRecord(method=name, source=at.source, **each)
                )
        timing = defaultdict(list)
        for conditions, name in sorted(self._conditions):
            timing[conditions].append(name)
        manifest = manifest_of(
            self._plan,
            self._erratic,
            timing=timing,
            seconds=time.monotonic() - self._started,
            notes=list(map(as_text, self.notes)),
            exhibits=list(exhibits.values()),
            bounds=sorted(self._bounds),
            told=sorted(self._told),
            cases=len(self._rows),
            excesses=sorted(ExcessRecord(*at, fmean(each)) for at, each in self._excesses.items()),
            reused=self._reused,
        )
        tracebacks = {
            f"case-{case.row + 1}.txt": (
                f"{name} on {case.at.source}, item {case.at.item}, "
                f"{case.at.noise} noise, level {case.at.level}, repeat {case.at.repeat}\n"
                f"To run it in the foreground: denoisebench debug SUITE {case.row + 1}\n\n{text}"
            )
            for (name, text), case in sorted(self._failures.items(), key=lambda each: each[1].row)
        }
        return Run(cast(list[Row], self._rows), manifest, [*previews.values()], tracebacks)


def _message(case: Case, result: Result, reasons: dict[str, str]) -> str:
    """The column `message`. The `reasons` say why some metrics have no score."""
    choice, messages = case.choice, [result.message] if result.message else []
    if "is_erratic" in result.details:
        messages.append(_ERRATIC)
    for name, end in choice.bounds.items():
        messages.append(f"the best {name} is the {end} bound of its range")
    if choice.note:
        messages.append(choice.note)
    for reason in dict.fromkeys(reasons.values()):
        messages.append(f"{', '.join(n for n in reasons if reasons[n] == reason)}: {reason}")
    return as_text("; ".join(messages)) if messages else ""


def _estimated(details: dict[str, Any]) -> tuple[str, str]:
    """The columns `scored_by` and `risk_estimate` of a case with no clean data."""
    if not (risk := details.get("risk")):
        return "", ""
    return "captures" if risk["captures"] > 1 else "noise model", json.dumps(risk)
