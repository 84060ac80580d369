"""Importing an entry's component in a worker."""

from dataclasses import replace
from pathlib import Path

from denoisebench.cache.kernels import keep_plain_kernels
from denoisebench.components.component import Component
from denoisebench.execute.worker.generators import seed_globally
from denoisebench.suite.entry import Entry

_components: dict[object, Component] = {}


def imported(entry: Entry, folder: Path) -> Component:
    """An entry's component, imported once in this process. On a cluster, `folder` may be a copy."""
    component, fingerprint = entry.component, entry.fingerprint
    if not entry.is_built_in:
        keep_plain_kernels(fingerprint.key, needs_numba="numba" in fingerprint.versions)
        seed_globally(0)
    if component.identity not in _components:
        found = replace(component, folder=component.folder and folder)
        _components[component.identity] = found.load()
    return _components[component.identity]
