import shlex

import numpy as np
import pytest
from click.testing import CliRunner

from denoisebench import InputError
from denoisebench_plugins.commands.denoise import denoise
from denoisebench_plugins.support.formats.rounding import rounded, rounding_spoils

WAVE = np.sin(np.arange(500) / 30)


@pytest.fixture(autouse=True)
def _three_files(tmp_path):
    (tmp_path / "in/deep").mkdir(parents=True)
    for seed, name in enumerate(["a", "c", "deep/a"]):
        np.save(f"in/{name}.npy", np.random.default_rng(seed).normal(WAVE, 0.2))


def call(line):
    return CliRunner().invoke(denoise, shlex.split(line))


def written(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*.npy"))


def test_a_bad_file_does_not_stop_the_rest(tmp_path):
    (tmp_path / "in/b.npy").write_text("not an array")
    result = call("in out")
    assert isinstance(result.exception, InputError)
    assert "b.npy" in result.stderr
    assert "Wrote 3 of 4 files" in result.stdout
    assert written(tmp_path / "out") == ["a.npy", "c.npy", "deep/a.npy"]
    assert np.mean((np.load("out/deep/a.npy") - WAVE) ** 2) < 0.2**2 / 8


def test_the_printed_settings_give_the_same_result():
    said = call("in/a.npy chosen.npy").stdout
    assert "expected gain is about" in said
    options = said.partition(" with ")[2].partition(" at ")[0]
    assert call(f"in/a.npy named.npy --use {options}").exit_code == 0
    np.testing.assert_array_equal(np.load("named.npy"), np.load("chosen.npy"))


def test_a_second_call_overwrites_nothing_and_passes_over_its_outputs(tmp_path):
    assert call("in in/out --use identity").exit_code == 0
    (tmp_path / "in/out/c.npy").unlink()
    result = call("in in/out --use median")
    assert "--force" in result.stderr
    assert written(tmp_path / "in/out") == ["a.npy", "c.npy", "deep/a.npy"]
    np.testing.assert_array_equal(np.load("in/out/a.npy"), np.load("in/a.npy"))


@pytest.mark.parametrize("given", ["in/*.npy", "in/a.npy in/c.npy"])
def test_a_glob_may_be_quoted_or_expanded(tmp_path, given):
    assert call(f"{given} out --use identity").exit_code == 0
    assert written(tmp_path / "out") == ["a.npy", "c.npy"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("in/a.npy in/deep/a.npy out", "would both become"),
        ("in/*.npy in/c.npy --force", "need a folder"),
        ("in/a.npy out.npy --with tau=1", "--use"),
    ],
)
def test_a_doubtful_request_is_refused(line, cause):
    assert cause in str(call(line).exception)


@pytest.mark.parametrize("shape", [(5000,), (70, 70), (40, 40, 3)])
def test_rounding_keeps_faint_counts_where_they_are(shape):
    faint = np.random.default_rng(0).uniform(0, 0.4, shape) * np.linspace(0, 1, shape[-1])
    whole = rounded(faint)
    assert set(np.unique(whole)) == {0, 1}
    half = np.s_[: len(faint) // 2]
    assert abs(whole[half].sum() - faint[half].sum()) <= 3
    assert rounding_spoils(faint, mse=100)


def test_ordinary_values_round_to_the_nearest():
    values = np.random.default_rng(0).uniform(0, 255, (50, 50))
    np.testing.assert_array_equal(rounded(values), np.rint(values))
    assert not rounding_spoils(values, mse=10)
    assert rounding_spoils(values, mse=0.5)
