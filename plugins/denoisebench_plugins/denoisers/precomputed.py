"""Outputs of a method that ran elsewhere, scored as one more denoiser."""

from collections import defaultdict
from pathlib import Path

import numpy as np

from denoisebench import LAYOUTS, FloatArray, InputError, component, spatial_axes
from denoisebench_plugins.support.datasets.outputs import NamedOutputs
from denoisebench_plugins.support.formats.data_file import FileLayout, ReadOptions
from denoisebench_plugins.support.formats.exchange import tag_of, tags_in
from denoisebench_plugins.support.formats.finding import find_files
from denoisebench_plugins.support.formats.reading import read


@component(accepts=LAYOUTS, timed=False)
class Precomputed:
    """The outputs of a method that ran elsewhere.

    For inputs that `denoisebench export` wrote, an output's name must keep the 16 hexadecimal
    digits that end its input's name. They are a fingerprint of the noisy values, so an output made
    from other noise is never scored. For items with real noise, an output may instead have its
    item's name, between any words that all outputs begin or end with. With no clean data, it needs
    a second capture of each item.

    Args:
        path: The folder or glob of outputs, in any format that `files` reads. Floats are on the
            scale of the inputs. In a MAT or NPZ file with several arrays, name the output
            `estimate`.
    """

    def __init__(self, *, path: Path) -> None:
        self._path = path
        self._outputs: dict[str, list[Path]] = defaultdict(list)
        files = find_files(Path(path)).files
        for file in files.values():
            for tag in tags_in(file.name):
                self._outputs[tag].append(file)
        self._named = NamedOutputs({n: file for n, file in files.items() if not tags_in(file.name)})

    def __call__(self, y: FloatArray, sigma: float, *, item_name: str | None = None) -> FloatArray:
        tag = tag_of(y)
        match self._outputs.get(tag) or (self._named.of(item_name) if item_name else []):
            case [file]:
                estimate = _read_estimate(file, y)
            case [] if item_name and not self._outputs:
                raise InputError(f"{self._path} has no output named after {item_name}")
            case []:
                raise InputError(
                    f"{self._path} has no output with {tag} in its name; if the suite's "
                    "sources, noise or seed have changed, export it again"
                )
            case several:
                raise InputError(f"{several[0]} and {several[1]} are outputs for the same input")
        if item_name and np.allclose(estimate, y) and len(self._named.mentioning(item_name)) > 1:
            raise InputError(
                f"{file} is the noisy input itself; choose the outputs by a glob, as in *_ours.png"
            )
        return estimate


def _read_estimate(file: Path, y: FloatArray) -> FloatArray:
    layout: FileLayout = ("signal", "image", "volume")[len(spatial_axes(y.shape)) - 1]
    data_file = read(file, ReadOptions(layout=layout))
    if data_file.notes:  # An array was passed over, and a smooth estimate can look like an axis.
        data_file = read(file, ReadOptions(["estimate"], layout=layout))
    if len(data_file.parts) > 1 and "estimate" not in data_file.parts:
        raise InputError(f"{file}: it holds {', '.join(data_file.parts)}; name one `estimate`")
    estimate = data_file.parts.get("estimate", next(iter(data_file.parts.values())))
    if estimate.squeeze().shape != y.squeeze().shape:
        raise InputError(f"{file}: expected the shape {y.shape}, not {estimate.shape}")
    if y.ndim > 1 and data_file.value_range:
        estimate = estimate / data_file.value_range[1]
    elif y.ndim > 1 and np.abs(estimate).mean() > 10 * max(np.abs(y).max(), 0.5):
        raise InputError(f"{file}: it reaches {estimate.max():g}, but images run from 0 to 1")
    return estimate.reshape(y.shape)
