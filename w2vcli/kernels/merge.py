"""Merging copies of the weights that were trained apart, row by row.

With dᵢ the change that copy i made to a row, the row moves by

    Σdᵢ × min(1, MAX_OVERSHOOT × Σ‖dᵢ‖² / ‖Σdᵢ‖²)

Changes in different directions add up, as if one worker had made them all. Changes that agree
each went the whole way already, so their sum would overshoot, and it is scaled down.

All words lean in one common direction, along which a row settles far sooner than along any
other. So the part of the changes along it is merged apart, and does not hold back the rest.
The sums can be added up across machines between `sum_changes` and `apply_merged`.
"""

import numpy as np
from numpy.typing import NDArray

from w2vcli.kernels.compiling import inlined, kernel
from w2vcli.kernels.rows import Addresses, Matrix, dot
from w2vcli.kernels.simd import address_of, fma, load, next_column, splat, store, total
from w2vcli.kernels.windows import Ids

MAX_OVERSHOOT = 1.8
"""Where all changes agree, the merged one is this many times their mean. 2 would oscillate."""


def steps_between_merges(workers: int) -> int:
    """Merging two copies overshoots little, so they may drift further apart."""
    return 3 if workers == 2 else 1


@kernel
def sum_changes(
    weights: Matrix, copies: Addresses, common: NDArray[np.float32], rows: Ids, sums: Matrix
) -> None:
    """For each of `rows`, write Σdᵢ into `sums`, and after it Σ‖dᵢ‖² and Σ(dᵢ·common)²."""
    row_bytes, width = weights.strides[0], weights.shape[1]
    for index in range(len(rows)):
        offset, summed = rows[index] * row_bytes, address_of(sums) + index * sums.strides[0]
        squares, squares_along = splat(0), 0.0
        for number in range(len(copies)):
            along, column = splat(0), 0
            while column < row_bytes:
                at = offset + column
                change = load(copies[number] + at) - load(address_of(weights) + at)
                store(summed + column, load(summed + column) + change if number else change)
                squares = fma(change, change, squares)
                along = fma(change, load(address_of(common) + column), along)
                column = next_column(column)
            squares_along += total(along) ** 2
        sums[index, width], sums[index, width + 1] = total(squares), squares_along


@kernel
def apply_merged(
    weights: Matrix, copies: Addresses, common: NDArray[np.float32], rows: Ids, sums: Matrix
) -> None:
    """Move each of `rows` by its merged change, in the weights and in every copy."""
    row_bytes, width = weights.strides[0], weights.shape[1]
    for index in range(len(rows)):
        offset, summed = rows[index] * row_bytes, address_of(sums) + index * sums.strides[0]
        squares, squares_along = sums[index, width], sums[index, width + 1]
        if squares == 0:
            continue
        along = dot(summed, address_of(common), row_bytes)
        scale = _scale(squares - squares_along, dot(summed, summed, row_bytes) - along**2)
        correction, column = (_scale(squares_along, along**2) - scale) * along, 0
        while column < row_bytes:
            row = address_of(weights) + offset + column
            merged = fma(splat(scale), load(summed + column), load(row))
            merged = fma(splat(correction), load(address_of(common) + column), merged)
            store(row, merged)
            for copy in copies:
                store(copy + offset + column, merged)
            column = next_column(column)


@inlined
def _scale(sum_of_squares: float, square_of_sum: float) -> float:
    allowed = MAX_OVERSHOOT * sum_of_squares
    return allowed / square_of_sum if square_of_sum > allowed > 0 else 1.0


@kernel
def exchange_rows(weights: Matrix, rows: Ids, own: Matrix, before: Matrix, gain: float) -> None:
    """Add gain × (own - before) to each of `rows`, and copy the result into `own` and `before`."""
    row_bytes = weights.strides[0]
    for index in range(len(rows)):
        shared, column = address_of(weights) + rows[index] * row_bytes, 0
        mine, old = address_of(own) + index * row_bytes, address_of(before) + index * row_bytes
        while column < row_bytes:
            change = load(mine + column) - load(old + column)
            value = fma(splat(gain), change, load(shared + column))
            for row in (shared, mine, old):
                store(row + column, value)
            column = next_column(column)
