"""Listing the letter n-grams of a whole vocabulary, and fitting rows to them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2vcli.arrays import Floats, Rows
from w2vcli.kernels.compiling import inlined, kernel
from w2vcli.kernels.counting import Bytes
from w2vcli.kernels.rows import Matrix
from w2vcli.kernels.simd import VECTOR_BYTES, address_of, fma, load, prefetch, splat, store
from w2vcli.kernels.windows import BREAK, DROPPED, Ids

_SPACE, _NEWLINE = b" \n"
_LOOK_AHEAD = 24
_TINY = 1e-20


class NgramLists(NamedTuple):
    """Word w has the n-grams listed[edges[w]:edges[w + 1]]."""

    listed: Ids
    edges: NDArray[np.int64]


@kernel
def write_lines(text: Bytes, starts: Rows, ends: Rows, line_ends: Rows, lines: Bytes) -> None:
    """Write spans of a text as tokens, with a line end before each span that `line_ends` names."""
    written, span = 0, 0
    for line_end in line_ends:
        while span < line_end:
            for at in range(starts[span], ends[span]):
                lines[written] = text[at]
                written += 1
            lines[written] = _SPACE
            written, span = written + 1, span + 1
        lines[written] = _NEWLINE
        written += 1


@kernel
def drop_repeats(ids: Ids, counts: NDArray[np.int64]) -> None:
    """Mark each id that its line has had before as DROPPED, and take it off the counts."""
    first = 0
    for position in range(len(ids)):
        if ids[position] == BREAK:
            first = position + 1
            continue
        line, is_repeat = ids[first:position], False
        for earlier in range(len(line)):
            is_repeat |= line[earlier] == ids[position]
        if is_repeat:
            counts[ids[position]] -= 1
            ids[position] = DROPPED


class Solver(NamedTuple):
    """Room to fit one vector's worth of columns. Each matrix has a row for each n-gram."""

    rows: Matrix
    residual: Matrix
    search: Matrix  # two vectors, which are fetched together: the direction, and its product


@kernel
def fit_rows(
    lists: NgramLists, targets: Matrix, diagonal: Floats, ridge: float, steps: int, solver: Solver
) -> None:
    """Minimise Σ size × |mean of a word's rows − its target|² + ridge × |rows|², in `solver.rows`.

    These are conjugate gradients on the normal equations, with their diagonal as preconditioner.
    The solver starts as zeros.
    """
    rows, residual, search = solver
    for word in range(len(targets)):
        for ngram in lists.listed[lists.edges[word] : lists.edges[word + 1]]:
            at = address_of(residual[ngram])
            store(at, load(at) + load(address_of(targets[word])))
    last_fit = splat(1)
    for _ in range(steps):
        fit = splat(_TINY)
        for ngram in range(len(rows)):
            left = load(address_of(residual[ngram]))
            fit = fma(left * splat(1 / diagonal[ngram]), left, fit)
        kept, last_fit = fit / last_fit, fit
        for ngram in range(len(rows)):
            at, left = address_of(search[ngram]), load(address_of(residual[ngram]))
            direction = fma(kept, load(at), left * splat(1 / diagonal[ngram]))
            store(at, direction)
            store(at + VECTOR_BYTES, direction * splat(ridge))
        _add_products(lists, address_of(search))
        curvature = splat(_TINY)
        for ngram in range(len(rows)):
            at = address_of(search[ngram])
            curvature = fma(load(at), load(at + VECTOR_BYTES), curvature)
        step = fit / curvature
        for ngram in range(len(rows)):
            at, row = address_of(search[ngram]), address_of(rows[ngram])
            left = address_of(residual[ngram])
            store(row, fma(step, load(at), load(row)))
            store(left, load(left) - step * load(at + VECTOR_BYTES))


@inlined
def _add_products(lists: NgramLists, search: int) -> None:
    """Add each word's mean direction to the products of its n-grams."""
    listed, row_bytes = lists.listed, 2 * VECTOR_BYTES
    for word in range(len(lists.edges) - 1):
        start, stop, summed = lists.edges[word], lists.edges[word + 1], splat(0)
        for place in range(start, stop):
            coming = search + listed[min(place + _LOOK_AHEAD, len(listed) - 1)] * row_bytes
            prefetch(coming)
            prefetch(coming + VECTOR_BYTES)
            summed = summed + load(search + listed[place] * row_bytes)
        mean = summed * splat(1 / max(1, stop - start))
        for place in range(start, stop):
            product = search + listed[place] * row_bytes + VECTOR_BYTES
            store(product, load(product) + mean)


@kernel
def add_mean_rows(lists: NgramLists, rows: Floats, sums: Floats) -> None:
    """Add the mean of each word's n-gram rows to its row of `sums`."""
    for word in range(len(sums)):
        ngrams, summed = lists.listed[lists.edges[word] : lists.edges[word + 1]], sums[word]
        share = np.float32(1 / max(1, len(ngrams)))
        for ngram in ngrams:
            row = rows[ngram]
            for column in range(len(row)):
                summed[column] += share * row[column]
