import os
import sqlite3
import subprocess
import sys
from contextlib import closing

import pandas as pd
import psutil
import pytest

import denoisebench
from denoisebench.cache.store import database_file
from tests.project import scores, wait_for

IS_WINDOWS = sys.platform == "win32"
TIMEOUT = 8 if IS_WINDOWS else 2  # There, even a crash takes its time.
OUT = "--out", "out", "--no-figures"
FAULTS = """
import faulthandler, os, psutil, sys, time
import numpy as np

def on_first_item(fault):
    def denoiser(y, sigma):
        print("chatter")
        return fault(y) if y[15] < 0.35 else y
    return denoiser

raises = on_first_item(lambda y: 1 / 0)
exits = on_first_item(lambda y: sys.exit(0))
dies = on_first_item(lambda y: os._exit(0))
segfaults = on_first_item(lambda y: faulthandler._read_null())
is_killed = on_first_item(lambda y: psutil.Process().kill())
is_greedy = on_first_item(lambda y: np.ones(2**55))
hangs = on_first_item(lambda y: time.sleep(60))
broadcasts = on_first_item(lambda y: y[:, None])
gives_nan = on_first_item(lambda y: y * np.nan)
gives_none = on_first_item(lambda y: None)

def nan_metric(clean, estimate):
    return float("nan")
"""
CAUSES = {
    "raises": "ZeroDivisionError: division by zero",
    "exits": "SystemExit",
    "dies": "exited with code 0",
    "segfaults": "0xc0000005" if IS_WINDOWS else "Segmentation fault",
    "is_killed": "exited with code" if IS_WINDOWS else "lack of memory",
    "is_greedy": "MemoryError",
    "hangs": f"stopped after {TIMEOUT} s",
    "broadcasts": "shape (64, 1) for an input of shape (64,)",
    "gives_nan": "found nan",
    "gives_none": "returned None",
}


def test_each_kind_of_fault_fails_its_own_case_alone(project):
    project.write("faults.py", FAULTS)
    entries = [{"use": f"faults.py:{name}", "label": name} for name in CAUSES]
    suite = project.suite(*entries, noise={"sigma": 0.001})
    done = project.cli("run", suite, "--jobs", 1, "--timeout", TIMEOUT, *OUT)
    assert done.returncode == 3
    assert "chatter" not in done.stdout + done.stderr
    assert "Traceback (most" not in done.stdout + done.stderr
    results = pd.read_csv(project.folder / "out/results.csv").set_index(["item", "denoiser"])
    assert (results.loc["wave1.npy"].status == "ok").all()
    for name, cause in CAUSES.items():
        row = results.loc["wave0.npy", name]
        assert row.status == ("timeout" if name == "hangs" else "failed")
        assert cause in row.message
    for number in (1, 4, 7):  # An exception, a segfault and a hang each show where they happened.
        assert "faults.py" in (project.folder / f"out/failures/case-{number}.txt").read_text()

    debugged = project.cli("debug", suite, 1)
    assert (debugged.returncode, debugged.stdout) == (3, "chatter\n")
    assert "ZeroDivisionError" in debugged.stderr
    assert "status: ok" in project.cli("debug", suite, len(CAUSES) + 1).stdout


def test_a_crash_in_the_middle_of_a_batch_is_pinned_on_its_case(project):
    project.write("mine.py", "import os\ndef f(y, s):\n  return os._exit(1) if s == 150 else y")
    results = project.run("mine.py:f", noise={"sigma": list(range(1, 301))}).results
    assert list(results[results.status != "ok"].level) == [150, 150]


def test_a_metric_that_gives_nan_fails_the_case_every_time(project):
    project.write("faults.py", FAULTS)
    for _ in range(2):
        results = project.run(metrics=["mse", "faults.py:nan_metric"]).results
        assert set(results.message) == {"the metric faults.py:nan_metric: returned NaN"}
        assert set(results.status) == {"failed"}


def test_set_up_runs_once_and_is_not_timed_and_nor_is_compilation(project):
    project.write(
        "mine.py",
        """
        import time, numba
        from counted import count

        class Slow:
            def __init__(self, *, delay: float):
                count("init")
                time.sleep(delay)

            def __call__(self, y, sigma):
                return y

        @numba.njit
        def compiled(y, sigma):
            return y * sigma + y.sum()
        """,
    )
    slow = {"use": "mine.py:Slow", "with": {"delay": 1.5}}
    results = project.run(slow, "mine.py:compiled", repeats=3, options={"timeout": 1}).results
    assert set(results.status) == {"ok"}
    assert results.seconds.max() < 0.2
    assert project.calls() == ["init"]


STALLING = """
import os, re, subprocess, sys
from counted import count

def f(y, sigma):
    count(number := round(y.mean()))
    if number == 4 and os.environ.get("STALL"):
        child = "import time; open('stalled', 'w'); time.sleep(99)"
        subprocess.Popen([sys.executable, "-c", child])
        re.match("(a*)*b", "a" * 99)  # No other thread can run now.
    return y / 2

def steps():
    return {number: [number] * 4 for number in range(1, 6)}
"""


INTERRUPTER = """
import os, pathlib, signal, threading, time
from denoisebench.cli import program

def interrupt():
    while not os.path.exists("interrupt"):
        time.sleep(0.02)
    signal.raise_signal(signal.SIGINT)

pathlib.Path("pid").write_text(str(os.getpid()))
signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Thread(target=interrupt, daemon=True).start()
program()
"""


def stored_results():
    with closing(sqlite3.connect(database_file(), timeout=30)) as connection:
        return connection.execute("SELECT count(*) FROM records").fetchone()[0]


@pytest.mark.parametrize("stop", ["ctrl-c", "kill"])
def test_a_stopped_run_leaves_no_process_and_resumes(project, stop):
    project.write("mine.py", STALLING)
    suite = project.suite("mine.py:f", sources=["mine.py:steps"])
    # Ctrl-C reaches every process of a console, so it is raised from within.
    project.write("hook.py", INTERRUPTER)
    command = [sys.executable, "hook.py", "run", suite, "--jobs", "1", "--out", "out"]
    options = {"cwd": project.folder, "env": os.environ | {"STALL": "1"}, "text": True}
    with subprocess.Popen(command, stderr=subprocess.PIPE, **options) as process:
        wait_for(lambda: (project.folder / "stalled").exists() and stored_results() == 2)
        runner = psutil.Process(int((project.folder / "pid").read_text()))
        family = runner.children(recursive=True)
        runner.kill() if stop == "kill" else project.write("interrupt", "")
        assert "Traceback" not in process.communicate(timeout=30)[1]
    assert (process.returncode == 130) == (stop == "ctrl-c")
    assert len(family) >= 4  # The source's process, the worker, its child and the reaper.
    wait_for(lambda: all(map(is_gone, family)), 10)
    assert not (project.folder / "out").exists()

    project.calls()
    resumed = denoisebench.run(suite, jobs=1)
    assert set(project.calls()) == {"1", "4", "5"}
    fresh = denoisebench.run(suite, jobs=1, cache=False)
    pd.testing.assert_frame_equal(scores(resumed), scores(fresh), check_exact=True)


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_full_disk_gives_a_message_and_spares_the_earlier_run(project):
    resource = pytest.importorskip("resource")
    arguments = "run", project.suite(), *OUT
    assert project.cli(*arguments).returncode == 0
    files = lambda: {p: p.read_bytes() for p in project.folder.glob("out/**/*") if p.is_file()}  # noqa: E731
    before = files()
    project.suite(repeats=200)
    limit = lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (30_000, 30_000))  # noqa: E731
    done = project.cli(*arguments, preexec_fn=limit)
    assert done.returncode == 2
    assert "cannot write the run" in done.stderr
    assert "Traceback" not in done.stderr
    assert files() == before
    assert project.cli(*arguments).returncode == 0


ENDLESS = """
import os, time

def imports(y, sigma):
    for _ in range(3000):
        time.sleep(0.01)
        try:
            import no_such_accelerator
        except ImportError:
            pass
    return y

def prints(y, sigma):
    os.write(1, b"x" * 10**7)
    while os.fstat(1).st_size > 10**6:
        time.sleep(0.01)
    print("last words")
    raise ValueError
"""


def test_a_loop_that_keeps_trying_an_import_is_stopped(project):
    project.write("mine.py", ENDLESS)
    run = project.run("mine.py:imports", options={"timeout": 0.5})
    assert set(run.results.status) == {"timeout"}


def test_a_flood_of_output_is_cut_to_its_end(project):
    project.write("mine.py", ENDLESS)
    run = project.run("mine.py:prints", options={"timeout": 20})
    assert set(run.results.status) == {"failed"}
    assert run.tracebacks["case-1.txt"].endswith("last words\n")
