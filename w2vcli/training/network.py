"""The network for negative sampling and hierarchical softmax: its weights and its targets.

The weights are one matrix: the words' input rows, then the n-grams' rows, then the output rows.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from w2vcli.kernels.merge import MAX_OVERSHOOT, HotRows, steps_between_merges
from w2vcli.kernels.rows import Matrix, padded, zeros
from w2vcli.kernels.sampling import TargetLists, Targets, build_aliases, build_tree, find_depths
from w2vcli.kernels.sgd import Workspace
from w2vcli.kernels.simd import LANES
from w2vcli.kernels.skipgram import GROUP
from w2vcli.kernels.steps import Steps, take_cbow_steps, take_skipgram_steps
from w2vcli.kernels.subwords import SubwordRows, average_words
from w2vcli.training.ngrams import shared_ngrams
from w2vcli.training.schedule import Schedule
from w2vcli.training.weights import Weights, check_memory, fill_uniform

_DEEPEST_TREE = 96  # A deeper Huffman tree would need counts beyond 64 bits.
_TARGET_LISTS = 128
"""The length of the ring in kernels/sampling.py. At 32, wide windows share too many negatives."""
_MANY_TARGETS, _SHORT_RING = 1_000, 4  # Lists of many targets get a short ring, to save memory.
_NGRAMS_PER_WORD, _NGRAMS_AT_LEAST = 3, 50_000
_ROWS_FOR_DIRECTION = 256
_FREQUENT_NGRAM = 2e-3
"""An n-gram in more tokens than this share learns more slowly. At the full rate it would drag all
words along with it, and training could diverge."""


class Network:
    """The weights, and steps on them. `Hogwild` and `Rounds` share the steps among threads."""

    def __init__(self, schedule: Schedule, copies: int = 0) -> None:
        """`copies` is the number of threads that train their own copy of the weights."""
        self.schedule, settings = schedule, schedule.settings
        self.words = words = len(schedule.vocabulary)
        self._dim, self._negative = settings["dim"], settings.get("negative", 0)
        self.ngrams, spare_rows = _NO_NGRAMS, words
        if settings["subwords"]:
            self.ngrams = _choose_ngrams(schedule.vocabulary.words, self._word_rates())
            spare_rows += 2 * settings["workers"] * (schedule.shards.widest + 1)
        self.first_output = words + len(self.ngrams.names)
        rows = self.first_output + words
        if schedule.ranks > 1:  # The weights that all ranks agree on, and the changes on their way.
            spare_rows += rows + rows // 2
        check_memory((1 + copies) * rows + spare_rows, self._dim, words)
        self.weights = zeros(rows, padded(self._dim))
        self.copies = [zeros(*self.weights.shape) for _ in range(copies)]
        inputs = self.weights[: self.first_output, : self._dim]
        fill_uniform(inputs, 1 / self._dim, np.random.default_rng(settings["seed"]))
        self.targets = self._tree() if schedule.loss.is_tree else self._noise()

    def train_on(self, steps: range, weights: Matrix, workspace: Workspace) -> NDArray[np.float64]:
        """Take steps on the weights or a copy. Each gives a row: summed loss, and predictions."""
        schedule, shards = self.schedule, self.schedule.shards
        prepared = Steps(
            *shards.read(map(schedule.shard, steps)),
            seeds=np.array([schedule.seeds(step) for step in steps], np.uint64),
            rates=np.array([(schedule.rate(step), schedule.rate(step + 1)) for step in steps]),
            losses=np.zeros((len(steps), 2)),
        )
        ngrams = self.ngrams.of_words if self.ngrams.names else None
        take = take_cbow_steps if shards.windows.cbow else take_skipgram_steps
        take(weights, prepared, shards.keep, shards.windows, self.targets, ngrams, workspace)
        return prepared.losses

    def workspace(self, hot_words: int = 0, threads: int = 1) -> Workspace:
        """Working memory for one of so many threads, with its own rows for the first words."""
        widest, width = self.schedule.shards.widest, self.weights.shape[1]
        most_targets = max(1 + self._negative, _DEEPEST_TREE) + LANES
        lists = _TARGET_LISTS if most_targets <= _MANY_TARGETS else _SHORT_RING
        span = widest + 1  # of two neighbouring windows
        most_inputs = max(span, np.diff(self.ngrams.of_words.starts).max(initial=0))
        ring = zeros(span if self.ngrams.names else 1, 2 * width)
        slots = np.arange(self.schedule.shards.most_ids) % len(ring)
        return Workspace(
            examples=self.schedule.shards.room_for_examples(),
            rows=ring.ctypes.data + slots * ring.strides[0],
            inputs=np.zeros(most_inputs, np.int64),
            gains=zeros(2, padded(most_inputs)),
            errors=zeros(GROUP // 2, LANES),
            means=zeros(4, width),
            spare=zeros(1, width),
            ring=ring,
            hot=self._hot_rows(hot_words, threads),
            lists=TargetLists(
                np.zeros((lists, most_targets), np.int64),
                np.zeros((lists, most_targets), np.float32),
                np.zeros(lists, np.int64),
            ),
        )

    def row_rates(self, as_negative: bool = True) -> NDArray[np.float64]:
        """About how often each row is trained, per token of the corpus."""
        used = self._word_rates()
        if self.schedule.loss.is_tree:
            outputs = np.append(used.sum() * self._node_shares, 0)
        elif as_negative:
            outputs = used + self._negative * used.sum() * (self._noise_shares() / self.words)
        else:
            outputs = used
        return np.concatenate([used, self.ngrams.rates, outputs])

    def common_direction(self, weights: Matrix) -> NDArray[np.float32]:
        """The direction in which all words lean, in these weights or in a copy."""
        mean = weights[: min(self.words, _ROWS_FOR_DIRECTION)].mean(axis=0)
        return np.asarray(mean / (np.linalg.norm(mean) or 1), np.float32)

    def state(self) -> dict[str, np.ndarray]:
        return {"weights": self.weights}

    def get_weights(self) -> Weights:
        """Views of the matrix, except that inputs with subwords are computed."""
        rows = self.weights[:, : self._dim]
        return Weights(
            self._with_ngrams() if self.ngrams.names else rows[: self.words],
            None if self.schedule.loss.is_tree else rows[self.first_output :],
            ngram_names=self.ngrams.names,
            ngrams=rows[self.words : self.first_output],
        )

    def set_weights(self, weights: Weights) -> None:
        rows = self.weights[:, : self._dim]
        if weights.outputs is not None:
            rows[self.first_output :] = weights.outputs
        if self.ngrams.names:
            rows[self.words : self.first_output] = weights.ngrams
            # Each word's own row makes up the difference between its vector and its n-grams.
            lengths = np.diff(self.ngrams.of_words.starts)[:, None]
            rows[: self.words] += (weights.inputs - self._with_ngrams()) * lengths
        else:
            rows[: self.words] = weights.inputs

    def _hot_rows(self, words: int, threads: int) -> HotRows:
        first = np.arange(words, dtype=np.int32)
        return HotRows(
            rows=np.append(first, first + np.int32(self.first_output)),
            own=zeros(2 * words, self.weights.shape[1]),
            before=zeros(2 * words, self.weights.shape[1]),
            # Every thread moves such a row the same way, so their full sum would overshoot.
            gain=min(1.0, MAX_OVERSHOOT / threads),
            period=steps_between_merges(threads),
        )

    def _word_rates(self) -> NDArray[np.float64]:
        counts = self.schedule.vocabulary.counts
        return np.asarray(counts * self.schedule.shards.keep_chances / counts.sum())

    def _with_ngrams(self) -> Matrix:
        means = zeros(self.words + 1, self.weights.shape[1])
        average_words(self.weights, self.ngrams.of_words, means, self.workspace())
        return means[:-1, : self._dim]

    def _noise_shares(self) -> NDArray[np.float64]:
        counts, columns = self.schedule.vocabulary.counts, self.schedule.vocabulary.column_counts
        if columns is not None:
            counts = columns[0 if self.schedule.shards.windows.cbow else 1]
        shares = (counts > 0) * np.maximum(counts, 1) ** self.schedule.settings["noise_power"]
        return np.asarray(shares / shares.mean(), np.float64)

    def _noise(self) -> Targets:
        aliases = np.zeros((self.words, 2), np.uint32)
        build_aliases(self._noise_shares(), np.zeros(self.words, np.int32), aliases)
        return Targets(self.words, self._negative, aliases, np.zeros(0, np.int32))

    def _tree(self) -> Targets:
        # The tree is built on the counts that survive subsampling, which is what it will see.
        seen = np.ceil(self.schedule.vocabulary.counts * self.schedule.shards.keep_chances)
        totals = np.append(np.zeros(self.words - 1), seen).astype(np.int64)
        parents = np.zeros(len(totals), np.int32)
        build_tree(totals, parents)
        # Leaves at one depth can swap without lengthening any code. Words from one stretch of the
        # corpus tend to share a topic, so making them siblings gives each fork a meaning.
        all_depths = np.zeros_like(parents)
        find_depths(parents, all_depths)
        leaves, depths = parents[self.words - 1 :], all_depths[self.words - 1 :]
        order = np.lexsort((self.schedule.shards.corpus.middle_places(), depths))
        leaves[order] = leaves[np.argsort(depths, kind="stable")]
        self._node_shares = totals[: self.words - 1] / totals[0]
        return Targets(self.words, 0, np.zeros((0, 2), np.uint32), parents)


@dataclass(frozen=True)
class NgramTable:
    """The n-grams that have a row, the share of tokens that each is in, and each word's rows."""

    names: list[str]
    rates: NDArray[np.float64]
    of_words: SubwordRows


_NO_NGRAMS = NgramTable(
    [],
    np.zeros(0),
    SubwordRows(np.zeros(0, np.int64), np.zeros(0, np.int32), np.zeros(0, np.float32)),
)


def _choose_ngrams(words: Sequence[str], word_rates: NDArray[np.float64]) -> NgramTable:
    """Give rows to the n-grams that most words share, up to a few for each word."""
    most = max(_NGRAMS_AT_LEAST, _NGRAMS_PER_WORD * len(words))
    names, (listed, edges) = shared_ngrams(words, most)
    # Each word's own row comes before those of its n-grams.
    rows = np.insert(listed + np.int32(len(words)), edges[:-1], np.arange(len(words)))
    edges += np.arange(len(edges))
    rates = np.bincount(rows, np.repeat(word_rates, np.diff(edges))).astype(np.float64)
    gains = np.minimum(1, _FREQUENT_NGRAM / rates).astype(np.float32)
    gains[: len(words)] = 1
    return NgramTable(names, rates[len(words) :], SubwordRows(edges, rows, gains[rows]))
