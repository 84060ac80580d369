"""Whether a change in a score is larger than the suite allows."""

import math
from dataclasses import dataclass
from typing import Literal, Self

from denoisebench.api.errors import InputError, did_you_mean
from denoisebench.gate.records import StoredMetric
from denoisebench.gate.snapshot import Snapshot
from denoisebench.suite.gate import Allowance, Gate, Tolerance

Extent = Literal["case", "mean"]

# The two agree: 0.02 dB is about 0.5% of the squared error.
DEFAULT_DB = Tolerance(case=0.02, mean=0.01)
DEFAULT_OTHER = Tolerance(case="0.5%", mean="0.25%")

# An estimate that is exact up to float64 rounding scores some 300 dB, or an error near 1e-32, and
# the figure varies between machines. Scores past these bounds are all alike.
_EXACT_DB = 250.0
_EXACT_ERROR = 1e-25


@dataclass(frozen=True)
class Threshold:
    """How far one method's scores may move on one metric, by the tolerance that fits best."""

    name: str
    metric: StoredMetric
    extent: Extent
    allowance: Allowance

    @classmethod
    def of(
        cls, gate: Gate, extent: Extent, name: str, metric: StoredMetric, method: str, label: str
    ) -> Self:
        rules = [
            rule
            for rule in gate.tolerances
            if rule.metric in (None, name) and rule.denoiser in (None, label, method)
        ]
        rules.sort(key=lambda r: (r.denoiser is not None, bool(r.metric), r.denoiser == method))
        default = DEFAULT_DB if metric.unit == "dB" else DEFAULT_OTHER
        allowances = [
            rule.mean if extent == "mean" and rule.mean is not None else rule.case
            for rule in (default, *rules)
        ]
        return cls(name, metric, extent, [given for given in allowances if given is not None][-1])

    def loss(self, old: float, new: float) -> float:
        """How much worse `new` is. A gain is negative."""
        old, new = bounded(old, self.metric), bounded(new, self.metric)
        if old == new:
            return 0.0
        return old - new if self.metric.better == "higher" else new - old

    def allowed(self, old: float) -> float:
        if not isinstance(self.allowance, str):
            return self.allowance
        size = abs(bounded(old, self.metric))
        return float(self.allowance.removesuffix("%")) / 100 * size if size < math.inf else 0.0

    def excess(self, old: float, new: float) -> float:
        """The loss as a multiple of what is allowed; 0 for any change within that."""
        loss, allowed = self.loss(old, new), self.allowed(old)
        # The slack keeps a loss of exactly the allowance from failing by rounding.
        if abs(loss) <= allowed * (1 + 1e-9):
            return 0.0
        return loss / allowed if allowed else loss * math.inf

    def describe(self, old: float, new: float) -> str:
        unit = f" {self.metric.unit}" if self.metric.unit else ""
        verb = "rose" if new > old else "fell"
        change = f"{self.name} {verb} by {abs(new - old):.3g}{unit}, from {old:.6g} to {new:.6g}"
        return f"{change} ({self.allowed(old):.2g} allowed)" if self.loss(old, new) > 0 else change


def bounded(score: float, metric: StoredMetric) -> float:
    """The score, with every exact estimate scoring the same."""
    if metric.unit == "dB":
        return min(max(score, -_EXACT_DB), _EXACT_DB)
    return 0.0 if abs(score) < _EXACT_ERROR else score


def check_names(snapshot: Snapshot) -> None:
    """Refuse a tolerance that applies to nothing, as it is probably misspelt."""
    denoisers = {
        *snapshot.methods,
        *(method.label for method in snapshot.methods.values()),
        *(label for kind, label in snapshot.left_out if kind == "denoiser"),
    }
    for rule in snapshot.gate.tolerances:
        for kind, name, known in [
            ("metric", rule.metric, set(snapshot.metrics)),
            ("denoiser", rule.denoiser, denoisers),
        ]:
            if name is not None and name not in known:
                raise InputError(
                    f"gate.tolerances: the suite has no {kind} {name!r}; "
                    f"{did_you_mean(name, known)}"
                )
