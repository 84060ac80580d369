"""Where a section's first import happens: here for built-ins, in another process for the rest."""

import os
from contextlib import suppress
from functools import cache
from pathlib import Path

from pydantic import BaseModel

from denoisebench.api.errors import InputError
from denoisebench.api.traits import Kind
from denoisebench.components.params import IMPORT_PATH, is_plain, leaves
from denoisebench.components.registry import Registry
from denoisebench.components.scope import ignore_bytecode
from denoisebench.processes.hosts import Hosts, blamed
from denoisebench.suite.entry import Entry
from denoisebench.suite.problems import Problems
from denoisebench.suite.reading import Location
from denoisebench.suite.resolve import Resolver
from denoisebench.suite.schema import DenoiserSection, EntrySection


class Importer:
    """Resolves sections so that no plugin's import can hang, crash or change this process."""

    def __init__(self, folder: Path, hosts: Hosts | None) -> None:
        self._places, self._hosts, self._registry = (folder, Path.cwd()), hosts, Registry()
        self._resolver = Resolver(folder, self._registry)

    def resolve(
        self, kind: Kind, section: EntrySection, at: Location
    ) -> tuple[list[Entry], Problems]:
        """As `Resolver.resolve`."""
        given = list(leaves(_unpacked(section)))
        if self._hosts is None or not is_plain(given) or self._is_built_in(kind, section, given):
            return self._resolver.resolve(kind, section, at)
        with blamed(f"importing {section.shown}"):
            return self._hosts.call_shared(_resolve, *self._places, kind, section, at)

    def _is_built_in(self, kind: Kind, section: EntrySection, given: list[object]) -> bool:
        if any(isinstance(value, str) and IMPORT_PATH.fullmatch(value.strip()) for value in given):
            return False
        sources = []
        if isinstance(section, DenoiserSection):
            sources = [section.train, section.tune.data if section.tune else None]
        found = [self._registry.find(kind, str(section.use).strip())]
        with suppress(InputError):  # Resolving will say which source is unknown.
            found += [
                self._registry.find("source", str(each.use).strip()) for each in sources if each
            ]
        return all(listing.is_built_in for listing in found)


def _unpacked(value: object) -> object:
    return [_unpacked(inner) for _, inner in value] if isinstance(value, BaseModel) else value


def _resolve(
    folder: Path, start: Path, kind: Kind, section: EntrySection, at: Location
) -> tuple[list[Entry], Problems]:
    os.chdir(start)
    return _resolver(folder).resolve(kind, section, at)


@cache
def _resolver(folder: Path) -> Resolver:
    ignore_bytecode()
    return Resolver(folder)
