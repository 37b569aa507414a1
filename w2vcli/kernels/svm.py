"""Linear SVMs with the squared hinge loss, one for each class against the rest.

The method is liblinear's: coordinate descent on the dual (Hsieh et al. 2008), and the tests compare
the two. liblinear fits one class at a time, and its one random generator makes fits on threads
unrepeatable. Here one pass over a row's features serves all classes.
"""

from typing import Any

import numpy as np

from w2vcli.arrays import Rows
from w2vcli.kernels.compiling import inlined, kernel
from w2vcli.kernels.rows import Matrix, Row, add_scaled, padded, zeros
from w2vcli.kernels.simd import address_of

_MOST_PASSES = 1000


def fit_svm(features: Any, classes: Rows, count: int, costs: Row, tolerance: float) -> Matrix:
    """A column of weights for each of `count` classes, from a float32 CSR matrix.

    `costs` has each row's C. Fitting stops after a pass in which no gradient reaches `tolerance`.
    """
    weights, scratch = zeros(features.shape[1], padded(count)), zeros(2, padded(count))
    duals = np.zeros((len(classes), count), np.float32)
    sparse = features.data, features.indices, features.indptr
    shuffle = np.random.default_rng(0).permutation
    for _ in range(_MOST_PASSES):
        order = shuffle(len(classes))
        if _pass(weights, sparse, classes, costs, duals, order, scratch) < tolerance:
            break
    return weights[:, :count]


@kernel
def _pass(
    weights: Matrix,
    sparse: Any,
    classes: Rows,
    costs: Row,
    duals: Matrix,
    order: Rows,
    scratch: Matrix,
) -> float:
    """Optimise each row's dual variables in turn. Returns the largest gradient that it met."""
    (values, columns, edges), scores, changes = sparse, scratch[0], scratch[1]
    start, row_bytes, worst = address_of(weights), weights.strides[0], 0.0
    for row in order:
        for label in range(len(scores)):
            scores[label] = 0
        first, stop, square = edges[row], edges[row + 1], 0.0
        for at in range(first, stop):
            add_scaled(address_of(scores), values[at], start + columns[at] * row_bytes, row_bytes)
            square += values[at] ** 2
        gradient = _step(duals[row], scores, classes[row], square, 0.5 / costs[row], changes)
        for at in range(first, stop if gradient else 0):
            add_scaled(start + columns[at] * row_bytes, values[at], address_of(changes), row_bytes)
        worst = max(worst, gradient)
    return worst


@inlined
def _step(duals: Row, scores: Row, own: int, square: float, ridge: float, changes: Row) -> float:
    """A Newton step for each class, which keeps its dual at 0 or above.

    `square` is the row's squared length. `changes` gets the multiple of the row to add to each
    class's weights. Returns the largest projected gradient.
    """
    largest = 0.0
    for label in range(len(duals)):
        sign = 1 if label == own else -1
        gradient = sign * scores[label] - 1 + ridge * duals[label]
        step = max(-gradient / (square + ridge), -duals[label])
        duals[label] += step
        changes[label] = sign * step
        largest = max(largest, abs(gradient) if step else 0.0)
    return largest
