"""Shows the library's reports: live bars on a terminal, a few plain lines in a log."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from w2vcli.cli.terminal import say
from w2vcli.progress import EpochEnded, Event, Note, Report

_MOST_EPOCH_LINES = 20


@contextmanager
def reporting(live: bool = True) -> Iterator[Report]:
    """Give the report callback of one command. Pass `live=False` if data shares the screen."""
    if not (live and sys.stderr.isatty()):
        yield _log
        return
    from w2vcli.cli.live import LiveReport

    with LiveReport() as report:
        yield report


def _log(event: Event) -> None:
    match event:
        case Note(text):
            say(text)
        case EpochEnded(epoch, epochs, loss):
            if epoch in (1, epochs) or epoch % -(-epochs // _MOST_EPOCH_LINES) == 0:
                say(f"epoch {epoch}/{epochs}: loss {loss:.4f}")
