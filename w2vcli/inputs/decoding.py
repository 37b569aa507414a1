"""From a source to its text: decompressed, decoded, and in chunks of bounded size."""

import codecs
import io
from collections.abc import Iterable, Iterator
from pathlib import Path

from w2vcli.errors import W2VError
from w2vcli.inputs import compression
from w2vcli.inputs.options import Reading
from w2vcli.inputs.powershell import POWERSHELL_PIPE, is_question_marks
from w2vcli.inputs.sources import Source
from w2vcli.progress import Note, Progress, Report

LONGEST_RECORD = 16_000_000  # characters
DEEPEST_NESTING = 256
_CHUNK_BYTES = 1 << 19
# Files that are said to be in one of these encodings are often in a later, larger one.
_SUPERSETS = {
    "big5": "cp950 or big5hkscs",
    "cp950": "big5hkscs",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "euc_kr": "cp949",
    "tis-620": "cp874",
    "iso8859-11": "cp874",
    "shift_jis": "cp932",
    "ascii": "utf-8",
}


def read_bytes(source: Source, report: Report) -> Iterator[bytes]:
    """The plain bytes. Progress counts the bytes on disk where their total is known."""
    name = f"{source.path}/{source.member}" if source.member else source.name
    with compression.reading(source.name), source.open() as file:
        stream, done = compression.decompressed(file, name), 0
        while chunk := stream.read(_CHUNK_BYTES):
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
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        number = content.count(b"\n", 0, error.start) + 1
        raise W2VError(f"{path}, line {number} is not UTF-8. Save the file as UTF-8.") from None
    if "\0" in text:
        raise W2VError(f"{path} is binary or UTF-16, and not UTF-8. Save the file as UTF-8 text.")
    return [line + "\n" for line in unify_line_ends(text).split("\n")]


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
        if line == 1 and error.object.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            return W2VError(
                f"{source.name}, line 1: not {encoding.upper()} text, but UTF-16, which needs "
                "--encoding utf-16. If PowerShell's > saved it from w2v, its letters may be "
                "spoilt: write it again with -o."
            )
    if superset := _SUPERSETS.get(codecs.lookup(encoding).name):
        advice = f"Try a larger form of it: --encoding {superset}."
    else:
        advice = "Name its --encoding, such as cp874, big5, gb18030, cp949, cp1252 or utf-16."
    return W2VError(
        f"{source.name}, line {line}: not {encoding.upper()} text. {advice} "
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
    # A few lost words in one small file of a folder are no reason to stop.
    if source.path is None and is_question_marks(first_chunk):
        cause = f"{POWERSHELL_PIPE} Name the file instead, and write each stage's output with -o."
    elif is_question_marks(first_chunk, fewest=100):
        cause = "PowerShell and Excel do that to letters that they cannot encode. Save it as UTF-8."
    else:
        return
    raise W2VError(
        f"{source.name} has question marks in the place of its words. {cause} "
        "If they are meant, add --encoding-errors replace."
    )


def record_too_long(source: Source, number: int, unit: str = "line") -> W2VError:
    return W2VError(
        f"{source.name}, {unit} {number}: a record is longer than the limit of "
        f"{LONGEST_RECORD:,} characters. Split it."
    )


def nested_too_deeply(source: Source, line: int) -> W2VError:
    return W2VError(
        f"{source.name}, line {line}: nested deeper than the limit of {DEEPEST_NESTING} levels."
    )
