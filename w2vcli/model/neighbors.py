"""The words nearest to a query.

The search is exact, and goes a tile at a time so that the vectors can stay memory-mapped.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, Self, get_args

import numpy as np
from numpy.typing import ArrayLike

from w2vcli.arrays import Doubles, Floats, Rows, lengths, unit
from w2vcli.errors import UsageError
from w2vcli.model.lookup import QueryError, is_number
from w2vcli.model.parts import ModelParts
from w2vcli.model.stand_ins import Entry, StandIn
from w2vcli.notebook import html_table
from w2vcli.options import checked_count

Metric = Literal["cosine", "euclidean"]
Pooling = Literal["weighted", "mean"]

TILE_WORDS = 8192
TILE_QUERIES = 256
_RUNNERS_UP = 8  # Candidates beyond k, in case float32 has ranked near ties wrongly.
_SPARE_NEIGHBORS = 4  # Words beyond k, since a query's own words and numbers are left out.


class Neighbor(NamedTuple):
    """A word and its cosine similarity to the query, or its Euclidean distance from it."""

    word: str
    score: float


class Neighbors(list[Neighbor]):
    """A list of neighbours, nearest first, that a notebook shows as a table."""

    def _repr_html_(self) -> str:
        return html_table(["word", "score"], ((word, f"{score:.3f}") for word, score in self))


@dataclass(frozen=True)
class Answer:
    """The neighbours of one query, or the reason why it has none."""

    query: str
    neighbors: list[Neighbor]
    composed: tuple[str, ...] = ()
    error: QueryError | None = None
    stand_ins: tuple[StandIn, ...] = ()


class Target(NamedTuple):
    """A point to search near, and the words that it was made of."""

    point: Doubles
    entries: list[Entry]

    @classmethod
    def of_vector(cls, vector: ArrayLike, dim: int, metric: Metric) -> Self:
        point = np.asarray(vector)
        is_vector = point.dtype.kind in "fiu" and point.shape == (dim,)
        if not is_vector or not np.isfinite(point).all():
            raise UsageError(
                f"A query is a string, or a vector of {dim} finite numbers. "
                "For several queries, use answers."
            )
        if metric == "cosine" and not point.any():
            raise QueryError("A zero vector has no cosine with any word.")
        return cls(point.astype(np.float64), [])

    @classmethod
    def of_sum(cls, query: str, terms: list[tuple[int, Entry]], metric: Metric) -> Self:
        """`terms` are the signs and the words of the query."""
        entries = [entry for _, entry in terms]
        signs = np.array([sign for sign, _ in terms], dtype=np.float64)
        vectors = np.array([entry.vector for entry in entries])
        if metric == "euclidean":
            return cls(signs @ vectors, entries)
        # Each word counts alike, whatever its length, as in word2vec and gensim.
        point = signs @ unit(vectors)
        if lengths(point) < 1e-9:
            raise QueryError(f'"{query}" is a zero vector, which has no cosine with any word.')
        return cls(point, entries)


def find_neighbors(
    model: ModelParts, targets: Sequence[Target], k: int, metric: Metric, min_count: int | None
) -> list[list[Neighbor]]:
    """The neighbours of each target. If filtering leaves too few, the search widens."""
    checked_count("k", k)
    if metric not in get_args(Metric):
        raise UsageError(f"The metric is cosine or euclidean, not {metric!r}.")
    allowed = _rows_seen(model, min_count)
    # In the usual order of falling counts, the rows are a slice, and nothing is copied.
    kept = slice(len(allowed)) if allowed[-1] == len(allowed) - 1 else allowed
    found: list[list[Neighbor]] = [[] for _ in targets]
    pending, wanted = list(range(len(targets))), k + _SPARE_NEIGHBORS
    while pending:
        points = np.array([targets[query].point for query in pending])
        rows, scores = nearest(model.vectors[kept], model.norms[kept], points, wanted, metric)
        for query, own_rows, own_scores in zip(pending, allowed[rows], scores, strict=True):
            own = {entry.word for entry in targets[query].entries}
            shuns_numbers = model.sets_numbers_apart and not any(map(is_number, own))
            words = (model.words[row] for row in own_rows)
            found[query] = [
                Neighbor(word, score)
                for word, score in zip(words, own_scores.tolist(), strict=True)
                if word not in own and not (shuns_numbers and is_number(word))
            ][:k]
        pending = [query for query in pending if len(found[query]) < k and wanted < len(allowed)]
        wanted *= 8
    return found


def _rows_seen(model: ModelParts, min_count: int | None) -> Rows:
    if min_count is None:
        return np.arange(len(model.words))
    if model.counts is None:
        raise UsageError("--min-count needs the words' counts, and a vector file has none.")
    if min_count > (most := model.counts.max()):
        raise UsageError(f"No word reaches --min-count {min_count}. The most is {most:,}.")
    return np.flatnonzero(model.counts >= min_count)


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
