"""The encoded corpus: a file of int32 word ids, with BREAK after each sentence.

A first pass counts the words and numbers them as they appear. A second keeps the vocabulary and
renumbers by frequency. The file is never mapped, so memory does not follow its length.
"""

import hashlib
import zlib
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import BinaryIO, Self

import numpy as np
from numpy.typing import NDArray

from w2vcli.corpus.vocabulary import Counts, Vocabulary, WordCounter
from w2vcli.corpus.window_options import WindowOptions
from w2vcli.errors import TooLittleTextError, W2VError
from w2vcli.inputs.sources import Source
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
        ids = np.empty(stop - start, np.int32)
        with self.path.open("rb", buffering=0) as file:
            file.seek(4 * start)
            if file.readinto(ids.data) != ids.nbytes:
                raise W2VError(f"{self.path} was cut short while in use.")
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


@dataclass
class CountedCorpus:
    """A corpus on disk whose words are numbered by first appearance."""

    path: Path
    name: str
    counter: WordCounter = field(default_factory=WordCounter)
    sentences: int = 0
    pairs: PairLayout | None = None
    column_counts: Counts | None = None
    merged: dict[int, int] = field(default_factory=dict)
    renamed: dict[str, str] = field(default_factory=dict)
    """The words that the vocabulary is to spell otherwise."""

    @property
    def tokens(self) -> int:
        return int(self.counter.counts.sum())

    def check_has_words(self) -> None:
        if not len(self.counter.counts):
            raise TooLittleTextError(
                f"{self.name} has no words. It is empty, or all of it was dropped."
            )

    def merge(self, word: int, into: int) -> None:
        """Let one id count as another from here on."""
        counts, self.merged[word] = self.counter.counts, into
        counts[into], counts[word] = counts[into] + counts[word], 0

    def encode(
        self, min_count: int, max_vocab: int | None = None, known: Iterable[str] = ()
    ) -> EncodedCorpus:
        """Choose the vocabulary, and rewrite the file in place with its ids.

        `known` words are kept however rare they are.
        """
        old_ids, vocabulary = self._choose(min_count, max_vocab, set(known))
        new_ids = np.full(len(self.counter.counts) + 1, DROPPED, np.int32)
        new_ids[old_ids], new_ids[BREAK] = np.arange(len(old_ids)), BREAK
        new_ids[list(self.merged)] = new_ids[list(self.merged.values())]
        # Rewriting in place is safe, since no block grows: the writer stays behind the reader.
        with self.path.open("rb") as reader, self.path.open("r+b") as writer:
            while block := reader.read(4 * _BLOCK_IDS):
                ids = new_ids.take(np.frombuffer(block, np.int32))
                writer.write((ids if self.pairs else ids.compress(ids != DROPPED)).data)
            length = writer.truncate() // 4
        figures = self.tokens, self.sentences, len(self.counter.counts) - len(self.merged)
        return EncodedCorpus(self.path, length, vocabulary, *figures, self.pairs)

    def _words(self, ids: NDArray[np.intp]) -> list[str]:
        words = self.counter.words(ids)
        return list(map(self.renamed.get, words, words)) if self.renamed else words

    def _choose(
        self, min_count: int, max_vocab: int | None, known: set[str]
    ) -> tuple[NDArray[np.intp], Vocabulary]:
        self.check_has_words()
        counts = self.counter.counts
        if max_vocab is not None and max_vocab < len(counts):
            min_count = max(min_count, int(np.partition(counts, -max_vocab)[-max_vocab]))
        wanted = counts >= min_count
        if known:
            wanted |= [word in known for word in self._words(np.arange(len(counts)))]
        candidates = np.flatnonzero(wanted)
        if not len(candidates):
            raise TooLittleTextError(
                f"{self.name} has no word that is seen {min_count:,} times: the most frequent "
                f"of its {len(counts):,} is seen {counts.max():,} times. Lower --min-count."
            )
        words = self._words(candidates)
        by_spelling = np.array(sorted(range(len(words)), key=words.__getitem__))
        by_count = np.argsort(-counts[candidates[by_spelling]], kind="stable")
        order = by_spelling[by_count[:max_vocab]]
        old_ids = candidates[order]
        columns = None if self.column_counts is None else self.column_counts[:, old_ids]
        return old_ids, Vocabulary([words[i] for i in order.tolist()], counts[old_ids], columns)


def describe(sources: Sequence[Source]) -> str:
    """The corpus's name in messages."""
    return sources[0].name if len(sources) == 1 else "The corpus"


def count_tokens(blocks: Iterable[bytes], path: Path, name: str) -> CountedCorpus:
    """Count blocks of tokens, and write their ids to `path`."""
    counted = CountedCorpus(path, name)
    # One block is counted, without the GIL, while the next is read.
    with path.open("wb") as file, ThreadPoolExecutor(1) as helper:
        counting: Future[None] | None = None
        for block in blocks:
            if counting:
                counting.result()
            counting = helper.submit(_count, counted.counter, block, file)
        if counting:
            counting.result()
        counted.sentences = file.tell() // 4 - counted.tokens
    return counted


def _count(counter: WordCounter, block: bytes, file: BinaryIO) -> None:
    for ids in counter.add(block):
        file.write(ids.data)
