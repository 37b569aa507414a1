"""The `tokenize` stage, and the stream of token blocks that every later stage reads.

A block is valid UTF-8 with one space between tokens and LF after a sentence. It ends with LF,
or with a space where its last line goes on in the next block.
"""

import itertools
import os
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import BinaryIO

from w2vcli import files
from w2vcli.compression import compressing
from w2vcli.errors import UsageError, W2VError
from w2vcli.progress import Event, Note, Progress, Report, ignore
from w2vcli.text.batches import Batch, batch_size, bounded_texts
from w2vcli.text.decoding import read_text
from w2vcli.text.documents import read_document
from w2vcli.text.parallel import Cutter
from w2vcli.text.scripts import scripts_already_cut
from w2vcli.text.settings import InputFormat, TextSettings
from w2vcli.text.sources import Source, find_sources
from w2vcli.text.word_lists import read_word_lists

Output = str | os.PathLike[str] | BinaryIO


def write_tokens(
    inputs: str | Path | Sequence[str | Path],
    output: Output,
    text: TextSettings | None = None,
    *,
    workers: int | None = None,
    report: Report = ignore,
) -> None:
    """Cut raw text into words, and write one sentence a line.

    Args:
        inputs: A file or folder, or a list of them.
        output: The token file's name, or a binary stream.
        text: How files are read and cut into words.
        workers: The processes that cut text; by default one for each core.
        report: Is called with notes and progress.
    """
    settings = text or TextSettings()
    sources = find_sources(inputs, settings, stdin_format=InputFormat.TEXT)
    with (
        token_file(output, sources, settings) as file,
        closing(token_blocks(sources, settings, workers, report)) as blocks,
    ):
        has_tokens = False
        for block in blocks:
            has_tokens = has_tokens or not block.isspace()
            file.write(block)
    if not has_tokens:
        report(Note("The input has no tokens."))


@contextmanager
def token_file(
    output: Output, sources: Iterable[Source], settings: TextSettings
) -> Iterator[BinaryIO]:
    """Open the output of a stage that writes tokens, once it is known to be none of the inputs."""
    if not isinstance(output, str | os.PathLike):
        yield output
        return
    path = Path(output)
    inputs = [source.path or Path("/dev/stdin") for source in sources]
    files.check_output_file(path, [*filter(Path.is_file, inputs), *settings.files])
    with files.atomic_file(path) as file, compressing(file, path) as stream:
        yield stream


_BLOCK_CHARACTERS = 1 << 18
_MOST_NOTES = 5


def token_blocks(
    sources: Sequence[Source], settings: TextSettings, workers: int | None, report: Report
) -> Generator[bytes, None, None]:
    """Read and cut `sources`, in order. Closing the generator stops its workers."""
    with Cutter(settings, workers) as cutter:
        yield from joined(cutter.map(read_batches(sources, settings, report)))


def read_batches(
    sources: Sequence[Source], settings: TextSettings, report: Report
) -> Iterator[Batch]:
    """The units of work for a `Cutter`. Each source ends with a line end."""
    for source in sources:
        if source.format is InputFormat.PAIRS:
            raise UsageError(f"{source.name} holds pairs, but text or tokens are needed here.")
    # A wrong encoding or field in the last file should not wait for all the others to be cut.
    for source in sources[1:]:
        if source.size or source.member:
            is_tokens = source.format is InputFormat.TOKENS
            next((read_text if is_tokens else read_document)(source, settings, ignore), None)
    overall = _OverallReport(sources, report)
    if phrases := [word for word in read_word_lists(settings.stopwords, True) if " " in word]:
        report(Note(f"Stop words with a space match no token: '{phrases[0]}' (of {len(phrases)})."))
    for source in sources:
        if source.note:
            report(Note(source.note))
        read = _token_batches if source.format is InputFormat.TOKENS else _text_batches
        yield from read(source, settings, overall)
        overall.next_source()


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


def sentence_blocks(sentences: Iterable[Sequence[str]]) -> Iterator[bytes]:
    """Blocks from lists of tokens, which are taken as they are."""
    lines = itertools.starmap(_line, enumerate(sentences, 1))
    parts, length = [], 0
    for line in lines:
        start = 0
        while start < len(line):
            end = line.find(b" ", start + _BLOCK_CHARACTERS) + 1 or len(line)
            parts.append(line[start:end])
            length += end - start
            start = end
            if length >= _BLOCK_CHARACTERS:
                yield b"".join(parts)
                parts, length = [], 0
    if parts:
        yield b"".join(parts)


def _line(number: int, sentence: Sequence[str]) -> bytes:
    if isinstance(sentence, str | bytes):
        raise UsageError(
            f"Sentence {number} is a string, not a list of tokens. "
            "Split it, or give the name of a text file to have it cut."
        )
    try:
        tokens = list(sentence)
        line = " ".join(tokens)
        encoded = line.encode()
    except (TypeError, UnicodeError) as error:
        raise W2VError(f"Sentence {number} is not a list of valid strings: {error}.") from None
    if line.split() != tokens:
        bad = next(token for token in tokens if token.split() != [token])
        raise W2VError(
            f"Sentence {number} has the token {bad[:50]!r}, which is empty or holds whitespace. "
            "Leave it out, or join its parts with _."
        )
    return encoded + b"\n"


def _token_batches(source: Source, settings: TextSettings, report: Report) -> Iterator[Batch]:
    from w2vcli.text.token_files import read_tokens  # loads numpy, which raw text can do without

    is_assumed = source.path is None and settings.input_format is None
    return map(Batch, read_tokens(source, settings, report, is_assumed))


def _text_batches(source: Source, settings: TextSettings, report: Report) -> Iterator[Batch]:
    chunks = read_document(source, settings, report)
    texts = bounded_texts(chunks, batch_size(settings), source.name)
    first_part = list(itertools.islice(texts, 2))
    named = {script for engine in settings.engines for script in engine.scripts}
    already_cut = scripts_already_cut("".join(first_part)) - named
    for script in sorted(already_cut):
        engine = settings.engine_by_script[script]
        report(
            Note(
                f"{source.name}: its {script} is already cut into words, and keeps those cuts. "
                f"To cut it again, add --engine {engine}."
            )
        )
    starts_line = True
    for text in itertools.chain(first_part, texts):
        yield Batch(text, source.name, already_cut, starts_line)
        starts_line = text.endswith("\n")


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
