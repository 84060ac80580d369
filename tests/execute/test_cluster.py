"""A real scheduler and two worker processes, all on loopback."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pandas as pd
import psutil
import pytest

from denoisebench import InputError
from denoisebench.execute.pools import dask
from denoisebench.execute.pools.dask_node import _Node
from denoisebench.execute.tasks import WorkerSettings
from tests.project import scores, wait_for

distributed = pytest.importorskip("distributed")

OUT = "--out", "out", "--no-figures"
MINE = """
import os, time
from counted import count
from helper import GAIN

def slow(y, sigma):
    count(os.getppid())
    time.sleep(0.1)
    return GAIN * y

def faulty(y, sigma):
    return os._exit(1) if sigma == 1 else time.sleep(60) if sigma == 2 else y
"""


@pytest.fixture
def cluster(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cluster")
    file = folder / "scheduler.json"
    common = ["--scheduler-file", file, "--host", "127.0.0.1", "--no-dashboard"]
    common += ["--dashboard-address", "127.0.0.1:0"]
    with ExitStack() as stack:

        def start(*arguments):
            command = [sys.executable, "-m", "dask", *arguments, *common]
            process = stack.enter_context(
                subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL)
            )
            stack.callback(process.kill)
            return process

        start("scheduler", "--port", "0")
        workers = [start("worker", "--nthreads", "1", "--no-nanny") for _ in range(2)]
        wait_for(lambda: file.exists() and file.read_text().endswith("}"))
        yield json.loads(file.read_text())["address"], workers


def test_a_cluster_scores_alike_isolates_faults_and_survives_a_lost_worker(project, cluster):
    address, workers = cluster
    project.write("mine.py", MINE)
    project.write("helper.py", "GAIN = 0.5")
    # The items are large enough to be sent apart, and so to be lost with a worker.
    sections = {"sources": [{"use": "iid", "with": {"count": 2, "length": 40_000}}], "repeats": 8}
    local = project.run("mine.py:slow", **sections, options={"cache": False})
    project.calls()

    with (
        distributed.Client(address, set_as_default=False) as client,
        ThreadPoolExecutor() as threads,
    ):
        client.wait_for_workers(2, timeout=60)
        running = threads.submit(
            project.run, "mine.py:slow", **sections, options={"client": client}
        )
        wait_for(lambda: str(workers[0].pid) in project.calls() or running.done())
        workers[0].kill()
        assert not running.done()
        pd.testing.assert_frame_equal(scores(running.result()), scores(local), check_exact=True)
        assert client.status == "running"
    assert project.run("mine.py:slow", **sections).manifest.reused == 15

    sources = [{"use": "waves.py:waves", "with": {"count": 1}}]
    suite = project.suite("mine.py:faulty", sources=sources, noise={"sigma": [1, 2, 3]})
    done = project.cli("run", suite, "--scheduler", address, "--timeout", 1, *OUT)
    assert done.returncode == 3, done.stderr
    assert list(pd.read_csv(project.folder / "out/results.csv").status) == [
        "failed",
        "timeout",
        "ok",
    ]
    wait_for(lambda: not psutil.Process(workers[1].pid).children(), 10)


def test_a_worker_without_the_suites_files_gets_a_copy(tmp_path):
    folder = tmp_path / "elsewhere/suites"
    files = {folder / "mine.py": b"a = 1", folder.parent / "weights.txt": b"2"}
    node = _Node(WorkerSettings(folder, 1, 1, 1, use_cache=False, offline=True), files)
    with node.resources:
        assert (node.folder / "mine.py").read_bytes() == b"a = 1"
        assert (node.folder / "../weights.txt").read_bytes() == b"2"
    assert not folder.exists()


def test_a_cluster_with_no_workers_is_not_awaited_in_silence(project, monkeypatch, caplog):
    monkeypatch.setattr(dask, "_LEAST_PATIENCE", 0)
    monkeypatch.setattr(dask, "_RECOUNT_SECONDS", 0.05)
    where = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with (
        distributed.LocalCluster(n_workers=0, **where) as empty,
        distributed.Client(empty, set_as_default=False) as client,
        pytest.raises(InputError, match="had no workers for"),
    ):
        project.run(sources=["iid"], options={"client": client, "timeout": 0.2})
    assert "has no workers" in caplog.text


def test_a_large_item_is_sent_once_and_not_through_the_graph(project, monkeypatch):
    sent, scatter = [], distributed.Client.scatter
    monkeypatch.setattr(
        distributed.Client,
        "scatter",
        lambda client, data, **options: sent.extend(data) or scatter(client, data, **options),
    )
    where = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with (
        distributed.LocalCluster(1, 1, processes=False, protocol="tcp", **where) as one,
        distributed.Client(one, set_as_default=False) as client,
    ):
        sources = [{"use": "iid", "with": {"count": 1, "length": 1_500_000}}]
        # Dask warns of a graph of more than 10 MB, and a warning fails a test.
        run = project.run(sources=sources, repeats=3, options={"client": client})
    assert (set(run.results.status), list(map(len, sent))) == ({"ok"}, [12_000_000])
