"""The `tokenize` stage, and the stream of token blocks that every later stage reads.

A block is valid UTF-8 with one space between tokens and LF after a sentence. It ends with LF,
or with a space where its last line goes on in the next block.
"""

import itertools
import os
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence, Set
from contextlib import closing, contextmanager
from pathlib import Path
from typing import BinaryIO

from w2vcli import files
from w2vcli.errors import UsageError, W2VError
from w2vcli.inputs.compression import compressing
from w2vcli.inputs.options import InputFormat
from w2vcli.inputs.sources import Source, find_sources
from w2vcli.progress import Note, Report, ignore
from w2vcli.text.aligned import cut_records
from w2vcli.text.reading import read_batches, string_batches
from w2vcli.text.settings import TextSettings
from w2vcli.text.workers import Cutter

Output = str | os.PathLike[str] | BinaryIO


def write_tokens(
    inputs: str | Path | Sequence[str | Path],
    output: Output,
    text: TextSettings | None = None,
    *,
    aligned: bool = False,
    workers: int | None = None,
    report: Report = ignore,
) -> None:
    """Cut raw text into words, and write one sentence a line.

    Args:
        inputs: A file or folder, or a list of them.
        output: The token file's name, or a binary stream.
        text: How files are read and cut into words.
        aligned: Write exactly one line for each record, so that line N belongs to row N.
        workers: The processes that cut text; by default one for each core.
        report: Is called with notes and progress.
    """
    settings = text or TextSettings()
    if aligned and (settings.split_sentences or settings.dedupe):
        other = "--dedupe" if settings.dedupe else "--split-sentences"
        raise UsageError(f"--aligned writes one line for each record, so leave out {other}.")
    check_token_suffix(output)
    sources = find_sources(inputs, settings, stdin_format=InputFormat.TEXT, output=output)
    cut = _aligned_blocks if aligned else token_blocks
    with (
        token_file(output, sources, settings) as file,
        closing(cut(sources, settings, workers, report)) as blocks,
    ):
        has_tokens = False
        for block in blocks:
            has_tokens = has_tokens or not block.isspace()
            file.write(block)
    if not has_tokens:
        report(Note("The input has no tokens."))


def check_token_suffix(output: Output) -> None:
    if isinstance(output, str | os.PathLike):
        advice = "Tokens are plain text: name it NAME.tok or NAME.tok.gz."
        files.check_suffix(Path(output), {".tok", ".txt"}, advice, compressible=True)


@contextmanager
def token_file(
    output: Output, sources: Sequence[Source], settings: TextSettings, kind: str = "tokens"
) -> Iterator[BinaryIO]:
    """Open the output of a stage that writes tokens or pairs as text."""
    if not isinstance(output, str | os.PathLike):
        yield output
        return
    path, own_suffix = Path(output), ".pairs" if kind == "pairs" else ".tok"
    files.check_stamped_file(path, kind, input_files(sources, settings), own_suffix)
    facts = {"sources": list(dict.fromkeys(source.path.name for source in sources if source.path))}
    with files.stamped_file(path, kind, facts.copy) as file, compressing(file, path) as stream:
        yield stream


def input_files(sources: Iterable[Source], settings: TextSettings) -> list[Path]:
    """All the files that a call reads, which none of its outputs may replace."""
    paths = (source.path or Path("/dev/stdin") for source in sources)
    return [*filter(Path.is_file, paths), *settings.files]


_BLOCK_CHARACTERS = 1 << 18


def token_blocks(
    sources: Sequence[Source], settings: TextSettings, workers: int | None, report: Report
) -> Generator[bytes, None, None]:
    """Read and cut `sources`, in order. Closing the generator stops its workers."""
    with Cutter(settings, workers) as cutter:
        yield from joined(cutter.map(read_batches(sources, settings, report)))


def text_blocks(
    texts: Iterable[str], settings: TextSettings, workers: int | None, report: Report
) -> Generator[bytes, None, None]:
    """`token_blocks` for raw strings, which are treated as the records of a file are."""
    for name in ("input_format", "encoding", "encoding_errors", "field", "no_header"):
        if getattr(settings, name):
            raise UsageError(f"{name} says how to read a file, but the texts are strings.")
    with Cutter(settings, workers) as cutter:
        yield from joined(cutter.map(string_batches(texts, settings, report)))


def _aligned_blocks(
    sources: Sequence[Source], settings: TextSettings, workers: int | None, report: Report
) -> Generator[bytes, None, None]:
    with closing(cut_records(sources, settings, workers, report)) as groups:
        yield from (b"\n".join(group.lines) + b"\n" for group in groups)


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
    if isinstance(sentence, Mapping | Set):
        raise UsageError(
            f"Sentence {number} is a {type(sentence).__name__}, not a list of tokens. "
            "Give a list of its words, or give the raw strings as texts=."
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
