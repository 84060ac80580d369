"""NumPy's NPY and NPZ files."""

import shutil
from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass
from functools import lru_cache, partial
from math import prod
from pathlib import Path
from typing import Any, Literal
from zipfile import ZipFile

import numpy as np

from denoisebench_plugins.support.formats.axes import Index
from denoisebench_plugins.support.formats.codings import Samples
from denoisebench_plugins.support.formats.data_file import DataFile, ReadOptions, Values
from denoisebench_plugins.support.formats.limits import check_unpacked
from denoisebench_plugins.support.formats.selection import Selection
from denoisebench_plugins.support.formats.stored import StoredArray

_BLOCK = 2**23


@dataclass(frozen=True)
class RawArray:
    """Samples that lie end to end in a file.

    It is mapped afresh for each access, so that what has been read does not stay in memory.
    """

    path: Path
    offset: int
    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    order: Literal["C", "F"]

    def __getitem__(self, index: Index) -> Samples:
        return np.array(self._mapped("r")[index])

    def __setitem__(self, index: Index, samples: Samples) -> None:
        self._mapped("r+")[index] = samples

    def append_to(self, path: Path, dtype: np.dtype[Any], slope: float = 1, add: float = 0) -> None:
        """Write slope × sample + add at the end of another file, as another type."""
        with self.path.open("rb") as source, path.open("ab") as target:
            source.seek(self.offset)
            for left in range(prod(self.shape), 0, -_BLOCK):
                block = np.fromfile(source, self.dtype, min(left, _BLOCK)).astype(np.float64)
                target.write((slope * block + add).astype(dtype).data)

    def _mapped(self, mode: Literal["r", "r+"]) -> Samples:
        return np.memmap(self.path, self.dtype, mode, self.offset, self.shape, self.order)


def float_type(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """The smallest usual type of float that holds every value of a type."""
    return dtype if dtype.kind == "f" else np.promote_types(dtype, np.float32)


def read(path: Path, options: ReadOptions) -> DataFile:
    """Read the array of an NPY file, or those of an NPZ file."""
    return (_read_npz if path.suffix.lower() == ".npz" else _read_npy)(path, options)


def save(arrays: Mapping[str, Any], path: Path) -> None:
    """Write named arrays to a new MAT file, or the first of them to an NPY file."""
    if path.suffix == ".mat":
        from scipy.io import savemat

        savemat(str(path), dict(arrays), appendmat=False, oned_as="column")
    else:
        np.save(path, next(iter(arrays.values())))


def _raw_npy(path: Path) -> RawArray:
    mapped = np.lib.format.open_memmap(path, mode="r")
    order: Literal["C", "F"] = "C" if mapped.flags.c_contiguous else "F"
    return RawArray(path, mapped.offset, mapped.shape, mapped.dtype, order)


def _read_npy(path: Path, options: ReadOptions) -> DataFile:
    raw = _raw_npy(path)
    array = StoredArray("the array", raw.shape, raw.dtype, raw.__getitem__)
    selection = Selection([array], options)

    def save(new: Values, target: Path, as_float: bool) -> list[str]:
        if as_float and (dtype := float_type(raw.dtype)) != raw.dtype:
            header = {"descr": dtype.str, "fortran_order": raw.order == "F", "shape": raw.shape}
            with target.open("wb") as stream:
                np.lib.format.write_array_header_1_0(stream, header)
            raw.append_to(target, dtype)
        else:
            shutil.copyfile(path, target)
        selection.fill(array, _raw_npy(target), new)
        return []

    return DataFile(selection.contents, save, [".npy"], [".npy"], selection.notes)


def _read_npz(path: Path, options: ReadOptions) -> DataFile:
    @lru_cache(maxsize=1)
    def load(name: str) -> Samples:
        with ZipFile(path) as archive, archive.open(f"{name}.npy") as member:
            return np.asarray(np.lib.format.read_array(member))

    def read_part(name: str, index: Index) -> Samples:
        return load(name)[index]

    arrays = [
        StoredArray(name, shape, dtype, partial(read_part, name))
        for name, (shape, dtype) in _members(path).items()
        # Beside their data, archives hold labels and single numbers such as a sampling rate.
        if dtype.kind in "biufc" and prod(shape) > 1
    ]
    selection = Selection(arrays, options)

    def save(new: Values, target: Path, as_float: bool) -> list[str]:
        chosen = {f"{array.name}.npy": array for array in selection.arrays}
        with ZipFile(path) as old, ZipFile(target, "w") as archive:
            archive.comment = old.comment
            for info in old.infolist():
                with archive.open(copy(info), "w", force_zip64=True) as member:
                    if array := chosen.get(info.filename):
                        dtype = float_type(array.dtype) if as_float else array.dtype
                        selection.fill(array, samples := load(array.name).astype(dtype), new)
                        np.lib.format.write_array(member, samples)
                    else:
                        with old.open(info) as source:
                            shutil.copyfileobj(source, member)
        return []

    return DataFile(selection.contents, save, [".npz"], [".npz"], selection.notes)


def _members(path: Path) -> dict[str, tuple[tuple[int, ...], np.dtype[Any]]]:
    """The shape and type of each array in an NPZ file, none of which is unpacked."""
    members = {}
    with ZipFile(path) as archive:
        check_unpacked(sum(info.file_size for info in archive.infolist()), path)
        for name in (name for name in archive.namelist() if name.endswith(".npy")):
            with archive.open(name) as member:
                if np.lib.format.read_magic(member) == (1, 0):
                    shape, _, dtype = np.lib.format.read_array_header_1_0(member)
                else:
                    shape, _, dtype = np.lib.format.read_array_header_2_0(member)
            check_unpacked(prod(shape) * dtype.itemsize, path)
            members[name.removesuffix(".npy")] = shape, dtype
    return members
