"""Tables, as spreadsheets and scripts save them. Their rows are those that pandas reads."""

import ast
import csv
import functools
import itertools
import re
import sys
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from w2vcli.errors import UsageError, W2VError
from w2vcli.files.tables import Untyped
from w2vcli.inputs.decoding import LONGEST_RECORD, unify_line_ends
from w2vcli.inputs.formats.fields import DEFAULT_FIELD, FieldTexts, Request, is_field
from w2vcli.inputs.formats.trees import list_text
from w2vcli.inputs.options import InputFormat

_TOP_ROWS = 30  # among which the header must be
_LONGEST_NAME = 1000
_ROW_NUMBER = re.compile(r"\d{1,20}")
_KEYWORD = re.compile(r"\s*[\w/-]*\s*", re.ASCII)
_ESCAPE = r"""\\[\\'"nrtxuU]"""
_STRING = rf"""'(?:[^'\\\n]|{_ESCAPE})*+'|"(?:[^"\\\n]|{_ESCAPE})*+\""""
_LIST_OF_STRINGS = re.compile(rf"\[(?:(?:{_STRING}),?\s*+)++\]")  # NumPy's have no commas.
BAD_QUOTES = 'a quoted cell must end with a quote, and a quote inside it is written "".'
TableRow = tuple[int, list[str]]
"""The number of its first line, and its cells. It has none if a quote in it never ends."""


class TypedCell(str):
    """The text of a sheet's number, date or truth value, which remembers that value."""

    value: object


def split_rows(
    lines: Iterable[str], delimiter: str, is_unquoted: bool = False
) -> Iterator[TableRow]:
    """The rows in lines that end with LF. A blank line is no row, but one of empty cells is.

    Scripts write TSV without quoting, so there a quote that makes no proper cell is mere text.
    Once such a quote has shown that a file `is_unquoted`, no pair of quotes joins its rows.
    """
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_RECORD))
    lines, is_tsv = iter(lines), delimiter == "\t"
    waiting: deque[str] = deque()
    taken: list[str] = []

    def feed() -> Iterator[str]:
        while line := waiting.popleft() if waiting else next(lines, ""):
            taken.append(line)
            yield line

    read = functools.partial(csv.reader, delimiter=delimiter, skipinitialspace=not is_tsv)
    number, reader = 1, read(feed(), strict=True)
    while line := waiting.popleft() if waiting else next(lines, ""):
        if '"' not in line:
            if not line.isspace() or delimiter in line:
                yield number, line[:-1].split(delimiter)
            number += 1
            continue
        waiting.appendleft(line)
        taken.clear()
        try:
            cells = next(reader)
        except csv.Error:
            cells, reader = [], read(feed(), strict=True)
        is_unquoted |= is_tsv and (not cells or '\t"' not in f"\t{line}")
        if is_tsv and taken[1:]:
            waiting = waiting or deque([next(lines, "")])
            cells = [] if _are_rows(taken, waiting[0], is_unquoted) else cells
        if not cells:
            waiting.extendleft(reversed(taken[1:]))
            del taken[1:]
            if is_tsv:
                cells = line[:-1].split(delimiter)
            elif line.count('"') % 2 == 0:
                cells = next(read([line[:-1]]))
        yield number, cells
        number += len(taken)


def _are_rows(lines: list[str], following: str, is_unquoted: bool) -> bool:
    """Whether lines of TSV that quotes would join are rows, as their widths or numbers show."""
    if is_unquoted and len({line.count("\t") for line in lines}) == 1:
        return "\t" in lines[0]
    first = _ROW_NUMBER.match(lines[0])
    numbered = enumerate([*lines, following], int(first[0]) if first else 0)
    return all(line.startswith(f"{number}\t") for number, line in numbered)


def likeliest_delimiter(lines: Sequence[str], delimiters: str, narrowest: int = 2) -> str | None:
    """The one that gives most rows one width. Of equals, one before a space is punctuation."""
    scores = {}
    for delimiter in sorted(delimiters, key="\t;|,".index):
        width, count = usual_width(split_rows(lines, delimiter))
        if width >= narrowest:
            is_punctuation = delimiter != "\t" and all(f"{delimiter} " in line for line in lines)
            scores[delimiter] = count, not is_punctuation
    return max(scores, key=scores.__getitem__, default=None)


def usual_width(rows: Iterable[TableRow]) -> tuple[int, int]:
    """The commonest number of cells, and the number of rows that have it."""
    widths = Counter(len(cells) for _, cells in rows if cells)
    return max(widths.items(), key=lambda item: item[::-1], default=(0, 0))


def text_rows(lines: Iterator[str], request: Request) -> FieldTexts:
    """The rows of CSV or TSV. The delimiter is the one that sets a field's name apart."""
    delimiters = "\t" if request.source.format is InputFormat.TSV else ",;\t|"
    top = list(itertools.islice(lines, _TOP_ROWS))
    if top and top[0].startswith("sep="):  # Excel's hint
        top[0] = "\n"
    with_header = (d for d in delimiters if _find_header(list(split_rows(top, d)), request))
    delimiter = None if request.settings.no_header else next(with_header, None)
    delimiter = delimiter or likeliest_delimiter(top, delimiters) or delimiters[0]
    # R gives no name to its column of row names. In unquoted CSV, a stray comma is likelier.
    may_name_rows = delimiter == "\t" or "".join(top).startswith('"')
    found = split_rows(itertools.chain(top, lines), delimiter)
    return rows(found, request, delimiter, may_name_rows)


def rows(
    found: Iterator[TableRow], request: Request, delimiter: str = "", may_name_rows: bool = False
) -> FieldTexts:
    """The cells of the fields' columns, in each row below the header."""
    top = list(itertools.islice(found, _TOP_ROWS))
    if not top:
        return
    if request.settings.no_header:
        header, width = None, usual_width(top)[0]
        columns = [_numbered_column(field, width, request) for field in request.fields]
    else:
        header, top = _part_header(top, request)
        below = [cells[len(header) :] for _, cells in top]
        if may_name_rows and set(map(len, below)) == {1} and any(map(any, below)):
            header = ["", *header]
        width, columns = len(header), _named_columns(header, request)
    for line, cells in itertools.chain(top, found):
        if not cells:
            request.bad_row(line, BAD_QUOTES)
            continue
        if width == 1:
            cells = [delimiter.join(cells)]  # With one column, a comma needs no quotes.
        elif len(cells) > width and "".join(cells[width:]).strip():
            cause = f"{len(cells)} cells in a table of {width} columns."
            request.bad_row(line, f"{cause} Put quotes around a cell that holds {delimiter!r}.")
            continue
        elif cells == header:  # in tables that were joined
            cells = []
        if delimiter == "\t" and any("\t" in cell and "\n" in cell for cell in cells):
            request.note(
                f"the quotes from line {line} make one cell of several lines with tabs, as they "
                "do in pandas. If those lines are rows, remove the first quote."
            )
        if request.keeps_rows:
            names = header or [str(number) for number in range(1, width + 1)]
            values = (Untyped(c) if delimiter else getattr(c, "value", c) for c in cells or names)
            request.whole_row = list(zip(map(str, names), values, strict=False))
        wanted = [cells[column] if column < len(cells) else "" for column in columns]
        for place, cell in enumerate(wanted):
            if cell.startswith("[") and (items := _list_items(cell)):
                is_text = place < len(request.text_fields)
                wanted[place] = unify_line_ends(list_text(items) if is_text else "\n".join(items))
        yield wanted


def _list_items(cell: str) -> list[str] | None:
    """pandas saves a list of strings as Python prints it. It is read as a list in JSON is."""
    if _LIST_OF_STRINGS.fullmatch(cell):
        with suppress(SyntaxError, ValueError):  # An escape, such as \x, is cut short.
            return list(map(ast.literal_eval, re.findall(_STRING, cell)))
    return None


def _find_header(top: list[TableRow], request: Request) -> TableRow | None:
    """The first row that names a text field, unless it may be a data row with such a value."""
    for index, (line, cells) in enumerate(top):
        for (column, name), field in itertools.product(enumerate(cells), request.text_fields):
            if not is_field(name[:_LONGEST_NAME], field):
                continue
            is_below_names = any(_filled(above) >= _filled(cells) for _, above in top[:index])
            if field.isdecimal() and int(field) <= len(cells):  # It may mean a column's number.
                is_data = is_below_names or not "".join(cells).isdecimal()
            else:  # "text" may be a mere value, in a column of keywords such as "text" and "image".
                below = ("".join(each[column : column + 1]) for _, each in top[index + 1 :])
                has_numbers = any(cell.strip().isdecimal() for cell in cells)
                is_data = is_below_names and (has_numbers or all(map(_KEYWORD.fullmatch, below)))
            if not is_data:
                return line, cells
    return None


def _filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _part_header(top: list[TableRow], request: Request) -> tuple[list[str], list[TableRow]]:
    """The columns' names, and the rows below them."""
    filled = [row for row in top if _filled(row[1])] or top
    if not (header := _find_header(top, request)):
        names = [*filled[0][1], *max((cells for _, cells in filled), key=_filled)]
        advice = " If the table has no header, add --no-header --field NUMBER."
        if request.source.format is InputFormat.TSV:
            advice += " If tabs do not part its cells, add --input-format csv."
        raise request.missing(request.fields[0], "column", names, advice)
    if header != filled[0]:
        request.note(f"the header is on line {header[0]}, and what is above it is left out.")
    return header[1], top[top.index(header) + 1 :]


def _numbered_column(field: str, width: int, request: Request) -> int:
    if field == DEFAULT_FIELD and width == 1:
        return 0
    if not (field.isdecimal() and 1 <= int(field) <= width):
        raise UsageError(
            f"With --no-header, --field is a column's number: from 1 to {width} in "
            f"{request.source.name}."
        )
    return int(field) - 1


def _named_columns(header: list[str], request: Request) -> list[int]:
    """The place of each field. That of one which may be missing is past every row's end."""
    places = {}
    for field in request.fields:
        exact = [index for index, name in enumerate(header) if name == field]
        columns = exact or [index for index, name in enumerate(header) if is_field(name, field)]
        if columns[1:]:
            raise W2VError(
                f"{request.source.name} has {len(columns)} columns named '{field}'. Rename some."
            )
        if columns:
            places[field] = columns[0]
    request.lacks(set(request.fields) - places.keys(), "column", header)
    return [places.get(field, sys.maxsize) for field in request.fields]
