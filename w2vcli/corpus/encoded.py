"""The encoded corpus: a file of int32 word ids, with BREAK after each sentence.

The file is never mapped, so memory does not follow its length.
"""

import hashlib
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from w2vcli.corpus.vocabulary import Vocabulary
from w2vcli.corpus.window_options import WindowOptions
from w2vcli.errors import W2VError
from w2vcli.kernels.counting import note_places
from w2vcli.kernels.windows import BREAK, DROPPED, Ids

_BLOCK_IDS = 1 << 18


@dataclass(frozen=True)
class PairLayout:
    """The window options that a file of pairs was formed with, and the most words in an example."""

    options: WindowOptions
    longest_example: int


@dataclass(frozen=True)
class EncodedCorpus:
    """`length` ids on disk. With `pairs`, each sentence is one example: a word and its contexts."""

    path: Path
    length: int
    vocabulary: Vocabulary
    tokens: int
    sentences: int
    distinct_words: int
    pairs: PairLayout | None = None
    orders_tree_by_place: bool = True
    """False only in a checkpoint whose Huffman tree was built without `middle_places`."""

    def figures(self) -> dict[str, int]:
        """The size of the text, before rare words were left out."""
        return {name: getattr(self, name) for name in ("tokens", "sentences", "distinct_words")}

    def read(self, start: int, stop: int) -> Ids:
        """A fresh array of the ids from `start` up to `stop`."""
        return self.read_spans([(start, stop)])

    def read_spans(self, spans: Sequence[tuple[int, int]]) -> Ids:
        """A fresh array of the ids of each start and stop, one span after another."""
        ids, filled = np.empty(sum(stop - start for start, stop in spans), np.int32), 0
        with self.path.open("rb", buffering=0) as file:
            for start, stop in spans:
                file.seek(4 * start)
                if file.readinto(ids.data[filled : filled + stop - start]) != 4 * (stop - start):
                    raise W2VError(f"{self.path} was cut short while in use.")
                filled += stop - start
        return ids

    def blocks(self) -> Iterator[Ids]:
        """All the ids, a bounded number at a time."""
        return (ids for _, ids in self.pieces(range(self.length)))

    def pieces(self, span: range) -> Iterator[tuple[int, Ids]]:
        """The ids of a span, a bounded number at a time, each with the place of its first."""
        for start in span[::_BLOCK_IDS]:
            yield start, self.read(start, min(start + _BLOCK_IDS, span.stop))

    def moved_to(self, path: Path) -> Self:
        return replace(self, path=self.path.replace(path))

    def middle_places(self) -> NDArray[np.int64]:
        """Where each word's middle occurrence is."""
        remaining = self.vocabulary.counts // 2 + 1
        places = np.zeros_like(remaining)
        for number, ids in enumerate(self.blocks() if self.orders_tree_by_place else ()):
            note_places(ids, number * _BLOCK_IDS, remaining, places)
        return places

    def verify(self, checksum: int) -> None:
        """Raise ValueError unless the file is as it was stored, and is safe to give to a kernel."""
        words, longest = len(self.vocabulary), self.pairs.longest_example if self.pairs else 2
        if not all(
            type(n) is int and n > 0 for n in (self.length, longest, *self.figures().values())
        ):
            raise ValueError("its figures are not counts")
        self.vocabulary.verify()
        if self.path.stat().st_size != 4 * self.length:
            raise ValueError("its corpus has another length")
        if self.checksum() != checksum:
            raise ValueError("its corpus has changed")
        seen, unfinished = np.zeros(words, np.int64), 0
        for ids in self.blocks():
            if ids.min() < (DROPPED if self.pairs else BREAK) or ids.max() >= words:
                raise ValueError("its corpus has words that its vocabulary lacks")
            if not self.pairs:
                np.add.at(seen, ids[ids >= 0], 1)
                continue
            # The first example may have begun in the block before, and the last may go on.
            breaks = np.flatnonzero(ids == BREAK)
            lengths = np.diff(breaks, prepend=-1 - unfinished, append=len(ids)) - 1
            unfinished = int(lengths[-1])
            if lengths.max() > longest:
                raise ValueError("its examples are longer than it says")
        if not self.pairs and (seen != self.vocabulary.counts).any():
            raise ValueError("its vocabulary is that of another corpus")

    def digest(self) -> str:
        """The SHA-256 of the words and their ids."""
        digest = hashlib.sha256("\n".join(self.vocabulary.words).encode())
        with self.path.open("rb") as file:
            return hashlib.file_digest(file, lambda: digest).hexdigest()

    def checksum(self) -> int:
        value = 0
        for ids in self.blocks():
            value = zlib.crc32(ids.data, value)
        return value
