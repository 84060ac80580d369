"""From noisy files to a ranking, a report and a gate."""

import json
from dataclasses import replace

import numpy as np
import pytest
import pywt

import denoisebench
from denoisebench import Dataset, InputError, Noisy
from denoisebench.analysis.scores import tabulate
from denoisebench.gate.comparison import compare
from denoisebench.gate.conflicts import conflicts
from denoisebench.gate.history import entry_of
from denoisebench.gate.snapshot import snapshot_of
from denoisebench.report.document import Statement
from denoisebench.report.sections.outline import compose
from denoisebench.results.row import rows_of

BLOCKS = pywt.data.demo_signal("Blocks", 2048)
METHODS = ["identity", {"use": "gaussian-blur", "tune": "held-out"}, "potts"]


def source(folder, label, **options):
    options = {"path": folder / "a", "data_range": [-2, 6]} | options
    return {"use": "noisy", "label": label, "with": json.loads(json.dumps(options, default=str))}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("captures"), np.random.default_rng(0)
    for name in ("a", "b"):
        (folder / name).mkdir()
        np.save(folder / name / "blocks.npy", rng.normal(BLOCKS, 0.4))
    np.save(folder / "flat.npy", np.ones(500))
    return folder


@pytest.fixture(scope="module")
def run(folder):
    sources = [
        source(folder, "once"),
        source(folder, "twice", captures=folder / "b"),
        source(folder, "overstated", sigma=0.6),
        source(folder, "flat", path=folder / "flat.npy"),
        {"use": "files", "label": "mistaken", "with": {"path": str(folder / "a"), "window": 1024}},
    ]
    suite = {"sources": sources, "noise": {"sigma": 0.4}, "denoisers": METHODS}
    suite["metrics"] = ["snr-gain", "psnr", "mse", "ssim"]
    suite["expect"] = [{"denoiser": "potts", "source": "once", "value": 99}]
    return denoisebench.run(suite, jobs=1, out=folder / "run")


def findings(run):
    blocks = (block for section in compose(run, brief=True).sections for block in section.blocks)
    return {block.lead: block.text for block in blocks if isinstance(block, Statement)}


def scored(sources, denoisers=("identity",), metrics=("mse",)):
    suite = {"sources": sources, "denoisers": [*denoisers], "metrics": [*metrics]}
    return denoisebench.run(suite, jobs=1)


def test_the_true_best_wins_and_its_error_is_estimated(run, folder):
    said = findings(run)
    assert said["once"].startswith("potts has the best estimated SNR gain")
    assert said["twice"].startswith("potts has the best estimated SNR gain")
    rows = run.results[run.results["source"] == "twice"].set_index("method")
    assert rows["mse"]["identity"] == pytest.approx(0.16, rel=0.1)
    assert json.loads(rows["params"]["gaussian-blur"])["width"] > 1.2
    assert rows["tuning"]["gaussian-blur"] == "noisy data"
    assert rows["ssim"].isna().all()
    assert "ssim: it cannot be estimated" in rows["message"]["potts"]


def test_data_that_supports_no_ranking_has_no_winner(run):
    said = findings(run)
    assert "far below zero" in said["overstated"]
    assert "no noise was found" in said["flat"]
    assert not any(scores.ranking.best.any() for scores in tabulate(run)[2:4])


def test_noisy_files_that_pass_for_clean_ones_are_pointed_out(run):
    said = findings(run)["Not clean"].removeprefix(
        "mistaken seems to be noisy already, with a σ of"
    )
    assert float(said.split()[1].rstrip(".")) == pytest.approx(0.4, rel=0.1)


def test_estimates_are_marked_and_open_again(run, folder):
    stored = denoisebench.load(folder / "run").results
    assert stored.equals(run.results)
    bases = stored.groupby("source")["scored_by"].first()
    assert [*bases[["once", "twice", "mistaken"]]] == ["noise model", "captures", "clean data"]
    page = repr(compose(run).text_only())
    assert "once: estimated PSNR" in page
    assert "mistaken: SNR gain" in page
    assert "once: the noise model" in page
    assert "≈" in page
    assert "once: estimated SNR gain (dB), and (as expected)" in page
    assert "as measured" not in page
    assert "The noise in overstated is overstated" in page
    assert "estimated SNR gain is" in findings(run)["Missed"]


def test_the_gate_sees_an_estimated_loss_and_says_what_it_is(run):
    old = snapshot_of(run)
    lowered = run.results.assign(psnr=run.results["psnr"] - 1)
    worse = snapshot_of(replace(run, rows=rows_of(lowered, run.manifest)))
    assert compare(old, old).exit_code == 0
    assert any("once (estimated)" in each.where for each in compare(old, worse).findings)
    assert "twice (estimated)" in {m.source for m in entry_of(old, commit="a", created="").means}


def test_scores_that_rest_on_another_sigma_or_capture_do_not_compare(folder):
    once, told, twice = (
        scored([source(folder, "same", **options)])
        for options in ({}, {"sigma": 0.3}, {"captures": folder / "b"})
    )
    assert compare(snapshot_of(once), snapshot_of(told)).exit_code == 4
    assert "the σ that its estimated scores rest on" in next(conflicts([once, told]))
    assert "its further captures changed" in next(conflicts([once, twice]))


def test_stored_outputs_are_scored_only_against_a_second_capture(folder, tmp_path):
    """Probes cannot move a stored output, which would then seem to let no noise through."""
    output = denoisebench.denoise("median", np.load(folder / "a" / "blocks.npy"))
    np.save(tmp_path / "blocks.npy", output)
    sources = [source(folder, "once"), source(folder, "twice", captures=folder / "b")]
    stored = {"use": "precomputed", "with": {"path": str(tmp_path)}}
    rows = scored(sources, [stored]).results.set_index("source")
    assert rows["status"]["once"] == "skipped"
    assert "a second capture" in rows["message"]["once"]
    assert rows["mse"]["twice"] == pytest.approx(np.mean((output - BLOCKS) ** 2), rel=0.25)


def test_an_item_with_no_estimate_does_not_stop_tuning(folder):
    def partly_flat():
        items = {"flat": np.ones(500), "blocks": np.load(folder / "a" / "blocks.npy")}
        return {name: Noisy(values) for name, values in items.items()}

    rows = scored([partly_flat], METHODS[1:2], ["mse", "snr-gain"]).results.set_index("item")
    assert json.loads(rows["params"]["blocks"])["width"] > 1.2
    assert rows["message"]["flat"] == "mse, snr-gain: no noise was found"


def test_a_first_metric_that_cannot_be_estimated_is_explained(folder):
    run = scored([source(folder, "once")], metrics=["ssim", "mse"])
    assert findings(run)["once"].endswith("so put mse first.")


def test_a_glob_gives_all_the_captures_of_one_file(tmp_path):
    for at, take in enumerate(np.random.default_rng(0).normal(BLOCKS, 0.4, (4, len(BLOCKS)))):
        np.save(tmp_path / f"take{at}.npy", take)

    def burst(captures):
        return scored([source(tmp_path, "burst", path=tmp_path / "take0.npy", captures=captures)])

    assert json.loads(burst(tmp_path / "take*.npy").results["risk_estimate"][0])["captures"] == 4
    with pytest.raises(InputError, match="by file or by glob"):
        burst(tmp_path)
    with pytest.raises(InputError, match=r"no file but take0\.npy itself"):
        burst(tmp_path / "*0.npy")


def test_nothing_learns_from_noisy_data(folder):
    learner = {"use": "qmap-learned", "train": source(folder, "noisy")}
    with pytest.raises(InputError, match="no clean data to learn from"):
        denoisebench.run(
            {
                "sources": ["markov"],
                "noise": {"sigma": 1},
                "denoisers": [learner],
                "metrics": ["mse"],
            }
        )


def test_intervals_of_differences_cover_the_truth():
    rng, clean = np.random.default_rng(1), pywt.data.demo_signal("Doppler", 512)
    draws = {str(at): rng.normal(clean, 0.1) for at in range(60)}

    def repeated():
        return Dataset(list(draws), lambda name: Noisy(draws[name]), data_range=(0, 1))

    methods = ["gaussian-blur", "hard-threshold"]
    run = denoisebench.run(
        {"sources": [repeated], "denoisers": methods, "metrics": ["psnr", "mse"]}
    )
    covered = []
    for name, rows in run.results.groupby("item"):
        first, second = (
            np.mean((denoisebench.denoise(method, draws[name]) - clean) ** 2) for method in methods
        )
        standings = tabulate(replace(run, rows=rows_of(rows, run.manifest)))[0].standings
        truths = {"psnr": 10 * np.log10(second / first), "mse": first - second}
        intervals = {metric: standings[metric].difference(1)[0, 0] for metric in truths}
        covered.append([each.low <= truths[m] <= each.high for m, each in intervals.items()])
    assert np.mean(covered, axis=0).min() >= 0.9


def test_intervals_of_ratios_cover_the_truth_and_vanish_for_doing_nothing():
    rng, clean = np.random.default_rng(2), pywt.data.demo_signal("Doppler", 512)
    draws = {str(at): rng.normal(clean, 0.1) for at in range(30)}

    def repeated():
        return Dataset(list(draws), lambda name: Noisy(draws[name]))

    run = scored([repeated], ["identity", "gaussian-blur"], ["mse-ratio", "snr-gain"])
    covered = []
    for name, rows in run.results.groupby("item"):
        blurred = denoisebench.denoise("gaussian-blur", draws[name])
        ratio = np.mean((blurred - clean) ** 2) / np.mean((draws[name] - clean) ** 2)
        standings = tabulate(replace(run, rows=rows_of(rows, run.manifest)))[0].standings
        for metric, truth in {"mse-ratio": ratio, "snr-gain": -10 * np.log10(ratio)}.items():
            nothing, blur = (standings[metric].average[method, 0] for method in (0, 1))
            assert nothing.high - nothing.low < 1e-3
            covered.append(blur.low <= truth <= blur.high)
    assert np.mean(covered) >= 0.9
