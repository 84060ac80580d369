"""The suites that come with the package."""

import glob
from pathlib import Path

from denoisebench.api.errors import InputError, did_you_mean

_PACKAGE = Path(__file__).parents[1]


def shipped_suites() -> dict[str, Path]:
    """Their files, by name."""
    # A wheel holds them inside the package, and a checkout beside it.
    folder = _PACKAGE / "suites" if (_PACKAGE / "suites").is_dir() else _PACKAGE.parent / "suites"
    return {path.stem: path for path in sorted(folder.glob("*.yaml"))}


def find_suite(name: str | Path) -> Path:
    """A suite file or, if there is none at that path, the shipped suite of that name."""
    path, shipped = Path(name).expanduser(), shipped_suites()
    if path.exists() and not path.is_dir():
        return path
    if str(name) in shipped:
        return shipped[str(name)]
    if twin := next(path.parent.glob(f"{glob.escape(path.stem)}.y*ml"), None):
        raise InputError(f"there is no suite file {name}; did you mean {twin}?")
    raise InputError(
        f"there is no suite file {name}; for a shipped suite, {did_you_mean(path.stem, shipped)}"
    )
