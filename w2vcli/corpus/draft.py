"""The first pass over a corpus, which counts every word, and the second, which keeps some."""

from collections.abc import Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from w2vcli.corpus.counting import WordCounter
from w2vcli.corpus.integers import Counts, IntegerCorpus, Vocabulary, stretches
from w2vcli.errors import W2VError
from w2vcli.kernels.encoding import renumber
from w2vcli.kernels.examples import BREAK, DROPPED
from w2vcli.text.sources import Source


@dataclass(frozen=True)
class PairShape:
    """What a file of pairs has settled: its window options, and the most words in an example."""

    options: dict[str, str | int | bool]
    longest_example: int


@dataclass
class Draft:
    """A corpus on disk whose words are numbered by first appearance."""

    path: Path
    name: str
    counter: WordCounter = field(default_factory=WordCounter)
    sentences: int = 0
    pairs: PairShape | None = None
    column_counts: Counts | None = None

    @property
    def tokens(self) -> int:
        return int(self.counter.counts.sum())

    def finish(
        self, min_count: int, max_vocab: int | None = None, known: Iterable[str] = ()
    ) -> IntegerCorpus:
        """Choose the vocabulary, and rewrite the file in place with its ids.

        `known` words are kept however rare they are.
        """
        old_ids, vocabulary = self._choose(min_count, max_vocab, set(known))
        new_ids = np.full(len(self.counter.counts) + 1, DROPPED, np.int32)
        new_ids[old_ids], new_ids[BREAK] = np.arange(len(old_ids)), BREAK
        length = 0
        with self.path.open("r+b") as file:
            for ids in stretches(file):
                kept = renumber(ids, new_ids, self.pairs is not None)
                file.seek(4 * length)
                file.write(ids[:kept].data)
                length += kept
            file.truncate(4 * length)
        longest = self.pairs.longest_example if self.pairs else None
        return IntegerCorpus(self.path, length, vocabulary, longest)

    def _choose(
        self, min_count: int, max_vocab: int | None, known: set[str]
    ) -> tuple[NDArray[np.intp], Vocabulary]:
        counts = self.counter.counts
        if not len(counts):
            raise W2VError(f"{self.name} has no words. It is empty, or all of it was dropped.")
        if max_vocab is not None and max_vocab < len(counts):
            min_count = max(min_count, int(np.partition(counts, -max_vocab)[-max_vocab]))
        wanted = counts >= min_count
        if known:
            wanted |= [word in known for word in self.counter.words(np.arange(len(counts)))]
        candidates = np.flatnonzero(wanted)
        if not len(candidates):
            raise W2VError(
                f"{self.name} has no word that is seen {min_count:,} times: the most frequent "
                f"of its {len(counts):,} is seen {counts.max():,} times. Lower --min-count."
            )
        words = self.counter.words(candidates)
        by_spelling = np.array(sorted(range(len(words)), key=words.__getitem__))
        by_count = np.argsort(-counts[candidates[by_spelling]], kind="stable")
        order = by_spelling[by_count[:max_vocab]]
        old_ids = candidates[order]
        columns = None if self.column_counts is None else self.column_counts[:, old_ids]
        return old_ids, Vocabulary([words[i] for i in order.tolist()], counts[old_ids], columns)


def describe(sources: Sequence[Source]) -> str:
    """The corpus's name in messages."""
    return sources[0].name if len(sources) == 1 else "The corpus"


def draft_tokens(blocks: Iterable[bytes], path: Path, name: str) -> Draft:
    """Count blocks of tokens, and write their ids to `path`."""
    draft = Draft(path, name)
    # One block is counted, without the GIL, while the next is read.
    with path.open("wb") as file, ThreadPoolExecutor(1) as helper:
        counting: Future[None] | None = None
        for block in blocks:
            if counting:
                counting.result()
            counting = helper.submit(_count, draft.counter, block, file)
        if counting:
            counting.result()
        draft.sentences = file.tell() // 4 - draft.tokens
    return draft


def _count(counter: WordCounter, block: bytes, file: BinaryIO) -> None:
    for ids in counter.add(block):
        file.write(ids.data)
