"""Numba compilation with a cache that cannot go stale.

Numba checks only the file that defines a function, so it misses an edit to a callee in another
file. Here each cache folder is named after all the source that its kernels can reach.
"""

import atexit
import os
import shutil
import sys
import tempfile
import uuid
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast, overload

from platformdirs import user_cache_path

from denoisebench.api.environment import cache_folder
from denoisebench.cache.imports import reach_of
from denoisebench.cache.keys import key_of

ROOT_VARIABLE = "DENOISEBENCH_KERNELS"

_Function = TypeVar("_Function", bound=Callable[..., Any])


@overload
def kernel(function: _Function, /) -> _Function: ...
@overload
def kernel(**options: Any) -> Callable[[_Function], _Function]: ...
def kernel(function: Callable[..., Any] | None = None, /, **options: Any) -> Any:
    """`numba.njit` with `cache`, `nogil` and NumPy's error model on; `options` go to Numba."""
    import numba

    from denoisebench.cache.kernel_files import tolerate_damaged_kernels

    tolerate_damaged_kernels()

    def compile_lazily(function: _Function) -> _Function:
        module = function.__module__
        settings = {"cache": module != "__main__", "nogil": True, "error_model": "numpy"}
        usual = numba.config.CACHE_DIR
        numba.config.CACHE_DIR = str(_folder_for(module, id(function.__globals__)))
        try:
            return cast(_Function, numba.njit(**settings | options)(function))
        finally:
            numba.config.CACHE_DIR = usual

    return compile_lazily(function) if function else compile_lazily


def keep_plain_kernels(key: str | None, *, needs_numba: bool) -> None:
    """Give a plugin's own `njit(cache=True)` functions a folder that changes with its code.

    Call it in the plugin's own process, before the plugin is imported.
    """
    os.environ["NUMBA_CACHE_DIR"] = str(kernel_root() / f"plugins-{key or uuid.uuid4().hex}")
    if needs_numba or "numba" in sys.modules:
        from numba import config

        from denoisebench.cache.kernel_files import tolerate_damaged_kernels

        config.reload_config()
        tolerate_damaged_kernels()


@cache
def kernel_root() -> Path:
    """The first writable place for machine code, which outlives any one results cache."""
    chosen = os.environ.get(ROOT_VARIABLE) or os.environ.get("NUMBA_CACHE_DIR")
    for parent in filter(None, [chosen, user_cache_path("denoisebench"), cache_folder()]):
        root = Path(parent, "kernels").absolute()
        with suppress(OSError):
            root.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=root).close()
            return root
    try:
        scratch = tempfile.mkdtemp(prefix="denoisebench-")
    except OSError:  # Nothing can be written anywhere, so each process compiles for itself.
        return root
    atexit.register(shutil.rmtree, scratch, ignore_errors=True)
    return Path(scratch, "kernels")


@cache
def _folder_for(module: str, _import: int) -> Path:
    """`_import` tells one import of a module from the next, between which it may be edited."""
    return kernel_root() / key_of({n: path.read_bytes() for n, path in reach_of(module)[0].items()})
