"""Reading the two sides of a comparison, and training one model on both."""

import itertools
import pickle
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple, Unpack

import numpy as np

from w2vcli.arrays import Rows
from w2vcli.corpus.blocks import FEWEST_TOKENS
from w2vcli.corpus.encoded import EncodedCorpus
from w2vcli.errors import TooLittleTextError, UsageError, W2VError
from w2vcli.files.atomic import writing_temporary_files
from w2vcli.inputs.dropping import dropper
from w2vcli.inputs.options import InputFormat
from w2vcli.inputs.sources import Source, find_sources
from w2vcli.kernels.windows import BREAK
from w2vcli.model.embeddings import Embeddings
from w2vcli.progress import Report
from w2vcli.tokenizing.cleaning.normalize import normalize_word
from w2vcli.tokenizing.corpus_recipe import corpus_feed, keep_cuts
from w2vcli.tokenizing.feed import Feed
from w2vcli.tokenizing.records import CutRecords, Inputs, check_aligned, cut_records, input_names
from w2vcli.tokenizing.settings import TextSettings
from w2vcli.training.options import TrainOptions
from w2vcli.training.working_models import working_model

_VALUES_NAMED = 10


class Line(NamedTuple):
    """A record, or the part of it around a word, and where it is from."""

    file: str
    record: int
    text: str


class Division(NamedTuple):
    """The files to read, and the side of each record: that of its file, or of its `column`."""

    sources: list[Source]
    names: tuple[str, str]
    of_first_side: Collection[Source] = ()
    column: str | None = None


def by_files(a: Inputs, b: Inputs, text: TextSettings) -> Division:
    inputs = [input_names(a), input_names(b)]
    both = find_sources([*inputs[0], *inputs[1]], text, stdin_format=InputFormat.TOKENS)
    first, second = (
        find_sources(each, text, stdin_format=InputFormat.TOKENS, beside=both) for each in inputs
    )
    if len(both) < len(first) + len(second):
        raise UsageError("A file is on both sides. Give each side texts of its own.")
    names = " ".join(inputs[0]), " ".join(inputs[1])
    return Division(both, names, set(both[: len(first)]))


def by_column(a: str, b: str, table: Inputs, column: str, text: TextSettings) -> Division:
    if normalize_word(a) == normalize_word(b):
        raise UsageError(f"Name two different values of '{column}'.")
    sources = find_sources(input_names(table), text, stdin_format=InputFormat.CSV)
    return Division(sources, (a, b), column=column)


@dataclass(frozen=True)
class Sides:
    """One model of both sides, and their ids, in which each record with words is a sentence."""

    model: Embeddings
    corpus: EncodedCorpus
    border: int
    """Where the second side begins in `corpus`."""
    tokens: tuple[int, int]
    record_files: Sequence[Path]

    def counts(self) -> tuple[Rows, Rows]:
        """How often each side has each word."""
        first = np.zeros(len(self.corpus.vocabulary), np.intp)
        for _, ids in self.corpus.pieces(range(self.border)):
            first += np.bincount(ids[ids >= 0], minlength=len(first))
        return first, self.corpus.vocabulary.counts - first

    def lines(self, sentences: Collection[int]) -> dict[int, Line]:
        """The records of the sentences with these numbers."""
        records = itertools.chain.from_iterable(map(_stored_lines, self.record_files))
        return {number: Line(*line) for number, line in enumerate(records) if number in sentences}


def read_sides(
    division: Division,
    text: TextSettings,
    folder: Path,
    keeps_records: bool,
    report: Report,
    **options: Unpack[TrainOptions],
) -> Sides:
    """The result needs the files that are written to `folder`."""
    check_aligned(text)
    feed = corpus_feed(division.sources, text, options.get("workers"), report)
    if not division.column:
        keep_cuts(feed, by_record=True)
    elif all(source.size is not None for source in feed.sources):
        keep_cuts(sampled := replace(feed), by_record=True)  # This reads without the column.
        feed.tokenizer, feed.recut = sampled.tokenizer, sampled.recut
    token_files, record_files = ([folder / f"{n}.{kind}" for n in "ab"] for kind in ("tok", "bin"))
    drop, tokens, first_sentences = dropper(text.drop), [0, 0], 0
    with writing_temporary_files(), ExitStack() as stack:
        files = [stack.enter_context(path.open("wb")) for path in (*token_files, *record_files)]
        for side, group, rows in _divided(feed, division):
            block = b"".join([group.lines[row] + b"\n" for row in rows])
            files[side].write(block)
            tokens[side] += block.count(b" ") + len(rows)
            first_sentences += 0 if side else len(rows)
            if keeps_records:
                lines = [(group.source.name, group.first + n, drop(group.records[n])) for n in rows]
                pickle.dump(lines, files[2 + side])
    for name, count in zip(division.names, tokens, strict=True):
        if count < FEWEST_TOKENS:
            raise TooLittleTextError(
                f"{name} has {count:,} tokens, and a test needs {FEWEST_TOKENS:,} on each side. "
                "Add more text to it."
            )
    model, corpus = working_model(token_files, feed.tokenizer.recipe, report, **options)
    border = _end_of_sentence(corpus, first_sentences)
    return Sides(model, corpus, border, (tokens[0], tokens[1]), record_files)


def _divided(feed: Feed, division: Division) -> Iterator[tuple[int, CutRecords, list[int]]]:
    """Each side with a group of records, and those of them that are its own and have words."""
    column, values = division.column, Counter[str]()
    wanted = [normalize_word(name.strip()) for name in division.names]
    for group in cut_records(feed, [column] if column else ()):
        rows = [row for row, line in enumerate(group.lines) if line]
        if not column:
            yield int(group.source not in division.of_first_side), group, rows
            continue
        cells = [group.cells[row][0] for row in rows]
        # pandas writes 2020 as 2020.0 once its column has a blank.
        plain = {cell: normalize_word(cell.strip()).removesuffix(".0") for cell in set(cells)}
        values.update(v for v in map(plain.get, cells) if v and (v in wanted or len(values) < 1000))
        for side, value in enumerate(wanted):
            is_own = (plain[cell] == value.removesuffix(".0") for cell in cells)
            yield side, group, list(itertools.compress(rows, is_own))
    for name, value in zip(division.names, wanted, strict=True) if column else ():
        if not values[value.removesuffix(".0")]:
            known = ", ".join(value[:40] for value, _ in values.most_common(_VALUES_NAMED))
            raise W2VError(f"No row with text has '{name}' in '{column}'. It has: {known}.")


def _end_of_sentence(corpus: EncodedCorpus, sentences: int) -> int:
    for start, ids in corpus.pieces(range(corpus.length)):
        breaks = np.flatnonzero(ids == BREAK)
        if sentences <= len(breaks):
            return start + int(breaks[sentences - 1]) + 1
        sentences -= len(breaks)
    return corpus.length


def _stored_lines(path: Path) -> Iterator[tuple[str, int, str]]:
    with path.open("rb") as file:
        while file.peek(1):
            yield from pickle.load(file)
