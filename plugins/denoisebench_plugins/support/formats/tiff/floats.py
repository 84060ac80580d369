"""Copying a TIFF file with its samples turned to floats."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import tifffile
from tifffile import PHOTOMETRIC, RESUNIT, TiffFile, TiffPage, TiffWriter

from denoisebench_plugins.support.formats.arrays import float_type
from denoisebench_plugins.support.formats.codings import Samples
from denoisebench_plugins.support.formats.tiff.pages import Plane, Planes, tag_codes
from denoisebench_plugins.support.formats.tiff.series import coding_of, series_of, stored_colours

_SAMPLE_TAGS = tag_codes(
    "MinSampleValue MaxSampleValue SMinSampleValue SMaxSampleValue ColorMap InkSet JPEGTables "
    "YCbCrSubSampling YCbCrPositioning ReferenceBlackWhite"
)
"""Those that are written in terms of the old samples."""
_POINTER_TAGS = tag_codes(
    "SubIFDs GlobalParametersIFD CZ_LSMINFO ExifTag GPSTag InteroperabilityTag"
)
"""Those that point to other places in the file."""
_ARGUMENT_TAGS = tag_codes(
    "NewSubfileType ImageDescription XResolution YResolution ResolutionUnit Software"
)
"""Those that `TiffWriter.write` takes as arguments of their own."""
_CLASSIC_BYTES = 2**32 - 2**25


def copy_as_floats(tiff: TiffFile, target: Path) -> list[str]:
    """Write every series uncompressed, as gray or RGB, and name what could not be kept."""
    series = [planes for planes, _ in series_of(tiff)]
    size = sum(len(each.planes) * _floats(each.planes[0]).nbytes for each in series)
    # ImageJ reads a stack of any size from its first page, if all the data follows that.
    is_big = not tiff.is_imagej and (tiff.is_bigtiff or size > _CLASSIC_BYTES)
    with TiffWriter(target, bigtiff=is_big, byteorder=tiff.byteorder) as writer:
        if tiff.is_imagej:
            (stack,) = series
            arguments = _arguments(stack.page, is_first=True)
            shape = (len(stack.planes), *_floats(stack.planes[0]).shape)
            frames = map(_floats, stack.planes)
            writer.write(frames, shape=shape, dtype=_type(stack.page), **arguments)
        else:
            for plane in (plane for each in series for plane in each.planes):
                writer.write(_floats(plane), **_arguments(plane.page, is_first=not plane.number))
    return lost_by_floats(tiff, series)


def lost_by_floats(tiff: TiffFile, series: Sequence[Planes]) -> list[str]:
    """What `copy_as_floats` cannot keep of a file."""
    pages = {plane.page.offset: plane.page for each in series for plane in each.planes}
    lost = {"the previews and masks"} if len(pages) < len(tiff.pages) else set()
    for page in pages.values():
        lost |= {page.tags[code].name for code in _POINTER_TAGS if code in page.tags}
        if page.photometric in (PHOTOMETRIC.PALETTE, PHOTOMETRIC.SEPARATED) and not tiff.is_imagej:
            lost.add("the palette" if page.colormap is not None else "the inks")
    return sorted(lost)


def _type(page: TiffPage) -> np.dtype[Any]:
    return np.dtype(np.float32) if page.parent.is_imagej else float_type(np.dtype(page.dtype))


def _floats(plane: Plane) -> Samples:
    """A plane's values, with its samples where they were."""
    page, samples, coding = plane.page, plane.read(), coding_of(plane.page)
    if "S" not in page.axes:
        return coding.decode(samples).astype(_type(page))
    axis, count = page.axes.index("S"), stored_colours(page)
    samples = np.moveaxis(samples, axis, -1)
    colours = coding.decode(samples[..., :count] if count > 1 else samples[..., 0])
    values = np.concatenate([colours.reshape(*samples.shape[:-1], -1), samples[..., count:]], -1)
    return np.ascontiguousarray(np.moveaxis(values, -1, axis), _type(page))


def _arguments(page: TiffPage, *, is_first: bool) -> dict[str, Any]:
    """What `TiffWriter.write` needs to give a new page the tags of an old one."""
    left_out = tifffile.TIFF.TAG_FILTERED | _SAMPLE_TAGS | _POINTER_TAGS | _ARGUMENT_TAGS
    if page.parent.is_imagej and page.colormap is not None:  # a look-up table, which floats keep
        left_out -= tag_codes("ColorMap")
    resolution = page.tags.valueof("XResolution"), page.tags.valueof("YResolution")
    usual_unit = None if resolution[0] is None else RESUNIT.INCH
    return {
        "photometric": _photometric(page),
        "planarconfig": page.planarconfig if page.samplesperpixel > 1 else None,
        "extrasamples": page.extrasamples or None,
        "volumetric": page.imagedepth > 1,
        "description": _description(page) if is_first else None,
        "resolution": None if None in resolution else resolution,
        "resolutionunit": page.tags.valueof("ResolutionUnit", usual_unit),
        "software": page.software.encode() or False,
        "metadata": None,
        "extratags": [tag.astuple() for tag in page.tags if tag.code not in left_out],
    }


def _photometric(page: TiffPage) -> str:
    """An inverted scale that was read as it is stored stays one."""
    coding = coding_of(page)
    if stored_colours(page) > 1 or coding.colours > 1:
        return "rgb"
    is_inverted = page.photometric == PHOTOMETRIC.MINISWHITE and not coding.decode(np.zeros(1))
    return "miniswhite" if is_inverted else "minisblack"


def _description(page: TiffPage) -> bytes | None:
    """The description, in which OME states the type of the samples once more."""
    text = page.description
    if page.is_ome:
        name = "float" if _type(page).itemsize == 4 else "double"
        text = re.sub(r'(\s(?:Pixel)?Type=)"(?:u?int\d+|bit)"', rf'\1"{name}"', text)
        text = re.sub(r'\sSignificantBits="\d+"', "", text)
    return re.sub(r',? ?"truncated": true', "", text).encode() or None
