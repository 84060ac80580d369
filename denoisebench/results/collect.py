"""Gathering the results of cases, as they arrive in any order, into a `Run`."""

import math
import time
from collections import defaultdict
from typing import TYPE_CHECKING, Any

from denoisebench.api.arrays import FloatArray
from denoisebench.api.columns import COLUMNS
from denoisebench.api.errors import Status
from denoisebench.api.text import as_text
from denoisebench.evaluation.result import Result
from denoisebench.execute.job import Case
from denoisebench.plan.plan import Plan
from denoisebench.results.manifest import BoundRecord, ExhibitRecord
from denoisebench.results.provenance import manifest_of

if TYPE_CHECKING:
    from denoisebench.results.run import Run

MAX_TRACEBACKS = 200
_ERRATIC = "not repeatable: the same input gave two estimates"


class Collector:
    """Turns each case and its result into a row, and keeps what the manifest and report need."""

    def __init__(self, plan: Plan) -> None:
        self.notes: list[str] = []
        self._plan, self._started = plan, time.monotonic()
        self._metrics = [metric.name for metric in plan.suite.metrics]
        self._columns = [*COLUMNS, *self._metrics, *plan.swept]
        self._rows: list[tuple[Any, ...]] = [()] * plan.size
        self._reused = 0
        self._found: dict[str, dict[str, bool]] = defaultdict(dict)
        """What running has shown of each denoiser."""
        self._conditions: dict[tuple[str, str], None] = {}
        self._bounds: dict[tuple[str, str, float, str], None] = {}
        self._failures: dict[tuple[str, str], Case] = {}
        self._shown: dict[int, tuple[Case, FloatArray, list[Any]]] = {}

    def add(self, case: Case, result: Result) -> dict[str, Any]:
        """Keep a result, and give its row."""
        denoiser, at, choice, is_ok = (
            case.job.denoiser,
            case.at,
            case.choice,
            result.status is Status.OK,
        )
        scores = [result.scores[name] if is_ok else math.nan for name in self._metrics]
        details = result.details if is_ok else {}
        messages = [result.message, _ERRATIC if "is_erratic" in details else ""]
        for name, end in choice.bounds.items():
            messages.append(f"the best {name} is the {end} bound of its range")
            self._bounds[denoiser.name, at.source, at.level, name] = None
        messages += [
            choice.note,
            *(f"{n}: {s}" for n, s in zip(self._metrics, scores, strict=True) if type(s) is str),
        ]
        row = self._rows[case.row] = (
            *(at.source, at.item, at.level, at.sigma, at.repeat),
            *(denoiser.label, denoiser.name, choice.text, denoiser.mode, result.status.value),
            as_text("; ".join(filter(None, messages))),
            details.get("seconds", math.nan) if denoiser.traits.timed else math.nan,
            details.get("noise_checksum", math.nan),
            *(math.nan if type(score) is str else score for score in scores),
            *map({**at.swept, **denoiser.columns}.get, self._plan.swept),
        )
        self._reused += case.reused
        if is_ok:
            self._conditions[details["conditions"], denoiser.name] = None
            if not details["is_declared"]:  # A posterior mean is no optimum under other noise.
                self._found[denoiser.name]["optimal"] = False
            if "is_erratic" in details:
                self._found[denoiser.name]["repeatable"] = False
        if result.traceback and len(self._failures) < MAX_TRACEBACKS:
            self._failures.setdefault((denoiser.name, result.traceback), case)
        if result.preview is not None:
            self._shown[case.row] = case, result.preview, details["exhibits"]
        return dict(zip(self._columns, row, strict=True))

    def finish(self) -> "Run":
        """The run, once every case has been added."""
        from denoisebench.results.run import Preview, Run
        from denoisebench.results.table import frame_of

        previews, exhibits = dict[str, Preview](), dict[str, ExhibitRecord]()
        for _, (case, stack, shown) in sorted(self._shown.items()):
            at, name = case.at, case.job.denoiser.name
            first = Preview(at.source, at.item, at.level, stack[0], stack[1], {})
            previews.setdefault(at.source, first).estimates[name] = stack[2]
            for each in shown:
                exhibits.setdefault(
                    repr(each), ExhibitRecord(method=name, source=at.source, **each)
                )
        timing = defaultdict(list)
        for conditions, name in sorted(self._conditions):
            timing[conditions].append(name)
        manifest = manifest_of(
            self._plan,
            self._found,
            timing=timing,
            seconds=time.monotonic() - self._started,
            notes=list(map(as_text, self.notes)),
            exhibits=list(exhibits.values()),
            bounds=[BoundRecord(*bound) for bound in sorted(self._bounds)],
            reused=self._reused,
        )
        tracebacks = {
            f"case-{case.row + 1}.txt": (
                f"{name} on {case.at.source}, item {case.at.item}, "
                f"level {case.at.level}, repeat {case.at.repeat}\n"
                f"To run it in the foreground: denoisebench debug SUITE {case.row + 1}\n\n{text}"
            )
            for (name, text), case in sorted(self._failures.items(), key=lambda each: each[1].row)
        }
        return Run(frame_of(self._rows, manifest), manifest, [*previews.values()], tracebacks)
