"""What commands show: data on stdout as a table, TSV or JSON, and messages on stderr.

Words and file names are shown as text, never as markup or escape codes.
"""

import codecs
import io
import json
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, BinaryIO, cast

from w2vcli import notebook
from w2vcli.progress import EpochEnded, Event, Note, Report
from w2vcli.quoting import printable

if TYPE_CHECKING:
    from rich.text import Text


def say(text: str) -> None:
    """Write one message to stderr."""
    sys.stderr.write(printable(text) + "\n")
    sys.stderr.flush()


# JSON lets these through, and a terminal would obey them.
_JSON_CONTROLS = {code: f"\\u{code:04x}" for code in range(0x7F, 0xA0)}


def print_table(
    title: str,
    headers: Sequence[str],
    rows: Iterable[Sequence["str | Text"]],
    numbers: bool = True,
) -> None:
    """Draw a table whose last column is text; the others hold `numbers`, or else labels.

    Terminals disagree on the width of Thai and Bengali letters. With the words last and no
    border after them, the columns line up in all of them.
    """
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, show_header=any(headers))
    for header in headers[:-1]:
        table.add_column(header, justify="right" if numbers else "left", style="cyan", no_wrap=True)
    table.add_column(headers[-1], overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(cell)) if isinstance(cell, str) else cell for cell in row))
    console = Console()
    if title:
        console.print(Text(printable(title), style="bold"))
    console.print(table)
    console.print()


def marked_text(heading: str, text: str, spans: Iterable[tuple[int, int]]) -> "Text":
    """A cell for `print_table`: a faint heading, and printable text whose `spans` stand out."""
    from rich.text import Text

    body = Text(text)
    for start, end in spans:
        body.stylize("bold yellow", start, end)
    return Text.assemble((printable(heading), "dim"), body)


def figure_cell(value: object) -> str:
    """A figure as a pipe or a table shows it: four decimals, or a dash where there is none."""
    return f"{value:.4f}" if isinstance(value, float) else "-" if value is None else str(value)


def print_tsv(rows: Iterable[Sequence[object]]) -> None:
    """Cells are never quoted. A pipe may well end at a terminal, so controls are spelt out."""
    sys.stdout.writelines("\t".join(map(printable, map(str, row))) + "\n" for row in rows)


def flattened(facts: Mapping[Any, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Nested figures as a pipe gets them: each value with its dotted name."""
    for name, value in facts.items():
        if isinstance(value, dict):
            yield from flattened(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", value


def print_json(value: Any) -> None:
    sys.stdout.write(_to_json(value, indent=2) + "\n")


def print_json_list(items: Iterable[Any]) -> None:
    """Print a list as it is made, an item a line."""
    opening = "[\n"
    for item in items:
        sys.stdout.write(opening + _to_json(item))
        opening = ",\n"
    sys.stdout.write("[]\n" if opening == "[\n" else "\n]\n")


def _to_json(value: Any, indent: int | None = None) -> str:
    return json.dumps(value, ensure_ascii=False, indent=indent).translate(_JSON_CONTROLS)


_MOST_EPOCH_LINES = 20


@contextmanager
def reporting(live: bool = True) -> Iterator[Report]:
    """Give the report callback of one command. Pass `live=False` if data shares the screen."""
    if not (live and sys.stderr.isatty()):
        yield _log
    elif notebook.is_cell_command():
        line = notebook.LineReport(sys.stderr)
        try:
            yield line
        finally:
            line.clear()
    else:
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


def data_output() -> BinaryIO:
    """Stdout for UTF-8 data. On a terminal, control characters other than tabs are spelt out."""
    return cast(BinaryIO, _Escaping()) if sys.stdout.isatty() else sys.stdout.buffer


class _Escaping(io.RawIOBase):
    def __init__(self) -> None:
        self._decoder = codecs.getincrementaldecoder("utf-8")("backslashreplace")

    def write(self, data: Any) -> int:
        sys.stdout.write("\t".join(map(printable, self._decoder.decode(data).split("\t"))))
        return len(data)
