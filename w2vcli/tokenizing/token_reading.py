"""Input that is tokens already: a file, or lists from Python.

A file is checked as bytes, and rewritten only where its blanks are untidy.
"""

import codecs
import itertools
import re
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence, Set

import numpy as np

from w2vcli.errors import UsageError, W2VError
from w2vcli.inputs import decoding
from w2vcli.inputs.dropping import dropper
from w2vcli.inputs.sources import Source
from w2vcli.progress import Report
from w2vcli.tokenizing.batches import LONGEST_TOKEN, bounded_texts, token_too_long
from w2vcli.tokenizing.scripts import why_not_tokens
from w2vcli.tokenizing.settings import TextSettings

_SAMPLE_CHARACTERS = 1 << 16
_BLOCK_CHARACTERS = 1 << 18
_LF, _SPACE = b"\n "
_WIDE_BLANKS = "\x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000\ufeff" + "".join(
    map(chr, range(0x2000, 0x200B))
)
_SEPARATORS = (b"\n", b" ", b"\r", b"\t", "\u3000".encode(), "\xa0".encode())
_SEPARATOR = re.compile(b"|".join(_SEPARATORS))


def read_tokens(
    source: Source, settings: TextSettings, report: Report, is_assumed: bool
) -> Iterator[bytes]:
    """Blocks in .tok form. If the format `is_assumed`, raw text is refused."""
    is_utf8 = codecs.lookup(settings.encoding or "utf-8").name == "utf-8"
    if is_utf8 and settings.encoding_errors != "replace" and not settings.drop:
        chunks = decoding.read_bytes(source, report)
    else:
        texts = decoding.read_text(source, settings, report)
        if settings.drop:
            drop = dropper(settings.drop)
            lines = (drop(line[:-1]) + "\n" for line in decoding.split_lines(texts, source))
            texts = bounded_texts(lines, _SAMPLE_CHARACTERS, source.name)
        chunks = (text.encode(errors="replace") for text in texts)
    line, is_first = 1, settings.encoding_errors != "replace"
    for block in _whole_tokens(chunks, source):
        codes = np.frombuffer(block, np.uint8)
        line_ends = int(np.count_nonzero(codes == _LF))
        if is_first:
            decoding.refuse_question_marks(block.decode(errors="replace"), source)
            is_first = False
        if is_assumed:
            _refuse_raw_text(_decoded(block, source, line), source)
            is_assumed = False
        yield block if _is_tidy(codes, line_ends) else _tidied(_decoded(block, source, line))
        line += line_ends


def _whole_tokens(chunks: Iterable[bytes], source: Source) -> Iterator[bytes]:
    rest, ended = b"", True
    for chunk in chunks:
        first = _SEPARATOR.search(chunk)
        if len(rest) + (first.start() if first else len(chunk)) > LONGEST_TOKEN:
            raise token_too_long(source.name)
        if end := _last_separator_end(chunk):
            block = b"".join((rest, memoryview(chunk)[:end]))
            rest, ended = chunk[end:], block.endswith((b"\n", b"\r"))
            yield block
        else:
            rest += chunk
    if rest or not ended:
        yield rest + b"\n"


def _last_separator_end(chunk: bytes) -> int:
    for separator in _SEPARATORS:
        # A final CR may be the first half of a CRLF.
        position = chunk.rfind(separator, 0, len(chunk) - (separator == b"\r"))
        if position >= 0 and len(chunk) - position < LONGEST_TOKEN // 16:
            return position + len(separator)
    return max((found.end() for found in _SEPARATOR.finditer(chunk.rstrip(b"\r"))), default=0)


def _is_tidy(codes: np.ndarray, line_ends: int) -> bool:
    """Whether a block is UTF-8 whose only blanks are LF and single spaces between tokens."""
    if codes[0] == _SPACE or np.count_nonzero(codes < _SPACE) != line_ends:
        return False
    blank = codes <= _SPACE
    doubled = np.flatnonzero(blank[:-1] & blank[1:])
    if (codes[doubled] == _SPACE).any() or (codes[doubled + 1] == _SPACE).any():
        return False
    # Only bytes beyond ASCII need decoding. The byte after each run of them stays too, so that the
    # broken ends of two runs cannot form a valid character.
    wide = codes > 0x7F
    wide[1:] = wide[1:] | wide[:-1]
    try:
        text = codes[wide].tobytes().decode()
    except UnicodeError:
        return False
    return not any(blank in text for blank in _WIDE_BLANKS)


def _decoded(block: bytes, source: Source, line: int) -> str:
    try:
        text = block.decode()
    except UnicodeError as error:
        raise decoding.undecodable(source, line, "utf-8", error) from None
    decoding.refuse_binary(text, source, line)
    return text


def _tidied(text: str) -> bytes:
    lines = decoding.unify_line_ends(text.replace("\ufeff", "")).split("\n")
    lines = [" ".join(line.split()) for line in lines]
    return ("\n".join(lines) + (" " if lines[-1] else "")).encode()


def _refuse_raw_text(text: str, source: Source) -> None:
    if reason := why_not_tokens(text[:_SAMPLE_CHARACTERS]):
        raise W2VError(
            f"{source.name} is taken for tokens, but {reason}. "
            "Say what it is with --input-format text, pairs or tokens."
        )


def sentence_blocks(sentences: Iterable[Sequence[str]]) -> Generator[bytes, None, None]:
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
