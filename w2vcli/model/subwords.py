"""Subwords: a word's overlapping n-grams, and the vector that they give to an unseen word.

N-grams count the units that a reader of the script sees, so a vowel sign never leaves its
letter. A model names its scheme, so a scheme must not change once models have been saved with it.
Imported fastText models have a scheme of their own, which hashes n-grams into buckets.
"""

import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import cache, cached_property
from itertools import accumulate
from typing import Any

import numpy as np

from w2vcli.errors import W2VError
from w2vcli.model.neighbors import Doubles, Floats, Rows

SCHEME = "script-1"

_FASTTEXT_SCHEME = re.compile(r"fasttext-(\d{1,3})-(\d{1,3})")
_FNV_OFFSET, _FNV_PRIME = 2166136261, 16777619
_WORDS_TO_FIT, _RIDGE = 5_000, 0.01
_MOST_UNITS = 64
# A consonant with the vowels written before, on and after it, and a silenced letter.
_THAI_CLUSTER = r"[เ-ไ]?\X(?:[ะาำๅ]\p{M}*)*(?:[ก-ฮ][ิุ]?์)?"
_GRAPHEME = r"\X"
_SCRIPT = (
    r"(?P<thai>\p{Thai})|(?P<hangul>\p{Hangul})|(?P<han>[\p{Han}\p{Hiragana}\p{Katakana}])"
    r"|(?P<indic>[\u0900-\u0dff])"
)


def ngrams_of(word: str, scheme: str) -> list[str]:
    """The distinct ngrams of `word`, with `<` and `>` marking its ends."""
    if scheme != SCHEME:
        raise W2VError(f"This model's subwords ({scheme}) need a newer w2v.")
    found = _compiled(_SCRIPT).search(word)
    match found and found.lastgroup:
        case "thai":
            ngrams = _runs(_compiled(_THAI_CLUSTER).findall(word), 1, 4)
        case "hangul":
            ngrams = _runs(word, 1, 2) + _runs(unicodedata.normalize("NFD", word), 4, 5)
        case "han":
            ngrams = _runs(word, 1, 2)
        case "indic":
            ngrams = _runs(_compiled(_GRAPHEME).findall(word), 2, 4)
        case _:
            ngrams = _runs(word if word.isascii() else _compiled(_GRAPHEME).findall(word), 3, 6)
    return [ngram for ngram in dict.fromkeys(ngrams) if ngram not in ("<", ">")]


@cache
def _compiled(pattern: str) -> Any:
    import regex  # A query for a known word does without it.

    return regex.compile(pattern)


def _runs(units: Sequence[str], shortest: int, longest: int) -> list[str]:
    marked = ["<", *units[:_MOST_UNITS], ">"]
    text, edges = "".join(marked), [0, *accumulate(map(len, marked))]
    sizes = range(shortest, longest + 1)
    return [text[a:b] for size in sizes for a, b in zip(edges, edges[size:], strict=False)]


def fasttext_scheme(shortest: int, longest: int) -> str:
    return f"fasttext-{max(shortest, 1)}-{longest}"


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
    """One vector for each n-gram. `ngrams` may be a function, which is called on first need.

    The mean of a word's n-grams lies among the network's input vectors, while the model's vectors
    may be shifted or mixed with others. `projection` maps the one to the other: its first `dim`
    rows are a matrix to multiply by, and its last row is added.
    """

    def __init__(
        self,
        scheme: str,
        ngrams: list[str] | Callable[[], list[str]],
        vectors: Floats,
        projection: Floats | None = None,
    ) -> None:
        self.scheme = scheme
        self.vectors = vectors
        dim = vectors.shape[-1]
        self.projection = (
            np.eye(dim + 1, dim, dtype=np.float32) if projection is None else projection
        )
        self._hashed = _FASTTEXT_SCHEME.fullmatch(scheme)
        self._ngrams = [] if self._hashed else ngrams

    def __reduce__(self) -> tuple[Any, ...]:
        return Subwords, (self.scheme, self.ngrams, self.vectors, self.projection)

    @property
    def is_hashed(self) -> bool:
        """Whether the rows are fastText's buckets, which have no names."""
        return self._hashed is not None

    @cached_property
    def ngrams(self) -> list[str]:
        return self._ngrams() if callable(self._ngrams) else self._ngrams

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {ngram: row for row, ngram in enumerate(self.ngrams)}

    def compose(self, word: str) -> Floats | None:
        """A vector from the trained ngrams of `word`, or None if it has none."""
        mean = self._mean(word)
        return None if mean is None else (np.append(mean, 1) @ self.projection).astype(np.float32)

    def fit_projection(self, words: list[str], vectors: Floats) -> None:
        """Choose the projection that best composes the vectors of known words."""
        sample = range(0, len(words), -(-len(words) // _WORDS_TO_FIT))
        means = {row: mean for row in sample if (mean := self._mean(words[row])) is not None}
        if not means:
            return
        inputs = np.column_stack([list(means.values()), np.ones(len(means))])
        # Ridge regression, which leaves a mean as it is wherever few words give no evidence.
        products = inputs.T @ inputs
        products += np.eye(len(products)) * _RIDGE * np.trace(products) / len(products)
        misses = vectors[list(means)] - inputs @ self.projection
        self.projection += np.linalg.solve(products, inputs.T @ misses)

    def _mean(self, word: str) -> Doubles | None:
        if self._hashed and len(self.vectors):
            sizes = int(self._hashed[1]), int(self._hashed[2])
            encoded = word.encode(errors="replace")
            rows = fasttext_buckets([encoded], *sizes, len(self.vectors))[1].tolist()
        else:
            ngrams = ngrams_of(word, self.scheme)
            rows = [self._rows[ngram] for ngram in ngrams if ngram in self._rows]
        return self.vectors[rows].mean(axis=0, dtype=np.float64) if rows else None
