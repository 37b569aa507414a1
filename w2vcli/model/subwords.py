"""Vectors for unseen words, composed from the pieces that training saw."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from w2vcli.model.search import Floats


class Subwords:
    """One vector for each piece. `pieces` may be a function, which is called on first need."""

    def __init__(
        self, scheme: str, pieces: list[str] | Callable[[], list[str]], vectors: Floats
    ) -> None:
        self.scheme = scheme
        self.vectors = vectors
        self._pieces = pieces

    @cached_property
    def pieces(self) -> list[str]:
        return self._pieces() if callable(self._pieces) else self._pieces

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {piece: row for row, piece in enumerate(self.pieces)}

    def compose(self, word: str) -> Floats | None:
        """The mean of the trained pieces of `word`, or None if it has none."""
        from w2vcli.corpus.subwords import pieces_of

        rows = [self._rows[piece] for piece in pieces_of(word, self.scheme) if piece in self._rows]
        if not rows:
            return None
        return np.asarray(self.vectors[rows].mean(axis=0, dtype=np.float64), dtype=np.float32)
