"""What the training loop needs of the ways to train."""

from collections.abc import Callable
from typing import Protocol

import numpy as np

from w2vcli.training.schedule import Tally
from w2vcli.training.weights import Weights


class Learner(Protocol):
    state: dict[str, np.ndarray]
    """All that a checkpoint must hold. Resuming fills these arrays in place."""

    def train(self, steps: range, stopping: Callable[[], bool]) -> list[Tally]:
        """Take the first few of an epoch's remaining steps, and tally each in order.

        On return `state` is whole, so that saving it and going on gives the same result.
        """

    def result(self) -> Weights:
        """Views of the weights, where that is possible."""

    def start_from(self, start: Weights) -> None:
        """Take over weights that were read from `result` and then changed in place."""
