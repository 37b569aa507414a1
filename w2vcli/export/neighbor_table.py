"""The nearest words of every word at once, which a map and the explorer's lists are made from."""

from typing import NamedTuple

import numpy as np

from w2vcli.model.search import Floats, Rows, unit
from w2vcli.progress import Progress, Report

_TILE_QUERIES = 256
_GROUP = 16
_SCALED_ROWS = 8192


class NeighborTable(NamedTuple):
    """For each query, the rows of its nearest words and their cosines, nearest first."""

    rows: Rows
    cosines: Floats


def directions(vectors: Floats) -> Floats:
    """Unit vectors, on which distance ranks words as cosine does."""
    starts = range(0, len(vectors), _SCALED_ROWS)
    return np.vstack([unit(vectors[i : i + _SCALED_ROWS]).astype(np.float32) for i in starts])


def neighbor_table(
    points: Floats, k: int, report: Report, queries: Floats | None = None
) -> NeighborTable:
    """The `k` nearest of some unit vectors to each query, or else to each other.

    The search is exact. It suits up to about 100,000 points, for which it is several times as
    fast as `model.search.nearest`, as it sorts only a few of each query's cosines.
    """
    among_themselves = queries is None
    queries = points if queries is None else queries
    k = min(k, len(points) - among_themselves)
    table = NeighborTable(
        np.empty((len(queries), k), np.intp), np.empty((len(queries), k), np.float32)
    )
    groups = max(k, -(-len(points) // _GROUP))
    cosines = np.full((_TILE_QUERIES, _GROUP * groups), -np.inf, np.float32)
    for start in range(0, len(queries) if k else 0, _TILE_QUERIES):
        end = min(start + _TILE_QUERIES, len(queries))
        tile = cosines[: end - start]
        np.matmul(queries[start:end], points.T, out=tile[:, : len(points)])
        if among_themselves:
            np.fill_diagonal(tile[:, start:end], -np.inf)
        table.rows[start:end], table.cosines[start:end] = _largest(tile, k)
        report(Progress("Finding neighbours", end, len(queries), "words"))
    return table


def _largest(cosines: Floats, k: int) -> tuple[Rows, Floats]:
    """The columns of each row's `k` largest values, and those values, largest first."""
    # The k largest values lie in the k groups of columns that have the largest maxima.
    maxima = cosines.reshape(len(cosines), _GROUP, -1).max(axis=1)
    best_groups = np.argpartition(maxima, -k, axis=1)[:, -k:]
    columns = best_groups[:, :, None] + np.arange(_GROUP) * maxima.shape[1]
    columns = columns.reshape(len(cosines), -1)
    candidates = np.take_along_axis(cosines, columns, axis=1)
    columns = np.take_along_axis(columns, np.argpartition(candidates, -k)[:, -k:], axis=1)
    values = np.take_along_axis(cosines, columns, axis=1)
    order = np.lexsort((columns, -values))
    return np.take_along_axis(columns, order, axis=1), np.take_along_axis(values, order, axis=1)
