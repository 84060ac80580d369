"""Write a new plugin as an installable package."""

import re
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from denoisebench.api.errors import InputError
from denoisebench.api.kinds import Kind
from denoisebench.components.registry import Registry

_NAME = re.compile(r"[A-Za-z][A-Za-z0-9]*([-_][A-Za-z0-9]+)*")
_MAX_NAME = 40
_FUNCTIONS: dict[Kind, str] = {
    "denoiser": "denoise",
    "source": "source",
    "metric": "score",
    "noise": "corrupt",
}


def package_files(name: str, kind: Kind) -> dict[str, str]:
    """The text of each file of a plugin, by its path in the package's folder."""
    if not _NAME.fullmatch(name) or len(name) > _MAX_NAME:
        raise InputError(
            f"{name!r} cannot name a plugin: start with a letter, and use up to {_MAX_NAME} "
            "letters, digits and hyphens, as in my-filter"
        )
    stem = name.lower().replace("-", "_")
    # The prefix keeps a plugin called `json` or `class` importable.
    module = f"denoisebench_{stem}"
    if stem == "plugins":
        raise InputError(f"{name!r} is reserved for the built-in components")
    templates = {
        ".github/workflows/ci.yml": "workflow",
        ".gitignore": "gitignore",
        "README.md": "readme",
        "pyproject.toml": "pyproject",
        f"src/{module}/__init__.py": kind,
        "suite.yaml": "suite",
        f"tests/test_{stem}.py": "test",
    }
    environment = Environment(
        loader=PackageLoader(__package__),
        undefined=StrictUndefined,
        keep_trailing_newline=True,
        trim_blocks=True,
    )
    facts = {"name": name, "kind": kind, "module": module, "function": _FUNCTIONS[kind]}
    return {
        path: environment.get_template(f"{template}.jinja").render(facts)
        for path, template in templates.items()
    }


def write_package(folder: Path, kind: Kind) -> None:
    """Write a plugin that is named after `folder`, which must be new or empty."""
    name = folder.resolve().name
    files = package_files(name, kind)
    for listing in Registry().listings(kind):
        if listing.name.lower() == name.lower():
            raise InputError(f"{listing.provider} already has a {kind} called {listing.name!r}")
    try:
        if folder.exists() and any(folder.iterdir()):
            raise InputError(f"{folder} already holds files")
        for path, text in files.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_text(text, encoding="utf-8")
    except OSError as error:
        raise InputError(f"cannot write to {folder}: {error.strerror}") from None
