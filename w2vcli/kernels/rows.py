"""Padded rows of floats: making them, and arithmetic on whole rows, each named by its address."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2vcli.kernels.compiling import inlined
from w2vcli.kernels.simd import (
    LANES,
    TILE,
    VECTOR_BYTES,
    Rows,
    fma,
    keep_rolled,
    load,
    next_column,
    prefetch,
    splat,
    store,
    tile_fma,
    total,
    zero_tile,
)

Addresses = NDArray[np.int64]
Matrix = NDArray[np.float32]
"""Contiguous, with rows padded by zeros to whole vectors."""

# A strip is six vectors side by side in one row.
STRIP = tuple(k * VECTOR_BYTES for k in range(TILE))
STRIP_BYTES = TILE * VECTOR_BYTES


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
def average(rows: Addresses, row_bytes: int, mean: int) -> None:
    """Write the rows' mean at `mean`, and a copy in the next row for `spread`."""
    share, column = splat(np.float32(1) / np.float32(len(rows))), 0
    while column + STRIP_BYTES <= row_bytes:
        strip = zero_tile()
        for i in range(len(rows)):
            keep_rolled()
            strip = tile_fma(STRIP, rows[i] + column, share, strip)
        for k in range(TILE):
            store(mean + column + k * VECTOR_BYTES, strip[k])
            store(mean + row_bytes + column + k * VECTOR_BYTES, strip[k])
        column += STRIP_BYTES
    while column < row_bytes:
        value = splat(0)
        for i in range(len(rows)):
            keep_rolled()
            value = fma(load(rows[i] + column), share, value)
        store(mean + column, value)
        store(mean + row_bytes + column, value)
        column = next_column(column)


@inlined
def spread(rows: Addresses, gains: NDArray[np.float32], row_bytes: int, mean: int) -> None:
    """Move each row by its gain times as far as their mean has moved since `average`.

    As in word2vec and fastText the change is not divided, so the mean learns at the full rate.
    """
    column = 0
    while column + STRIP_BYTES <= row_bytes:
        strip = tile_fma(STRIP, mean + column, splat(1), zero_tile())
        strip = tile_fma(STRIP, mean + row_bytes + column, splat(-1), strip)
        for i in range(len(rows)):
            keep_rolled()
            start, gain = rows[i] + column, splat(gains[i])
            for k in range(TILE):
                at = start + k * VECTOR_BYTES
                store(at, fma(gain, strip[k], load(at)))
        column += STRIP_BYTES
    while column < row_bytes:
        change = load(mean + column) - load(mean + row_bytes + column)
        for i in range(len(rows)):
            keep_rolled()
            store(rows[i] + column, fma(splat(gains[i]), change, load(rows[i] + column)))
        column = next_column(column)


@inlined
def prefetch_rows(rows: Rows, row_bytes: int) -> None:
    """Ask for rows that a later example needs, so that the wait overlaps with arithmetic."""
    for line in range(row_bytes // VECTOR_BYTES):
        keep_rolled()
        for k in range(len(rows)):
            prefetch(rows[k] + line * VECTOR_BYTES)
