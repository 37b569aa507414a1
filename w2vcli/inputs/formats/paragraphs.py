"""Formats whose records stand between blank lines: CoNLL-U treebanks, and SRT and VTT subtitles."""

import html
import re
from collections.abc import Iterable, Iterator

from w2vcli.errors import W2VError
from w2vcli.inputs.decoding import LONGEST_RECORD, record_too_long
from w2vcli.inputs.sources import Source

_CONLLU_COLUMNS = 10
_CONLLU_ID = re.compile(r"\d+(?:[-.]\d+)?")
_CUE_TIMES = re.compile(r"\s*-?\d+:[\d:.,]+\s*-+>\s*-?\d+:[\d:.,]+")
_VTT_BLOCK = re.compile(r"(?:WEBVTT|NOTE|STYLE|REGION)\b")
# Tags such as <i>, <v Anna> and <00:01.500>, and overrides such as {\an8}.
_CUE_MARKUP = re.compile(r"<rt>[^<]*+</rt>|</?[A-Za-z0-9][^<>\n]{0,200}>|\{\\[^{}\n]{0,200}\}")


def treebank_sentences(lines: Iterable[str], source: Source) -> Iterator[str]:
    """The FORM column of each sentence, without the rows for multiword tokens and empty nodes."""
    for first, paragraph in _paragraphs(lines, source):
        words = []
        for number, line in enumerate(paragraph, first):
            if line.startswith("#"):
                continue
            cells = line.split("\t")
            if len(cells) < _CONLLU_COLUMNS or not _CONLLU_ID.fullmatch(cells[0]):
                raise W2VError(
                    f"{source.name}, line {number}: not a CoNLL-U row, which has a number and "
                    f"{_CONLLU_COLUMNS - 1} more columns, with tabs between them."
                )
            if cells[0].isdecimal():
                words.append("_".join(cells[1].split()))
        if words:
            yield " ".join(words)


def subtitle_cues(lines: Iterable[str], source: Source) -> Iterator[str]:
    """The spoken text of each cue. Its lines were broken to fit the screen, so they are joined."""
    cue: list[str] | None = None
    for first, paragraph in _paragraphs(lines, source):
        is_timed = [bool(_CUE_TIMES.match(line)) for line in paragraph]
        if not any(is_timed) and _VTT_BLOCK.match(paragraph[0]):
            continue
        for index, line in enumerate(paragraph):
            is_name = any(is_timed[index + 1 : index + 2]) and (index == 0 or line.isdecimal())
            if is_timed[index]:
                if cue is not None:
                    yield _spoken(cue)
                cue = []
            elif is_name:
                continue
            elif cue is None or ("-->" in line and line[0].isdecimal()):
                raise W2VError(
                    f"{source.name}, line {first + index}: expected the times of a subtitle, "
                    "such as 00:00:01,000 --> 00:00:03,500."
                )
            else:
                cue.append(line)
    if cue is not None:
        yield _spoken(cue)


def _spoken(lines: list[str]) -> str:
    text = html.unescape(_CUE_MARKUP.sub("", " ".join(lines)).replace("\\N", " "))
    return " ".join(text.split())


def _paragraphs(lines: Iterable[str], source: Source) -> Iterator[tuple[int, list[str]]]:
    """Each row of lines that are not blank, with the number of its first."""
    paragraph: list[str] = []
    first = length = 0
    for number, line in enumerate(lines, 1):
        if line := line.strip(" \n\t\ufeff"):
            first = first if paragraph else number
            paragraph.append(line)
            length += len(line)
            if length > LONGEST_RECORD:
                raise record_too_long(source, first)
        elif paragraph:
            yield first, paragraph
            paragraph, length = [], 0
    if paragraph:
        yield first, paragraph
