"""Text whose records stand between blank lines, and the CoNLL-U treebanks that are such text."""

import re
from collections.abc import Iterable, Iterator

from w2vcli.errors import W2VError
from w2vcli.inputs.decoding import LONGEST_RECORD, record_too_long
from w2vcli.inputs.sources import Source

_CONLLU_COLUMNS = 10
_CONLLU_ID = re.compile(r"\d+(?:[-.]\d+)?")


def treebank_sentences(lines: Iterable[str], source: Source) -> Iterator[str]:
    """The FORM column of each sentence, without the rows for multiword tokens and empty nodes."""
    for first, paragraph in paragraphs(lines, source):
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


def paragraphs(lines: Iterable[str], source: Source) -> Iterator[tuple[int, list[str]]]:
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
