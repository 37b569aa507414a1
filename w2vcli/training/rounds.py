"""Training in rounds, for repeatable threads and for several machines.

In a round each worker takes a step on its own copy of the weights, and then rows are merged.
A row that is seldom trained drifts slowly, so it is merged only every second, fourth, eighth...
round. By Zipf's law that leaves a few thousand rows a round, however large the vocabulary is.
"""

import threading
from collections.abc import Callable

import numpy as np

from w2vcli.kernels.examples import Ids
from w2vcli.kernels.merge import collect, settle
from w2vcli.kernels.rows import Matrix
from w2vcli.kernels.simd import LANES
from w2vcli.training.cluster import Cluster
from w2vcli.training.matrices import zeros
from w2vcli.training.network import Network
from w2vcli.training.schedule import Tally
from w2vcli.training.threads import on_threads

_UPDATES_BETWEEN_MERGES = 32
_ROWS_AT_ONCE = 4096


class Rounds:
    """The result depends on the number of workers over all ranks, and on nothing else."""

    def __init__(self, network: Network, threads: int, cluster: Cluster | None = None) -> None:
        self._network, self._cluster = network, cluster
        self._workers = threads * (cluster.size if cluster else 1)
        self._first_worker = threads * cluster.rank if cluster else 0
        self._scratches = [network.scratch() for _ in range(threads)]
        self._copies: list[Matrix] = []
        self._sums = zeros(_ROWS_AT_ONCE + threads, network.weights.shape[1] + LANES)
        self._due = rows_by_period(network, self._workers)
        self.state = {"weights": network.weights}
        self.result, self.start_from = network.result, network.start_from

    def train(self, steps: range, stopping: Callable[[], bool]) -> list[Tally]:
        """Run rounds up to the next that merges every row."""
        if not self._copies:
            self._copies = [zeros(*self._network.weights.shape) for _ in self._scratches]
            for copy in self._copies:
                copy[:] = self._network.weights
        round_steps = self._workers * _steps_a_round(self._workers)
        steps = steps[: round_steps << (len(self._due) - 1)]
        tallies = np.zeros((len(steps), 2))
        barrier = threading.Barrier(len(self._copies))

        def work(thread: int) -> None:
            copy, scratch = self._copies[thread], self._scratches[thread]
            for number, first in enumerate(range(0, len(steps), round_steps), 1):
                last = min(first + round_steps, len(steps))
                for place in range(first + self._first_worker + thread, last, self._workers):
                    tallies[place] = self._network.train(steps[place], copy, scratch)
                twos = (number & -number).bit_length() - 1
                self._merge(self._due[-1 if last == len(steps) else twos], thread, barrier)

        on_threads(len(self._copies), work, barrier.abort)
        if self._cluster:
            self._cluster.add_up(tallies)
        return [Tally(loss, int(predictions)) for loss, predictions in tallies.tolist()]

    def _merge(self, rows: Ids, thread: int, barrier: threading.Barrier) -> None:
        """Every thread calls this, and takes its share of the rows."""
        weights, threads = self._network.weights, len(self._copies)
        common = self._network.common_direction()
        copies = np.array([copy.ctypes.data for copy in self._copies])
        barrier.wait()
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            batch = rows[start : start + _ROWS_AT_ONCE]
            # Between ranks, the threads fill one message. Alone, each keeps to a part of it.
            low, high = len(batch) * thread // threads, len(batch) * (thread + 1) // threads
            place = low if self._cluster else -(-_ROWS_AT_ONCE // threads) * thread
            sums = self._sums[place : place + high - low]
            collect(weights, copies, common, batch[low:high], sums)
            if self._cluster:
                barrier.wait()
                if thread == 0:
                    self._cluster.add_up(self._sums[: len(batch)])
                barrier.wait()
            settle(weights, copies, common, batch[low:high], sums)
            if self._cluster:
                barrier.wait()
        barrier.wait()


def _steps_a_round(workers: int) -> int:
    """Two copies cannot overshoot by much, so they can stay apart for longer."""
    return 3 if workers == 2 else 1


def rows_by_period(network: Network, workers: int) -> list[Ids]:
    """Entry i has the rows to merge in a round whose number 2^i divides. The last has all."""
    size = network.schedule.chunks.size
    updates = network.row_rates() * size * workers
    # Merging every row should cost little beside the training since the last time.
    levels = max(4, (8 * len(updates) // size).bit_length())
    busy = [updates * 2 ** (level + 1) > _UPDATES_BETWEEN_MERGES for level in range(levels)]
    return [np.flatnonzero(rows).astype(np.int32) for rows in [*busy, updates >= 0]]
