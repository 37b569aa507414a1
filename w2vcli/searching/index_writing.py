"""Writing an index in one pass over the records, in memory that does not follow their size."""

import hashlib
import itertools
import json
import zlib
from array import array
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from tempfile import SpooledTemporaryFile
from typing import IO, Any

import numpy as np

from w2vcli.arrays import Floats, lengths, unit
from w2vcli.errors import W2VError
from w2vcli.files.atomic import writing_temporary_files
from w2vcli.model.embeddings import Embeddings
from w2vcli.model.pooling import Pooler
from w2vcli.searching.folding import as_typed, fold, words_of
from w2vcli.searching.index_file import (
    IN_OPENING,
    MOST_COUNT,
    MOST_TEXTS,
    SIGNATURE,
    TEXT_SHIFT,
    VECTOR_SCALE,
)
from w2vcli.searching.terms import KEY_BITS, Keys, Terms, ngram_terms, word_terms
from w2vcli.tokenizing.feed import STRINGS
from w2vcli.tokenizing.records import CutRecords

_POSTING_BITS = 64 - KEY_BITS
# Postings wait on disk in 64 ranges of keys, so that only one range at a time is in memory.
_RANGE_STARTS = np.arange(64, dtype=np.uint64) << 58
_OPENING_SHARE, _OPENING_BYTES = 8, 36
"""A text tends to name its subject in its first eighth, or in so many bytes if that is less."""
_HUB_SAMPLE, _HUB_NEAREST = 256, 3
_VECTORS_AT_ONCE = 4096
_SORTING_THREADS = 2  # So many keep up with the one thread that pools the vectors.


class IndexWriter:
    """Takes records through `add`. Distinct texts go straight to the file, and the rest waits."""

    def __init__(self, file: IO[bytes], model: Embeddings, drop: Callable[[str], str]) -> None:
        self._file, self._model, self._drop = file, model, drop
        self._pooler = Pooler(model.word_space, "weighted")
        self._numbers: dict[bytes, int] = {}  # Each distinct text's number, by its digest.
        self._file_starts: dict[str | None, int] = {}
        self._record_texts, self._lengths = array("I"), array("I")
        self._text_edges, self._cell_edges = array("q", [file.write(SIGNATURE)]), array("q", [0])
        self._waiting = ExitStack()
        self._vectors, self._cells, *self._ranges = (
            self._waiting.enter_context(SpooledTemporaryFile(1 << 16))  # noqa: SIM115
            for _ in range(2 + len(_RANGE_STARTS))
        )
        self._helper = self._waiting.enter_context(ThreadPoolExecutor(_SORTING_THREADS))
        self._sorting: deque[Future[Keys]] = deque()
        self._places: dict[str, tuple[str, int, int]] = {}

    def close(self) -> None:
        with suppress(OSError):  # What waited there is of no more use, even if the disk is full.
            self._waiting.close()

    def add(self, group: CutRecords) -> None:
        name = None if group.source is STRINGS else group.source.name
        self._file_starts.setdefault(name, len(self._record_texts))
        first, texts, lines = len(self._lengths), [], []
        for text, line in zip(map(self._drop, group.records), group.lines, strict=True):
            stored = text.encode(errors="surrogatepass")
            number = self._numbers.setdefault(hashlib.sha256(stored).digest(), len(self._numbers))
            self._record_texts.append(number)
            if number == len(self._lengths):
                self._text_edges.append(self._text_edges[-1] + self._file.write(stored))
                self._lengths.append(len(stored))
                texts.append(text)
                lines.append(line)
        if len(self._lengths) > MOST_TEXTS:
            raise W2VError(f"A search takes at most {MOST_TEXTS:,} different texts. Name fewer.")
        with writing_temporary_files():
            for cells in filter(None, group.cells):
                shown = json.dumps(list(map(self._drop, cells)), ensure_ascii=False)
                size = self._cells.write(shown.encode(errors="surrogatepass"))
                self._cell_edges.append(self._cell_edges[-1] + size)
            if texts:
                self._add_texts(texts, lines, first)

    def _add_texts(self, texts: list[str], lines: list[bytes], first: int) -> None:
        # numpy releases the GIL, so the terms are sorted while the vectors are pooled.
        self._sorting.append(self._helper.submit(_postings, texts, lines, first))
        for vectors in self._pooler.blocks(lines):
            largest = np.maximum(abs(vectors).max(axis=1, keepdims=True), 1e-9)
            self._vectors.write(np.rint(vectors * (VECTOR_SCALE / largest)).astype(np.int8).data)
        self._put_postings_aside(leaving=_SORTING_THREADS)

    def _put_postings_aside(self, leaving: int) -> None:
        while len(self._sorting) > leaving:
            postings = self._sorting.popleft().result()
            parts = np.split(postings, postings.searchsorted(_RANGE_STARTS[1:]))
            for waiting, part in zip(self._ranges, parts, strict=True):
                waiting.write(part.data)

    def finish(self, **header: object) -> None:
        """Write the arrays, and then a header with these further facts and its checksum."""
        with writing_temporary_files():
            self._put_postings_aside(leaving=0)
        keys, sizes = [], []

        def sorted_postings(waiting: IO[bytes]) -> Keys:
            postings = np.sort(np.frombuffer(b"".join(_read_back(waiting, 1 << 24)), np.uint64))
            in_range = postings >> _POSTING_BITS
            starts = np.flatnonzero(np.diff(in_range, prepend=~in_range[:1]))
            keys.append(in_range[starts])
            sizes.append(np.diff(starts, append=len(postings)))
            return postings & np.uint64((1 << _POSTING_BITS) - 1)

        self._store("postings", "<u4", map(sorted_postings, self._ranges))
        self._store("keys", "<u8", keys)
        self._store("key_edges", "<i8", [[0], np.concatenate(sizes).cumsum()])
        self._store("text_edges", "<i8", [self._text_edges])
        self._store("lengths", "<u4", [self._lengths])
        self._store("record_texts", "<u4", [self._record_texts])
        self._store("file_edges", "<i8", [[*self._file_starts.values(), len(self._record_texts)]])
        self._store("word_rows", "<u4", [np.flatnonzero(self._pooler.has_word)])
        self._store("cells", "u1", map(memoryview, _read_back(self._cells, 1 << 20)))
        self._store("cell_edges", "<i8", [self._cell_edges])
        self._store("vectors", "i1", self._stored_vectors())
        scales = (
            1 / np.maximum(lengths(part.astype(np.float32)), 1) for part in self._stored_vectors()
        )
        self._store("vector_scales", "<f4", scales)
        self._store("hubness", "<f4", self._hubness())
        facts = json.dumps(
            {**header, "files": [*self._file_starts], "arrays": self._places}
        ).encode()
        self._file.write(b"\n%b\n%08x" % (facts, zlib.crc32(facts)))
        self._file.flush()

    def _store(self, name: str, kind: str, parts: Iterable[Any]) -> None:
        self._file.write(bytes(-self._file.tell() % 8))
        size = sum(self._file.write(np.asarray(part, kind).tobytes()) for part in parts)
        self._places[name] = kind, size // np.dtype(kind).itemsize, self._file.tell() - size

    def _stored_vectors(self) -> Iterator[np.ndarray]:
        for part in _read_back(self._vectors, _VECTORS_AT_ONCE * self._model.dim):
            yield np.frombuffer(part, np.int8).reshape(-1, self._model.dim)

    def _hubness(self) -> Iterator[Floats]:
        """Each text's mean cosine with its nearest few among a sample of the others.

        A vague text lies near everything, and so would be near every query too.
        """
        count = len(self._lengths)
        if count < _HUB_SAMPLE:
            yield np.zeros(count, np.float32)
            return
        chosen, rows = np.linspace(0, count - 1, _HUB_SAMPLE).astype(np.intp), []
        for start, part in zip(itertools.count(0, _VECTORS_AT_ONCE), self._stored_vectors()):
            rows.append(part[chosen[(chosen >= start) & (chosen < start + len(part))] - start])
        sample = unit(np.concatenate(rows, dtype=np.float32)).astype(np.float32)
        for start, part in zip(itertools.count(0, _VECTORS_AT_ONCE), self._stored_vectors()):
            cosines = unit(part.astype(np.float32)).astype(np.float32) @ sample.T
            own = np.flatnonzero((chosen >= start) & (chosen < start + len(part)))
            cosines[chosen[own] - start, own] = 0
            yield np.partition(cosines, -_HUB_NEAREST)[:, -_HUB_NEAREST:].mean(axis=1)


def _read_back(waiting: IO[bytes], size: int) -> Iterator[bytes]:
    with writing_temporary_files():
        waiting.seek(0)
    return iter(lambda: waiting.read(size), b"")


def _postings(texts: list[str], lines: list[bytes], first: int) -> Keys:
    """The sorted postings, each below its key, of some texts whose numbers begin at `first`."""
    folded = fold(as_typed("\n".join(text.replace("\n", " ") for text in texts)))
    tokens = fold(b"\n".join(lines).decode())
    letters = folded.replace(" ", "")
    openings = "\n".join(map(_opening, letters.split("\n")))

    def keyed(terms: Terms) -> Keys:
        numbers = (first + terms.lines).astype(np.uint64)
        return np.asarray(terms.keys << _POSTING_BITS | numbers << TEXT_SHIFT, np.uint64)

    found = [ngram_terms(letters), *map(word_terms, words_of(folded, tokens))]
    postings, counts = np.unique(np.concatenate(list(map(keyed, found))), return_counts=True)
    opening = postings.searchsorted(keyed(ngram_terms(openings, is_query=True)))
    postings |= counts.clip(max=MOST_COUNT).astype(np.uint64)
    postings[opening] |= np.uint64(IN_OPENING)
    return postings


def _opening(letters: str) -> str:
    start = letters[: len(letters) // _OPENING_SHARE][:_OPENING_BYTES]
    return start.encode()[:_OPENING_BYTES].decode(errors="ignore")
