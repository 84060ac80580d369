"""The installed distributions behind a set of imports."""

import hashlib
import re
import sys
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.metadata import Distribution, distributions

from packaging.utils import canonicalize_name

# The headers are read with patterns: `importlib.metadata` would parse every package's README and
# file list, which costs a short run a third of its time.
_HEADER = re.compile(r"^(Name|Version|Requires-Dist): *([\w.!+-]+)(.*)$", re.MULTILINE)
_TOP_LEVEL_END = r"(?:/|\.py,|\.[\w.-]*(?:so|pyd),)"
_ANY_MODULE = re.compile(rf"\n\w+{_TOP_LEVEL_END}")
_OWN_FILE = re.compile(r"^\w+(?:/[^,\n]+|\.[^/,\n]+),sha256=[\w-]+", re.MULTILINE)


@dataclass
class Library:
    """An installed distribution."""

    name: str
    version: str
    requires: list[str]
    distribution: Distribution

    @cached_property
    def build(self) -> str:
        """Its version and its files, since a wheel may be built again under the same version."""
        # Installers add scripts, bytecode and notes, which differ from one machine to another.
        files = sorted(_OWN_FILE.findall(self.distribution.read_text("RECORD") or ""))
        return f"{self.version}+{hashlib.sha256(''.join(files).encode()).hexdigest()[:16]}"


class Libraries:
    """The environment. Only the metadata of the libraries that are asked for is parsed."""

    def __init__(self) -> None:
        self.named, self._providing = cache(_named), cache(self._providers)

    def behind(self, modules: Iterable[str]) -> list[Library]:
        """The libraries that provide these top-level modules, and all that they require."""
        foreign = (module for module in modules if module not in sys.stdlib_module_names)
        pending = [name for module in foreign for name in self._providing(module)]
        found: dict[str, Library] = {}
        while pending:
            name = pending.pop()
            if name not in found and (library := self.named(name)):
                found[name] = library
                # A plugin requires the core, but not all that the core draws reports with.
                pending += library.requires if name != "denoisebench" else ()
        return [found[name] for name in sorted(found)]

    def _providers(self, module: str) -> list[str]:
        start = f"\n{module}"
        entry = re.compile(re.escape(start) + _TOP_LEVEL_END)
        # A plain search rules most out several times faster than the pattern would.
        listing = (each for each, files in self._files if start in files and entry.search(files))
        libraries = map(_parsed, listing)
        return [library.name for library in libraries if library]

    @cached_property
    def _files(self) -> list[tuple[Distribution, str]]:
        return [(each, _files_of(each)) for each in distributions()]


def _named(name: str) -> Library | None:
    """The first distribution of this name on the path."""
    return next(filter(None, map(_parsed, distributions(name=name))), None)


def _files_of(distribution: Distribution) -> str:
    """Its record or, if that lists no module, its top-level packages in the same form."""
    record = "\n" + (distribution.read_text("RECORD") or "")
    if _ANY_MODULE.search(record):
        return record
    return "".join(f"\n{top}/" for top in (distribution.read_text("top_level.txt") or "").split())


def _parsed(distribution: Distribution) -> Library | None:
    text = distribution.read_text("METADATA") or distribution.read_text("PKG-INFO") or ""
    fields = defaultdict(list)
    for field, value, rest in _HEADER.findall(text.partition("\n\n")[0]):
        if "extra" not in rest:
            fields[field].append(value if field == "Version" else canonicalize_name(value))
    if not fields["Name"] or not fields["Version"]:
        return None
    return Library(fields["Name"][0], fields["Version"][0], fields["Requires-Dist"], distribution)
