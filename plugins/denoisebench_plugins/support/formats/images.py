"""Files that hold one picture, decoded by what they say they are and not by their extension."""

import io
import shutil
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from PIL import ExifTags, Image, ImageFile, UnidentifiedImageError

from denoisebench import InputError
from denoisebench_plugins.support.formats import chunks
from denoisebench_plugins.support.formats.codings import (
    Coding,
    Samples,
    indexed,
    inks,
    plain,
    upright,
)
from denoisebench_plugins.support.formats.data_file import DataFile, ReadOptions, Values
from denoisebench_plugins.support.formats.limits import MAX_LENGTH, check_size
from denoisebench_plugins.support.formats.pictures import JPEG_OPTIONS, TIFF, Picture
from denoisebench_plugins.support.formats.selection import Selection
from denoisebench_plugins.support.formats.stored import StoredArray

_NAME = "the image"
_TIFF_SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_FORMATS = ("PNG", "JPEG", "BMP", "PPM", "WEBP")
_NOT_METADATA = (
    *("jfif", "adobe", "progressi", "compression", "interlace", "transparency"),
    *("loop", "background", "timestamp", "duration", "dpi", "icc_profile"),
)
"""How the keys of Pillow's `info` begin that describe the encoding, or that a `Picture` carries."""


@dataclass(frozen=True)
class _Raster:
    image: Any
    """Pillow's image, for its metadata."""
    samples: Samples
    """Indices, or gray, RGB or CMYK followed by any alpha."""
    coding: Coding
    alpha: Samples | None
    orientation: int
    header: int
    """The length of a PGM or PPM file's header."""


def read(path: Path, options: ReadOptions) -> DataFile:
    """Read an image at its full depth."""
    with path.open("rb") as stream:
        if stream.read(4) in _TIFF_SIGNATURES:
            from denoisebench_plugins.support.formats import tiff

            return tiff.read(path, options)
    raster = _decode(path)
    image, samples, coding = raster.image, raster.samples, raster.coding
    count = _stored_colours(raster)
    array = StoredArray(
        _NAME,
        samples.shape,
        samples.dtype,
        samples.__getitem__,
        axes="YX" if samples.ndim == 2 else "YXS",
        coding=coding,
        samples=[slice(count) if count > 1 else 0],
        orientation=raster.orientation,
    )
    selection = Selection([array], options)
    picture = Picture(
        colours=max(min(count, 3), coding.colours),
        white=int(coding.value_range[1]) if coding.value_range else None,
        alpha=None if raster.alpha is None else upright(raster.alpha, raster.orientation),
        profile=None if image.mode == "CMYK" else image.info.get("icc_profile"),
        dpi=image.info.get("dpi"),
    )
    own = _own_suffixes(raster)

    def save(new: Values, target: Path, as_float: bool) -> list[str]:
        if as_float or target.suffix.lower() not in own:
            lost = [str(key) for key in image.info if not str(key).startswith(_NOT_METADATA)]
            lost += {"P": ["the palette"], "CMYK": ["the inks"]}.get(image.mode, [])
            return lost + picture.save(new[_NAME], target, as_float=as_float)
        if not selection.fill(array, changed := samples.copy(), new):
            shutil.copyfile(path, target)  # Encoding it again could only lose something.
            return []
        data, lost = _encode(changed, raster, path.read_bytes())
        target.write_bytes(data)
        return lost + selection.lost

    others = picture.suffixes if picture.white in (255, 65535) or not own else []
    suffixes = list(dict.fromkeys([*own, *others]))
    return DataFile(
        selection.contents,
        save,
        suffixes,
        TIFF,
        default_depth="kept" if picture.colours > 1 else "as needed",
    )


def _stored_colours(raster: _Raster) -> int:
    """How many of a pixel's samples make its colour."""
    if raster.image.mode == "CMYK":
        return 4
    return 3 if raster.samples.ndim == 3 and raster.samples.shape[2] >= 3 else 1


def _own_suffixes(raster: _Raster) -> list[str]:
    """The extensions of its format, unless Pillow cannot write this file's kind of it."""
    image = raster.image
    if image.format == "BMP" and raster.alpha is not None:
        return []
    if image.format == "PPM":
        return [] if image.mode == "1" else [".ppm" if image.mode == "RGB" else ".pgm"]
    return [".jpg", ".jpeg"] if image.format in ("JPEG", "MPO") else [f".{image.format.lower()}"]


def _decode(path: Path) -> _Raster:
    with warnings.catch_warnings(action="ignore"):  # of size, checked below, and of odd metadata
        try:
            with path.open("rb") as stream, Image.open(stream, formats=_FORMATS) as image:
                check_size(image.width * image.height, "pixels")
                if getattr(image, "is_animated", False) and image.format != "MPO":
                    raise InputError("it is an animation; save its frames as a TIFF stack")
                header = image.tile[0].offset if image.format == "PPM" else 0
                samples, coding, alpha = _samples(image, path)
                orientation = image.getexif().get(ExifTags.Base.Orientation, 1)
        except UnidentifiedImageError:
            raise InputError("it is not an image, or its header is damaged") from None
        except Image.DecompressionBombError:
            raise InputError(f"it is past the limit of {MAX_LENGTH:,} pixels") from None
    return _Raster(image, samples, coding, alpha, orientation, header)


def _samples(image: ImageFile.ImageFile, path: Path) -> tuple[Samples, Coding, Samples | None]:
    """An image's samples, their coding, and its alpha."""
    if image.mode == "P":
        samples = np.asarray(image)
        count = max(len(image.getpalette() or ()) // 3, int(samples.max()) + 1)
        entries = image.crop((0, 0, count, 1))  # one pixel for each, to see it as Pillow does
        entries.putdata(range(entries.width))
        palette = np.asarray(entries.convert("RGBA"))[0]
        alpha = palette[samples, 3] if image.has_transparency_data else None
        return samples, indexed(palette[:, :3], palette[:, 3]), alpha
    if image.mode == "CMYK":
        return np.asarray(image), inks(255), None
    if image.mode not in ("1", "L", "LA", "I", "I;16", "RGB", "RGBA"):
        raise InputError(f"images of mode {image.mode} are not read")
    if image.format == "PPM" and image.mode != "1":
        return *_levels(image), None
    with path.open("rb") as stream:
        is_8_bit = image.format != "PNG" or stream.read(25)[-1] == 8  # its place is fixed
    if is_8_bit:
        mode = "RGB" if image.mode.startswith("RGB") else "L"
        samples = np.asarray(image.convert(f"{mode}A" if image.has_transparency_data else mode))
    else:  # Pillow cuts 16-bit colour to 8 bits, and misses the transparency of other depths.
        import imagecodecs

        samples = imagecodecs.png_decode(path.read_bytes())
    alpha = samples[..., -1] if samples.shape[2:] in ((2,), (4,)) else None
    return samples, plain(np.iinfo(samples.dtype).max), alpha


def _levels(image: ImageFile.ImageFile) -> tuple[Samples, Coding]:
    """The levels of a PGM or PPM file, which Pillow stretches to fill 8 or 16 bits."""
    full, layout = 65535 if image.mode == "I" else 255, image.tile[0].args
    white = layout[-1] if isinstance(layout, tuple) else full
    if white > full:
        raise InputError("16-bit colour is read from PNG and TIFF files, but not from PPM")
    levels = np.rint(np.asarray(image) * (white / full)) if white != full else np.asarray(image)
    return levels.astype(np.min_scalar_type(full)), plain(white)


def _encode(samples: Samples, raster: _Raster, old: bytes) -> tuple[bytes, list[str]]:
    """The old file with new samples, and what could not be kept."""
    source = raster.image
    if source.format == "PPM":
        if old.startswith((b"P2", b"P3")):
            return old[: raster.header] + "\n".join([*map(str, samples.flat), ""]).encode(), []
        data = samples.astype(samples.dtype.newbyteorder(">")).tobytes()
        return old[: raster.header] + data + old[raster.header + len(data) :], []
    if samples.dtype == np.uint16:
        import imagecodecs

        return chunks.spliced_png(old, bytes(imagecodecs.png_encode(samples)))
    if source.mode in ("P", "CMYK"):
        image = Image.frombytes(source.mode, source.size, samples.tobytes())
        if source.mode == "P":
            image.putpalette(source.palette)
    else:
        image = Image.fromarray(samples)

    def encoded(form: str, **options: Any) -> bytes:
        image.save(stream := io.BytesIO(), form, **options)
        return stream.getvalue()

    if source.format == "PNG":
        return chunks.spliced_png(old, encoded("PNG"))
    kept = {key: source.info[key] for key in {"dpi", "exif", "xmp", "icc_profile"} & {*source.info}}
    if source.format == "BMP":
        return encoded("BMP", **kept), []
    if source.format == "WEBP":
        is_lossless = b"VP8L" in dict(chunks.riff_chunks(old))
        return encoded("WEBP", lossless=is_lossless, quality=95, exact=True, **kept), []
    has_more = "mp" in source.info or not old.rstrip(b"\0").endswith(b"\xff\xd9")
    lost = ["what follows its first picture"] if has_more else []
    return chunks.spliced_jpeg(source.applist, encoded("JPEG", **JPEG_OPTIONS)), lost
