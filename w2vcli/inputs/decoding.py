"""From a source to its text: decompressed, decoded, and in chunks of bounded size."""

import codecs
import io
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import cast

from w2vcli.errors import W2VError
from w2vcli.inputs import compression
from w2vcli.inputs.options import Reading
from w2vcli.inputs.sources import Source
from w2vcli.progress import Note, Progress, Report

LONGEST_RECORD = 16_000_000  # characters
DEEPEST_NESTING = 256
_CHUNK_BYTES = 1 << 19
# A real question mark follows a word, or in a token file stands alone.
_LOST_LETTERS = re.compile(r"(?<![A-Za-z0-9?!])\?{2,}")


def read_bytes(source: Source, report: Report) -> Iterator[bytes]:
    """The plain bytes. Progress counts the bytes on disk where their total is known."""
    name = f"{source.path}/{source.member}" if source.member else source.name
    with compression.reading(source.name), source.open() as file:
        stream, done = compression.decompressed(file, name), 0
        read = cast(io.BufferedReader, stream).read1 if source.is_live else stream.read
        while chunk := read(_CHUNK_BYTES):
            done = file.tell() if source.size else done + len(chunk)
            report(Progress("Reading", done, source.size, "B"))
            yield chunk


def read_text(source: Source, settings: Reading, report: Report) -> Iterator[str]:
    """The text without its byte order mark, and with every line end as LF."""
    encoding = settings.encoding or "utf-8"
    errors = settings.encoding_errors or "strict"
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)(errors), True)
    line, mark, replaced = 1, "\ufeff", 0
    try:
        for chunk in read_bytes(source, report):
            text = decoder.decode(chunk).removeprefix(mark)
            refuse_binary(text, source, line)
            if mark and errors == "strict":
                refuse_question_marks(text, source)
            line, mark = line + text.count("\n"), ""
            replaced += text.count("\ufffd") if errors == "replace" else 0
            yield text
        yield decoder.decode(b"", final=True)
    except UnicodeError as error:
        raise undecodable(source, line, encoding, error) from None
    if replaced:
        report(Note(f"{source.name} has {replaced:,} damaged characters, read as U+FFFD."))


def read_small_file(path: Path, most_bytes: int, purpose: str) -> list[str]:
    """The lines, each with its LF, of a UTF-8 file to which the input options do not apply."""
    with compression.open_binary(path) as file:
        content = file.read(most_bytes + 1)
    if len(content) > most_bytes:
        raise W2VError(f"{path} is over {most_bytes:,} bytes, which is too long for {purpose}.")
    return [line + "\n" for line in unify_line_ends(decode_utf8(content, str(path))).split("\n")]


def decode_utf8(content: bytes, name: str, first_line: int = 1) -> str:
    """For word lists and queries, which are always UTF-8. UTF-16 shows by its NULs."""
    try:
        text = content.replace(b"\0", b"\xff").decode()
    except UnicodeDecodeError as error:
        line = first_line + content.count(b"\n", 0, error.start)
        raise W2VError(f"{name}, line {line} is not UTF-8. Save it as UTF-8 text.") from None
    return text.removeprefix("\ufeff")


def unify_line_ends(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def split_lines(chunks: Iterable[str], source: Source) -> Iterator[str]:
    """Whole lines, each with its LF. Only LF ends a line, unlike in `str.splitlines`."""
    number, parts, length = 1, [], 0
    for chunk in chunks:
        first, *lines = chunk.split("\n")
        parts.append(first)
        length += len(first)
        if length > LONGEST_RECORD:
            raise record_too_long(source, number)
        if lines:
            yield "".join(parts) + "\n"
            number += len(lines)
            parts = [lines.pop()]
            length = len(parts[0])
            yield from (line + "\n" for line in lines)
    if length:
        yield "".join(parts) + "\n"


def undecodable(source: Source, line: int, encoding: str, error: UnicodeError) -> W2VError:
    """The error for a chunk that begins on `line` and is not in `encoding`."""
    if isinstance(error, UnicodeDecodeError):
        line += error.object.count(b"\n", 0, error.start)
    return W2VError(
        f"{source.name}, line {line}: not {encoding.upper()} text. Name its --encoding, such as "
        "cp874 (Thai), cp950, big5hkscs or gb18030 (Chinese), cp949 (Korean), cp932 (Japanese), "
        "cp1252, or utf-16, which PowerShell's > writes. "
        "If only a few bytes are damaged, add --encoding-errors replace."
    )


def refuse_binary(text: str, source: Source, line: int) -> None:
    """Check a chunk that begins on `line`. UTF-16 can pass for UTF-8 that is full of NULs."""
    if (position := text.find("\0")) >= 0:
        line += text.count("\n", 0, position)
        raise W2VError(
            f"{source.name}, line {line}: a NUL byte. This is a binary or damaged file, "
            "or UTF-16, which needs --encoding utf-16-le or utf-16-be."
        )


def refuse_question_marks(first_chunk: str, source: Source) -> None:
    """Text whose letters were lost is still valid, and would give a model of its digits alone."""
    sample = first_chunk[: 1 << 16].removeprefix("\ufeff")
    lost = sum(map(len, _LOST_LETTERS.findall(sample))) if sample.isascii() else 0
    # A few lost words in one small file of a folder are no reason to stop.
    if lost >= (100 if source.path else 4) and lost >= sum(map(len, sample.split())) / 5:
        raise W2VError(
            f"{source.name} has question marks in the place of its words, as Excel and a pipe in "
            "Windows PowerShell leave them. Save it as UTF-8, name the file, and write each stage "
            "with -o. If they are meant, add --encoding-errors replace."
        )


def record_too_long(
    source: Source, number: int, unit: str = "line", limit: int = LONGEST_RECORD
) -> W2VError:
    return W2VError(
        f"{source.name}, {unit} {number}: a record is longer than the limit of "
        f"{limit:,} characters. Split it."
    )


def nested_too_deeply(source: Source, line: int) -> W2VError:
    return W2VError(
        f"{source.name}, line {line}: nested deeper than the limit of {DEEPEST_NESTING} levels."
    )
