"""Reading word-similarity and analogy files, in the layouts in which they are published."""

import csv
import math
import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from w2vcli.compression import open_binary
from w2vcli.errors import UsageError, W2VError
from w2vcli.progress import Note, Report, ignore

Kind = Literal["similarity", "analogy"]

MOST_BYTES = 64 << 20
_SAMPLE_LINES = 200
_SCORE_NAMES = re.compile(r"score|sim(ilarity)?|simlex-?999|(human )?\(?mean\)?|rating", re.I)
_WORD_NAMES = re.compile(r"(word|w|term)[ _]?[12]", re.I)
_COLUMN_NAMES = re.compile(f"{_WORD_NAMES.pattern}|{_SCORE_NAMES.pattern}", re.I)
_LAYOUTS = "A line should be two words and a score, or the four words of an analogy."


class Pair(NamedTuple):
    """Two words, and how alike people judged them."""

    first: str
    second: str
    score: float

    @property
    def words(self) -> tuple[str, ...]:
        return self.first, self.second


class Question(NamedTuple):
    """`a` is to `b` as `c` is to `d`."""

    a: str
    b: str
    c: str
    d: str
    section: str = ""

    @property
    def words(self) -> tuple[str, ...]:
        return self.a, self.b, self.c, self.d


@dataclass(frozen=True)
class EvaluationSet:
    """The pairs of a similarity file, or the questions of an analogy file."""

    file: str
    kind: Kind
    pairs: tuple[Pair, ...] = ()
    questions: tuple[Question, ...] = ()


class _Row(NamedTuple):
    line: int
    cells: list[str]
    section: str


def read_evaluation_set(
    path: Path, score_column: str | int | None = None, report: Report = ignore
) -> EvaluationSet:
    """Read either kind of file. `score_column` is a header's name, or a position from 1."""
    rows = _read_rows(path)
    sample = rows[:_SAMPLE_LINES]
    wordy = sum(len(row.cells) == 4 and not _has_score(row) for row in sample)
    if 2 * wordy > len(sample):
        return EvaluationSet(str(path), "analogy", questions=_questions(path, rows))
    return EvaluationSet(str(path), "similarity", _pairs(path, rows, score_column, report))


def _read_rows(path: Path) -> list[_Row]:
    with open_binary(path) as stream:
        content = stream.read(MOST_BYTES + 1)
    if len(content) > MOST_BYTES:
        raise W2VError(f"{path} is over {MOST_BYTES >> 20} MB, too large for a test. {_LAYOUTS}")
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise W2VError(f"{path}, line {line} is not UTF-8. Save the file as UTF-8.") from error
    if "\0" in text:
        raise W2VError(f"{path} is binary or UTF-16. Save the file as UTF-8 text.")
    lines, section = [], ""
    for number, source in enumerate(re.split(r"\r\n?|\n", text), 1):
        if heading := re.fullmatch(r"\s*:\s*(\w.*?)[\s,;]*", source):
            section = heading[1]
        elif source.strip() and not source.lstrip().startswith("#"):
            lines.append((number, source, section))
    sample = [source for _, source, _ in lines[:_SAMPLE_LINES]]
    # The separator is the one that gives most lines their three or more cells.
    separator = max("\t;,| ", key=lambda s: sum(len(_cells(line, s)) > 2 for line in sample))
    rows = [_Row(number, _cells(source, separator), name) for number, source, name in lines]
    return [row for row in rows if row.cells]


def _cells(line: str, separator: str) -> list[str]:
    if separator == " ":
        return line.split()
    try:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    except csv.Error:
        return [line]
    while cells and not cells[-1].strip():
        cells.pop()
    return [cell.strip() for cell in cells]


def _number(cell: str) -> float | None:
    try:
        value = float(unicodedata.normalize("NFKC", cell).replace(",", "."))
    except ValueError:
        return None
    return value if math.isfinite(value) else None


def _has_score(row: _Row) -> bool:
    """Whether a row has both words and numbers, as no title, header or analogy of numerals has."""
    numeric = [_number(cell) is not None for cell in row.cells]
    return len(numeric) > 2 and any(numeric) and not all(numeric)


def _questions(path: Path, rows: list[_Row]) -> tuple[Question, ...]:
    if re.fullmatch(r"abcd|(word[ _]?\d){3}\w+", "".join(rows[0].cells), re.I):
        rows = rows[1:]
    for row in rows:
        if len(row.cells) != 4 or not all(row.cells):
            raise W2VError(f"{path}, line {row.line}: an analogy needs exactly four words.")
    return tuple(Question._make([*row.cells, row.section]) for row in rows)


def _pairs(
    path: Path, rows: list[_Row], wanted: str | int | None, report: Report
) -> tuple[Pair, ...]:
    widths = Counter(len(row.cells) for row in rows if _has_score(row))
    if not widths:
        raise W2VError(f"{path} has no word pairs or analogies. {_LAYOUTS}")
    width = widths.most_common(1)[0][0]
    numeric = [column for column in range(width) if _mostly_numbers(rows, column)]
    words = [column for column in range(width) if column not in numeric and _is_used(rows, column)]
    start = next((n for n, row in enumerate(rows) if _is_data(row, numeric, words)), None)
    if start is None or len(words) < 2:
        raise W2VError(f"{path} has no two columns of words with a score. {_LAYOUTS}")
    header, start = _header(path, rows[:start], width, report)
    if len(named := [c for c in words if header and _WORD_NAMES.fullmatch(header[c])]) == 2:
        words = named
    # Numbers before the words are row numbers, unless the file has no others.
    candidates = [column for column in numeric if column > words[1]] or numeric
    column = _score_column(path, header, candidates, numeric, wanted, report)
    pairs = []
    for row in rows[start:]:
        cells = row.cells + [""] * (width - len(row.cells))
        if cells == header:
            continue
        first, second, score = cells[words[0]], cells[words[1]], _number(cells[column])
        if len(cells) > width or not first or not second or score is None:
            raise W2VError(
                f"{path}, line {row.line}: expected {width} columns, with words in "
                f"{words[0] + 1} and {words[1] + 1} and a number in {column + 1}."
            )
        pairs.append(Pair(first, second, score))
    return tuple(pairs)


def _column(rows: list[_Row], column: int) -> list[str]:
    return [row.cells[column] for row in rows if column < len(row.cells) and _has_score(row)]


def _mostly_numbers(rows: list[_Row], column: int) -> bool:
    cells = _column(rows[:_SAMPLE_LINES], column)
    return 2 * sum(_number(cell) is not None for cell in cells) > len(cells)


def _is_used(rows: list[_Row], column: int) -> bool:
    return any(_column(rows[:_SAMPLE_LINES], column))


def _header(path: Path, leading: list[_Row], width: int, report: Report) -> tuple[list[str], int]:
    """Of the rows before the first score: the column names, and how many rows are not data."""
    for count, row in enumerate(leading, 1):
        if len(row.cells) == width and any(map(_COLUMN_NAMES.fullmatch, row.cells)):
            return row.cells, count
    if not leading:
        return [], 0
    last = leading[-1]
    report(Note(f"{path}, line {last.line} has no score, and is taken for a header."))
    return last.cells if len(last.cells) == width else [], len(leading)


def _is_data(row: _Row, numeric: list[int], words: list[int]) -> bool:
    """A header may number its raters' columns, but the first column after the words has a name."""
    after = [column for column in numeric if len(words) > 1 and column > words[1]] or numeric
    return any(
        column < len(row.cells) and _number(row.cells[column]) is not None for column in after[:1]
    )


def _score_column(
    path: Path,
    header: list[str],
    candidates: list[int],
    numeric: list[int],
    wanted: str | int | None,
    report: Report,
) -> int:
    def label(column: int) -> str:
        return f"{column + 1} ({header[column]})" if header else str(column + 1)

    choices = ", ".join(map(label, candidates))
    if wanted is not None:
        by_position = [c for c in numeric if str(wanted) == str(c + 1)]
        by_name = [c for c in numeric if header and str(wanted).lower() == header[c].lower()]
        if not (found := by_position or by_name):
            raise UsageError(f"{path} has no column of scores {wanted}. It has: {choices}.")
        return found[0]
    if len(candidates) == 1:
        return candidates[0]
    named = [column for column in candidates if header and _SCORE_NAMES.fullmatch(header[column])]
    if len(named) != 1:
        raise W2VError(
            f"{path} has several columns of numbers: {choices}. "
            "Say which is the score with --score-column."
        )
    report(
        Note(
            f"{path} has several columns of numbers. Scoring against column "
            f"{label(named[0])}; --score-column picks another."
        )
    )
    return named[0]
