"""From the inputs of a call to blocks of tokens, with one report of progress for them all.

A block is valid UTF-8 with one space between tokens and LF after a sentence. It ends with LF,
or with a space where its last line goes on in the next block.
"""

import itertools
from collections import Counter
from collections.abc import Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass

from w2vcli.errors import UsageError
from w2vcli.inputs.decoding import read_text, split_lines, unify_line_ends
from w2vcli.inputs.dropping import dropper
from w2vcli.inputs.formats import read_document
from w2vcli.inputs.options import FILE_OPTIONS, InputFormat
from w2vcli.inputs.repeats import SeenLines
from w2vcli.inputs.sources import Source
from w2vcli.progress import Event, Note, Progress, Report, ignore
from w2vcli.quoting import shell_words
from w2vcli.tokenizing.batches import Batch, batch_size, bounded_texts
from w2vcli.tokenizing.cleaning.normalize import rejoin_thai_marks
from w2vcli.tokenizing.misreadings import guess_misreading
from w2vcli.tokenizing.scripts import is_plainly_uncut, scripts_already_cut, without_cuts
from w2vcli.tokenizing.segmenters import by_script
from w2vcli.tokenizing.settings import CUTTING_OPTIONS, TextSettings
from w2vcli.tokenizing.tokenizer import Tokenizer
from w2vcli.tokenizing.workers import ParallelTokenizer

STRINGS = Source(None, "the texts", InputFormat.TEXT)
"""The source of texts that a Python caller gives."""
_MOST_NOTES = 5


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


@dataclass(frozen=True)
class Feed:
    """What one call reads, how it reads and cuts that, and whom it tells."""

    sources: Sequence[Source]
    settings: TextSettings
    tokenizer: Tokenizer
    workers: int | None = None
    report: Report = ignore
    texts: Iterable[str] = ()
    """The records of the source `STRINGS`."""

    def blocks(self) -> Generator[bytes, None, None]:
        """Read and cut the sources, in order. Closing the generator stops its workers."""
        with ParallelTokenizer(self.tokenizer, self.workers) as parallel:
            yield from joined(parallel.map(self.batches()))

    def batches(self, records: Counter[str] | None = None) -> Iterator[Batch]:
        """The units of work for a `ParallelTokenizer`. Each source ends with a line end.

        `records` counts the records with text under each source's name, where they are not lines.
        """
        settings, gap = self.settings, self.tokenizer.gap
        with SeenLines() as seen:
            for source, report in self.each_source():
                if source.format is InputFormat.TOKENS:
                    blocks = token_file_blocks(source, settings, report)
                    if settings.dedupe:
                        lines = seen.new_lines(split_lines(map(bytes.decode, blocks), source))
                        blocks = map(str.encode, self._portions(lines, source))
                    yield from (Batch(block, source.name) for block in blocks)
                    continue
                if source is STRINGS:
                    drop = dropper(settings.drop, gap)
                    chunks: Iterable[str] = (
                        drop(unify_line_ends(t)) + "\n" for t in self.texts if t
                    )
                else:
                    chunks = read_document(source, settings, report, records, gap)
                if settings.dedupe:
                    chunks = seen.new_lines(split_lines(chunks, source))
                yield from self.text_batches(chunks, source, report, source is not STRINGS)
            if settings.dedupe:
                self.report(Note(f"Left out {seen.repeats:,} repeated lines."))

    def each_source(self) -> Iterator[tuple[Source, Report]]:
        """Each source with the report to read it by, once the start of each has been checked."""
        for source in self.sources:
            if source.format is InputFormat.PAIRS:
                raise UsageError(f"{source.name} holds pairs, but text or tokens are needed here.")
        # A wrong encoding or field in the last file should not wait for all the others to be cut.
        for source in self.sources[1:]:
            if source.size:
                read = read_text if source.format is InputFormat.TOKENS else read_document
                next(read(source, self.settings, ignore), None)
        overall = _OverallReport(self.sources, self.report)
        for source in self.sources:
            if source.note:
                self.report(Note(source.note))
            yield source, overall
            overall.next_source()

    def text_batches(
        self, chunks: Iterable[str], source: Source, report: Report, keep_cuts: bool
    ) -> Iterator[Batch]:
        """With `keep_cuts`, a script that is already cut stays so, unless its engine was named."""
        texts = self._portions(chunks, source)
        first_part = list(itertools.islice(texts, 2))
        if keep_cuts and (guess := guess_misreading("".join(first_part[:1]), source.format)):
            options = shell_words(guess.options)
            report(Note(f"{source.name} looks like {guess.kind}. {guess.advice} {options}"))
        named = by_script(self.settings.engines).keys()
        is_treebank = source.format is InputFormat.CONLLU and not named
        sample = "".join(first_part) if keep_cuts and not is_treebank else ""
        found = scripts_already_cut(rejoin_thai_marks(sample))
        for script in sorted(found - named):
            engine = self.tokenizer.recipe.engine_by_script[script]
            report(
                Note(
                    f"{source.name}: its {script} is already cut into words, and keeps those cuts. "
                    f"To cut it again, add --engine {engine}."
                )
            )
        self.tokenizer.has_kept_cuts |= is_treebank or bool(found - named)
        starts_line = True
        for text in itertools.chain(first_part, texts):
            # Raw text may follow the cut text in one file.
            already_cut = {script for script in found if not is_plainly_uncut(text, script)}
            for script in already_cut & named:
                text = without_cuts(text, script)
            yield Batch(text, source.name, frozenset(already_cut - named), starts_line, is_treebank)
            starts_line = text.endswith("\n")

    def _portions(self, chunks: Iterable[str], source: Source) -> Iterator[str]:
        return bounded_texts(chunks, batch_size(self.tokenizer.recipe), source.name)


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
