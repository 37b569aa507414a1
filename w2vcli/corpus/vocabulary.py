"""The vocabulary: counting words, in memory that follows the number of distinct ones."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2vcli.kernels.counting import PADDING, WordTable, encode
from w2vcli.kernels.windows import Ids

Counts = NDArray[np.int64]
_BUFFER_BYTES = 1 << 18
_SEPARATOR = re.compile(rb"[ \n]")


@dataclass(frozen=True)
class Vocabulary:
    """Words by falling count, ties by code point. A word's id is its place."""

    words: list[str]
    counts: Counts
    # Only the user's own pairs can have a word in one column and not in the other.
    column_counts: Counts | None = None

    def __len__(self) -> int:
        return len(self.words)

    def verify(self) -> None:
        """Raise ValueError unless each of two or more words has a count, and the counts fall."""
        counts, columns, words = self.counts, self.column_counts, len(self.words)
        is_complete = counts.dtype == np.int64 and counts.shape == (words,) and words >= 2
        if not is_complete or counts[-1] < 1 or (np.diff(counts) > 0).any():
            raise ValueError("its words and counts do not agree")
        if columns is not None and (columns.shape != (2, words) or columns.min() < 0):
            raise ValueError("its counts of pairs do not fit its words")

    def of_words(self, ids: NDArray[np.intp]) -> "Vocabulary":
        return Vocabulary([self.words[word] for word in ids.tolist()], self.counts[ids])


class Tally(NamedTuple):
    """What a counter has found: its words by id, each with a space after it, and their counts."""

    text: bytes
    counts: Counts


class WordCounter:
    """Turns blocks of tokens into ids."""

    def __init__(self) -> None:
        self._words = 0
        self._table = _empty_table(words=1 << 14, text_bytes=_BUFFER_BYTES)
        self._reserve(_BUFFER_BYTES)

    @property
    def counts(self) -> NDArray[np.int64]:
        return self._table.counts[: self._words]

    def words(self, ids: NDArray[np.intp]) -> list[str]:
        """The spellings of these ids."""
        text, starts = self._table.text.data, self._table.starts
        spans = zip(starts[ids].tolist(), starts[ids + 1].tolist(), strict=True)
        return [str(text[start : end - 1], "utf-8") for start, end in spans]

    def beginning_with(self, first_bytes: Sequence[int]) -> NDArray[np.intp]:
        """The ids of the words whose UTF-8 begins with one of these bytes."""
        firsts = self._table.text[self._table.starts[: self._words]]
        return np.flatnonzero(np.isin(firsts, first_bytes))

    def tally(self) -> Tally:
        return Tally(self._table.text[: self._table.starts[self._words]].tobytes(), self.counts)

    def absorb(self, tally: Tally) -> Ids:
        """Add another counter's tally to this one, and return the id here of each of its words."""
        ids = self.add(tally.text)
        np.add.at(self.counts, ids, tally.counts - 1)
        return ids

    def add(self, block: bytes) -> Ids:
        """Count a block that ends with a separator, and return its ids."""
        return np.concatenate([np.zeros(0, np.int32), *(ids.copy() for ids in self._add(block))])

    def _add(self, block: bytes) -> Iterator[Ids]:
        """Each array is valid until the next."""
        start = 0
        while start < len(block):
            # Short stretches keep the working arrays in the processor's cache.
            stop = _separator_after(block, start + _BUFFER_BYTES // 2)
            if stop - start + PADDING > len(self._bytes):
                self._reserve(stop - start + PADDING)
            self._bytes[: stop - start] = np.frombuffer(block, np.uint8, stop - start, start)
            written, self._words, used = encode(
                self._bytes, stop - start, self._table, self._words, *self._work
            )
            yield self._work[2][:written]
            start += used
            if start < stop:
                self._grow()

    def _reserve(self, size: int) -> None:
        self._bytes = np.zeros(size, np.uint8)
        self._work = np.empty(size, np.int32), np.empty(size, np.uint64), np.empty(size, np.int32)

    def _grow(self) -> None:
        """Move to a larger table by reading the old one's words again, in their order."""
        (text, counts), old = self.tally(), self._table
        capacity = len(old.counts) * (2 if self._words + 1 == len(old.counts) else 1)
        text_bytes = 2 * len(text) + 2 * len(self._bytes)
        self._table, self._words = _empty_table(capacity, text_bytes), 0
        del old
        for _ in self._add(text):
            pass
        self.counts[:] = counts


def _empty_table(words: int, text_bytes: int) -> WordTable:
    return WordTable(
        slots=np.zeros((2 * words, 2), np.uint64),
        text=np.zeros(text_bytes, np.uint8),
        starts=np.zeros(words + 1, np.int64),
        counts=np.zeros(words, np.int64),
    )


def _separator_after(block: bytes, position: int) -> int:
    found = _SEPARATOR.search(block, position)
    return found.end() if found else len(block)
