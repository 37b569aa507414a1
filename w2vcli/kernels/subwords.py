"""Input vectors with subwords: the mean of the word's own row and the rows of its n-grams.

A word is averaged once as the window reaches it, is trained in a ring of workspace rows for as
long as it stays in reach, and then hands its change to its n-grams. So each n-gram is fetched
once a token, not once a pair.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2vcli.kernels.compiling import inlined, kernel
from w2vcli.kernels.rows import Addresses, Matrix, average, prefetch_rows, spread
from w2vcli.kernels.simd import VECTOR_BYTES, address_of, keep_rolled, prefetch
from w2vcli.kernels.windows import Ids


class SubwordRows(NamedTuple):
    """Word i is made of rows[starts[i]:starts[i + 1]], its own first. Empty without subwords.

    Each of `rows` has a gain, which scales its learning rate.
    """

    starts: NDArray[np.int64]
    rows: Ids
    gains: NDArray[np.float32]


@inlined
def slot(ring: Matrix, position: int) -> int:
    """The address of a position's two rows in a ring whose length is a power of two."""
    return int(address_of(ring)) + (2 * position & (len(ring) - 1)) * ring.strides[0]


@inlined
def slide(
    weights: Matrix,
    ngrams: SubwordRows,
    ids: Ids,
    ring: Matrix,
    addresses: Addresses,
    held: tuple[int, int],
    wanted: tuple[int, int],
) -> tuple[int, int]:
    """Move the ring from the positions that it holds to those wanted, and return those."""
    row_bytes = weights.strides[0]
    for position in range(held[0], min(wanted[0], held[1])):
        word = ids[position]
        if word >= 0:
            count = _list_rows(word, weights, ngrams, addresses)
            gains = ngrams.gains[ngrams.starts[word] :]
            spread(addresses[:count], gains, row_bytes, slot(ring, position))
    for position in range(max(wanted[0], held[1]), wanted[1]):
        word = ids[position]
        if word >= 0:
            count = _list_rows(word, weights, ngrams, addresses)
            average(addresses[:count], row_bytes, slot(ring, position))
        _prefetch_after(position, weights, ngrams, ids)
    return wanted


@inlined
def _prefetch_after(position: int, weights: Matrix, ngrams: SubwordRows, ids: Ids) -> None:
    """Finding a word's n-grams takes three reads, each of which needs the one before.

    So this fetches `starts` three words ahead, the list of rows two ahead, and the rows one ahead.
    """
    last, row_bytes = len(ids) - 1, weights.strides[0]
    prefetch(address_of(ngrams.starts) + 8 * ids[min(position + 3, last)])
    start = ngrams.starts[max(0, ids[min(position + 2, last)])]
    lists = address_of(ngrams.rows) + 4 * start, address_of(ngrams.gains) + 4 * start
    prefetch_rows(lists, 2 * VECTOR_BYTES)
    word = max(0, ids[min(position + 1, last)])
    for row in ngrams.rows[ngrams.starts[word] : ngrams.starts[word + 1]]:
        prefetch_rows((address_of(weights) + row * row_bytes,), row_bytes)


@inlined
def _list_rows(word: int, weights: Matrix, ngrams: SubwordRows, addresses: Addresses) -> int:
    """Put the addresses of a word's rows in `addresses`, and return their number."""
    rows = ngrams.rows[ngrams.starts[word] : ngrams.starts[word + 1]]
    for i in range(len(rows)):
        keep_rolled()
        addresses[i] = address_of(weights) + rows[i] * weights.strides[0]
    return len(rows)


@kernel
def average_words(
    weights: Matrix, ngrams: SubwordRows, addresses: Addresses, averaged: Matrix
) -> None:
    """Write each word's input vector into `averaged`, which has one row to spare."""
    row_bytes = weights.strides[0]
    for word in range(len(ngrams.starts) - 1):
        rows = addresses[: _list_rows(word, weights, ngrams, addresses)]
        average(rows, row_bytes, address_of(averaged) + word * row_bytes)
