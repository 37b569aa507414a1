"""Pooling the vectors of a text's words into one vector for the text.

"mean" is the textbook average. "weighted" is the sum of weight(word) × direction(word), scaled to
length 1:

- The weight is log(1 + 0.02 / p), for a word that makes up the share p of the corpus.
- The direction is the word's unit vector after centring and whitening, so that what all words
  have in common counts for little (Zipfian whitening: Yokoi et al. 2024).
- An unknown word gets a direction from its spelling, and from the known word that it starts with.

All of this follows from the model alone, so a text's vector never depends on other texts.
"""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import repeat
from typing import TYPE_CHECKING, get_args

import numpy as np
from scipy.sparse import csr_array

from w2vcli.errors import UsageError
from w2vcli.model.search import Doubles, Floats, Pooling, Rows, lengths, unit

if TYPE_CHECKING:
    from w2vcli.model.embeddings import Embeddings

_COMMON_SHARE = 0.02
_WHITENING_WORDS = 100_000
_MOST_WHITENED_DIMENSIONS = 2048
_SHRINKAGE = 5
_SPELLING_BITS = 12
_SPELLING_BYTES = 4
_SHORTEST_STEM, _LONGEST_STEM = 3, 48  # bytes
_FULL_WORD_LETTERS = 6
_CACHED_WORDS = 1 << 13
_BLOCK_VALUES = 1 << 18
_TILE_ROWS = 2048

# How many letters the character is worth that a byte of UTF-8 starts. A digit, and a character of
# Chinese, Japanese or Korean, says about as much as three.
_LETTERS_BY_BYTE = np.ones(256)
_LETTERS_BY_BYTE[0x80:0xC0] = 0
_LETTERS_BY_BYTE[[*b"0123456789", *range(0xE3, 0x100)]] = 3


@dataclass(frozen=True)
class Tokens:
    """The tokens of some texts. Those of text i are `words[edges[i] : edges[i + 1]]`."""

    words: list[bytes]
    edges: Rows

    @classmethod
    def of(cls, lines: Sequence[bytes]) -> "Tokens":
        joined = b" ".join(filter(None, lines))
        sizes = [line.count(b" ") + 1 if line else 0 for line in lines]
        return cls(joined.split(b" ") if joined else [], np.cumsum([0, *sizes]))


def distinct(words: Sequence[bytes]) -> tuple[list[bytes], Rows]:
    """Each word once, and for each of `words` its place in that list."""
    places = {word: place for place, word in enumerate(dict.fromkeys(words))}
    return list(places), np.fromiter(map(places.__getitem__, words), np.intp, len(words))


class WordSpace:
    """The weight and the direction of any word, given in UTF-8."""

    def __init__(self, model: "Embeddings") -> None:
        model.check_finite()
        self.vectors, self._subwords = model.vectors, model.subwords
        self._rows = {word.encode(errors="replace"): row for row, word in enumerate(model.words)}
        # A vector file has no counts, but lists frequent words first: Zipf's law stands in.
        counts = 1 / np.arange(1, len(model) + 1) if model.counts is None else model.counts
        counts = np.maximum(counts, counts[counts > 0].min(initial=1))
        self._shares = counts / counts.sum()
        weights = np.log1p(_COMMON_SHARE / self._shares)
        self.weights: Doubles = weights / weights.max()
        self._scales = np.full((2, len(model)), np.nan)
        self._composed = lru_cache(_CACHED_WORDS)(self._compose)

    def rows(self, words: Sequence[bytes]) -> Rows:
        """The row of each word, or -1."""
        return np.fromiter(map(self._rows.get, words, repeat(-1)), np.intp, len(words))

    def _compose(self, word: bytes) -> Floats | None:
        return self._subwords.compose(word.decode()) if self._subwords else None

    def composed_vectors(self, words: Sequence[bytes]) -> Floats:
        """The vectors that subwords give to unknown words, or zeros."""
        vectors = np.zeros((len(words), self.vectors.shape[1]), np.float32)
        for place, word in enumerate(words if self._subwords else ()):
            if (vector := self._composed(word)) is not None:
                vectors[place] = vector
        return vectors

    def guessed_vectors(self, words: Sequence[bytes]) -> tuple[Floats, np.ndarray]:
        """Unknown words' vectors, from subwords or else from a stem, and which were composed."""
        vectors = self.composed_vectors(words)
        is_composed = lengths(vectors) > 0
        stems = self._stems(words)
        has_stem = (stems >= 0) & ~is_composed
        vectors[has_stem] = self.vectors[stems[has_stem]]
        return vectors, is_composed

    def _stems(self, words: Sequence[bytes]) -> Rows:
        """The row of the longest known word that each word starts with, or -1."""
        rows, stems = self._rows, []
        for word in words:
            end = min(len(word) - 1, _LONGEST_STEM)
            while end >= _SHORTEST_STEM and word[:end] not in rows:
                end -= 1
            stems.append(rows[word[:end]] if end >= _SHORTEST_STEM else -1)
        return np.array(stems, np.intp)

    def directions(self, vectors: Floats) -> Doubles:
        """Whitened unit vectors. A zero vector stays zero."""
        units = unit(vectors)
        return unit(self.whiten(units, lengths(units) > 0))

    def whiten(self, sums: Floats | Doubles, totals: np.ndarray) -> Doubles:
        """Centre and whiten weighted sums of unit vectors, given the total weight of each."""
        centre, matrix = self._whitening
        centred: Doubles = sums - totals[:, None] * centre
        return centred if matrix is None else centred @ matrix

    def scales(self, rows: Rows) -> Doubles:
        """For each row, 1 / the length of its vector, and 1 / that of its whitened unit vector.

        With these, `whiten` can be applied once to a text's sum, and not to each of its words.
        """
        missing = np.unique(rows[np.isnan(self._scales[0, rows])])
        for start in range(0, len(missing), _TILE_ROWS):
            tile = missing[start : start + _TILE_ROWS]
            raw = lengths(self.vectors[tile])
            whitened = lengths(self.whiten(unit(self.vectors[tile]), raw > 0))
            is_usable = (raw > 1e-30) & (whitened > 1e-9)
            self._scales[:, tile] = np.where(is_usable, 1 / np.maximum([raw, whitened], 1e-30), 0)
        return self._scales[:, rows]

    @cached_property
    def _whitening(self) -> tuple[Doubles, Doubles | None]:
        """The mean of the unit vectors, and the inverse square root of their covariance."""
        dim = self.vectors.shape[1]
        mass = (self.weights * self._shares)[:_WHITENING_WORDS]
        mass /= mass.sum()
        if dim > _MOST_WHITENED_DIMENSIONS or len(mass) < 2:
            return np.zeros(dim), None
        centre, moments = np.zeros(dim), np.zeros((dim, dim))
        for start in range(0, len(mass), _TILE_ROWS):
            part = mass[start : start + _TILE_ROWS]
            units = unit(self.vectors[start : start + len(part)])
            centre += part @ units
            moments += (units.T * part) @ units
        variances, axes = np.linalg.eigh(moments - np.outer(centre, centre))
        # Whitening a few words in full would make them all unrelated, so it is damped the more,
        # the fewer words there are for each dimension. 1 / (mass @ mass) is their effective number.
        damping = _SHRINKAGE * (mass @ mass) * abs(variances.sum()) + 1e-9
        return centre, (axes / np.sqrt(np.abs(variances) + damping)) @ axes.T

    def spellings(self, words: Sequence[bytes]) -> Floats:
        """Random but fixed unit vectors, which are alike where words share runs of 4 bytes."""
        marked = [b"<%b>" % word.ljust(2) for word in words]
        text = np.frombuffer(b"".join(marked).lower(), np.uint8)
        sizes = np.fromiter(map(len, marked), np.intp, len(marked))
        runs = np.ndarray(len(text) - _SPELLING_BYTES + 1, "<u4", text, strides=(1,))
        edges = np.cumsum([0, *(sizes - _SPELLING_BYTES + 1).tolist()])
        skipped = np.repeat(np.arange(len(words)) * (_SPELLING_BYTES - 1), np.diff(edges))
        # Fibonacci hashing: the top bits of the product depend on all four bytes.
        hashes = runs[np.arange(edges[-1]) + skipped] * np.uint32(2654435761)
        signs = self._random_signs
        sums = _sums(np.ones(len(hashes)), hashes >> (32 - _SPELLING_BITS), edges, signs)
        sums /= np.maximum(lengths(sums), 1).astype(np.float32)[:, None]
        return sums

    @cached_property
    def _random_signs(self) -> Floats:
        """From a hash function, since NumPy's random streams may change between its versions."""
        dim = self.vectors.shape[1]
        noise = hashlib.shake_128(b"w2v spelling").digest((dim << _SPELLING_BITS) // 8)
        bits = np.unpackbits(np.frombuffer(noise, np.uint8)).reshape(-1, dim)
        return np.where(bits, np.float32(1), np.float32(-1))


class Pooler:
    """Turns lines of tokens into float32 rows, and counts what it could not use.

    With `known_only`, words that are not in the vocabulary are left out. That suits a model whose
    corpus lost its stop words, which would otherwise pass for rare words.
    """

    def __init__(self, space: WordSpace, pooling: Pooling, known_only: bool = False) -> None:
        if pooling not in get_args(Pooling):
            raise UsageError(f"--pooling is {' or '.join(get_args(Pooling))}, not {pooling!r}.")
        self._space = space
        self._pooling = pooling
        self._known_only = known_only
        self.tokens = self.unknown_tokens = self.texts = self.empty_texts = 0

    def blocks(self, lines: Sequence[bytes]) -> Iterator[Floats]:
        """A row for each line, in blocks of a bounded size. With no known word, it is zeros."""
        step = max(1, _BLOCK_VALUES // self._space.vectors.shape[1])
        for start in range(0, len(lines), step):
            yield self._pool(Tokens.of(lines[start : start + step]))

    def _pool(self, tokens: Tokens) -> Floats:
        space, rows = self._space, self._space.rows(tokens.words)
        is_known = rows >= 0
        known_edges = np.append(0, np.cumsum(is_known))[tokens.edges]
        unknown_edges = tokens.edges - known_edges
        words, places = distinct([tokens.words[n] for n in np.flatnonzero(~is_known).tolist()])
        rows, found = rows[is_known], np.diff(known_edges).astype(np.float64)
        uses_unknown = bool(words) and not self._known_only

        if self._pooling == "mean":
            sums = _sums(np.ones(len(rows)), rows, known_edges, space.vectors)
            if uses_unknown:
                composed = space.composed_vectors(words)
                sums += _sums(np.ones(len(places)), places, unknown_edges, composed)
                found += _totals(lengths(composed)[places] > 0, unknown_edges)
            pooled = sums / np.maximum(found, 1)[:, None]
        else:
            to_unit, to_direction = space.scales(rows)
            weights = space.weights[rows] * to_direction
            sums = _sums(weights * to_unit, rows, known_edges, space.vectors)
            pooled = space.whiten(sums, _totals(weights, known_edges))
            if uses_unknown:
                guessed, is_composed = space.guessed_vectors(words)
                guessed[:] = unit(space.directions(guessed) + space.spellings(words))
                pooled += _sums(_unknown_weights(words)[places], places, unknown_edges, guessed)
                found += _totals(is_composed[places], unknown_edges)
            pooled = unit(pooled)
        pooled[found == 0] = 0

        self.tokens += len(tokens.words)
        self.unknown_tokens += len(places)
        self.texts += len(found)
        self.empty_texts += int((found == 0).sum())
        return np.asarray(pooled, np.float32)


def _unknown_weights(words: Sequence[bytes]) -> Doubles:
    """A long unknown word is a rare one. A short one may be a stop word that the corpus lost."""
    edges = np.cumsum([0, *map(len, words)])
    letters = _totals(_LETTERS_BY_BYTE[np.frombuffer(b"".join(words), np.uint8)], edges)
    return np.minimum(letters / _FULL_WORD_LETTERS, 1) ** 2


def _sums(weights: np.ndarray, rows: np.ndarray, edges: Rows, table: Floats) -> Floats:
    """For each span between `edges`, the weighted sum of its `rows` of `table`."""
    matrix = csr_array((weights.astype(np.float32), rows, edges), (len(edges) - 1, len(table)))
    sums: Floats = matrix @ table
    return sums


def _totals(values: np.ndarray, edges: Rows) -> Doubles:
    """The sum of each span, which rounds the same wherever the span lies."""
    spans = np.repeat(np.arange(len(edges) - 1), np.diff(edges))
    return np.bincount(spans, values, len(edges) - 1).astype(np.float64)
