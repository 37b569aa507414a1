"""Exact nearest neighbours, a tile at a time so that the vectors can stay memory-mapped."""

from typing import Literal

import numpy as np

from w2vcli.arrays import Doubles, Floats, Rows, lengths, unit

Metric = Literal["cosine", "euclidean"]
Pooling = Literal["weighted", "mean"]

TILE_WORDS = 8192
TILE_QUERIES = 256
_RUNNERS_UP = 8  # Candidates beyond k, in case float32 has ranked near ties wrongly.


def nearest(
    vectors: Floats, norms: Doubles, targets: Doubles, k: int, metric: Metric
) -> tuple[Rows, Doubles]:
    """For each target, its `k` nearest rows and their similarities or distances, nearest first.

    `norms` is `lengths(vectors)`.
    """
    k = min(k, len(vectors))
    pool = min(k + _RUNNERS_UP, len(vectors))
    rows = np.empty((len(targets), k), np.intp)
    scores = np.empty((len(targets), k))
    if metric == "cosine":
        targets = unit(targets)
    for start in range(0, len(targets), TILE_QUERIES):
        candidates = _best_rows(vectors, norms, targets[start : start + TILE_QUERIES], pool, metric)
        # Near ties are settled in float64, then by frequency, whatever else is in the batch.
        for query, found in enumerate(candidates, start):
            if metric == "cosine":
                score = np.clip(unit(vectors[found]) @ targets[query], -1, 1)
                order = np.lexsort((found, -score))
            else:
                score = lengths(vectors[found] - targets[query])
                order = np.lexsort((found, score))
            rows[query], scores[query] = found[order[:k]], score[order[:k]]
    return rows, scores


def _best_rows(vectors: Floats, norms: Doubles, targets: Doubles, k: int, metric: Metric) -> Rows:
    best = np.full((len(targets), k), -np.inf)
    best_rows = np.zeros((len(targets), k), np.intp)
    width = max(k, TILE_WORDS)
    for start in range(0, len(vectors), width):
        tile = slice(start, start + width)
        closeness = _closeness(vectors[tile], norms[tile], targets, metric)
        # After the first tiles, few targets find anything better, and only those are sorted.
        improved = np.flatnonzero(closeness.max(axis=1) > best.min(axis=1))
        merged = np.hstack([best[improved], closeness[improved]])
        kept = np.argpartition(merged, -k, axis=1)[:, -k:]
        earlier = np.take_along_axis(best_rows[improved], np.minimum(kept, k - 1), axis=1)
        best_rows[improved] = np.where(kept < k, earlier, kept - k + start)
        best[improved] = np.take_along_axis(merged, kept, axis=1)
    return best_rows


def _closeness(tile: Floats, norms: Doubles, targets: Doubles, metric: Metric) -> Floats | Doubles:
    """A targets × words table in which larger is nearer."""
    if metric == "euclidean":
        # |t - v|² = |t|² - (2 t·v - |v|²). The terms nearly cancel, hence float64.
        return 2 * targets @ tile.T - norms**2
    if norms.max() > 1e30:
        return targets @ unit(tile).T
    products: Floats = targets.astype(np.float32) @ tile.T
    products /= np.maximum(norms, np.finfo(np.float32).tiny).astype(np.float32)
    return products
