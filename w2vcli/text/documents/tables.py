"""CSV and TSV, as spreadsheets and scripts save them."""

import csv
import itertools
from collections import deque
from collections.abc import Iterator

from w2vcli.errors import W2VError
from w2vcli.text.decoding import LONGEST_RECORD
from w2vcli.text.documents.fields import is_field, missing_field
from w2vcli.text.settings import InputFormat
from w2vcli.text.sources import Source

_LINES_TO_FIND_THE_HEADER = 30
_Rows = Iterator[tuple[int, list[str]]]


def records(lines: Iterator[str], field: str, source: Source) -> Iterator[str]:
    """The cells of the column `field`. Rows above its header, and empty cells, are passed over."""
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_RECORD))
    head = list(itertools.islice(lines, _LINES_TO_FIND_THE_HEADER))
    if not "".join(head).strip():
        return
    above, delimiter, header = _find_header(head, field, source)
    column = _column(header, field, source)
    lines = itertools.chain(head[above:], lines)
    if delimiter == "\t":
        rows = _tab_rows(lines, above, len(header))
    else:
        rows = _strict_rows(lines, above, delimiter, source)
    for number, row in rows:
        if row == header:
            continue
        if len(header) == 1:
            row = [delimiter.join(row)]  # with one column, a comma needs no quotes
        elif "".join(row[len(header) :]).strip():
            raise W2VError(
                f"{source.name}, line {number}: {len(row)} cells under a header of {len(header)}. "
                f"Put quotes around a cell that holds {delimiter!r}."
            )
        if column < len(row) and row[column].strip():
            yield row[column]


def _find_header(head: list[str], field: str, source: Source) -> tuple[int, str, list[str]]:
    """The first row that names `field`: its line from 0, the delimiter, and its cells."""
    delimiters = "\t,;|" if source.format is InputFormat.TSV else ",;\t|"
    rows = [
        (start, delimiter, _first_row(head[start:], delimiter))
        for start in range(len(head))
        for delimiter in delimiters
    ]
    for start, delimiter, cells in rows:
        if any(is_field(cell, field) for cell in cells if len(cell) < 1000):
            return start, delimiter, cells
    # The header is likely the first row of several short cells, or else a single cell on top.
    filled = [(start, cells) for start, _, cells in rows if "".join(cells).strip()] or [(0, [])]
    start, names = max(filled, key=lambda row: sum(0 < len(cell) < 30 for cell in row[1]) > 1)
    top, top_cells = filled[0]
    raise missing_field(source, "column", field, names if start == top else top_cells + names)


def _first_row(lines: list[str], delimiter: str) -> list[str]:
    try:
        return next(csv.reader(lines, delimiter=delimiter, skipinitialspace=True))
    except csv.Error:
        return []


def _column(header: list[str], field: str, source: Source) -> int:
    exact = [index for index, name in enumerate(header) if name == field]
    columns = exact or [index for index, name in enumerate(header) if is_field(name, field)]
    if len(columns) > 1:
        raise W2VError(f"{source.name} has {len(columns)} columns named '{field}'. Rename some.")
    return columns[0]


def _strict_rows(lines: Iterator[str], above: int, delimiter: str, source: Source) -> _Rows:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    number = above + 1
    try:
        for row in reader:
            yield number, row
            number = above + reader.line_num + 1
    except csv.Error as error:
        raise W2VError(
            f"{source.name}, line {number}: {error}. A quoted cell must end with a quote, "
            'and a quote inside it is written "".'
        ) from None


def _tab_rows(lines: Iterator[str], number: int, width: int) -> _Rows:
    """Spreadsheets quote TSV cells and scripts do not: quotes count where they make a whole row."""
    waiting: deque[str] = deque()
    taken: list[str] = []

    def feed() -> Iterator[str]:
        while line := waiting.popleft() if waiting else next(lines, ""):
            taken.append(line)
            yield line

    while True:
        taken.clear()
        try:
            row = next(csv.reader(feed(), delimiter="\t", strict=True), None)
        except csv.Error:
            row = None
        if not taken:
            return
        swallows_rows = (
            len(taken) > 1 and width > 1 and all(line.count("\t") == width - 1 for line in taken)
        )
        if row is None or swallows_rows:
            row = taken[0][:-1].split("\t")
            waiting.extendleft(reversed(taken[1:]))
            del taken[1:]
        yield number + 1, row
        number += len(taken)
