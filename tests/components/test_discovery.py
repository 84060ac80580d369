import os
import sys
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pytest

import denoisebench
from denoisebench import InputError, hookimpl

HALF = "def half(y, sigma):\n    'Halve it.'\n    return y / 2\n"


def test_one_function_works_by_entry_point_import_path_and_file(project, monkeypatch):
    project.write("site/halving.py", HALF)
    project.write("my-method.py", HALF)
    project.install(monkeypatch, "halving", "[denoisebench.denoisers]\nhalf = halving:half")
    results = project.run("half", "halving:half", "my-method.py:half").results
    assert (results.status == "ok").all()
    assert results.groupby("item").mse.nunique().tolist() == [1, 1]


def test_a_broken_or_clashing_plugin_fails_only_the_suites_that_use_it(project, monkeypatch):
    project.install(monkeypatch, "rival", "[denoisebench.denoisers]\ntv = a:b\nlost = nowhere:f")
    assert (project.run("identity").results.status == "ok").all()
    with pytest.raises(InputError, match=r"rival 1\.0 .* and denoisebench "):
        project.run("tv")
    with pytest.raises(InputError, match="No module named 'nowhere'"):
        project.run("lost")
    listing = project.cli("list", "denoisers")
    assert listing.returncode == 0
    (line,) = (line for line in listing.stdout.splitlines() if line.startswith("  lost"))
    assert "rival 1.0" in line
    assert "BROKEN: cannot import nowhere" in line


def test_methods_with_helper_files_of_one_name_stay_apart(project):
    for folder, gain in (("a", 1), ("b", 0)):
        project.write(f"{folder}/utils.py", f"GAIN = {gain}")
        project.write(f"{folder}/run.py", "def f(y, s):\n  import utils\n  return utils.GAIN * y")
    scores = project.run("a/run.py:f", "b/run.py:f").results.groupby("denoiser").mse.mean()
    assert scores["a/run.py:f"] < 0.02
    assert scores["b/run.py:f"] > 0.4
    assert "utils" not in sys.modules


def test_a_file_may_share_its_name_with_a_standard_module(project):
    project.write("signal.py", HALF)
    assert (project.run("signal.py:half").results.status == "ok").all()


def test_hooks_supply_components_see_results_and_write_files(project, monkeypatch):
    project.write(
        "site/offering.py",
        """
        from denoisebench import hookimpl

        @hookimpl
        def denoisebench_components(kind):
            return [("copy", "offering:copy", "offering")] if kind == "denoiser" else []

        def copy(y, sigma):
            return y
        """,
    )
    project.install(monkeypatch, "offering", "[denoisebench.hooks]\noffering = offering")
    seen = []

    class Observer:
        @hookimpl
        def denoisebench_result(self, row, total):
            seen.append((row["item"], row["denoiser"], total))

        @hookimpl
        def denoisebench_report(self, run, folder):
            (folder / "count.txt").write_text(str(len(run.results)))

    run = project.run("copy", options={"plugins": [Observer()], "out": project.folder / "out"})
    assert sorted(seen) == [("wave0.npy", "copy", 2), ("wave1.npy", "copy", 2)]
    assert (run.folder / "count.txt").read_text() == "2"


KERNELS = {
    "kernel": "from denoisebench import kernel as jit",
    "njit": "import numba\njit = numba.njit(cache=True)",
}


@pytest.mark.parametrize("decorator", KERNELS)
def test_machine_code_follows_an_edit_to_a_callee_in_another_file(project, monkeypatch, decorator):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(project.folder / "kernels"))
    caller = "from callee import gain\n@jit\ndef g():\n  return gain()\n"
    project.write("caller.py", f"{KERNELS[decorator]}\n{caller}def f(y, s):\n  return g() * y")
    errors = []
    for gain in (1.0, 0.0):
        project.write("callee.py", f"{KERNELS[decorator]}\n@jit\ndef gain():\n  return {gain}")
        errors.append(project.run("caller.py:f").results.mse.mean())
    assert errors[0] < 0.02
    assert errors[1] > 0.4


def test_kernels_run_with_nowhere_to_cache(project):
    """Root may write anywhere, so each place is blocked by a file that is not a folder."""
    blocked = project.write("blocked", "")
    project.write("__pycache__", "")
    kernel = "from denoisebench import kernel\n@kernel\ndef g():\n  return 1.0\n"
    project.write("fast.py", f"{kernel}def f(y, s):\n  return g() * y")
    places = ("HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR", "DENOISEBENCH_CACHE")
    environment = os.environ | dict.fromkeys(places, str(blocked))
    done = project.cli("run", project.suite("fast.py:f"), env=environment)
    assert done.returncode == 0, done.stderr
    assert "going on without it" in " ".join(done.stdout.split())


def test_denoise_checks_its_arguments():
    y = np.arange(5, dtype=np.uint8)
    assert denoisebench.denoise(lambda y, s, *, gain=1: y * gain, y, 0.1, gain=100)[4] == 400
    with pytest.raises(InputError, match="did you mean 'tau'"):
        denoisebench.denoise("tv", y, sigma=0.1, tua=1)
    with pytest.raises(InputError, match="sigma must be"):
        denoisebench.denoise("identity", y, sigma=-1)
    with pytest.raises(denoisebench.Skip, match="probability model"):
        denoisebench.denoise(lambda y, s, *, model: y, y, sigma=0.1)


def test_denoise_leaves_its_input_alone():
    y = np.ones(4)
    assert not denoisebench.denoise(lambda y, s: np.multiply(y, 0, out=y), y, 0.1).any()
    assert y.all()


def test_denoise_from_several_threads_leaves_the_interpreter_as_it_was(project, monkeypatch):
    monkeypatch.chdir(project.folder)
    project.write("slow.py", f"import time\ntime.sleep(0.02)\n{HALF}")
    before = sys.stdout, list(sys.path)
    with ThreadPoolExecutor(4) as threads:
        halves = list(threads.map(lambda x: denoisebench.denoise("slow.py:half", [x], 1), range(8)))
    assert np.concatenate(halves).tolist() == [x / 2 for x in range(8)]
    assert (sys.stdout, sys.path) == before
    assert "slow" not in sys.modules


def test_a_misspelt_hook_is_not_ignored(project, monkeypatch):
    code = "from denoisebench import hookimpl\n@hookimpl\ndef denoisebench_reprot(run): ..."
    with pytest.raises(InputError, match=r"denoisebench_reprot.*denoisebench_report"):
        project.run(options={"plugins": [SimpleNamespace(denoisebench_reprot=hookimpl(lambda: 0))]})
    project.write("site/misspelt.py", code)
    project.install(monkeypatch, "misspelt", "[denoisebench.hooks]\nmisspelt = misspelt")
    with pytest.warns(UserWarning, match="denoisebench_reprot"):
        project.run()
