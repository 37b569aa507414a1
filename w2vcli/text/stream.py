"""The corpus as one stream of blocks in .tok form, whatever it was read from.

A block is valid UTF-8 with one space between tokens and LF after a sentence. It ends with LF,
or with a space where its last line goes on in the next block.
"""

import itertools
from collections.abc import Generator, Iterable, Iterator, Sequence

from w2vcli.errors import UsageError, W2VError
from w2vcli.progress import Event, Note, Progress, Report, ignore
from w2vcli.text import judging
from w2vcli.text.cutter import Cutter
from w2vcli.text.documents import read_document
from w2vcli.text.pieces import Piece, piece_size, portions
from w2vcli.text.reading import read_text
from w2vcli.text.settings import InputFormat, TextSettings
from w2vcli.text.sources import Source
from w2vcli.text.word_lists import read_word_list

__all__ = ["Cutter", "Piece", "joined", "read_pieces", "sentence_blocks", "token_blocks"]

_BLOCK_CHARACTERS = 1 << 18
_MOST_NOTES = 5


def token_blocks(
    sources: Sequence[Source], settings: TextSettings, workers: int | None, report: Report
) -> Generator[bytes, None, None]:
    """Read and cut `sources`, in order. Closing the generator stops its workers."""
    with Cutter(settings, workers) as cutter:
        yield from joined(cutter.map(read_pieces(sources, settings, report)))


def read_pieces(
    sources: Sequence[Source], settings: TextSettings, report: Report
) -> Iterator[Piece]:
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
    if phrases := [word for word in read_word_list(settings.stopwords, True) if " " in word]:
        report(Note(f"Stop words with a space match no token: '{phrases[0]}' (of {len(phrases)})."))
    for source in sources:
        if source.note:
            report(Note(source.note))
        read = _token_pieces if source.format is InputFormat.TOKENS else _text_pieces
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


def _token_pieces(source: Source, settings: TextSettings, report: Report) -> Iterator[Piece]:
    from w2vcli.text.token_files import read_tokens  # loads numpy, which raw text can do without

    is_assumed = source.path is None and settings.input_format is None
    return map(Piece, read_tokens(source, settings, report, is_assumed))


def _text_pieces(source: Source, settings: TextSettings, report: Report) -> Iterator[Piece]:
    chunks = read_document(source, settings, report)
    texts = portions(chunks, piece_size(settings), source.name)
    first_part = list(itertools.islice(texts, 2))
    named = {script for engine in settings.engines for script in engine.scripts}
    already_cut = judging.scripts_already_cut("".join(first_part)) - named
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
        yield Piece(text, source.name, already_cut, starts_line)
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
