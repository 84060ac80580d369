"""HDF5 files, and MAT files of version 7.3."""

import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from math import prod
from pathlib import Path

import h5py
import numpy as np

from denoisebench import InputError
from denoisebench_plugins.support.formats.arrays import float_type
from denoisebench_plugins.support.formats.axes import Index
from denoisebench_plugins.support.formats.codings import Samples, scaled
from denoisebench_plugins.support.formats.data_file import DataFile, ReadOptions, Values
from denoisebench_plugins.support.formats.limits import (
    MAX_PARTS,
    MOST_CELLS,
    check_size,
    check_unpacked,
)
from denoisebench_plugins.support.formats.reading import HDF5
from denoisebench_plugins.support.formats.selection import Selection
from denoisebench_plugins.support.formats.stored import StoredArray

_CLASS = "MATLAB_class"
_NUMERIC_CLASSES = ("double", "single", "int", "uint", "logical")
_AXES = {"time": "T", "frame": "T", "channel": "C", **{axis.lower(): axis for axis in "TZYXC"}}
_SCALING = {"scale_factor": 1.0, "add_offset": 0.0}  # as the CF conventions name them
_FILL_VALUES = ("_FillValue", "missing_value")


@dataclass(frozen=True)
class _Oriented:
    """A data set with the axes that its author saw: MATLAB stores them in reverse."""

    dataset: h5py.Dataset

    def __getitem__(self, index: Index) -> Samples:
        if _CLASS not in self.dataset.attrs:
            return np.asarray(self.dataset[index])
        samples = np.asarray(self.dataset[index[::-1]]).T
        return samples.astype(bool) if _text(self.dataset, _CLASS) == "logical" else samples

    def __setitem__(self, index: Index, samples: Samples) -> None:
        if _CLASS in self.dataset.attrs:
            index, samples = index[::-1], samples.T.astype(self.dataset.dtype)
        self.dataset[index] = samples


def read(path: Path, options: ReadOptions) -> DataFile:
    """Read the numeric data sets of a file. Links to other files are not followed."""
    with h5py.File(path) as file:
        places = _places(file)
        arrays = [_array(path, name, file[place]) for name, place in places.items()]
    selection = Selection(arrays, options)

    def save(new: Values, target: Path, as_float: bool) -> list[str]:
        shutil.copyfile(path, target)
        with h5py.File(target, "r+") as file:
            for array in selection.arrays:
                dataset = file[places[array.name]]
                if as_float and dataset.dtype.kind != "f":
                    dataset = _as_float(dataset)
                selection.fill(array, _Oriented(dataset), new)
        return []

    suffixes = [".mat"] if path.suffix.lower() == ".mat" else HDF5
    return DataFile(
        selection.contents, save, suffixes, suffixes, selection.notes, default_depth="kept"
    )


def _places(file: h5py.File) -> dict[str, str]:
    """Where each array of numbers is, by the name that its author knows it by."""
    places: dict[str, str] = {}

    def visit(place: str, node: h5py.HLObject) -> None:
        if not isinstance(node, h5py.Dataset) or place.startswith("#") or node.is_scale:
            return
        if h5py.check_ref_dtype(node.dtype) is h5py.Reference:
            places.update(_cells(place, node))
        elif _is_numeric(node) and "MATLAB_sparse" not in node.parent.attrs:
            places[place.replace("/", ".") if _CLASS in node.attrs else place] = place
        check_size(len(places), "arrays", MAX_PARTS)

    file.visititems(visit)
    return places


def _cells(place: str, references: h5py.Dataset) -> Iterator[tuple[str, str]]:
    """The name and place of each array in a MATLAB cell, or in a field of an array of structs."""
    is_cell, name = _CLASS in references.attrs, place.replace("/", ".")
    if (is_cell or _CLASS in references.parent.attrs) and references.size <= MOST_CELLS:
        outer, _, field = name.rpartition(".")
        for at, reference in enumerate(np.ravel(references[()]), start=1):
            if reference and _is_numeric(cell := references.file[reference]):
                yield f"{name}{{{at}}}" if is_cell else f"{outer}({at}).{field}", cell.name


def _is_numeric(node: h5py.HLObject) -> bool:
    if not isinstance(node, h5py.Dataset) or node.dtype.kind not in "biufc" or (node.size or 0) < 2:
        return False
    if _CLASS not in node.attrs:
        return True
    return _text(node, _CLASS).startswith(_NUMERIC_CLASSES) and "MATLAB_empty" not in node.attrs


def _array(path: Path, name: str, dataset: h5py.Dataset) -> StoredArray:
    is_matlab = _CLASS in dataset.attrs
    slope, intercept = (float(np.ravel(dataset.attrs.get(*each))[0]) for each in _SCALING.items())
    fills = [np.ravel(dataset.attrs.get(each, [])) for each in _FILL_VALUES]
    return StoredArray(
        name,
        dataset.shape[::-1] if is_matlab else dataset.shape,
        np.dtype(bool) if _text(dataset, _CLASS) == "logical" else dataset.dtype,
        partial(_read_part, path, dataset.name),
        _axes(dataset),
        frames_last=is_matlab,
        coding=None if (slope, intercept) == (1, 0) else scaled(slope, intercept),
        fill_samples=[one for each in fills if each.dtype.kind in "iuf" for one in each],
    )


def _read_part(path: Path, place: str, index: Index) -> Samples:
    with h5py.File(path) as file:
        dataset = file[place]
        if dataset.is_virtual or dataset.external:
            # A copy would point to them too, so that writing to it would change the originals.
            raise InputError(f"the values of {place} lie in other files; name those instead")
        check_unpacked(prod(dataset.chunks or ()) * dataset.dtype.itemsize, path)
        return _Oriented(dataset)[index]


def _axes(dataset: h5py.Dataset) -> str | None:
    """The axes that its dimensions' labels name, or else an attribute such as `axes = "ZYX"`."""
    for labels in ([dimension.label for dimension in dataset.dims], _text(dataset, "axes")):
        axes = "".join(_AXES.get(label.lower(), "?") for label in labels)
        if len(set(axes) - {"?"}) == len(axes) == dataset.ndim:
            if {"Y", "X"} <= set(axes):
                is_colour = axes.endswith("YXC") and dataset.shape[-1] == 3
                return axes.replace("C", "S") if is_colour else axes
            if set(axes) == {"T", "C"}:
                return axes.replace("T", "N")
    return None


def _text(dataset: h5py.Dataset, attribute: str) -> str:
    value = dataset.attrs.get(attribute, "")
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def _as_float(old: h5py.Dataset) -> h5py.Dataset:
    """Put a data set of floats in the place of one of integers."""
    file, place, dtype = old.file, old.name, float_type(old.dtype)
    if place.startswith("/#") or h5py.h5o.get_info(old.id).rc > 1:
        raise InputError(f"{place} is referred to from elsewhere, so its type cannot change")
    new = file.create_dataset_like(None, old, dtype=dtype, scaleoffset=None)
    rows = max(2**22 * len(old) // old.size, 1)
    for start in range(0, len(old), rows):
        new[start : start + rows] = old[start : start + rows].astype(dtype)
    for name in old.attrs.keys() - {"DIMENSION_LIST", "MATLAB_int_decode"}:
        new.attrs.create(name, old.attrs[name], dtype=old.attrs.get_id(name).dtype)
    if _CLASS in old.attrs:
        new.attrs[_CLASS] = np.bytes_("single" if dtype.itemsize == 4 else "double")
    for before, after in zip(old.dims, new.dims, strict=True):
        for scale in before.values():
            before.detach_scale(scale)
            after.attach_scale(scale)
    del file[place]
    file[place] = new
    return new
