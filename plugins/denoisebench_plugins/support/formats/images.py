"""Image files, decoded by what they say they are.

Pillow cannot hold colour at 16 bits, so tifffile and imagecodecs decode those formats that may.
"""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageFile, UnidentifiedImageError

from denoisebench import FloatArray, InputError
from denoisebench_plugins.support.formats.document import (
    MAX_LENGTH,
    DataFile,
    Options,
    cast,
    check_size,
)

_TIFF_SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_PILLOW_FORMATS = ("PNG", "JPEG", "BMP", "PPM", "TIFF")
_TIFF_SUFFIXES = (".tif", ".tiff")


@dataclass(frozen=True)
class _Raster:
    pixels: NDArray[Any]
    """Gray or RGB, then alpha if there is any."""
    peak: int | None
    orientation: int = 1
    profile: bytes | None = None
    maxval: int | None = None
    """The white of a PGM or PPM file, which Pillow has stretched to `peak`."""


def read(path: Path, options: Options) -> DataFile:
    """Read an image at its full depth."""
    with path.open("rb") as stream:
        is_tiff = stream.read(4) in _TIFF_SIGNATURES
    raster = _decode_tiff(path) if is_tiff else _decode(path)
    pixels = np.atleast_3d(_upright(raster.pixels, raster.orientation))
    if pixels.shape[2] > 4 or pixels.dtype.kind not in "biuf":
        raise InputError(f"expected gray or RGB, not {pixels.shape[2]} channels of {pixels.dtype}")
    colour = np.s_[..., :3] if pixels.shape[2] >= 3 else np.s_[..., 0]
    white = raster.maxval or raster.peak
    stretch = raster.peak / white if raster.peak and white else 1.0
    values = pixels[colour].astype(np.float64)

    def write(new: Mapping[str, FloatArray], target: Path) -> None:
        changed, image = pixels.copy(), new["the image"]
        changed[colour] = cast(image.clip(0, white) * stretch if white else image, pixels.dtype)
        _encode(changed[..., 0] if pixels.shape[2] == 1 else changed, raster, target)

    return DataFile(
        {"the image": values if stretch == 1 else np.rint(values / stretch)},
        write,
        _suffixes(pixels, raster.peak),
        (0, white) if white else None,
    )


def _decode(path: Path) -> _Raster:
    with warnings.catch_warnings(action="ignore"):  # of size, checked below, and of odd metadata
        try:
            # Given a path, Pillow maps a raw TIFF into memory and scrambles it if it is rotated.
            with path.open("rb") as stream, Image.open(stream, formats=_PILLOW_FORMATS) as image:
                check_size(image.width * image.height, "pixels")
                maxval = _maxval(image)
                pixels = _deep_pixels(image, path)
                if pixels is None:
                    pixels = _plain_pixels(image)
                orientation = image.getexif().get(ExifTags.Base.Orientation, 1)
                profile = image.info.get("icc_profile") if image.mode != "CMYK" else None
        except UnidentifiedImageError:
            raise InputError("it is not an image, or its header is damaged") from None
        except Image.DecompressionBombError:
            raise InputError(f"it is past the limit of {MAX_LENGTH:,} pixels") from None
    return _Raster(pixels, int(np.iinfo(pixels.dtype).max), orientation, profile, maxval)


def _maxval(image: ImageFile.ImageFile) -> int | None:
    """The greatest level that a PGM or PPM header allows, where Pillow will rescale the levels."""
    layout = image.tile[0].args if image.format == "PPM" else None
    maxval = layout[-1] if isinstance(layout, tuple) else None
    if maxval and maxval > 255 and image.mode == "RGB":
        raise InputError("16-bit colour is read from PNG and TIFF files, but not from PPM")
    return maxval


def _deep_pixels(image: ImageFile.ImageFile, path: Path) -> NDArray[Any] | None:
    """The pixels of a file that Pillow would cut to 8 bits; None for any other."""
    if image.format == "PNG":
        if getattr(image, "is_animated", False):
            raise InputError("it is an animation; save each frame as a file of its own")
        with path.open("rb") as stream:
            bit_depth = stream.read(25)[-1]  # its place in the header is fixed
        if bit_depth == 16:
            import imagecodecs

            return imagecodecs.png_decode(path.read_bytes())
    return None


def _plain_pixels(image: Image.Image) -> NDArray[Any]:
    if image.mode == "I":  # a PGM of over 8 bits, which Pillow has scaled to 16
        return np.asarray(image).astype(np.uint16)
    if image.mode not in ("1", "L", "LA", "P", "PA", "RGB", "RGBA", "CMYK", "YCbCr", "LAB"):
        raise InputError(f"images of mode {image.mode} are not read")
    alpha = "A" if image.has_transparency_data else ""
    if image.mode in ("1", "L", "LA"):
        return np.asarray(image.convert("L" + alpha))
    pixels = np.asarray(image.convert("RGB" + alpha))
    is_gray_palette = image.mode in ("P", "PA") and (pixels[..., :2] == pixels[..., 1:3]).all()
    return pixels[..., 2:] if is_gray_palette else pixels


def _decode_tiff(path: Path) -> _Raster:
    from tifffile import PHOTOMETRIC, TiffFile

    with TiffFile(path) as tiff:
        page = tiff.pages.first
        check_size(page.imagelength * page.imagewidth, "pixels")
        if tiff.series[0].size > page.size or page.imagedepth > 1:
            raise InputError("it is a stack of images; save each as a file of its own")
        if max(np.add(page.dataoffsets, page.databytecounts)) > tiff.filehandle.size:
            raise InputError("it is cut short")
        is_gray = page.photometric in (PHOTOMETRIC.MINISBLACK, PHOTOMETRIC.MINISWHITE)
        if not is_gray and page.photometric != PHOTOMETRIC.RGB:
            return _decode(path)  # Pillow converts palettes and other colour spaces
        if page.samplesperpixel > 4:
            raise InputError(f"expected gray or RGB, not {page.samplesperpixel} channels")
        pixels = page.asarray()
        if page.axes.startswith("S"):
            pixels = np.moveaxis(pixels, 0, -1)
        peak = 2**page.bitspersample - 1 if pixels.dtype.kind in "bu" else None
        if page.photometric == PHOTOMETRIC.MINISWHITE:
            gray = np.atleast_3d(pixels)[..., 0]
            gray[:] = (peak or 1) - gray
        return _Raster(pixels, peak, int(page.tags.valueof("Orientation", 1)), page.iccprofile)


def _upright(pixels: NDArray[Any], orientation: int) -> NDArray[Any]:
    """Apply an EXIF orientation, from 1 to 8."""
    if orientation in (5, 6, 7, 8):
        pixels = pixels.swapaxes(0, 1)
    if orientation in (3, 4, 7, 8):
        pixels = pixels[::-1]
    return pixels[:, ::-1] if orientation in (2, 3, 6, 7) else pixels


def _suffixes(pixels: NDArray[Any], peak: int | None) -> tuple[str, ...]:
    channels = pixels.shape[2]
    if peak not in (255, 65535):
        return _TIFF_SUFFIXES
    suffixes = (".png", *_TIFF_SUFFIXES, *([".pgm"] if channels == 1 else []))
    if peak == 65535 or channels in (2, 4):
        return suffixes
    return (*suffixes, ".jpg", ".jpeg", ".bmp", *([".ppm"] if channels == 3 else []))


def _encode(pixels: NDArray[Any], raster: _Raster, target: Path) -> None:
    channels = np.atleast_3d(pixels).shape[2]
    if target.suffix.lower() in _TIFF_SUFFIXES:
        import tifffile

        tifffile.imwrite(
            target,
            pixels,
            photometric="rgb" if channels >= 3 else "minisblack",
            extrasamples=["unassalpha"] if channels in (2, 4) else None,
            bitspersample=raster.peak.bit_length() if raster.peak else None,
            iccprofile=raster.profile,
        )
    elif pixels.dtype == np.uint16 and channels > 1:
        import imagecodecs

        target.write_bytes(imagecodecs.png_encode(pixels))
    else:
        Image.fromarray(pixels).save(target, quality=95, subsampling=0, icc_profile=raster.profile)
