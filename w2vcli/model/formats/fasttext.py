"""Reading fastText's own `.bin` models, whose subwords give vectors to unseen words.

The file holds the settings, the dictionary, the input matrix and the output matrix, in that
order. The input matrix has a row for each word, and then one for each bucket of hashed n-grams.
"""

import io
import re
import struct
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO, Any

import numpy as np

from w2vcli.arrays import Floats
from w2vcli.errors import W2VError
from w2vcli.model.subwords import Subwords, add_by_owner, fasttext_buckets

MAGIC = struct.pack("<i", 793712314)
# Before it had a magic number, the file opened with its settings, which are small integers.
SIGNATURE = re.compile(re.escape(MAGIC) + rb"|(..\x00\x00){8}", re.S)

_NEWEST_VERSION = 12
_SUPERVISED = 3
_END_OF_SENTENCE = b"</s>"  # This marker alone has no n-grams.
_LONGEST_WORD = 1 << 16
_LONGEST_NGRAM = 100
_CHUNK_BYTES = 1 << 20
_TILE_WORDS = 1024


def read_fasttext(
    path: Path, stream: io.BufferedReader
) -> tuple[list[bytes], list[int], Iterator[Floats], Subwords | None]:
    """The words, their counts, their vectors, which are made on demand, and the subwords."""
    file = _Reader(path, stream)
    version = file.unpack("2i")[1] if stream.peek().startswith(MAGIC) else 0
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
        return words, counts, iter(matrix[:size]), None
    subwords = Subwords(f"fasttext-{max(shortest, 1)}-{longest}", [], matrix[size:])
    return words, counts, _word_vectors(words, matrix, shortest, longest), subwords


def _word_vectors(
    words: list[bytes], matrix: Floats, shortest: int, longest: int
) -> Iterator[Floats]:
    """A word's vector is the mean of its own row and those of its n-grams."""
    ngrams = matrix[len(words) :]
    for start in range(0, len(words), _TILE_WORDS):
        tile = words[start : start + _TILE_WORDS]
        owners, buckets = fasttext_buckets(tile, shortest, longest, len(ngrams))
        is_word = np.array([word != _END_OF_SENTENCE for word in tile])[owners]
        sums = np.array(matrix[start : start + len(tile)])
        add_by_owner(sums, owners[is_word], ngrams, buckets[is_word])
        sums /= 1 + np.bincount(owners[is_word], minlength=len(tile))[:, None]
        yield from sums


class _Reader:
    """Little-endian fields. Memory grows with the bytes that are there, not with those promised."""

    def __init__(self, path: Path, stream: IO[bytes]) -> None:
        self._path, self._stream = path, stream

    def damaged(self, problem: str) -> W2VError:
        return W2VError(f"{self._path} looks like a fastText model, but {problem}.")

    def unpack(self, layout: str) -> tuple[Any, ...]:
        return struct.unpack(f"<{layout}", self._read(struct.calcsize(f"<{layout}")))

    def word(self) -> bytes:
        word = b"".join(islice(iter(partial(self._stream.read, 1), b"\0"), _LONGEST_WORD))
        if len(word) == _LONGEST_WORD:
            raise self.damaged("its dictionary is damaged or cut short")
        return word

    def matrix(self, rows: int, dim: int) -> Floats:
        """An uncompressed file is mapped, as the published models are of several gigabytes."""
        size = 4 * rows * dim
        if isinstance(getattr(self._stream, "raw", None), io.FileIO) and self._path.is_file():
            if self._stream.tell() + size > self._path.stat().st_size:
                raise self.damaged("it was cut short")
            return np.asarray(np.memmap(self._path, "<f4", "r", self._stream.tell(), (rows, dim)))
        return np.frombuffer(self._read(size), "<f4").reshape(rows, dim)

    def _read(self, size: int) -> bytearray:
        data = bytearray()
        while len(data) < size:
            if not (more := self._stream.read(min(size - len(data), _CHUNK_BYTES))):
                raise self.damaged("it was cut short")
            data += more
        return data
