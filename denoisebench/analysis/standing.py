"""How the methods stand on one metric: their averages, their order, and which leads are sure."""

import functools
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from denoisebench.analysis.estimated import Risks
from denoisebench.analysis.leads import Leads, leads
from denoisebench.analysis.statistics import TAIL, Average, Averager
from denoisebench.api.arrays import FloatArray, Mask
from denoisebench.results.manifest import MetricRecord

NEGLIGIBLE_DB = 0.005
"""A lead that tables round to zero."""


@dataclass(frozen=True)
class Standing:
    """One metric in one scenario. Arrays are indexed by method, level, item and repeat."""

    metric: MetricRecord
    cases: FloatArray
    """NaN throughout a level at which the method failed, so that no average hides a failure."""
    reliable: Mask
    """The methods with no failed case in the whole run."""
    averager: Averager
    risks: Risks | None = None
    """Set if the scores are estimates."""

    @property
    def sign(self) -> int:
        return 1 if self.metric.better == "higher" else -1

    @property
    def scored_items(self) -> int:
        return int(self.present.any(axis=(0, 2)).sum())

    @cached_property
    def present(self) -> Mask:
        """By level, item and repeat, where any method has a score. Merged runs leave gaps."""
        return np.asarray((~np.isnan(self.cases)).any(axis=0))

    @property
    def covered(self) -> Mask:
        """By level and item, the same."""
        return np.asarray(self.present.any(axis=-1))

    @cached_property
    def average(self) -> Average:
        average = self.averager(self.cases)
        if self.risks is None:
            return average
        return self.risks.widen_score(average, self.cases, self.metric)

    @property
    def is_unsupported(self) -> bool:
        """Whether its estimates are plainly wrong, so that no method can be ranked."""
        return self.risks is not None and self.risks.is_impossible

    def difference(self, other: int) -> Average:
        """Each method's score less that of another, paired by case."""
        others = np.full(self.cases.shape[1], other)
        return self._widened(self.averager.difference(self.cases, self.cases[other]), TAIL, others)

    def _widened(
        self, difference: Average, tail: float | FloatArray, other: NDArray[np.intp]
    ) -> Average:
        if self.risks is None:
            return difference
        is_in_db = self.metric.unit == "dB"
        return self.risks.widen_difference(difference, self.cases, other, is_in_db, tail)

    @cached_property
    def partial(self) -> Mask:
        """Where an average lacks cases that another method's includes."""
        absent = np.isnan(self.cases)
        return np.asarray((self.present & absent).any(axis=(-1, -2)) & ~absent.all(axis=(-1, -2)))

    @cached_property
    def ranked(self) -> Mask:
        is_whole = self.reliable[:, None] & ~self.partial & ~np.isnan(self.average.value)
        return np.asarray(is_whole & (not self.is_unsupported))

    @cached_property
    def order(self) -> NDArray[np.intp]:
        """The methods at each level, best first and unranked last."""
        merit = np.where(self.ranked, self.sign * self.average.value, np.nan)
        return np.argsort(-merit, axis=0, kind="stable")

    @cached_property
    def leads(self) -> Leads:
        """How far the best method at each level is ahead of each method."""
        widen = functools.partial(self._widened, other=self.order[0])
        return leads(self.sign * self.cases, self.order[0], self.ranked, self.averager, widen)

    @cached_property
    def best(self) -> Mask:
        """The methods with the best average. By estimates, a tie leaves none."""
        return np.asarray(self._first & ~self.tied)

    @cached_property
    def tied(self) -> Mask:
        """The methods that the best does not beat, or beats by too little to matter."""
        lead = self.leads.average
        is_close = lead.low <= 0
        if self.metric.unit == "dB":
            is_close |= lead.value < NEGLIGIBLE_DB
        tied = self.ranked & ~self._first & self._first.any(axis=0) & is_close
        if self.risks is not None:  # By estimates, the first is only one of those that are tied.
            tied |= self._first & tied.any(axis=0)
        return np.asarray(tied)

    @cached_property
    def _first(self) -> Mask:
        top = np.take_along_axis(self.average.value, self.order[:1], axis=0)
        equal = np.isclose(self.average.value, top, rtol=1e-10, atol=0)
        return np.asarray(self.ranked & equal & (self.ranked.sum(axis=0) > 1))
