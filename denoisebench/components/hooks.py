"""The hooks through which plugins extend the framework itself.

A module named in the `denoisebench.hooks` entry-point group marks its functions with `hookimpl`.
"""

import warnings
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pluggy

from denoisebench.api.errors import InputError
from denoisebench.components.entry_points import installed

hookspec = pluggy.HookspecMarker("denoisebench")
hookimpl = pluggy.HookimplMarker("denoisebench")


class Hooks:
    """The hooks that a plugin may implement."""

    @hookspec
    def denoisebench_components(self, kind: str) -> Iterable[tuple[str, str, str]]:
        """Offer components of one kind: `source`, `noise`, `denoiser` or `metric`.

        Give `(name, "module:attribute", provider)` for each, without importing it.
        """
        return ()

    @hookspec
    def denoisebench_result(self, row: Mapping[str, object], total: int) -> None:
        """See each case's row as it arrives, in any order. The run has `total` cases."""

    @hookspec
    def denoisebench_report(self, run: Any, folder: Path) -> None:
        """Write files about a `Run` into `folder`, which is published once all are done."""


_NAMES = [name for name in vars(Hooks) if name.startswith("denoisebench_")]


def plugin_manager(*plugins: object) -> pluggy.PluginManager:
    """A manager of the given plugins and the installed ones. A broken one only draws a warning."""
    manager = pluggy.PluginManager("denoisebench")
    manager.add_hookspecs(Hooks)
    for plugin in plugins:
        try:
            manager.register(plugin)
            manager.check_pending()
        except pluggy.PluginValidationError as error:
            raise InputError(f"{error}; the hooks are {', '.join(_NAMES)}") from None
    for entry in installed("hooks"):
        try:
            manager.register(entry.load(), entry.value)
            manager.check_pending()
        except Exception as error:
            manager.unregister(name=entry.value)
            warnings.warn(f"the hook plugin {entry.value} is broken: {error!r}", stacklevel=2)
    return manager
