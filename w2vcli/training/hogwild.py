"""Hogwild: threads share one set of weights without locks, and each takes the next free step.

Only the rows of the most frequent words are not shared. A row that one core has written must
travel before another core can use it, which for these hot rows costs more than the arithmetic.
"""

import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from w2vcli.kernels.merge import exchange_rows, steps_between_merges
from w2vcli.training.network import Network
from w2vcli.training.schedule import Schedule

_SECONDS_BETWEEN_REPORTS = 0.25
_SECONDS_A_CALL = 0.01
"""A thread takes about this much work at once, so that it seldom needs the GIL."""


class Hogwild(Network):
    def __init__(self, schedule: Schedule, threads: int) -> None:
        super().__init__(schedule)
        # With more threads, each one's changes to a hot row are scaled down further. Only very
        # common words still learn enough at that lower rate, so the number of hot rows falls too.
        count = min(schedule.shards.size, self.words) // (5 * threads) if threads > 1 else 0
        self._workspaces = [self.workspace(count, threads) for _ in range(threads)]
        self._steps_a_call = 1

    def train(self, steps: range, stopping: Callable[[], bool]) -> np.ndarray:
        deadline = time.monotonic() + _SECONDS_BETWEEN_REPORTS
        return self._train_until(steps, lambda: stopping() or time.monotonic() > deadline)

    def take_steps(self, steps: range, settle: bool) -> np.ndarray:
        """Take all these steps. The shared weights are always settled afterwards."""
        return self._train_until(steps, lambda: False)

    def _train_until(self, steps: range, is_time: Callable[[], bool]) -> np.ndarray:
        taking, failed, threads = threading.Lock(), threading.Event(), len(self._workspaces)
        losses, taken = np.zeros((len(steps), 2)), 0
        period = steps_between_merges(threads)

        def take() -> slice:
            """The places of the next steps. Fewer go at the end, so threads finish together."""
            nonlocal taken
            with taking:
                wanted = min(self._steps_a_call, (len(steps) - taken) // threads)
                count = period * max(1, wanted // period)
                first, taken = taken, min(len(steps), taken + count)
                return slice(first, taken)

        def work(thread: int) -> None:
            workspace = self._workspaces[thread]
            exchange_rows(self.weights, workspace.hot)
            while not failed.is_set():
                places = take()
                if not (mine := steps[places]):
                    return
                started = time.perf_counter()
                losses[places] = self.train_on(mine, self.weights, workspace)
                pace = len(mine) / (time.perf_counter() - started)
                self._steps_a_call = round(pace * _SECONDS_A_CALL)
                if is_time():
                    return

        on_threads(min(threads, len(steps)), work, failed.set)
        return losses[:taken]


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
