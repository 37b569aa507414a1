"""Flattening vectors to the two dimensions of a map."""

from typing import Literal

import numpy as np

from w2vcli.arrays import Doubles, Floats
from w2vcli.errors import UsageError
from w2vcli.plotting.neighbor_table import NeighborTable, directions
from w2vcli.progress import Report

Layout = Literal["tsne", "pca", "vectors"]
TITLES: dict[Layout, str] = {"tsne": "t-SNE", "pca": "PCA", "vectors": "Vectors"}

_FEWEST_FOR_TSNE = 8


def possible_layouts(vectors: Floats, wanted: Layout | None = None) -> list[Layout]:
    """The ways to draw these vectors, with the `wanted` one, or else the best, first."""
    possible: list[Layout]
    if vectors.shape[1] <= 2:
        possible, reason = ["vectors"], "A model of 1 or 2 dimensions is drawn as it is"
    elif len(vectors) < _FEWEST_FOR_TSNE or np.ptp(directions(vectors), axis=0).max() < 1e-5:
        possible, reason = ["pca"], f"t-SNE needs {_FEWEST_FOR_TSNE} words whose vectors differ"
    else:
        possible, reason = ["tsne", "pca"], ""
    if wanted is None or wanted in possible:
        return sorted(possible, key=lambda layout: layout != wanted)
    if wanted == "vectors":
        reason = "Only a model of 1 or 2 dimensions can be drawn as it is"
    raise UsageError(f"{reason}. Leave out --layout.")


def lay_out(
    layout: Layout,
    vectors: Floats,
    report: Report,
    mapped: int | None = None,
    neighbors: NeighborTable | None = None,
) -> Doubles:
    """An x and a y for each vector.

    Args:
        layout: One of `possible_layouts(vectors[:mapped])`.
        vectors: The vectors to draw.
        report: Is called with progress.
        mapped: The first so many vectors decide the layout, and the others are fitted into it.
        neighbors: The neighbours of all the vectors, which is needed along with `mapped`.
    """
    if layout == "vectors":
        return _two_columns(vectors.astype(np.float64))
    points = directions(vectors)
    flat = pca(points, mapped)
    if layout == "pca":
        return flat
    from w2vcli.plotting.tsne import joined, tsne

    # A t-SNE layout can be turned freely, so lay its longer side across.
    flat = pca(tsne(points[:mapped], flat[:mapped], report))
    return flat if neighbors is None else joined(flat, points, neighbors, report)


def pca(points: Floats | Doubles, fitted: int | None = None) -> Doubles:
    """Project on the two directions in which the first `fitted` points spread most."""
    centred = points - points[:fitted].mean(axis=0, dtype=np.float64)
    sample = centred[:fitted]
    # Both give the same directions, and the smaller matrix gives them sooner.
    smaller = sample.T @ sample if len(sample) > sample.shape[1] else sample
    axes = np.linalg.svd(smaller, full_matrices=False).Vh[:2]
    # The sign of a direction is arbitrary. Fix it, so that no machine draws a mirror image.
    signs = np.sign(axes[np.arange(len(axes)), np.abs(axes).argmax(axis=1)])
    return _two_columns(centred @ axes.T * signs)


def _two_columns(points: Doubles) -> Doubles:
    return np.pad(points, [(0, 0), (0, 2 - points.shape[1])])
