"""Vectors of float32 for Numba kernels.

LLVM maps a vector of any width onto the registers that the CPU has, so a kernel written with these
is portable, and does not depend on the auto-vectoriser. Vectors take `+ - * /` and `>`
(which gives 0 or 1) lane by lane, and a number on either side stands for all lanes.

`load` and `store` address a C-contiguous array as if it were flat. Like indexing in Numba, they
check bounds only under `NUMBA_BOUNDSCHECK=1`.
"""

import math
import operator
from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar, cast

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import (
    intrinsic,
    lower_builtin,
    models,
    register_jitable,
    register_model,
    type_callable,
)
from numpy.typing import NDArray

Vector: TypeAlias = Any
"""A vector, as a kernel sees it. It has no counterpart in Python."""

_Function = TypeVar("_Function", bound=Callable[..., Any])
_FLAGS = ("contract", "nsz", "arcp")
_CACHE_LINE = 64


def inlined(function: _Function) -> _Function:
    """Let kernels call a plain function, at no cost. It cannot allocate arrays."""
    return cast(_Function, register_jitable(forceinline=True, _nrt=False)(function))


def instruction(define: Callable[..., Any]) -> Callable[..., Any]:
    """`numba.extending.intrinsic`: `define` maps argument types to a signature and an emitter."""
    return cast(Callable[..., Any], intrinsic(prefer_literal=True)(define))


def aligned_zeros(*shape: int) -> NDArray[np.float32]:
    """Zeros that start on a cache line, so that no vector straddles two without need."""
    size = math.prod(shape)
    spare = np.zeros(size + _CACHE_LINE // 4, np.float32)
    start = -spare.ctypes.data % _CACHE_LINE // 4
    return spare[start : start + size].reshape(shape)


class VectorType(types.Type):  # type: ignore[misc]
    """Numba's type for a vector of float32 lanes."""

    def __init__(self, lanes: int) -> None:
        self.lanes = lanes
        super().__init__(f"float32x{lanes}")


@register_model(VectorType)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: VectorType) -> None:
        super().__init__(manager, kind, ir.VectorType(ir.FloatType(), kind.lanes))


@instruction
def load(_: Any, array: Any, index: Any, lanes: Any) -> Any:
    """`array.flat[index : index + lanes]`, where `lanes` is a constant."""
    if not (_holds_floats(array) and isinstance(lanes, types.IntegerLiteral)):
        return None
    kind = VectorType(lanes.literal_value)

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        pointer = address(context, builder, array, values[0], values[1], kind)
        vector = builder.load(pointer, align=4)
        if not array.mutable:  # No store can change it, so LLVM may hoist it out of loops.
            vector.set_metadata("invariant.load", builder.module.add_metadata([]))
        return vector

    return kind(array, types.intp, lanes), emit


@instruction
def store(_: Any, array: Any, index: Any, vector: Any) -> Any:
    """`array.flat[index : index + lanes] = vector`."""
    if not (_holds_floats(array) and array.mutable and isinstance(vector, VectorType)):
        return None

    def emit(context: Any, builder: Any, _: Any, values: Any) -> None:
        pointer = address(context, builder, array, values[0], values[1], vector)
        builder.store(values[2], pointer, align=4)

    return types.void(array, types.intp, vector), emit


@instruction
def splat(_: Any, number: Any, lanes: Any) -> Any:
    """A vector with `number` in each of its lanes."""
    if not isinstance(lanes, types.IntegerLiteral):
        return None
    kind = VectorType(lanes.literal_value)

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return as_vector(context, builder, values[0], number, kind)

    return kind(number, lanes), emit


@instruction
def rotate(_: Any, vector: Any) -> Any:
    """`np.roll(vector, -1)`: each lane takes the value of the next."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return _pick(builder, values[0], [*range(1, vector.lanes), 0])

    return vector(vector), emit


@instruction
def total(_: Any, vector: Any) -> Any:
    """The sum of the lanes, whose number is a power of two."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        sums = values[0]
        while half := sums.type.count // 2:
            low, high = list(range(half)), list(range(half, 2 * half))
            sums = builder.fadd(_pick(builder, sums, low), _pick(builder, sums, high))
        return builder.extract_element(sums, cgutils.int32_t(0))

    return types.float32(vector), emit


@instruction
def any_less(_: Any, left: Any, right: Any) -> Any:
    """`np.any(left < right)`."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        bits = builder.bitcast(builder.fcmp_ordered("<", *values), ir.IntType(left.lanes))
        return builder.icmp_unsigned("!=", bits, bits.type(0))

    return types.boolean(left, left), emit


def minimum(left: Vector, right: Vector) -> Vector:
    """The lesser in each lane."""
    return np.minimum(left, right)


def maximum(left: Vector, right: Vector) -> Vector:
    """The greater in each lane."""
    return np.maximum(left, right)


def _holds_floats(array: Any) -> bool:
    return isinstance(array, types.Array) and array.dtype == types.float32 and array.layout == "C"


def address(context: Any, builder: Any, array: Any, value: Any, index: Any, kind: Any) -> Any:
    """Emit a pointer to the vector of type `kind` at a flat index of the array `value`."""
    fields = context.make_array(array)(context, builder, value)
    if context.enable_boundscheck:
        for end in (index, builder.add(index, index.type(kind.lanes - 1))):
            cgutils.do_boundscheck(context, builder, end, fields.nitems)
    pointer = builder.gep(fields.data, [index], inbounds=True)
    return builder.bitcast(pointer, context.get_value_type(kind).as_pointer())


def _pick(builder: Any, vector: Any, lanes: list[int]) -> Any:
    mask = ir.Constant(ir.VectorType(cgutils.int32_t, len(lanes)), lanes)
    return builder.shuffle_vector(vector, vector, mask)


def as_vector(context: Any, builder: Any, value: Any, given: Any, kind: VectorType) -> Any:
    """Emit `value`, whose type is `given`, as a vector: a number is copied into every lane."""
    if given == kind:
        return value
    number = context.cast(builder, value, given, types.float32)
    blank = ir.Constant(ir.VectorType(ir.FloatType(), 1), ir.Undefined)
    single = builder.insert_element(blank, number, cgutils.int32_t(0))
    return _pick(builder, single, [0] * kind.lanes)


def _lanewise(operators: list[Any], operation: Callable[[Any, Any, Any], Any]) -> None:
    """Teach Numba a binary operator on two vectors, or on a vector and a number."""

    def result_type(left: Any, right: Any) -> Any:
        kinds = {kind for kind in (left, right) if not isinstance(kind, types.Number)}
        return kind if len(kinds) == 1 and isinstance(kind := kinds.pop(), VectorType) else None

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        left, right = (
            as_vector(context, builder, value, given, signature.return_type)
            for value, given in zip(values, signature.args, strict=True)
        )
        return operation(builder, left, right)

    for symbol in operators:
        type_callable(symbol)(lambda _: result_type)
        lower_builtin(symbol, VectorType, VectorType)(emit)
        lower_builtin(symbol, VectorType, types.Number)(emit)
        lower_builtin(symbol, types.Number, VectorType)(emit)


_lanewise([operator.add, operator.iadd], lambda build, a, b: build.fadd(a, b, flags=_FLAGS))
_lanewise([operator.sub], lambda build, a, b: build.fsub(a, b, flags=_FLAGS))
_lanewise([operator.mul], lambda build, a, b: build.fmul(a, b, flags=_FLAGS))
_lanewise([operator.truediv], lambda build, a, b: build.fdiv(a, b, flags=_FLAGS))
_lanewise([operator.gt], lambda build, a, b: build.uitofp(build.fcmp_ordered(">", a, b), a.type))
_lanewise([minimum], lambda build, a, b: build.select(build.fcmp_ordered("<", a, b), a, b))
_lanewise([maximum], lambda build, a, b: build.select(build.fcmp_ordered(">", a, b), a, b))
