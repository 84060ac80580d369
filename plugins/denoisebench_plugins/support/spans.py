"""Cutting an array into tiles that overlap, for all that works on one part of it at a time."""

import math
from collections.abc import Sequence
from itertools import pairwise, product
from typing import NamedTuple


class Span(NamedTuple):
    """A tile's extent along one axis."""

    read: slice
    write: slice
    keep: slice
    """Where `write` lies within `read`."""


def tiles_of(
    shape: Sequence[int], side: int, *, halo: int, multiple: int = 1
) -> list[tuple[Span, ...]]:
    """Tiles that cover this shape, each as one of the `spans` of every axis."""
    return list(product(*(spans(length, side, halo, multiple) for length in shape)))


def spans(length: int, side: int, halo: int, multiple: int = 1) -> list[Span]:
    """Even parts of an axis, which write at most `side` samples and read `halo` more on each side.

    Each starts and stops on a `multiple`, which must divide `side` and `halo`. So the last may
    reach past the end.
    """
    units, count = math.ceil(length / multiple), math.ceil(length / side)
    parts = []
    for start, stop in pairwise(units * index // count * multiple for index in range(count + 1)):
        first = max(start - halo, 0)
        keep = slice(start - first, stop - first)
        parts.append(Span(slice(first, stop + halo), slice(start, stop), keep))
    return parts
