"""NumPy's NPY and NPZ files, and MATLAB's MAT files."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import numpy as np
from numpy.typing import NDArray

from denoisebench import FloatArray, InputError
from denoisebench_plugins.support.formats.document import (
    MAX_LENGTH,
    DataFile,
    NoData,
    Options,
    cast,
    check_size,
    pick,
)

_MAX_BYTES = MAX_LENGTH * 3 * 8


def read(path: Path, options: Options) -> DataFile:
    """Read the arrays of an NPY, NPZ or MAT file."""
    suffix = path.suffix.lower()
    stored = {".npy": _load_npy, ".npz": _load_npz, ".mat": _load_mat}[suffix](path)
    # Beside their data, archives hold labels and single numbers such as a sampling rate.
    names = [
        name
        for name, array in stored.items()
        if suffix == ".npy" or (array.dtype.kind in "biufc" and array.size > 1)
    ]
    if not names:
        raise NoData("it holds no array of numbers")
    names = [names[at] for at in pick(names, options, noun="array")]
    parts = {name: _as_part(name, stored[name]) for name in names}

    def write(new: Mapping[str, FloatArray], target: Path) -> None:
        changed = {
            name: cast(values, stored[name].dtype).reshape(stored[name].shape)
            for name, values in new.items()
        }
        save(stored | changed, target)

    types = {stored[name].dtype.name for name in names}
    is_image = all(values.ndim > 1 for values in parts.values())
    peak = {"uint8": 255, "uint16": 65535}.get(types.pop()) if len(types) == 1 else None
    return DataFile(parts, write, [suffix], (0, peak) if is_image and peak else None)


def save(arrays: Mapping[str, Any], path: Path) -> None:
    """Write named arrays to an NPZ or MAT file, or the first of them to an NPY file."""
    if path.suffix.lower() == ".mat":
        from scipy.io import savemat

        savemat(str(path), dict(arrays), appendmat=False, oned_as="column")
        return
    with path.open("wb") as stream:  # given a name that ends in .NPY, NumPy would add .npy
        if path.suffix.lower() == ".npz":
            np.savez(stream, **arrays)
        else:
            np.save(stream, next(iter(arrays.values())))


def _load_npy(path: Path) -> dict[str, NDArray[Any]]:
    mapped = np.lib.format.open_memmap(path, mode="r")
    _check_bytes(mapped.nbytes)
    return {"the array": np.array(mapped)}


def _load_npz(path: Path) -> dict[str, NDArray[Any]]:
    with ZipFile(path) as archive:
        _check_bytes(sum(member.file_size for member in archive.infolist()))
    with np.load(path, allow_pickle=False) as arrays:
        return dict(arrays)


def _load_mat(path: Path) -> dict[str, NDArray[Any]]:
    from scipy.io import loadmat, whosmat

    try:
        _check_bytes(sum(8 * int(np.prod(shape)) for _, shape, _ in whosmat(path)))
    except NotImplementedError:
        raise InputError("MAT files of version 7.3 are not read; save it with -v7") from None
    return {name: array for name, array in loadmat(path).items() if isinstance(array, np.ndarray)}


def _check_bytes(count: int) -> None:
    if count > _MAX_BYTES:
        raise InputError(f"its {count:,} bytes of arrays are past the limit of {_MAX_BYTES:,}")


def _as_part(name: str, array: NDArray[Any]) -> FloatArray:
    if array.dtype.kind not in "biuf":
        raise InputError(f"{name} holds {array.dtype}, not real numbers")
    values = np.atleast_1d(array.squeeze())
    if values.shape[2:] not in ((), (3,)):
        raise InputError(f"{name} has the shape {array.shape}, not (n,), (h, w) or (h, w, 3)")
    check_size(int(np.prod(values.shape[:2])), "samples")
    return values.astype(np.float64)
