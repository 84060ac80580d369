"""The pages of a TIFF file as one array, read and replaced a page at a time."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from math import prod
from typing import Any

import numpy as np
import tifffile
from tifffile import COMPRESSION, TiffFile, TiffPage

from denoisebench import InputError
from denoisebench_plugins.support.formats.axes import Index
from denoisebench_plugins.support.formats.codings import Samples
from denoisebench_plugins.support.formats.limits import MAX_LENGTH, check_size


def tag_codes(names: str) -> frozenset[int]:
    """The numbers of some tags, from tifffile's names for them with spaces between."""
    return frozenset(tifffile.TIFF.TAGS[name] for name in names.split())


@dataclass(frozen=True)
class Plane:
    """A page. In a stack that lists only its first page, the data of the others follow that."""

    page: TiffPage
    number: int = 0

    def read(self) -> Samples:
        page, file = self.page, self.page.parent.filehandle
        check_size(page.size, "samples in a page", 4 * MAX_LENGTH)
        check_size(prod(page.chunks), "samples in a tile", 4 * MAX_LENGTH)
        if max(np.add(page.dataoffsets, page.databytecounts)) + self._shift > file.size:
            raise InputError("it is cut short")
        if not self.number:
            return page.asarray(maxworkers=1)
        file.seek(page.dataoffsets[0] + self._shift)
        return file.read_array(self._stored_type, page.size).reshape(page.shape)

    def write(self, samples: Samples) -> None:
        """Replace its samples. Only the tags that say where and how they are packed change."""
        page, file = self.page, self.page.parent.filehandle
        if page.is_contiguous and page.fillorder == 1 and page.predictor == 1:
            file.seek(page.dataoffsets[0] + self._shift)
            file.write(samples.astype(self._stored_type).tobytes())
            return
        _make_encodable(page)
        try:
            offsets, segments = [], _encoded(samples, page)
        except (ValueError, RuntimeError) as error:
            raise InputError(f"its compression cannot be written: {error}; try --float") from None
        for segment, offset, room in zip(
            segments, page.dataoffsets, page.databytecounts, strict=True
        ):
            file.seek(offset)
            file.write(segment.ljust(room, b"\0") if len(segment) <= room else bytes(room))
            if len(segment) > room:
                offset = file.seek(0, io.SEEK_END)
                file.write(segment)
            offsets.append(offset)
        if max(offsets) >= 2**32 - 2**20 and not page.parent.is_bigtiff:
            raise InputError("the result would pass the 4 GB of a TIFF file; save it as BigTIFF")
        page.dataoffsets, page.databytecounts = tuple(offsets), tuple(map(len, segments))
        kind, width = "Tile" if page.is_tiled else "Strip", "Q" if page.parent.is_bigtiff else "I"
        page.tags[f"{kind}Offsets"].overwrite(page.dataoffsets, dtype=width)
        page.tags[f"{kind}ByteCounts"].overwrite(page.databytecounts, dtype=width)

    @property
    def _shift(self) -> int:
        return self.number * self.page.nbytes

    @property
    def _stored_type(self) -> np.dtype[Any]:
        return np.dtype(self.page.dtype).newbyteorder(self.page.parent.byteorder)


class Planes:
    """An array whose first axes count planes. Call `flush` after the last change."""

    def __init__(self, planes: Sequence[Plane], shape: tuple[int, ...]) -> None:
        self.planes, self.shape, self.page = planes, shape, planes[0].page
        self._outer = max(n for n in range(len(shape)) if prod(shape[:n]) == len(planes))
        self._numbers = np.arange(len(planes)).reshape(shape[: self._outer])
        self._held: tuple[int, Samples] | None = None
        self._is_changed = False

    def __getitem__(self, index: Index) -> Samples:
        numbers, inner = self._numbers[index[: self._outer]], index[self._outer :]
        cuts = [self._samples(int(number))[inner].copy() for number in np.ravel(numbers)]
        return np.reshape(cuts, np.shape(numbers) + cuts[0].shape)

    def __setitem__(self, index: Index, samples: Samples) -> None:
        numbers, inner = self._numbers[index[: self._outer]], index[self._outer :]
        for at, number in np.ndenumerate(numbers):
            self._samples(int(number))[inner] = samples[at]
            self._is_changed = True

    def flush(self) -> None:
        """Write the plane that is held, if it has changed."""
        if self._held and self._is_changed:
            number, samples = self._held
            self.planes[number].write(samples.reshape(self.page.shape))
        self._held, self._is_changed = None, False

    def _samples(self, number: int) -> Samples:
        if not self._held or self._held[0] != number:
            self.flush()
            self._held = number, self.planes[number].read().reshape(self.shape[self._outer :])
        return self._held[1]


def _make_encodable(page: TiffPage) -> None:
    """Change the tags of a page that is packed in a way that tifffile reads but cannot write."""
    is_whole_bytes = page.bitspersample == 8 * np.dtype(page.dtype).itemsize
    if not is_whole_bytes and page.compression != COMPRESSION.JPEG:
        page.compression, page.predictor = COMPRESSION.NONE, 1
    elif page.compression not in tifffile.TIFF.COMPRESSORS:
        page.compression = COMPRESSION.ADOBE_DEFLATE
    page.fillorder = 1
    wanted = {"Compression": page.compression, "Predictor": page.predictor, "FillOrder": 1}
    for tag, value in wanted.items():
        if page.tags.valueof(tag, value) != value:
            page.tags[tag].overwrite(value)


def _encoded(samples: Samples, page: TiffPage) -> list[bytes]:
    """The strips or tiles of a page, packed as it packs them."""
    is_jpeg = page.compression == COMPRESSION.JPEG
    is_colour = is_jpeg and page.samplesperpixel == 3
    arguments: dict[str, Any] = {"level": 95} if is_jpeg else {}
    if is_colour:
        arguments["outcolorspace"] = tifffile.PHOTOMETRIC(page.photometric).name
    tifffile.imwrite(
        stream := io.BytesIO(),
        samples,
        byteorder=page.parent.byteorder,
        photometric="rgb" if is_colour else "minisblack",
        planarconfig=page.planarconfig if page.samplesperpixel > 1 else None,
        volumetric=page.imagedepth > 1,
        tile=page.tile,
        rowsperstrip=page.rowsperstrip,
        bitspersample=page.bitspersample,
        compression=page.compression,
        compressionargs=arguments,
        predictor=page.predictor,
        subsampling=(page.subsampling or (1, 1)) if is_colour else None,
        metadata=None,
        maxworkers=1,
    )
    with TiffFile(io.BytesIO(data := stream.getvalue())) as encoded:
        first = encoded.pages.first
        places = zip(first.dataoffsets, first.databytecounts, strict=True)
        return [data[offset : offset + count] for offset, count in places]
