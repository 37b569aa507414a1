"""From the inputs of a call to blocks of tokens, with one report of progress for them all.

A block is valid UTF-8 with one space between tokens and LF after a sentence. It ends with LF,
or with a space where its last line goes on in the next block.
"""

import itertools
from collections import Counter, defaultdict
from collections.abc import Generator, Iterable, Iterator, Sequence, Set
from dataclasses import dataclass
from typing import Any

from w2vcli.errors import UsageError
from w2vcli.inputs.decoding import read_text, split_lines, unify_line_ends
from w2vcli.inputs.dropping import dropper
from w2vcli.inputs.formats import Record, read_document, read_records
from w2vcli.inputs.options import FILE_OPTIONS, InputFormat
from w2vcli.inputs.repeats import SeenLines
from w2vcli.inputs.sources import Source
from w2vcli.progress import Event, Note, Progress, Report, ignore
from w2vcli.tokenizing.batches import Batch, batch_size, bounded_texts
from w2vcli.tokenizing.scripts import Script, without_cuts
from w2vcli.tokenizing.settings import CUTTING_OPTIONS, TextSettings
from w2vcli.tokenizing.tokenizer import Tokenizer
from w2vcli.tokenizing.workers import ParallelTokenizer

STRINGS = Source(None, "the texts", InputFormat.TEXT)
"""The source of texts that a Python caller gives."""
_MOST_NOTES = 5
_SAMPLE_CHARACTERS = 1 << 16


def is_raw(source: Source) -> bool:
    return source.format not in (InputFormat.TOKENS, InputFormat.PAIRS)


def check_cutting_applies(
    sources: Sequence[Source], settings: TextSettings, names: Iterable[str] = CUTTING_OPTIONS
) -> None:
    """Refuse the options with these names if no input is raw text, and `--drop` for pairs."""
    if sources[0].format is InputFormat.PAIRS:
        names = ["drop", *names]
    for option in [] if any(map(is_raw, sources)) else settings.given(names):
        raise UsageError(
            f"{option} is for raw text, but {sources[0].name} is read as {sources[0].format}. "
            "Leave it out, or add --input-format text."
        )


def check_reads_no_files(settings: TextSettings) -> None:
    for option in settings.given(FILE_OPTIONS):
        raise UsageError(f"{option} says how to read a file, but the texts are strings.")


@dataclass
class Feed:
    """What one call reads, how it reads and cuts that, and whom it tells."""

    sources: Sequence[Source]
    settings: TextSettings
    tokenizer: Tokenizer
    workers: int | None = None
    report: Report = ignore
    texts: Iterable[str] = ()
    """The records of the source `STRINGS`."""

    def __post_init__(self) -> None:
        self.record_counts: Counter[str] = Counter()
        """The records with text under each source's name, where they are not lines."""
        self.recut: dict[Source, Set[Script]] = {}
        """The scripts that a source has already cut, but whose engine the user has named."""
        self._overall = _OverallReport(self.sources, self.report)
        self._notes: dict[Source, list[str]] = defaultdict(list)
        self._is_checked = False
        self._begun: Iterator[Any] | None = None
        """The first source, once `samples` has begun to read it. A pipe cannot be read twice."""

    def blocks(self) -> Generator[bytes, None, None]:
        """Read and cut the sources, in order. Closing the generator stops its workers."""
        with ParallelTokenizer(self.tokenizer, self.workers) as parallel:
            yield from joined(parallel.map(self.batches()))

    def batches(self) -> Iterator[Batch]:
        """The units of work for a `ParallelTokenizer`. Each source ends with a line end."""
        settings = self.settings
        with SeenLines() as seen:
            for source, report in self.each_source():
                if source.format is InputFormat.TOKENS:
                    blocks = token_file_blocks(source, settings, report)
                    if settings.dedupe:
                        lines = seen.new_lines(split_lines(map(bytes.decode, blocks), source))
                        blocks = map(str.encode, self._portions(lines, source))
                    yield from (Batch(block, source.name) for block in blocks)
                    continue
                chunks = self._text_of(source, report)
                if settings.dedupe:
                    chunks = seen.new_lines(split_lines(chunks, source))
                yield from self.text_batches(chunks, source)
            if settings.dedupe:
                self.report(Note(f"Left out {seen.repeats:,} repeated lines."))

    def _text_of(self, source: Source, report: Report) -> Iterator[str]:
        """A source's raw text in chunks, after `--drop`."""
        gap = self.tokenizer.gap
        if source is STRINGS:
            drop = dropper(self.settings.drop, gap)
            return (drop(unify_line_ends(text)) + "\n" for text in self.texts if text)
        if self._begun and source is self.sources[0]:
            return self._begun
        return read_document(source, self.settings, report, self.record_counts, gap)

    def records_of(
        self, source: Source, report: Report, columns: Sequence[str] = ()
    ) -> Iterator[Record]:
        """A source's records before `--drop`, empty or not, with their values of these columns."""
        if source is STRINGS:
            return map(Record, self.texts)
        if self._begun and source is self.sources[0]:
            return self._begun
        return read_records(source, self.settings, columns, report)

    def samples(self, by_record: bool) -> Iterator[tuple[Source, str]]:
        """Each file of raw text with its start. This checks them as `_check_sources` does.

        `by_record` says whether the feed will then be read through `records_of`, or in batches.
        """
        self._refuse_pairs()
        first, *others = self.sources
        for source in others:
            if source.size:
                sample = _start_of(self._peek(source))
                if is_raw(source):
                    yield source, sample
        self._is_checked = True
        if is_raw(first) and first is not STRINGS:
            read = self.records_of if by_record else self._text_of
            rest: Iterator[Any] = read(first, self._overall)
            taken, drop = [], dropper(self.settings.drop)

            def chunks() -> Iterator[str]:
                for item in rest:
                    taken.append(item)
                    yield drop(item.text) + "\n" if by_record else item

            sample = _start_of(chunks())
            self._begun = itertools.chain(taken, rest)
            yield first, sample

    def note(self, source: Source, text: str) -> None:
        """Tell the user something about a source, when its turn comes."""
        self._notes[source].append(text)

    def each_source(self) -> Iterator[tuple[Source, Report]]:
        """Each source, with the report to read it by."""
        self._check_sources()
        for source in self.sources:
            if source.note:
                self.report(Note(source.note))
            for text in self._notes.pop(source, ()):
                self._overall(Note(text))
            yield source, self._overall
            self._overall.next_source()

    def _check_sources(self) -> None:
        """A wrong encoding or field in the last file should not wait for the others to be cut."""
        self._refuse_pairs()
        for source in [] if self._is_checked else self.sources[1:]:
            if source.size:
                next(self._peek(source), None)

    def _refuse_pairs(self) -> None:
        for source in self.sources:
            if source.format is InputFormat.PAIRS:
                raise UsageError(f"{source.name} holds pairs, but text or tokens are needed here.")

    def _peek(self, source: Source) -> Iterator[str]:
        read = read_text if source.format is InputFormat.TOKENS else read_document
        return read(source, self.settings, ignore)

    def text_batches(self, chunks: Iterable[str], source: Source) -> Iterator[Batch]:
        """Raw text in portions. Where `recut` names a script, its old cuts are removed first."""
        is_treebank = source.format is InputFormat.CONLLU and not self.settings.engines
        starts_line = True
        for text in self._portions(chunks, source):
            for script in self.recut.get(source, ()):
                text = without_cuts(text, script)
            yield Batch(text, source.name, starts_line, is_treebank)
            starts_line = text.endswith("\n")

    def _portions(self, chunks: Iterable[str], source: Source) -> Iterator[str]:
        return bounded_texts(chunks, batch_size(self.tokenizer.recipe), source.name)


def _start_of(chunks: Iterator[str]) -> str:
    parts, length = [], 0
    while length < _SAMPLE_CHARACTERS and (chunk := next(chunks, None)) is not None:
        parts.append(chunk)
        length += len(chunk)
    return "".join(parts)[:_SAMPLE_CHARACTERS]


def token_file_blocks(source: Source, settings: TextSettings, report: Report) -> Iterator[bytes]:
    from w2vcli.tokenizing.token_reading import (
        read_tokens,  # loads numpy, which raw text can do without
    )

    is_assumed = source.path is None and settings.input_format is None
    return read_tokens(source, settings, report, is_assumed)


def joined(blocks: Iterable[bytes]) -> Iterator[bytes]:
    """Leave out empty blocks, and the space after a line's last token if a border fell there."""
    held = b""
    for block in filter(None, blocks):
        if held:
            yield held[:-1] + b"\n" if block.startswith(b"\n") else held
            block = block.removeprefix(b"\n")
        held = block if block.endswith(b" ") else b""
        if block and not held:
            yield block
    if held:
        yield held[:-1] + b"\n"


class _OverallReport:
    """Adds up the progress of the sources, and keeps a large folder from flooding the notes."""

    def __init__(self, sources: Sequence[Source], report: Report) -> None:
        self._report = report
        sizes = [source.size for source in sources if source.size is not None]
        self._total = sum(sizes) if len(sizes) == len(sources) else None
        self._before = self._within = self._notes = 0

    def __call__(self, event: Event) -> None:
        if isinstance(event, Progress):
            self._within = event.done
            self._report(Progress(event.stage, self._before + event.done, self._total, event.unit))
            return
        self._notes += 1
        if self._notes <= _MOST_NOTES:
            self._report(event)
        elif self._notes == _MOST_NOTES + 1:
            self._report(Note("More files have such notes, which are not shown."))

    def next_source(self) -> None:
        self._before, self._within = self._before + self._within, 0
