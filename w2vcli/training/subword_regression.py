"""Fitting vectors for letter n-grams to the finished word vectors.

Ridge regression finds a row for each n-gram, so that the mean of a word's rows is near its vector.
That gives a vector to any unseen word. N-grams that are trained with the network also pull a
frequent word towards those that are spelt alike, and these do not.
"""

import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from scipy.sparse import csr_array

from w2vcli.arrays import Floats, lengths, unit
from w2vcli.model.parts import ModelParts
from w2vcli.model.subwords import FITTED_SCHEME, Subwords, shared_ngrams

_DIGIT = re.compile(r"\d")
_RIDGE, _STEPS = 0.5, 4
_MOST_MIXED, _HALF_MIXED_COUNT = 0.3, 2000
_COLUMNS_AT_ONCE, _ROWS_AT_ONCE = 20, 4096


def fit_subwords(model: ModelParts, threads: int, mix: bool) -> Subwords | None:
    """The rows of the n-grams, or None if the words are ids, whose spelling means nothing.

    With `mix`, each trained vector is also mixed with its n-gram estimate, by up to 30% for a
    rare word.
    """
    spelt = ["" if _DIGIT.search(word) else word for word in model.words]
    if spelt.count("") > len(spelt) / 2:
        return None
    names, listed, edges = shared_ngrams(spelt, most=len(spelt), fewest_words=2)
    if not names:
        return None
    holds = csr_array((np.ones(len(listed), np.float32), listed, edges))  # words × n-grams
    vectors, sizes = model.vectors, np.maximum(np.diff(edges), 1).astype(np.float32)[:, None]
    norms = np.maximum(lengths(vectors), 1e-20).astype(np.float32)[:, None]
    centre = np.einsum("ij,ik->j", vectors, 1 / norms) / len(vectors)
    rows = np.empty((len(names), vectors.shape[1]), np.float32)

    def fit(start: int) -> None:
        columns = slice(start, start + _COLUMNS_AT_ONCE)
        rows[:, columns] = _solve(holds, sizes, vectors[:, columns] / norms - centre[columns])

    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(fit, range(0, vectors.shape[1], _COLUMNS_AT_ONCE)))
    if mix:
        shares = _MOST_MIXED / (1 + model.estimated_counts() / _HALF_MIXED_COUNT)
        shares = (shares * (np.diff(edges) > 0))[:, None]
        for start in range(0, len(vectors), _ROWS_AT_ONCE):
            part = slice(start, start + _ROWS_AT_ONCE)
            by_spelling = unit(holds[part] @ rows / sizes[part] + centre)
            mixed = (1 - shares[part]) * unit(vectors[part]) + shares[part] * by_spelling
            vectors[part] = unit(mixed) * norms[part]
    # The rows were fitted to centred unit vectors. The projection undoes the centring and scaling.
    projection = np.vstack([np.eye(len(centre)), centre]) * np.median(norms)
    return Subwords(FITTED_SCHEME, names, rows, projection.astype(np.float32))


def _solve(holds: csr_array, sizes: Floats, targets: Floats) -> Floats:
    """Minimise Σ size × |mean of a word's rows − its target|² + ridge × |rows|².

    These are conjugate gradients on the normal equations, with their diagonal as preconditioner.
    """
    diagonal = holds.T @ (1 / sizes) + _RIDGE
    residual = holds.T @ targets
    rows, direction, last = np.zeros_like(residual), np.zeros_like(residual), np.float32(1)
    for _ in range(_STEPS):
        scaled = residual / diagonal
        fit = np.einsum("ij,ij->j", residual, scaled) + 1e-20
        direction, last = scaled + fit / last * direction, fit
        product = holds.T @ (holds @ direction / sizes) + _RIDGE * direction
        step = fit / (np.einsum("ij,ij->j", direction, product) + 1e-20)
        rows += step * direction
        residual -= step * product
    solution: Floats = rows
    return solution
