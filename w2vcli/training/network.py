"""The network for negative sampling and hierarchical softmax.

Its weights are one matrix: the words' input rows, then the pieces' rows, then the output rows.
"""

import numpy as np
from numpy.typing import NDArray

from w2vcli.kernels.descent import GROUP, Scratch, descend
from w2vcli.kernels.pieces import blend_words
from w2vcli.kernels.rows import Matrix
from w2vcli.kernels.simd import LANES, TILE
from w2vcli.kernels.targets import Targets, build_aliases, build_tree
from w2vcli.training.busy_rows import BusyRows
from w2vcli.training.matrices import check_memory, fill_uniform, padded, zeros
from w2vcli.training.options import Settings
from w2vcli.training.piece_table import NO_PIECES, build_piece_table
from w2vcli.training.schedule import Schedule, Tally
from w2vcli.training.weights import Weights

_ROWS_FOR_DIRECTION = 256
_DEEPEST_TREE = 96  # A deeper Huffman tree would need counts beyond 64 bits.


class Network:
    def __init__(self, schedule: Schedule, settings: Settings, copies: int = 0) -> None:
        """`copies` of the weights will be needed beside these."""
        self.schedule, self._settings = schedule, settings
        self._vocabulary = vocabulary = schedule.chunks.corpus.vocabulary
        self._words = words = len(vocabulary)
        self.table = (
            build_piece_table(vocabulary.words, self._word_rates())
            if settings.subwords
            else NO_PIECES
        )
        self._first_output = words + len(self.table.names)
        rows = self._first_output + words
        spare_rows = words + 4 * settings.workers * schedule.chunks.widest * settings.subwords
        check_memory((1 + copies) * rows + spare_rows, settings.dim, words)
        self.weights = zeros(rows, padded(settings.dim))
        inputs = self.weights[: self._first_output, : settings.dim]
        fill_uniform(inputs, 1 / settings.dim, np.random.default_rng(settings.seed))
        self.targets = self._noise() if settings.loss == "negative" else self._tree()

    def scratch(self, busy: BusyRows | None = None) -> Scratch:
        widest, width = self.schedule.chunks.widest, self.weights.shape[1]
        most_targets = max(1 + self._settings.negative, _DEEPEST_TREE) + 2 * TILE
        most_pieces = int(np.diff(self.table.of_words.starts).max(initial=1))
        return Scratch(
            inputs=np.zeros(widest + 1, np.int64),
            ones=np.ones(widest, np.float32),
            piece_rows=np.zeros(most_pieces, np.int64),
            mean_row=np.zeros(1, np.int64),
            errors=zeros(GROUP, LANES),
            mean=zeros(2, width),
            spare=zeros(1, width),
            ring=zeros(2 << widest.bit_length() if self._settings.subwords else 1, width),
            busy_rows=busy.own if busy else zeros(0, width),
            target_rows=np.zeros((2, most_targets), np.int64),
            target_signs=np.zeros((2, most_targets), np.float32),
        )

    def train(self, step: int, weights: Matrix, scratch: Scratch) -> Tally:
        """Take one step on these weights, or on a copy of them."""
        schedule, chunks = self.schedule, self.schedule.chunks
        forming_seed, training_seed = schedule.seeds(step)
        ids, examples = chunks.examples(schedule.chunk(step), forming_seed)
        rates = schedule.rate(step), schedule.rate(step + 1)
        pieces, state = self.table.of_words, np.uint64(training_seed)
        return Tally(
            *descend(
                weights, ids, examples, chunks.windows, self.targets, pieces, rates, state, scratch
            )
        )

    def busy_rows(self, threads: int) -> BusyRows:
        """More threads damp these rows more, so they get fewer: those that have data to spare."""
        count = min(self.schedule.chunks.size, self._words) // (5 * threads) if threads > 1 else 0
        return BusyRows(self.weights, self._first_output, count, threads)

    def row_rates(self) -> NDArray[np.float64]:
        """About how often each row is trained, for each id of the corpus."""
        used = self._word_rates()
        if self._settings.loss == "negative":
            noise = self._noise_shares() / self._words
            outputs = used + self._settings.negative * used.sum() * noise
        else:
            outputs = np.append(used.sum() * self._node_shares, 0)
        return np.concatenate([used, self.table.rates, outputs])

    def common_direction(self) -> NDArray[np.float32]:
        """The unit vector in which the most frequent words lean."""
        mean = self.weights[: min(self._words, _ROWS_FOR_DIRECTION)].mean(axis=0)
        return np.asarray(mean / (np.linalg.norm(mean) or 1), np.float32)

    def result(self) -> Weights:
        dim = self._settings.dim
        inputs = self._blended() if self._settings.subwords else self.weights[: self._words]
        outputs = self.weights[self._first_output :, :dim]
        return Weights(
            inputs[:, :dim],
            outputs if self._settings.loss == "negative" else None,
            piece_names=self.table.names,
            pieces=self.weights[self._words : self._first_output, :dim],
        )

    def start_from(self, start: Weights) -> None:
        """Take over weights that were read from `result` and then changed in place."""
        if self._settings.subwords:
            # Each word's own row makes up the difference between its vector and its pieces.
            shortfall = start.inputs - self._blended()[:, : self._settings.dim]
            lengths = np.diff(self.table.of_words.starts)[:, None]
            self.weights[: self._words, : self._settings.dim] += shortfall * lengths

    def _word_rates(self) -> NDArray[np.float64]:
        counts = self._vocabulary.counts
        return np.asarray(counts * self.schedule.chunks.keep_chances / counts.sum())

    def _blended(self) -> Matrix:
        blended = zeros(self._words + 1, self.weights.shape[1])
        blend_words(self.weights, self.table.of_words, self.scratch().piece_rows, blended)
        return blended[:-1]

    def _noise_shares(self) -> NDArray[np.float64]:
        counts, columns = self._vocabulary.counts, self._vocabulary.column_counts
        if columns is not None:
            counts = columns[0 if self._settings.model == "cbow" else 1]
        shares = (counts > 0) * counts**self._settings.noise_power
        return np.asarray(shares / shares.mean(), np.float64)

    def _noise(self) -> Targets:
        aliases = np.zeros((self._words, 2), np.uint32)
        build_aliases(self._noise_shares(), np.zeros(self._words, np.int32), aliases)
        return Targets(self._words, self._settings.negative, aliases, np.zeros(0, np.int32))

    def _tree(self) -> Targets:
        # The tree is built on the counts that survive subsampling, which is what it will see.
        seen = np.ceil(self._vocabulary.counts * self.schedule.chunks.keep_chances).astype(np.int64)
        totals = np.append(np.zeros(self._words - 1, np.int64), seen)
        parents = np.zeros(len(totals), np.int32)
        build_tree(totals, parents)
        self._node_shares = totals[: self._words - 1] / totals[0]
        return Targets(self._words, 0, np.zeros((0, 2), np.uint32), parents)
