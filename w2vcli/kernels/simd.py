"""Vectors of sixteen floats for numba, and tiles of six such vectors.

Everything here is generic LLVM, which picks the host's instructions. A vector is one cache line:
one register of AVX-512, two of AVX2, and four of NEON. A tile is sized to fit in the registers of
each. Memory is named by address, so that a row of a matrix is a single integer.
"""

import operator
from collections.abc import Callable
from itertools import zip_longest
from typing import Any, TypeAlias

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

LANES = 16
VECTOR_BYTES = 4 * LANES
TILE = 6
HALF_BYTES = VECTOR_BYTES // 2
"""Half a vector has room for one number from each vector of a tile."""
_HALF = LANES // 2
_LOW_HALVES = [*range(_HALF), *range(LANES, LANES + _HALF)]

Vector: TypeAlias = Any
Tile: TypeAlias = Any
RowAddresses: TypeAlias = tuple[int, ...]
_Builder: TypeAlias = Any
_Value: TypeAlias = Any

_INT = ir.IntType(32)
_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_INTS = ir.VectorType(_INT, LANES)


class _VectorType(types.Type):
    """numba's name for `_FLOATS`."""


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: _VectorType) -> None:
        super().__init__(manager, numba_type, _FLOATS)  # type: ignore[no-untyped-call]


_vector = _VectorType("float32x16")
_tile = types.UniTuple(_vector, TILE)
_address = types.int64
_rows = types.UniTuple(_address, TILE)


def _operation(result: Any, *parameters: Any) -> Callable[[Callable[..., _Value]], Any]:
    """Make a function that emits LLVM callable from kernels. It sees tuples as lists."""

    def define(emit: Callable[..., _Value]) -> Any:
        def generate(context: Any, builder: _Builder, _: Any, arguments: Any) -> _Value:
            values = [
                cgutils.unpack_tuple(builder, value) if kind in (_tile, _rows) else value
                for kind, value in zip(parameters, arguments, strict=True)
            ]
            value = emit(builder, *values)
            if result == types.none:
                return context.get_dummy_value()
            return cgutils.pack_array(builder, value) if isinstance(value, list) else value

        typed = result(*parameters), generate
        by_arity: list[Callable[..., Any]] = [
            lambda context: typed,
            lambda context, a: typed,
            lambda context, a, b: typed,
            lambda context, a, b, c: typed,
            lambda context, a, b, c, d: typed,
        ]
        return intrinsic(by_arity[len(parameters)])

    return define


def _call(builder: _Builder, name: str, result: Any, *arguments: _Value) -> _Value:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments)


def _pointer(builder: _Builder, address: _Value, kind: Any) -> _Value:
    return builder.inttoptr(address, kind.as_pointer())


def _load(builder: _Builder, address: _Value, kind: Any = _FLOATS) -> _Value:
    return builder.load(_pointer(builder, address, kind), align=1)


def _store(builder: _Builder, address: _Value, value: _Value) -> None:
    builder.store(value, _pointer(builder, address, _FLOATS), align=4)


def _pick(builder: _Builder, a: _Value, b: _Value, lanes: list[int]) -> _Value:
    return builder.shuffle_vector(a, b, ir.Constant(_INTS, lanes))


def _splat(builder: _Builder, number: _Value) -> _Value:
    first = builder.insert_element(_constant(0), number, _INT(0))
    return _pick(builder, first, first, [0] * LANES)


def _constant(number: float) -> _Value:
    return ir.Constant(_FLOATS, [float(number)] * LANES)


def _fma(builder: _Builder, a: _Value, b: _Value, c: _Value) -> _Value:
    return _call(builder, f"llvm.fmuladd.v{LANES}f32", _FLOATS, a, b, c)


def _maximum(builder: _Builder, a: _Value, b: _Value) -> _Value:
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


def _polynomial(builder: _Builder, x: _Value, coefficients: list[float]) -> _Value:
    value = _constant(coefficients[-1])
    for coefficient in reversed(coefficients[:-1]):
        value = _fma(builder, value, x, _constant(coefficient))
    return value


def _sums(builder: _Builder, first: list[_Value], second: list[_Value]) -> _Value:
    """Lane i is the sum of the lanes of first[i], and lane 8 + i of second[i]. The rest are zero.

    This is a transposition that adds as it goes.
    """

    def add_picks(a: _Value, b: _Value, lanes: list[int], distance: int) -> _Value:
        partners = [lane ^ distance for lane in lanes]
        return builder.fadd(_pick(builder, a, b, lanes), _pick(builder, a, b, partners))

    def in_both_halves(*lanes: int) -> list[int]:
        return [lane + half for half in (0, _HALF) for lane in lanes]

    zero = _constant(0)
    level = [
        add_picks(a, b, _LOW_HALVES, _HALF) for a, b in zip_longest(first, second, fillvalue=zero)
    ]
    level += [zero] * (_HALF - len(level))
    evens = in_both_halves(0, 2, 16, 18, 4, 6, 20, 22)
    while len(level) > 2:
        level = [add_picks(a, b, evens, 1) for a, b in zip(level[::2], level[1::2], strict=True)]
    return add_picks(level[0], level[1], in_both_halves(0, 1, 2, 3, 20, 21, 22, 23), 4)


load = _operation(_vector, _address)(_load)
store = _operation(types.none, _address, _vector)(_store)
splat = _operation(_vector, types.float32)(_splat)
fma = _operation(_vector, _vector, _vector, _vector)(_fma)
maximum = _operation(_vector, _vector, _vector)(_maximum)


def _define_operator(python_operator: Any, instruction: str) -> None:
    lanewise = _operation(_vector, _vector, _vector)(
        lambda builder, a, b: getattr(builder, instruction)(a, b)
    )
    overload(python_operator, jit_options={"forceinline": True})(
        lambda a, b: (lambda a, b: lanewise(a, b)) if a == b == _vector else None
    )


_define_operator(operator.add, "fadd")
_define_operator(operator.sub, "fsub")
_define_operator(operator.mul, "fmul")
_define_operator(operator.truediv, "fdiv")


def _address_of(_context: Any, kind: Any) -> Any:
    """Where the first element of an array lies."""

    def generate(context: Any, builder: _Builder, _: Any, arguments: Any) -> _Value:
        array = context.make_array(kind)(context, builder, arguments[0])
        return builder.ptrtoint(array.data, ir.IntType(64))

    return _address(kind), generate


address_of: Any = intrinsic(_address_of)


@_operation(types.uint64, _address)
def load_eight_bytes(builder: _Builder, address: _Value) -> _Value:
    return _load(builder, address, ir.IntType(64))


@_operation(types.none, _address)
def prefetch(builder: _Builder, address: _Value) -> None:
    """Start to bring a cache line in, for writing."""
    line = _pointer(builder, address, ir.IntType(8))
    _call(builder, "llvm.prefetch.p0", ir.VoidType(), line, _INT(1), _INT(3), _INT(1))


@_operation(types.none)
def keep_rolled(builder: _Builder) -> None:
    """Keep LLVM from unrolling the enclosing loop, which is too short to gain from it."""
    _call(builder, "llvm.sideeffect", ir.VoidType()).attributes.add("convergent")


@_operation(_address, _address)
def next_column(builder: _Builder, column: _Value) -> _Value:
    """The offset of a row's next vector.

    An empty assembly statement hides the sum from LLVM, which would otherwise step a pointer
    for every row and unroll the loop until its tiles spill to the stack.
    """
    kind = ir.FunctionType(column.type, [column.type])
    return builder.asm(kind, "", "=r,0", [builder.add(column, column.type(VECTOR_BYTES))], False)


@_operation(types.float32, _vector)
def total(builder: _Builder, vector: _Value) -> _Value:
    return builder.extract_element(_sums(builder, [vector], []), _INT(0))


@_operation(types.float32, _vector)
def largest(builder: _Builder, vector: _Value) -> _Value:
    for distance in (8, 4, 2, 1):
        partners = _pick(builder, vector, vector, [lane ^ distance for lane in range(LANES)])
        vector = _maximum(builder, vector, partners)
    return builder.extract_element(vector, _INT(0))


@_operation(types.UniTuple(_vector, 2), _vector)
def logistic_loss(builder: _Builder, z: _Value) -> list[_Value]:
    """-log σ(z) and its downhill slope σ(-z), each to within 2e-5, at any z."""
    size = _call(builder, f"llvm.fabs.v{LANES}f32", _FLOATS, z)
    limit = _constant(40)  # Keeps e^-|z| and its products clear of slow denormal numbers.
    size = builder.select(builder.fcmp_ordered("<", size, limit), size, limit)
    # e^-|z| = 2^whole × 2^fraction. Adding 1.5 × 2^23 leaves the whole part in the low bits.
    power, rounder = builder.fmul(size, _constant(-1.4426950409)), _constant(1.5 * 2**23)
    rounded = builder.fadd(power, rounder)
    fraction = builder.fsub(power, builder.fsub(rounded, rounder))
    mantissa = _polynomial(builder, fraction, [1, 0.69312420, 0.24022099, 0.05590642, 0.00967133])
    exponent = builder.shl(builder.bitcast(rounded, _INTS), ir.Constant(_INTS, [23] * LANES))
    small = builder.bitcast(builder.add(builder.bitcast(mantissa, _INTS), exponent), _FLOATS)

    right = builder.fcmp_ordered(">", z, _constant(0))
    log1p = _polynomial(
        builder, small, [0.99949556, -0.49190896, 0.28947478, -0.13606275, 0.03215845]
    )
    loss = _fma(builder, log1p, small, builder.select(right, _constant(0), builder.fneg(z)))
    slope = builder.select(right, small, _constant(1))
    return [loss, builder.fdiv(slope, builder.fadd(small, _constant(1)))]


@_operation(_tile)
def zero_tile(builder: _Builder) -> list[_Value]:
    return [_constant(0)] * TILE


@_operation(_rows, _address)
def load_rows(builder: _Builder, address: _Value) -> list[_Value]:
    """Six consecutive addresses, each that of a row."""
    kind = ir.IntType(64)
    return [_load(builder, builder.add(address, kind(8 * i)), kind) for i in range(TILE)]


@_operation(_vector, _address)
def load_tile(builder: _Builder, address: _Value) -> _Value:
    """Six consecutive floats, as a vector whose other lanes are zero."""
    return _pick(
        builder, _load(builder, address), _constant(0), [*range(TILE), *[LANES] * (LANES - TILE)]
    )


@_operation(_vector, _vector, _vector)
def low_halves(builder: _Builder, a: _Value, b: _Value) -> _Value:
    return _pick(builder, a, b, _LOW_HALVES)


@_operation(_tile, _address)
def splat_tile(builder: _Builder, address: _Value) -> list[_Value]:
    """Six consecutive floats, each repeated to fill a vector."""
    addresses = [builder.add(address, address.type(4 * i)) for i in range(TILE)]
    return [_splat(builder, _load(builder, each, ir.FloatType())) for each in addresses]


@_operation(_tile, _rows, _address, _vector, _tile)
def tile_fma(
    builder: _Builder, rows: list[_Value], offset: _Value, x: _Value, tile: list[_Value]
) -> list[_Value]:
    """tile[i] + x × the vector at rows[i] + offset, for each i."""
    return [
        _fma(builder, _load(builder, builder.add(row, offset)), x, sum_so_far)
        for row, sum_so_far in zip(rows, tile, strict=True)
    ]


tile_sums = _operation(_vector, _tile)(lambda builder, tile: _sums(builder, tile, []))
two_tile_sums = _operation(_vector, _tile, _tile)(_sums)
