"""Sixteen float32 values that compiled code treats as one number.

LLVM maps them onto the processor's vector registers. Its automatic vectoriser does not pay off on rows this short.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

from .compiler import Array, inlined

LANES = 16
_CACHE_LINE = 64
_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_WHOLE = ir.VectorType(ir.IntType(32), LANES)


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__("lanes")


_lanes = _LanesType()
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _intrinsic(definition: Callable[..., Any]) -> Callable[..., Any]:
    """The definition takes a typing context first, which callers do not pass."""
    return intrinsic(definition)


def padded(width: int) -> int:
    """The next multiple of LANES."""
    return -(-width // LANES) * LANES


def aligned_zeros(shape: tuple[int, ...], dtype: Any = np.float32) -> Array:
    """Zeros that start on a cache line, so that no load straddles two."""
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    raw = np.zeros(size + _CACHE_LINE, np.uint8)
    start = -raw.ctypes.data % _CACHE_LINE
    return raw[start : start + size].view(dtype).reshape(shape)


def _pointer(context: Any, builder: Any, kind: Any, array: Any, *place: Any) -> Any:
    item = cgutils.get_item_pointer(context, builder, kind, context.make_array(kind)(context, builder, array), place)
    return builder.bitcast(item, ir.VectorType(context.get_data_type(kind.dtype), LANES).as_pointer())


def _call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    signature = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), arguments)


def _spread(builder: Any, value: Any) -> Any:
    first = builder.insert_element(ir.VectorType(value.type, LANES)(ir.Undefined), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, _WHOLE([0] * LANES))


@_intrinsic
def load(_: Any, array: Any, row: Any, column: Any) -> Any:
    """`array[row, column : column + LANES]` of a float32, int16 or int8 matrix."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        values = builder.load(_pointer(context, builder, array, *arguments), align=1)
        return values if array.dtype == types.float32 else builder.sitofp(values, _VECTOR)

    return _lanes(array, types.intp, types.intp), generate


@_intrinsic
def store(_: Any, array: Any, row: Any, column: Any, values: Any) -> Any:
    """The reverse of `load`. Values for an int16 matrix must be in its range."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        pointer, values = _pointer(context, builder, array, *arguments[:3]), arguments[3]
        if array.dtype != types.float32:
            values = builder.trunc(builder.fptosi(values, _WHOLE), ir.VectorType(ir.IntType(16), LANES))
        builder.store(values, pointer, align=2)

    return types.void(array, types.intp, types.intp, _lanes), generate


@_intrinsic
def prefetch(_: Any, array: Any, byte: Any) -> Any:
    """Starts to bring one of the array's bytes into the processor's cache. Any offset is safe."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        data = builder.bitcast(context.make_array(array)(context, builder, arguments[0]).data, cgutils.voidptr_t)
        settings = map(ir.IntType(32), (0, 3, 1))  # To read; into every level; data, not code.
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), builder.gep(data, [arguments[1]]), *settings)

    return types.void(array, types.intp), generate


@inlined
def prefetch_rows(matrix: Array, first: int, count: int) -> None:
    byte, stop = first * matrix.strides[0], (first + count) * matrix.strides[0]
    while byte < stop:
        prefetch(matrix, byte)
        byte += _CACHE_LINE


@_intrinsic
def whole_dot(_: Any, numbers: Any, first: Any, count: Any, factors: Any) -> Any:
    """`numbers[first : first + count] @ factors[:count]` in uint64, without a branch. Reads LANES items of each."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        def read(kind: Any, array: Any, at: Any) -> Any:
            return builder.load(_pointer(context, builder, kind, array, at), align=1)

        wide = ir.VectorType(ir.IntType(64), LANES)
        is_used = builder.icmp_unsigned("<", _WHOLE(list(range(LANES))), _spread(builder, arguments[2]))
        used = builder.select(is_used, read(numbers, *arguments[:2]), _WHOLE(None))
        products = builder.mul(builder.zext(used, wide), read(factors, arguments[3], cgutils.intp_t(0)))
        return _call(builder, f"llvm.vector.reduce.add.v{LANES}i64", wide.element, products)

    return types.uint64(numbers, types.intp, types.int32, factors), generate


@_intrinsic
def splat(_: Any, value: Any) -> Any:
    """The same number in every lane."""
    return _lanes(types.float32), lambda c, builder, s, values: _spread(builder, *values)


def _unary(emit: Callable[[Any, Any], Any], result: Any = _lanes) -> Any:
    return _intrinsic(lambda _, a: (result(_lanes), lambda c, builder, s, values: emit(builder, *values)))


def _binary(emit: Callable[[Any, Any, Any], Any]) -> Any:
    return _intrinsic(lambda _, a, b: (_lanes(_lanes, _lanes), lambda c, builder, s, values: emit(builder, *values)))


def _define_operator(operators: tuple[Any, Any], instruction: str) -> None:
    """A product and a sum may become one instruction."""
    apply = _binary(lambda builder, a, b: getattr(builder, instruction)(a, b, flags=["contract"]))
    for function in operators:
        overload(function)(lambda a, b: (lambda a, b: apply(a, b)) if a == b == _lanes else None)


def _folded(combine: Callable[[Any, Any, Any], Any]) -> Any:
    def emit(builder: Any, values: Any) -> Any:
        for step in (8, 4, 2, 1):
            others = builder.shuffle_vector(values, values, _WHOLE([lane ^ step for lane in range(LANES)]))
            values = combine(builder, values, others)
        return builder.extract_element(values, ir.IntType(32)(0))

    return _unary(emit, types.float32)


def _larger(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


_define_operator((operator.add, operator.iadd), "fadd")
_define_operator((operator.sub, operator.isub), "fsub")
_define_operator((operator.mul, operator.imul), "fmul")
_define_operator((operator.truediv, operator.itruediv), "fdiv")
maximum = _binary(_larger)
minimum = _binary(lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))
sqrt = _unary(lambda builder, a: _call(builder, f"llvm.sqrt.v{LANES}f32", _VECTOR, a))
lane_max = _folded(_larger)
lane_sum = _folded(lambda builder, a, b: builder.fadd(a, b))
_truncated = _unary(lambda builder, a: builder.sitofp(builder.fptosi(a, _WHOLE), _VECTOR))
_as_bits = _unary(lambda builder, a: builder.bitcast(builder.fptosi(a, _WHOLE), _VECTOR))


@inlined
def exp(x: Any) -> Any:
    """e**x for -80 < x <= 0, to about six digits: 2**whole from its bit pattern, times a series for the rest."""
    whole = _truncated(x * splat(1.442695041) - splat(0.5))
    rest = x - whole * splat(0.693147181)
    series = splat(1 / 24) + rest * (splat(1 / 120) + rest * splat(1 / 720))
    series = splat(1.0) + rest * (splat(1.0) + rest * (splat(1 / 2) + rest * (splat(1 / 6) + rest * series)))
    return series * _as_bits((whole + splat(127.0)) * splat(2.0**23))
