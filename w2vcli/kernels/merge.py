"""Merging copies of the weights that were trained apart, row by row.

With dᵢ the change that copy i made to a row, the row moves by

    Σdᵢ × min(1, BOLDNESS × Σ‖dᵢ‖² / ‖Σdᵢ‖²)

Changes in different directions add up, as if one worker had made them all. Changes that agree
each went the whole way already, so their sum would overshoot, and it is scaled down.
Both sums can be added up across machines between `collect` and `settle`.
"""

from w2vcli.kernels.compiling import kernel
from w2vcli.kernels.examples import Ids
from w2vcli.kernels.rows import Addresses, Matrix, address_of, dot
from w2vcli.kernels.simd import fma, load, next_column, splat, store, total

BOLDNESS = 1.8
"""How many times their mean the merged change is where all agree. At 2 it would never settle."""


@kernel
def collect(weights: Matrix, copies: Addresses, rows: Ids, sums: Matrix) -> None:
    """For each of `rows`, write Σdᵢ into `sums`, and Σ‖dᵢ‖² in the column after it."""
    row_bytes = weights.strides[0]
    for index in range(len(rows)):
        offset, summed = rows[index] * row_bytes, address_of(sums) + index * sums.strides[0]
        squares, column = splat(0), 0
        while column < row_bytes:
            before, changes = load(address_of(weights) + offset + column), splat(0)
            for copy in copies:
                change = load(copy + offset + column) - before
                changes, squares = changes + change, fma(change, change, squares)
            store(summed + column, changes)
            column = next_column(column)
        sums[index, weights.shape[1]] = total(squares)


@kernel
def settle(weights: Matrix, copies: Addresses, rows: Ids, sums: Matrix) -> None:
    """Move each of `rows` by its merged change, in the weights and in every copy."""
    row_bytes = weights.strides[0]
    for index in range(len(rows)):
        offset, summed = rows[index] * row_bytes, address_of(sums) + index * sums.strides[0]
        squares = sums[index, weights.shape[1]]
        if squares == 0:
            continue
        scale, column = splat(min(1, BOLDNESS * squares / dot(summed, summed, row_bytes))), 0
        while column < row_bytes:
            merged = fma(scale, load(summed + column), load(address_of(weights) + offset + column))
            store(address_of(weights) + offset + column, merged)
            for copy in copies:
                store(copy + offset + column, merged)
            column = next_column(column)


@kernel
def hand_back(weights: Matrix, rows: Ids, own: Matrix, before: Matrix, gain: float) -> None:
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
