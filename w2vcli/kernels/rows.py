"""Padded rows of floats: making them, and arithmetic on whole rows, each named by its address."""

from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from w2vcli.kernels.compiling import inlined
from w2vcli.kernels.simd import (
    LANES,
    VECTOR_BYTES,
    RowAddresses,
    Vector,
    fma,
    keep_rolled,
    load,
    next_column,
    prefetch,
    splat,
    store,
    total,
)

Addresses = NDArray[np.int64]
Row = NDArray[np.float32]
Matrix = NDArray[np.float32]
"""Contiguous, with rows padded by zeros to whole vectors."""

_Strip: TypeAlias = tuple[Vector, Vector, Vector]
"""Vectors side by side in one row. Two strips fit in the registers, as one tile does."""
_STRIP = 3
_STRIP_BYTES = _STRIP * VECTOR_BYTES


class RowBlock(NamedTuple):
    """Where the input or the output rows lie. The first `hot_count` are a thread's own copies."""

    start: int
    row_bytes: int
    hot_start: int
    hot_count: int


def padded(dim: int) -> int:
    """The length of a row that is padded to whole SIMD vectors."""
    return -(-dim // LANES) * LANES


def zeros(rows: int, width: int) -> Matrix:
    """A matrix that starts on a cache line. numpy asks for huge pages where it is large."""
    memory = np.empty(rows * width + LANES, np.float32)
    memory.fill(0)
    start = -(memory.ctypes.data // 4) % LANES
    return memory[start : start + rows * width].reshape(rows, width)


def addresses_of(matrices: Iterable[Matrix]) -> Addresses:
    """Where each matrix begins. The caller must keep them alive."""
    return np.array([matrix.ctypes.data for matrix in matrices], np.int64)


@inlined
def row_at(block: RowBlock, row: int) -> int:
    return (block.hot_start if row < block.hot_count else block.start) + row * block.row_bytes


@inlined
def dot(a: int, b: int, row_bytes: int) -> float:
    products, column = splat(0), 0
    while column < row_bytes:
        products = fma(load(a + column), load(b + column), products)
        column = next_column(column)
    return float(total(products))


@inlined
def add_scaled(row: int, scale: float, other: int, row_bytes: int) -> None:
    """row += scale × other."""
    column = 0
    while column < row_bytes:
        store(row + column, fma(splat(scale), load(other + column), load(row + column)))
        column = next_column(column)


@inlined
def average(
    rows: Addresses, gains: Matrix, counts: tuple[int, int], row_bytes: int, means: int
) -> None:
    """Write two rows at `means`. Row j is Σ gains[j, i] × rows[i] / counts[j]."""
    first_share = splat(np.float32(1) / np.float32(max(1, counts[0])))
    second_share = splat(np.float32(1) / np.float32(max(1, counts[1])))
    column = 0
    while column + _STRIP_BYTES <= row_bytes:
        first = second = splat(0), splat(0), splat(0)
        for i in range(len(rows)):
            keep_rolled()
            strip = _load_strip(rows[i] + column)
            first = _add_strip(first, splat(gains[0, i]), strip)
            second = _add_strip(second, splat(gains[1, i]), strip)
        for k in range(_STRIP):
            store(means + column + k * VECTOR_BYTES, first[k] * first_share)
            store(means + row_bytes + column + k * VECTOR_BYTES, second[k] * second_share)
        column += _STRIP_BYTES
    while column < row_bytes:
        x = y = splat(0)
        for i in range(len(rows)):
            keep_rolled()
            value = load(rows[i] + column)
            x, y = fma(value, splat(gains[0, i]), x), fma(value, splat(gains[1, i]), y)
        store(means + column, x * first_share)
        store(means + row_bytes + column, y * second_share)
        column = next_column(column)


@inlined
def spread(rows: Addresses, gains: Matrix, row_bytes: int, changes: int) -> None:
    """rows[i] += gains[j, i] × row j, for both of the two rows at `changes`."""
    column = 0
    while column + _STRIP_BYTES <= row_bytes:
        first, second = _load_strip(changes + column), _load_strip(changes + row_bytes + column)
        for i in range(len(rows)):
            keep_rolled()
            start, a, b = rows[i] + column, splat(gains[0, i]), splat(gains[1, i])
            for k in range(_STRIP):
                at = start + k * VECTOR_BYTES
                store(at, fma(b, second[k], fma(a, first[k], load(at))))
        column += _STRIP_BYTES
    while column < row_bytes:
        x, y = load(changes + column), load(changes + row_bytes + column)
        for i in range(len(rows)):
            keep_rolled()
            at = rows[i] + column
            store(at, fma(splat(gains[1, i]), y, fma(splat(gains[0, i]), x, load(at))))
        column = next_column(column)


@inlined
def _load_strip(at: int) -> _Strip:
    return load(at), load(at + VECTOR_BYTES), load(at + 2 * VECTOR_BYTES)


@inlined
def _add_strip(sums: _Strip, gain: Vector, strip: _Strip) -> _Strip:
    return fma(gain, strip[0], sums[0]), fma(gain, strip[1], sums[1]), fma(gain, strip[2], sums[2])


@inlined
def prefetch_rows(rows: RowAddresses, row_bytes: int) -> None:
    """Prefetch rows that a later example needs, so that the wait overlaps with arithmetic."""
    for line in range(row_bytes // VECTOR_BYTES):
        keep_rolled()
        for k in range(len(rows)):
            prefetch(rows[k] + line * VECTOR_BYTES)
