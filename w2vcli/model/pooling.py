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
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import get_args

import numpy as np

from w2vcli.arrays import Doubles, Flags, Floats, Rows, lengths, positions, span_sums, unit
from w2vcli.errors import UsageError
from w2vcli.machine import one_blas_thread
from w2vcli.model.neighbors import Pooling
from w2vcli.model.parts import ModelParts
from w2vcli.model.token_index import Tokens

_COMMON_SHARE = 0.02
_WHITENING_WORDS = 100_000
_MOST_WHITENED_DIMENSIONS = 2048
_DAMPING = 5
_SPELLING_BITS = 12
_FULL_WORD_LETTERS = 6
_BLOCK_VALUES = 1 << 18
_TILE_ROWS = 2048
_REMEMBERED_VALUES = 1 << 23
# In UTF-8, a digit or a letter of Chinese, Japanese or Korean begins with one of these bytes.
_WIDE_LETTER_BYTES = [*b"0123456789", *range(0xE3, 0x100)]


def word_weights(counts: np.ndarray) -> Doubles:
    """How much each word tells about a text. The rarest has the weight 1."""
    weights = np.log1p(_COMMON_SHARE * counts.sum() / counts)
    return np.asarray(weights / weights.max())


class WordSpace:
    """The weight and the direction of any word."""

    def __init__(self, model: ModelParts) -> None:
        self.vectors, self.model = model.vectors, model
        counts = model.estimated_counts()
        self._shares = counts / counts.sum()
        self.weights = word_weights(counts)
        self._unit_scales, self._whitened_scales = np.full((2, len(counts)), np.nan)

    def direction_sums(self, weights: Doubles, rows: Rows, edges: Rows) -> Doubles:
        """For each span between `edges`, the weighted sum of the directions of its `rows`.

        Whitening is linear, so it is applied once to each sum, and not to each word.
        """
        self._learn_scales(rows)
        weights = weights * self._whitened_scales[rows]
        sums = span_sums(weights * self._unit_scales[rows], rows, edges, self.vectors)
        return self._whiten(sums, _totals(weights, edges))

    def guess(
        self, words: Tokens, is_composed: np.ndarray, composed: Floats
    ) -> tuple[Doubles, Floats, Rows]:
        """Each unknown word's weight and direction, and the row of a stem to add to it, or -1."""
        directions, meanings = self._spellings(words), composed[is_composed]
        directions[is_composed] += unit(self._whiten(meanings, lengths(meanings)))
        stems = np.where(is_composed, -1, self.model.token_index.stems(words))
        # A long unknown word is rare, and so informative. A short one may be a removed stop word.
        weights = np.minimum(_letters(words) / _FULL_WORD_LETTERS, 1) ** 2
        # The two unit vectors are about orthogonal, so their sum has the length √2.
        weights[is_composed | (stems >= 0)] /= np.sqrt(2)
        return weights, directions, stems

    def _whiten(self, sums: Floats | Doubles, totals: np.ndarray) -> Doubles:
        """Centre and whiten weighted sums of unit vectors, given the total weight of each."""
        centre, matrix = self._whitening
        centred: Doubles = sums - totals[:, None] * centre
        return centred if matrix is None else centred @ matrix

    def _learn_scales(self, rows: Rows) -> None:
        """Find the factors that scale a new row to length 1, before whitening and after."""
        missing = np.unique(rows[np.isnan(self._whitened_scales[rows])])
        for start in range(0, len(missing), _TILE_ROWS):
            tile = missing[start : start + _TILE_ROWS]
            vectors = self.vectors[tile]
            raw = lengths(vectors)
            whitened = lengths(self._whiten(unit(vectors), raw > 0))
            is_usable = (raw > 1e-20) & (whitened > 1e-9)
            self._unit_scales[tile] = is_usable / np.maximum(raw, 1e-20)
            self._whitened_scales[tile] = is_usable / np.maximum(whitened, 1e-9)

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
        damping = _DAMPING * (mass @ mass) * abs(variances.sum()) + 1e-9
        return centre, (axes / np.sqrt(np.abs(variances) + damping)) @ axes.T

    def _spellings(self, words: Tokens) -> Floats:
        """Random but fixed unit vectors, which are alike where words share runs of 4 bytes."""
        fours = np.ndarray(len(words.text) - 3, "<u4", words.text.lower(), strides=(1,))
        # The spaces on either side belong to the first run and to the last.
        starts, edges = positions(words.starts - 1, words.ends - 2)
        # Fibonacci hashing: the top bits of the product depend on all four bytes.
        hashes = fours[starts] * np.uint32(2654435761) >> (32 - _SPELLING_BITS)
        sums = span_sums(np.ones(len(hashes), np.float32), hashes, edges, self._random_signs)
        sums /= np.sqrt(np.maximum(np.einsum("ij,ij->i", sums, sums), 1))[:, None]
        return sums

    @cached_property
    def _random_signs(self) -> Floats:
        """Rows of ±1. A hash function makes them, as NumPy's random streams may change."""
        dim = self.vectors.shape[1]
        noise = hashlib.shake_128(b"w2v spelling").digest((dim << _SPELLING_BITS) // 8)
        bits = np.unpackbits(np.frombuffer(noise, np.uint8)).reshape(-1, dim)
        return np.where(bits, np.float32(1), np.float32(-1))


class Pooler:
    """Turns lines of tokens into float32 rows, and counts what it could not use."""

    def __init__(self, space: WordSpace, pooling: Pooling) -> None:
        if pooling not in get_args(Pooling):
            raise UsageError(f"--pooling is {' or '.join(get_args(Pooling))}, not {pooling!r}.")
        self._space = space
        self._pooling = pooling
        self.tokens = self.unknown_tokens = self.texts = self.empty_texts = 0
        self.has_word = np.zeros(len(space.vectors), np.bool_)
        """Whether each of the model's words has been met."""
        self._composed: dict[str, tuple[bool, Floats]] = {}

    def matrix(self, groups: Iterable[Sequence[bytes]]) -> Floats:
        """One matrix with a row for every line in `groups`."""
        blocks = [block for lines in groups for block in self.blocks(lines)]
        return np.concatenate([self._space.vectors[:0], *blocks])

    def blocks(self, lines: Sequence[bytes]) -> Iterator[Floats]:
        """A row for each line, in blocks of a bounded size. With no known word, it is zeros."""
        step = max(1, _BLOCK_VALUES // self._space.vectors.shape[1])
        for start in range(0, len(lines), step):
            with one_blas_thread():
                block = self._pool(*Tokens.of_lines(lines[start : start + step]))
            yield block

    def _pool(self, tokens: Tokens, edges: Rows) -> Floats:
        space, rows = self._space, self._space.model.token_index.rows(tokens)
        is_found, unknown = rows >= 0, np.flatnonzero(rows < 0)
        words, places = tokens[unknown].distinct()
        is_composed, guesses = self._compose(words.words())
        self.has_word[rows[is_found]] = True
        is_found[unknown] = is_composed[places]
        found, unknown_edges = _totals(is_found.astype(int), edges), unknown.searchsorted(edges)
        # A token without a row stands as row 0, with the weight 0.
        if self._pooling == "mean":
            sums = span_sums(rows >= 0, rows.clip(0), edges, space.vectors)
            sums += span_sums(is_composed[places], places, unknown_edges, guesses)
            pooled = sums / np.maximum(found, 1)[:, None]
        else:
            guessed_weights, guesses, stems = space.guess(words, is_composed, guesses)
            weights = space.weights[rows]
            weights[unknown], rows[unknown] = guessed_weights[places], stems[places]
            known = space.direction_sums(weights * (rows >= 0), rows.clip(0), edges)
            pooled = unit(known + span_sums(weights[unknown], places, unknown_edges, guesses))
        pooled[found == 0] = 0

        self.tokens += len(tokens)
        self.unknown_tokens += len(places)
        self.texts += len(found)
        self.empty_texts += int((found == 0).sum())
        return np.asarray(pooled, np.float32)

    def _compose(self, words: list[str]) -> tuple[Flags, Floats]:
        """`compose_all` with a cache, since most unknown words of an archive come again."""
        known, dim = self._composed, self._space.vectors.shape[1]
        if len(known) * dim > _REMEMBERED_VALUES:
            known.clear()
        new = [word for word in words if word not in known]
        known.update(zip(new, zip(*self._space.model.compose_all(new), strict=True), strict=True))
        is_composed = np.array([known[word][0] for word in words], np.bool_)
        return is_composed, np.array([known[word][1] for word in words], np.float32).reshape(
            -1, dim
        )


def _letters(words: Tokens) -> np.ndarray:
    """The length of each word, in which a digit or a CJK letter counts as three letters."""
    starts, owners = words.letter_starts()
    is_wide = np.isin(words.codes[starts], _WIDE_LETTER_BYTES)
    return np.bincount(owners, 1 + 2 * is_wide, len(words))


def _totals(values: np.ndarray, edges: Rows) -> Doubles:
    """The sum of each span."""
    totals, is_filled = np.zeros(len(edges) - 1), np.diff(edges) > 0
    totals[is_filled] = np.add.reduceat(values, edges[:-1][is_filled])
    return totals
