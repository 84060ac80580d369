"""`estimates/`: each case's estimate, exactly as it was scored."""

import hashlib
import os
import re
import shutil
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from denoisebench.api.arrays import FloatArray
from denoisebench.api.errors import InputError
from denoisebench.evaluation.sample import Coordinates
from denoisebench.plan.plan import Plan
from denoisebench.results.manifest import Manifest

ESTIMATES = "estimates"

_LONGEST = 60
_UNSAFE = re.compile(r"[^\w .,=()+-]|^[. ]|[. ]$|^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$))", re.I)
"""What some file system refuses in a name, or takes for something else."""


class EstimateFiles:
    """Names a plan's estimates, as in `estimates/SOURCE/NOISE_LEVEL_REPEAT/METHOD/ITEM.npy`."""

    def __init__(self, plan: Plan) -> None:
        self._plan, scenarios = plan, plan.contents.scenarios
        self._sources = _file_names(scenario.source.name for scenario in scenarios)
        self._noises = _file_names(scenario.noise.name for scenario in scenarios)
        self._methods = _file_names(each.name for each in plan.denoisers)
        self._items = {source.name: _file_names(source.names) for source in plan.sources}

    def __iter__(self) -> Iterator[str]:
        samples = (at for scenario in self._plan.scenarios for at in scenario.grid())
        return (self._name(at, method) for at in samples for method in self._methods)

    def save(self, estimate: FloatArray, at: Coordinates, method: str, folder: Path) -> None:
        """Write one into the folder where a run's files wait to be published."""
        path = folder / self._name(at, method)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            np.save(path, estimate)
            os.utime(folder)  # Another run clears away such a folder if it looks abandoned.
        except OSError as error:
            raise InputError(f"cannot save the estimates: {error.strerror or error}") from None

    def _name(self, at: Coordinates, method: str) -> str:
        draw = f"{self._noises[at.noise]}_{repr(float(at.level)).removesuffix('.0')}_{at.repeat}"
        parts = self._sources[at.source], draw, self._methods[method]
        return "/".join([ESTIMATES, *parts, f"{self._items[at.source][at.item]}.npy"])


def saved_estimates(manifest: Manifest, folder: Path) -> list[str]:
    """The names of those that a run folder still holds."""
    inside = (folder / ESTIMATES).resolve()
    listed = (name for name in manifest.files if name.startswith(f"{ESTIMATES}/"))
    paths = ((name, (folder / name).resolve()) for name in listed if ".." not in Path(name).parts)
    return [name for name, path in paths if inside in path.parents and path.is_file()]


def copy_estimates(manifest: Manifest, folder: Path, target: Path) -> None:
    """Copy those that a run folder holds into another."""
    for name in saved_estimates(manifest, folder):
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(folder / name, target / name)


def _file_names(names: Iterable[str]) -> dict[str, str]:
    """Each name as it is if it can be, and otherwise with a hash that keeps it from the others."""
    safe = {name: _UNSAFE.sub("-", name)[-_LONGEST:] for name in names}
    uses = Counter(text.casefold() for text in safe.values())
    return {
        name: name
        if text == name and uses[text.casefold()] == 1
        else f"{text.lstrip('. ')}-{hashlib.sha256(ascii(name).encode()).hexdigest()[:8]}"
        for name, text in safe.items()
    }
