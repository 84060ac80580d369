"""Choosing the reader for a file, and naming the file in whatever goes wrong."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path

import numpy as np

from denoisebench import FloatArray, InputError
from denoisebench_plugins.support.formats.data_file import DataFile, NoData, Part, ReadOptions

PICTURES = (".png", ".jpg", ".jpeg", ".bmp", ".pgm", ".ppm", ".webp")
"""The formats that hold one image to a file."""
IMAGES = (*PICTURES, ".tif", ".tiff")
TABLES = (".csv", ".tsv", ".txt", ".dat")
HDF5 = (".h5", ".hdf5", ".hdf", ".he5", ".nxs")
NIFTI = (".nii", ".nii.gz")
# A module is imported only when a file needs it, as each brings a library of its own.
READERS = {
    **dict.fromkeys(IMAGES, "images"),
    **dict.fromkeys(TABLES, "tables"),
    **dict.fromkeys((".npy", ".npz"), "arrays"),
    ".mat": "matlab",
    **dict.fromkeys(HDF5, "hdf5"),
    **dict.fromkeys(NIFTI, "nifti"),
    **dict.fromkeys((".wav", ".flac"), "audio"),
}


def suffix_of(path: Path) -> str:
    """A file's extension in lower case, such as `.png` or `.nii.gz`."""
    suffix = path.suffix.lower()
    return "".join(path.suffixes[-2:]).lower() if suffix == ".gz" else suffix


def read(path: Path, options: ReadOptions | None = None) -> DataFile:
    """Open a file. This, and loading a part, raise `InputError` with its name and the cause.

    Instruments give their text exports any extension, so an unknown one is tried as a table.
    """
    options, suffix = options or ReadOptions(), suffix_of(path)
    if not path.is_file():
        raise InputError(f"{path}: there is no such file")
    if path.stat().st_size == 0:
        raise InputError(f"{path}: the file is empty")
    reader = import_module(f"{__package__}.{READERS.get(suffix, 'tables')}")
    try:
        with _naming(path):
            # By its full path, since a denoiser may change the working folder between two frames.
            data_file: DataFile = reader.read(path.absolute(), options)
    except InputError:
        with path.open("rb") as stream:
            if suffix in READERS or stream.read(4096).count(0) < 8:
                raise
        expected = ", ".join(READERS)
        raise InputError(f"{path}: unknown type of file; expected text, or {expected}") from None
    contents = {
        name: replace(part, load=partial(_load, path, name, part, options))
        for name, part in data_file.contents.items()
    }
    return replace(data_file, contents=contents)


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except NoData as error:
        raise NoData(f"{path}: {error}") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except MemoryError:
        raise
    except Exception as error:  # decoders report a damaged file with every type of exception
        cause = " ".join(str(error).split())
        raise InputError(f"{path}: cannot be read, and may be cut short: {cause}") from error


def _load(path: Path, name: str, part: Part, options: ReadOptions) -> FloatArray:
    with _naming(path):
        values = part.load()
        measured = part.with_gaps(values)
        if not np.isfinite(measured).all():
            _check_gaps(measured, name, part, options)
    return measured if part.layout == "signal" else values


def _check_gaps(values: FloatArray, name: str, part: Part, options: ReadOptions) -> None:
    """Refuse infinite values, and missing ones unless the options allow for them."""
    missing, is_signal = np.isnan(values), part.layout == "signal"
    may_skip = options.missing == "skip" if is_signal else options.allows_holes
    if missing.all() and (is_signal or not may_skip):
        raise InputError(f"{name} has no values")
    bad = np.isinf(values) if may_skip else np.isinf(values) | missing
    if not bad.any():
        return
    index = np.unravel_index(bad.argmax(), bad.shape)
    axes = ("slice", "row", "column") if part.layout == "volume" else ("row", "column")
    place = ", ".join(f"{axis} {at + 1}" for axis, at in zip(axes, index, strict=False))
    if not missing[index]:
        raise InputError(f"found {values[index]} at {place} of {name}")
    what = "a fill value or NaN" if part.fill_values else "NaN"
    advice = "fill it in, or set the option missing to skip"
    if not is_signal:
        advice = "a missing pixel cannot be scored, so fill it in or cut it out"
    raise InputError(f"found {what} at {place} of {name}; {advice}")
