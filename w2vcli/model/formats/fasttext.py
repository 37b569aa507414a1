"""Reading fastText's own `.bin` models, whose subwords give vectors to unseen words.

The file holds the settings, the dictionary, the input matrix and the output matrix, in that
order. The input matrix has a row for each word, and then one for each bucket of hashed n-grams.
"""

import io
import re
import struct
from pathlib import Path
from typing import IO, Any

import numpy as np

from w2vcli.errors import W2VError
from w2vcli.model.neighbors import Floats
from w2vcli.model.subwords import Subwords, fasttext_buckets, fasttext_scheme
from w2vcli.progress import Progress, Report

MAGIC = struct.pack("<i", 793712314)
# Before it had a magic number, the file opened with its settings, which are small integers.
SIGNATURE = re.compile(re.escape(MAGIC) + rb"|(..\x00\x00){8}", re.S)

_NEWEST_VERSION = 12
_SUPERVISED = 3
_END_OF_SENTENCE = b"</s>"
_LONGEST_WORD = 1 << 16
_LONGEST_NGRAM = 100
_CHUNK_BYTES = 1 << 20
_TILE_WORDS = 1024


def read_fasttext(
    path: Path, head: bytes, stream: IO[bytes], report: Report
) -> tuple[list[bytes], list[int], Floats, Subwords | None]:
    """The words, counts, vectors and subwords of a model whose first bytes, `head`, were read."""
    file = _Reader(path, head, stream)
    version = file.unpack("2i")[1] if head.startswith(MAGIC) else 0
    if version > _NEWEST_VERSION:
        raise W2VError(f"{path} is a fastText model of version {version}. Give its .vec file.")
    dim, *_, kind, buckets, shortest, longest, _, _ = file.unpack("12id")
    if version == 11 and kind == _SUPERVISED:
        longest = 0  # As in fastText, whose classifiers of that version had no n-grams.
    entries, size, _, _ = file.unpack("3iq")
    pruned = file.unpack("q")[0] if version else -1
    if min(dim, size) < 1 or entries < size or not 0 <= longest <= _LONGEST_NGRAM or buckets < 0:
        raise file.damaged("its settings are impossible")
    # A classifier's labels follow its words, and have no input rows.
    dictionary = [(file.word(), file.unpack("qb")[0]) for _ in range(entries)][:size]
    if pruned >= 0 or (version and file.unpack("?")[0]):
        raise W2VError(f"{path} is a quantized fastText model. Give the full .bin or .vec file.")
    rows, columns = file.unpack("2q")
    if columns != dim or rows != size + buckets:
        raise file.damaged("its matrix does not fit its settings")
    matrix = file.matrix(rows, dim)

    words, counts = [word for word, _ in dictionary], [count for _, count in dictionary]
    if not buckets or not longest or longest < shortest:
        return words, counts, np.array(matrix[:size]), None
    vectors = _word_vectors(words, matrix, shortest, longest, report)
    return words, counts, vectors, Subwords(fasttext_scheme(shortest, longest), [], matrix[size:])


def _word_vectors(
    words: list[bytes], matrix: Floats, shortest: int, longest: int, report: Report
) -> Floats:
    """A word's vector is the mean of its own row and those of its n-grams."""
    vectors, ngrams = np.array(matrix[: len(words)]), matrix[len(words) :]
    for start in range(0, len(words), _TILE_WORDS):
        tile = slice(start, start + _TILE_WORDS)
        owners, buckets = fasttext_buckets(words[tile], shortest, longest, len(ngrams))
        have, firsts, sizes = np.unique(owners, return_index=True, return_counts=True)
        with np.errstate(over="ignore", invalid="ignore"):  # The caller refuses what is not finite.
            vectors[start + have] += np.add.reduceat(ngrams[buckets], firsts)
            vectors[start + have] /= (sizes + 1)[:, None]
        report(Progress("Reading vectors", start, len(words), "words"))
    if _END_OF_SENTENCE in words:
        row = words.index(_END_OF_SENTENCE)
        vectors[row] = matrix[row]  # This marker alone has no n-grams.
    return vectors


class _Reader:
    """Little-endian fields. Memory grows with the bytes that are there, not with those promised."""

    def __init__(self, path: Path, head: bytes, stream: IO[bytes]) -> None:
        self._path = path
        self._stream = stream
        self._buffer = bytearray(head)

    def damaged(self, problem: str) -> W2VError:
        return W2VError(f"{self._path} looks like a fastText model, but {problem}.")

    def unpack(self, layout: str) -> tuple[Any, ...]:
        size = struct.calcsize(f"<{layout}")
        self._fill(size)
        fields = struct.unpack_from(f"<{layout}", self._buffer)
        del self._buffer[:size]
        return fields

    def word(self) -> bytes:
        while (end := self._buffer.find(0)) < 0 and len(self._buffer) <= _LONGEST_WORD:
            self._fill(len(self._buffer) + 1)
        if not 0 <= end <= _LONGEST_WORD:
            raise self.damaged("its dictionary is damaged")
        word: bytes = self.unpack(f"{end}sx")[0]
        return word

    def matrix(self, rows: int, dim: int) -> Floats:
        """An uncompressed file is mapped, as the published models are of several gigabytes."""
        size = 4 * rows * dim
        if isinstance(getattr(self._stream, "raw", None), io.FileIO) and self._path.is_file():
            start = self._stream.tell() - len(self._buffer)
            if start + size > self._path.stat().st_size:
                raise self.damaged("it was cut short")
            return np.asarray(np.memmap(self._path, "<f4", "r", start, (rows, dim)))
        self._fill(size)
        return np.frombuffer(self._buffer, "<f4", rows * dim).reshape(rows, dim)

    def _fill(self, size: int) -> None:
        while len(self._buffer) < size:
            if not (more := self._stream.read(_CHUNK_BYTES)):
                raise self.damaged("it was cut short")
            self._buffer += more
