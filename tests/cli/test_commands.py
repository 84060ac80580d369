import os

import pytest
from click.testing import CliRunner

from denoisebench import __version__
from denoisebench.cli import main


@pytest.fixture
def invoke(project, monkeypatch):
    monkeypatch.chdir(project.folder)
    return lambda *arguments: CliRunner().invoke(
        main, list(map(str, arguments)), catch_exceptions=False
    )


def test_version_list_and_describe(invoke):
    assert invoke("--version").output == f"denoisebench {__version__}\n"
    assert "table1" in invoke("list", "suites").output
    assert "psnr" in invoke("list", "metric").output
    assert "non-commercial" in " ".join(invoke("describe", "set12").output.split())
    both = invoke("describe", "gaussian").output
    assert "gaussian: a source" in both
    assert "gaussian: a noise" in both
    assert "length: int = 64" in invoke("describe", "waves.py:waves").output


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["run", "tabel1"], "did you mean 'table1'"),
        (["describe", "bm3"], "did you mean 'bm3d'"),
        (["list", "denosiers"], "did you mean 'denoisers'"),
        (["reprot"], "did you mean 'report'"),
        (["report", "."], "not a run folder"),
        (["run", "suite.yaml", "--update-baseline"], "need --baseline"),
        (["run", "suite.yaml", "--out", "waves.py"], "not a writable folder"),
        (["debug", "suite.yaml", 3], "the suite has 2"),
    ],
)
def test_bad_commands_exit_2_with_the_cause(project, invoke, arguments, cause):
    project.suite()
    result = invoke(*arguments)
    assert result.exit_code == 2
    assert cause in result.output


def test_a_dry_run_counts_and_writes_nothing(project, invoke):
    result = invoke("run", project.suite(repeats=7), "--dry-run")
    assert (result.exit_code, result.stdout.split()[:3]) == (0, ["suite:", "14", "cases"])
    assert not (project.folder / "reports").exists()


@pytest.mark.parametrize(("value", "code", "word"), [(0.01, 0, "met"), (0.5, 1, "missed")])
def test_a_missed_expectation_exits_1(project, invoke, value, code, word):
    suite = project.suite(expect=[{"denoiser": "identity", "value": value, "tolerance": 0.005}])
    result = invoke("run", suite)
    assert result.exit_code == code
    assert f"1 {word}" in (project.folder / "reports/suite/summary.md").read_text()
    assert "2 of 2 cases done" in result.stderr


def test_output_survives_a_narrow_encoding(project):
    done = project.cli("describe", "mse-ratio", env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert (done.returncode, done.stderr) == (0, "")


def test_a_run_of_built_ins_imports_no_library_that_it_does_not_use(project, monkeypatch):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    done = project.cli("run", project.suite(sources=["iid"]), "--jobs", 1, "--no-figures")
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.returncode == 0
    assert imported & {"numpy", "pandas", "numba", "matplotlib"} == {"numpy"}
