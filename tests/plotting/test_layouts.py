from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy.spatial import KDTree

from tests.model.samples import random_model
from w2vcli.errors import UsageError
from w2vcli.kernels.tsne import attract, repulsion
from w2vcli.plotting.layouts import lay_out, pca, possible_layouts
from w2vcli.plotting.neighbor_table import directions, neighbor_table
from w2vcli.progress import ignore


def clusters(count):
    groups = np.arange(count) % 12
    noise = np.random.default_rng(0).normal(0, 0.05, (count, 12))
    return groups, (np.eye(12)[groups] + noise).astype(np.float32)


@pytest.mark.parametrize(("words", "k"), [(1, 12), (5, 12), (40, 30), (700, 12)])
def test_the_neighbour_table_is_that_of_a_full_sort(words, k):
    points = directions(random_model(words).vectors)
    cosines = points @ points.T
    assert neighbor_table(points, 1, ignore, points).rows.ravel().tolist() == list(range(words))
    np.fill_diagonal(cosines, -np.inf)
    rows = np.argsort(-cosines)[:, : min(k, words - 1)]
    table = neighbor_table(points, k, ignore)
    assert np.array_equal(table.rows, rows)
    assert table.cosines == pytest.approx(np.take_along_axis(cosines, rows, axis=1), abs=1e-6)


@pytest.mark.parametrize(("count", "spread"), [(9, 1), (33, 5), (1500, 1e-3), (1500, 30)])
def test_the_forces_are_those_of_the_formula(count, spread):
    random = np.random.default_rng(0)
    points = random.normal(0, spread, (count, 2))
    points = points[KDTree(points).indices]
    offsets = points[:, None] - points
    w = 1 / (1 + (offsets**2).sum(axis=2))
    p = np.triu(random.random((count, count)) * (random.random((count, count)) < 20 / count), 1)
    columns = np.ascontiguousarray(points.T, np.float32)

    def error(forces, weights):
        plain = (weights[..., None] * offsets).sum(axis=1)
        return np.linalg.norm(forces.T - plain) / np.linalg.norm(plain)

    with ThreadPoolExecutor(3) as pool:
        push, normalizer = repulsion(columns, pool)
    assert error(push, w**2) < 0.03
    assert normalizer == pytest.approx(w.sum() - count, rel=0.02)
    first, second = (rows.astype(np.int32) for rows in p.nonzero())
    pull = np.empty_like(columns)
    attract(columns, first, second, p[first, second].astype(np.float32), pull)
    assert error(pull, (p + p.T) * w) < 1e-5


@pytest.mark.parametrize("shape", [(20, 7), (5, 30)])
def test_pca_keeps_the_distances_of_points_in_a_plane(shape):
    random = np.random.default_rng(0)
    points = random.normal(size=(shape[0], 2)) @ random.normal(size=(2, shape[1])) + 5
    flat = pca(points, fitted=4)
    assert np.linalg.norm(flat - flat[0], axis=1) == pytest.approx(
        np.linalg.norm(points - points[0], axis=1)
    )


@pytest.mark.parametrize("mapped", [120, 600])
def test_tsne_keeps_each_word_beside_one_of_its_group(mapped):
    groups, vectors = clusters(600)
    flat = lay_out("tsne", vectors, ignore, mapped, neighbor_table(directions(vectors), 12, ignore))
    assert np.array_equal(groups[KDTree(flat).query(flat, 2)[1][:, 1]], groups)


def test_what_a_report_returns_is_ignored():
    _, vectors = clusters(60)
    assert np.array_equal(
        lay_out("tsne", vectors, lambda _: True), lay_out("tsne", vectors, ignore)
    )


def test_a_layout_is_used_or_refused():
    _, vectors = clusters(60)
    assert possible_layouts(vectors, "pca") == ["pca", "tsne"]
    for some, layout in [(vectors[:7], "tsne"), (vectors, "vectors"), (vectors[:, :2], "pca")]:
        with pytest.raises(UsageError, match="--layout"):
            possible_layouts(some, layout)
