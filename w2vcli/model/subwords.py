"""Vectors for unseen words, composed from the pieces that training saw."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from w2vcli.model.search import Doubles, Floats

_WORDS_TO_FIT, _RIDGE = 5_000, 0.01


class Subwords:
    """One vector for each piece. `pieces` may be a function, which is called on first need.

    A mean of pieces is an input vector, which the model's vectors need not be. `projection` takes
    it there: dim rows to multiply by, and one more to add.
    """

    def __init__(
        self,
        scheme: str,
        pieces: list[str] | Callable[[], list[str]],
        vectors: Floats,
        projection: Floats | None = None,
    ) -> None:
        self.scheme = scheme
        self.vectors = vectors
        dim = vectors.shape[-1]
        self.projection = (
            np.eye(dim + 1, dim, dtype=np.float32) if projection is None else projection
        )
        self._pieces = pieces

    @cached_property
    def pieces(self) -> list[str]:
        return self._pieces() if callable(self._pieces) else self._pieces

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {piece: row for row, piece in enumerate(self.pieces)}

    def compose(self, word: str) -> Floats | None:
        """A vector from the trained pieces of `word`, or None if it has none."""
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
        from w2vcli.corpus.subwords import pieces_of

        rows = [self._rows[piece] for piece in pieces_of(word, self.scheme) if piece in self._rows]
        return self.vectors[rows].mean(axis=0, dtype=np.float64) if rows else None
