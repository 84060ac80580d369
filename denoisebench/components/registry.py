"""Which components exist. Listing them reads package metadata and imports nothing."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.metadata import Distribution

from denoisebench.api.errors import InputError, did_you_mean
from denoisebench.api.kinds import Kind
from denoisebench.components.entry_points import installed
from denoisebench.components.hooks import plugin_manager
from denoisebench.components.origins import CORE


@dataclass(frozen=True, order=True)
class Listing:
    """A component's name, its `module:attribute`, and the package that offers it."""

    name: str
    target: str
    provider: str
    is_built_in: bool = False


class Registry:
    """The components that entry points and the `denoisebench_components` hook offer."""

    def __init__(self) -> None:
        self._listings: dict[Kind, list[Listing]] = {}
        self._plugins = cache(plugin_manager)

    def listings(self, kind: Kind) -> list[Listing]:
        if kind not in self._listings:
            offers = self._plugins().hook.denoisebench_components(kind=kind)
            offered = (Listing(*entry) for offer in offers for entry in offer)
            self._listings[kind] = sorted({*_installed(kind), *offered})
        return self._listings[kind]

    def find(self, kind: Kind, name: str) -> Listing:
        listings = self.listings(kind)
        matches = [entry for entry in listings if entry.name == name] or [
            entry for entry in listings if entry.name.lower() == name.lower()
        ]
        if len(matches) > 1:
            rivals = " and ".join(f"{entry.provider} ({entry.target})" for entry in matches)
            raise InputError(
                f"the {kind} {name!r} is registered by {rivals}; "
                "give the import path of the one you mean, or uninstall the other"
            )
        if not matches:
            hint = did_you_mean(name, (entry.name for entry in listings))
            if ".py" in name:
                hint = f"name the function too, as in {name}:my_{kind}"
            elif kind == "source" and not hint.endswith("?"):
                hint += f"; for your own data, write {{use: files, with: {{path: {name}}}}}"
            raise InputError(f"unknown {kind} {name!r}; {hint}")
        return matches[0]


def _installed(kind: Kind) -> Iterator[Listing]:
    for entry in installed(f"{kind}s"):
        provider = _provider(entry.dist)
        yield Listing(entry.name, entry.value, provider, provider.split()[0] == CORE)


@lru_cache  # Each look at a package's name parses its metadata.
def _provider(package: Distribution | None) -> str:
    facts = package.metadata if package else {"Name": "unknown", "Version": ""}
    return f"{facts['Name']} {facts['Version']}"
