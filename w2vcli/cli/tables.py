"""Data on stdout: a table for a terminal, TSV for a pipe, or JSON."""

import json
import sys
from collections.abc import Iterable, Sequence
from typing import Any

from w2vcli.cli.terminal import printable

# JSON lets these through, and a terminal would obey them.
_JSON_CONTROLS = {code: f"\\u{code:04x}" for code in range(0x7F, 0xA0)}


def print_table(
    title: str, headers: Sequence[str], rows: Iterable[Sequence[str]], numbers: bool = True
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
        table.add_row(*(Text(printable(cell)) for cell in row))
    console = Console()
    if title:
        console.print(Text(printable(title), style="bold"))
    console.print(table)
    console.print()


def print_tsv(rows: Iterable[Sequence[object]]) -> None:
    sys.stdout.writelines("\t".join(map(str, row)) + "\n" for row in rows)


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
