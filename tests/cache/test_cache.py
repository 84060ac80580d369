import os
import subprocess
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

import denoisebench
from denoisebench.cache import fingerprint
from denoisebench.cache import store as store_module
from denoisebench.cache.libraries import Libraries
from denoisebench.cache.store import Store, database_file
from tests.project import scores

COUNTING = """
from counted import count

def f(y, sigma):
    count(f"f@{sigma}")
    return y

def g(y, sigma):
    count(f"g@{sigma}")
    return y / 2
"""


def test_a_rerun_computes_only_what_is_new_and_one_case_at_each_level(project):
    def run(*denoisers, levels, **sections):
        sources = [project.waves(6)]
        done = project.run(*denoisers, sources=sources, noise={"sigma": levels}, **sections)
        return done, Counter(project.calls())

    project.write("mine.py", COUNTING)
    # A worker makes its first call twice.
    first, calls = run("mine.py:f", levels=[0.1])
    assert (first.manifest.reused, calls) == (0, {"f@0.1": 7})
    again, calls = run("mine.py:f", levels=[0.1])
    assert (again.manifest.reused, calls) == (5, {"f@0.1": 2})
    pd.testing.assert_frame_equal(again.results[1:], first.results[1:])

    assert run("mine.py:f", "mine.py:g", levels=[0.1])[1] == {"f@0.1": 2, "g@0.1": 7}
    assert run("mine.py:f", levels=[0.2, 0.1])[1] == {"f@0.1": 1, "f@0.2": 7}
    more, calls = run("mine.py:f", levels=[0.1], metrics=["mse-ratio", "mse"])
    assert calls == {"f@0.1": 2}
    assert list(more.results["mse-ratio"]) == pytest.approx(list(first.results.mse / 0.01))
    assert run("mine.py:f", levels=[0.1], options={"cache": False})[1] == {"f@0.1": 7}


def test_built_ins_are_reused_whole_with_no_process(project, monkeypatch):
    sections = {"sources": [{"use": "iid", "with": {"count": 2}}], "metrics": ["mse", "ssim"]}
    first = project.run("identity", "lmmse", **sections)
    monkeypatch.setattr(subprocess, "Popen", None)
    again = project.run("identity", "lmmse", **sections)
    assert again.manifest.reused == 4
    pd.testing.assert_frame_equal(again.results, first.results)
    np.testing.assert_array_equal(again.previews[0].noisy, first.previews[0].noisy)


def use(body, imports="", parameters=""):
    return f"{imports}\ndef f(y, sigma{parameters}):\n    {body}\n"


DEPENDENCIES = {
    "own code": ({}, "mine.py", use("return y * {gain}")),
    "imported module": (
        {"mine.py": use("return y * GAIN", "from helper import GAIN")},
        "helper.py",
        "GAIN = {gain}",
    ),
    "module imported in the call, through a package": (
        {
            "mine.py": use("from pack.inner import GAIN; return y * GAIN"),
            "pack/inner.py": "from .deep import GAIN",
        },
        "pack/deep.py",
        "GAIN = {gain}",
    ),
    "module imported by a computed name": (
        {"mine.py": use("return y * __import__('hel' + 'per').GAIN")},
        "helper.py",
        "GAIN = {gain}",
    ),
    "file named by a parameter": (
        {"mine.py": use("return y * float(open(file).read())", "", ", *, file='gain.txt'")},
        "gain.txt",
        "{gain}",
    ),
    "file read by a subprocess": (
        {
            "mine.py": use(
                "return y * float(o(f'cat {file}'))",
                "from subprocess import getoutput as o",
                ", *, file='gain.txt'",
            )
        },
        "gain.txt",
        "{gain}",
    ),
    "file named in the code": (
        {"mine.py": use("return y * float(open('gain.txt').read())")},
        "gain.txt",
        "{gain}",
    ),
}


@pytest.mark.parametrize("dependency", DEPENDENCIES)
def test_no_result_outlives_what_made_it(project, dependency):
    fixed, edited, template = DEPENDENCIES[dependency]
    for name, text in fixed.items():
        project.write(name, text)

    def run_with(gain):
        os.utime(project.write(edited, template.format(gain=gain)), (1e9, 1e9))
        return project.run("mine.py:f", "identity")

    assert run_with(1).results.mse.max() < 0.02
    assert project.run("mine.py:f", "identity").manifest.reused == 3
    changed = run_with(0)
    assert changed.results.mse[0] > 0.4
    assert changed.manifest.reused == 2


def test_changed_data_parameters_protocol_and_metrics_are_noticed(project):
    project.write("mine.py", "def f(y, s, *, gain=1):\n  return gain * y")
    project.write("score.py", "def m(clean, estimate):\n  return estimate.mean()")

    def mean(gain=1, value=0.5, **protocol):
        project.write(
            "data.py", f"import numpy\ndef d():\n  return {{'a': numpy.full((4, 4), {value})}}"
        )
        entry = {"use": "mine.py:f", "with": {"gain": gain}}
        sections = {"sources": ["data.py:d"], "noise": {"sigma": 0}, "protocol": protocol}
        return project.run(entry, metrics=["score.py:m"], **sections).results["score.py:m"][0]

    assert [mean(), mean(value=0.25), mean(4), mean(4, clip_estimate=False)] == [0.5, 0.25, 1, 2]
    project.write("score.py", "def m(clean, estimate):\n  return estimate.sum()")
    assert mean() == 8


def test_a_new_version_of_a_library_or_of_what_it_requires_is_noticed(project, monkeypatch):
    assert {"scipy", "numpy"} <= {library.name for library in Libraries().behind(["skimage"])}
    project.write("mine.py", "import psutil\ndef f(y, s):\n  return y")
    project.run("mine.py:f", "identity")
    project.install(monkeypatch, "psutil", "", version="99")
    assert project.run("mine.py:f", "identity").manifest.reused == 2


def test_a_function_from_a_notebook_is_always_run_again(project):
    gains = [1]
    suite = {"sources": ["iid"], "noise": {"sigma": 0.1}, "metrics": ["mse"]}
    suite["denoisers"] = [lambda y, sigma: gains[0] * y]
    before = denoisebench.run(suite, jobs=1)
    gains[0] = 0
    after = denoisebench.run(suite, jobs=1)
    assert after.manifest.reused == 0
    assert after.results.mse[0] != before.results.mse[0]


def test_failures_are_retried(project, monkeypatch):
    project.write("mine.py", "import os\ndef f(y, s):\n  os.environ['LICENCE']\n  return y")
    assert set(project.run("mine.py:f").results.status) == {"failed"}
    monkeypatch.setenv("LICENCE", "granted")
    assert set(project.run("mine.py:f").results.status) == {"ok"}


def test_an_edit_during_the_run_keeps_its_results_out_of_the_cache(project):
    project.write("helper.py", "")
    code = "def f(y, s):\n  open('helper.py', 'w').write('x = 1')\n  import helper\n  return y"
    project.write("mine.py", code)
    with pytest.warns(UserWarning, match=r"helper\.py changed during the run"):
        project.run("mine.py:f")
    project.write("helper.py", "")
    with pytest.warns(UserWarning, match="changed during the run"):
        assert project.run("mine.py:f").manifest.reused == 0


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"junk" * 999,
        lambda data: data.replace(b'": 0.0', b'": 9.0'),
        lambda data: data[:5000],
    ],
    ids=["overwritten", "one digit", "truncated"],
)
def test_a_corrupt_cache_is_reported_and_rebuilt(project, damage):
    first = project.run()
    database_file().write_bytes(damage(database_file().read_bytes()))
    with pytest.warns(UserWarning, match="was corrupt .* rebuilt"):
        pd.testing.assert_frame_equal(scores(project.run()), scores(first))
    assert project.run().manifest.reused == 2


def test_two_runs_share_one_cache(project):
    suite = project.suite(repeats=300)
    with ThreadPoolExecutor() as threads:
        command = "run", suite, "--no-figures", "--out"
        done = list(threads.map(lambda out: project.cli(*command, out), "ab"))
    assert [run.returncode for run in done] == [0, 0]
    assert not any("cannot be used" in run.stdout for run in done)
    assert denoisebench.run(suite).manifest.reused == 600
    assert not list(database_file().parent.glob("*-wal"))


def test_infinity_survives_and_old_estimates_make_way(monkeypatch):
    monkeypatch.setattr(store_module, "MAX_ARRAY_BYTES", 20_000)
    store = Store(database_file(), warn=pytest.fail, changed_file=lambda: None)
    store.put_record("k", {"score": float("inf")})
    for name in "abc":
        store.put_array(name, np.ones(1000))
    store.close()
    store = Store(database_file(), warn=pytest.fail, changed_file=lambda: None)
    assert store.records(["k"]) == {"k": {"score": float("inf")}}
    assert [store.array(name) is not None for name in "abc"] == [False, True, True]
    store.close()


def test_the_cache_can_be_seen_and_cleared(project):
    project.run()
    stranger = database_file().with_name("data") / "notes.txt"
    stranger.parent.mkdir()
    stranger.write_text("mine")
    assert str(database_file()) in project.cli("cache").stdout
    assert project.cli("cache", "clear").returncode == 0
    assert project.run().manifest.reused == 0
    own_kernels = os.environ | {"DENOISEBENCH_KERNELS": str(project.folder)}
    assert project.cli("cache", "clear", "--all", env=own_kernels).returncode == 0
    assert stranger.exists()


def test_estimates_do_not_pile_up_in_memory_between_commits(monkeypatch):
    monkeypatch.setattr(store_module, "_COMMIT_SECONDS", 3600)
    store = Store(database_file(), warn=pytest.fail, changed_file=lambda: None)
    for name, size in [("first", 1), ("large", 2**22)]:
        store.put_array(name, np.ones(size))
        store.commit_if_due()
    assert store.array("large") is not None
    store.close()


@pytest.mark.parametrize("folder", ["execute/worker", "risk", "yet_to_be_written"])
def test_the_key_of_the_core_covers_its_subfolders(tmp_path, monkeypatch, folder):
    monkeypatch.setattr(fingerprint, "__file__", str(tmp_path / "cache/fingerprint.py"))
    (deep := tmp_path / folder / "deep.py").parent.mkdir(parents=True)
    before = fingerprint._core_key.__wrapped__()
    deep.write_text("x = 1")
    assert fingerprint._core_key.__wrapped__() != before
