"""What skip-gram and CBOW share as they go down the gradient of one shard's examples.

Threads may train the same weights without locks. That race is deliberate (Hogwild!): two threads
seldom write one row at once, and a lost update does no harm.
"""

from typing import NamedTuple

from w2vcli.kernels.compiling import inlined
from w2vcli.kernels.merge import HotRows
from w2vcli.kernels.rows import Addresses, Matrix, RowBlock, row_at
from w2vcli.kernels.sampling import TargetLists
from w2vcli.kernels.simd import address_of
from w2vcli.kernels.windows import Ids

AHEAD = 2
"""Rows are prefetched this many examples early, so that they arrive while others train."""
_HARMLESS_REPEATS = 3


class Workspace(NamedTuple):
    """One thread's working memory."""

    examples: Ids  # of one shard
    rows: Addresses  # of the input at each position of the shard; with subwords, in `ring`
    inputs: Addresses  # of one example, or of one word's n-grams
    gains: Matrix  # two for each row that is averaged, or that a change is spread to
    errors: Matrix
    means: Matrix  # CBOW's two means, and their changes
    spare: Matrix  # a row of zeros, which stands in for unused targets
    ring: Matrix  # with subwords, the vectors of the words in reach
    hot: HotRows
    lists: TargetLists


@inlined
def locate_rows(weights: Matrix, words: int, ids: Ids, subwords: bool, work: Workspace) -> RowBlock:
    """Put the addresses of the ids' input rows in the workspace, and return the output rows."""
    row_bytes, hot = weights.strides[0], len(work.hot.rows) // 2
    own, shared = address_of(work.hot.own), address_of(weights)
    for position in range(0 if subwords else len(ids)):
        work.rows[position] = row_at(RowBlock(shared, row_bytes, own, hot), ids[position])
    first_output = len(weights) - words
    return RowBlock(shared + first_output * row_bytes, row_bytes, own + hot * row_bytes, hot)


@inlined
def calmed(rate: float, repeats: int) -> float:
    """The rate for a window that has its centre word so many times.

    A word that fills a window, as in spam or a log, gets each step many times over, and would
    diverge at the full rate.
    """
    return rate * (_HARMLESS_REPEATS / repeats) ** 2 if repeats > _HARMLESS_REPEATS else rate
