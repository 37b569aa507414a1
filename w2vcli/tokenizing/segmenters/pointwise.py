"""A pointwise segmenter, after KyTea (Neubig, Nakata and Mori, 2011), with a table for each script.

Each gap between two letters gets a score from the n-grams and the known words around it, and is a
cut if that is positive. Pieces that together are a known word are then joined. The weights are
integers, so every processor gives the same cuts. `tools/learn_tables.py` learns them.

This is numpy and not a kernel, since numba takes longer to load than most texts take to cut.
"""

import functools
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2vcli.arrays import Flags
from w2vcli.tokenizing.letters import Letters, Places, as_letters, with_spaces
from w2vcli.tokenizing.segmenters import Segment

TABLES = Path(__file__).with_name("tables")
LONGEST_NGRAM = 5
WINDOW = 8
"""The gaps that an n-gram has a weight for, with the n-gram in their middle."""
MARGIN = " " * 5
"""No n-gram that weighs on a run's gaps reaches across this, so each run is cut as if alone."""
LOGIT = 16
"""The score that stands for odds of e to 1."""

_RUNS_AT_ONCE = 1500  # Their arrays fit in the processor's cache.
_HASH_FACTOR = np.uint32(0x9E3779B1)
# A user's word may begin and end at any gap but those that the model is this sure about.
_SURELY_NO_CUT = -8 * LOGIT


class Table(NamedTuple):
    """The weights, and the known words as a double-array trie whose root is node 0."""

    ngram_weights: NDArray[np.int8]  # [hash of an n-gram, gap of its window]
    word_weights: NDArray[np.int8]  # [kind of word, (its start, each gap inside, its end)]
    base: NDArray[np.int32]  # A letter leads from a node to base[node] + letter,
    parent: NDArray[np.int32]  # provided that the node is the parent of that one.
    kind: NDArray[np.uint8]  # of the word that ends at a node, by length and frequency; else 0


class Matches(NamedTuple):
    """The occurrences of known words."""

    starts: Places
    ends: Places
    kinds: NDArray[np.uint8]


@functools.cache
def read_table(name: str) -> Table:
    with np.load(TABLES / f"{name}.npz") as arrays:
        return Table(*(arrays[field] for field in Table._fields))


def load(name: str, words: Sequence[str]) -> Segment:
    return segmenter(read_table(name), words)


def segmenter(table: Table, words: Sequence[str]) -> Segment:
    """Cut by `table`, and keep the user's `words` whole."""
    own_words = _OwnWords(words)

    def cut(runs: Sequence[str]) -> list[str]:
        text = MARGIN.join(["", *runs, ""])
        letters = as_letters(text)
        matches = known_words(table, letters)
        scores = gap_scores(table, letters, matches)
        in_margin = letters == ord(" ")
        is_edge = in_margin | np.roll(in_margin, 1)
        is_cut = is_edge | (scores > 0)
        _join_known_words(matches, is_cut)
        if words:
            known_up_to = np.maximum.accumulate(_word_ends(matches, is_cut))
            for start, end in own_words.find(text, is_cut | (scores > _SURELY_NO_CUT)):
                if end > known_up_to[start]:  # Else it is a known word already, or part of one.
                    is_cut[start] = is_cut[end] = True
                    is_cut[start + 1 : end] = False
        return with_spaces(letters, is_cut & ~is_edge).split(MARGIN)[1:-1]

    def segment(runs: Sequence[str]) -> list[str]:
        starts = range(0, len(runs), _RUNS_AT_ONCE)
        return [spaced for at in starts for spaced in cut(runs[at : at + _RUNS_AT_ONCE])]

    return segment


def ngram_rows(letters: Letters, rows: int) -> Iterator[tuple[int, NDArray[np.uint32]]]:
    """For each n: how many gaps of a window lie before its n-gram, and the row of every n-gram."""
    hashes = np.zeros_like(letters)
    for n in range(1, LONGEST_NGRAM + 1):
        ends = letters[n - 1 :]
        hashes = (hashes[: len(ends)] ^ ends) * _HASH_FACTOR
        yield (WINDOW - n - 1) // 2, hashes // (2**32 // rows)


def known_words(table: Table, letters: Letters) -> Matches:
    """Walk down the trie from every letter at once. No word has a space, so each walk ends."""
    starts = np.flatnonzero(letters != ord(" "))
    nodes = np.zeros_like(starts)
    found = []
    for length in count(1):
        children = np.add(table.base.take(nodes), letters[length - 1 :].take(starts), dtype=np.intp)
        going_on = np.flatnonzero(table.parent.take(children, mode="clip") == nodes)
        starts, nodes = starts.take(going_on), children.take(going_on)
        kinds = table.kind.take(nodes)
        words = np.flatnonzero(kinds != 0)
        word_starts = starts.take(words)
        found.append((word_starts, word_starts + length, kinds.take(words)))
        if not len(starts):
            break
    return Matches(*map(np.concatenate, zip(*found, strict=True)))


def gap_scores(table: Table, letters: Letters, matches: Matches) -> NDArray[np.int32]:
    # Row i sums the n-grams whose windows begin at gap i - WINDOW.
    windows = np.zeros((WINDOW + len(letters), WINDOW), np.int16)
    for before, rows in ngram_rows(letters, len(table.ngram_weights)):
        windows[WINDOW - before :][: len(rows)] += table.ngram_weights.take(rows, axis=0)

    # A word's weights are noted where they change, since a running sum then fills in the rest.
    at_start, inside, at_end = table.word_weights.T.astype(np.int32).take(matches.kinds, axis=1)
    changes = np.zeros(len(letters), np.int32)
    np.add.at(changes, matches.starts, at_start)
    np.add.at(changes[1:], matches.starts, inside - at_start)
    np.add.at(changes, matches.ends, at_end - inside)
    np.add.at(changes[1:], matches.ends, -at_end)

    scores = changes.cumsum(dtype=np.int32)
    for gap in range(WINDOW):
        scores += windows[WINDOW - gap :, gap][: len(letters)]
    return scores


def _word_ends(matches: Matches, is_cut: Flags) -> Places:
    """For each cut, the farthest cut to which a known word reaches from it; else 0."""
    fitting = np.flatnonzero(is_cut.take(matches.starts) & is_cut.take(matches.ends))
    ends = np.zeros(len(is_cut), np.intp)
    np.maximum.at(ends, matches.starts.take(fitting), matches.ends.take(fitting))
    return ends


def _join_known_words(matches: Matches, is_cut: Flags) -> None:
    """Take the longest word at each place, from the left."""
    cuts = np.flatnonzero(is_cut)
    ends = _word_ends(matches, is_cut).take(cuts[:-1])
    has_several_pieces = ends > cuts[1:]
    starts, ends = cuts[:-1][has_several_pieces], ends[has_several_pieces]
    # Each round takes the words that no earlier one overlaps. Overlaps are rare, so rounds are few.
    while len(starts):
        is_free = starts >= np.maximum.accumulate(np.append(0, ends[:-1]))
        steps = np.zeros(len(is_cut), np.int8)
        steps[starts[is_free] + 1], steps[ends[is_free]] = 1, -1
        is_cut &= steps.cumsum(dtype=np.int8) == 0
        is_left = ~is_free & is_cut[starts]
        starts, ends = starts[is_left], ends[is_left]


class _OwnWords:
    """The entries of the user's dictionary."""

    def __init__(self, words: Sequence[str]) -> None:
        self._words = frozenset(words)
        self._prefixes = {word[:end] for word in words for end in range(1, len(word))}

    def find(self, text: str, may_cut: Flags) -> Iterator[tuple[int, int]]:
        """The longest word at each place, from the left, that begins and ends where `may_cut`."""
        gaps, done = np.flatnonzero(may_cut).tolist(), 0
        for first, start in enumerate(gaps):
            if start < done:
                continue
            for last in range(first + 1, len(gaps)):
                piece = text[start : gaps[last]]
                if piece in self._words:
                    done = gaps[last]
                if piece not in self._prefixes:
                    break
            if done > start:
                yield start, done
