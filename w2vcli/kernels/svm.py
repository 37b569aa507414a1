"""Crammer and Singer's multi-class SVM, by coordinate descent on its dual.

This is liblinear's method (Keerthi et al. 2008), and the tests compare the two. liblinear itself
scores one class at a time, and its one random generator makes fits on threads unrepeatable.

Each row deals its cost out to the classes, all of it to its own at first. What it has dealt to a
rival class, times the row, is taken from that class's weights and added to its own class's.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from w2vcli.kernels.compiling import inlined, kernel
from w2vcli.kernels.rows import Matrix, Row, add_scaled, padded, zeros
from w2vcli.kernels.simd import address_of

Numbers = NDArray[np.intp]
_MOST_PASSES = 1000
_LEVEL = 0.01
"""Scores that lie this near each other count as level."""


def fit_svm(features: Any, classes: Numbers, count: int, cost: float, tolerance: float) -> Matrix:
    """A column of weights for each of `count` classes, from a float32 CSR matrix.

    No row may be all zeros. It stops after a pass in which no violation reaches `tolerance`.
    """
    weights, scratch = zeros(features.shape[1], padded(count)), zeros(2, padded(count))
    dealt = np.float32(cost) * np.eye(count, dtype=np.float32)[classes]
    sparse = features.data, features.indices, features.indptr
    shuffle = np.random.default_rng(0).permutation
    for _ in range(_MOST_PASSES):
        if _pass(weights, sparse, classes, dealt, shuffle(len(classes)), scratch) < tolerance:
            break
    return weights[:, :count]


@kernel
def _pass(
    weights: Matrix, sparse: Any, classes: Numbers, dealt: Matrix, order: Numbers, scratch: Matrix
) -> float:
    """Optimise each row in turn. Returns the largest violation, as `_deal` measures it."""
    (values, columns, edges), scores, changes = sparse, scratch[0], scratch[1]
    start, row_bytes, worst = address_of(weights), weights.strides[0], 0.0
    for row in order:
        for label in range(len(scores)):  # A row's own class should win by a margin of 1.
            scores[label], changes[label] = label != classes[row], 0
        first, stop, square = edges[row], edges[row + 1], 0.0
        for at in range(first, stop):
            add_scaled(address_of(scores), values[at], start + columns[at] * row_bytes, row_bytes)
            square += values[at] ** 2
        violation = _deal(dealt[row], scores, square, changes)
        for at in range(first, stop if violation else 0):
            add_scaled(start + columns[at] * row_bytes, values[at], address_of(changes), row_bytes)
        worst = max(worst, violation)
    return worst


@inlined
def _deal(dealt: Row, scores: Row, square: float, changes: Row) -> float:
    """Move cost from the lowest-scoring class that has some to the highest, until they are level.

    `square` is the row's squared length. Returns the violation: the widest gap that it met.
    """
    violation = 0.0
    for _ in range(len(dealt)):
        low, high = -1, 0
        for label in range(len(dealt)):
            if dealt[label] > 0 and (low < 0 or scores[label] < scores[low]):
                low = label
            if scores[label] > scores[high]:
                high = label
        gap = scores[high] - scores[low]
        if gap < _LEVEL:
            break
        violation, step = max(violation, gap), min(dealt[low], gap / (2 * square))
        dealt[low], dealt[high] = dealt[low] - step, dealt[high] + step
        changes[low], changes[high] = changes[low] + step, changes[high] - step
        scores[low], scores[high] = scores[low] + step * square, scores[high] - step * square
    return violation
