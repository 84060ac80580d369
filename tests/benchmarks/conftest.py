"""After the benchmarks, print each peer's time as a ratio to ours."""

import os
from collections import defaultdict
from contextlib import suppress
from statistics import median

import numba
import psutil
import pytest
from threadpoolctl import threadpool_limits

_GROUPS = defaultdict(list)


@pytest.fixture(autouse=True)
def _recorded(benchmark):
    yield
    if benchmark.stats is not None:
        _GROUPS[benchmark.group].append(benchmark)


@pytest.fixture
def one_thread(monkeypatch):
    monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", 1)
    with threadpool_limits(1):  # Idle threads of BLAS spin, which counts as CPU time.
        yield


@pytest.fixture
def one_core(one_thread):
    """For a peer that starts threads whatever it is told."""
    if not hasattr(os, "sched_setaffinity"):
        pytest.skip("this system cannot pin a process to a core")
    cores = os.sched_getaffinity(0)
    _pin({max(cores)})
    yield
    _pin(cores)


def _pin(cores):
    """Each thread has its own affinity, which a new thread inherits."""
    for thread in psutil.Process().threads():
        with suppress(ProcessLookupError):
            os.sched_setaffinity(thread.id, cores)


def _seconds(benchmark):
    return benchmark.extra_info.get("seconds", benchmark.stats.stats.median)


def _duration(seconds):
    scale, unit = next(step for step in ((1, "s"), (1e-3, "ms"), (0, "µs")) if seconds >= step[0])
    return f"{seconds / (scale or 1e-6):.3g} {unit}"


def _row(job, ours, peer, theirs, must, aim):
    """`ours` and `theirs` hold the seconds of each round. The lowest ratio meets the targets."""
    ratios = [their / our for our, their in zip(ours, theirs, strict=True)]
    ratio = f"{min(ratios):.3g}×" + (f" (median {median(ratios):.3g}×)" if ratios[1:] else "")
    targets = [
        f"{target}×{'' if min(ratios) >= target else ', missed'}" if target else ""
        for target in (must, aim)
    ]
    cells = job, _duration(median(ours)), peer, _duration(median(theirs)), ratio, *targets
    return f"| {' | '.join(cells)} |"


@pytest.hookimpl(trylast=True)
def pytest_terminal_summary(terminalreporter):
    """A comparison comes from `timing.compare`, or from a group in which some name a `peer`."""
    write = terminalreporter.write_line
    write("| Job | Ours | Peer | Its time | Ratio | Must | Aim |\n" + "| --- " * 7 + "|")
    for job, group in _GROUPS.items():
        for each in group:
            for comparison in each.extra_info.get("comparisons", ()):
                write(_row(**comparison))
        peers = [each for each in group if "peer" in each.extra_info]
        ours = next((each for each in group if each not in peers), None)
        for peer in peers if ours else ():
            name, must, aim = map(peer.extra_info.get, ("peer", "must", "aim"))
            write(_row(job, [_seconds(ours)], name, [_seconds(peer)], must, aim))
    write("\n| Job | Time | In the denoisers |\n| --- | --- | --- |")
    for job, (first, *_) in _GROUPS.items():
        if denoising := first.extra_info.get("denoising"):
            write(f"| {job} | {_duration(_seconds(first))} | {_duration(denoising)} |")
