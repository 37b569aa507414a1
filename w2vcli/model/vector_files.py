"""Reading and writing other tools' vector files: word2vec text and binary, GloVe, fastText's .vec.

The content tells the format, since all of them get named .bin, .txt or .vec. Memory grows with
the rows that are really there, never with what a header promises. Written files read back exactly.
"""

import codecs
import os
import re
from collections.abc import Iterable, Iterator
from io import BytesIO
from itertools import chain
from pathlib import Path
from typing import IO, Literal, get_args

import numpy as np

from w2vcli.compression import SUFFIXES, compressing, open_binary
from w2vcli.errors import UsageError, W2VError
from w2vcli.files import atomic_file, check_output_file
from w2vcli.model.embeddings import Embeddings
from w2vcli.model.search import Floats, lengths
from w2vcli.progress import Note, Progress, Report, ignore

MOST_DIMENSIONS = 1_000_000
LONGEST_LINE = 32 << 20
LONGEST_WORD = 1 << 16
CHUNK_BYTES = 1 << 20
_WORD2VEC_C_WORD_BYTES = 98
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1f]")
_DECIMAL = re.compile(rb"[ \t]-?\d+([.,]\d+)?(e-?\d+)?(\s|\Z)")
_FASTTEXT = "a fastText model. Give its .vec file instead"
_OTHER_FORMATS = {
    rb"\xba\x16\x4f\x2f": _FASTTEXT,
    # Before it had a magic number, fastText's file opened with its settings, as small integers.
    rb"(?s)(..\x00\x00){8}": f"binary, and looks like {_FASTTEXT}",
    rb"\x80": "a Python pickle, which is unsafe to open. If it is a gensim model, "
    "save it with save_word2vec_format",
    rb"\x93NUMPY": "a NumPy array, which has no words. Give the model's folder",
    rb"\xff\xfe|\xfe\xff|(?s:.\x00){4}|(?s:\x00.){4}": "UTF-16. Save it as UTF-8",
}

# The number of the line or row, the word, and the vector as little-endian float32.
_Record = tuple[int, bytes, bytes]


class _DamageError(Exception):
    def __init__(self, position: int, problem: str) -> None:
        super().__init__(problem)
        self.position = position


def read_vector_file(path: Path, report: Report = ignore) -> Embeddings:
    """Read a whole file. Of a word that is listed twice, the first vector is kept."""
    with open_binary(path) as stream:
        head = stream.read(CHUNK_BYTES) + stream.readline(LONGEST_LINE)
        for signature, what in _OTHER_FORMATS.items():
            if re.match(signature, head):
                raise W2VError(f"{path} is {what}.")
        if b"\r" in head.strip() and b"\n" not in head:
            raise W2VError(f"{path} has CR alone at the ends of its lines. Save it with LF.")
        head = head.removeprefix(codecs.BOM_UTF8)
        header = re.match(rb"\s*(\d{1,30})[ \t]+(\d{1,30})[ \t\r]*(?:\n|\Z)", head)
        if header:
            promised, dim, body = int(header[1]), int(header[2]), head[header.end() :]
            if not 1 <= dim <= MOST_DIMENSIONS:
                raise W2VError(
                    f"{path}, line 1: the header gives {dim:,} dimensions; "
                    f"w2v reads 1 to {MOST_DIMENSIONS:,}."
                )
            is_binary = _is_binary(body, dim)
            kind = "word2vec-binary" if is_binary else "word2vec"
        else:
            promised, dim, body, is_binary, kind = (
                None,
                _glove_dim(path, head),
                head,
                False,
                "glove",
            )
        if is_binary:
            records = _binary_records(body, stream, dim)
        else:
            lines = chain(BytesIO(body), iter(lambda: stream.readline(LONGEST_LINE), b""))
            records = _text_records(lines, dim, 1 + (header[0].count(b"\n") if header else 0))
        try:
            model = _collect(path, records, dim, promised, report)
        except _DamageError as error:
            place = "row" if is_binary else "line"
            raise W2VError(f"{path}, {place} {error.position}: {error}.") from None
    if not header and all("." in word and _is_number(word.encode()) for word in model.words):
        raise W2VError(f"{path} has numbers but no words. Give the model that it came from.")
    model.info["format"] = kind
    return model


def _first_fields(text: bytes) -> list[bytes]:
    return text.lstrip().partition(b"\n")[0].split(maxsplit=MOST_DIMENSIONS + 1)


def _is_number(field: bytes) -> bool:
    try:
        float(field)
    except ValueError:
        return False
    return True


def _glove_dim(path: Path, head: bytes) -> int:
    fields = _first_fields(head)
    if not fields:
        raise W2VError(f"{path} is empty.")
    if not 1 < len(fields) <= MOST_DIMENSIONS + 1 or not all(map(_is_number, fields[1:])):
        raise W2VError(
            f"{path} is not a model or a vector file: line 1 is not a word2vec header, nor a word "
            "and its numbers. If it is a corpus, run w2v train on it first."
        )
    return len(fields) - 1


def _is_binary(body: bytes, dim: int) -> bool:
    """Whether rows are packed floats. Text whose first row is damaged is still told as text."""
    fields = _first_fields(body)
    if len(fields) > dim > 1 and all(map(_is_number, fields[-dim:])):
        return False
    try:
        codecs.getincrementaldecoder("utf-8")().decode(body)
    except UnicodeDecodeError:
        return True
    # The few floats of a tiny file can be printable by chance, but hardly spell a number.
    return bool(_CONTROL.search(body)) or not _DECIMAL.search(body)


def _text_records(lines: Iterable[bytes], dim: int, first: int) -> Iterator[_Record]:
    for number, line in enumerate(lines, first):
        if len(line) >= LONGEST_LINE:
            raise _DamageError(number, f"the line is longer than {LONGEST_LINE >> 20} MB")
        # Bytes split at ASCII spaces only, so a word keeps its no-break or ideographic spaces.
        fields = line.split()
        if not fields:
            continue
        word, values = fields[:-dim], fields[-dim:]
        # A word may hold spaces, but a number at its end is one value too many.
        if not word or (len(word) > 1 and _is_number(word[-1])):
            raise _DamageError(
                number, f"expected a word and {dim} numbers, but found {len(fields)} fields"
            )
        try:
            vector = np.array(values, dtype="<f4")
        except ValueError:
            bad = next((value for value in values if not _is_number(value)), values[0])
            shown = bad[:40].decode(errors="replace")
            raise _DamageError(number, f'"{shown}" is not a number') from None
        yield number, b" ".join(word), vector.tobytes()


def _binary_records(buffer: bytes, stream: IO[bytes], dim: int) -> Iterator[_Record]:
    number, start = 1, 0
    while True:
        space = buffer.find(b" ", start, start + LONGEST_WORD)
        end = space + 1 + 4 * dim
        if space >= 0 and end <= len(buffer):
            # word2vec.c ends each row with a line feed, and gensim does not.
            yield number, buffer[start:space].lstrip(b"\n"), buffer[space + 1 : end]
            number, start = number + 1, end
        elif space < 0 and len(buffer) - start >= LONGEST_WORD:
            raise _DamageError(number, "no word starts here; the file is damaged")
        elif more := stream.read(CHUNK_BYTES):
            buffer, start = buffer[start:] + more, 0
        elif buffer[start:].strip():
            raise _DamageError(number, "the file ends inside this row; it was cut short")
        else:
            return


def _decode(position: int, word: bytes) -> str:
    if not word or b"\n" in word or b"\t" in word or b"\0" in word:
        raise _DamageError(position, "no word starts here; the file or its header is damaged")
    # word2vec.c cuts a long word at a fixed size, even in the middle of a character.
    was_cut = len(word) == _WORD2VEC_C_WORD_BYTES
    try:
        return word.decode(errors="replace" if was_cut else "strict")
    except UnicodeDecodeError:
        problem = "the word is not UTF-8; the file is damaged or in another encoding"
        raise _DamageError(position, problem) from None


def _collect(
    path: Path, records: Iterator[_Record], dim: int, promised: int | None, report: Report
) -> Embeddings:
    positions: dict[str, int] = {}
    repeated: list[str] = []
    matrix = bytearray()
    rows, position = 0, 1
    with np.errstate(over="ignore"):
        for rows, (position, raw_word, vector) in enumerate(records, 1):
            # GloVe ends with an <unk> row that its header does not count.
            if promised is not None and rows > promised + (raw_word == b"<unk>"):
                raise _DamageError(position, f"the header promises only {promised:,} words")
            word = _decode(position, raw_word)
            if word in positions:
                repeated.append(word)
            else:
                positions[word] = position
                matrix += vector
            if rows % 20_000 == 0:
                report(Progress("Reading vectors", rows, promised, "words"))
    if promised is not None and rows < promised:
        problem = f"the file ends here, after {rows:,} of the {promised:,} words in its header"
        raise _DamageError(position, problem)
    if not positions:
        raise W2VError(f"{path} holds no vectors.")
    words = list(positions)
    vectors = np.frombuffer(matrix, dtype="<f4").reshape(-1, dim)
    with np.errstate(invalid="ignore"):
        finite = np.isfinite(lengths(vectors))
    if not finite.all():
        word = words[int(finite.argmin())]
        raise _DamageError(positions[word], f'a value of "{word}" is not a finite float32')
    if repeated:
        report(
            Note(
                f'{path} repeats a word on {len(repeated):,} rows, first "{repeated[0]}". '
                "The first vector of each word is kept."
            )
        )
    return Embeddings(words, vectors)


VectorFormat = Literal["word2vec", "word2vec-binary", "glove"]

_SEPARATOR = re.compile(r"[\s\0]", re.ASCII)


def write_vector_file(
    model: Embeddings, path: str | os.PathLike[str], file_format: VectorFormat | None = None
) -> VectorFormat:
    """Write a file, compressed if its name says so, and return its format.

    Args:
        model: The vectors to write.
        path: The file. A last suffix .gz, .bz2 or .xz compresses it.
        file_format: By default word2vec-binary for a `.bin` file, and word2vec for any other.
    """
    path = Path(path)
    check_output_file(path)
    if file_format is None:
        name = Path(path.stem) if path.suffix.lower() in SUFFIXES else path
        file_format = "word2vec-binary" if name.suffix.lower() == ".bin" else "word2vec"
    with atomic_file(path) as file, compressing(file, path) as stream:
        for chunk in vector_file_chunks(model, file_format):
            stream.write(chunk)
    return file_format


def vector_file_chunks(model: Embeddings, file_format: VectorFormat) -> Iterator[bytes]:
    """The file's bytes, a row at a time."""
    if file_format not in get_args(VectorFormat):
        raise UsageError(f"The format is one of {', '.join(get_args(VectorFormat))}.")
    model.check_finite()
    for word in model.words:
        if not word or _SEPARATOR.search(word):
            raise W2VError(
                f"The word {word!r} cannot be written: this format ends a word at a space. "
                "w2v export-tsv can hold spaces."
            )
    if file_format != "glove":
        yield b"%d %d\n" % model.vectors.shape
    if file_format == "word2vec-binary":
        rows: Iterator[bytes] = (row.astype("<f4").tobytes() + b"\n" for row in model.vectors)
    else:
        rows = decimal_rows(model.vectors, b" ")
    for word, row in zip(model.words, rows, strict=True):
        yield word.encode() + b" " + row


def decimal_rows(vectors: Floats, separator: bytes) -> Iterator[bytes]:
    """Each vector as a line of text.

    Nine digits give any float32 back. The decimal point is always written, so that the row of a
    word such as `7` cannot be taken for a header.
    """
    template = separator.join([b"%#.9g"] * vectors.shape[1]) + b"\n"
    return (template % tuple(row.tolist()) for row in vectors)
