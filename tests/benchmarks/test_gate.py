"""The gate's cost on a small suite and on a very large one, and the cost of a conformance check."""

import pytest

import denoisebench
from denoisebench.gate.baseline import read_baseline, write_baseline
from denoisebench.gate.comparison import compare
from denoisebench.gate.events import events
from denoisebench.gate.history import entry_of
from denoisebench.gate.snapshot import snapshot_of
from tests.gate.bench import edited, write_project


@pytest.fixture(scope="module")
def toy(tmp_path_factory):
    return denoisebench.run(write_project(tmp_path_factory.mktemp("toy")), jobs=1, cache=False)


@pytest.mark.parametrize("cases", [120, 24_000])
def test_gate(benchmark, toy, tmp_path, cases):
    repeats = range(cases // len(toy.rows))
    old = type(toy)([row._replace(repeat=n) for n in repeats for row in toy.rows], toy.manifest)
    new = edited(old, "repeat == 0", psnr=lambda score: score - 0.1)
    write_baseline(snapshot_of(old), path := tmp_path / "baseline.json")
    benchmark.group = f"gate a run of {cases:,} cases"
    verdict = benchmark.pedantic(lambda: compare(read_baseline(path), snapshot_of(new)), rounds=3)
    assert (verdict.exit_code, verdict.compared) == (1, cases)


@pytest.mark.parametrize("commits", [10, 1000])
def test_history(benchmark, toy, commits):
    entries = [entry_of(snapshot_of(toy), commit="c", created="")] * commits
    benchmark.group = f"find the drops in {commits:,} commits"
    assert benchmark.pedantic(events, (entries,), rounds=3) == []


@pytest.mark.parametrize("name", ["identity", "tv"])
def test_check(benchmark, name):
    benchmark.group = f"check {name}"
    benchmark.pedantic(denoisebench.check, (name,), rounds=3, warmup_rounds=1)
