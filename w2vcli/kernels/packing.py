"""Changes to rows, packed into four bits a number for the way between machines.

A packed row is a float32 `step`, and then each number as a multiple of it, from -7 to 7. The bytes'
low halves hold the first half of the row, and their high halves the second. Rounding adds about 1%
to the variance of a change, which is mostly the noise of sampling anyway.
"""

import numpy as np
from numpy.typing import NDArray

from w2vcli.kernels.compiling import inlined, kernel
from w2vcli.kernels.rows import Addresses, Matrix, Row, add_scaled, prefetch_rows
from w2vcli.kernels.simd import address_of, largest, load, maximum, next_column, splat, store
from w2vcli.kernels.windows import Ids

Packed = NDArray[np.float32]
"""A matrix of packed rows. Only its first column holds floats."""

_MOST_STEPS = np.float32(7)
_ZERO, _ZERO_ROUNDING = np.float32(8), np.float32(8.5)
_LEAST_STEP = np.float32(1e-30)
_AHEAD = 4


def packed_zeros(rows: int, dim: int) -> Packed:
    return np.zeros((rows, 1 + -(-dim // 8)), np.float32)


@kernel
def pack_changes(after: Matrix, before: Matrix, rows: Ids, packed: Packed, change: Row) -> None:
    """Pack `after` less `before`, for each of `rows`. `change` is room for one row."""
    row_bytes, all_bytes = after.strides[0], packed.view(np.uint8)
    for index in range(len(rows)):
        coming = rows[min(index + _AHEAD, len(rows) - 1)] * row_bytes
        prefetch_rows((address_of(after) + coming, address_of(before) + coming), row_bytes)
        new, old = address_of(after[rows[index]]), address_of(before[rows[index]])
        sizes, column = splat(0), 0
        while column < row_bytes:
            difference = load(new + column) - load(old + column)
            store(address_of(change) + column, difference)
            sizes = maximum(sizes, maximum(difference, splat(0) - difference))
            column = next_column(column)
        step = largest(sizes) / _MOST_STEPS
        packed[index, 0] = step
        _pack(change, np.float32(1) / max(step, _LEAST_STEP), all_bytes[index, 4:])


@inlined
def _pack(change: Row, steps_in_one: np.float32, codes: NDArray[np.uint8]) -> None:
    second = change[len(codes) :]
    for i in range(len(codes)):
        low = np.int32(change[i] * steps_in_one + _ZERO_ROUNDING)
        high = np.int32(second[i] * steps_in_one + _ZERO_ROUNDING)
        codes[i] = low | high << 4


@kernel
def add_changes(packed: Packed, sign: float, rows: Ids, matrices: Addresses, steps: Row) -> None:
    """Add or subtract packed changes at `rows` of each matrix. `steps` starts as a row of zeros."""
    row_bytes, all_bytes = steps.nbytes, packed.view(np.uint8)
    for index in range(len(rows)):
        _unpack(all_bytes[index, 4:], steps)
        coming = rows[min(index + _AHEAD, len(rows) - 1)] * row_bytes
        for matrix in matrices:
            prefetch_rows((matrix + coming,), row_bytes)
            row = matrix + rows[index] * row_bytes
            add_scaled(row, sign * packed[index, 0], address_of(steps), row_bytes)


@inlined
def _unpack(codes: NDArray[np.uint8], steps: Row) -> None:
    second = steps[len(codes) :]
    for i in range(len(codes)):
        steps[i] = np.float32(np.int32(codes[i] & 15)) - _ZERO
    for i in range(len(codes)):
        second[i] = np.float32(np.int32(codes[i] >> 4)) - _ZERO
