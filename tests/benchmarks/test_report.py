"""Writing every report file, for a small run and for 100,000 cases in three shapes; and tables."""

from itertools import count

import pytest
import yaml

from denoisebench.report.writers import ReportWriter
from denoisebench.runner import save
from tests.report.runs import make_preview, make_run, noisy_scores

SHAPES = {  # sources, methods, levels, items
    "2,000 cases": (1, 5, 4, 100),
    "100,000 cases, many items": (1, 5, 4, 5000),
    "100,000 cases, many sources": (100, 10, 10, 10),
    "100,000 cases, many methods": (1, 1000, 50, 2),
}


@pytest.mark.parametrize("name", SHAPES)
def test_report(benchmark, tmp_path, name):
    sources, methods, levels, items = SHAPES[name]
    labels = [f"source {index}" for index in range(sources)]
    means = {f"method {index}": 30 - index / 10 for index in range(methods)}
    run = make_run(
        noisy_scores(means, levels=levels, items=items, repeats=1),
        levels=range(5, 5 * levels + 1, 5),
        sources=labels,
        optimal="method 0",
        previews=[make_preview((96, 96, 3), list(means)[:10], source=label) for label in labels],
    )
    folders = (tmp_path / str(index) for index in count())

    def empty_folder():
        folder = next(folders)
        folder.mkdir()
        return (run, folder), {}

    writer = ReportWriter()
    writer.warm_up()
    benchmark.group = "report"
    benchmark.pedantic(
        writer.denoisebench_report, setup=empty_folder, rounds=1 if sources > 1 else 3
    )
    size = (tmp_path / "0" / "report.html").stat().st_size
    benchmark.extra_info["html_bytes"] = size
    assert size < 10_000_000


TABLES = {
    "by source and level": {"columns": ["source", "level"], "intervals": True, "time": True},
    "by item": {"rows": ["source", "item"], "columns": ["level", "denoiser"]},
}


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize("items", [5, 200])
@pytest.mark.parametrize("way", ["Python", "the command line"])
def test_a_papers_table(benchmark, project, table, items, way):
    """Through Python there are no figures. The command finds its figures unchanged."""
    means = {f"method {index}": 30 - index / 10 for index in range(10)}
    report = {"tables": [TABLES[table]]}
    run = make_run(noisy_scores(means, items=items, repeats=1), sources=["a", "b"], report=report)
    save(run, folder := project.folder / "run", [])
    suite = project.write("paper.yaml", yaml.safe_dump({"report": report}))

    def write():
        if way == "Python":
            ReportWriter(figures=False).denoisebench_report(run, folder)
        else:
            assert project.cli("report", folder, "--suite", suite).returncode == 0

    benchmark.group = f"A table {table} of {len(run.results):,} cases, through {way}"
    benchmark.pedantic(write, rounds=3, warmup_rounds=1)
