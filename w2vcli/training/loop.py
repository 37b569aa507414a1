"""The training loop: steps, losses, progress and checkpoints."""

import math
import time
from collections.abc import Callable

import numpy as np

from w2vcli.corpus.integers import IntegerCorpus
from w2vcli.errors import W2VError
from w2vcli.progress import EpochEnded, Progress, Report, ignore
from w2vcli.training.cluster import Cluster
from w2vcli.training.exact import ExactSoftmax
from w2vcli.training.learner import Learner
from w2vcli.training.network import Network
from w2vcli.training.options import Settings
from w2vcli.training.rounds import Rounds
from w2vcli.training.schedule import Schedule
from w2vcli.training.threads import SharedWeights

_LARGEST_WEIGHT = 1_000


class Trainer:
    """A learner and its place in the schedule."""

    def __init__(
        self, corpus: IntegerCorpus, settings: Settings, cluster: Cluster | None = None
    ) -> None:
        self._settings, self._cluster = settings, cluster
        self._schedule = schedule = Schedule(corpus, settings)
        threads = settings.workers // (cluster.size if cluster else 1)
        self.learner: Learner
        if settings.loss == "softmax":
            self.learner = ExactSoftmax(schedule, settings)
        elif settings.repeatable and settings.workers > 1:
            self.learner = Rounds(Network(schedule, settings, copies=threads), threads, cluster)
        else:
            self.learner = SharedWeights(Network(schedule, settings), threads)
        self._step = np.zeros((), np.int64)
        self._tallies = np.zeros((settings.epochs, 2))
        self.state = {**self.learner.state, "step": self._step, "tallies": self._tallies}

    @property
    def share_done(self) -> float:
        return int(self._step) / self._schedule.steps

    def run(
        self,
        stopping: Callable[[], bool],
        save: Callable[[], None] = lambda: None,
        save_every: float | None = None,
        report: Report = ignore,
    ) -> bool:
        """Train to the end and return True, or until any rank is `stopping`."""
        schedule, saved_at = self._schedule, time.monotonic()
        self._ceiling = _LARGEST_WEIGHT * max(1, self._largest_weight())
        tokens = int(schedule.chunks.corpus.vocabulary.counts.sum()) * self._settings.epochs
        while (step := int(self._step)) < schedule.steps:
            report(Progress("Training", tokens * step // schedule.steps, tokens, "words"))
            if self._anyone(stopping()):
                self._check_weights()
                return False
            if save_every is not None and time.monotonic() - saved_at >= save_every:
                self._check_weights()
                save()
                saved_at = time.monotonic()
            epoch, end = step // schedule.epoch_steps, schedule.epoch_end(step)
            for tally in self.learner.train(range(step, end), stopping):
                self._tallies[epoch] += tally
                self._step += 1
            loss, predictions = self._tallies[epoch]
            if not math.isfinite(loss):
                raise self._diverged()
            if self._step == end and predictions:
                report(EpochEnded(epoch + 1, self._settings.epochs, float(loss / predictions)))
        self._check_weights()
        if self._settings.loss != "softmax" and self.losses()[-1] > self._worst_loss():
            raise self._diverged()
        return True

    def losses(self) -> list[float]:
        """The mean loss of each epoch. One that subsampling left empty repeats the one before."""
        sums, predictions = self._tallies.T
        measured = np.flatnonzero(predictions)
        if not len(measured):
            raise W2VError(f"--sample {self._settings.sample} left no pairs to train on. Use 0.")
        latest = np.searchsorted(measured, np.arange(len(sums)), side="right") - 1
        epochs = measured[np.maximum(latest, 0)]
        losses: list[float] = (sums[epochs] / predictions[epochs]).tolist()
        return losses

    def _anyone(self, wish: bool) -> bool:
        votes = np.array([float(wish)])
        if self._cluster:
            self._cluster.add_up(votes)
        return bool(votes[0])

    def _worst_loss(self) -> float:
        """Far worse than tossing a coin for every negative, or for every fork of the tree."""
        words = len(self._schedule.chunks.corpus.vocabulary)
        return 5 * math.log(2) * (1 + (self._settings.negative or math.log2(words)))

    def _largest_weight(self) -> float:
        weights = self.state["weights"]
        return float(np.maximum(weights.max(), -weights.min()))

    def _check_weights(self) -> None:
        if not self._largest_weight() < self._ceiling:
            raise self._diverged()

    def _diverged(self) -> W2VError:
        return W2VError(
            f"Training diverged: --lr {self._settings.lr:g} is too high. No model was written."
        )
