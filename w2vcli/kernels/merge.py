"""Merging copies of the weights that were trained apart, row by row.

With dᵢ the change that copy i made to a row, the row moves by

    Σdᵢ × min(1, MAX_OVERSHOOT × Σ‖dᵢ‖² / ‖Σdᵢ‖²)

Changes in different directions add up, as if one worker had made them all. Changes that agree
each went the whole way already, so their sum would overshoot, and it is scaled down.

All words lean in one common direction, along which a row settles far sooner than along any
other. So the part of the changes along it is merged apart, and does not hold back the rest.
"""

from typing import Any, NamedTuple

import numpy as np

from w2vcli.kernels.compiling import inlined, kernel
from w2vcli.kernels.rows import Addresses, Matrix, Row, dot
from w2vcli.kernels.simd import address_of, fma, load, next_column, splat, store, total
from w2vcli.kernels.windows import Ids

MAX_OVERSHOOT = 1.8
"""Where all changes agree, the merged one is this many times their mean. 2 would oscillate."""


def steps_between_merges(workers: int) -> int:
    """Merging two copies overshoots little, so they may drift further apart."""
    return 3 if workers == 2 else 1


@kernel
def merge_rows(
    weights: Matrix, copies: Addresses, common: Row, rows: Ids, summed: Row, overshoot: float
) -> None:
    """Move each of `rows` by its merged change, in the weights and in every copy."""
    row_bytes = weights.strides[0]
    for row in rows:
        offset, squares, squares_along = row * row_bytes, splat(0), 0.0
        for number in range(len(copies)):
            along, column = splat(0), 0
            while column < row_bytes:
                at, sum_at = offset + column, address_of(summed) + column
                change = load(copies[number] + at) - load(address_of(weights) + at)
                store(sum_at, load(sum_at) + change if number else change)
                squares = fma(change, change, squares)
                along = fma(change, load(address_of(common) + column), along)
                column = next_column(column)
            squares_along += total(along) ** 2
        if total(squares) != 0:
            spread: tuple[Any, Any] = total(squares), np.float32(squares_along)
            _move_row(address_of(weights), copies, offset, summed, common, *spread, overshoot)


@inlined
def _move_row(
    weights: int,
    copies: Addresses,
    offset: int,
    summed: Row,
    common: Row,
    squares: float,
    squares_along: float,
    overshoot: float,
) -> None:
    """`summed` is Σdᵢ, `squares` is Σ‖dᵢ‖², and `squares_along` is Σ(dᵢ·common)²."""
    change, row_bytes = address_of(summed), summed.nbytes
    along = dot(change, address_of(common), row_bytes)
    scale = _scale(squares - squares_along, dot(change, change, row_bytes) - along**2, overshoot)
    correction, column = (_scale(squares_along, along**2, overshoot) - scale) * along, 0
    while column < row_bytes:
        at = offset + column
        merged = fma(splat(scale), load(change + column), load(weights + at))
        merged = fma(splat(correction), load(address_of(common) + column), merged)
        store(weights + at, merged)
        for copy in copies:
            store(copy + at, merged)
        column = next_column(column)


@inlined
def _scale(sum_of_squares: float, square_of_sum: float, overshoot: float) -> float:
    allowed = overshoot * sum_of_squares
    return allowed / square_of_sum if square_of_sum > allowed > 0 else 1.0


class HotRows(NamedTuple):
    """One thread's own copy of some rows: the first input rows, then as many output rows."""

    rows: Ids
    own: Matrix
    before: Matrix  # `own` as the last exchange left it
    gain: float
    period: int  # the steps between exchanges


@kernel
def exchange_rows(weights: Matrix, hot: HotRows) -> None:
    """Add gain × (own - before) to the shared rows, and copy the result into `own` and `before`."""
    rows, own, before, row_bytes = hot.rows, hot.own, hot.before, weights.strides[0]
    for index in range(len(rows)):
        shared, column = address_of(weights) + rows[index] * row_bytes, 0
        mine, old = address_of(own) + index * row_bytes, address_of(before) + index * row_bytes
        while column < row_bytes:
            change = load(mine + column) - load(old + column)
            value = fma(splat(hot.gain), change, load(shared + column))
            for row in (shared, mine, old):
                store(row + column, value)
            column = next_column(column)
