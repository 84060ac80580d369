"""What filters with a limited reach share."""

import math
from collections.abc import Callable
from typing import Annotated

import numpy as np
from pydantic import AfterValidator, Field

from denoisebench import FloatArray
from denoisebench_plugins.support.spans import tiles_of

_BLOCK_SIDES = {1: 2**15, 2: 256, 3: 64}
"""By the number of axes. Small blocks stay in the CPU's cache, but more of each is halo."""


def _odd(side: int) -> int:
    if side % 2 == 0:
        raise ValueError(f"a window needs a middle, so its side must be odd, not {side}")
    return side


OddSide = Annotated[int, Field(ge=1, le=10_001), AfterValidator(_odd)]


def filter_in_blocks(
    apply: Callable[[FloatArray], FloatArray], y: FloatArray, *, reach: int, multiple: int
) -> FloatArray:
    """Filter one channel in bounded memory, as if at once and with its ends mirrored.

    Args:
        apply: The filter. It may spoil the `reach` samples at each end of each axis.
        y: A signal, a gray image or a volume.
        reach: How far the filter looks to each side.
        multiple: What each side of a block, and its offset, must be a multiple of.
    """

    def rounded_up(length: float) -> int:
        return math.ceil(length / multiple) * multiple

    halo, side = rounded_up(reach), rounded_up(max(_BLOCK_SIDES[y.ndim], 4 * reach))
    estimate = np.empty(y.shape)
    for tile in tiles_of(y.shape, side, halo=halo, multiple=multiple):
        indices = [
            _mirrored(np.arange(span.write.start - halo, span.write.stop + halo), length)
            for span, length in zip(tile, y.shape, strict=True)
        ]
        block = estimate[*(span.write for span in tile)]
        block[...] = apply(y[np.ix_(*indices)])[*(slice(halo, halo + size) for size in block.shape)]
    return estimate


def _mirrored(indices: np.ndarray, length: int) -> np.ndarray:
    folded = indices % (2 * length)
    return np.asarray(np.minimum(folded, 2 * length - 1 - folded))
