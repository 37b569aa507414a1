"""Multiplying by a corpus's co-occurrence matrix without ever storing it.

With n(w, c) the count of c around w, weighted by distance, a cell of the matrix is

    log(1 + n(w, c) × row_factors[w] × column_factors[c])

Row w is counted from the places where w occurs, used, and forgotten. Since n(w, c) = n(c, w),
swapping the factors gives the transposed matrix.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2vcli.arrays import Floats
from w2vcli.kernels.compiling import inlined, kernel
from w2vcli.kernels.rows import Matrix, prefetch_rows
from w2vcli.kernels.simd import (
    LANES,
    TILE,
    VECTOR_BYTES,
    address_of,
    keep_rolled,
    splat,
    store,
    tile_fma,
    zero_tile,
)
from w2vcli.kernels.windows import BREAK, Ids

WIDTH = TILE * LANES
"""The columns that are multiplied at once. Their sums stay in registers."""
_COLUMNS = tuple(k * VECTOR_BYTES for k in range(TILE))
_LOOK_AHEAD = 12


class Concordance(NamedTuple):
    """Word w is in `ids` at places[starts[w]:starts[w + 1]]. `ids` has BREAK at both ends."""

    ids: Ids
    starts: NDArray[np.int64]
    places: Ids
    by_distance: Floats


@kernel
def index_places(concordance: Concordance, cursors: NDArray[np.int64]) -> None:
    """Fill `places`. `cursors` starts as `starts`."""
    for place, word in enumerate(concordance.ids):
        if word != BREAK:
            concordance.places[cursors[word]] = place
            cursors[word] += 1


@kernel
def add_totals(
    concordance: Concordance, start: int, stop: int, by_word: Floats, totals: NDArray[np.float64]
) -> None:
    """Add Σ n(w, c) × by_word[c] to totals[w], over the pairs that begin in ids[start:stop]."""
    ids = concordance.ids
    for place in range(start, stop):
        word, after = ids[place], np.float32(0)
        if word == BREAK:
            continue
        for distance in range(len(concordance.by_distance)):
            context = ids[place + distance + 1]
            if context == BREAK:
                break
            after += concordance.by_distance[distance] * by_word[context]
            totals[context] += concordance.by_distance[distance] * by_word[word]
        totals[word] += after


@kernel
def multiply(
    concordance: Concordance,
    row_factors: Floats,
    column_factors: Floats,
    words: Ids,
    matrix: Matrix,
    product: Matrix,
    cells: Floats,
    contexts: Ids,
) -> None:
    """Write the rows `words` of the product. `cells`, which is zero, and `contexts` are scratch."""
    first, row_bytes = address_of(matrix), matrix.strides[0]
    for word in words:
        count = _count_row(concordance, word, cells, contexts)
        for context in contexts[:count]:
            ratio = cells[context] * row_factors[word] * column_factors[context]
            cells[context] = np.log(np.float32(1) + ratio)
        sums = zero_tile()
        for index in range(count):
            keep_rolled()
            context, upcoming = contexts[index], contexts[min(index + _LOOK_AHEAD, count - 1)]
            prefetch_rows((first + upcoming * row_bytes,), row_bytes)
            sums = tile_fma(_COLUMNS, first + context * row_bytes, splat(cells[context]), sums)
            cells[context] = 0
        for k in range(TILE):
            store(address_of(product) + word * row_bytes + _COLUMNS[k], sums[k])


@kernel
def add_contexts(
    concordance: Concordance,
    vectors: Floats,
    weights: Floats,
    sums: Floats,
    totals: Floats,
    cells: Floats,
    contexts: Ids,
) -> None:
    """Add √n(w, c) × vectors[c] to sums[w], and √n(w, c) × weights[c] to totals[w].

    The root keeps a phrase that is repeated, such as a footer, from ruling the sum.
    """
    for word in range(len(sums)):
        row = sums[word]
        for context in contexts[: _count_row(concordance, word, cells, contexts)]:
            factor, vector = np.sqrt(cells[context]), vectors[context]
            for column in range(len(row)):
                row[column] += factor * vector[column]
            totals[word] += factor * weights[context]
            cells[context] = 0


@inlined
def _count_row(concordance: Concordance, word: int, cells: Floats, contexts: Ids) -> int:
    """Add up the word's contexts in `cells`, list them in `contexts`, and return their number."""
    count, places, first = 0, concordance.places, address_of(concordance.ids)
    for index in range(concordance.starts[word], concordance.starts[word + 1]):
        place, upcoming = places[index], places[min(index + _LOOK_AHEAD, len(places) - 1)]
        prefetch_rows((first + 4 * upcoming - VECTOR_BYTES,), 3 * VECTOR_BYTES)
        for direction in (-1, 1):
            for distance in range(len(concordance.by_distance)):
                context = concordance.ids[place + direction * (distance + 1)]
                if context == BREAK:
                    break
                contexts[count] = context
                count += cells[context] == 0
                cells[context] += concordance.by_distance[distance]
    return count
