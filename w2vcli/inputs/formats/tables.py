"""CSV and TSV, as spreadsheets and scripts save them."""

import csv
import itertools
import re
from collections import Counter, deque
from collections.abc import Iterator, Sequence

from w2vcli.errors import UsageError, W2VError
from w2vcli.inputs.decoding import LONGEST_RECORD
from w2vcli.inputs.formats.fields import DEFAULT_FIELD, is_field, missing_field
from w2vcli.inputs.options import InputFormat
from w2vcli.inputs.sources import Source

_LINES_TO_FIND_THE_HEADER = 30
_MOST_TITLE_ROWS = 5
_NUMBER = re.compile(r" *-?\d[\d.,:/ -]*")
_CLEARLY_MORE = 0.2  # the share of even rows by which a less usual delimiter must win
_Row = tuple[int, str, list[str]]  # its line from 0, the delimiter, and its cells
_Rows = Iterator[tuple[int, list[str]]]


def rows(
    lines: Iterator[str], fields: Sequence[str], no_header: bool, source: Source
) -> Iterator[list[str]]:
    """The cells of the columns `fields` in each data row.

    As in pandas, a blank line is no row, but a line of empty cells is one. In a table of one
    column the two cannot be told apart, so there a blank line is an empty row.
    """
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_RECORD))
    head = list(itertools.islice(lines, _LINES_TO_FIND_THE_HEADER))
    if not "".join(head).strip():
        return
    if no_header:
        _, delimiter, header = _find_top_row(head, source)
        above = int(head[0].startswith("sep="))  # every other line is a row, however empty
        columns = [_numbered_column(field, len(header), source) for field in fields]
    else:
        above, delimiter, header = _find_header(head, fields[0], source)
        columns = [_named_column(header, field, source) for field in fields]
    lines = itertools.chain(head[above:], lines)
    width = len(header)
    if delimiter == "\t":
        found = _tab_rows(lines, above, width)
    else:
        found = _strict_rows(lines, above, delimiter, source)
    for number, row in itertools.islice(found, 0 if no_header else 1, None):
        if width == 1:
            row = [delimiter.join(row)]  # with one column, a comma needs no quotes
        elif len(row) < 2 and not "".join(row).strip():
            continue
        elif row == header and not no_header:
            row = []  # the header again, in tables that were joined
        elif "".join(row[width:]).strip():
            raise W2VError(
                f"{source.name}, line {number}: {len(row)} cells in a table of {width} columns. "
                f"Put quotes around a cell that holds {delimiter!r}."
            )
        yield [row[column] if column < len(row) else "" for column in columns]


def _delimiters(source: Source) -> str:
    return "\t,;|" if source.format is InputFormat.TSV else ",;\t|"


def _find_top_row(head: list[str], source: Source) -> _Row:
    """The first row of the table itself, which is the first that is as wide as most rows.

    A title or a remark above it is narrower, or is padded with empty cells.
    """
    best_share, top = 0.0, None
    for delimiter in _delimiters(source):
        found = list(_head_rows(head, delimiter))
        widths = Counter(len(cells) for _, _, cells in found)
        if not widths:
            continue
        width, count = max(widths.items(), key=lambda item: (item[1], item[0]))
        if width > 1 and count / len(found) > best_share + _CLEARLY_MORE:
            wide = [row for row in found if len(row[2]) >= width]
            filled = [row for row in wide if sum(map(bool, map(str.strip, row[2]))) > 1]
            best_share, top = count / len(found), (filled or wide)[0]
    delimiter = _delimiters(source)[0]
    return top or next(_head_rows(head, delimiter), (0, delimiter, [""]))


def _head_rows(head: list[str], delimiter: str) -> Iterator[_Row]:
    """The rows that have any text, apart from Excel's `sep=;` line."""
    start = 0
    while start < len(head):
        reader = csv.reader(head[start:], delimiter=delimiter, skipinitialspace=delimiter != "\t")
        try:
            cells = next(reader)
        except csv.Error:  # a cell past the limit, which reading the rows will report
            return
        if delimiter == "\t" and reader.line_num > 1:
            cells, length = head[start].rstrip("\n").split("\t"), 1
        else:
            length = reader.line_num
        if "".join(cells).strip() and not head[start].startswith("sep="):
            yield start, delimiter, cells
        start += length


def _find_header(head: list[str], field: str, source: Source) -> _Row:
    """The first row that names `field`, unless it may be a data row that holds that word."""
    top = _find_top_row(head, source)
    rows = list(_head_rows(head, top[1]))
    above = [
        row for each in _delimiters(source) for row in _head_rows(head, each) if row[0] <= top[0]
    ]
    lower = [
        row
        for index, row in enumerate(rows[:_MOST_TITLE_ROWS])
        if row[0] > top[0] and _heads_numbers(row[2], [cells for _, _, cells in rows[index + 1 :]])
    ]
    # In a table of one column, only the blank line below it tells a title from the header.
    if len(top[2]) == 1 and rows[1:] and rows[1][0] > top[0] + 1:
        lower.append(rows[1])
    for start, delimiter, cells in [top, *sorted(above, key=lambda row: row[0]), *lower]:
        # Where --field 2 could be a position, a 2 beside text is a row's value, and not a name.
        is_position = field.isdecimal() and int(field) <= len(cells)
        if is_position and not "".join(cells).isdecimal():
            continue
        if any(is_field(cell, field) for cell in cells if len(cell) < 1000):
            return start, delimiter, cells
    error = missing_field(source, "column", field, [*(rows[0][2] if rows else ()), *top[2]])
    raise W2VError(f"{error} If the table has no header, add --no-header --field NUMBER.")


def _heads_numbers(cells: list[str], below: list[list[str]]) -> bool:
    """Whether `cells` are no numbers, and one heads a column of numbers, which shows a header."""
    if not below or any(map(_NUMBER.fullmatch, cells)):
        return False
    return any(
        name.strip()[:1].isalpha()
        and all(_NUMBER.fullmatch("".join(row[column : column + 1])) for row in below)
        for column, name in enumerate(cells)
    )


def _numbered_column(field: str, width: int, source: Source) -> int:
    if field == DEFAULT_FIELD and width == 1:
        return 0
    if not (field.isdecimal() and 1 <= int(field) <= width):
        raise UsageError(
            f"With --no-header, --field is a column's number: from 1 to {width} in {source.name}."
        )
    return int(field) - 1


def _named_column(header: list[str], field: str, source: Source) -> int:
    exact = [index for index, name in enumerate(header) if name == field]
    columns = exact or [index for index, name in enumerate(header) if is_field(name, field)]
    if not columns:
        raise missing_field(source, "column", field, header)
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
