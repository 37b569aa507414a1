"""The types of arrays, and the small operations on them that several stages share."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]
Rows = NDArray[np.intp]
"""Row numbers, or any other indexes into an array."""
Flags = NDArray[np.bool_]

_ROWS_AT_ONCE = 2048
_ROWS_WORTH_SCIPY = 500


def lengths(vectors: Floats | Doubles) -> Doubles:
    """The length of each vector, summed in float64, where no float32 value can overflow."""
    squares: Doubles = np.einsum("...i,...i->...", vectors, vectors, dtype=np.float64)
    return np.sqrt(squares)


def unit(vectors: Floats | Doubles) -> Doubles:
    """Scale each vector to length 1. A zero vector stays zero, so its cosine with any is 0."""
    length = lengths(vectors)
    return np.asarray(vectors / np.where(length > 0, length, 1)[..., None])


def unit_floats(vectors: Floats) -> Floats:
    """`unit` in single precision, for the vectors of a training run, whose size is moderate."""
    length = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    scaled: Floats = vectors / np.maximum(length, np.float32(1e-20))[:, None]
    return scaled


def row_blocks(matrix: Floats) -> list[slice]:
    """Working on a few rows at a time saves a copy of the whole matrix, and suits threads."""
    return [slice(start, start + _ROWS_AT_ONCE) for start in range(0, len(matrix), _ROWS_AT_ONCE)]


def positions(starts: Rows, ends: Rows) -> tuple[Rows, Rows]:
    """All the ranges from `starts` to `ends` in one array, and the edges between them there."""
    edges = np.append(0, np.cumsum(ends - starts))
    places = np.repeat(starts - edges[:-1], ends - starts)
    places += np.arange(len(places))
    return places, edges


def span_sums(weights: np.ndarray, rows: np.ndarray, edges: Rows, table: Floats) -> Floats:
    """For each span between `edges`, the weighted sum of its `rows` of `table`."""
    weights = weights.astype(np.float32, copy=False)
    if len(rows) < _ROWS_WORTH_SCIPY:  # A query need not wait for it to load.
        sums = np.zeros((len(edges) - 1, table.shape[1]), np.float32)
        spans = np.repeat(np.arange(len(sums)), np.diff(edges))
        np.add.at(sums, spans, weights[:, None] * table[rows])
        return sums
    from scipy.sparse import csr_array

    if not (table.flags.c_contiguous and table.flags.aligned and table.dtype == np.float32):
        table, rows = table[rows], np.arange(len(rows))  # scipy would copy all of it.
    return np.asarray(csr_array((weights, rows, edges), (len(edges) - 1, len(table))) @ table)


def top_k(scores: np.ndarray, k: int) -> Rows:
    """The indexes of the `k` highest scores, highest first. Of equals, the earlier comes first."""
    candidates = np.arange(len(scores))
    if 0 < k < len(scores):
        candidates = np.flatnonzero(scores >= np.partition(scores, -k)[-k])
    return candidates[np.argsort(-scores[candidates], kind="stable")[:k]]


def to_16_bits(values: Floats) -> np.ndarray:
    """Half-precision floats, which is plenty for weights.

    Values beyond their range stay as they are.
    """
    largest = np.abs(values).max(initial=0)
    return values.astype(np.float16) if 0.01 < largest < 60_000 else values


def from_16_bits(stored: np.ndarray) -> Floats:
    return stored.astype(np.float32)
