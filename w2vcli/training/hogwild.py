"""Hogwild: threads share one set of weights without locks, and each takes the next free step.

Only the rows of the most frequent words are not shared. A row that one core has written must
travel before another core can use it, which for these hot rows costs more than the arithmetic.
"""

import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import numpy as np

from w2vcli.kernels.merge import MAX_OVERSHOOT, exchange_rows, steps_between_merges
from w2vcli.kernels.rows import zeros
from w2vcli.training.network import Network
from w2vcli.training.schedule import Schedule

_SECONDS_BETWEEN_REPORTS = 0.25


class Hogwild(Network):
    def __init__(self, schedule: Schedule, threads: int) -> None:
        super().__init__(schedule)
        # With more threads, `HotRows` scales each thread's changes down further. Only very common
        # words still learn enough at that lower rate, so the number of hot rows falls too.
        count = min(schedule.shards.size, self.words) // (5 * threads) if threads > 1 else 0
        self._hot = [HotRows(self, count, threads) for _ in range(threads)]
        self._workspaces = [self.workspace(hot.own) for hot in self._hot]

    def train(self, steps: range, stopping: Callable[[], bool]) -> np.ndarray:
        deadline = time.monotonic() + _SECONDS_BETWEEN_REPORTS
        return self._train_until(steps, lambda: stopping() or time.monotonic() > deadline)

    def take_steps(self, steps: range, settle: bool) -> np.ndarray:
        """Take all these steps. The shared weights are always settled afterwards."""
        return self._train_until(steps, lambda: False)

    def _train_until(self, steps: range, is_time: Callable[[], bool]) -> np.ndarray:
        waiting, taking, failed = iter(steps), threading.Lock(), threading.Event()
        losses: dict[int, tuple[float, int]] = {}

        def work(thread: int) -> None:
            hot = self._hot[thread]
            hot.exchange()
            while not failed.is_set():
                with taking:
                    taken = list(islice(waiting, steps_between_merges(len(self._hot))))
                if not taken:
                    return
                for step in taken:
                    losses[step] = self.take_step(step, self.weights, self._workspaces[thread])
                hot.exchange()
                if is_time():
                    return

        on_threads(min(len(self._workspaces), len(steps)), work, failed.set)
        return np.array([losses[step] for step in sorted(losses)]).reshape(-1, 2)


class HotRows:
    """One thread's own copy of the first `count` input rows and output rows."""

    def __init__(self, network: Network, count: int, threads: int) -> None:
        self._weights, first = network.weights, np.arange(count, dtype=np.int32)
        self._rows = np.append(first, first + np.int32(network.first_output))
        self.own, self._before = (zeros(2 * count, network.weights.shape[1]) for _ in range(2))
        # Every thread moves such a row the same way, so their full sum would overshoot.
        self._gain = min(1.0, MAX_OVERSHOOT / threads)

    def exchange(self) -> None:
        """Add this thread's changes to the shared rows, and take up the other threads' changes."""
        if len(self._rows):
            exchange_rows(self._weights, self._rows, self.own, self._before, self._gain)


def on_threads(count: int, work: Callable[[int], None], abandon: Callable[[], None]) -> None:
    """Run work(0) here and the rest on threads. If one fails, `abandon` must stop the others."""

    def guarded(worker: int) -> None:
        try:
            work(worker)
        except threading.BrokenBarrierError:
            pass  # Another worker failed, and its error is the one to raise.
        except BaseException:
            abandon()
            raise

    with ThreadPoolExecutor(max(1, count - 1)) as pool:
        try:
            others = [pool.submit(guarded, worker) for worker in range(1, count)]
        except BaseException:
            abandon()
            raise
        guarded(0)
    for other in others:
        other.result()
