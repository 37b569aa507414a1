"""The `predict` stage: a label for each record, as it comes or in a copy of the user's table."""

import itertools
import pickle
import select
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryFile

from w2vcli.arrays import top_k
from w2vcli.classifying.classifier import Classifier
from w2vcli.classifying.features import LONGEST_TEXT
from w2vcli.files.atomic import writing_temporary_files
from w2vcli.files.tables import check_table_output, check_table_size, write_table
from w2vcli.inputs.formats import Record, read_records
from w2vcli.inputs.sources import input_files
from w2vcli.options import PathLike, checked_count
from w2vcli.progress import Note, Progress, Report, ignore
from w2vcli.tokenizing.feed import Feed
from w2vcli.tokenizing.records import Inputs, no_longer_than, record_feed
from w2vcli.tokenizing.settings import TextSettings

Answer = list[tuple[str, float]]
"""A record's likeliest labels with their probabilities. A blank record has none."""

_RECORDS_AT_ONCE, _CHARACTERS_AT_ONCE = 256, 1 << 18


def predictions(
    classifier: Classifier, inputs: Inputs, text: TextSettings, k: int, report: Report
) -> Iterator[list[Answer]]:
    """The answers in order, a few at a time. A slow pipe gets each as soon as its line has come."""
    feed = record_feed(inputs, text, classifier.tokenizer_, report=report)
    feed.sources = [replace(source, is_live=source.size is None) for source in feed.sources]
    is_live = any(source.is_live for source in feed.sources)
    records = _records(feed, keeps_rows=False)
    for _, answers in _answered(
        classifier, records, k, report, _may_wait if is_live else lambda: False
    ):
        yield answers


def write_predictions(
    classifier: Classifier | PathLike,
    inputs: Inputs,
    output: PathLike,
    text: TextSettings | None = None,
    *,
    k: int = 1,
    report: Report = ignore,
) -> int:
    """Write the records with their own columns, then `predicted` and `probability`.

    Returns the number of rows.

    Args:
        classifier: A fitted classifier, or its file.
        inputs: A file or folder, or a list of them. In plain text, each line is a record.
        output: A .xlsx or .csv file.
        text: How files are read.
        k: How many labels to give, the likeliest first.
        report: Is called with notes and progress.
    """
    text, path = text or TextSettings(), Path(output)
    if not isinstance(classifier, Classifier):
        classifier = Classifier.load(classifier, text.for_strings())
    classifier.cut([""])  # A missing --drop should not wait until all is read.
    k = min(checked_count("k", k), len(classifier.classes_))
    feed = record_feed(inputs, text, classifier.tokenizer_, report=report)
    check_table_output(path, "predictions", input_files(feed.sources, text))
    with writing_temporary_files():
        waiting = TemporaryFile()  # noqa: SIM115
    with waiting:
        # The header needs every record's columns, and a sheet's limit is checked before labelling.
        columns: dict[tuple[str, int], None] = {}
        count = 0
        for count, record in enumerate(_records(feed, keeps_rows=True), 1):
            check_table_size(path, count, record.row)
            columns.update(dict.fromkeys(_by_column(record)))
            with writing_temporary_files():
                waiting.write(pickle.dumps(record))
        with writing_temporary_files():
            waiting.seek(0)
        header = [name for name, _ in columns]
        for name in ("predicted", "probability") * k:
            header.append(next(n for n in _numbered(name) if n not in header))

        def rows() -> Iterator[list[object]]:
            records, done = (pickle.load(waiting) for _ in range(count)), 0
            for batch, answers in _answered(classifier, records, k, report, lambda: False):
                for record, answer in zip(batch, answers, strict=True):
                    cells = _by_column(record)
                    labels = [cell for each in answer for cell in each]
                    yield [*map(cells.get, columns), *(labels or [""] * 2 * k)]
                report(Progress("Labelling", done := done + len(batch), count, "rows"))

        write_table(path, "predictions", header, rows(), report)
    return count


def _records(feed: Feed, keeps_rows: bool) -> Iterator[Record]:
    for source, report in feed.each_source():
        records = read_records(source, feed.settings, (), report, keeps_rows)
        yield from no_longer_than(LONGEST_TEXT, records, source)


def _answered(
    classifier: Classifier,
    records: Iterable[Record],
    k: int,
    report: Report,
    may_wait: Callable[[], bool],
) -> Iterator[tuple[list[Record], list[Answer]]]:
    labels, blank = [str(label) for label in classifier.classes_], 0
    for batch in _batches(records, may_wait):
        texts = classifier.cut(record.text for record in batch)
        answers = [
            []
            if is_blank
            else [(labels[n], round(float(chances[n]), 4)) for n in top_k(chances, k)]
            for chances, is_blank in zip(
                classifier.probabilities(texts), texts.are_blank(), strict=True
            )
        ]
        blank += answers.count([])
        yield batch, answers
    if blank:
        report(Note(f"Records with no text, which get no label: {blank:,}."))


def _batches(records: Iterable[Record], may_wait: Callable[[], bool]) -> Iterator[list[Record]]:
    batch, characters = [], 0
    for record in records:
        batch.append(record)
        characters += len(record.text)
        if len(batch) == _RECORDS_AT_ONCE or characters > _CHARACTERS_AT_ONCE or may_wait():
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch


def _may_wait() -> bool:
    """Whether reading on might have to wait for the writer. Windows cannot tell for a pipe."""
    with suppress(OSError, ValueError):
        return not select.select([sys.stdin], [], [], 0)[0]
    return True


def _by_column(record: Record) -> dict[tuple[str, int], object]:
    """A table may have several columns of one name, or of none, so each is numbered."""
    seen: Counter[str] = Counter()
    cells = {}
    for name, value in record.row:
        cells[name, seen[name]] = value
        seen[name] += 1
    return cells


def _numbered(name: str) -> Iterator[str]:
    return itertools.chain([name], (f"{name}_{number}" for number in itertools.count(2)))
