"""Reading other tools' vector files: word2vec text and binary, GloVe and fastText.

The content tells the format, since all of them get named .bin, .txt or .vec. Memory grows with
the rows that are really there, never with what a header promises.
"""

import codecs
import re
from collections.abc import Iterator
from io import BufferedReader, BytesIO
from itertools import chain, count
from pathlib import Path
from typing import IO, Literal, NamedTuple, cast

import numpy as np

from w2vcli.arrays import Floats, lengths
from w2vcli.errors import W2VError
from w2vcli.inputs.compression import open_binary
from w2vcli.model.formats.fasttext import SIGNATURE, read_fasttext
from w2vcli.model.parts import ModelParts
from w2vcli.model.subwords import Subwords
from w2vcli.progress import Note, Progress, Report, ignore

VectorFormat = Literal["word2vec", "word2vec-binary", "glove"]

MOST_DIMENSIONS = 1_000_000
LONGEST_LINE = 32 << 20
LONGEST_WORD = 1 << 16
CHUNK_BYTES = 1 << 20
_WORD2VEC_C_WORD_BYTES = 98
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1f]")
_NUMERALS = re.compile(rb"[ \t]-?\d+([.,]\d+)?(e-?\d+)?(\s|\Z)|\d[.,;|]\d")
_PRINTABLE_BY_CHANCE = 256  # bytes
_OTHER_FORMATS = {
    rb"\x80": "a Python pickle, which is unsafe to open. If it is a gensim model, "
    "save it with save_word2vec_format",
    rb"\x93NUMPY": "a NumPy array, which has no words. Give the model's folder",
    rb"\xff\xfe|\xfe\xff|(?s:.\x00){4}|(?s:\x00.){4}": "UTF-16. Save it as UTF-8",
}

# The number of the line or row, the word, and the vector as little-endian float32.
_Row = tuple[int, bytes, bytes]


class _DamageError(Exception):
    def __init__(self, position: int, problem: str) -> None:
        super().__init__(problem)
        self.position = position


class _Layout(NamedTuple):
    """What the first bytes of a file say about it, and its rows, which are read on demand."""

    kind: VectorFormat | Literal["fasttext"]
    promised: int | None
    rows: Iterator[_Row]
    counts: list[int] | None = None
    subwords: Subwords | None = None


def read_vector_file(path: Path, report: Report = ignore) -> ModelParts:
    """Read a whole file. Of a word that is listed twice, the first vector is kept."""
    # Values that are not finite are refused once all are read.
    with open_binary(path) as stream, np.errstate(over="ignore", invalid="ignore"):
        if SIGNATURE.match((file := cast(BufferedReader, stream)).peek()):
            words, counts, vectors, subwords = read_fasttext(path, file)
            rows = zip(count(1), words, map(np.ndarray.tobytes, vectors))
            layout = _Layout("fasttext", len(words), rows, counts, subwords)
        else:
            layout = _layout(path, _head(file), file)
        place = f"{path}, {'line' if layout.kind in ('word2vec', 'glove') else 'row'}"
        try:
            model = _collect(path, place, layout, report)
        except _DamageError as error:
            raise W2VError(f"{place} {error.position}: {error}.") from None
    if layout.kind == "glove" and all("." in w and _is_number(w.encode()) for w in model.words):
        raise W2VError(f"{path} has numbers but no words. Give the model that it came from.")
    return model


def _head(stream: IO[bytes]) -> bytes:
    return stream.read(CHUNK_BYTES) + stream.readline(LONGEST_LINE)


def _layout(path: Path, head: bytes, stream: IO[bytes]) -> _Layout:
    for signature, what in _OTHER_FORMATS.items():
        if re.match(signature, head):
            raise W2VError(f"{path} is {what}.")
    if b"\r" in head.strip() and b"\n" not in head:
        raise W2VError(f"{path} has CR alone at the ends of its lines. Save it with LF.")
    head = head.removeprefix(codecs.BOM_UTF8)
    header = re.match(rb"\s*(\d{1,30})[ \t]+(\d{1,30})[ \t\r]*(?:\n|\Z)", head)
    if not header:
        return _Layout("glove", None, _text_rows(head, stream, _glove_dim(path, head), 1))
    promised, dim, body = int(header[1]), int(header[2]), head[header.end() :]
    if not 1 <= dim <= MOST_DIMENSIONS:
        raise W2VError(
            f"{path}, line 1: the header gives {dim:,} dimensions; "
            f"w2v reads 1 to {MOST_DIMENSIONS:,}."
        )
    if _is_binary(body, dim):
        return _Layout("word2vec-binary", promised, _binary_rows(body, stream, dim))
    first_line = 1 + header[0].count(b"\n")
    return _Layout("word2vec", promised, _text_rows(body, stream, dim, first_line))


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
        if problem := _comma_problem(fields):
            raise W2VError(f"{path}, line 1: {problem}.")
        raise W2VError(
            f"{path} is not a model or a vector file: line 1 is not a word2vec header, nor a word "
            "and its numbers. If it is a corpus, run w2v train on it first."
        )
    return len(fields) - 1


def _comma_problem(fields: list[bytes]) -> str | None:
    """What to say of a row whose last numbers have commas or semicolons between or in them."""
    if fields and re.search(rb"\d[,;] ?-?\d[-+.\de]*[]\"]?\Z", b" ".join(fields[-2:])[-100:]):
        return (
            "the numbers have commas or semicolons. "
            "A vector file has spaces between its numbers, and points for decimals"
        )
    return None


def _is_binary(body: bytes, dim: int) -> bool:
    """Whether rows are packed floats. Text whose first row is damaged is still told as text."""
    for line in body.lstrip().split(b"\n", 3)[:3]:
        fields = _first_fields(line)
        if len(fields) > dim > 1 and all(map(_is_number, fields[-dim:])):
            return False
    try:
        codecs.getincrementaldecoder("utf-8")().decode(body)
    except UnicodeDecodeError:
        return True
    if _CONTROL.search(body):
        return True
    # The few floats of a tiny file can be printable by chance, but hardly spell a number.
    return len(body) < _PRINTABLE_BY_CHANCE and not _NUMERALS.search(body)


def _text_rows(head: bytes, stream: IO[bytes], dim: int, first: int) -> Iterator[_Row]:
    lines = chain(BytesIO(head), iter(lambda: stream.readline(LONGEST_LINE), b""))
    for number, line in enumerate(lines, first):
        if len(line) >= LONGEST_LINE:
            raise _DamageError(number, f"the line is longer than {LONGEST_LINE >> 20} MB")
        # Bytes split at ASCII spaces only, so a word keeps its no-break or ideographic spaces.
        fields = line.split()
        if not fields:
            continue
        word, values = fields[:-dim], fields[-dim:]
        # Some published files have a row whose word is empty, so that it starts with a space.
        is_short = len(values) < dim or not (word or line[:1].isspace())
        # A word may hold spaces, but a number at its end is one value too many.
        if is_short or (len(word) > 1 and _is_number(word[-1])):
            problem = f"expected a word and {dim} numbers, but found {len(fields)} fields"
            raise _DamageError(number, _comma_problem(fields) or problem)
        try:
            vector = np.array(values, dtype="<f4")
        except ValueError:
            bad = next((value for value in values if not _is_number(value)), values[0])
            shown = bad[:40].decode(errors="replace")
            raise _DamageError(
                number, _comma_problem(fields) or f'"{shown}" is not a number'
            ) from None
        yield number, b" ".join(word), vector.tobytes()


def _binary_rows(buffer: bytes, stream: IO[bytes], dim: int) -> Iterator[_Row]:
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


def _collect(path: Path, place: str, layout: _Layout, report: Report) -> ModelParts:
    """Gather the rows, but for those with no usable word. `place` names a row in messages."""
    positions: dict[str, int] = {}
    matrix, promised, unreadable, repeated = bytearray(), layout.promised, [], []
    rows, position = 0, 1
    for rows, (position, raw, vector) in enumerate(layout.rows, 1):
        # GloVe ends with an <unk> row that its header does not count.
        if promised is not None and rows > promised + (raw == b"<unk>"):
            raise _DamageError(position, f"the header promises only {promised:,} words")
        if not (word := _decoded(position, raw)):
            unreadable.append(position)
        elif positions.setdefault(word, position) != position:
            repeated.append(word)
        else:
            matrix += vector
        if rows % 20_000 == 0:
            report(Progress("Reading vectors", rows, promised, "words"))
    if promised is not None and rows < promised:
        problem = f"the file ends here, after {rows:,} of the {promised:,} words in its header"
        raise _DamageError(position, problem)

    words, lost = list(positions), len(unreadable)
    # A few such rows are junk from a corpus. Many mean that the file is being misread, which
    # a fastText model cannot be, as its sizes have been checked.
    is_many = lost >= len(words) or lost > max(10, len(words) // 100)
    if lost and is_many and layout.kind != "fasttext":
        raise _DamageError(
            unreadable[0],
            f"the word is not UTF-8 or is empty, as on {lost:,} of "
            f"{lost + len(words):,} rows; the file is damaged or in another encoding",
        )
    if not words:
        raise W2VError(f"{path} holds no vectors.")
    vectors = np.frombuffer(matrix, "<f4").reshape(len(words), -1)
    if not (finite := np.isfinite(lengths(vectors))).all():
        word = words[int(finite.argmin())]
        raise _DamageError(positions[word], f'a value of "{word}" is not a finite float32')
    if lost:
        others = f", as are {lost - 1:,} more such rows" if lost > 1 else ""
        problem = f"the word is empty or not UTF-8, and is passed over{others}"
        report(Note(f"{place} {unreadable[0]}: {problem}."))
    if repeated:
        problem = f'repeats a word on {len(repeated):,} rows, first "{repeated[0]}"'
        report(Note(f"{path} {problem}. The first vector of each word is kept."))
    counts = np.array([layout.counts[n - 1] for n in positions.values()]) if layout.counts else None
    return ModelParts(words, vectors, counts, {"format": layout.kind}, subwords=layout.subwords)


def _decoded(position: int, raw: bytes) -> str:
    """A row's word, which is empty if it is not UTF-8."""
    if b"\n" in raw or b"\t" in raw or b"\0" in raw:
        raise _DamageError(position, "no word starts here; the file or its header is damaged")
    try:
        # word2vec.c cuts a long word at a fixed size, even in the middle of a character.
        return raw.decode(errors="replace" if len(raw) == _WORD2VEC_C_WORD_BYTES else "strict")
    except UnicodeDecodeError:
        return ""


def decimal_rows(vectors: Floats, separator: bytes) -> Iterator[bytes]:
    """Each vector as a line of text.

    Nine digits give any float32 back. The decimal point is always written, so that the row of a
    word such as `7` cannot be taken for a header.
    """
    template = separator.join([b"%#.9g"] * vectors.shape[1]) + b"\n"
    return (template % tuple(row.tolist()) for row in vectors)
