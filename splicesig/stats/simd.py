"""A SIMD number for numba: one value for each of `WIDTH` features, with ordinary arithmetic.

Sums over risk sets are sequential in patients, so the compiler cannot vectorize one Cox fit, but it can
run many side by side. Lanes never mix, so a feature's result does not depend on its neighbours. LLVM maps
the vector onto whatever registers the processor has.
"""

import math
import operator
from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from splicesig.compiled import compiled

# Four running sums of this width fit in the sixteen registers of AVX2, with room for their terms.
WIDTH = 8

Lanes = Any  # Exists only inside compiled code.

kernel = compiled()
# Called only by kernels, so they need no Python wrappers. Those that allocate nothing go without reference counts.
allocator = njit(error_model="numpy", no_cpython_wrapper=True, no_cfunc_wrapper=True)
subroutine = njit(error_model="numpy", _nrt=False, no_cpython_wrapper=True, no_cfunc_wrapper=True)

_FLOATS = ir.VectorType(ir.DoubleType(), WIDTH)
_BITS = ir.VectorType(ir.IntType(64), WIDTH)


class _LanesType(types.Type):
    pass


_lanes = _LanesType(f"lanes{WIDTH}")
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _FLOATS))


def _vectors(context: Any, builder: Any, signature: Any, arguments: Any) -> list[Any]:
    """Return the arguments as vectors, a scalar being repeated in every lane."""
    vectors = []
    for value, kind in zip(arguments, signature.args, strict=True):
        if kind != _lanes:
            scalar = context.cast(builder, value, kind, types.float64)
            first = builder.insert_element(_FLOATS(ir.Undefined), scalar, ir.IntType(32)(0))
            value = builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), WIDTH)(None))
        vectors.append(value)
    return vectors


def _define(operation: Callable[..., Any], instruction: str) -> None:
    type_callable(operation)(lambda _: lambda left, right: _lanes if _lanes in (left, right) else None)

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        operands = _vectors(context, builder, signature, arguments)
        return getattr(builder, instruction)(*operands, flags=["contract"])

    for operands in (_LanesType, _LanesType), (_LanesType, types.Number), (types.Number, _LanesType):
        lower_builtin(operation, *operands)(emit)


for _name, _instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    _define(getattr(operator, _name), _instruction)
    _define(getattr(operator, f"i{_name}"), _instruction)


def _lanewise(emit: Callable[..., Any], *operands: Any) -> tuple[Any, Any]:
    return _lanes(*operands), lambda *call: emit(call[1], *_vectors(*call))


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    kind, index_kind = signature.args[:2]
    array = context.make_array(kind)(context, builder, arguments[0])
    row = context.cast(builder, arguments[1], index_kind, types.intp)
    return builder.gep(builder.bitcast(array.data, _FLOATS.as_pointer()), [row], inbounds=True)


@intrinsic
def load(_: Any, array: Any, row: Any) -> Any:
    """Load a row of a contiguous float64 array that is `WIDTH` wide."""
    return _lanes(array, row), lambda *call: call[1].load(_address(*call), align=8)


@intrinsic
def store(_: Any, array: Any, row: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=8)

    return types.void(array, row, _lanes), emit


@intrinsic
def gather(_: Any, matrix: Any, first: Any, column: Any) -> Any:
    """Load `matrix[first : first + WIDTH, column]` of either float type; the last row fills lanes past the end."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array = context.make_array(matrix)(context, builder, arguments[0])
        last = builder.sub(builder.extract_value(array.shape, 0), arguments[1].type(1))
        vector = _FLOATS(ir.Undefined)
        for lane in range(WIDTH):
            row = builder.add(arguments[1], last.type(lane))
            row = builder.select(builder.icmp_signed("<", row, last), row, last)
            pointer = cgutils.get_item_pointer(context, builder, matrix, array, [row, arguments[2]])
            value = context.cast(builder, builder.load(pointer), matrix.dtype, types.float64)
            vector = builder.insert_element(vector, value, ir.IntType(32)(lane))
        return vector

    return _lanes(matrix, types.intp, types.intp), emit


@intrinsic
def splat(_: Any, value: Any) -> Any:
    return _lanewise(lambda builder, vector: vector, value)


@intrinsic
def if_above(_: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    """Return `then if left > right else otherwise`, lane by lane."""

    def emit(builder: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", left, right), then, otherwise)

    return _lanewise(emit, left, right, then, otherwise)


@intrinsic
def total(_: Any, value: Any) -> Any:
    """Return the sum over the lanes, for telling whether any is still at work."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return reduce(builder.fadd, (builder.extract_element(arguments[0], ir.IntType(32)(at)) for at in range(WIDTH)))

    return types.float64(value), emit


def _call(builder: Any, name: str, vector: Any) -> Any:
    kind = ir.FunctionType(_FLOATS, [_FLOATS])
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{WIDTH}f64")
    return builder.call(function, [vector])


@intrinsic
def sqrt(_: Any, value: Any) -> Any:
    return _lanewise(lambda builder, vector: _call(builder, "sqrt", vector), value)


@intrinsic
def log(_: Any, value: Any) -> Any:
    """Return the logarithm, by one library call for each lane: keep it out of inner loops."""
    return _lanewise(lambda builder, vector: _call(builder, "log", vector), value)


@intrinsic
def mantissa(_: Any, value: Any) -> Any:
    """Return m in [1, 2), where a positive value is m * 2**e."""

    def emit(builder: Any, vector: Any) -> Any:
        fraction = builder.and_(builder.bitcast(vector, _BITS), _BITS(2**52 - 1))
        return builder.bitcast(builder.or_(fraction, _BITS(1023 << 52)), _FLOATS)

    return _lanewise(emit, value)


@intrinsic
def exponent(_: Any, value: Any) -> Any:
    """Return e, where a positive value is m * 2**e."""

    def emit(builder: Any, vector: Any) -> Any:
        biased = builder.lshr(builder.bitcast(vector, _BITS), _BITS(52))
        shifted = builder.bitcast(builder.or_(biased, _BITS((1023 + 52) << 52)), _FLOATS)
        return builder.fsub(shifted, _FLOATS(2.0**52 + 1023))

    return _lanewise(emit, value)


# exp(r) for |r| <= ln(2) / 2 to 2e-14, from the constant term up: the polynomial through ten Chebyshev nodes.
_EXP_SERIES = (
    (1.000000000000014, 1.0000000000000104),
    (0.4999999999942022, 0.16666666666506605),
    (0.041666667049288564, 0.008333333403076093),
    (0.0013888800476772423, 0.00019841147895541348),
    (2.4885022797049953e-05, 2.7649405975853787e-06),
)


@intrinsic
def exp(_: Any, value: Any) -> Any:
    """Return exp(x) for |x| < 700. Here x = k ln 2 + r with k whole, and exp(x) = 2**k exp(r)."""

    def emit(builder: Any, x: Any) -> Any:
        def multiply_add(a: Any, b: Any, c: Any) -> Any:
            return builder.fadd(builder.fmul(a, b, flags=["contract"]), c, flags=["contract"])

        # Adding 1.5 * 2**52 rounds to a whole number, and leaves that number in the low bits.
        rounder = _FLOATS(1.5 * 2.0**52)
        rounded = multiply_add(x, _FLOATS(1 / math.log(2)), rounder)
        r = multiply_add(builder.fsub(rounded, rounder), _FLOATS(-math.log(2)), x)
        # Pairs of terms in powers of r**2 halve the chain of operations that wait for each other.
        square = builder.fmul(r, r)
        pairs = [multiply_add(_FLOATS(odd), r, _FLOATS(even)) for even, odd in _EXP_SERIES]
        series = reduce(lambda higher, pair: multiply_add(higher, square, pair), reversed(pairs))
        k = builder.shl(builder.bitcast(rounded, _BITS), _BITS(52))
        return builder.bitcast(builder.add(builder.bitcast(series, _BITS), k), _FLOATS)

    return _lanewise(emit, value)


@allocator
def allocate(rows: int) -> np.ndarray:
    """Allocate uninitialized rows that start on a cache line; a load across two lines costs double."""
    memory = np.empty(rows * WIDTH + 8)
    skip = (64 - np.int64(memory.ctypes.data) % 64) % 64 // 8
    return memory[skip : skip + rows * WIDTH].reshape(rows, WIDTH)
