"""The elements that a MAT file of version 5 to 7 is made of, by MathWorks' "MAT-File Format".

SciPy cannot write all that it reads: objects, functions and some classes are lost. So an array is
replaced where it lies, and every other byte is kept.
"""

import struct
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from math import prod
from typing import Any

import numpy as np

from denoisebench import InputError
from denoisebench_plugins.support.formats.codings import Samples
from denoisebench_plugins.support.formats.limits import MOST_CELLS, check_size

MAX_DEPTH = 32
"""How deeply structs and cells may be nested."""
MAX_ELEMENTS = 1_000_000
"""In all the structs and cells that are looked into."""

_MATRIX, _COMPRESSED = 14, 15
_CELL, _STRUCT = 1, 2
_COMPLEX, _LOGICAL = 0x800, 0x200
_CLASSES = dict(enumerate(["f8", "f4", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8"], start=6))
_DATA_TYPES = dict(zip(_CLASSES.values(), [9, 7, 1, 2, 3, 4, 5, 6, 12, 13], strict=True))


@dataclass(frozen=True, eq=False)
class Element:
    """A tag and its data."""

    kind: int
    data: memoryview
    whole: memoryview | bytes
    """As it is stored, with its tag and padding."""
    order: str
    """The file's byte order, as `struct` spells it."""

    @property
    def unpacked_size(self) -> int:
        """The bytes that it says it has, once unpacked."""
        if self.kind != _COMPRESSED:
            return len(self.whole)
        tag = zlib.decompressobj().decompress(self.data[:4096], 8)
        return 8 + int(struct.unpack(f"{self.order}II", tag)[1])

    def unpacked(self) -> "Element":
        """The matrix that a compressed element holds, or else itself."""
        if self.kind != _COMPRESSED:
            return self
        data = zlib.decompressobj().decompress(self.data, self.unpacked_size)
        return next(elements(memoryview(data), self.order))

    def repacked(self, matrix: bytes) -> bytes:
        """A matrix, compressed if this element is."""
        if self.kind != _COMPRESSED:
            return matrix
        packed = zlib.compress(matrix)
        return struct.pack(f"{self.order}II", _COMPRESSED, len(packed)) + packed


def elements(data: memoryview, order: str) -> Iterator[Element]:
    """The elements that follow one another in some bytes."""
    at = 0
    while at + 8 <= len(data):
        kind, size = struct.unpack_from(f"{order}II", data, at)
        start, end = at + 8, at + 8 + size + (0 if kind == _COMPRESSED else -size % 8)
        if kind >> 16:  # Up to four bytes share the tag with their count.
            kind, size, start, end = kind & 0xFFFF, kind >> 16, at + 4, at + 8
        if start + size > len(data):
            raise InputError("it is cut short")
        yield Element(kind, data[start : start + size], data[at:end], order)
        at = end


class Matrix:
    """A variable, a field of a struct or a cell: flags, dimensions, a name, and then its data."""

    def __init__(
        self, element: Element, tally: Iterator[int], name: str = "", depth: int = 0
    ) -> None:
        """`tally` counts up, and is shared by the matrices of a file."""
        if depth > MAX_DEPTH:
            raise InputError(f"its structs and cells nest past the limit of {MAX_DEPTH}")
        self.element, self._order, self._depth = element, element.order, depth
        self._tally = tally
        self._head = [*islice(elements(element.data, self._order), 3)]
        # An empty field has no data at all.
        self._flags = self._integers(self._head[0])[0] if self._head else 0
        self._class = self._flags & 0xFF
        is_known = self._class in (_CELL, _STRUCT, *_CLASSES)
        self.shape = self._integers(self._head[1]) if is_known else (0,)
        self.name = name or (bytes(self._head[2].data).decode() if is_known else "")

    @property
    def dtype(self) -> np.dtype[Any] | None:
        """The type of its class, if that is numeric, however its numbers are stored."""
        if self._class not in _CLASSES:
            return None
        if self._flags & (_COMPLEX | _LOGICAL):
            return np.dtype(complex if self._flags & _COMPLEX else bool)
        return np.dtype(_CLASSES[self._class])

    def numeric(self) -> Iterator["Matrix"]:
        """Itself, or the matrices within it, if they hold several numbers."""
        if self.dtype is not None and prod(self.shape) > 1 and self.name:
            yield self
        for child in self._children:
            yield from child.numeric()

    def with_arrays(self, new: Mapping[str, Samples]) -> bytes:
        """Its bytes, with these numeric matrices replaced."""
        if self.dtype is not None and self.name in new:
            body = self._with_samples(new[self.name])
        elif self._children:
            start = sum(len(each.whole) for each in self._parts[: -len(self._children)])
            children = (child.with_arrays(new) for child in self._children)
            body = b"".join([self.element.data[:start], *children])
        else:
            return bytes(self.element.whole)
        return self._tagged(_MATRIX, body)

    @cached_property
    def _parts(self) -> list[Element]:
        parts = []
        for part in elements(self.element.data, self._order):
            check_size(next(self._tally), "or more cells and fields", MAX_ELEMENTS)
            parts.append(part)
        return parts

    @cached_property
    def _children(self) -> list["Matrix"]:
        if prod(self.shape) > MOST_CELLS:
            return []
        if self._class == _CELL:
            cells = self._parts[3:]
            names = [f"{self.name}{{{at + 1}}}" for at in range(len(cells))]
        elif self._class == _STRUCT:
            (width,), text, cells = self._integers(self._parts[3]), self._parts[4], self._parts[5:]
            fields = [
                bytes(text.data[at : at + width]).partition(b"\0")[0].decode()
                for at in range(0, len(text.data), width or 1)
            ]
            number = "({})" if prod(self.shape) > 1 else ""
            names = [
                f"{self.name}{number.format(at // len(fields) + 1)}.{fields[at % len(fields)]}"
                for at in range(len(cells))
            ]
        else:
            return []
        return [
            Matrix(cell, self._tally, name, self._depth + 1)
            for cell, name in zip(cells, names, strict=True)
        ]

    def _with_samples(self, samples: Samples) -> bytes:
        code = "u1" if samples.dtype.kind == "b" else samples.dtype.str[1:]
        flags = self._flags
        if samples.dtype != self.dtype:
            classes = {code: number for number, code in _CLASSES.items()}
            flags = flags & ~(0xFF | _LOGICAL) | classes[code]
        head = self._tagged(self._head[0].kind, struct.pack(f"{self._order}II", flags, 0))
        data = self._tagged(_DATA_TYPES[code], samples.astype(self._order + code).tobytes("F"))
        return b"".join([head, self._head[1].whole, self._head[2].whole, data])

    def _tagged(self, kind: int, data: bytes) -> bytes:
        return struct.pack(f"{self._order}II", kind, len(data)) + data + bytes(-len(data) % 8)

    def _integers(self, element: Element) -> tuple[int, ...]:
        return tuple(np.frombuffer(element.data, f"{self._order}i4").tolist())
