import errno
import importlib
import shutil
import sys

import numba
import pytest
from numba.core import caching

from denoisebench.cache import kernels
from denoisebench.cache.kernel_files import tolerate_damaged_kernels

OURS = "from denoisebench import kernel\n@kernel\ndef double(x): return 2 * x"
PLAIN = "from numba import njit\n@njit(cache=True)\ndef double(x): return 2 * x"


@pytest.fixture
def root(tmp_path, monkeypatch):
    root = tmp_path / "kernels"
    monkeypatch.setattr(kernels, "kernel_root", lambda: root)
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(root))
    numba.config.reload_config()
    kernels._folder_for.cache_clear()
    yield root
    monkeypatch.undo()
    numba.config.reload_config()


@pytest.fixture(params=[OURS, PLAIN], ids=["kernel", "njit"])
def is_reused(request, root, tmp_path, monkeypatch):
    """Import a kernel afresh, check its answer, and say whether it came from the cache."""
    (tmp_path / "doubling.py").write_text(request.param)
    monkeypatch.syspath_prepend(tmp_path)
    if request.param == PLAIN:
        tolerate_damaged_kernels()

    def call(value=21):
        double = importlib.import_module("doubling").double
        assert double(value) == 2 * value
        del sys.modules["doubling"]
        return bool(double.stats.cache_hits)

    return call


def no_space(*_, **__):
    raise OSError(errno.ENOSPC, "No space left on device")


@pytest.mark.parametrize(
    ("suffix", "damage"),
    [
        ("nbi", lambda data: b""),
        ("nbi", lambda data: data[:-20]),
        ("nbc", lambda data: b""),
        ("nbc", lambda data: data[:500] + b"\xff" * 200 + data[700:]),
    ],
    ids=["empty index", "cut index", "empty code", "changed code"],
)
def test_a_damaged_file_is_compiled_again_and_mended(root, is_reused, suffix, damage):
    assert not is_reused()
    (file,) = root.rglob(f"*.{suffix}")
    file.write_bytes(damage(file.read_bytes()))
    assert [is_reused(), is_reused()] == [False, True]


def test_a_damaged_cache_that_cannot_be_written_is_done_without(root, is_reused, monkeypatch):
    is_reused()
    next(root.rglob("*.nbi")).write_bytes(b"")
    monkeypatch.setattr(caching.IndexDataCacheFile, "_open_for_write", no_space)
    assert [is_reused(), is_reused()] == [False, False]


def test_with_no_folder_nothing_is_cached_beside_the_source(root, is_reused, tmp_path):
    root.write_text("a file in the folder's place")
    assert [is_reused(), is_reused()] == [False, False]
    assert not list(tmp_path.rglob("*.nbi"))


def test_the_code_of_another_signature_is_not_taken(root, is_reused):
    is_reused(21), is_reused(0.25)
    shutil.copyfile(*sorted(root.rglob("*.nbc")))
    assert not is_reused(0.25)


def test_there_is_a_root_even_if_nothing_can_be_written(monkeypatch):
    monkeypatch.setattr("tempfile.TemporaryFile", no_space)
    monkeypatch.setattr("tempfile.mkdtemp", no_space)
    assert kernels.kernel_root.__wrapped__().name == "kernels"
