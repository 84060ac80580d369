"""Users' own clean images and signals."""

from pathlib import Path

from denoisebench import Dataset
from denoisebench_plugins.support.datasets.cutting import Cutter
from denoisebench_plugins.support.datasets.file_options import FileOptions, with_file_options
from denoisebench_plugins.support.formats.finding import find_files


@with_file_options
def files(options: FileOptions, *, path: Path) -> Dataset:
    """Your own clean signals, images or volumes, to which the suite adds noise.

    Images are PNG, TIFF, JPEG, WebP, BMP, PGM or PPM; signals are CSV, TSV, text, WAV or FLAC;
    volumes are NIfTI or TIFF; and NPY, NPZ, MAT and HDF5 files may hold any. An item is named by
    its path below `path`. Each frame and each channel is an item of its own.

    Args:
        path: A file, a folder with its subfolders, or a glob such as `scans/**/*.tif`.
    """
    found = find_files(Path(path), options.reading)
    groups = {name: (file,) for name, file in found.files.items()}
    return Cutter(options).dataset(groups, lambda stack: stack[0], found.passed_over)
