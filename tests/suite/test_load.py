import jsonschema
import pytest

from denoisebench import InputError
from denoisebench.authoring.catalogue import suite_schema
from denoisebench.plan.opening import open_plan
from denoisebench.plan.plan import MAX_CASES, make_plan
from denoisebench.suite.load import load_suite
from denoisebench.suite.reading import read_suite
from denoisebench.suite.shipped import shipped_suites

SMOOTH = """
from pathlib import Path
from typing import Literal

def smooth(y, sigma, *, width: float = 1.0, edge: Literal["wrap", "zero"] = "wrap"):
    return y

def needy(y, sigma, *, weights: Path):
    return y

def lonely(y):
    return y
"""


def test_every_problem_is_listed_with_its_line(project):
    project.write("mine.py", SMOOTH)
    path = project.write(
        "bad.yaml",
        """\
        repeats: 0
        sources: [sampels]
        noise: {sigma: [0.1], variance: [1]}
        denoisers:
          - identiy
          - use: mine.py:smooth
            lable: x
            with:
              widht: 2
              edge: mirror
        metrics: [mse, mse]
        """,
    )
    with pytest.raises(InputError) as refusal:
        load_suite(path)
    assert [line.removeprefix(f"{path}:") for line in str(refusal.value).splitlines()] == [
        "1: repeats is 0: should be greater than or equal to 1",
        "2: unknown source 'sampels'; did you mean 'samples'?",
        "3: noise: give exactly one of sigma, sigma255, variance, snr_db and peak",
        "5: unknown denoiser 'identiy'; did you mean 'identity'?",
        "7: unknown key 'lable'; did you mean 'label'?",
        "9: mine.py:smooth has no parameter 'widht'; did you mean 'width'?",
        "10: edge of mine.py:smooth is 'mirror': should be 'wrap' or 'zero'",
        "11: 'mse' appears twice; give each a distinct `label`",
    ]


@pytest.mark.parametrize(
    ("sections", "cause"),
    [
        ({"denoisers": ["mine.py:smoth"]}, "did you mean 'smooth'"),
        ({"denoisers": ["other.py:smooth"]}, "there is no file"),
        ({"denoisers": ["mine.py"]}, "name the function too"),
        ({"denoisers": ["nowhere:smooth"]}, "No module named 'nowhere'"),
        ({"denoisers": ["mine.py:needy"]}, "needs the parameter 'weights'"),
        ({"denoisers": ["mine.py:lonely"]}, r"must take \(y, sigma\)"),
        ({"denoisers": []}, "denoisers is empty"),
        ({"sources": ["my/pictures"]}, "use: files, with: {path: my/pictures}"),
        ({"denoisers": [{"use": "mine.py:smooth", "tune": True}]}, "give held-out, oracle"),
        ({"denoisers": [{"use": "mine.py:smooth", "tune": "held-out"}]}, "give a range"),
        ({"denoisers": [{"use": "mine.py:smooth", "train": "samples"}]}, "no `fit` method"),
        ({"denoisers": [{"use": "mine.py:smooth", "sweep": {"width": [1, "x"]}}]}, "valid number"),
        ({"noise": {"sigma": "1, 2"}}, "write a list"),
        ({"noise": {"sigma": [-1]}}, "negative"),
        ({"noise": None}, "'noise' is missing"),
        ({"noise": {"sigma255": [25]}}, "declared range"),
        ({"sources": ["samples"], "noise": {"sigma": [25]}}, "sigma255: 25"),
        ({"metrics": [{"use": "mse", "label": "sigma"}]}, "column of the results"),
        ({"expect": [{"denoiser": "identiy", "value": 1}]}, "did you mean 'identity'"),
        ({"repeats": 10**9}, "past the limit"),
        ({"sources": [{"use": "iid", "with": {"length": 10**12}}]}, "length"),
    ],
)
def test_bad_suites_are_refused_by_cause(project, sections, cause):
    project.write("mine.py", SMOOTH)
    with pytest.raises(InputError, match=rf"suite\.yaml:\d+: .*{cause}"):
        make_plan(load_suite(project.suite(**sections)))


def test_letter_case_and_single_values_are_taken_as_meant(project):
    text = (
        "Sources: waves.py:waves\nNOISE: {Sigma: 0.1}\ndenoisers: Identity\nmetrics: MSE\nexpect:"
        "\nGate: {Slowdown: 2}"
    )
    suite = load_suite(project.write("typed.yaml", text))
    assert (suite.name, suite.settings.noise[0].levels) == ("typed", [0.1])
    assert [suite.denoisers[0].name, suite.metrics[0].name] == ["identity", "mse"]
    assert suite.settings.gate.slowdown == 2


def test_a_sweep_keeps_the_label_and_names_each_point(project):
    project.write("mine.py", SMOOTH)
    entry = {"use": "mine.py:smooth", "label": "blur", "sweep": {"width": [1, 2], "edge": ["zero"]}}
    results = project.run(entry).results
    assert set(results.denoiser) == {"blur"}
    assert list(results.method[:2]) == ["blur (edge=zero, width=1)", "blur (edge=zero, width=2)"]
    assert results.params[1] == '{"edge": "zero", "width": 2}'


def test_optional_entries_are_left_out_with_the_reason(project):
    project.write("needs.py", "import a_package_nobody_has")
    run = project.run(
        "identity",
        {"use": "needs.py:anything", "optional": True},
        sources=[{"use": "set12", "optional": True}, "waves.py:waves"],
    )
    assert set(run.results.source) == {"waves.py:waves"}
    reasons = {entry.label: entry.reason for entry in run.manifest.left_out}
    assert "DENOISEBENCH_DATA" in reasons["set12"]
    assert "a_package_nobody_has" in reasons["needs.py:anything"]


def test_a_suite_with_nothing_left_is_refused(project):
    with pytest.raises(InputError, match="nothing is left to run"):
        project.run(sources=[{"use": "set12", "optional": True}])


@pytest.mark.parametrize("name", shipped_suites())
def test_shipped_suites_load_and_fit_the_json_schema(name):
    assert load_suite(name).settings.description
    jsonschema.validate(read_suite(shipped_suites()[name]).data, suite_schema())


def test_the_json_schema_catches_a_misspelt_key():
    suite = {"sources": ["iid"], "denoisers": [{"use": "tv", "lable": "x"}], "metrics": ["mse"]}
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(suite, suite_schema())


def test_the_limit_on_cases_counts_a_noise_only_on_its_own_sources(project):
    sources = [{"use": "iid", "with": {"count": 1}, "label": label} for label in "ab"]
    noise = [{"sigma": 1, "label": label, "sources": label} for label in "ab"]
    with open_plan(project.suite(sources=sources, noise=noise, repeats=MAX_CASES // 2)) as plan:
        assert plan.size == MAX_CASES


def test_a_suite_with_the_other_ending_is_suggested(tmp_path):
    (tmp_path / "mine.yaml").touch()
    with pytest.raises(InputError, match=r"did you mean .*mine\.yaml"):
        load_suite(tmp_path / "mine.yml")
