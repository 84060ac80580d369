"""The installed distributions behind a set of imports."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import distributions

from packaging.utils import canonicalize_name

# The headers are read with patterns: `importlib.metadata` would parse every package's README and
# file list, which costs a short run a third of its time.
_HEADER = re.compile(r"^(Name|Version|Requires-Dist): *([\w.!+-]+)(.*)$", re.MULTILINE)
_TOP_LEVEL = re.compile(r"\n(\w+)(?:/|\.py,|\.[\w.-]*(?:so|pyd),)")
_OWN_FILE = re.compile(r"^\w+(?:/[^,\n]+|\.[^/,\n]+),sha256=[\w-]+", re.MULTILINE)


@dataclass
class Library:
    """An installed distribution."""

    name: str
    version: str
    requires: list[str]
    record: str

    @cached_property
    def build(self) -> str:
        """Its version and its files, since a wheel may be built again under the same version."""
        # Installers add scripts, bytecode and notes, which differ from one machine to another.
        files = sorted(_OWN_FILE.findall(self.record))
        return f"{self.version}+{hashlib.sha256(''.join(files).encode()).hexdigest()[:16]}"


class Libraries:
    """A snapshot of the environment."""

    def __init__(self) -> None:
        self._by_name: dict[str, Library] = {}
        self._by_module: dict[str, list[str]] = defaultdict(list)
        for distribution in distributions():
            text = distribution.read_text("METADATA") or distribution.read_text("PKG-INFO") or ""
            fields = defaultdict(list)
            for field, value, rest in _HEADER.findall(text.partition("\n\n")[0]):
                if "extra" not in rest:
                    fields[field].append(value if field == "Version" else canonicalize_name(value))
            if not fields["Name"] or not fields["Version"]:
                continue
            name, record = fields["Name"][0], distribution.read_text("RECORD") or ""
            library = Library(name, fields["Version"][0], fields["Requires-Dist"], record)
            self._by_name.setdefault(name, library)
            modules = _TOP_LEVEL.findall("\n" + record)
            for module in set(modules or (distribution.read_text("top_level.txt") or "").split()):
                self._by_module[module].append(name)

    def behind(self, modules: Iterable[str]) -> list[Library]:
        """The libraries that provide these top-level modules, and all that they require."""
        pending = [name for module in modules for name in self._by_module.get(module, ())]
        found: dict[str, Library] = {}
        while pending:
            name = pending.pop()
            if name in self._by_name and name not in found:
                found[name] = self._by_name[name]
                # A plugin requires the core, but not all that the core draws reports with.
                pending += found[name].requires if name != "denoisebench" else ()
        return [found[name] for name in sorted(found)]
