"""Subwords: a word's overlapping n-grams, and the vector that they give to an unseen word.

N-grams count the units that a reader of the script sees, so a vowel sign never leaves its
letter. A model names its scheme, so a scheme must not change once models have been saved with it.
Imported fastText models have a scheme of their own, which hashes n-grams into buckets.
"""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache, cached_property
from itertools import chain, repeat, starmap
from typing import Any

import numpy as np
from numpy.typing import NDArray

from w2vcli.arrays import Floats, Rows
from w2vcli.errors import W2VError

SCHEME = "script-1"
FITTED_SCHEME = "script-1+words"
"""The same n-grams, with rows that were fitted after training. Known words count as pieces too."""

_FASTTEXT_SCHEME = re.compile(r"fasttext-(\d{1,3})-(\d{1,3})")
_FNV_OFFSET, _FNV_PRIME = 2166136261, 16777619
_WORDS_TO_FIT, _RIDGE = 5_000, 0.01
MOST_UNITS = 64
# A consonant with the vowels written before, on and after it, and a silenced letter.
_THAI_CLUSTER = r"[เ-ไ]?\X(?:[ะาำๅ]\p{M}*)*(?:[ก-ฮ][ิุ]?์)?"
_GRAPHEME = r"\X"
_SCRIPT = (
    r"(?P<thai>\p{Thai})|(?P<hangul>\p{Hangul})|(?P<han>[\p{Han}\p{Hiragana}\p{Katakana}])"
    r"|(?P<indic>[\u0900-\u0dff])"
)


def ngrams_of(word: str, scheme: str) -> list[str]:
    """The distinct ngrams of `word`, with `<` and `>` marking its ends."""
    if scheme not in (SCHEME, FITTED_SCHEME):
        raise W2VError(f"This model's subwords ({scheme}) need a newer w2v.")
    distinct = dict.fromkeys(chain(*starmap(_runs, spellings_of(word))))
    for mark in "<>":
        distinct.pop(mark, None)
    return list(distinct)


def spellings_of(word: str) -> list[tuple[Sequence[str], int, int]]:
    """Each way to part a word into units, with the least and the most units of an n-gram."""
    if word.isascii():
        return [(word, 3, 6)]
    found = _compiled(_SCRIPT).search(word)
    match found and found.lastgroup:
        case "thai":
            return [(_compiled(_THAI_CLUSTER).findall(word), 1, 4)]
        case "hangul":
            return [(word, 1, 2), (unicodedata.normalize("NFD", word), 4, 5)]
        case "han":
            return [(word, 1, 2)]
        case "indic":
            return [(_compiled(_GRAPHEME).findall(word), 2, 4)]
    return [(_compiled(_GRAPHEME).findall(word), 3, 6)]


@cache
def _compiled(pattern: str) -> Any:
    import regex  # A query for a known word does without it.

    return regex.compile(pattern)


def _runs(units: Sequence[str], shortest: int, longest: int) -> list[str]:
    slices = _slices(min(len(units), MOST_UNITS) + 2, shortest, longest)
    if isinstance(units, str):
        return list(map(f"<{units[:MOST_UNITS]}>".__getitem__, slices))
    return list(map("".join, map(["<", *units[:MOST_UNITS], ">"].__getitem__, slices)))


@cache
def _slices(length: int, shortest: int, longest: int) -> list[slice]:
    sizes = range(shortest, longest + 1)
    return [slice(start, start + size) for size in sizes for start in range(length + 1 - size)]


def add_by_owner(sums: Floats, owners: Rows, table: Floats, rows: Rows) -> None:
    """Add `rows` of a table, in turn, to the sums of their `owners`, which are in rising order."""
    sizes = np.bincount(owners)
    for size in set(sizes.tolist()) - {0}:  # Owners with equally many rows are summed at once.
        alike = np.flatnonzero(sizes == size)
        terms = table[rows[owners.searchsorted(alike)[:, None] + np.arange(size)]]
        terms[:, 0] += sums[alike]
        sums[alike] = terms.sum(axis=1)


def fasttext_buckets(
    words: Sequence[bytes], shortest: int, longest: int, buckets: int
) -> tuple[Rows, Rows]:
    """For every n-gram of every word, in the words' order: the word's index and the bucket.

    fastText hashes the UTF-8 of each run of characters in `<word>` by FNV-1a, with the bytes
    taken as signed. Here the hashes from all starting characters grow together, a byte at a time.
    """
    text = np.frombuffer(b"".join(b"<%b>" % word for word in words), np.int8)
    word_edges = np.cumsum([0, *(len(word) + 2 for word in words)])
    edges = np.append(np.flatnonzero(text >= -64), len(text))  # Lower bytes continue a character.
    owners = np.searchsorted(word_edges, edges[:-1], side="right") - 1
    positions, word_ends = edges[:-1].copy(), word_edges[owners + 1]
    hashes = np.full(len(owners), _FNV_OFFSET, np.uint32)
    found = np.full((len(owners), longest), -1, np.intp)
    for size in range(1, longest + 1):
        ends = edges[np.minimum(np.arange(len(owners)) + size, len(owners))]
        fits = positions < word_ends
        growing = np.flatnonzero(fits)
        while len(growing := growing[positions[growing] < ends[growing]]):
            hashes[growing] ^= text[positions[growing]].astype(np.uint32)
            hashes[growing] *= np.uint32(_FNV_PRIME)
            positions[growing] += 1
        if size == 1:  # A mark alone is no n-gram.
            fits &= (edges[:-1] > word_edges[owners]) & (ends < word_ends)
        if size >= shortest:
            found[fits, size - 1] = hashes[fits] % buckets
    return owners[np.nonzero(found >= 0)[0]], found[found >= 0]


class Subwords:
    """One vector for each n-gram.

    The mean of a word's n-grams lies among the network's input vectors, while the model's vectors
    may be shifted or mixed with others. `projection` maps the one to the other: its first `dim`
    rows are a matrix to multiply by, and its last row is added.
    """

    def __init__(
        self, scheme: str, ngrams: list[str], vectors: Floats, projection: Floats | None = None
    ) -> None:
        self.scheme, self.ngrams, self.vectors = scheme, ngrams, vectors
        dim = vectors.shape[-1]
        self.projection = (
            np.eye(dim + 1, dim, dtype=np.float32) if projection is None else projection
        )
        self._hashed = _FASTTEXT_SCHEME.fullmatch(scheme)

    def __reduce__(self) -> tuple[Any, ...]:
        return Subwords, (self.scheme, self.ngrams, self.vectors, self.projection)

    @property
    def is_hashed(self) -> bool:
        """Whether the rows are fastText's buckets, which have no names."""
        return self._hashed is not None

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {ngram: row for row, ngram in enumerate(self.ngrams)}

    def compose(self, words: Sequence[str]) -> tuple[NDArray[np.bool_], Floats]:
        """Whether each word has a known n-gram, and the vector that those give, or zeros."""
        is_found, means = self._means(words)
        # In float64, rounding does not depend on how many words come at once.
        vectors = means.astype(np.float64) @ self.projection[:-1] + self.projection[-1]
        return is_found, (vectors * is_found[:, None]).astype(np.float32)

    def fit_projection(self, words: list[str], vectors: Floats) -> None:
        """Choose the projection that best composes the vectors of known words."""
        step = -(-len(words) // _WORDS_TO_FIT)
        is_found, means = self._means(words[::step])
        if not is_found.any():
            return
        inputs = np.column_stack([means, np.ones(len(means))])[is_found]
        # Ridge regression, which leaves a mean as it is wherever few words give no evidence.
        products = inputs.T @ inputs
        products += np.eye(len(products)) * _RIDGE * np.trace(products) / len(products)
        misses = vectors[::step][is_found] - inputs @ self.projection
        self.projection += np.linalg.solve(products, inputs.T @ misses)

    def _means(self, words: Sequence[str]) -> tuple[NDArray[np.bool_], Floats]:
        if self._hashed and len(self.vectors):
            encoded = [word.encode(errors="replace") for word in words]
            sizes = int(self._hashed[1]), int(self._hashed[2])
            owners, rows = fasttext_buckets(encoded, *sizes, len(self.vectors))
        else:
            ngrams = [ngrams_of(word, self.scheme) for word in words]
            rows = np.fromiter(map(self._rows.get, chain(*ngrams), repeat(-1)), np.intp)
            owners = np.repeat(np.arange(len(words)), list(map(len, ngrams)))[rows >= 0]
            rows = rows[rows >= 0]
        sums = np.zeros((len(words), self.vectors.shape[1]), np.float32)
        add_by_owner(sums, owners, self.vectors, rows)
        counts = np.bincount(owners, minlength=len(words))
        sums /= np.maximum(counts, 1)[:, None]
        return counts > 0, sums
