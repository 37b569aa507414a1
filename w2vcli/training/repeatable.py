"""Training in rounds, which is repeatable on several threads and works across machines.

In a round each worker takes a step on its own copy of the weights, and then rows are merged.
A row that is seldom trained drifts slowly, so it is merged only every second, fourth, eighth...
round. By Zipf's law that leaves a few thousand rows a round, however large the vocabulary is.
"""

import threading
from collections.abc import Callable

import numpy as np

from w2vcli.kernels.merge import apply_merged, steps_between_merges, sum_changes
from w2vcli.kernels.rows import zeros
from w2vcli.kernels.simd import LANES
from w2vcli.kernels.windows import Ids
from w2vcli.training.cluster import Cluster
from w2vcli.training.hogwild import on_threads
from w2vcli.training.network import Network
from w2vcli.training.schedule import Schedule

_UPDATES_BETWEEN_MERGES = 32
_ROWS_AT_ONCE = 4096
_ROWS_FOR_DIRECTION = 256  # The mean of so many rows gives the direction that all words share.


class Rounds(Network):
    """The result depends on the number of workers over all ranks, and on nothing else."""

    def __init__(self, schedule: Schedule, threads: int, cluster: Cluster) -> None:
        super().__init__(schedule, copies=threads)
        self._cluster = cluster
        self._workers, self._first_worker = threads * cluster.size, threads * cluster.rank
        self._workspaces = [self.workspace() for _ in range(threads)]
        self._copies = [zeros(*self.weights.shape) for _ in range(threads)]
        self._sums = zeros(_ROWS_AT_ONCE + threads, self.weights.shape[1] + LANES)
        self._rows_due = rows_by_period(self, self._workers)

    def train(self, steps: range, stopping: Callable[[], bool]) -> np.ndarray:
        """Run rounds up to the next one that merges every row."""
        round_steps = self._workers * steps_between_merges(self._workers)
        steps = steps[: round_steps << (len(self._rows_due) - 1)]
        losses = np.zeros((len(steps), 2))
        barrier = threading.Barrier(len(self._copies))

        def work(thread: int) -> None:
            copy, workspace = self._copies[thread], self._workspaces[thread]
            copy[:] = self.weights
            for number, first in enumerate(range(0, len(steps), round_steps), 1):
                last = min(first + round_steps, len(steps))
                for place in range(first + self._first_worker + thread, last, self._workers):
                    losses[place] = self.take_step(steps[place], copy, workspace)
                level = (number & -number).bit_length() - 1  # How often 2 divides the number.
                self._merge(self._rows_due[-1 if last == len(steps) else level], thread, barrier)

        on_threads(len(self._copies), work, barrier.abort)
        self._cluster.add_up(losses)
        return losses

    def _merge(self, rows: Ids, thread: int, barrier: threading.Barrier) -> None:
        """Every thread calls this, and merges its share of the rows in its part of `_sums`."""
        weights, threads = self.weights, len(self._copies)
        mean = weights[: min(self.words, _ROWS_FOR_DIRECTION)].mean(axis=0)
        common = np.asarray(mean / (np.linalg.norm(mean) or 1), np.float32)
        copies = np.array([copy.ctypes.data for copy in self._copies])
        portions = max(1, -(-len(rows) // _ROWS_AT_ONCE))
        share = -(-len(rows) // (portions * threads))
        barrier.wait()
        for portion in range(portions):
            mine = rows[(portion * threads + thread) * share :][:share]
            sums = self._sums[thread * share :][:share]
            sum_changes(weights, copies, common, mine, sums)
            if self._cluster.size > 1:  # Once all threads have summed, one talks to the ranks.
                barrier.wait()
                if thread == 0:
                    self._cluster.add_up(self._sums[: threads * share])
                barrier.wait()
            apply_merged(weights, copies, common, mine, sums)
        barrier.wait()


def rows_by_period(network: Network, workers: int) -> list[Ids]:
    """Entry i has the rows to merge in a round whose number 2^i divides. The last has all."""
    size = network.schedule.shards.size
    updates = network.row_rates() * size * workers
    # Merging every row should cost little beside the training since the last time.
    levels = max(4, (8 * len(updates) // size).bit_length())
    due = [updates * 2 ** (level + 1) > _UPDATES_BETWEEN_MERGES for level in range(levels)]
    return [np.flatnonzero(rows).astype(np.int32) for rows in [*due, updates >= 0]]
