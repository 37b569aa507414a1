"""Fitting vectors for letter n-grams to the finished word vectors.

Ridge regression finds a row for each n-gram, so that the mean of a word's rows is near its vector.
That gives a vector to any unseen word. N-grams that are trained with the network also pull a
frequent word towards those that are spelt alike, and these do not.
"""

import re
from concurrent.futures import Executor, ThreadPoolExecutor

import numpy as np

from w2vcli.arrays import Floats, lengths, row_blocks, unit_floats
from w2vcli.kernels.ngrams import NgramLists, Solver, add_mean_rows, fit_rows
from w2vcli.kernels.rows import zeros
from w2vcli.kernels.simd import LANES
from w2vcli.model.parts import ModelParts
from w2vcli.model.subwords import FITTED_SCHEME, Subwords
from w2vcli.training.ngrams import shared_ngrams

_NOT_SPELT = re.compile(r"[\d\s]")  # Ids and numbers, and the phrases of imported vectors.
_RIDGE, _STEPS = 0.5, 4
_MOST_MIXED, _HALF_MIXED_COUNT = 0.3, 2000


def fit_subwords(model: ModelParts, threads: int, mix: bool) -> Subwords | None:
    """The rows of the n-grams, or None if the words are ids, whose spelling means nothing.

    With `mix`, each trained vector is also mixed with its n-gram estimate, by up to 30% for a
    rare word.
    """
    spelt = ["" if _NOT_SPELT.search(word) else word for word in model.words]
    if spelt.count("") > len(spelt) / 2:
        return None
    names, lists = shared_ngrams(spelt, most=len(spelt), fewest_words=2)
    if not names:
        return None
    vectors = model.vectors
    norms = np.maximum(lengths(vectors), 1e-20).astype(np.float32)[:, None]
    centre = np.einsum("ij,ik->j", vectors, 1 / norms) / len(vectors)
    with ThreadPoolExecutor(threads) as pool:
        rows = _fitted_rows(lists, len(names), vectors, norms, centre, pool)
        if mix:
            _mix(model, lists, rows, norms, centre, pool)
    # The rows were fitted to centred unit vectors. The projection undoes the centring and scaling.
    projection = np.vstack([np.eye(len(centre)), centre]) * np.median(norms)
    return Subwords(FITTED_SCHEME, names, rows, projection.astype(np.float32))


def _fitted_rows(
    lists: NgramLists, ngrams: int, vectors: Floats, norms: Floats, centre: Floats, pool: Executor
) -> Floats:
    """The rows whose means are nearest to the centred unit vectors. Columns are independent."""
    sizes = np.diff(lists.edges)
    diagonal = np.full(ngrams, _RIDGE, np.float32)
    np.add.at(diagonal, lists.listed, np.repeat(1 / np.maximum(sizes, 1, dtype=np.float32), sizes))
    rows = np.empty((ngrams, vectors.shape[1]), np.float32)

    def fit(start: int) -> None:
        columns, targets = slice(start, start + LANES), zeros(len(vectors), LANES)
        width = len(centre[columns])
        np.subtract(vectors[:, columns] / norms, centre[columns], out=targets[:, :width])
        solver = Solver(zeros(ngrams, LANES), zeros(ngrams, LANES), zeros(ngrams, 2 * LANES))
        fit_rows(lists, targets, diagonal, _RIDGE, _STEPS, solver)
        rows[:, columns] = solver.rows[:, :width]

    list(pool.map(fit, range(0, vectors.shape[1], LANES)))
    return rows


def _mix(
    model: ModelParts,
    lists: NgramLists,
    rows: Floats,
    norms: Floats,
    centre: Floats,
    pool: Executor,
) -> None:
    """Move the model's vectors towards their estimates, in place, and keep their lengths."""
    by_count = _MOST_MIXED / (1 + model.estimated_counts() / _HALF_MIXED_COUNT)
    shares = (by_count * (np.diff(lists.edges) > 0)).astype(np.float32)[:, None]

    def mix_block(part: slice) -> None:
        vectors = model.vectors[part]
        by_spelling = np.tile(centre, (len(vectors), 1))
        add_mean_rows(lists._replace(edges=lists.edges[part.start :]), rows, by_spelling)
        mixed: Floats = (1 - shares[part]) / norms[part] * vectors
        mixed += shares[part] * unit_floats(by_spelling)
        vectors[:] = unit_floats(mixed) * norms[part]

    list(pool.map(mix_block, row_blocks(model.vectors)))
