"""Fits a table of the pointwise segmenter to a teacher's cuts, by logistic regression."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import accumulate, combinations
from typing import Any, NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from w2vcli.tokenizing.letters import as_letters
from w2vcli.tokenizing.segmenters.pointwise import (
    LOGIT,
    LONGEST_NGRAM,
    MARGIN,
    WINDOW,
    Matches,
    Table,
    known_words,
    ngram_rows,
)

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

_LENGTHS, _FREQUENCIES = 10, 6  # the classes that make up the kinds of word
_NAME = _LENGTHS * _FREQUENCIES + 1  # the last kind
LEAST_COUNT = 3  # of a stem, to be a known word

_RATE = 0.1
# At this share of places, n-grams of over two letters are hidden, as if in a word never seen.
_DROPOUT = 0.5
_LEAST_WEIGHT = 0.1  # A row with no larger weight is cleared, which shrinks the file.


class Lesson(NamedTuple):
    """What a teacher gives."""

    runs: Sequence[str]  # with spaces between their words; a repeated one weighs more
    known_words: Mapping[str, int]  # with their counts
    names: Sequence[str] = ()  # which are joined like known words, but have no weights


def lesson_of_words(cuts: Mapping[str, int]) -> Lesson:
    """For a script with spaces, from each distinct word as it is to be cut, and its count."""
    runs = [cut for cut, count in cuts.items() for _ in range(count.bit_length())]
    as_stem: Counter[str] = Counter()
    as_several_pieces: Counter[str] = Counter()
    for cut, count in cuts.items():
        pieces = cut.split()
        as_stem[pieces[0]] += count
        for first, last in combinations(range(len(pieces)), 2):
            as_several_pieces["".join(pieces[first : last + 1])] += count
    # A known word is never cut. Where it has both readings, as 회의 has, it is likelier to be asked
    # for as a word, so that reading wins unless it is much the rarer.
    known = {
        stem: count
        for stem, count in as_stem.items()
        if count >= max(LEAST_COUNT, as_several_pieces[stem] / 3)
    }
    return Lesson([*runs, *known], known)


def fit(lesson: Lesson, size: int, epochs: int) -> Table:
    """A table with `size` rows for n-grams, which must be a power of two."""
    kinds = {word: _kind(word, count) for word, count in lesson.known_words.items()}
    table = Table(
        np.zeros((size, WINDOW), np.int8),
        np.zeros((_NAME + 1, 3), np.int8),
        *_double_array(dict.fromkeys(lesson.names, _NAME) | kinds),
    )
    letters, is_cut, bounds = _examples(lesson.runs)
    rows = np.zeros((len(letters), LONGEST_NGRAM), np.uint32)
    befores = np.zeros(LONGEST_NGRAM, np.int64)
    for n, (before, ngrams) in enumerate(ngram_rows(letters, size)):
        befores[n], rows[: len(ngrams), n] = before, ngrams
    matches = known_words(table, letters)
    weighted = np.flatnonzero(matches.kinds != _NAME)
    by_start = weighted[np.argsort(matches.starts[weighted], kind="stable")]
    matches = Matches(matches.starts[by_start], matches.ends[by_start], matches.kinds[by_start])
    examples = np.hstack([bounds, np.searchsorted(matches.starts, bounds)])

    # Both kinds of weight lie in one array: first the n-grams' rows, then the kinds of word.
    weights = np.zeros(table.ngram_weights.size + table.word_weights.size)
    squares = np.ones_like(weights)
    random = np.random.default_rng(0)
    epoch: Any = numba.njit(_epoch)
    for _ in range(epochs):
        shuffled = random.permutation(examples)
        epoch(shuffled, is_cut, rows, befores, matches, weights, squares, random)

    ngram_weights = weights[: table.ngram_weights.size].reshape(-1, WINDOW)
    ngram_weights[np.abs(ngram_weights).max(axis=1) < _LEAST_WEIGHT] = 0
    word_weights = weights[table.ngram_weights.size :].reshape(-1, 3)
    return table._replace(
        ngram_weights=_rounded(ngram_weights), word_weights=_rounded(word_weights)
    )


def _examples(runs: Sequence[str]) -> tuple[NDArray[np.uint32], NDArray[np.bool_], Integers]:
    """The letters as the segmenter gets them, the gaps that are cuts, and where each run lies."""
    text = MARGIN.join(["", *(run.replace(" ", "") for run in runs), ""])
    is_cut = np.zeros(len(text), np.bool_)
    bounds, start = [], len(MARGIN)
    for run in runs:
        cuts = list(accumulate(map(len, run.split()), initial=start))
        is_cut[cuts] = True
        bounds.append((start, cuts[-1]))
        start = cuts[-1] + len(MARGIN)
    return as_letters(text), is_cut, np.array(bounds)


def _epoch(
    examples: Integers,
    is_cut: NDArray[np.bool_],
    rows: NDArray[np.uint32],
    befores: Integers,
    matches: Matches,
    weights: Floats,
    squares: Floats,
    random: np.random.Generator,
) -> None:
    """One step of AdaGrad for each run."""
    for start, end, first_match, last_match in examples:
        features = []  # pairs of a gap inside the run and a weight that it gets
        for place in range(start - len(MARGIN), end + len(MARGIN)):
            is_hidden = random.random() < _DROPOUT
            for n in range(2 if is_hidden else LONGEST_NGRAM):
                first_gap = place - befores[n]
                for gap in range(max(first_gap, start + 1), min(first_gap + WINDOW, end)):
                    features.append((gap, rows[place, n] * WINDOW + gap - first_gap))
        for match in range(first_match, last_match):
            word_start, word_end = matches.starts[match], matches.ends[match]
            row = len(weights) - 3 * (_NAME + 1 - matches.kinds[match])
            for gap in range(max(word_start, start + 1), min(word_end + 1, end)):
                features.append((gap, row + (gap > word_start) + (gap == word_end)))

        scores = np.zeros(end - start)
        for gap, weight in features:
            scores[gap - start] += weights[weight]
        errors = is_cut[start:end] - 1 / (1 + np.exp(-scores))
        for gap, weight in features:
            error = errors[gap - start]
            squares[weight] += error * error
            weights[weight] += _RATE * error / np.sqrt(squares[weight])


def _rounded(weights: Floats) -> NDArray[np.int8]:
    return np.clip(np.rint(weights * LOGIT), -127, 127).astype(np.int8)


def _kind(word: str, count: int) -> int:
    frequency = min((count.bit_length() + 1) // 2, _FREQUENCIES - 1)
    return frequency * _LENGTHS + min(len(word), _LENGTHS)


def _double_array(
    kinds: Mapping[str, int],
) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.uint8]]:
    """The arrays `base`, `parent` and `kind` of a trie that holds these words."""
    next_letters = defaultdict(set)
    for word in kinds:
        for end, letter in enumerate(map(ord, word)):
            next_letters[word[:end]].add(letter)
    nodes, bases = {"": 0}, {}
    taken, first_free = {0}, 1
    for prefix in sorted(next_letters):
        letters = sorted(next_letters[prefix])
        while first_free in taken:
            first_free += 1
        base = first_free - letters[0]
        while any(base + letter in taken for letter in letters):
            base += 1
        bases[prefix] = base
        for letter in letters:
            nodes[prefix + chr(letter)] = base + letter
            taken.add(base + letter)

    # The first and the last node have no parent, since steps that leave the array land on them.
    size = max(taken) + 2
    base_of, parent_of = np.zeros(size, np.int32), np.full(size, -1, np.int32)
    kind_of = np.zeros(size, np.uint8)
    for prefix, node in nodes.items():
        base_of[node], kind_of[node] = bases.get(prefix, 0), kinds.get(prefix, 0)
        if prefix:
            parent_of[node] = nodes[prefix[:-1]]
    return base_of, parent_of, kind_of
