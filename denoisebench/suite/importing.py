"""Where a section's first import happens: here for built-ins, in another process for the rest."""

import os
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

from denoisebench.api.errors import InputError
from denoisebench.api.kinds import Kind
from denoisebench.api.text import name_of
from denoisebench.components.component import Component
from denoisebench.components.params import is_plain, leaves, names_code
from denoisebench.components.registry import Registry
from denoisebench.components.scope import ignore_bytecode
from denoisebench.processes.hosts import SHARED, Hosts, blamed
from denoisebench.suite.entry import Entry
from denoisebench.suite.location import Location
from denoisebench.suite.problems import Problems
from denoisebench.suite.request import Request
from denoisebench.suite.resolve import Resolver

_imported: dict[object, Component] = {}


class Importer:
    """Resolves sections so that no plugin's import can hang, crash or change this process."""

    def __init__(self, folder: Path, hosts: Hosts | None) -> None:
        self._folder, self._start, self._hosts = folder, Path.cwd(), hosts
        self._registry = Registry()
        self._resolver = Resolver(folder, self._registry)

    def expect(self, requests: Iterable[tuple[Kind, Request]]) -> None:
        """Start the processes that these will need, side by side."""
        for kind, request in requests:
            with suppress(InputError):  # Resolving will say what is wrong.
                if self._hosts and self._is_foreign(kind, request):
                    self._hosts.process(self._owner(kind, request), __name__)

    def resolve(self, kind: Kind, request: Request, at: Location) -> tuple[list[Entry], Problems]:
        """As `Resolver.resolve`."""
        if self._hosts is None or not self._is_foreign(kind, request):
            return self._resolver.resolve(kind, request, at)
        call = _resolve, self._folder, self._start, kind, request, at
        with blamed(f"importing {request.label or name_of(request.use)}"):
            return self._hosts.call(self._owner(kind, request), *call)

    def _owner(self, kind: Kind, request: Request) -> object:
        """A source is imported in the process that will load its items."""
        if kind != "source":
            return SHARED
        return Component.find(kind, request.use, self._folder, self._registry).identity

    def _is_foreign(self, kind: Kind, request: Request) -> bool:
        """Whether it names code that is neither built in nor an object of the caller's."""
        if not is_plain(given := list(leaves(request))):
            return False
        if names_code(given):
            return True
        found = [self._registry.find(kind, str(request.use).strip())]
        sources = filter(None, [request.train, request.tune and request.tune.data])
        with suppress(InputError):  # Resolving will say which source is unknown.
            found += [self._registry.find("source", str(each.use).strip()) for each in sources]
        return not all(listing.is_built_in for listing in found)


def as_imported(component: Component) -> Component:
    """The copy that was loaded to resolve it here, if any, so that its module runs only once."""
    return _imported.pop(component.identity, component)


def _resolve(
    folder: Path, start: Path, kind: Kind, request: Request, at: Location
) -> tuple[list[Entry], Problems]:
    os.chdir(start)
    entries, problems = _resolver(folder).resolve(kind, request, at)
    _imported.update((entry.component.identity, entry.component) for entry in entries)
    return entries, problems


@cache
def _resolver(folder: Path) -> Resolver:
    ignore_bytecode()
    return Resolver(folder)
