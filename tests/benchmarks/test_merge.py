"""Merging two runs of different denoisers, from their folders to the joint report."""

from itertools import count

import pytest

import denoisebench
from denoisebench.gate.conflicts import conflicts
from denoisebench.gate.merge import merged
from denoisebench.runner import save
from tests.report.runs import make_run, noisy_scores


@pytest.mark.parametrize("cases", [200, 100_000])
@pytest.mark.parametrize("way", ["Python", "the command line"])
def test_merge(benchmark, project, cases, way):
    """The command also starts Python, and writes the report."""
    folders = [project.folder / part for part in "ab"]
    for folder in folders:
        means = {f"{folder.name}{index}": 30 - index / 10 for index in range(5)}
        save(make_run(noisy_scores(means, items=cases // 20, repeats=1)), folder, [])
    outs = (project.folder / f"joint{index}" for index in count())

    def through_python():
        runs = list(map(denoisebench.load, folders))
        assert not list(conflicts(runs))
        assert len(merged(runs, "joint").results) == cases

    def through_the_command():
        assert project.cli("merge", *folders, "--out", next(outs)).returncode == 0

    benchmark.group = f"Merge {cases:,} cases, through {way}"
    benchmark.pedantic(through_python if way == "Python" else through_the_command, rounds=3)
