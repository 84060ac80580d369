"""Saving one picture in a format other than the one that it came in."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from denoisebench import FloatArray
from denoisebench_plugins.support.formats.codings import Samples
from denoisebench_plugins.support.formats.rounding import cast

TIFF = (".tif", ".tiff")
JPEG_OPTIONS = {"quality": 95, "subsampling": 0}


@dataclass(frozen=True)
class Picture:
    """What goes with a picture's values into another format."""

    colours: int
    white: int | None
    alpha: Samples | None = None
    """Upright, and on the scale of the values."""
    profile: bytes | None = None
    dpi: tuple[float, float] | None = None

    @property
    def suffixes(self) -> list[str]:
        """The formats that hold its depth and its transparency."""
        if self.white not in (255, 65535):
            return [*TIFF]
        is_plain = self.alpha is None
        suffixes = [".png", *TIFF, *([".pgm"] if is_plain and self.colours == 1 else [])]
        if self.white == 255 and self.colours == 3:
            suffixes += [".webp", *([".ppm"] if is_plain else [])]
        return suffixes + ([".jpg", ".jpeg", ".bmp"] if self.white == 255 and is_plain else [])

    def save(self, values: FloatArray, target: Path, *, as_float: bool) -> list[str]:
        """Write it, and name what the format has no place for."""
        pixels = values if self.alpha is None else np.dstack([values, self.alpha])
        if as_float or not self.white:
            pixels = pixels.astype(np.float32)
        else:
            pixels = cast(pixels.clip(0, self.white), np.min_scalar_type(self.white))
        suffix = target.suffix.lower()
        kept = {"icc_profile": self.profile, "dpi": self.dpi}
        if suffix in TIFF:
            self._save_tiff(pixels, target)
            return []
        if pixels.dtype == np.uint16 and pixels.ndim == 3:  # which Pillow cannot hold
            import imagecodecs

            target.write_bytes(imagecodecs.png_encode(pixels))
            return [name for name, value in kept.items() if value]
        options: dict[str, Any] = {name: value for name, value in kept.items() if value}
        extra = {"lossless": True, "exact": True} if suffix == ".webp" else JPEG_OPTIONS
        Image.fromarray(pixels).save(target, **options, **extra)
        with Image.open(target) as saved:
            return [name for name in options if not saved.info.get(name)]

    def _save_tiff(self, pixels: Samples, target: Path) -> None:
        import tifffile

        is_packed = self.white in (1, 3, 15, 1023, 4095, 16383) and pixels.dtype.kind == "u"
        tifffile.imwrite(
            target,
            pixels,
            photometric="rgb" if self.colours == 3 else "minisblack",
            extrasamples=None if self.alpha is None else ["unassalpha"],
            bitspersample=self.white.bit_length() if self.white and is_packed else None,
            iccprofile=self.profile,
            resolution=self.dpi,
        )
