"""Training on several threads that share one set of weights, without locks."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from w2vcli.training.network import Network
from w2vcli.training.schedule import Tally

_SECONDS_A_TURN = 0.25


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


class SharedWeights:
    """Each thread takes the next step as soon as it is free."""

    def __init__(self, network: Network, workers: int) -> None:
        self._network = network
        self._busy = [network.busy_rows(workers) for _ in range(workers)]
        self._scratches = [network.scratch(busy) for busy in self._busy]
        self.state = {"weights": network.weights}
        self.result, self.start_from = network.result, network.start_from

    def train(self, steps: range, stopping: Callable[[], bool]) -> list[Tally]:
        waiting, taking, failed = iter(steps), threading.Lock(), threading.Event()
        tallies: dict[int, Tally] = {}
        deadline = time.monotonic() + _SECONDS_A_TURN

        def work(worker: int) -> None:
            network, busy = self._network, self._busy[worker]
            busy.exchange()
            while not failed.is_set():
                with taking:
                    step = next(waiting, None)
                if step is None:
                    return
                tallies[step] = network.train(step, network.weights, self._scratches[worker])
                busy.exchange()
                if stopping() or time.monotonic() > deadline:
                    return

        on_threads(min(len(self._scratches), len(steps)), work, failed.set)
        return [tallies[step] for step in sorted(tallies)]
