"""What release 0.1.0 (commit db9e9e1) wrote must open whole, and its seeds must draw the same.

That commit wrote the files in 0.1.0/ from the suite there, so never regenerate them. The baseline
and history are of the suite without `fragile`. The traceback's paths were made relative.
"""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

import denoisebench
from denoisebench.results.folder import read_run
from tests.gate.bench import cli

STORED = Path(__file__).with_name("0.1.0")


@pytest.fixture
def stored(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(STORED, tmp_path / "stored"))
    suite = yaml.safe_load(Path("suite.yaml").read_text())
    suite["denoisers"] = [entry for entry in suite["denoisers"] if "fragile" not in str(entry)]
    Path("sound.yaml").write_text(yaml.safe_dump(suite))


def holds(new, old):
    """Whether `new` has all that `old` has."""
    if isinstance(old, dict):
        return all(name in new and holds(new[name], part) for name, part in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


def test_the_run_folder_opens_whole():
    run = read_run(STORED / "run")
    table = pd.read_csv(STORED / "run/results.csv")
    numbers = list(table.select_dtypes("number"))
    pd.testing.assert_frame_equal(run.results[numbers], table[numbers], rtol=1e-12)
    assert list(run.results.method) == [name.removeprefix("'") for name in table.method]
    assert list(run.results.message) == list(table.message.fillna(""))
    manifest = json.loads((STORED / "run/manifest.json").read_text(encoding="utf-8"))
    del manifest["format_version"]
    manifest["noises"] = [manifest.pop("noise")]
    assert holds(run.manifest.model_dump(mode="json"), manifest)
    assert [preview.noisy.shape for preview in run.previews] == [(6, 8), (32,), (40,)]
    assert "returned None" in run.tracebacks["case-20.txt"]


def test_its_report_is_rebuilt_and_its_results_are_left_alone(stored):
    assert cli("report", "run").exit_code == 0
    assert Path("run/results.csv").read_bytes() == (STORED / "run/results.csv").read_bytes()
    summary = Path("run/summary.md").read_text(encoding="utf-8")
    for part in (
        "mmse has the best MSE",
        "On a bound",
        "1 met",
        "Inside the denoisers",
        "case-20.txt",
    ):
        assert part in summary


def test_a_metric_that_has_a_new_columns_name_keeps_its_scores(stored):
    for file in map(Path, ["run/manifest.json", "run/results.csv"]):
        file.write_bytes(
            file.read_bytes()
            .replace(b'"name": "mse"', b'"name": "noise"')
            .replace(b",mse,", b",noise,")
        )
    for _ in range(2):
        assert (
            read_run(Path("run"))
            .results["noise-metric"]
            .equals(read_run(STORED / "run").results.mse)
        )
        assert cli("report", "run").exit_code == 0


def test_the_suite_still_draws_the_same_data_and_noise_and_scores_the_same(stored):
    old, new = read_run(Path("run")).results, denoisebench.run("suite.yaml", jobs=1).results
    columns = old.columns.drop(["seconds", "message", "told_noise", "told_sigma"])
    # The σ of real noise was an estimate, and is now measured. It scales the checksum.
    is_real, sigma = (
        old.source == "pairs",
        np.sqrt(np.mean((np.sin(np.linspace(0, 99, 32)) / 10) ** 2)),
    )
    old.loc[is_real, "noise_checksum"] *= old.sigma[is_real] / sigma
    old.loc[is_real, "sigma"] = sigma
    pd.testing.assert_frame_equal(new[columns], old[columns], rtol=1e-9, check_dtype=False)


def test_the_baseline_gates_and_the_history_goes_on(stored):
    done = cli("run", "sound.yaml", "--no-figures", "--baseline", "baseline.json", "--out", "new")
    assert (done.exit_code, "Gate passed for pinned: 88 cases compared\n" in done.output) == (0, 1)
    assert cli("compare", "baseline.json", "run").exit_code == 3
    listed = Path("history.txt").read_text()
    assert cli("history", "history.jsonl").output == listed
    added = cli("history", "history.jsonl", "--add", "new", "--commit", "third").output
    assert added.startswith(listed)
    assert "\nthird (" in added
    restarted = [line for line in added.splitlines() if "changed" in line]
    assert all(": pairs," in line for line in restarted)  # Their σ is measured now.


@pytest.mark.parametrize(("preset", "removed"), [("fast", 0.00754796), ("best", 0.0120644)])
def test_the_qmap_vq_model_denoises_as_it_did(preset, removed):
    stripes = np.indices((48, 48)).sum(axis=0) // 12 % 2 / 2 + 0.25
    y = stripes + np.sin(np.arange(48 * 48) ** 2.0).reshape(48, 48) / 7
    weights = STORED / "model.npz"
    estimate = denoisebench.denoise("qmap-vq", y, 0.1, preset=preset, weights=weights)
    assert np.mean((estimate - y) ** 2) == pytest.approx(removed, rel=1e-3)
