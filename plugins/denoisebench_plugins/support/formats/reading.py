"""Choosing the reader for a file, and naming the file in whatever goes wrong."""

from importlib import import_module
from pathlib import Path

import numpy as np

from denoisebench import FloatArray, InputError
from denoisebench_plugins.support.formats.document import DataFile, NoData, Options

IMAGES = (".png", ".tif", ".tiff", ".jpg", ".jpeg", ".bmp", ".pgm", ".ppm")
TABLES = (".csv", ".tsv", ".txt", ".dat")
# A module is imported only when a file needs it, as each brings a library of its own.
READERS = {
    **dict.fromkeys(IMAGES, "images"),
    **dict.fromkeys(TABLES, "tables"),
    **dict.fromkeys((".npy", ".npz", ".mat"), "arrays"),
    ".wav": "audio",
}


def read(path: Path, options: Options | None = None) -> DataFile:
    """Read a file, or raise `InputError` with its name and the cause."""
    options = options or Options()
    if not path.is_file():
        raise InputError(f"{path}: there is no such file")
    if path.suffix.lower() not in READERS:
        raise InputError(f"{path}: unknown type of file; expected one of {', '.join(READERS)}")
    if path.stat().st_size == 0:
        raise InputError(f"{path}: the file is empty")
    reader = import_module(f"{__package__}.{READERS[path.suffix.lower()]}")
    try:
        document: DataFile = reader.read(path, options)
        for name, values in document.parts.items():
            _check_values(values, name, options)
    except NoData as error:
        raise NoData(f"{path}: {error}") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except MemoryError:
        raise
    except Exception as error:  # decoders report a damaged file with every type of exception
        raise InputError(f"{path}: cannot be read, and may be cut short: {error}") from error
    return document


def _check_values(values: FloatArray, name: str, options: Options) -> None:
    missing = np.isnan(values)
    if missing.all():
        raise InputError(f"{name} has no values")
    bad = np.isinf(values)
    if values.ndim > 1 or options.missing == "refuse":
        bad |= missing
    if bad.any():
        index = np.unravel_index(bad.argmax(), bad.shape)
        place = ", ".join(
            f"{axis} {at + 1}" for axis, at in zip(("row", "column"), index, strict=False)
        )
        raise InputError(f"found {str(values[index]).replace('nan', 'NaN')} at {place} of {name}")
