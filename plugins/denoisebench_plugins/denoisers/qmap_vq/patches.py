"""An 8×8 patch as one vector of 64 lanes, row by row, for use in kernels."""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numpy.typing import NDArray

from denoisebench_plugins.support.imaging.simd import (
    Vector,
    VectorType,
    inlined,
    instruction,
    load,
    store,
    total,
)
from denoisebench_plugins.support.imaging.transforms import dct

SIDE = 8
AREA = SIDE * SIDE

_ROW, _PATCH = VectorType(SIDE), VectorType(AREA)
_LANES = np.arange(AREA).reshape(SIDE, SIDE)


def _shuffle(builder: Any, first: Any, second: Any, lanes: NDArray[np.integer]) -> Any:
    mask = ir.VectorType(ir.IntType(32), lanes.size)(lanes.ravel().tolist())
    return builder.shuffle_vector(first, second, mask)


@instruction
def _join(_: Any, rows: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        parts = [builder.extract_value(values[0], index) for index in range(SIDE)]
        while len(parts) > 1:
            both = np.arange(2 * parts[0].type.count)
            pairs = zip(parts[::2], parts[1::2], strict=True)
            parts = [_shuffle(builder, *pair, both) for pair in pairs]
        return parts[0]

    return _PATCH(rows), emit


@instruction
def _split(_: Any, patch: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        rows = [_shuffle(builder, values[0], values[0], lanes) for lanes in _LANES]
        return context.make_tuple(builder, signature.return_type, rows)

    return types.UniTuple(_ROW, SIDE)(patch), emit


def _permutation(lanes: NDArray[np.integer]) -> Callable[[Vector, int], Vector]:
    """Make `permute(patch, wanted)`, which has no branch to mispredict."""

    @instruction
    def permute(_: Any, patch: Any, wanted: Any) -> Any:
        def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
            moved = _shuffle(builder, values[0], values[0], lanes)
            return builder.select(values[1], moved, values[0])

        return patch(patch, types.boolean), emit

    return permute


_mirror = _permutation(_LANES[:, ::-1])
_flip = _permutation(_LANES[::-1])
_transpose = _permutation(_LANES.T)


@instruction
def rough_log2(_: Any, vector: Any) -> Any:
    """`log2` of positive lanes, exact at powers of two and linear between them."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        floats, integers = values[0].type, ir.VectorType(ir.IntType(32), vector.lanes)
        unbiased = builder.sub(builder.bitcast(values[0], integers), integers(127 << 23))
        return builder.fmul(builder.sitofp(unbiased, floats), floats(2.0**-23))

    return vector(vector), emit


@inlined
def load_patch(array: NDArray[np.float32], corner: int, width: int) -> Vector:
    """The patch whose first pixel has the flat index `corner`, in rows of `width` pixels."""
    return _join(
        (
            load(array, corner, SIDE),
            load(array, corner + width, SIDE),
            load(array, corner + 2 * width, SIDE),
            load(array, corner + 3 * width, SIDE),
            load(array, corner + 4 * width, SIDE),
            load(array, corner + 5 * width, SIDE),
            load(array, corner + 6 * width, SIDE),
            load(array, corner + 7 * width, SIDE),
        )
    )


@inlined
def add_patch(array: NDArray[np.float32], corner: int, width: int, patch: Vector) -> None:
    """Add a patch to a flattened plane of this width."""
    rows = _split(load_patch(array, corner, width) + patch)
    for row in range(SIDE):
        store(array, corner + row * width, rows[row])


@inlined
def centred(patch: Vector) -> Vector:
    """A patch less its mean."""
    return patch - total(patch) * np.float32(1 / AREA)


@inlined
def turn(patch: Vector, pose: int) -> Vector:
    """Apply one of the square's eight symmetries: bit 0 mirrors, 1 flips and 2 transposes."""
    return _transpose(_flip(_mirror(patch, pose & 1), pose & 2), pose & 4)


@inlined
def turn_back(patch: Vector, pose: int) -> Vector:
    """Undo the rotation and reflection of a pose."""
    return _mirror(_flip(_transpose(patch, pose & 4), pose & 2), pose & 1)


@inlined
def spectrum(patch: Vector) -> Vector:
    """The transpose of the patch's two-dimensional DCT."""
    return _join(dct(_split(_transpose(_join(dct(_split(patch))), True))))
