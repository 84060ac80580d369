"""The plots that a suite's `report:` asks for, under its own captions and labels."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from denoisebench.analysis.expectations import ExpectedValue
from denoisebench.analysis.gap import gap_to_optimum
from denoisebench.analysis.scores import Scores
from denoisebench.analysis.sweeps import sweeps
from denoisebench.report.document import Block, Figure, Statement
from denoisebench.report.sections import charts, wording
from denoisebench.report.sections.sweeps import sweep_figure
from denoisebench.results.manifest import Manifest
from denoisebench.suite.report import PlotSection

_Context = Callable[[Scores], Sequence[ExpectedValue]]
"""Gives the values from elsewhere that are drawn beside a scenario's scores."""


def chosen_plots(
    manifest: Manifest, scenarios: Sequence[Scores], context: _Context
) -> Iterator[Block]:
    """For each of the suite's plots, the first that agrees with all that it names."""
    for number, section in enumerate(manifest.report.plots, 1):
        named = [
            scores
            for scores in scenarios
            if section.source in (None, *scores.source.names)
            if section.noise in (None, *scores.noise_names)
        ]
        if figure := next(filter(None, _candidates(section, named, context)), None):
            yield replace(
                figure,
                name=(section.label or figure.name).removeprefix("fig:"),
                title=wording.sentence(section.caption or figure.title),
                label=section.label or "",
            )
        elif named or not any(each.kind == "source" for each in manifest.left_out):
            text = f"This run has no such plot, which needs {_needs(section)}."
            yield Statement(text, lead=f"Plot {section.label or number}")


def _candidates(
    section: PlotSection, scenarios: Sequence[Scores], context: _Context
) -> Iterator[Figure | None]:
    if section.is_of_sweep:
        for sweep in sweeps(scenarios):
            level = _level(section, sweep.scenarios[0])
            if section.parameter in (None, sweep.parameter) and level is not None:
                yield sweep_figure(section.kind, sweep, level)
        return
    for scores in scenarios:
        match section.kind:
            case "level":
                yield charts.level_figure(scores, context(scores))
            case "difference":
                yield charts.difference_figure(scores)
            case "gap" if gap := gap_to_optimum(scores):
                yield charts.gap_figure(scores, gap)
            case "time" if (level := _level(section, scores)) is not None:
                yield charts.time_figure(scores, level)


def _level(section: PlotSection, scores: Scores) -> int | None:
    if section.level is None:
        return scores.middle_level
    return scores.levels.index(section.level) if section.level in scores.levels else None


def _needs(section: PlotSection) -> str:
    if section.kind == "time":
        return "two denoisers that are timed and ranked"
    axis = "two levels"
    if section.is_of_sweep:
        axis = f"two values of {section.parameter or 'a swept parameter'}"
    if section.kind.endswith("gap"):
        return f"scores at {axis}, and an optimal denoiser"
    return f"scores at {axis}"
