"""Which pieces get a row, and which rows make up each word."""

import os
from array import array
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from w2vcli.corpus.integers import Vocabulary
from w2vcli.corpus.subwords import SCHEME, pieces_of
from w2vcli.kernels.pieces import Pieces

_PIECES_A_WORD, _PIECES_AT_LEAST = float(os.environ.get("X_PW", 3)), 50_000


@dataclass(frozen=True)
class PieceTable:
    """Piece i has the row that comes i places after the last word's."""

    names: list[str]
    of_words: Pieces

    def totals(self, per_word: NDArray[np.float64]) -> NDArray[np.float64]:
        """For each piece, the sum of a figure over the words that hold it."""
        starts, rows, _ = self.of_words
        if not self.names:
            return np.zeros(0)
        return np.bincount(rows, np.repeat(per_word, np.diff(starts)))[len(per_word) :]


NO_PIECES = PieceTable(
    [], Pieces(np.zeros(0, np.int64), np.zeros(0, np.int32), np.zeros(0, np.float32))
)


def build_piece_table(vocabulary: Vocabulary) -> PieceTable:
    """Give rows to the pieces that most words share, up to a few for each word."""
    words = len(vocabulary)
    names, listed, lengths = _list_rows(vocabulary.words)
    holders = np.bincount(listed)[words:]
    room = max(_PIECES_AT_LEAST, int(_PIECES_A_WORD * words))
    kept = np.argsort(-holders, kind="stable")[:room]
    new_rows = np.full(words + len(names), -1, np.int32)
    new_rows[np.append(np.arange(words), words + kept)] = np.arange(words + len(kept))
    rows = new_rows[listed]
    lengths = np.add.reduceat(rows >= 0, np.cumsum(lengths) - lengths, dtype=np.int64)
    own = float(os.environ.get("X_OWN", 0))
    k = float(os.environ.get("X_OWNK", 0))
    if k:
        own = own * vocabulary.counts / (vocabulary.counts + k)
    own_shares = (own + (1 - own) / lengths).astype(np.float32)
    of_words = Pieces(np.append(0, np.cumsum(lengths)), rows[rows >= 0], own_shares)
    return PieceTable([names[piece] for piece in kept.tolist()], of_words)


def _list_rows(words: Sequence[str]) -> tuple[list[str], NDArray[np.int32], NDArray[np.int64]]:
    """Every piece, each word's own row and its pieces' rows, and how many each word has."""
    rows: dict[str, int] = {}
    listed, lengths = array("i"), []
    for row, word in enumerate(words):
        pieces = pieces_of(word, SCHEME)
        listed.append(row)
        listed.extend([rows.setdefault(piece, len(words) + len(rows)) for piece in pieces])
        lengths.append(1 + len(pieces))
    return list(rows), np.frombuffer(listed, np.int32), np.array(lengths)
