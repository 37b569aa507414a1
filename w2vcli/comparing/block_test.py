"""The test of whether a word's contexts differ between two sides more than between their blocks.

docs/using.md gives the method in a paragraph.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from w2vcli.arrays import Doubles, Flags, Floats, Rows
from w2vcli.corpus.encoded import EncodedCorpus
from w2vcli.kernels.cooccurrence import Concordance, add_contexts
from w2vcli.kernels.windows import BREAK
from w2vcli.machine import one_blas_thread
from w2vcli.model.embeddings import Embeddings
from w2vcli.progress import Progress, Report

WINDOW = 5
SHUFFLES = 200
_ENOUGH_USES = 9
"""A block weighs more with each use of the word, up to so many."""
_WORDS_AT_ONCE = 256
_BY_DISTANCE = np.ones(WINDOW, np.float32)


class Contexts(NamedTuple):
    """What each word of a corpus adds to its neighbours' contexts: a direction times a weight."""

    vectors: Floats
    weights: Floats

    @classmethod
    def of(cls, model: Embeddings, corpus: EncodedCorpus) -> "Contexts":
        rows = np.array([model.index.get(word, -1) for word in corpus.vocabulary.words])
        weights = model.word_space.weights[rows] * (rows >= 0)
        vectors = model.word_space.direction_sums(weights, rows.clip(0), np.arange(len(rows) + 1))
        return cls(vectors.astype(np.float32), weights.astype(np.float32))


class Gaps(NamedTuple):
    """For each word: how much its sides differ, and what shuffling the blocks makes of that."""

    gaps: Doubles
    """The observed gap, less the mean of the shuffled ones."""
    spreads: Doubles
    shuffled: Floats
    """A row of gaps for each word, in units of their spread."""

    def false_rates(self, is_candidate: Flags) -> Doubles:
        """For each word, the lowest expected share of false finds in a list that includes it.

        That list has the candidates from some score up. Shuffling tells how many chance gives.
        """
        scores = (self.gaps / self.spreads).astype(np.float32)
        observed, by_chance = (
            np.sort(scores[is_candidate]),
            np.sort(self.shuffled[is_candidate], None),
        )
        order = np.argsort(scores, kind="stable")
        listed = np.maximum(len(observed) - observed.searchsorted(scores[order]), 1)
        false = (len(by_chance) - by_chance.searchsorted(scores[order]) + 1) / (SHUFFLES + 1)
        rates = np.empty(len(scores))
        rates[order] = np.minimum.accumulate(false / listed).clip(max=1)
        return rates


def measure_gaps(
    corpus: EncodedCorpus,
    contexts: Contexts,
    words: Rows,
    sides: Sequence[Sequence[range]],
    threads: int,
    report: Report,
) -> Gaps:
    """`words` are ids in ascending order, and `sides` has the blocks of either side."""
    blocks = [*sides[0], *sides[1]]
    is_first = np.arange(len(blocks)) < len(sides[0])
    shuffle = np.random.default_rng(0).permutation
    splits = np.array([is_first, *(shuffle(is_first) for _ in range(SHUFFLES))])
    pairing = _Pairing(splits)

    def measure(start: int) -> Floats:
        some = words[start : start + _WORDS_AT_ONCE]
        return pairing.gaps(*block_means(corpus, contexts, some, blocks))

    results = []
    with one_blas_thread(), ThreadPoolExecutor(threads) as pool:
        for result in pool.map(measure, range(0, len(words), _WORDS_AT_ONCE)):
            results.append(result)
            report(Progress("Comparing", len(results) * _WORDS_AT_ONCE, len(words), "words"))
    gaps = np.vstack(results)
    gaps -= gaps[:, 1:].mean(axis=1, keepdims=True)
    spreads = np.maximum(gaps[:, 1:].std(axis=1), 1e-6)
    return Gaps(gaps[:, 0].astype(float), spreads.astype(float), gaps[:, 1:] / spreads[:, None])


def block_means(
    corpus: EncodedCorpus, contexts: Contexts, words: Rows, blocks: Sequence[range]
) -> tuple[Floats, Rows]:
    """The mean context of each word in each block, and its number of uses there."""
    sums = np.zeros((len(blocks), len(words), contexts.vectors.shape[1]), np.float32)
    totals, uses = np.zeros(sums.shape[:2], np.float32), np.zeros(sums.shape[:2], np.intp)
    # The last place is for BREAK, which is -1.
    numbers = np.full(len(contexts.weights) + 1, -1, np.int32)
    numbers[words] = np.arange(len(words))
    scratch = np.zeros(len(numbers), np.float32), np.empty(len(numbers) + 1, np.int32)
    for block, span in enumerate(blocks):
        for _, piece in corpus.pieces(span):
            ids = np.pad(piece, 1, constant_values=BREAK)
            places = np.flatnonzero((ids >= words[0]) & (ids <= words[-1])).astype(np.int32)
            places = places[numbers[ids[places]] >= 0]
            owners = numbers[ids[places]]
            counts = np.bincount(owners, minlength=len(words))
            places = places[np.argsort(owners.astype(np.int16), kind="stable")]
            index = Concordance(ids, np.append(0, counts.cumsum()), places, _BY_DISTANCE)
            add_contexts(index, *contexts, sums[block], totals[block], *scratch)
            uses[block] += counts
    sums /= np.maximum(totals, 1e-9)[:, :, None]
    return sums.transpose(1, 0, 2), np.where(totals > 0, uses, 0).T


class _Pairing:
    """Sums over the pairs of blocks, for many ways to split the blocks into two sides at once."""

    def __init__(self, splits: Flags) -> None:
        blocks = splits.shape[1]
        # A story may go on in the next block, so neighbours are not paired.
        self._first, self._second = np.triu_indices(blocks, 2)
        self._in_a = splits.T.astype(np.float32)
        self._both_in_a = self._in_a[self._first] * self._in_a[self._second]
        self._is_pair = (np.abs(np.subtract.outer(*[np.arange(blocks)] * 2)) > 1).astype(np.float32)

    def gaps(self, means: Floats, uses: Rows) -> Floats:
        """For each word and split: the mean product of two blocks within a side, less across."""
        weights = np.sqrt(np.minimum(uses, _ENOUGH_USES)).astype(np.float32)
        weighted = np.ascontiguousarray(means * weights[:, :, None])
        products = weighted @ weighted.transpose(0, 2, 1) * self._is_pair
        sizes = weights[:, :, None] * weights[:, None, :] * self._is_pair
        # With the overall mean removed, a side that has no pair of blocks adds nothing to the gap.
        overall = products.sum(axis=(1, 2)) / np.maximum(sizes.sum(axis=(1, 2)), 1)
        products -= overall[:, None, None] * sizes
        within_a, within_b, across = self._sums(products) / np.maximum(self._sums(sizes), 1)
        return np.asarray((within_a + within_b) / 2 - across)

    def _sums(self, matrices: Floats) -> Floats:
        """Of symmetric matrices: the sums over the pairs within A, within B, and across."""
        within_a = matrices[:, self._first, self._second] @ self._both_in_a
        rows = matrices.sum(axis=2)
        across = rows @ self._in_a - 2 * within_a
        return np.array([within_a, rows.sum(axis=1, keepdims=True) / 2 - within_a - across, across])
