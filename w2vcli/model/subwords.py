"""Subwords: a word's overlapping n-grams, and the vector that they give to an unseen word.

N-grams count the units that a reader of the script sees, so a vowel sign never leaves its
letter. A model names its scheme, so a scheme must not change once models have been saved with it.
Imported fastText models have a scheme of their own, which hashes n-grams into buckets.
"""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache, cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from w2vcli.arrays import Floats, Rows, positions, span_sums
from w2vcli.errors import W2VError
from w2vcli.model.token_index import TokenIndex, Tokens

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


def ngram_spans(words: Sequence[str]) -> tuple[Tokens, Rows]:
    """The n-grams of all these words, with `<` and `>` marking their ends, and each one's word.

    They come by word, spelling, size and place, and a word may have one twice. An empty word has
    none.
    """
    spellings = [
        (owner, "\t".join(units[:MOST_UNITS]), shortest, longest)
        for owner, word in enumerate(words)
        if word
        for units, shortest, longest in spellings_of(word.replace("\t", " "))
    ]
    if not spellings:
        return Tokens.of_words([]), np.zeros(0, np.intp)
    owners, parted, shortest, longest = zip(*spellings, strict=True)
    # A tab follows each unit, and tells where the next one begins once the tabs are gone.
    tabbed = (" <\t" + "\t>\t<\t".join(parted) + "\t>\t" + " " * 8).encode(errors="replace")
    tabs = np.flatnonzero(np.frombuffer(tabbed, np.uint8) == ord("\t"))
    unit_edges = np.append(1, tabs - np.arange(len(tabs)))
    units = np.array([text.count("\t") + 3 for text in parted])

    sizes, edges = positions(np.array(shortest), np.array(longest) + 1)
    spelling = np.repeat(np.arange(len(units)), np.diff(edges))  # of each size
    first_units = (np.cumsum(units) - units)[spelling]
    counts = np.maximum(units[spelling] + 1 - sizes, 0)
    firsts = positions(first_units, first_units + counts)[0]
    ends = unit_edges[firsts + np.repeat(sizes, counts)]
    ngrams = Tokens(tabbed.replace(b"\t", b""), unit_edges[firsts], ends)
    is_mark = (ends - ngrams.starts == 1) & np.isin(ngrams.codes[ngrams.starts], list(b"<>"))
    return ngrams[~is_mark], np.repeat(np.array(owners)[spelling], counts)[~is_mark]


def add_by_owner(
    sums: Floats, owners: Rows, table: Floats, rows: Rows, weights: np.ndarray | None = None
) -> None:
    """Add `rows` of a table to the sums of their `owners`, which are in rising order."""
    edges = owners.searchsorted(np.arange(len(sums) + 1))
    sums += span_sums(
        np.ones(len(rows), np.float32) if weights is None else weights, rows, edges, table
    )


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
    def _index(self) -> TokenIndex:
        if self.scheme not in (SCHEME, FITTED_SCHEME) and not self._hashed:
            raise W2VError(f"This model's subwords ({self.scheme}) need a newer w2v.")
        return TokenIndex(self.ngrams)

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
            ngrams, owners = ngram_spans(words)
            rows = self._index.rows(ngrams)
            pairs = np.sort((owners << 32 | rows)[rows >= 0])
            pairs = pairs[np.diff(pairs, prepend=-1) != 0]  # An n-gram counts once in its word.
            owners, rows = pairs >> 32, pairs & 0xFFFFFFFF
        sums = np.zeros((len(words), self.vectors.shape[1]), np.float32)
        add_by_owner(sums, owners, self.vectors, rows)
        counts = np.bincount(owners, minlength=len(words))
        sums /= np.maximum(counts, 1)[:, None]
        return counts > 0, sums
