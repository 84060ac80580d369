"""What a plugin does to its process must reach neither another plugin nor the command."""

import os
import subprocess
import sys

import pandas as pd
import pytest

from denoisebench.execute.pools import choice
from denoisebench.processes import watch
from tests.gate.bench import cli

RUDE = """
import os, sys, warnings
import numpy as np

warnings.simplefilter("error")
np.clip = np.median = None
os.environ["GAIN"] = "9"
sys.modules["scipy"] = None

def denoiser(y, sigma):
    return y

def noise(clean, sigma):
    return clean + sigma

def metric(clean, estimate):
    return 1

def source():
    return {"flat": np.ones(4)}
"""
POLITE = """
import os, warnings
import numpy as np
import scipy

def f(y, sigma):
    warnings.warn("a remark")
    return np.clip(y, -9, 9) * float(os.environ.get("GAIN", 1))
"""


@pytest.mark.parametrize(
    "sections",
    [
        {"denoisers": ["rude.py:denoiser", "polite.py:f", "wavelet"]},
        {"metrics": ["rude.py:metric", "mse"]},
        {"noise": {"use": "rude.py:noise", "sigma": 0.1}},
        {"sources": ["rude.py:source"]},
    ],
    ids=lambda sections: next(iter(sections)),
)
def test_filters_and_patches_stay_with_the_plugin_that_made_them(project, sections):
    project.write("rude.py", RUDE)
    project.write("polite.py", POLITE)
    results = project.run("polite.py:f", "wavelet", **sections).results
    assert set(results.status) == {"ok"}
    assert results.mse[results.denoiser == "polite.py:f"].max() < 0.03
    assert "GAIN" not in os.environ


def test_a_leak_under_a_memory_limit_spares_the_next_denoiser(project):
    resource = pytest.importorskip("resource")
    if sys.platform != "linux":
        pytest.skip("only Linux enforces the limit")
    leak = "hoard = []\ndef leak(y, s):\n  while True: hoard.append(np.empty(10**7))"
    project.write(
        "mine.py", f"import numpy as np\n{leak}\ndef f(y, s):\n  np.empty(10**8)\n  return y"
    )
    limit = lambda: resource.setrlimit(resource.RLIMIT_AS, (4 * 10**9,) * 2)  # noqa: E731
    suite = project.suite("mine.py:leak", "mine.py:f")
    done = project.cli("run", suite, "-j1", "--no-figures", "--out", "out", preexec_fn=limit)
    assert done.returncode == 3
    assert list(pd.read_csv(project.folder / "out/results.csv").status) == ["failed", "ok"] * 2


MOVER = """
import os, threading, time
os.chdir(os.path.dirname(__file__))
threading.Thread(target=time.sleep, args=[999]).start()

def f(y, sigma):
    return y * float(open("w.txt").read())
"""


def test_a_plugin_that_moves_and_starts_a_thread_changes_nothing_for_the_command(project):
    project.write("net/mover.py", MOVER)
    project.write("net/w.txt", "1")
    project.write("y.csv", "1\n2\n3\n")
    suite = project.suite("net/mover.py:f", repeats=30)
    gate = "--baseline", "baseline.json", "--update-baseline"
    assert project.cli("run", suite, "-j1", "--no-figures", *gate).returncode == 0
    assert project.cli("denoise", "y.csv", "x.csv", "--use", "net/mover.py:f").returncode == 0
    for name in ("baseline.json", "reports/suite/results.csv", "x.csv"):
        assert (project.folder / name).exists()
    assert {path.name for path in project.folder.glob("net/*.*")} == {"mover.py", "w.txt"}


@pytest.mark.parametrize(
    ("code", "section", "cause"),
    [
        ("import os\nos.abort()", "denoisers", "importing mine.py:f: the worker"),
        ("import time\ntime.sleep(99)", "metrics", "importing mine.py:f: set-up was stopped"),
        ("def f():\n  import os\n  os._exit(0)", "sources", "mine.py:f: the worker exited"),
        ("def f():\n  while True: pass", "sources", "source mine.py:f: set-up was stopped"),
        ("def f():\n  return bytearray(2**60)", "sources", "ran out of memory"),
    ],
)
def test_a_source_or_an_import_that_dies_or_hangs_is_reported(
    project, monkeypatch, code, section, cause
):
    if "stopped" in cause:  # A source must first get through its import.
        seconds = 15 if os.name == "nt" else 3 if section == "sources" else 1
        monkeypatch.setitem(watch._LEAST_SECONDS, watch.Phase.SETUP, seconds)
    project.write("mine.py", code)
    done = cli("run", project.suite(**{section: ["mine.py:f"]}), "--timeout", 0.1)
    assert done.exit_code == 3
    assert "suite.yaml:" in done.output
    assert cause in done.output


def test_a_metric_that_crashes_or_hangs_is_blamed_for_its_own_case(project):
    faults = "[os.abort, lambda: time.sleep(99), float]"
    project.write(
        "mine.py",
        f"import os, time\ndef m(c, e, *, sigma):\n  return {faults}[int(sigma)]()",
    )
    sections = {"sources": [{"use": "iid", "with": {"count": 1}}], "noise": {"sigma": [0, 1, 2]}}
    results = project.run(metrics=["mine.py:m"], **sections, options={"timeout": 1}).results
    assert list(results.status) == ["failed", "timeout", "ok"]
    assert results.message[0].startswith("the metric mine.py:m: the worker")


def test_listing_survives_a_plugin_that_aborts_on_import(project, monkeypatch):
    project.write("site/bomb.py", "import os\nos.abort()")
    project.install(monkeypatch, "bomb", "[denoisebench.noises]\nbomb = bomb:f")
    done = project.cli("list", "noises")
    assert (done.returncode, "BROKEN: its import: the worker" in done.stdout) == (0, True)


@pytest.mark.parametrize("body", ["1 / 0", "exit(1)", "bytearray(2**60)"])
def test_a_plugin_in_the_commands_own_process_gives_no_traceback_and_no_code_1(project, body):
    project.write("mine.py", f"def f(y, s):\n  {body}")
    project.write("y.csv", "1\n2\n3\n")
    done = project.cli("denoise", "y.csv", "x.csv", "--use", "mine.py:f")
    assert (done.returncode, done.stderr[:7], len(done.stderr.splitlines())) == (3, "Error: ", 1)


def test_no_more_workers_start_than_memory_allows(project, monkeypatch):
    monkeypatch.setattr(choice, "free_memory", lambda: 400_000_000)
    with pytest.warns(UserWarning, match="memory allowed 1 worker, and not 2"):
        run = project.run(options={"jobs": 2})
    assert "for 1 worker" in next(iter(run.manifest.timing))


def test_a_metric_does_not_inherit_what_a_denoiser_put_in_the_environment(project):
    project.write("sets.py", "import os\ndef f(y, s):\n  os.environ['GAIN'] = '9'\n  return y")
    project.write("reads.py", "import os\ndef f(x, e):\n  return int(os.environ.get('GAIN', 1))")
    run = project.run("sets.py:f", metrics=[{"use": "reads.py:f", "label": "gain"}])
    assert set(run.results.gain) == {1}


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
def test_a_run_ends_although_a_hook_has_forked_a_child_that_lives_on(project):
    script = """
        import denoisebench
        from concurrent.futures import ProcessPoolExecutor
        from multiprocessing import get_context

        pool = ProcessPoolExecutor(1, get_context("fork"))

        class Hook:
            @denoisebench.hookimpl
            def denoisebench_result(self):
                pool.submit(abs, 1).result()

        denoisebench.run("suite.yaml", jobs=1, plugins=[Hook()])
        """
    project.suite(sources=["iid"])
    command = [sys.executable, project.write("main.py", script)]
    assert subprocess.run(command, cwd=project.folder, timeout=60, check=False).returncode == 0


def test_a_source_that_raises_is_refused_with_its_line(project):
    project.write("mine.py", "def source():\n  return {}['k']")
    done = cli("run", project.suite(sources=["mine.py:source"]))
    assert (done.exit_code, "KeyError: 'k' (at mine.py:2)" in done.output) == (2, True)


def test_a_source_is_imported_once_and_apart_from_the_denoiser(project):
    code = "import os, counted\ncounted.count(os.getpid())\nf = lambda: {'a': [1.0]}"
    project.write("data.py", code)
    project.write("mine.py", code.replace("lambda: {'a': [1.0]}", "lambda y, sigma: y"))
    project.run("mine.py:f", sources=["data.py:f"])
    processes = project.calls()
    assert len(processes) == len(set(processes)) == 3


def test_a_plain_plugins_worker_loads_no_slow_library(project):
    slow = "{'pydantic', 'yaml', 'pandas', 'scipy', 'numba'}"
    body = f"assert not {slow} & sys.modules.keys()\n  return y"
    project.write("mine.py", f"import sys\ndef f(y, sigma, *, n: int):\n  {body}")
    assert set(project.run({"use": "mine.py:f", "with": {"n": 1}}).results.status) == {"ok"}
