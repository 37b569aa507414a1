"""Stopping on Ctrl-C and other signals, at a moment when the work so far can be saved."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from w2vcli.errors import W2VError

_STOP_SIGNALS = ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")


@contextmanager
def deferred_signals() -> Iterator[Callable[[], bool]]:
    """Hold back Ctrl-C and the other stop signals until the block ends. Yields a test for them.

    A second Ctrl-C is delivered at once.
    """
    received: list[int] = []
    if threading.current_thread() is not threading.main_thread():
        yield lambda: False
        return

    def hold(number: int, _frame: object) -> None:
        if number == signal.SIGINT and number in received:
            raise KeyboardInterrupt
        received.append(number)

    numbers = [n for n in signal.Signals if n.name in _STOP_SIGNALS]
    handlers = {number: signal.getsignal(number) for number in numbers}
    held = {n: handler for n, handler in handlers.items() if handler not in (None, signal.SIG_IGN)}
    for number in held:
        signal.signal(number, hold)
    try:
        yield lambda: bool(received)
    except StoppedError:
        if not received:
            raise
        stopped = True
    else:
        stopped = False
    finally:
        for number, handler in held.items():
            signal.signal(number, handler)
    if received:
        signal.raise_signal(received[0])
    if stopped:  # The caller's own handler has let the process live.
        raise StoppedError


class StoppedError(W2VError):
    """Training ended early, because a signal came to this process or to another rank."""

    def __str__(self) -> str:
        return "Training was stopped by a signal."
