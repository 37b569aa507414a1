"""Reading similarity and analogy files, in the layouts in which they are published."""

import csv
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from w2vcli.errors import UsageError, W2VError
from w2vcli.inputs.compression import open_binary
from w2vcli.progress import Note, Report, ignore

Kind = Literal["similarity", "analogy", "sentences", "labels"]

MOST_BYTES = 64 << 20
_SAMPLE_LINES = 200
_MOST_LINES_IN_A_ROW = 20
_SCORE_NAMES = re.compile(r"score|sim(ilarity)?|simlex-?999|(human )?\(?mean\)?|rating", re.I)
_WORD_NAMES = re.compile(r"(word|w|term|sentence|sent|s|text)[ _]?[12ab]", re.I)
_COLUMN_NAMES = re.compile(f"{_WORD_NAMES.pattern}|{_SCORE_NAMES.pattern}", re.I)
_LAYOUTS = (
    "A line should be two words or sentences and a score, or the four words of an analogy. "
    "For a table of labelled texts, add --label COLUMN."
)
# About one word: in scripts without spaces, a run the length of a longish word.
_ABOUT_A_WORD = re.compile(
    r"[\u0e00-\u0eff]{1,8}|[\u3040-\u9fff]{1,3}|[^\s\u0e00-\u0eff\u3040-\u9fff]+"
)
_WORDS_IN_A_SENTENCE = 1.9
_MOST_TAGS = 20


class Pair(NamedTuple):
    """Two words or sentences, and how alike people judged them."""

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
    is_comment: bool


def read_evaluation_set(
    path: Path,
    score_column: str | int | None = None,
    report: Report = ignore,
    pair_columns: Sequence[str | int] | None = None,
) -> EvaluationSet:
    """Read any kind of file. A column is given by its header's name, or its position from 1."""
    with_comments = _read_rows(path)
    rows = [row for row in with_comments if not row.is_comment]
    sample = rows[:_SAMPLE_LINES]
    wordy = sum(len(row.cells) == 4 and not _has_score(row) for row in sample)
    if 2 * wordy > len(sample):
        return EvaluationSet(str(path), "analogy", questions=_questions(path, rows))
    pairs = _pairs(path, rows, score_column, pair_columns, report)
    if not _are_sentences([cell for pair in pairs[:_SAMPLE_LINES] for cell in pair.words]):
        return EvaluationSet(str(path), "similarity", pairs)
    # A sentence may start with a hashtag, so a line with a score is no comment here.
    rows = [row for row in with_comments if not row.is_comment or _has_score(row)]
    pairs = _pairs(path, rows, score_column, pair_columns, ignore)
    return EvaluationSet(str(path), "sentences", pairs)


def _are_sentences(cells: list[str]) -> bool:
    words = sum(len(_ABOUT_A_WORD.findall(cell)) for cell in cells)
    return words > _WORDS_IN_A_SENTENCE * len(cells)


def _read_rows(path: Path) -> list[_Row]:
    with open_binary(path) as stream:
        content = stream.read(MOST_BYTES + 1)
    if len(content) > MOST_BYTES:
        raise W2VError(f"{path} is over {MOST_BYTES >> 20} MB, too large for a test. {_LAYOUTS}")
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        number = content.count(b"\n", 0, error.start) + 1
        raise W2VError(f"{path}, line {number} is not UTF-8. Save the file as UTF-8.") from error
    if "\0" in text:
        raise W2VError(f"{path} is binary or UTF-16. Save the file as UTF-8 text.")
    lines, section = [], ""
    for number, source in enumerate(re.split(r"\r\n?|\n", text), 1):
        if heading := re.fullmatch(r"\s*:\s*(\w.*?)[\s,;]*", source):
            section = heading[1]
        elif source.strip():
            lines.append((number, source, section, source.lstrip().startswith("#")))
    separator = _separator([line for _, line, _, is_comment in lines if not is_comment])
    rows: list[_Row] = []
    # A spreadsheet quotes a cell that has a line break. The row goes on until the quote closes.
    is_open = re.compile(
        rf'(?:(?:"(?:[^"]|"")*+"|[^"{separator}]*+)[{separator}] *+)*+"(?:[^"]|"")*+'
    )
    remaining = iter(lines)
    for number, line, name, is_comment in remaining:
        for _ in range(_MOST_LINES_IN_A_ROW if separator in ",;" and not is_comment else 0):
            if '"' not in line or not is_open.fullmatch(line):
                break
            line += " " + next(remaining, (0, '"'))[1]
        rows.append(_Row(number, _cells(line, separator), name, is_comment))
    return [row for row in rows if row.cells]


def _separator(lines: list[str]) -> str:
    """The one that gives most lines three or more cells. Spaces come last: sentences have them."""
    sample = lines[:_SAMPLE_LINES]
    fits = {s: sum(len(_cells(line, s)) > 2 for line in sample) for s in "\t;,| "}
    best = max("\t;,|", key=fits.__getitem__)
    return best if 2 * fits[best] > fits[" "] else " "


def _cells(line: str, separator: str) -> list[str]:
    if separator == " ":
        return line.split()
    try:
        reader = csv.reader(
            [line], delimiter=separator, skipinitialspace=True, strict=separator == "\t"
        )
        cells = next(reader)
    except csv.Error:
        cells = [line]
    # Scripts write tabs without quoting, so a quotation mark there may be part of the text.
    if separator == "\t" and len(cells) <= line.count("\t"):
        cells = line.split("\t")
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
    path: Path,
    rows: list[_Row],
    score_column: str | int | None,
    pair_columns: Sequence[str | int] | None,
    report: Report,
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
    words = _pair_columns(path, header, rows[start:], words, numeric, pair_columns)
    # Numbers before the words are row numbers, unless the file has no others.
    candidates = [column for column in numeric if column > words[1]] or numeric
    column = _score_column(path, header, candidates, numeric, score_column, report)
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


def _pair_columns(
    path: Path,
    header: list[str],
    rows: list[_Row],
    texts: list[int],
    numeric: list[int],
    wanted: Sequence[str | int] | None,
) -> list[int]:
    """Which two of the columns of text hold the pairs. Glosses and tags must not be taken."""
    if len(texts) == 2 and wanted is None:
        return texts
    cells = {column: _column(rows, column) for column in texts}
    names = {c: header[c] if header else "".join(cells[c][:1])[:20] for c in texts}
    choices = ", ".join(f"{column + 1} ({name})" for column, name in names.items())
    if wanted is not None:
        found = {column for name in wanted for column in _named(name, header, texts)[:1]}
        if len(found) != 2 or len(wanted) != 2:
            raise UsageError(f"--pair-columns takes two of these columns of {path}: {choices}.")
        return sorted(found)
    untagged = [column for column in texts if not _are_tags(cells[column])]
    for found_columns in (
        [column for column in texts if header and _WORD_NAMES.fullmatch(header[column])],
        untagged,
        [column for column in untagged if column < numeric[-1]],  # Those that follow are remarks.
    ):
        if len(found_columns) == 2:
            return found_columns
    raise W2VError(
        f"{path} has several columns of text: {choices}. "
        "Say which two are the pair, as in --pair-columns 2,4."
    )


def _are_tags(cells: list[str]) -> bool:
    """Whether a column repeats a few codes, as one of parts of speech or of genres does."""
    values = set(cells)
    return len(values) <= min(_MOST_TAGS, len(cells) // 3) and all(map(str.isascii, values))


def _named(name: str | int, header: list[str], columns: list[int]) -> list[int]:
    name = str(name).strip().lower()
    by_position = [column for column in columns if name == str(column + 1)]
    return by_position or [
        column for column in columns if header and name == header[column].lower()
    ]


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
        if not (found := _named(wanted, header, numeric)):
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
