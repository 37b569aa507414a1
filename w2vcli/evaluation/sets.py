"""Reading similarity and analogy files, in the layouts in which they are published."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from w2vcli.errors import UsageError, W2VError
from w2vcli.inputs.decoding import read_small_file
from w2vcli.inputs.formats.fields import is_field
from w2vcli.inputs.formats.tables import BAD_QUOTES, likeliest_delimiter, split_rows, usual_width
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


def read_evaluation_set(
    path: Path,
    score_column: str | int | None = None,
    report: Report = ignore,
    pair_columns: Sequence[str | int] | None = None,
) -> EvaluationSet:
    """Read any kind of file. A column is given by its header's name, or its position from 1."""
    with_remarks = _read_rows(path)
    rows = [row for row in with_remarks if not _is_remark(row)]
    sample = rows[:_SAMPLE_LINES]
    if 2 * sum(len(row.cells) == 4 and not _has_score(row) for row in sample) > len(sample):
        return EvaluationSet(str(path), "analogy", questions=_questions(path, with_remarks))
    pairs = _pairs(path, rows, score_column, pair_columns, report)
    if not _are_sentences([cell for pair in pairs[:_SAMPLE_LINES] for cell in pair.words]):
        return EvaluationSet(str(path), "similarity", pairs)
    # A sentence may start with a hashtag, so a line with a score is no comment here.
    rows = [row for row in with_remarks if not _is_remark(row) or _has_score(row)]
    pairs = _pairs(path, rows, score_column, pair_columns, ignore)
    return EvaluationSet(str(path), "sentences", pairs)


def _are_sentences(cells: list[str]) -> bool:
    words = sum(len(_ABOUT_A_WORD.findall(cell)) for cell in cells)
    return words > _WORDS_IN_A_SENTENCE * len(cells)


def _read_rows(path: Path) -> list[_Row]:
    """The rows that have any text, without their last empty cells."""
    lines = read_small_file(path, MOST_BYTES, "a test; labelled texts need --label COLUMN")
    sample = [line for line in lines if line.lstrip()[:1] not in ("", "#", ":")][:_SAMPLE_LINES]
    found: Iterable[tuple[int, list[str]]] = enumerate((line.split() or [""] for line in lines), 1)
    if delimiter := likeliest_delimiter(sample, "\t;,|", narrowest=3):
        found = split_rows(lines, delimiter, is_unquoted=True)
    rows = []
    for number, cells in found:
        if not cells and not lines[number - 1].startswith("#"):
            raise W2VError(f"{path}, line {number}: {BAD_QUOTES}")
        while cells and not cells[-1].strip():
            cells.pop()
        if cells:
            rows.append(_Row(number, [cell.replace("\n", " ").strip() for cell in cells]))
    return rows


def _is_remark(row: _Row) -> bool:
    """Whether a row is a comment, or the heading of a section."""
    return row.cells[0].startswith("#") or bool(_SECTION.match(" ".join(row.cells)))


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
    questions, section = [], ""
    for row in rows:
        if heading := _SECTION.match(" ".join(row.cells)):
            section = heading[1]
        elif not _is_remark(row) and not _ANALOGY_NAMES.fullmatch("".join(row.cells)):
            if len(row.cells) != 4 or not all(row.cells):
                raise W2VError(f"{path}, line {row.line}: an analogy needs exactly four words.")
            questions.append(Question._make([*row.cells, section]))
    return tuple(questions)


class _Column(NamedTuple):
    place: int
    name: str
    """From the header, or "" if there is none."""
    cells: list[str]

    def __str__(self) -> str:
        return f"{self.place + 1} ({self.name or self.cells[0][:20]})"


def _pairs(
    path: Path,
    rows: list[_Row],
    score_column: str | int | None,
    pair_columns: Sequence[str | int] | None,
    report: Report,
) -> tuple[Pair, ...]:
    scored = [row for row in rows[:_SAMPLE_LINES] if _has_score(row)]
    width, _ = usual_width(scored)
    cells = [[r.cells[place] for r in scored if place < len(r.cells)] for place in range(width)]
    numeric = [place for place in range(width) if _are_numbers(cells[place])]
    words = [place for place in range(width) if place not in numeric and any(cells[place])]
    if not numeric or len(words) < 2:
        raise W2VError(f"{path} has no word pairs with a score, and no analogies. {_LAYOUTS}")
    # A header may number its raters' columns, but the first column after the words has a name.
    telling = next((place for place in numeric if place > words[1]), numeric[0])
    start = next(n for n, row in enumerate(rows) if _are_numbers(row.cells[telling:][:1]))
    header, start = _header(path, rows[:start], width, report)
    columns = [_Column(place, header[place], cells[place]) for place in range(width)]
    first, second = _pair_places(path, [columns[p] for p in words], numeric[-1], pair_columns)
    rating = _score_place(path, [columns[p] for p in numeric], second, score_column, report)
    pairs = []
    for row in rows[start:]:
        if (padded := row.cells + [""] * (width - len(row.cells))) == header:
            continue
        score = _number(padded[rating])
        if len(padded) > width or not padded[first] or not padded[second] or score is None:
            raise W2VError(
                f"{path}, line {row.line}: expected {width} columns, with words in "
                f"{first + 1} and {second + 1} and a number in {rating + 1}."
            )
        pairs.append(Pair(padded[first], padded[second], score))
    return tuple(pairs)


def _are_numbers(cells: list[str]) -> bool:
    return 2 * sum(_number(cell) is not None for cell in cells) > len(cells)


def _header(path: Path, leading: list[_Row], width: int, report: Report) -> tuple[list[str], int]:
    """Of the rows before the first score: the column names, and how many rows are not data."""
    for count, row in enumerate(leading, 1):
        if len(row.cells) == width and any(map(_COLUMN_NAMES.fullmatch, row.cells)):
            return row.cells, count
    if leading:
        report(Note(f"{path}, line {leading[-1].line} has no score, and is taken for a header."))
    has_names = leading and len(leading[-1].cells) == width
    return leading[-1].cells if has_names else [""] * width, len(leading)


def _pair_places(
    path: Path, texts: list[_Column], last_number: int, wanted: Sequence[str | int] | None
) -> list[int]:
    """Which two of the columns of text hold the pairs. Glosses and tags must not be taken."""
    choices = ", ".join(map(str, texts))
    if wanted is not None:
        found = {place for name in wanted for place in _named(name, texts)}
        if len(found) != 2 or len(wanted) != 2:
            raise UsageError(f"--pair-columns takes two of these columns of {path}: {choices}.")
        return sorted(found)
    untagged = [column for column in texts if not _are_tags(column.cells)]
    for columns in (
        texts,
        [column for column in texts if _WORD_NAMES.fullmatch(column.name)],
        untagged,
        [column for column in untagged if column.place < last_number],  # Later ones are remarks.
    ):
        if len(columns) == 2:
            return [column.place for column in columns]
    raise W2VError(
        f"{path} has several columns of text: {choices}. "
        "Say which two are the pair, as in --pair-columns 2,4."
    )


def _are_tags(cells: list[str]) -> bool:
    """Whether a column repeats a few codes, as one of parts of speech or of genres does."""
    values = set(cells)
    return len(values) <= min(_MOST_TAGS, len(cells) // 3) and all(map(str.isascii, values))


def _named(name: str | int, columns: list[_Column]) -> list[int]:
    """The place of the column with this position from 1, or else with this name, if any."""
    by_position = [column.place for column in columns if is_field(str(column.place + 1), str(name))]
    return (
        by_position or [column.place for column in columns if is_field(column.name, str(name))][:1]
    )


def _score_place(
    path: Path, numeric: list[_Column], last_word: int, wanted: str | int | None, report: Report
) -> int:
    # Numbers before the words are row numbers, unless the file has no others.
    candidates = [column for column in numeric if column.place > last_word] or numeric
    choices = ", ".join(map(str, candidates))
    if wanted is not None:
        if not (found := _named(wanted, numeric)):
            raise UsageError(f"{path} has no column of scores {wanted}. It has: {choices}.")
        return found[0]
    if len(candidates) == 1:
        return candidates[0].place
    named = [column for column in candidates if _SCORE_NAMES.fullmatch(column.name)]
    several = f"{path} has several columns of numbers"
    if len(named) != 1:
        raise W2VError(f"{several}: {choices}. Say which is the score with --score-column.")
    report(Note(f"{several}. Scoring against column {named[0]}; --score-column picks another."))
    return named[0].place
