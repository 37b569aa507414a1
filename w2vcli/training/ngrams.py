"""The n-grams that the words of a vocabulary share. `ngrams_of` is the plain way to list them."""

from collections.abc import Iterator, Sequence

import numpy as np

from w2vcli.arrays import top_k
from w2vcli.corpus.counted import ParallelCounter
from w2vcli.kernels.counting import renumber
from w2vcli.kernels.ngrams import NgramLists, drop_repeats, spell_out
from w2vcli.kernels.windows import BREAK, DROPPED
from w2vcli.model.subwords import MOST_UNITS, spellings_of

_WORDS_AT_ONCE = 2048
_MOST_COPIES = 3 + 4 + 5 + 6  # of one letter, among the n-grams of its word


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
        text = "".join(map(_spellings_line, words[start : start + _WORDS_AT_ONCE]))
        spellings = np.frombuffer(bytearray(text.encode(errors="replace")), np.uint8)
        scratch = np.empty_like(spellings), np.zeros(MOST_UNITS + 3, np.int32)
        ngrams = np.empty(_MOST_COPIES * len(spellings), np.uint8)
        yield ngrams[: spell_out(spellings, *scratch, ngrams)].tobytes()


def _spellings_line(word: str) -> str:
    """What `spell_out` reads."""
    line = ""
    for units, shortest, longest in spellings_of(word) if word else ():
        line += f"{shortest}{longest}<\t" + "\t".join(units[:MOST_UNITS]) + "\t>\t "
    return line + "\n"
