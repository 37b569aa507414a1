"""Training with the exact softmax, on one thread and at a constant rate, as the textbooks do."""

import math
from collections.abc import Callable

import numpy as np

from w2vcli.corpus.windows import Contexts
from w2vcli.errors import UsageError
from w2vcli.kernels.rows import padded, zeros
from w2vcli.kernels.softmax import Examples, Hyperparameters, Layers, Optimizer, Row, train_examples
from w2vcli.training.schedule import Schedule
from w2vcli.training.weights import Weights, check_memory, fill_uniform

MOST_WORDS = 10_000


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
        check_memory(12 * self._words, settings["dim"], self._words)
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

    def train(self, steps: range, stopping: Callable[[], bool]) -> np.ndarray:
        forming_seed, training_seed = self._schedule.seeds(steps[0])
        random = np.random.default_rng(training_seed)
        loss, predictions = 0.0, 0
        for batch in self._schedule.chunks.contexts(self._schedule.chunk(steps[0]), forming_seed):
            examples = self._examples(batch, random)
            loss += self._run(examples, False, random.integers(2**64, dtype=np.uint64))
            predictions += len(examples.targets)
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
        nothing = np.zeros(0, np.int32)
        self._run(Examples(nothing, nothing, np.zeros((0, 4), np.int64)), True, np.uint64(0))
        loss, predictions, lowest = self._losses
        if predictions and loss / predictions < lowest:
            self._best[:], lowest = self._layers.flat, loss / predictions
        self._losses[:] = 0, 0, lowest

    def _run(self, examples: Examples, close_batch: bool, state: np.uint64) -> float:
        network = self._layers, self._gradients, examples, self._hyper, self._optimizer
        return train_examples(
            *network, self._settings["lr"], close_batch, state, self._units, self._scores
        )

    def _examples(self, batch: Contexts, random: np.random.Generator) -> Examples:
        windows = self._schedule.chunks.windows
        if windows.cbow or windows.explicit:
            inputs, targets, ends = batch.contexts, batch.words, np.cumsum(batch.counts, dtype=int)
            starts = ends - batch.counts
        else:
            inputs, targets = np.repeat(batch.words, batch.counts), batch.contexts
            starts = np.arange(len(inputs))
            ends = starts + 1
        if not (windows.cbow or self._settings["batch_size"] or self._settings["dropout"]):
            # In a whole batch, all the pairs of one input word can share its forward pass.
            words, counts = np.unique(inputs, return_counts=True)
            places, ends = np.arange(len(words)), np.cumsum(counts)
            spans = np.column_stack([places, places + 1, ends - counts, ends])
            return Examples(words, targets[np.argsort(inputs, kind="stable")], spans)
        places = np.arange(len(targets))
        spans = np.column_stack([starts, ends, places, places + 1])
        return Examples(inputs, targets, random.permutation(spans))

    def _as_layers(self, flat: Row) -> Layers:
        words, end = self._words, (2 * self._words + 1) * self._width
        rows = flat[:end].reshape(-1, self._width)
        return Layers(rows[:words], rows[words:-1], rows[-1], flat[end : end + words], flat)
