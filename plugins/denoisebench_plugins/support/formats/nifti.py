"""NIfTI volumes, plain or gzipped. Their axes stay in the file's order: x, y, z and time."""

import gzip
import shutil
from dataclasses import replace
from math import prod
from pathlib import Path
from typing import Any

import nibabel
import numpy as np
from nibabel.openers import ImageOpener

from denoisebench import InputError
from denoisebench_plugins.support.formats.arrays import RawArray, float_type
from denoisebench_plugins.support.formats.axes import Index
from denoisebench_plugins.support.formats.codings import Samples, scaled
from denoisebench_plugins.support.formats.data_file import DataFile, ReadOptions, Values
from denoisebench_plugins.support.formats.reading import NIFTI
from denoisebench_plugins.support.formats.selection import Selection
from denoisebench_plugins.support.formats.stored import StoredArray


def read(path: Path, options: ReadOptions) -> DataFile:
    """Read a volume, or one for each time, in the units that the file's scaling gives."""
    image: Any = nibabel.load(path)
    if not isinstance(image, nibabel.Nifti1Image):
        raise InputError("it holds surfaces or a matrix, not a volume")
    proxy: Any = image.dataobj
    shape, dtype = proxy.shape, proxy.dtype
    slope, intercept = float(proxy.slope), float(proxy.inter)
    # Left open, a gzipped file is not unpacked from its start again for each volume.
    unscaled = type(proxy)(
        path, (shape, dtype, proxy.offset), mmap=False, keep_file_open=path.suffix.lower() == ".gz"
    )

    def read_part(index: Index) -> Samples:
        return np.asarray(unscaled[index])

    array = StoredArray(
        "the volume" if min((*shape, 1)[:3]) > 1 else "the image",
        shape,
        dtype,
        read_part,
        _axes(shape),
        coding=None if (slope, intercept) == (1, 0) else scaled(slope, intercept),
    )
    selection = Selection([array], options)
    _check_whole(path, proxy.offset + prod(shape) * dtype.itemsize)

    def save(new: Values, target: Path, as_float: bool) -> list[str]:
        plain = target.with_name(f"{target.name}.unpacked")
        with ImageOpener(str(path)) as source, plain.open("wb") as stream:
            shutil.copyfileobj(source, stream)
        raw, written = RawArray(plain, proxy.offset, shape, dtype, "F"), array
        if as_float and dtype.kind != "f":
            raw = _as_float(raw, image.header_class, slope, intercept)
            written = replace(array, dtype=raw.dtype, coding=None)
        selection.fill(written, raw, new)
        if target.suffix.lower() == ".gz":
            with raw.path.open("rb") as stream, gzip.open(target, "wb", compresslevel=1) as packed:
                shutil.copyfileobj(stream, packed)
            raw.path.unlink()
        else:
            raw.path.replace(target)
        return []

    return DataFile(selection.contents, save, NIFTI, NIFTI, selection.notes)


def _check_whole(path: Path, size: int) -> None:
    """Read past the last sample, since only there does gzip check its sum."""
    with ImageOpener(str(path)) as stream:
        stream.seek(size - 1)
        if not stream.read(2**24):  # Damage may also have made it longer.
            raise InputError("it is cut short")


def _axes(shape: tuple[int, ...]) -> str:
    """Any of the three axes of space may have one sample, and then the others make an image."""
    long = [at for at, side in enumerate(shape[:3]) if side > 1]
    letters = dict(zip(long, ["", "N", "YX", "YXZ"][len(long)], strict=True))
    if not long and len(shape) > 3:
        letters = {3: "N"}
    return "".join(letters.get(at, "C" if at > 3 else "T") for at in range(len(shape)))


def _as_float(raw: RawArray, header_class: Any, slope: float, intercept: float) -> RawArray:
    """Replace a file with one of floats, which need no scaling."""
    with raw.path.open("rb") as stream:
        start = stream.read(raw.offset)
    header = header_class(start[: header_class.sizeof_hdr], check=False)
    header.set_data_dtype(float_type(raw.dtype))
    header.set_slope_inter(1, 0)
    floats = replace(raw, path=raw.path.with_suffix(".float"), dtype=header.get_data_dtype())
    floats.path.write_bytes(header.binaryblock + start[header_class.sizeof_hdr :])
    raw.append_to(floats.path, floats.dtype, slope, intercept)
    raw.path.unlink()
    return floats
