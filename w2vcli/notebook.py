"""Progress and tables for Jupyter and Colab, whose output can rewrite only its last line."""

import html
import math
import os
import sys
import time
from collections.abc import Iterable, Sequence
from typing import TextIO

from w2vcli.progress import EpochEnded, Event, Note, Progress, Report, ignore
from w2vcli.quoting import printable

_SECONDS_BETWEEN_UPDATES = 1.0


def default_report() -> Report:
    """The report for a caller who names none: shown in a notebook, and nowhere else."""
    ipython = sys.modules.get("IPython")
    is_notebook = ipython and hasattr(ipython.get_ipython(), "kernel")
    return LineReport(sys.stdout) if is_notebook else ignore


def is_cell_command() -> bool:
    """Whether a cell started this process, as with `!w2v`. Its output passes for a terminal."""
    # Jupyter's kernel sets this TERM for its children. The others are the server's and Colab's.
    is_named = any(name in os.environ for name in ("JPY_PARENT_PID", "COLAB_RELEASE_TAG"))
    return is_named or os.environ.get("TERM") == "xterm-color"


class LineReport:
    """A report that writes each note as a line, and keeps all progress on one line below them."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._width = 0
        self._shown_at = -math.inf
        self._stage, self._began_at, self._done_before = "", 0.0, 0
        self._loss = ""

    def __call__(self, event: Event) -> None:
        match event:
            case Note(text):
                self._write_line(printable(text))
            case EpochEnded(epoch, epochs, loss):
                self._loss = f"epoch {epoch}/{epochs}: loss {loss:.4f}"
                if epoch == epochs:
                    self._write_line(self._loss)
            case Progress():
                now = time.monotonic()
                if event.stage != self._stage:
                    self._stage, self._began_at, self._done_before = event.stage, now, event.done
                if now - self._shown_at >= _SECONDS_BETWEEN_UPDATES:
                    self._shown_at = now
                    self._show(self._status(event, now - self._began_at))

    def clear(self) -> None:
        """Wipe the line of progress, so that other output can follow."""
        if self._width:
            self._stream.write(f"\r{' ' * self._width}\r")
            self._stream.flush()
            self._width = 0

    def _status(self, progress: Progress, seconds: float) -> str:
        if not progress.total:
            return f"{progress.stage}: {progress.done:,} {progress.unit}"
        parts = [f"{progress.stage}: {progress.done / progress.total:.0%}"]
        if (gained := progress.done - self._done_before) > 0:
            left = max(0, round(seconds * (progress.total - progress.done) / gained))
            parts.append(f"{left // 3600}:{left // 60 % 60:02}:{left % 60:02} left")
        return ", ".join([*parts, self._loss] if self._loss else parts)

    def _show(self, status: str) -> None:
        self._width = max(self._width, len(status))
        self._stream.write(f"\r{status:{self._width}}")
        self._stream.flush()

    def _write_line(self, text: str) -> None:
        self.clear()
        self._stream.write(text + "\n")
        self._stream.flush()


def html_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """A table for `_repr_html_`. Its cells are text: neither markup nor, between $, mathematics."""

    def row(tag: str, cells: Sequence[object]) -> str:
        texts = (html.escape(printable(str(cell))) for cell in cells)
        return "".join(f'<{tag} style="text-align:left">{text}</{tag}>' for text in texts)

    lines = [*([row("th", headers)] if headers else []), *(row("td", cells) for cells in rows)]
    body = "".join(f"<tr>{line}</tr>" for line in lines)
    return f'<table class="tex2jax_ignore mathjax_ignore">{body}</table>'
