"""Keep the least of many non-negative numbers, in every lane of a vector at once.

A sorting network has no branches, so its lanes can work on unrelated lists. Non-negative floats
sort as their bits do, so it uses the faster integer instructions, and a number can carry a tag in
its lowest bits.
"""

from collections.abc import Iterator
from typing import Any

from llvmlite import ir
from numba import types

from denoisebench_plugins.support.imaging.simd import VectorType, address, as_vector, instruction

TAG_BITS = 12
TAG_MASK = (1 << TAG_BITS) - 1


@instruction
def tagged(_: Any, vector: Any, tag: Any) -> Any:
    """Replace the lowest `TAG_BITS` bits of each lane with the integer `tag`."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        integers = _integers(vector)
        number = builder.bitcast(values[1], ir.FloatType())
        tags = builder.bitcast(as_vector(context, builder, number, types.float32, vector), integers)
        high = builder.and_(builder.bitcast(values[0], integers), integers(~TAG_MASK))
        return builder.bitcast(builder.or_(high, tags), values[0].type)

    return vector(vector, types.int32), emit


@instruction
def keep_least(_: Any, least: Any, batch: Any, count: Any, lanes: Any) -> Any:
    """`least[:] = np.sort([*least, *batch], axis=0)[:count]`, for a `least` that is sorted.

    Both arrays have the constant shape `(count, lanes)`, and `count` is a power of two.
    """
    if not all(isinstance(size, types.IntegerLiteral) for size in (count, lanes)):
        return None
    size, kind = count.literal_value, VectorType(lanes.literal_value)

    def emit(context: Any, builder: Any, _: Any, values: Any) -> None:
        def row(array: Any, value: Any, index: int) -> Any:
            start = context.get_constant(types.intp, index * kind.lanes)
            pointer = address(context, builder, array, value, start, kind)
            return builder.bitcast(pointer, _integers(kind).as_pointer())

        def ordered(a: Any, b: Any) -> tuple[Any, Any]:
            less = builder.icmp_signed("<", a, b)
            return builder.select(less, a, b), builder.select(less, b, a)

        new = [builder.load(row(batch, values[1], index), align=4) for index in range(size)]
        for i, j in _sorting_network(0, size):
            new[i], new[j] = ordered(new[i], new[j])
        # The lesser of each pair from a rising and a falling list are the least of both lists.
        places = [row(least, values[0], index) for index in range(size)]
        kept = [ordered(builder.load(place, align=4), new.pop())[0] for place in places]
        for i, j in _bitonic_merge(0, size):
            kept[i], kept[j] = ordered(kept[i], kept[j])
        for vector, place in zip(kept, places, strict=True):
            builder.store(vector, place, align=4)

    return types.void(least, batch, count, lanes), emit


def _integers(kind: VectorType) -> Any:
    return ir.VectorType(ir.IntType(32), kind.lanes)


def _sorting_network(start: int, size: int) -> Iterator[tuple[int, int]]:
    """The comparisons of Batcher's odd-even merge sort."""
    if size > 1:
        yield from _sorting_network(start, size // 2)
        yield from _sorting_network(start + size // 2, size // 2)
        yield from _odd_even_merge(range(start, start + size))


def _odd_even_merge(places: range) -> Iterator[tuple[int, int]]:
    if len(places) == 2:
        yield places[0], places[1]
    else:
        yield from _odd_even_merge(places[::2])
        yield from _odd_even_merge(places[1::2])
        yield from zip(places[1:-1:2], places[2::2], strict=True)


def _bitonic_merge(start: int, size: int) -> Iterator[tuple[int, int]]:
    """The comparisons that sort a list which rises and then falls."""
    if half := size // 2:
        yield from ((i, i + half) for i in range(start, start + half))
        yield from _bitonic_merge(start, half)
        yield from _bitonic_merge(start + half, half)
