"""Several noises in one suite, and what each denoiser is told of them."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.ndimage import gaussian_filter

import denoisebench
from denoisebench import InputError, NoiseModel, Pair
from denoisebench.analysis.expectations import verdicts
from denoisebench.results.folder import read_run
from tests.gate.bench import cli
from tests.project import scores

COINS = [{"use": "samples", "with": {"items": ["coins"]}}]
WHITE = {"sigma255": [25]}
NOISES = [
    WHITE,
    {"use": "correlated", "sweep": {"width": [1, 2]}, "sigma255": [25]},
    {"peak": [25], "with": {"read_noise": 0.1}, "label": "photons"},
]
NAMES = ["gaussian", "correlated (width=1)", "correlated (width=2)", "photons"]


def run(project, *denoisers, noise=NOISES, **sections):
    return project.run(*denoisers, sources=COINS, noise=noise, metrics=["psnr"], **sections)


def test_every_table_and_figure_keeps_the_noises_apart(project):
    expect = [{"denoiser": "identity", "noise": "photons", "value": 19, "check": "at-most"}]
    done = run(project, "identity", "wavelet", expect=expect, options={"out": project.folder / "o"})
    assert list(done.results.noise[::2]) == NAMES
    assert done.results["noise.width"][::2].fillna(0).tolist() == [0, 1, 2, 0]
    pd.testing.assert_frame_equal(
        scores(done)[:2].dropna(axis=1), scores(run(project, "identity", "wavelet", noise=WHITE))
    )
    summary = (done.folder / "summary.md").read_text("utf-8")
    for name in NAMES:
        assert f"### samples, {name} noise: PSNR" in summary
    assert summary.count("| wavelet (model) |") == 1 + 3  # The first table has them all.
    assert "| peak 25 |" in summary
    assert [(each.noise, each.outcome) for each in verdicts(done)] == [("photons", "met")]
    assert len(list(done.folder.glob("figures/preview-*.png"))) == 4
    pd.testing.assert_frame_equal(read_run(done.folder).results, done.results)


def test_the_greatest_value_is_as_many_photons_as_the_peak(project):
    project.write("data.py", "def ramp():\n  return {'ramp': [i / 500 for i in range(2001)]}")
    suite = project.suite(sources=["data.py:ramp"], noise={"peak": 8})
    (drawn,) = denoisebench.noisy_inputs(suite)
    counts = drawn.noisy / (4 / 8)
    np.testing.assert_allclose(counts, np.rint(counts), atol=1e-9)
    assert (drawn.noise, drawn.sigma) == ("poisson", pytest.approx(1))


@pytest.mark.parametrize(
    ("sections", "cause"),
    [
        ({"noise": [WHITE, WHITE]}, "'gaussian' appears twice"),
        ({"noise": [WHITE, {"peak": 0}]}, "peak must be above 0"),
        ({"noise": WHITE | {"use": "correlated", "with": {"kernel": "pnik"}}}, "choose from"),
        ({"denoisers": [{"use": "tv", "with": {"sigma": 1, "sigma255": 1}}]}, "not both"),
        ({"denoisers": [{"use": "bm3d", "with": {"noise": {"sigma": 1}}}]}, "reserved name"),
        ({"noise": {"sigma": 0.1, "label": "real"}}, "'real' stands for"),
        ({"noise": WHITE | {"sources": "sample"}}, "did you mean 'samples'"),
        ({"noise": NOISES, "expect": [{"denoiser": "identity", "value": 1}]}, "'noise' is needed"),
        (
            {"denoisers": [{"use": "tv", "with": {"sigma_factor": -1}}]},
            "greater than or equal to 0",
        ),
    ],
)
def test_a_bad_section_is_refused_by_its_line(project, sections, cause):
    with pytest.raises(InputError, match=rf"suite\.yaml:\d+: .*{cause}"):
        project.run(**{"sources": COINS} | sections)


def test_an_entry_sets_scales_or_tunes_what_its_denoiser_is_told(project):
    entries = {
        "plain": {},
        "own": {"with": {"sigma255": 51}},
        "doubled": {"with": {"sigma_factor": 2}},
        "tuned": {"tune": {"mode": "oracle", "ranges": {"sigma_factor": [0.2, 8]}}},
    }
    denoisers = [{"use": "tv", "label": label} | entry for label, entry in entries.items()]
    noise = {"use": "correlated", "sigma": 0.05}
    results = run(project, *denoisers, noise=noise, tuning_budget=8).results.set_index("denoiser")
    factor = json.loads(results.params["tuned"])["sigma_factor"]
    assert list(results.told_sigma) == pytest.approx([0.05, 0.2, 0.1, 0.05 * factor])
    assert list(results.told_noise[:3]) == ["declared σ", "set σ", "scaled declared σ"]
    assert results.psnr["tuned"] > results.psnr["plain"]


def test_stabilising_helps_a_denoiser_that_knows_only_sigma(project):
    stabilised = {"use": "nl-means", "label": "stabilised", "stabilise": True}
    results = run(project, "nl-means", stabilised, noise=[{"peak": 5}, WHITE]).results
    assert results.psnr[1] > results.psnr[0] + 0.3
    assert results.psnr[3] == results.psnr[2]
    assert list(results.told_noise) == ["declared σ", "declared model: photon", *["declared σ"] * 2]


def test_real_noise_is_estimated_and_the_report_says_so(tmp_path):
    noise = gaussian_filter(np.random.default_rng(0).normal(0, 0.2, (256, 256)), 1)
    pairs = lambda: {"flat": Pair(np.full(noise.shape, 0.5), 0.5 + noise)}  # noqa: E731

    def true_sigma(clean, estimate, *, noise):
        return noise.sigma

    suite = {"sources": [pairs], "denoisers": ["wavelet"], "metrics": [true_sigma]}
    (row,) = denoisebench.run(suite, out=tmp_path, figures=False).results.itertuples()
    assert (row.noise, row.told_noise) == ("real", "estimated model: correlated")
    assert row.sigma == row.true_sigma == pytest.approx(noise.std(), rel=1e-3)
    assert row.told_sigma == pytest.approx(row.sigma, rel=0.15)
    assert "were told an estimate of the noise" in (tmp_path / "summary.md").read_text("utf-8")


def test_denoise_hands_on_a_model_and_leaves_a_parameter_of_that_name_alone():
    model = NoiseModel(0.1, photon=0.25)
    assert denoisebench.denoise(lambda y, s, *, noise: y * noise.photon, [4], noise=model) == 1
    assert denoisebench.denoise(lambda y, s, *, noise=2: y * noise, [4], 1) == 8
    assert denoisebench.denoise(lambda y, s, *, noise=2: y * noise, [4], 1, noise=3) == 12


def test_the_gate_and_the_history_follow_each_noise_as_a_suite_gains_more(project, monkeypatch):
    def gate(noise, *options, gain=1):
        project.write(
            "mine.py", f"def f(y, s, *, noise):\n  return y * ({gain} if noise.photon else 1)"
        )
        suite = project.suite("mine.py:f", sources=COINS, noise=noise, metrics=["psnr"])
        done = cli("run", suite, "--no-figures", "--out", "out", "--baseline", "b.json", *options)
        history = cli("history", "h.jsonl", "--add", "out", "--commit", "c")
        return done.exit_code, done.output, history.output.splitlines()[-1]

    monkeypatch.chdir(project.folder)
    assert gate(NOISES[2], "--update-baseline")[0] == 0
    code, output, drop = gate([WHITE, NOISES[2]], gain=0.2)
    assert (code, "samples, photons noise, coins, level 25, repeat 0: psnr fell" in output) == (
        1,
        1,
    )
    assert "samples, photons noise, level 25: since c, psnr fell" in drop
    assert gate([WHITE, NOISES[2]], "--update-baseline")[0] == 0
    assert gate([WHITE, NOISES[2] | {"with": {}}])[0] == 4
    code, output, _ = gate(NOISES[2])
    assert (code, "gaussian noise: 1 case of the baseline not scored" in output) == (1, True)


def test_a_suite_may_set_an_argument_that_happens_to_be_named_noise(project):
    wiener = {"use": "scipy.signal:wiener", "with": {"mysize": 3}}
    told = {"use": "scipy.signal:wiener", "label": "told", "with": {"mysize": 3, "noise": 1e-9}}
    project.write("mine.py", "def f(y, sigma, *, noise: float):\n  return y * noise")
    mine = {"use": "mine.py:f", "with": {"noise": "1"}}
    results = run(project, "identity", wiener, told, mine, noise={"peak": 20}).results
    assert results.psnr[1] > results.psnr[0] + 2
    assert list(results.psnr[2:]) == pytest.approx([results.psnr[0]] * 2, abs=1e-3)
    assert set(results.told_noise) == {"declared σ"}


def test_a_denoiser_with_its_own_sigma_is_still_stabilised(project):
    own = {"use": "tv", "with": {"sigma255": 70}}
    results = run(project, own, own | {"label": "s", "stabilise": True}, noise={"peak": 5}).results
    assert abs(results.psnr[1] - results.psnr[0]) > 0.1
    assert list(results.told_noise) == ["set σ", "set model: photon"]


def test_export_refuses_inputs_that_differ_only_in_what_is_told(project):
    suite = project.suite(noise=[{"sigma": 0.1}, {"sigma": 0.1, "label": "b", "blind": True}])
    done = cli("export", suite, project.folder / "inputs")
    assert (done.exit_code, "could not be told apart" in done.output) == (2, True)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"sigma": -1}, "not negative"),
        ({"sigma": np.nan}, "finite"),
        ({"sigma": 0, "photon": 0.1}, "needs one"),
        ({"sigma": 1, "impulses": 5}, "share"),
        ({"sigma": 1, "curve": [[1, 0], [1, 1]]}, "rising"),
        ({"sigma": 1, "correlation": [[0.001, 0.01, 0.001]]}, "must be 1"),
        ({"sigma": 1, "correlation": [[1, 1]]}, "odd"),
        ({"sigma": 1, "correlation": [0.5, 1, 0.5]}, "needs 2 axes"),
    ],
)
def test_a_model_that_makes_no_sense_is_refused(fields, cause):
    with pytest.raises(InputError, match=cause):
        denoisebench.denoise("identity", np.ones((4, 4)), noise=NoiseModel(**fields))


def test_check_tries_each_kind_of_model_and_measures_a_declared_one():
    def naive(y, sigma, *, noise):
        return y if noise.correlation is None else y * np.nan

    def in_gray_levels(clean, sigma, *, rng):
        return rng.normal(clean, sigma), NoiseModel(255 * sigma)

    with pytest.raises(AssertionError, match="correlated noise"):
        denoisebench.check(naive)
    with pytest.raises(AssertionError, match="units of the data"):
        denoisebench.check(in_gray_levels, kind="noise")
