"""Input vectors with subwords: the mean of the word's own row and the rows of its n-grams.

A word is averaged once as the window reaches it, is trained in a ring of workspace rows for as
long as it stays in reach, and then hands its change to its n-grams. So each n-gram is fetched
once a token, not once a pair.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2vcli.kernels.compiling import inlined, kernel
from w2vcli.kernels.rows import Matrix, add_scaled, average, prefetch_rows, spread
from w2vcli.kernels.sgd import Workspace
from w2vcli.kernels.simd import VECTOR_BYTES, address_of, keep_rolled, prefetch
from w2vcli.kernels.windows import Ids


class SubwordRows(NamedTuple):
    """Word i is made of rows[starts[i]:starts[i + 1]], its own first.

    Each of `rows` has a gain, which scales its learning rate.
    """

    starts: NDArray[np.int64]
    rows: Ids
    gains: NDArray[np.float32]


@inlined
def slide(
    weights: Matrix,
    ngrams: SubwordRows,
    ids: Ids,
    held: tuple[int, int],
    wanted: tuple[int, int],
    work: Workspace,
) -> tuple[int, int]:
    """Move the ring from the positions that it holds to those wanted, and return those.

    A position has two rows there: one to train, and a copy that tells how far it has moved.
    """
    row_bytes = weights.strides[0]
    for position in range(held[0], min(wanted[0], held[1])):
        if ids[position] >= 0:
            rows = work.inputs[: _list_rows(ids[position], weights, ngrams, work)]
            gains = ngrams.gains[ngrams.starts[ids[position]] :]
            for i in range(len(rows)):
                keep_rolled()
                work.gains[0, i], work.gains[1, i] = gains[i], 0
            add_scaled(work.rows[position], -1.0, work.rows[position] + row_bytes, row_bytes)
            spread(rows, work.gains, row_bytes, work.rows[position])
    for position in range(max(wanted[0], held[1]), wanted[1]):
        if ids[position] >= 0:
            _average_word(ids[position], weights, ngrams, work.rows[position], work)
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
def _list_rows(word: int, weights: Matrix, ngrams: SubwordRows, work: Workspace) -> int:
    """Put the addresses of a word's rows in the workspace, with gains of 1, and count them."""
    rows = ngrams.rows[ngrams.starts[word] : ngrams.starts[word + 1]]
    for i in range(len(rows)):
        keep_rolled()
        work.inputs[i] = address_of(weights) + rows[i] * weights.strides[0]
        work.gains[0, i] = work.gains[1, i] = 1
    return len(rows)


@inlined
def _average_word(
    word: int, weights: Matrix, ngrams: SubwordRows, at: int, work: Workspace
) -> None:
    rows = work.inputs[: _list_rows(word, weights, ngrams, work)]
    average(rows, work.gains, (len(rows), len(rows)), weights.strides[0], at)


@kernel
def average_words(weights: Matrix, ngrams: SubwordRows, means: Matrix, work: Workspace) -> None:
    """Write each word's input vector into `means`, which has one row to spare."""
    for word in range(len(ngrams.starts) - 1):
        _average_word(word, weights, ngrams, address_of(means[word]), work)
