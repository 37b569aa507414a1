"""Exactly one line of tokens for each record, so that results line up with the user's rows."""

import os
from collections import deque
from collections.abc import Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

from w2vcli.errors import UsageError
from w2vcli.inputs.decoding import record_too_long, unify_line_ends
from w2vcli.inputs.dropping import dropper
from w2vcli.inputs.formats import Record
from w2vcli.inputs.options import InputFormat
from w2vcli.inputs.sources import Source, find_sources
from w2vcli.options import PathLike
from w2vcli.progress import Report, ignore
from w2vcli.tokenizing.batches import Batch, batch_size
from w2vcli.tokenizing.feed import Feed, check_cutting_applies, token_file_blocks
from w2vcli.tokenizing.settings import TextSettings
from w2vcli.tokenizing.tokenizer import Tokenizer
from w2vcli.tokenizing.workers import ParallelTokenizer

Inputs = PathLike | Sequence[PathLike]

_BATCHES_IN_A_GROUP = 4
"""What is done with a group takes hundreds of numpy calls, however small the group is."""


@dataclass
class CutRecords:
    """Some records in a row from one source, each with its tokens."""

    source: Source
    first: int
    """The number of the first record within its source, from 1."""
    records: list[str] = field(default_factory=list)
    """The texts as the user has them, before `--drop`."""
    cells: list[Sequence[str]] = field(default_factory=list)
    """Each record's values of the further columns that were asked for."""
    lines: list[bytes] = field(default_factory=list)
    """Each record's tokens in UTF-8, with one space between them and no line end."""


# Records that have been read and wait for their tokens, with the number of lines in each.
_Waiting = deque[tuple[CutRecords, list[int]]]


def input_names(inputs: Inputs) -> list[str]:
    names = [inputs] if isinstance(inputs, str | os.PathLike) else inputs
    return [os.fspath(name) for name in names]


def record_feed(
    inputs: Inputs,
    settings: TextSettings,
    tokenizer: Tokenizer,
    workers: int | None = None,
    report: Report = ignore,
    beside: Sequence[Source] = (),
) -> Feed:
    """The checked files of a command that gives one result for each record.

    An option must apply to one of them, or to one of the call's other sources `beside` them.
    """
    check_aligned(settings)
    paths = input_names(inputs)
    sources = find_sources(paths, settings, stdin_format=InputFormat.TEXT, beside=beside)
    check_cutting_applies([*sources, *beside], settings)
    return Feed(sources, settings, tokenizer, workers, report)


def check_aligned(settings: TextSettings) -> None:
    """Refuse the options that would do nothing where each text gives exactly one result."""
    for option in settings.given(["split_sentences", "dedupe"]):
        raise UsageError(f"{option} does not apply here, since each record stays whole.")


def cut_records(
    feed: Feed, columns: Sequence[str] = (), longest: int | None = None
) -> Generator[CutRecords, None, None]:
    """Read and cut the records of a feed, in order. Closing the generator stops its workers.

    Args:
        feed: Its tokenizer must not split sentences.
        columns: Further columns or keys to read from each record.
        longest: The most characters in a record, where the caller cannot hold more.
    """
    waiting: _Waiting = deque()

    def batches() -> Iterator[Batch]:
        for source, report in feed.each_source():
            if source.format is not InputFormat.TOKENS:
                records = feed.records_of(source, report, columns)
                if longest:
                    records = no_longer_than(longest, records, source)
                yield from feed.text_batches(_queue_records(records, source, feed, waiting), source)
            elif columns:
                raise UsageError(f"{source.name} holds tokens, and has no column '{columns[0]}'.")
            else:
                blocks = token_file_blocks(source, feed.settings, report)
                yield from _queue_token_lines(blocks, source, waiting)

    with ParallelTokenizer(feed.tokenizer, feed.workers) as parallel:
        yield from _matched(parallel.map(batches()), waiting)


def no_longer_than(longest: int, records: Iterable[Record], source: Source) -> Iterator[Record]:
    for number, record in enumerate(records, 1):
        if len(record.text) > longest:
            raise record_too_long(source, number, "record", longest)
        yield record


def _queue_records(
    records: Iterable[Record], source: Source, feed: Feed, waiting: _Waiting
) -> Iterator[str]:
    """Put the records on `waiting` in groups, and give the text to cut for each group."""
    drop, size = dropper(feed.settings.drop, feed.tokenizer.gap), batch_size(feed.tokenizer.recipe)
    size *= _BATCHES_IN_A_GROUP if source.size else 1  # The reader of a pipe may be waiting.
    remaining, first = iter(records), 1
    while True:
        group, length = CutRecords(source, first), 0
        for record, cells, _ in remaining:
            group.records.append(record)
            group.cells.append(cells)
            length += len(record) + 1
            if length >= size:
                break
        if not group.records:
            return
        texts = [drop(unify_line_ends(record)) for record in group.records]
        waiting.append((group, [text.count("\n") + 1 for text in texts]))
        first += len(texts)
        yield "\n".join(texts) + "\n"


def _queue_token_lines(
    blocks: Iterable[bytes], source: Source, waiting: _Waiting
) -> Iterator[Batch]:
    first = 1
    for lines in _whole_lines(blocks):
        block = b"\n".join(lines)
        waiting.append((CutRecords(source, first, block.decode().split("\n")), [1] * len(lines)))
        first += len(lines)
        yield Batch(block + b"\n")


def _whole_lines(blocks: Iterable[bytes]) -> Iterator[list[bytes]]:
    """The lines that each block completes."""
    unfinished: list[bytes] = []
    for block in blocks:
        *lines, rest = block.split(b"\n")
        if lines:
            lines[0] = b"".join([*unfinished, lines[0]]).rstrip(b" ")
            unfinished = []
            yield lines
        unfinished.append(rest)


def _matched(blocks: Iterable[bytes], waiting: _Waiting) -> Iterator[CutRecords]:
    """Hand the lines of `blocks` out to the waiting records. Cutting keeps every line break."""
    lines: list[bytes] = []
    for more in _whole_lines(blocks):
        lines += more
        while waiting and (needed := sum(waiting[0][1])) <= len(lines):
            group, counts = waiting.popleft()
            group.lines, lines = lines[:needed], lines[needed:]
            if needed > len(counts):
                each = iter(group.lines)
                group.lines = [b" ".join(filter(None, islice(each, count))) for count in counts]
            yield group
