"""TIFF files: single pictures, and stacks by ImageJ, OME or anything that writes page by page."""

import logging
import shutil
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Literal

import numpy as np
from tifffile import RESUNIT, TiffFile
from tifffile import TIFF as TIFF_TAGS

from denoisebench_plugins.support.formats.axes import Index
from denoisebench_plugins.support.formats.codings import Samples, upright
from denoisebench_plugins.support.formats.data_file import DataFile, ReadOptions, Values
from denoisebench_plugins.support.formats.pictures import TIFF, Picture
from denoisebench_plugins.support.formats.selection import Selection
from denoisebench_plugins.support.formats.stored import StoredArray
from denoisebench_plugins.support.formats.tiff.floats import copy_as_floats, lost_by_floats
from denoisebench_plugins.support.formats.tiff.pages import Planes, tag_codes
from denoisebench_plugins.support.formats.tiff.series import (
    alpha_of,
    array_of,
    regrouped,
    series_of,
    stored_colours,
)

_CARRIED_TAGS = tag_codes(
    "NewSubfileType Orientation XResolution YResolution ResolutionUnit Software InterColorProfile"
)
"""Those whose meaning goes with a picture into another format, or that it does not need."""

# It logs what it works around, such as planes in other files. Real faults are raised here.
logging.getLogger("tifffile").addHandler(logging.NullHandler())


def read(path: Path, options: ReadOptions) -> DataFile:
    """Read every frame and channel of a file, each when it is needed."""
    with _opened(path) as tiff:
        found = _arrays(series_of(tiff))
        selection = Selection([array for array, _ in found], options)
        series = [planes for _, planes in found]
        is_colour = any(stored_colours(each.page) > 1 for each in series)
        keeps_type = is_colour or bool(lost_by_floats(tiff, series))
        array, planes = found[0]
        is_one_plane = len(tiff.pages) == len(planes.planes) == planes.page.imagedepth == 1
        is_picture = is_one_plane and len(array.samples) == 1

    def save(new: Values, target: Path, as_float: bool) -> list[str]:
        lost = []
        with _opened(path) as source:
            if target.suffix.lower() not in TIFF:
                (values,) = new.values()
                lost = _lost_in_another_format(source)
                return lost + _picture(array, planes).save(values, target, as_float=False)
            if as_float and any(each.dtype.kind != "f" for each, _ in found):
                lost = copy_as_floats(source, target)
            else:
                shutil.copyfile(path, target)
        with _opened(target, "r+") as copy:
            for each, destination in _arrays(regrouped(copy, series)):
                selection.fill(each, destination, new)
                destination.flush()
            pages = [page.aspage() for page in copy.pages]
        if any(page.is_reduced or page.subifds for page in pages):
            lost.append("agreement with its smaller previews, which are as noisy as they were")
        return lost + selection.lost

    suffixes = _picture(array, planes, with_alpha=False).suffixes if is_picture else TIFF
    return DataFile(
        selection.contents,
        save,
        suffixes,
        TIFF,
        selection.notes,
        default_depth="kept" if keeps_type else "as needed",
    )


def _lost_in_another_format(tiff: TiffFile) -> list[str]:
    """The tags that neither describe the encoding nor go with the picture."""
    kept = (TIFF_TAGS.TAG_FILTERED - tag_codes("ExifTag GPSTag")) | _CARRIED_TAGS
    if tiff.is_shaped:  # Its description holds the shape.
        kept |= tag_codes("ImageDescription")
    return [tag.name for tag in tiff.pages.first.tags if tag.code not in kept]


def _opened(path: Path, mode: Literal["r", "r+"] = "r") -> TiffFile:
    """A file whose OME metadata may name others, which are never opened."""
    return TiffFile(path, mode=mode, _multifile=False, is_mmstack=False, is_ndtiff=False)


def _arrays(series: Sequence[tuple[Planes, str]]) -> list[tuple[StoredArray, Planes]]:
    names = [f"series {at + 1}" for at in range(len(series))] if len(series) > 1 else ["the image"]
    return [
        (array_of(name, planes, axes, partial(_read_part, planes)), planes)
        for name, (planes, axes) in zip(names, series, strict=True)
    ]


def _read_part(planes: Planes, index: Index) -> Samples:
    """The file is open only while it is read, since a folder may hold thousands."""
    file = planes.page.parent.filehandle
    file.open()
    try:
        return planes[index]
    finally:
        file.close()


def _picture(array: StoredArray, planes: Planes, *, with_alpha: bool = True) -> Picture:
    """A file's only picture. Without `with_alpha`, its alpha is not read, but only noted."""
    page, coding, alpha = planes.page, array.coding, None
    assert coding is not None
    assert array.axes is not None
    if (at := alpha_of(page)) is not None:
        index = tuple(
            at if axis == "S" else slice(None) if axis in "YX" else 0 for axis in array.axes
        )
        alpha = upright(array.read(index), array.orientation) if with_alpha else np.empty(0)
    has_size = page.resolutionunit != RESUNIT.NONE and "XResolution" in page.tags
    return Picture(
        colours=max(min(stored_colours(page), 3), coding.colours),
        white=int(coding.value_range[1]) if coding.value_range else None,
        alpha=alpha,
        profile=page.iccprofile if with_alpha and stored_colours(page) < 4 else None,
        dpi=page.get_resolution(RESUNIT.INCH) if has_size else None,
    )
