"""The nearest words of every word at once, which a map and the explorer's lists are made from."""

from typing import NamedTuple

import numpy as np

from w2vcli.arrays import Floats, Rows, unit
from w2vcli.progress import Progress, Report

_TILE = 512


class NeighborTable(NamedTuple):
    """For each query, the rows of its nearest words and their cosines, nearest first."""

    rows: Rows
    cosines: Floats


def directions(vectors: Floats) -> Floats:
    """Unit vectors, on which distance ranks words as cosine does."""
    return unit(vectors).astype(np.float32)


def neighbor_table(
    points: Floats, k: int, report: Report, queries: Floats | None = None
) -> NeighborTable:
    """The `k` nearest of some unit vectors to each query, or else to each other.

    The search is exact. For many queries it is several times as quick as `model.neighbors.nearest`,
    which does without numba so that a single query starts at once.
    """
    from w2vcli.kernels.compiling import announcing_compilation
    from w2vcli.kernels.nearest import keep_nearest

    among_themselves = queries is None
    queries = points if queries is None else queries
    shape = len(queries), min(k, len(points) - among_themselves)
    rows, cosines = np.zeros(shape, np.intp), np.full(shape, -np.inf, np.float32)
    floors = np.full(len(queries), -np.inf, np.float32)
    with announcing_compilation(report):
        for top in range(0, len(queries) if cosines.size else 0, _TILE):
            # Among themselves, a tile above the diagonal serves for its mirror image too.
            for left in range(top if among_themselves else 0, len(points), _TILE):
                tile = queries[top : top + _TILE] @ points[left : left + _TILE].T
                if among_themselves and left == top:
                    np.fill_diagonal(tile, -np.inf)
                keep_nearest(
                    tile, top, left, among_themselves and left > top, cosines, rows, floors
                )
            report(Progress("Finding neighbours", top + len(tile), len(queries), "words"))
    return NeighborTable(rows, cosines)
