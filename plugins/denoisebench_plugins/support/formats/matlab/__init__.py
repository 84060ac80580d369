"""MATLAB's MAT files. Those of version 7.3 are HDF5 files, and are read as such."""

import io
import struct
from functools import lru_cache, partial
from itertools import count, islice
from math import prod
from pathlib import Path

import numpy as np
from scipy.io import loadmat, savemat, whosmat
from scipy.io.matlab import matfile_version

from denoisebench import InputError
from denoisebench_plugins.support.formats.arrays import float_type
from denoisebench_plugins.support.formats.axes import Index
from denoisebench_plugins.support.formats.codings import Samples
from denoisebench_plugins.support.formats.data_file import DataFile, ReadOptions, Values
from denoisebench_plugins.support.formats.limits import MAX_PARTS, check_size, check_unpacked
from denoisebench_plugins.support.formats.matlab.elements import Matrix, elements
from denoisebench_plugins.support.formats.selection import Selection
from denoisebench_plugins.support.formats.stored import StoredArray

_HEADER = 128
_OBJECTS_AT = slice(116, 124)
"""In the header: the offset of the element that holds strings, dates, tables and other objects."""


def read(path: Path, options: ReadOptions) -> DataFile:
    """Read the numeric arrays of a MAT file, with those in its structs and cells."""
    version, _ = matfile_version(path, appendmat=False)
    if version == 2:
        from denoisebench_plugins.support.formats import hdf5

        return hdf5.read(path, options)
    check_unpacked(path.stat().st_size, path)
    return (_read_version_5 if version else _read_version_4)(path, options)


def _read_version_5(path: Path, options: ReadOptions) -> DataFile:
    data = memoryview(path.read_bytes())
    header = bytes(data[:_HEADER])
    order = "<" if header.endswith(b"IM") else ">"
    stored = list(islice(elements(data[_HEADER:], order), MAX_PARTS + 1))
    check_size(len(stored), "or more variables", MAX_PARTS)
    check_unpacked(sum(element.unpacked_size for element in stored), path)
    tally = count(1)
    variables = [Matrix(element.unpacked(), tally) for element in stored]
    numeric = [each for variable in variables for each in variable.numeric()]
    matrices = {each.name: each for each in numeric}

    @lru_cache(maxsize=1)
    def load(name: str) -> Samples:
        matrix = matrices[name]
        check_unpacked(prod(matrix.shape) * np.dtype(matrix.dtype).itemsize, path)
        loaded = loadmat(io.BytesIO(header + matrix.element.whole))  # type: ignore[arg-type]
        (array,) = (value for value in loaded.values() if isinstance(value, np.ndarray))
        return array.astype(matrix.dtype, copy=False)  # MATLAB stores whole doubles as integers.

    def read_part(name: str, index: Index) -> Samples:
        return load(name)[index]

    arrays = [
        StoredArray(
            name, each.shape, np.dtype(each.dtype), partial(read_part, name), frames_last=True
        )
        for name, each in matrices.items()
    ]
    selection = Selection(arrays, options)
    chosen = {array.name for array in selection.arrays}
    for each in numeric:
        if each.name in chosen and matrices[each.name] is not each:
            raise InputError(f"it has two arrays named {each.name}")

    def save(new: Values, target: Path, as_float: bool) -> list[str]:
        changed = {}
        for array in selection.arrays:
            samples = load(array.name).astype(float_type(array.dtype) if as_float else array.dtype)
            if selection.fill(array, samples, new) or samples.dtype != array.dtype:
                changed[array.name] = samples
        (objects_at,), offset = struct.unpack(f"{order}Q", header[_OBJECTS_AT]), _HEADER
        with target.open("wb") as stream:
            stream.write(header)
            for element, variable in zip(stored, variables, strict=True):
                if offset == objects_at:
                    moved_to = stream.tell()
                    stream.seek(_OBJECTS_AT.start)
                    stream.write(struct.pack(f"{order}Q", moved_to))
                    stream.seek(moved_to)
                if any(each.name in changed for each in variable.numeric()):
                    stream.write(element.repacked(variable.with_arrays(changed)))
                else:
                    stream.write(element.whole)
                offset += len(element.whole)
        return []

    return DataFile(
        selection.contents, save, [".mat"], [".mat"], selection.notes, default_depth="kept"
    )


def _read_version_4(path: Path, options: ReadOptions) -> DataFile:
    """It has only matrices and text, uncompressed, all of which SciPy writes again."""
    check_unpacked(
        sum(8 * prod(shape) for _, shape, kind in whosmat(path) if kind != "sparse"), path
    )
    variables = loadmat(path)
    arrays = []
    for name, value in variables.items():
        if isinstance(value, np.ndarray) and value.dtype.kind in "iufc" and value.size > 1:
            variables[name] = samples = value.astype(np.promote_types(value.dtype, float))
            arrays.append(StoredArray(name, samples.shape, samples.dtype, samples.__getitem__))
    selection = Selection(arrays, options)

    def save(new: Values, target: Path, _as_float: bool) -> list[str]:
        changed = {array.name: variables[array.name].copy() for array in selection.arrays}
        for array in selection.arrays:
            selection.fill(array, changed[array.name], new)
        savemat(str(target), variables | changed, appendmat=False, format="4")
        return []

    return DataFile(selection.contents, save, [".mat"], [".mat"], selection.notes)
