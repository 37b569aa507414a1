"""Keeps threads that share the weights off each other's busiest rows.

A row that one core has written must travel before another can use it, and between distant cores
that takes longer than the arithmetic.
"""

import numpy as np

from w2vcli.kernels.merge import BOLDNESS, hand_back
from w2vcli.kernels.rows import Matrix
from w2vcli.training.matrices import zeros


class BusyRows:
    """A thread's own copy of the first input and output rows."""

    def __init__(self, weights: Matrix, first_output: int, count: int, threads: int) -> None:
        self._weights = weights
        self._rows = np.append(np.arange(count), first_output + np.arange(count)).astype(np.int32)
        self.own, self._before = (zeros(2 * count, weights.shape[1]) for _ in range(2))
        # Each thread may take such a row the whole way to its best place, as in a merge.
        self._gain = min(1.0, BOLDNESS / threads)

    def exchange(self) -> None:
        """Add this thread's changes to the shared rows, and take up the other threads'."""
        if len(self._rows):
            hand_back(self._weights, self._rows, self.own, self._before, self._gain)
