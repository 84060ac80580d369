"""Importing what `module:attribute` or `file.py:attribute` names."""

import io
import pkgutil
import sys
import threading
from collections.abc import Callable
from contextlib import redirect_stdout
from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path
from typing import Any

from denoisebench.api.errors import InputError, MissingModule, did_you_mean
from denoisebench.components.origins import is_library
from denoisebench.components.scope import Scope

_REDIRECTING = threading.RLock()
"""Two threads that redirected stdout at once would restore it in the wrong order."""


@dataclass(frozen=True, eq=False)
class Imported:
    """Something taken from a module, and the scope in which its code must run."""

    value: Any
    module: str | None
    """None for an object that was handed over."""
    scope: Scope


def import_target(target: str, folder: Path | None) -> Imported:
    """Import `module:attribute` or `file.py:attribute`."""
    where, _, attribute = (part.strip() for part in target.rpartition(":"))
    if not where or not attribute:
        raise InputError(f"expected module:name or file.py:name, not {target!r}")
    file = folder / Path(where).expanduser() if folder and where.endswith(".py") else None
    if file and not file.is_file():
        raise InputError(f"there is no file {file}")
    scope = Scope(file.parent.resolve() if file else folder)
    try:
        # What a module prints on import would garble the display.
        with scope, _REDIRECTING, redirect_stdout(io.TextIOWrapper(io.BytesIO(), encoding="utf-8")):
            module = scope.import_file(file) if file else pkgutil.resolve_name(f"{where}:")
            if not hasattr(module, first := attribute.partition(".")[0]):
                public = (name for name in vars(module) if not name.startswith("_"))
                raise InputError(f"{where} has no {first!r}; {did_you_mean(first, public)}")
            return Imported(attrgetter(attribute)(module), module.__name__, scope)
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        refusal = MissingModule if isinstance(error, ImportError) else InputError
        raise refusal(f"cannot import {where}: {type(error).__name__}: {error}") from error


def import_path(function: Callable[..., Any]) -> str | None:
    """The import path of a library's callable, whose results can then be cached."""
    module = sys.modules.get(getattr(function, "__module__", None) or "")
    name = getattr(function, "__qualname__", "")
    if module is None or module.__spec__ is None or getattr(module, name, None) is not function:
        return None
    return f"{module.__name__}:{name}" if is_library(module.__spec__) else None
