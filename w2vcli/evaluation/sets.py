"""Reading similarity and analogy files, in the layouts in which they are published."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from typing import Literal, NamedTuple

from w2vcli.errors import UsageError, W2VError
from w2vcli.inputs.decoding import read_small_file
from w2vcli.inputs.formats import tables
from w2vcli.inputs.formats.fields import is_field
from w2vcli.inputs.formats.tables import TableRow
from w2vcli.progress import Note, Report, ignore

Kind = Literal["similarity", "analogy", "sentences", "labels"]

MOST_BYTES = 64 << 20
_SAMPLE_LINES = 200
_SECTION = re.compile(r":\s*(\w.*)")
_SCORE_NAMES = re.compile(r"score|sim(ilarity)?|simlex-?999|(human )?\(?mean\)?|rating", re.I)
_WORD_NAMES = re.compile(r"(word|w|term|sentence|sent|s|text)[ _]?[12ab]", re.I)
_COLUMN_NAMES = re.compile(f"{_WORD_NAMES.pattern}|{_SCORE_NAMES.pattern}", re.I)
_ANALOGY_NAMES = re.compile(r"abcd|(word[ _]?\d){3}\w+", re.I)
_LAYOUTS = (
    "A line should be two words or sentences and a score, or the four words of an analogy. "
    "For a table of labelled texts, add --label COLUMN."
)
# About one word: in scripts without spaces, a run the length of a longish word.
_ABOUT_A_WORD = re.compile(
    r"[\u0e00-\u0eff]{1,8}|[\u3040-\u9fff]{1,3}|[^\s\u0e00-\u0eff\u3040-\u9fff]+"
)
_WORDS_IN_A_SENTENCE = 1.9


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


def read_evaluation_set(
    path: Path,
    score_column: str | int | None = None,
    report: Report = ignore,
    pair_columns: Sequence[str | int] | None = None,
) -> EvaluationSet:
    """Read any kind of file. A column is given by its header's name, or its position from 1."""
    rows = _read_rows(path)
    sample = [(line, cells) for line, cells in rows if not _is_remark(cells)][:_SAMPLE_LINES]
    if 2 * sum(len(cells) == 4 and not _has_score(cells) for _, cells in sample) > len(sample):
        return EvaluationSet(str(path), "analogy", questions=_questions(path, rows))
    header_line, header, texts, numbers = _columns(path, sample, report)
    first, second = _pair_columns(path, texts, pair_columns)
    rating = _score_column(path, numbers, second, score_column, report)
    are_sentences = _are_sentences(first.cells + second.cells)
    pairs = []
    for line, cells in rows:
        # A sentence may start with a hashtag, so a line with a score is no comment there.
        is_remark = _is_remark(cells) and not (are_sentences and _has_score(cells))
        cells += [""] * (len(header) - len(cells))
        if line <= header_line or cells == header or is_remark:
            continue
        a, b, score = cells[first.place], cells[second.place], _number(cells[rating.place])
        if len(cells) > len(header) or not a or not b or score is None:
            raise W2VError(
                f"{path}, line {line}: expected {len(header)} columns, with words in "
                f"{first.place + 1} and {second.place + 1} and a number in {rating.place + 1}."
            )
        pairs.append(Pair(a, b, score))
    return EvaluationSet(str(path), "sentences" if are_sentences else "similarity", tuple(pairs))


def _are_sentences(cells: list[str]) -> bool:
    words = sum(len(_ABOUT_A_WORD.findall(cell)) for cell in cells)
    return words > _WORDS_IN_A_SENTENCE * len(cells)


def _read_rows(path: Path) -> list[TableRow]:
    """The rows that have any text, without their last empty cells."""
    lines = read_small_file(path, MOST_BYTES, "a test; labelled texts need --label COLUMN")
    sample = [line for line in lines if line.lstrip()[:1] not in ("", "#", ":")][:_SAMPLE_LINES]
    found: Iterable[TableRow] = enumerate((line.split() or [""] for line in lines), 1)
    if delimiter := tables.likeliest_delimiter(sample, "\t;,|", narrowest=3):
        found = tables.split_rows(lines, delimiter, is_unquoted=True)
    rows = []
    for number, cells in found:
        if not cells and not lines[number - 1].startswith("#"):
            raise W2VError(f"{path}, line {number}: {tables.BAD_QUOTES}")
        while cells and not cells[-1].strip():
            cells.pop()
        if cells:
            rows.append((number, [cell.replace("\n", " ").strip() for cell in cells]))
    return rows


def _is_remark(cells: list[str]) -> bool:
    """Whether a row is a comment, or the heading of a section."""
    return cells[0].startswith("#") or bool(_SECTION.match(" ".join(cells)))


def _number(cell: str) -> float | None:
    try:
        value = float(unicodedata.normalize("NFKC", cell).replace(",", "."))
    except ValueError:
        return None
    return value if math.isfinite(value) else None


def _has_score(cells: list[str]) -> bool:
    """Whether a row has both words and numbers, as no title, header or analogy of numerals has."""
    numeric = [_number(cell) is not None for cell in cells]
    return len(numeric) > 2 and any(numeric) and not all(numeric)


def _questions(path: Path, rows: list[TableRow]) -> tuple[Question, ...]:
    questions, section = [], ""
    for line, cells in rows:
        if heading := _SECTION.match(" ".join(cells)):
            section = heading[1]
        elif not _is_remark(cells) and not _ANALOGY_NAMES.fullmatch("".join(cells)):
            if len(cells) != 4 or not all(cells):
                raise W2VError(f"{path}, line {line}: an analogy needs exactly four words.")
            questions.append(Question._make([*cells, section]))
    return tuple(questions)


class _Column(NamedTuple):
    place: int
    name: str
    """From the header, or "" if there is none."""
    cells: list[str]

    def __str__(self) -> str:
        return f"{self.place + 1} ({self.name or self.cells[0][:20]})"


def _columns(
    path: Path, sample: list[TableRow], report: Report
) -> tuple[int, list[str], list[_Column], list[_Column]]:
    """The line and names of the header, the columns of text, and those of numbers."""
    scored = [(line, cells) for line, cells in sample if _has_score(cells)]
    width, _ = tables.usual_width(scored)
    values = [[row[place] for _, row in scored if place < len(row)] for place in range(width)]
    numbers = [place for place in range(width) if _are_numbers(values[place])]
    texts = [place for place in range(width) if place not in numbers and any(values[place])]
    if not numbers or len(texts) < 2:
        raise W2VError(f"{path} has no word pairs with a score, and no analogies. {_LAYOUTS}")
    # A header may number its raters' columns, but the first column after the words has a name.
    telling = next((place for place in numbers if place > texts[1]), numbers[0])
    leading = list(takewhile(lambda row: not _are_numbers(row[1][telling:][:1]), sample))
    line, header = _header(path, leading, width, report)
    columns = [_Column(place, header[place], values[place]) for place in range(width)]
    return line, header, [columns[p] for p in texts], [columns[p] for p in numbers]


def _are_numbers(cells: list[str]) -> bool:
    return 2 * sum(_number(cell) is not None for cell in cells) > len(cells)


def _header(path: Path, leading: list[TableRow], width: int, report: Report) -> TableRow:
    """Of the rows before the first score: the one with known names, or else the last."""
    line, cells = 0, [""] * width
    for line, cells in leading:
        if len(cells) == width and any(map(_COLUMN_NAMES.fullmatch, cells)):
            return line, cells
    if leading:
        report(Note(f"{path}, line {line} has no score, and is taken for a header."))
    return line, cells if len(cells) == width else [""] * width


def _pair_columns(
    path: Path, texts: list[_Column], wanted: Sequence[str | int] | None
) -> list[_Column]:
    """The only two columns of text, or else those that the header or the user names."""
    choices = ", ".join(map(str, texts))
    if wanted is not None:
        found = sorted(column for name in wanted for column in _named(name, texts))
        if len(found) != 2 or len(wanted) != 2 or found[0] == found[1]:
            raise UsageError(f"--pair-columns takes two of these columns of {path}: {choices}.")
        return found
    for columns in (texts, [column for column in texts if _WORD_NAMES.fullmatch(column.name)]):
        if len(columns) == 2:
            return columns
    raise W2VError(
        f"{path} has several columns of text: {choices}. "
        "Say which two are the pair, as in --pair-columns 2,4."
    )


def _named(name: str | int, columns: list[_Column]) -> list[_Column]:
    """The column with this position from 1, or else with this name, if any."""
    by_position = [column for column in columns if is_field(str(column.place + 1), str(name))]
    return by_position or [column for column in columns if is_field(column.name, str(name))][:1]


def _score_column(
    path: Path, numbers: list[_Column], last_word: _Column, wanted: str | int | None, report: Report
) -> _Column:
    # Numbers before the words are row numbers, unless the file has no others.
    candidates = [column for column in numbers if column > last_word] or numbers
    choices = ", ".join(map(str, candidates))
    if wanted is not None:
        if not (found := _named(wanted, numbers)):
            raise UsageError(f"{path} has no column of scores {wanted}. It has: {choices}.")
        return found[0]
    if len(candidates) == 1:
        return candidates[0]
    named = [column for column in candidates if _SCORE_NAMES.fullmatch(column.name)]
    several = f"{path} has several columns of numbers"
    if len(named) != 1:
        raise W2VError(f"{several}: {choices}. Say which is the score with --score-column.")
    report(Note(f"{several}. Scoring against column {named[0]}; --score-column picks another."))
    return named[0]
