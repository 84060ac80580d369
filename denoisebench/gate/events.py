"""What happened to each score of a history: drops, gaps and changes of its inputs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from denoisebench.gate.history import HistoryEntry, ScoreKey
from denoisebench.gate.tolerances import Threshold


@dataclass(frozen=True)
class Event:
    """Something that happened to a score at the entry numbered `index`."""

    kind: Literal["drop", "gap", "reset"]
    index: int
    series: ScoreKey
    detail: str
    excess: float = 0.0


def events(entries: Sequence[HistoryEntry]) -> list[Event]:
    """Every drop, gap and change of inputs, by commit and then worst first."""
    every = sorted({series for entry in entries for series in entry.series})
    found = [event for series in every for event in _follow(series, entries)]
    return sorted(found, key=lambda event: (event.index, -event.excess))


def _follow(series: ScoreKey, entries: Sequence[HistoryEntry]) -> Iterator[Event]:
    # Measuring from the best score since the last drop also catches a slide in small steps. It is
    # kept for each set of inputs, so that a run in which a case crashed hides no drop after it.
    bests: dict[str, tuple[float, str]] = {}
    previous = None
    for index, entry in enumerate(entries):
        if (means := entry.series.get(series)) is None:
            if index and series in entries[index - 1].series:
                yield Event("gap", index, series, f"{series.metric} has no score")
            continue
        score, metric = means.scores[series.metric], entry.metrics[series.metric]
        threshold = Threshold.of(
            entry.gate, "mean", series.metric, metric, series.method, means.label
        )
        inputs = means.inputs + metric.model_dump_json()
        if previous not in (None, inputs):
            yield Event("reset", index, series, "its cases, data, noise or protocol changed")
        previous = inputs
        best, best_commit = bests.get(inputs, (score, entry.commit))
        if (excess := threshold.excess(best, score)) > 0:
            detail = f"since {best_commit}, {threshold.describe(best, score)}"
            yield Event("drop", index, series, detail, excess)
        elif threshold.loss(best, score) > 0:
            continue
        bests[inputs] = score, entry.commit
