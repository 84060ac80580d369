"""Users' own clean images and signals."""

from operator import itemgetter
from pathlib import Path
from typing import Literal

from pydantic import NonNegativeInt

from denoisebench import Dataset
from denoisebench_plugins.support.datasets.cutting import Bounds, Columns, Cutter, Size, as_columns
from denoisebench_plugins.support.formats.document import FileLayout, Options
from denoisebench_plugins.support.formats.finding import find_files


def files(
    *,
    path: Path,
    layout: FileLayout | None = None,
    data_range: Bounds = None,
    gray: bool = False,
    crop: Size = None,
    window: Size = None,
    column: Columns = None,
    missing: Literal["refuse", "skip"] = "refuse",
    delimiter: str | None = None,
    decimal: Literal["point", "comma"] | None = None,
    header: NonNegativeInt | None = None,
    encoding: str = "utf-8",
) -> Dataset:
    """Your own clean signals, images or volumes, to which the suite adds noise.

    Images are PNG, TIFF, JPEG, WebP, BMP, PGM or PPM; signals are CSV, TSV, text, WAV or FLAC;
    volumes are NIfTI or TIFF; and NPY, NPZ, MAT and HDF5 files may hold any. An item is named by
    its path below `path`. Each frame and each channel is an item of its own.

    Args:
        path: A file, a folder with its subfolders, or a glob such as `scans/**/*.tif`.
        layout: What arrays hold, where a file does not say: a `signal` in each column or row, an
            `image`, a `stack` of frames, or a `volume`.
        data_range: `[low, high]`, the least and greatest possible value in the file's units, such
            as `[0, 4095]` for 12 bits in a 16-bit file. By default, the range of an image's depth,
            0 to 1 for a float image, and −1 to 1 for sound. Other signals need it for PSNR.
        gray: Convert colour to gray (BT.601).
        crop: Keep only this many central samples; a side, `[height, width]` or, for a volume,
            `[slices, height, width]`.
        window: Cut each file into items of this size, with no overlap, dropping what is left over.
        column: A table's column, a channel or an archive's array, by name or by number from 1;
            or a list of them. By default, a table's only column of numbers, and elsewhere all but
            axes, masks and settings.
        missing: Whether to `refuse` a signal with missing values, or `skip` them and close the gap.
        delimiter: The character between cells, or `tab` or `space`; by default, detected.
        decimal: The decimal mark, `point` or `comma`; by default, detected.
        header: The line that names the columns, or 0 for none; by default, detected.
        encoding: The encoding of text files.
    """
    options = Options(as_columns(column), missing, delimiter, decimal, header, encoding, layout)
    found = find_files(Path(path), options)
    groups = {name: (file,) for name, file in found.files.items()}
    cutter = Cutter(options, data_range, gray, crop, window)
    return cutter.dataset(groups, itemgetter(0), found.passed_over)
