"""What the pages of a TIFF file hold: which belong together, their axes and their colours."""

from collections.abc import Callable, Sequence
from itertools import groupby, islice
from math import prod

import numpy as np
from tifffile import COMPRESSION, EXTRASAMPLE, PHOTOMETRIC, TiffFile, TiffPage

from denoisebench import InputError
from denoisebench_plugins.support.formats import codings
from denoisebench_plugins.support.formats.axes import Index
from denoisebench_plugins.support.formats.codings import Coding, Samples
from denoisebench_plugins.support.formats.limits import MAX_PARTS, check_size
from denoisebench_plugins.support.formats.stored import StoredArray
from denoisebench_plugins.support.formats.tiff.pages import Plane, Planes

_GRAYS = (PHOTOMETRIC.MINISBLACK, PHOTOMETRIC.MINISWHITE, PHOTOMETRIC.PALETTE)
_PILLOW_MODES = {PHOTOMETRIC.CIELAB: "LAB", PHOTOMETRIC.YCBCR: "YCbCr"}


def series_of(tiff: TiffFile) -> list[tuple[Planes, str]]:
    """Each array in a file, and its axes. Every page is in one, but for previews and masks.

    The axes are those of the file's ImageJ, OME or other metadata, if that accounts for all its
    pages. Otherwise, pages that are alike and follow one another are frames.
    """
    pages = [page.aspage() for page in islice(tiff.pages, MAX_PARTS + 1)]
    check_size(len(pages), "or more pages", MAX_PARTS)
    _check_ends(tiff)
    pages = [page for page in pages if not (page.is_reduced or page.is_mask)] or pages[:1]
    declared = _declared(tiff, {page.offset: page for page in pages})
    if any(len(planes.planes) > 1 for planes, _ in declared) or len(declared) == 1:
        return declared
    return [_frames([Plane(page) for page in alike]) for _, alike in groupby(pages, key=_kind)]


def regrouped(tiff: TiffFile, like: Sequence[Planes]) -> list[tuple[Planes, str]]:
    """The series of a copy, whose pages may have become alike where the original's were not."""
    if len(series := series_of(tiff)) == len(like):
        return series
    planes = (plane for each, _ in series for plane in each.planes)
    return [_frames([*islice(planes, len(each.planes))]) for each in like]


def _frames(planes: Sequence[Plane]) -> tuple[Planes, str]:
    first = planes[0].page
    return Planes(planes, (len(planes), *first.shape)), f"T{first.axes}"


def _check_ends(tiff: TiffFile) -> None:
    """tifffile stops with no error at a page that lies beyond the end of the file."""
    tiff.filehandle.seek(tiff.pages.next_page_offset or 0)
    following = tiff.filehandle.read(tiff.tiff.offsetsize)
    offset = int.from_bytes(following, "little" if tiff.byteorder == "<" else "big")
    if not tiff.pages or offset >= tiff.filehandle.size:
        raise InputError("it is cut short")


def _kind(page: TiffPage) -> object:
    coding = page.photometric, page.bitspersample, page.tags.valueof("Orientation", 1)
    palette = None if page.colormap is None else page.colormap.tobytes()
    return page.shape, page.axes, page.dtype, page.extrasamples, coding, palette


def _declared(tiff: TiffFile, pages: dict[int, TiffPage]) -> list[tuple[Planes, str]]:
    images = (tiff.imagej_metadata or {}).get("images", 1)
    check_size(images, "frames and channels", MAX_PARTS)
    # Past 4 GB, ImageJ lists only the first page. Cut short, that is all that tifffile sees.
    first = tiff.pages.first
    size = tiff.filehandle.size - first.dataoffsets[0]
    if len(pages) == 1 and 2 * first.nbytes <= size < images * first.nbytes:
        raise InputError(f"it is cut short: it should hold {images:,} images")
    declared, left = [], dict(pages)
    for series in tiff.series:
        if series.keyframe.offset not in pages:
            continue
        if series.is_truncated:
            count = prod(series.shape) // series.keyframe.size
            check_size(count, "frames and channels", MAX_PARTS)
            listed = left.pop(series.keyframe.offset)
            planes = [Plane(listed, number) for number in range(count)]
        elif all(page is not None and page.offset in left for page in series):
            planes = [Plane(left.pop(page.offset)) for page in series if page]
        else:  # Some of its planes are in other files.
            return []
        is_alike = len({_kind(plane.page) for plane in planes}) == 1
        if series.kind in ("generic", "uniform") or not is_alike:
            return []
        declared.append((Planes(planes, series.shape), _with_samples(series.axes, planes[0].page)))
    if images > max(sum(len(planes.planes) for planes, _ in declared), len(pages)):
        raise InputError(f"it is cut short: it should hold {images:,} images")
    return [] if left else declared


def _with_samples(axes: str, page: TiffPage) -> str:
    """The axes, or the page's own if they are not those of pictures with its colours."""
    if axes.count("Y") == axes.count("X") == 1 and ("S" in axes or page.photometric in _GRAYS):
        return axes
    return page.axes.rjust(len(axes), "T")[-len(axes) :]


def array_of(name: str, planes: Planes, axes: str, read: Callable[[Index], Samples]) -> StoredArray:
    """Describe a series. Samples beyond its colours are channels, unless they are alpha."""
    page = planes.page
    if page.dtype is None:
        raise InputError(f"samples of {page.bitspersample} bits are not read")
    colours = stored_colours(page)
    if page.photometric == PHOTOMETRIC.RGB and EXTRASAMPLE.UNSPECIFIED in page.extrasamples:
        colours = 1  # Several bands, of which a viewer shows the first three.
    extras = range(colours, planes.shape[axes.index("S")] if "S" in axes else 0)
    samples = [slice(colours) if colours > 1 else 0, *(at for at in extras if at != alpha_of(page))]
    return StoredArray(
        name,
        planes.shape,
        page.dtype,
        read,
        axes,
        coding=coding_of(page),
        samples=samples,
        orientation=int(page.tags.valueof("Orientation", 1)),
        fill_samples=_fill_samples(page),
    )


def _fill_samples(page: TiffPage) -> list[float]:
    """As GeoTIFF states one. `page.nodata` would be 0 where it is absent or out of range."""
    try:
        return [float(page.tags.valueof("GDAL_NODATA", ""))]
    except ValueError:
        return []


def stored_colours(page: TiffPage) -> int:
    """How many of a pixel's samples make its colour."""
    if page.photometric == PHOTOMETRIC.SEPARATED and page.samplesperpixel >= 4:
        return 4
    return 3 if page.photometric in (PHOTOMETRIC.RGB, *_PILLOW_MODES) else 1


def alpha_of(page: TiffPage) -> int | None:
    """Which of a pixel's samples is its opacity."""
    first = page.samplesperpixel - len(page.extrasamples)
    kinds = enumerate(page.extrasamples, start=first)
    return next((at for at, kind in kinds if kind != EXTRASAMPLE.UNSPECIFIED), None)


def coding_of(page: TiffPage) -> Coding:
    """How a page's samples stand for gray or RGB."""
    kind, is_unsigned = page.photometric, np.dtype(page.dtype).kind in "bu"
    white = 2**page.bitspersample - 1 if is_unsigned else None
    is_jpeg = page.compression in (COMPRESSION.JPEG, COMPRESSION.OJPEG)
    is_decoded = is_jpeg and kind == PHOTOMETRIC.YCBCR  # The codec gives RGB.
    # To ImageJ, a palette and an inverted scale are only ways to show the measured values.
    if kind in (PHOTOMETRIC.MINISBLACK, PHOTOMETRIC.RGB) or is_decoded or page.parent.is_imagej:
        return codings.plain(white)
    if kind == PHOTOMETRIC.MINISWHITE:
        return codings.scaled(-1, white, (0, white)) if white else codings.plain()
    if kind == PHOTOMETRIC.PALETTE and page.colormap is not None:
        if page.bitspersample > 8:
            return codings.plain(white)
        return codings.indexed(page.colormap.T >> (8 if page.colormap.max() > 255 else 0))
    if stored_colours(page) == 4 and white:
        return codings.inks(white)
    if kind in _PILLOW_MODES and white == 255:
        return codings.converted(_PILLOW_MODES[PHOTOMETRIC(kind)])
    name = getattr(kind, "name", kind)
    raise InputError(f"the colour space {name} is not read at {page.bitspersample} bits")
