"""Which pieces get a row, and which rows make up each word."""

from array import array
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from w2vcli.corpus.subwords import SCHEME, pieces_of
from w2vcli.kernels.pieces import Pieces

_PIECES_A_WORD, _ROOM_AT_LEAST = 3, 50_000
_BUSIEST = 2e-3
"""A piece in more tokens than this share learns more slowly. At the full rate it would drag all
words along with it, and training could diverge."""


@dataclass(frozen=True)
class PieceTable:
    """Piece i has the row i places after the words', and is in the share rates[i] of tokens."""

    names: list[str]
    rates: NDArray[np.float64]
    of_words: Pieces


NO_PIECES = PieceTable(
    [], np.zeros(0), Pieces(np.zeros(0, np.int64), np.zeros(0, np.int32), np.zeros(0, np.float32))
)


def build_piece_table(words: Sequence[str], word_rates: NDArray[np.float64]) -> PieceTable:
    """Give rows to the pieces that most words share, up to a few for each word."""
    names, listed, lengths = _list_rows(words)
    holders = np.bincount(listed)[len(words) :]
    kept = np.argsort(-holders, kind="stable")[: max(_ROOM_AT_LEAST, _PIECES_A_WORD * len(words))]
    old_rows = np.append(np.arange(len(words)), len(words) + kept)
    new_rows = np.full(len(words) + len(names), -1, np.int32)
    new_rows[old_rows] = np.arange(len(old_rows))
    rows = new_rows[listed]
    lengths = np.add.reduceat(rows >= 0, np.cumsum(lengths) - lengths, dtype=np.int64)
    rows = rows[rows >= 0]

    rates = np.bincount(rows, np.repeat(word_rates, lengths)).astype(np.float64)
    gains = np.minimum(1, _BUSIEST / rates).astype(np.float32)
    gains[: len(words)] = 1
    of_words = Pieces(np.append(0, np.cumsum(lengths)), rows, gains[rows])
    return PieceTable([names[piece] for piece in kept.tolist()], rates[len(words) :], of_words)


def _list_rows(words: Sequence[str]) -> tuple[list[str], NDArray[np.int32], NDArray[np.int64]]:
    """Every piece; each word's own row and its pieces' rows; and how many rows each word has."""
    rows: dict[str, int] = {}
    listed, lengths = array("i"), []
    for row, word in enumerate(words):
        pieces = pieces_of(word, SCHEME)
        listed.append(row)
        listed.extend([rows.setdefault(piece, len(words) + len(rows)) for piece in pieces])
        lengths.append(1 + len(pieces))
    return list(rows), np.frombuffer(listed, np.int32), np.array(lengths)
