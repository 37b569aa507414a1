"""The training loop: steps, losses, progress, and stopping where the state can be saved."""

import math
import time
from collections.abc import Callable, Mapping
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from w2vcli.corpus.encoded import EncodedCorpus
from w2vcli.corpus.windows import find_roles
from w2vcli.errors import W2VError
from w2vcli.progress import EpochEnded, Progress, Report, ignore
from w2vcli.training.cluster import Cluster
from w2vcli.training.hogwild import Hogwild
from w2vcli.training.options import LOSSES, Settings
from w2vcli.training.ranks import Ranks
from w2vcli.training.repeatable import Rounds
from w2vcli.training.schedule import Schedule
from w2vcli.training.signals import StoppedError
from w2vcli.training.softmax import ExactSoftmax
from w2vcli.training.weights import Weights

_MOST_GROWTH = 1_000  # Weights that grow to so many times their starting size have diverged.


class Learner(Protocol):
    """A way to take steps: `Hogwild`, `Rounds`, `Ranks` or `ExactSoftmax`."""

    def train(self, steps: range, stopping: Callable[[], bool]) -> np.ndarray:
        """Take the first few of these steps. Each gives a row: summed loss, and predictions."""

    def state(self) -> dict[str, np.ndarray]:
        """The arrays that hold all its progress between two calls of `train`."""

    def get_weights(self) -> Weights: ...

    def set_weights(self, weights: Weights) -> None: ...


def _learner(schedule: Schedule, cluster: Cluster) -> Learner:
    if schedule.loss.is_exact:
        return ExactSoftmax(schedule)
    threads = schedule.settings["workers"] // cluster.size
    in_rounds = schedule.settings["repeatable"] and threads > 1
    network = Rounds(schedule, threads) if in_rounds else Hogwild(schedule, threads)
    return Ranks(network, threads, cluster) if cluster.size > 1 else network


class Trainer:
    """A learner and its place in the schedule."""

    def __init__(self, corpus: EncodedCorpus, settings: Settings, cluster: Cluster) -> None:
        if LOSSES[settings["loss"]].is_exact:  # A tiny corpus gets it unasked: one rank trains it.
            cluster = Cluster()
        self._settings, self.cluster = settings, cluster
        self.schedule = Schedule(corpus, settings, cluster.size)
        self.learner = _learner(self.schedule, cluster)
        self._step = np.zeros((), np.int64)
        # For each epoch: the summed loss, and the number of predictions in that sum.
        self._loss_sums = np.zeros((settings["epochs"], 2))

    @property
    def share_done(self) -> float:
        return int(self._step) / self.schedule.steps

    def state(self) -> dict[str, np.ndarray]:
        """All that a checkpoint must hold."""
        return {**self.learner.state(), "step": self._step, "tallies": self._loss_sums}

    def restore(self, saved: Mapping[str, np.ndarray]) -> None:
        """Take over a saved state. Raises ValueError if it is not one of this run."""
        for name, array in self.state().items():
            if (values := saved[name]).shape != array.shape:
                raise ValueError(f"its {name} do not fit its settings")
            if values.dtype != array.dtype or np.isnan(values.max()):
                raise ValueError(f"its {name} are not numbers of the right kind")
            array[...] = values
        if not 0 <= self._step <= self.schedule.steps or self._loss_sums[:, 1].min() < 0:
            raise ValueError("its step is not one of this run")

    def train(
        self,
        stopping: Callable[[], bool],
        save: Callable[[], None] = lambda: None,
        save_every: float = math.inf,
        report: Report = ignore,
    ) -> None:
        """Train to the end. Raises `StoppedError` as soon as any rank is `stopping`."""
        schedule, epochs, saved_at = self.schedule, self._settings["epochs"], time.monotonic()
        self._ceiling = _MOST_GROWTH * max(1, self._largest_weight())
        tokens = int(schedule.vocabulary.counts.sum()) * epochs
        while (step := int(self._step)) < schedule.steps:
            report(Progress("Training", tokens * step // schedule.steps, tokens, "words"))
            self.cluster.add_up(ranks_stopping := np.array([float(stopping())]))
            if ranks_stopping[0]:
                self._check_weights()
                raise StoppedError
            if time.monotonic() - saved_at >= save_every:
                self._check_weights()
                save()
                saved_at = time.monotonic()
            epoch = step // schedule.epoch_steps
            epoch_end = (epoch + 1) * schedule.epoch_steps
            for step_loss in self.learner.train(range(step, epoch_end), stopping):
                self._loss_sums[epoch] += step_loss
                self._step += 1
            loss, predictions = self._loss_sums[epoch]
            if not math.isfinite(loss):
                raise self._diverged()
            if self._step == epoch_end and predictions:
                report(EpochEnded(epoch + 1, epochs, float(loss / predictions)))
        self._check_weights()
        if self.losses()[-1] > self._worst_loss() and not schedule.loss.is_exact:
            raise self._diverged()

    def trained_words(self, threads: int) -> NDArray[np.intp]:
        """The ids of the words whose vectors were trained.

        A word that is always alone on its line, or only on the other side of the user's pairs,
        would keep its random starting vector.
        """
        schedule, windows = self.schedule, self.schedule.shards.windows
        as_centre, as_context = find_roles(schedule.shards.corpus, windows, threads)
        # Contexts predict the centre, except in the textbook's skip-gram.
        centre_is_input = schedule.loss.is_exact and not (windows.cbow or windows.explicit)
        trained = (
            as_centre if centre_is_input != (self._settings["vectors"] == "output") else as_context
        )
        return np.flatnonzero(trained)

    def losses(self) -> list[float]:
        """The mean loss of each epoch. One that subsampling left empty repeats the one before."""
        sums, predictions = self._loss_sums.T
        measured = np.flatnonzero(predictions)
        if not len(measured):
            raise W2VError(f"--sample {self._settings['sample']} left no pairs to train on. Use 0.")
        latest = np.searchsorted(measured, np.arange(len(sums)), side="right") - 1
        epochs = measured[np.maximum(latest, 0)]
        losses: list[float] = (sums[epochs] / predictions[epochs]).tolist()
        return losses

    def _worst_loss(self) -> float:
        """Five times the loss of tossing a coin for every negative, or every fork of the tree."""
        forks = math.log2(len(self.schedule.vocabulary))
        return 5 * math.log(2) * (1 + self._settings.get("negative", forks))

    def _largest_weight(self) -> float:
        weights = self.learner.state()["weights"]
        return float(np.maximum(weights.max(), -weights.min()))

    def _check_weights(self) -> None:
        if not self._largest_weight() < self._ceiling:
            raise self._diverged()

    def _diverged(self) -> W2VError:
        return W2VError(
            f"Training diverged: --lr {self._settings['lr']:g} is too high. No model was written."
        )
