"""t-SNE: a layout that keeps neighbours together. Longer distances in it mean little."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

from w2vcli.arrays import Doubles, Floats
from w2vcli.kernels.compiling import announcing_compilation
from w2vcli.kernels.tsne import attract, repulsion
from w2vcli.machine import usable_cores
from w2vcli.plotting.neighbor_table import NeighborTable, neighbor_table
from w2vcli.progress import Progress, Report

_PERPLEXITY = 30
# Each phase is a number of steps, and the factor by which attraction is exaggerated in them.
_PHASES = [(250, 12.0), (500, 1.0)]
_JOINING_PHASES = [(50, 1.0)]
_MOMENTUM = 0.8
_LONGEST_MOVE = 5.0
_STEPS_A_SORT = 10
_ANCHORS = 5


def tsne(points: Floats, start: Doubles, report: Report) -> Doubles:
    """Lay out unit vectors, beginning from the rough layout `start`."""
    perplexity = min(_PERPLEXITY, (len(points) - 1) / 4)
    affinities = _affinities(neighbor_table(points, int(3 * perplexity), report), perplexity)
    return _descend(start * (1e-4 / start[:, 0].std()), affinities, _PHASES, 0, report)


def joined(layout: Doubles, points: Floats, neighbors: NeighborTable, report: Report) -> Doubles:
    """Extend a layout of the first `points` to all of them. The first keep their arrangement."""
    mapped = len(layout)
    if mapped == len(points):
        return layout
    # A layout's area grows with the number of its points, so make room for the new ones.
    layout = layout * (len(points) / mapped) ** 0.3
    # A word starts beside the most central of its nearest mapped words. Their mean could lie
    # between two clusters, near none of them.
    anchors = layout[neighbor_table(points[:mapped], _ANCHORS, report, points[mapped:]).rows]
    apart = np.linalg.norm(anchors[:, :, None] - anchors[:, None], axis=3).sum(axis=2)
    places = anchors[np.arange(len(anchors)), apart.argmin(axis=1)]
    places += np.random.default_rng(0).normal(0, 0.5, places.shape)
    affinities = _affinities(neighbors, neighbors.rows.shape[1] * 2 / 3)
    return _descend(np.vstack([layout, places]), affinities, _JOINING_PHASES, mapped, report)


def _affinities(neighbors: NeighborTable, perplexity: float) -> sparse.coo_array:
    """p_ij for i < j. Each word spreads its share over about `perplexity` of its neighbours."""
    count, k = neighbors.rows.shape
    # The squared distance of two unit vectors is 2 - 2 cos. Only its differences matter.
    distances = 2 * (neighbors.cosines[:, :1] - neighbors.cosines)
    # Bisect, for all words at once, on the logarithm of each one's Gaussian precision.
    log_precision = np.zeros((count, 1), np.float32)
    for halving in range(18):
        exponents = distances * np.exp(log_precision)
        shares = np.exp(-np.minimum(exponents, 50))
        total = shares.sum(axis=1, keepdims=True)
        shares /= total
        entropy = np.log(total) + (shares * exponents).sum(axis=1, keepdims=True)
        log_precision += np.where(entropy > np.log(perplexity), 8, -8) / 2**halving
    pairs = np.repeat(np.arange(count), k), neighbors.rows.ravel()
    one_way = sparse.csr_array((shares.ravel() / (2 * count), pairs), shape=(count, count))
    return sparse.triu(one_way + one_way.T, format="coo")


def _descend(
    start: Doubles,
    affinities: sparse.coo_array,
    phases: list[tuple[int, float]],
    fixed: int,
    report: Report,
) -> Doubles:
    """Gradient descent with momentum and a gain for each coordinate. The first `fixed` stay."""
    points = np.ascontiguousarray(start.T, np.float32)
    first, second = affinities.row.astype(np.int32), affinities.col.astype(np.int32)
    weights = affinities.data.astype(np.float32)
    gradient = np.empty_like(points)
    done, total = 0, sum(steps for steps, _ in phases)
    with announcing_compilation(report), ThreadPoolExecutor(usable_cores()) as pool:
        for steps, exaggeration in phases:
            move, gains = np.zeros_like(points), np.ones_like(points)
            rate = len(start) / exaggeration
            for step in range(steps):
                if step % _STEPS_A_SORT == 0:
                    order = KDTree(points.T).indices
                    report(Progress("Drawing the map", done + step, total, "steps"))
                attract(points, first, second, weights, gradient)
                gradient *= exaggeration
                push, normalizer = repulsion(points.take(order, axis=1), pool)
                for axis in range(2):
                    gradient[axis, order] -= push[axis] / normalizer
                gradient[:, :fixed] = 0
                gains = np.where(move * gradient < 0, gains + 0.2, gains * 0.8 + 0.01)
                move = _MOMENTUM * move - rate * gains * gradient
                move *= _LONGEST_MOVE / np.maximum(np.hypot(*move), _LONGEST_MOVE)
                points += move
            done += steps
    report(Progress("Drawing the map", total, total, "steps"))
    return points.T.astype(np.float64)
