"""From blocks of tokens to an encoded corpus, in two passes.

In the first, each thread counts words with a counter of its own, which numbers them as they appear.
The second keeps the vocabulary, and renumbers by frequency. In between, the file is a series of
sections. Each has the number of its counter, its length, and then its ids.
"""

import struct
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import BinaryIO

import numpy as np

from w2vcli.arrays import Rows
from w2vcli.corpus.encoded import EncodedCorpus, PairLayout
from w2vcli.corpus.vocabulary import Counts, Tally, Vocabulary, WordCounter
from w2vcli.errors import TooLittleTextError
from w2vcli.inputs.sources import Source
from w2vcli.kernels.counting import renumber
from w2vcli.kernels.windows import BREAK, DROPPED, Ids

_HEADER = struct.Struct("<ii")


@dataclass
class CountedCorpus:
    """A corpus after the first pass. `counter` is counter 0, and has absorbed all the others."""

    path: Path
    name: str
    counter: WordCounter = field(default_factory=WordCounter)
    sentences: int = 0
    pairs: PairLayout | None = None
    column_counts: Counts | None = None
    merged: dict[int, int] = field(default_factory=dict)
    renamed: dict[str, str] = field(default_factory=dict)
    """The words that the vocabulary is to spell otherwise."""
    absorbed: dict[int, Ids] = field(default_factory=dict)
    """For each other counter, the ids that its words have in `counter`."""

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

    def by_falling_count(self, ids: Rows) -> tuple[Rows, list[str]]:
        """These ids and their words. Ties go by code point, since ids depend on the threads."""
        words = self._words(ids)
        by_spelling = np.array(sorted(range(len(words)), key=words.__getitem__), np.intp)
        order = by_spelling[np.argsort(-self.counter.counts[ids[by_spelling]], kind="stable")]
        return ids[order], [words[i] for i in order.tolist()]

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
        tables = {0: new_ids}
        tables |= {number: new_ids[np.append(ids, BREAK)] for number, ids in self.absorbed.items()}
        # Rewriting in place is safe, since no section grows: the writer stays behind the reader.
        with self.path.open("rb") as reader, self.path.open("r+b") as writer:
            for number, ids in _sections(reader):
                writer.write(ids[: renumber(ids, tables[number], bool(self.pairs))].data)
            length = writer.truncate() // 4
        figures = self.tokens, self.sentences, len(self.counter.counts) - len(self.merged)
        return EncodedCorpus(self.path, length, vocabulary, *figures, self.pairs)

    def _words(self, ids: Rows) -> list[str]:
        words = self.counter.words(ids)
        return list(map(self.renamed.get, words, words)) if self.renamed else words

    def _choose(
        self, min_count: int, max_vocab: int | None, known: set[str]
    ) -> tuple[Rows, Vocabulary]:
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
        old_ids, words = self.by_falling_count(candidates)
        old_ids = old_ids[:max_vocab]
        columns = None if self.column_counts is None else self.column_counts[:, old_ids]
        return old_ids, Vocabulary(words[:max_vocab], counts[old_ids], columns)


def describe(sources: Sequence[Source]) -> str:
    """The corpus's name in messages."""
    return sources[0].name if len(sources) == 1 else "The corpus"


def write_ids(file: BinaryIO, ids: Ids, counter: int = 0) -> None:
    """Add a section to the file of a `CountedCorpus`."""
    file.write(_HEADER.pack(counter, len(ids)))
    file.write(ids.data)


def _sections(file: BinaryIO) -> Iterator[tuple[int, Ids]]:
    while header := file.read(_HEADER.size):
        counter, length = _HEADER.unpack(header)
        yield counter, np.frombuffer(bytearray(file.read(4 * length)), np.int32)


class ParallelCounter:
    """Counts blocks on threads. A further counter is made only when all the others are busy."""

    def __init__(self, threads: int) -> None:
        self.counters, self._threads = [WordCounter()], threads

    def map(self, blocks: Iterable[bytes]) -> Iterator[tuple[int, Ids]]:
        """For each block, the number of the counter that took it, and its ids there."""
        busy: deque[tuple[int, Future[Ids]]] = deque()
        with ThreadPoolExecutor(self._threads) as pool:
            for block in blocks:
                while busy and (busy[0][1].done() or len(busy) == self._threads):
                    number, counting = busy.popleft()
                    yield number, counting.result()
                number = min(set(range(len(busy) + 1)) - {number for number, _ in busy})
                if number == len(self.counters):
                    self.counters.append(WordCounter())
                busy.append((number, pool.submit(self.counters[number].add, block)))
            yield from ((number, counting.result()) for number, counting in busy)


def count_tokens(blocks: Iterable[bytes], path: Path, name: str, threads: int = 1) -> CountedCorpus:
    """Count blocks of tokens, and write their ids to `path`."""
    parallel = ParallelCounter(threads)
    length = write_sections(parallel.map(blocks), path)
    return counted_corpus(path, name, length, parallel)


def write_sections(sections: Iterable[tuple[int, Ids]], path: Path) -> int:
    """Write what `ParallelCounter.map` gives, and return the number of ids."""
    length = 0
    with path.open("wb") as file:
        for counter, ids in sections:
            write_ids(file, ids, counter)
            length += len(ids)
    return length


def counted_corpus(
    path: Path,
    name: str,
    length: int,
    own: ParallelCounter,
    of_other_ranks: Iterable[tuple[int, Tally]] = (),
) -> CountedCorpus:
    """The corpus whose `length` ids were numbered by these counters."""
    first, *rest = own.counters
    others = chain(enumerate(map(WordCounter.tally, rest), 1), of_other_ranks)
    absorbed = {number: first.absorb(tally) for number, tally in others}
    return CountedCorpus(path, name, first, length - int(first.counts.sum()), absorbed=absorbed)
