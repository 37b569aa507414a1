"""Training with the exact softmax, on one thread and at a constant rate, as the textbooks do."""

import math
from collections.abc import Callable

import numpy as np

from w2vcli.arrays import positions
from w2vcli.corpus.windows import Contexts
from w2vcli.errors import UsageError
from w2vcli.kernels.reference import softmax_gradients
from w2vcli.kernels.rows import Row, padded, zeros
from w2vcli.kernels.softmax import (
    Examples,
    Hyperparameters,
    Layers,
    Optimizer,
    close_batch,
    descend,
    train_examples,
)
from w2vcli.machine import one_blas_thread
from w2vcli.training.schedule import Schedule
from w2vcli.training.weights import Weights, check_memory, fill_uniform

MOST_WORDS = 10_000
_WINDOWS_AT_ONCE = 256
_WORDS_IN_A_BATCH = 16
"""At most a sixteenth of a batch shares one softmax, so that a batch still mixes many words."""


def check_size(words: int) -> None:
    if words > MOST_WORDS:
        raise UsageError(
            f"--loss softmax scores every word for every pair, so it takes at most {MOST_WORDS:,} "
            f"words, not {words:,}. Use --loss negative, or set --max-vocab."
        )


class ExactSoftmax:
    def __init__(self, schedule: Schedule) -> None:
        self._schedule = schedule
        self._settings = settings = schedule.settings
        self._words, self._width = len(schedule.vocabulary), padded(settings["dim"])
        # One batch an epoch is a few matrix products, so a poem waits for no kernel to compile.
        self._is_whole = not (settings["batch_size"] or settings["dropout"])
        tables = 6 * 4 * self._words * min(self._words, schedule.shards.most_ids) * self._is_whole
        check_memory(12 * self._words, settings["dim"], self._words, tables)
        size = (2 * self._words + 1) * self._width + padded(self._words)
        weights, gradients, means, squares, self._best = zeros(5, size)
        self._layers, self._gradients = self._as_layers(weights), self._as_layers(gradients)
        self._optimizer = Optimizer(means, squares, np.zeros(2, np.int64))
        self._hyper = Hyperparameters(
            bias=settings["bias"],
            relu=settings["activation"] == "relu",
            dropout=settings["dropout"],
            adam=settings["optimizer"] == "adam",
            batch_size=settings["batch_size"],
            weight_decay=settings["weight_decay"],
        )
        self._units, self._scores = zeros(3, self._width), np.zeros(self._words, np.float32)
        # This epoch's summed loss and predictions, and the lowest mean loss of an epoch so far.
        self._losses = np.array([0, 0, math.inf])
        self._state = {
            "weights": weights,
            "gradients": gradients,
            "best": self._best,
            "record": self._losses,
            **self._optimizer._asdict(),
        }
        glorot = math.sqrt(6 / (self._words + settings["dim"]))
        bound = {"small": 0.1 / settings["dim"], "glorot": glorot, "uniform": 1}[settings["init"]]
        random = np.random.default_rng(settings["seed"])
        for matrix in (self._layers.inputs, self._layers.outputs):
            fill_uniform(matrix[:, : settings["dim"]], bound, random)

    def state(self) -> dict[str, np.ndarray]:
        return self._state

    @np.errstate(all="ignore")  # The loop reports a run that diverges.
    def train(self, steps: range, stopping: Callable[[], bool]) -> np.ndarray:
        forming_seed, training_seed = self._schedule.seeds(steps[0])
        random = np.random.default_rng(training_seed)
        loss, predictions = 0.0, 0
        for batch in self._schedule.shards.contexts(self._schedule.shard(steps[0]), forming_seed):
            examples = self._examples(batch)
            predictions += len(examples.targets)
            loss += self._add_to_batch(examples) if self._is_whole else self._run(examples, random)
        self._losses[:2] += loss, predictions
        if len(steps) == 1:  # `steps` is the rest of the epoch.
            self._end_epoch()
        return np.array([[loss, predictions]])

    def get_weights(self) -> Weights:
        has_best = self._settings["keep_best"] and self._losses[2] < math.inf
        layers = self._as_layers(self._best) if has_best else self._layers
        dim = self._settings["dim"]
        biases = (layers.hidden_bias[:dim], layers.output_bias) if self._settings["bias"] else ()
        return Weights(layers.inputs[:, :dim], layers.outputs[:, :dim], *biases)

    def set_weights(self, weights: Weights) -> None:
        for name in ("inputs", "outputs", "hidden_bias", "output_bias"):
            if (values := getattr(weights, name)) is not None:
                getattr(self._layers, name)[..., : values.shape[-1]] = values

    def _end_epoch(self) -> None:
        if self._optimizer.counters[0]:
            self._step()
        loss, predictions, lowest = self._losses
        if predictions and loss / predictions < lowest:
            self._best[:], lowest = self._layers.flat, loss / predictions
        self._losses[:] = 0, 0, lowest

    def _run(self, examples: Examples, random: np.random.Generator) -> float:
        shuffled = examples._replace(spans=random.permutation(examples.spans))
        network = self._layers, self._gradients, shuffled, self._hyper, self._optimizer
        state = random.integers(2**64, dtype=np.uint64)
        return train_examples(*network, self._settings["lr"], state, self._units, self._scores)

    def _add_to_batch(self, examples: Examples) -> float:
        """Add the examples' gradients to the open batch, and return their summed loss."""
        count = len(examples.spans)
        size = _WINDOWS_AT_ONCE if self._schedule.shards.windows.cbow else count
        parts = np.split(examples.spans, range(size, count, size))
        self._optimizer.counters[0] += count
        with one_blas_thread():
            return sum(self._add_gradients(examples._replace(spans=spans)) for spans in parts)

    def _add_gradients(self, examples: Examples) -> float:
        starts, ends, places, _ = examples.spans.T  # In a whole batch, each has one target.
        words = examples.targets[places]
        contexts, rows = examples.inputs[positions(starts, ends)[0]], np.arange(len(words))
        if not self._schedule.shards.windows.cbow:  # The pairs of one input word share a row.
            rows = np.unique(contexts, return_inverse=True)[1]
        inputs, targets = np.zeros((2, rows.max() + 1, self._words), np.float32)
        np.add.at(inputs, (rows.repeat(ends - starts), contexts), np.float32(1))
        np.add.at(targets, (rows, words), np.float32(1))
        inputs /= inputs.sum(axis=1, keepdims=True)
        loss, parts = softmax_gradients(self._layers[:4], inputs, targets, self._hyper.relu)
        for layer in range(4 if self._hyper.bias else 2):
            self._gradients[layer][:] += parts[layer]
        return loss

    def _step(self) -> None:
        (means, squares, counters), weights = self._optimizer, self._layers.flat
        share, decay, size = close_batch(counters, self._hyper, self._settings["lr"])
        slopes = share * self._gradients.flat + decay * weights
        move, means[:], squares[:] = descend(slopes, means, squares, size, self._hyper.adam)
        weights -= move
        self._gradients.flat[:] = 0

    def _examples(self, batch: Contexts) -> Examples:
        windows = self._schedule.shards.windows
        if windows.cbow or windows.explicit:
            ends, places = np.cumsum(batch.counts, dtype=np.int64), np.arange(len(batch.words))
            spans = np.column_stack([ends - batch.counts, ends, places, places + 1])
            return Examples(batch.contexts, batch.words, spans)
        # A word's contexts share one softmax, unless each needs its own dropout.
        sharing = 1 if self._hyper.dropout else max(1, self._hyper.batch_size // _WORDS_IN_A_BATCH)
        owners = np.repeat(np.arange(len(batch.words)), batch.counts)
        within_window = np.arange(len(owners)) - owners.searchsorted(owners)
        starts = np.flatnonzero(within_window % sharing == 0)
        words, ends = owners[starts], np.append(starts[1:], len(owners))
        return Examples(
            batch.words, batch.contexts, np.column_stack([words, words + 1, starts, ends])
        )

    def _as_layers(self, flat: Row) -> Layers:
        words, end = self._words, (2 * self._words + 1) * self._width
        rows = flat[:end].reshape(-1, self._width)
        return Layers(rows[:words], rows[words:-1], rows[-1], flat[end : end + words], flat)
