"""Training in rounds, which is repeatable on several threads.

In a round each thread takes a step on its own copy of the weights, and then rows are merged.
A row that is seldom trained drifts slowly, so it is merged only every second, fourth, eighth...
round. By Zipf's law that leaves a few thousand rows a round, however large the vocabulary is.
"""

import threading
from collections.abc import Callable

import numpy as np

from w2vcli.kernels.merge import MAX_OVERSHOOT, merge_rows, steps_between_merges
from w2vcli.kernels.rows import addresses_of, zeros
from w2vcli.kernels.windows import Ids
from w2vcli.training.hogwild import on_threads
from w2vcli.training.network import Network
from w2vcli.training.schedule import Schedule

_UPDATES_BETWEEN_MERGES = 32


class Rounds(Network):
    """The result depends on the number of threads, and on nothing else."""

    def __init__(self, schedule: Schedule, threads: int) -> None:
        super().__init__(schedule, copies=threads)
        self._workspaces = [self.workspace() for _ in range(threads)]
        self._addresses = addresses_of(self.copies)
        self._common = self.common_direction(self.weights)
        self._sums = zeros(threads, self.weights.shape[1])
        self._round_steps = threads * steps_between_merges(threads)
        self._rows_due = _rows_by_period(self, threads)
        self._rounds_since_settled = 0

    def train(self, steps: range, stopping: Callable[[], bool]) -> np.ndarray:
        """Run rounds up to the next one that merges every row."""
        return self.take_steps(steps[: self._round_steps << (len(self._rows_due) - 1)], settle=True)

    def take_steps(self, steps: range, settle: bool) -> np.ndarray:
        """Take all these steps. With `settle`, the last round merges every row."""
        threads, done = len(self.copies), self._rounds_since_settled
        # Settling needs a round even where this rank has no step left.
        starts = range(0, max(len(steps), settle), self._round_steps)
        losses, barrier = np.zeros((len(steps), 2)), threading.Barrier(threads)

        def work(thread: int) -> None:
            copy, workspace = self.copies[thread], self._workspaces[thread]
            if not done:  # The weights may have been set from outside.
                copy[:] = self.weights
            for number, first in enumerate(starts, done + 1):
                last = min(first + self._round_steps, len(steps))
                places = slice(first + thread, last, threads)
                if mine := steps[places]:
                    losses[places] = self.train_on(mine, copy, workspace)
                level = (number & -number).bit_length() - 1  # How often 2 divides the number.
                is_full = (settle and last == len(steps)) or level >= len(self._rows_due)
                self._merge(self._rows_due[-1 if is_full else level], thread, barrier)

        on_threads(threads, work, barrier.abort)
        self._rounds_since_settled = 0 if settle else done + len(starts)
        return losses

    def _merge(self, rows: Ids, thread: int, barrier: threading.Barrier) -> None:
        """Every thread calls this, and merges its share of the rows."""
        if thread == 0:  # The others would only queue for the GIL to find the same.
            self._common = self.common_direction(self.weights)
        share = -(-len(rows) // len(self.copies))
        barrier.wait()
        mine, summed = rows[thread * share :][:share], self._sums[thread]
        merge_rows(self.weights, self._addresses, self._common, mine, summed, MAX_OVERSHOOT)
        barrier.wait()


def _rows_by_period(network: Network, threads: int) -> list[Ids]:
    """Entry i has the rows to merge in a round whose number 2^i divides. The last has all."""
    size = network.schedule.shards.size
    updates = network.row_rates() * size * threads
    # Merging every row should cost little beside the training since the last time.
    levels = max(4, (8 * len(updates) // size).bit_length())
    due = [updates * 2 ** (level + 1) > _UPDATES_BETWEEN_MERGES for level in range(levels)]
    return [np.flatnonzero(rows).astype(np.int32) for rows in [*due, updates >= 0]]
