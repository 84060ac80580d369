import json

import pandas as pd
import pytest

from denoisebench import InputError
from denoisebench.report import figures
from denoisebench.results.folder import read_run


def test_a_run_folder_reads_back_whole_and_its_text_stays_text(project):
    names = ["=1+1", "'-x", "007", "NA", 'é,"']
    project.write("data.py", f"def d():\n  return dict.fromkeys({names}, [[0, 0], [0, 0]])")
    out = project.folder / "out"
    run = project.run(
        {"use": "identity", "label": "@sum"},
        sources=["data.py:d"],
        noise={"sigma": [0, 0.1]},
        metrics=["psnr"],
        options={"out": out},
    )
    stored = pd.read_csv(out / "results.csv", dtype=str, keep_default_na=False)
    assert list(stored["item"][::2]) == ["'=1+1", "''-x", "007", "NA", 'é,"']
    assert (set(stored.denoiser), set(stored.level)) == ({"'@sum"}, {"0", "0.1"})
    assert stored.psnr[0] == "inf"
    json.loads((out / "manifest.json").read_text(), parse_constant=pytest.fail)
    again = read_run(out)
    pd.testing.assert_frame_equal(again.results, run.results, check_exact=True)
    assert again.manifest.sources == run.manifest.sources
    assert list(again.previews[0].estimates) == ["@sum"]


def test_publishing_replaces_only_our_own_files(project):
    project.write("bad.py", "def f(y, s):\n  1 / 0")
    out = project.folder / "out"
    notes = project.write("out/failures/notes.txt", "mine")
    project.run("bad.py:f", options={"out": out})
    assert (out / "failures/case-1.txt").exists()
    project.run(options={"out": out})
    assert list(notes.parent.iterdir()) == [notes]
    assert not list(out.glob(".*"))


def test_a_strangers_results_are_not_overwritten(project):
    project.write("mine.py", "from counted import count\ndef f(y, s):\n  count('call')")
    theirs = project.write("out/results.csv", "precious")
    with pytest.raises(InputError, match="would be overwritten"):
        project.run("mine.py:f", options={"out": theirs.parent})
    assert (theirs.read_text(), project.calls()) == ("precious", [])


def test_report_rebuilds_from_the_folder_alone(project):
    expect = [{"denoiser": "identity", "values": {0.1: 0.01}, "tolerance": 0.005}]
    out = project.run(expect=expect, options={"out": project.folder / "out"}).folder
    summary = (out / "summary.md").read_text()
    for name in ("out/summary.md", "waves.py", "suite.yaml"):
        (project.folder / name).unlink()
    pd.read_csv(out / "results.csv").assign(remark="mine").to_csv(out / "results.csv", index=False)
    assert project.cli("report", out).returncode == 0
    assert (out / "summary.md").read_text() == summary
    assert "remark" in (out / "results.csv").read_text()

    manifest = json.loads((out / "manifest.json").read_text())
    (out / "manifest.json").write_text(json.dumps(manifest | {"format_version": 99}))
    with pytest.raises(InputError, match="format version is 99"):
        read_run(out)


def test_a_rerun_redraws_only_the_figures_that_changed(project, monkeypatch):
    options = {"out": project.folder / "out"}
    project.run(noise={"sigma": [1, 2]}, options=options)
    drawn, draw = [], figures.draw
    monkeypatch.setattr(figures, "draw", lambda *given: drawn.append(given[0].name) or draw(*given))
    project.run(noise={"sigma": [1, 2]}, options=options)
    assert drawn == []
    project.run(noise={"sigma": [0.5, 2]}, options=options)
    assert drawn == ["level-waves"]
    assert len(list(project.folder.glob("out/figures/*"))) == 4
    project.run(options=options | {"figures": False})
    assert not (project.folder / "out/figures").exists()


def test_swept_values_are_columns(project):
    project.write("mine.py", "def f(y, s, *, gain=1, mode=''):\n  return gain * y")
    swept = {"use": "mine.py:f", "sweep": {"gain": [0.5, 1], "mode": ["=a"]}}
    sources = [{"use": "waves.py:waves", "with": {"count": 1}, "sweep": {"length": [8]}}]
    options = {"out": project.folder / "out", "figures": False}
    run = project.run("identity", swept, sources=sources, options=options)
    assert run.results["denoiser.gain"].fillna(-1).tolist() == [-1, 0.5, 1]
    assert run.results["denoiser.mode"].tolist() == ["", "=a", "=a"]
    assert set(run.results["source.length"]) == {8}
    assert ",'=a" in (run.folder / "results.csv").read_text()
    pd.testing.assert_frame_equal(read_run(run.folder).results, run.results, check_exact=True)
