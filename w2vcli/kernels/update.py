"""The update rule. Both models, with negative sampling or a tree, come down to it.

An input row x is scored against a target row t that has a sign: +1 where x should predict t,
and -1 where it should not. The loss is -log σ(sign × x·t), so with

    error = rate × sign × σ(-sign × x·t)

one step of gradient descent is x += error × t and t += error × x. In skip-gram the inputs of a
window share their targets, so `learn` fetches each target from memory once for all of them.
reference.py has the same rule in a few lines of numpy.
"""

from w2vcli.kernels.compiling import inlined
from w2vcli.kernels.rows import Addresses, prefetch_rows
from w2vcli.kernels.simd import (
    HALF_BYTES,
    TILE,
    VECTOR_BYTES,
    RowAddresses,
    Tile,
    Vector,
    fma,
    keep_rolled,
    load,
    logistic_loss,
    low_halves,
    next_column,
    splat,
    splat_tile,
    store,
    tile_fma,
    tile_sums,
    total,
    two_tile_sums,
    zero_tile,
)


@inlined
def learn(
    inputs: Addresses,
    targets: RowAddresses,
    signs: Vector,
    rate: float,
    row_bytes: int,
    errors: int,
    following: RowAddresses,
) -> float:
    """Train the input rows against six target rows, and return the summed loss.

    A sign of 0 marks an unused target. `errors` has room for half a vector an input.
    The `following` rows are fetched meanwhile.
    """
    # Inputs go in pairs, whose twelve scores share one vector.
    count, pairs = len(inputs), len(inputs) // 2
    for pair in range(pairs):
        keep_rolled()
        scores = score_two(inputs[2 * pair], targets, inputs[2 * pair + 1], targets, row_bytes)
        store(errors + pair * VECTOR_BYTES, scores)
    if count % 2:
        last = _products(inputs[count - 1], targets, row_bytes)
        store(errors + pairs * VECTOR_BYTES, tile_sums(last))
    prefetch_rows(following, row_bytes)

    losses = splat(0)
    for pair in range(pairs):
        keep_rolled()
        losses = losses + to_errors(errors + pair * VECTOR_BYTES, low_halves(signs, signs), rate)
    if count % 2:
        losses = losses + to_errors(errors + pairs * VECTOR_BYTES, signs, rate)

    for pair in range(pairs):
        i = 2 * pair
        _move_two(inputs[i], inputs[i + 1], errors + i * HALF_BYTES, targets, row_bytes)
    if count % 2:
        _move(inputs[count - 1], errors + (count - 1) * HALF_BYTES, targets, row_bytes)
    return float(total(losses))


@inlined
def to_errors(scores: int, signs: Vector, rate: float) -> Vector:
    """Replace each x·t at `scores` by its error, and return its loss."""
    loss, slope = logistic_loss(signs * load(scores))
    store(scores, splat(rate) * signs * slope)
    return loss * signs * signs


@inlined
def score_two(
    row: int, targets: RowAddresses, other: int, other_targets: RowAddresses, row_bytes: int
) -> Vector:
    """Each x·t of one row in the low half of a vector, and of the other row in the high half."""
    first = _products(row, targets, row_bytes)
    return two_tile_sums(first, _products(other, other_targets, row_bytes))


@inlined
def _products(row: int, targets: RowAddresses, row_bytes: int) -> Tile:
    """For each of the six targets, a vector whose lanes add up to x·t."""
    dots, column = zero_tile(), 0
    while column < row_bytes:
        dots = tile_fma(targets, column, load(row + column), dots)
        column = next_column(column)
    return dots


@inlined
def move_targets(
    x: Vector, error: Tile, targets: RowAddresses, column: int, moved: Vector
) -> Vector:
    """For one column of the six targets: t += error × x, and moved += error × t."""
    for k in range(TILE):
        t = load(targets[k] + column)
        moved = fma(error[k], t, moved)
        store(targets[k] + column, fma(error[k], x, t))
    return moved


@inlined
def _move(row: int, errors: int, targets: RowAddresses, row_bytes: int) -> None:
    error, column = splat_tile(errors), 0
    while column < row_bytes:
        x = load(row + column)
        store(row + column, move_targets(x, error, targets, column, x))
        column = next_column(column)


@inlined
def _move_two(first: int, second: int, errors: int, targets: RowAddresses, row_bytes: int) -> None:
    """`_move` for two inputs, which share each load and store of a target."""
    x_error, y_error, column = splat_tile(errors), splat_tile(errors + HALF_BYTES), 0
    while column < row_bytes:
        x = x_moved = load(first + column)
        y, y_change = load(second + column), splat(0)
        for k in range(TILE):
            t = load(targets[k] + column)
            x_moved, y_change = fma(x_error[k], t, x_moved), fma(y_error[k], t, y_change)
            store(targets[k] + column, fma(y_error[k], y, fma(x_error[k], x, t)))
        store(first + column, x_moved)
        store(second + column, load(second + column) + y_change)  # It may be the same row.
        column = next_column(column)
