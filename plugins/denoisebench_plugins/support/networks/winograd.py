"""3×3 convolutions by Winograd's algorithm F(4×4, 3×3), with a quarter of the multiplications.

See Lavin and Gray, "Fast algorithms for convolutional neural networks", CVPR 2016. A 4×4 block of
the output needs a 6×6 block of the input. Once blocks and kernels are transformed, each of the 36
positions is a product of matrices over the channels. A few blocks at a time go through all three
steps, so they never leave the processor's cache.

A *canvas* is `(rows, columns, channels)`: whole blocks inside a border of one pixel.
"""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from denoisebench import kernel
from denoisebench_plugins.support.imaging.simd import (
    Vector,
    aligned_zeros,
    inlined,
    load,
    maximum,
    splat,
    store,
)

Floats: TypeAlias = NDArray[np.float32]

_BLOCK = 4
_LANES = 16
"""Channels are padded with zeros to a multiple of this."""
_TOGETHER = 6
"""Blocks whose sums are kept in registers. Those of AVX2 and of NEON hold no more."""
_BATCH = 4 * _TOGETHER
_KERNEL_TRANSFORM = (
    np.array([[6, 0, 0], [-4, -4, -4], [-4, 4, -4], [1, 2, 4], [1, -2, 4], [0, 0, 24]]) / 24
)


class Filters(NamedTuple):
    """A layer in the form that `convolve` takes."""

    weights: Floats
    """By position, group of output channels, input channel and lane."""
    bias: Floats


def filters_of(weights: Floats, bias: Floats) -> Filters:
    """From weights of shape `(out, in, 3, 3)`."""
    padding = [(0, -count % _LANES) for count in weights.shape[:2]]
    padded = np.pad(weights, [*padding, (0, 0), (0, 0)])
    grouped = padded.reshape(-1, _LANES, padded.shape[1], 9).transpose(3, 0, 2, 1)
    transformed = aligned_zeros(36, *grouped.shape[1:])
    transformed[...] = np.tensordot(np.kron(_KERNEL_TRANSFORM, _KERNEL_TRANSFORM), grouped, 1)
    return Filters(transformed, np.pad(bias, padding[0]).astype(np.float32))


def canvas(rows: int, columns: int, channels: int) -> Floats:
    """Zeros with room for this much."""
    sides = (side + -side % _BLOCK + 2 for side in (rows, columns))
    return aligned_zeros(*sides, channels + -channels % _LANES)


def convolve(
    given: Floats, filters: Filters, floor: float, made: Floats, part: int, parts: int
) -> None:
    """Fill one of `parts` equal shares of the canvas `made`, with nothing below `floor`."""
    blocks = (len(given) // _BLOCK) * (given.shape[1] // _BLOCK)
    # The spare lanes keep the positions from falling on the same sets of the cache.
    inputs, sums = (aligned_zeros(36, _BATCH * each.shape[2] + _LANES) for each in (given, made))
    share = blocks * part // parts, blocks * (part + 1) // parts
    _convolve(given, *filters, floor, made, *share, inputs, sums, aligned_zeros(36, _LANES))


@kernel
def _convolve(
    given: Floats,
    weights: Floats,
    bias: Floats,
    floor: float,
    made: Floats,
    start: int,
    stop: int,
    inputs: Floats,
    sums: Floats,
    spare: Floats,
) -> None:
    width, depth, outputs = given.shape[1], given.shape[2], made.shape[2]
    for first in range(start, stop, _BATCH):
        count = min(_BATCH, stop - first)
        for block in range(count):
            corner = _corner(first + block, width) * depth
            for lane in range(0, depth, _LANES):
                _transform(given, corner + lane, inputs, block * depth + lane, spare)
        for position in range(36):
            for lane in range(0, outputs, _LANES):
                for block in range(0, count, _TOGETHER):
                    _multiply(inputs, weights, sums, position, block, lane)
        for block in range(count):
            corner = (_corner(first + block, width) + width + 1) * outputs
            for lane in range(0, outputs, _LANES):
                offset = load(bias, lane, _LANES)
                _restore(sums, block * outputs + lane, offset, floor, made, corner + lane, spare)


@inlined
def _corner(block: int, width: int) -> int:
    """The number of a block's first input pixel."""
    row, column = divmod(block, width // _BLOCK)
    return _BLOCK * (row * width + column)


@inlined
def _transform(given: Floats, start: int, inputs: Floats, place: int, spare: Floats) -> None:
    """A block of the canvas, down and then across, into a `place` at each of the 36 positions."""
    width, depth, step = given.shape[1], given.shape[2], inputs.shape[1]
    for j in range(6):
        for i, value in enumerate(_forward(given, start + j * depth, width * depth)):
            store(spare, (6 * i + j) * _LANES, value)
    for i in range(6):
        for j, value in enumerate(_forward(spare, 6 * i * _LANES, _LANES)):
            store(inputs, (6 * i + j) * step + place, value)


@inlined
def _multiply(
    inputs: Floats, weights: Floats, sums: Floats, position: int, block: int, lane: int
) -> None:
    """At one position, a group of output channels for six blocks."""
    depth, outputs = weights.shape[2], weights.shape[1] * _LANES
    a = b = c = d = e = f = splat(0, _LANES)
    for channel in range(depth):
        weight = load(weights, (position * outputs + lane) * depth + channel * _LANES, _LANES)
        at = block * depth + channel
        # An unsigned index spares Numba's test for a negative one.
        a += weight * inputs[position, np.uintp(at)]
        b += weight * inputs[position, np.uintp(at + depth)]
        c += weight * inputs[position, np.uintp(at + 2 * depth)]
        d += weight * inputs[position, np.uintp(at + 3 * depth)]
        e += weight * inputs[position, np.uintp(at + 4 * depth)]
        f += weight * inputs[position, np.uintp(at + 5 * depth)]
    for n, value in enumerate((a, b, c, d, e, f)):
        store(sums, position * sums.shape[1] + (block + n) * outputs + lane, value)


@inlined
def _restore(
    sums: Floats, place: int, bias: Vector, floor: float, made: Floats, start: int, spare: Floats
) -> None:
    """The way back from the 36 positions to a block of the canvas."""
    width, depth, step = made.shape[1], made.shape[2], sums.shape[1]
    for j in range(6):
        for i, value in enumerate(_backward(sums, j * step + place, 6 * step)):
            store(spare, (6 * i + j) * _LANES, value)
    for i in range(_BLOCK):
        for j, value in enumerate(_backward(spare, 6 * i * _LANES, _LANES)):
            store(made, start + (i * width + j) * depth, maximum(value + bias, floor))


@inlined
def _forward(array: Floats, start: int, step: int) -> tuple[Vector, ...]:
    a, b, c, d, e, f = _six(array, start, step)
    p, q, r, s = e - 4 * c, d - 4 * b, e - c, 2 * (d - b)
    return 4 * a - 5 * c + e, p + q, p - q, r + s, r - s, 4 * b - 5 * d + f


@inlined
def _backward(array: Floats, start: int, step: int) -> tuple[Vector, ...]:
    a, b, c, d, e, f = _six(array, start, step)
    p, q, r, s = b + c, b - c, d + e, d - e
    return a + p + r, q + 2 * s, p + 4 * r, q + 8 * s + f


@inlined
def _six(array: Floats, start: int, step: int) -> tuple[Vector, ...]:
    return (
        load(array, start, _LANES),
        load(array, start + step, _LANES),
        load(array, start + 2 * step, _LANES),
        load(array, start + 3 * step, _LANES),
        load(array, start + 4 * step, _LANES),
        load(array, start + 5 * step, _LANES),
    )
