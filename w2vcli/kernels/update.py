"""The update rule. Both models, with negative sampling or a tree, come down to `learn`.

An input row x is scored against a target row t that has a sign: +1 where x should predict t,
and -1 where it should not. The loss is -log σ(sign × x·t), so with

    error = rate × sign × σ(-sign × x·t)

one step of gradient descent is x += error × t and t += error × x. The inputs of a window share
their targets, so each target is fetched from memory once for all of them.
reference.py has the same rule in a few lines of numpy.
"""

from w2vcli.kernels.compiling import inlined
from w2vcli.kernels.rows import Addresses, prefetch_rows
from w2vcli.kernels.simd import (
    TILE,
    VECTOR_BYTES,
    Rows,
    Vector,
    fma,
    keep_rolled,
    load,
    load_rows,
    logistic_loss,
    next_column,
    splat,
    splat_tile,
    store,
    tile_fma,
    tile_sums,
    total,
    zero_tile,
)


@inlined
def learn(
    inputs: Addresses,
    targets: Rows,
    signs: Vector,
    rate: float,
    row_bytes: int,
    errors: int,
    following: int,
) -> float:
    """Train the input rows against six target rows, and return the summed loss.

    A sign of 0 marks an unused target. `errors` has room for one vector an input.
    The six rows that are listed at `following` are fetched meanwhile.
    """
    count = len(inputs)
    for i in range(count):
        keep_rolled()
        store(errors + i * VECTOR_BYTES, _dots(inputs[i], targets, row_bytes))
    prefetch_rows(load_rows(following), row_bytes)

    losses = splat(0)
    for i in range(count):
        keep_rolled()
        loss, slope = logistic_loss(signs * load(errors + i * VECTOR_BYTES))
        store(errors + i * VECTOR_BYTES, splat(rate) * signs * slope)
        losses = losses + loss

    for pair in range(count // 2):
        i = 2 * pair
        _move_two(inputs[i], inputs[i + 1], errors + i * VECTOR_BYTES, targets, row_bytes)
    if count % 2:
        _move(inputs[count - 1], errors + (count - 1) * VECTOR_BYTES, targets, row_bytes)
    return float(total(losses * signs * signs))


@inlined
def _dots(row: int, targets: Rows, row_bytes: int) -> Vector:
    """x·t for each of the six targets."""
    dots, column = zero_tile(), 0
    while column < row_bytes:
        dots = tile_fma(targets, column, load(row + column), dots)
        column = next_column(column)
    return tile_sums(dots)


@inlined
def _move(row: int, errors: int, targets: Rows, row_bytes: int) -> None:
    """x += error × t and t += error × x, for each of the six targets."""
    error, column = splat_tile(errors), 0
    while column < row_bytes:
        x = moved = load(row + column)
        for k in range(TILE):
            t = load(targets[k] + column)
            moved = fma(error[k], t, moved)
            store(targets[k] + column, fma(error[k], x, t))
        store(row + column, moved)
        column = next_column(column)


@inlined
def _move_two(first: int, second: int, errors: int, targets: Rows, row_bytes: int) -> None:
    """`_move` for two inputs, which share each load and store of a target."""
    x_error, y_error, column = splat_tile(errors), splat_tile(errors + VECTOR_BYTES), 0
    while column < row_bytes:
        x_moved, y_change = load(first + column), splat(0)
        for k in range(TILE):
            t = load(targets[k] + column)
            x_moved, y_change = fma(x_error[k], t, x_moved), fma(y_error[k], t, y_change)
            t = fma(x_error[k], load(first + column), t)
            store(targets[k] + column, fma(y_error[k], load(second + column), t))
        store(first + column, x_moved)
        store(second + column, load(second + column) + y_change)  # It may be the same row.
        column = next_column(column)
