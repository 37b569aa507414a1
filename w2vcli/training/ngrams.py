"""The n-grams that the words of a vocabulary share."""

from collections.abc import Iterator, Sequence

import numpy as np

from w2vcli.arrays import top_k
from w2vcli.corpus.counted import ParallelCounter
from w2vcli.kernels.counting import renumber
from w2vcli.kernels.ngrams import NgramLists, drop_repeats, write_lines
from w2vcli.kernels.windows import BREAK, DROPPED
from w2vcli.model.subwords import ngram_spans

_WORDS_AT_ONCE = 2048


def shared_ngrams(
    words: Sequence[str], most: int, fewest_words: int = 1
) -> tuple[list[str], NgramLists]:
    """The `most` n-grams that most words share, and each word's numbers for them.

    No word may hold whitespace. An empty one has no n-grams.
    """
    parallel = ParallelCounter(1)  # One counter, since ties go by the order of first appearance.
    blocks = [ids for _, ids in parallel.map(_ngram_blocks(words))]
    (counter,) = parallel.counters
    for ids in blocks:
        drop_repeats(ids, counter.counts)
    kept = top_k(counter.counts, min(most, int(np.sum(counter.counts >= fewest_words))))
    new_ids = np.full(len(counter.counts) + 2, DROPPED, np.int32)
    new_ids[kept], new_ids[BREAK] = np.arange(len(kept)), BREAK
    lines = np.concatenate([ids[: renumber(ids, new_ids, False)] for ids in blocks])
    ends = np.flatnonzero(lines == BREAK)
    edges = np.append(0, ends - np.arange(len(ends)))
    return counter.words(kept), NgramLists(lines[lines != BREAK], edges)


def _ngram_blocks(words: Sequence[str]) -> Iterator[bytes]:
    """Blocks of tokens, with a line of n-grams for each word."""
    for start in range(0, len(words), _WORDS_AT_ONCE):
        some = words[start : start + _WORDS_AT_ONCE]
        ngrams, owners = ngram_spans(some)
        line_ends = owners.searchsorted(np.arange(len(some)), side="right")
        lines = np.empty((ngrams.ends - ngrams.starts + 1).sum() + len(some), np.uint8)
        write_lines(ngrams.codes, ngrams.starts, ngrams.ends, line_ends, lines)
        yield lines.tobytes()
