"""Finding many tokens in a vocabulary at once, without making a Python object of each.

A token is a span of one UTF-8 text, and is known by a 64-bit hash of its bytes. Two different
tokens share a hash once in about 10¹⁹ pairs, or if they agree in length and in their first 1 KB.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from w2vcli.arrays import Doubles, Rows, positions

Keys = NDArray[np.uint64]

_MOST_HASHED_BYTES = 1024
_MASKS = np.array([(1 << 8 * size) - 1 for size in range(9)], np.uint64)
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_SHORTEST_STEM, _LONGEST_STEM = 3, 47  # bytes


@dataclass(frozen=True)
class Tokens:
    """Token i is `text[starts[i] : ends[i]]`. The text has a space before and 8 after them all."""

    text: bytes
    starts: Rows
    ends: Rows

    @classmethod
    def of_words(cls, words: Sequence[bytes]) -> "Tokens":
        sizes = np.fromiter(map(len, words), np.intp, len(words))
        ends = np.cumsum(sizes + 1)
        return cls(b" ".join([b"", *words, b" " * 7]), ends - sizes, ends)

    @classmethod
    def of_lines(cls, lines: Sequence[bytes]) -> tuple["Tokens", Rows]:
        """The tokens of all lines, and the edges: line i has tokens edges[i] to edges[i + 1]."""
        whole = cls.of_words(lines)
        spaces = np.flatnonzero(whole.codes == ord(" "))
        is_token = np.diff(spaces) > 1
        starts, ends = spaces[:-1][is_token] + 1, spaces[1:][is_token]
        return cls(whole.text, starts, ends), np.append(
            starts.searchsorted(whole.starts), len(ends)
        )

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, chosen: np.ndarray) -> "Tokens":
        return Tokens(self.text, self.starts[chosen], self.ends[chosen])

    @property
    def codes(self) -> NDArray[np.uint8]:
        return np.frombuffer(self.text, np.uint8)

    def words(self) -> list[str]:
        spans = zip(self.starts.tolist(), self.ends.tolist(), strict=True)
        return [self.text[start:end].decode() for start, end in spans]

    def letter_starts(self, shift: int = 0) -> tuple[Rows, Rows]:
        """Where letters start in each token, or `shift` bytes further on, and in which token."""
        places, edges = positions(self.starts + shift, self.ends + shift)
        is_start = self.codes[places] & 0xC0 != 0x80
        return places[is_start], np.repeat(np.arange(len(self)), np.diff(edges))[is_start]

    def distinct(self) -> tuple["Tokens", Rows]:
        """Each token once, and for each of these tokens its place among those."""
        _, firsts, places = np.unique(self.keys, return_index=True, return_inverse=True)
        return self[firsts], places

    @cached_property
    def keys(self) -> Keys:
        """The hashes, which grow together by 8 bytes at a time."""
        eights = np.ndarray(len(self.text) - 7, "<u8", self.text, strides=(1,))
        sizes = self.ends - self.starts
        keys = _mixed(eights[self.starts] & _MASKS[np.minimum(sizes, 8)]) + sizes.astype(np.uint64)
        longer = np.flatnonzero(sizes > 8)
        for done in range(8, _MOST_HASHED_BYTES, 8):
            if not len(longer):
                break
            left = sizes[longer] - done
            more = eights[self.starts[longer] + done] & _MASKS[np.minimum(left, 8)]
            keys[longer] = _mixed(_mixed(keys[longer]) ^ more)
            longer = longer[left > 8]
        return keys


def _mixed(values: Keys) -> Keys:
    """A one-to-one scramble in which the high bits depend on all bits, and the low on the high."""
    values = values * _MULTIPLIER
    values ^= values >> np.uint64(32)
    return values


class TokenIndex:
    """The rows of a vocabulary, sorted by hash, and where each range of hashes starts."""

    def __init__(self, words: Sequence[str]) -> None:
        keys = Tokens.of_words([word.encode(errors="replace") for word in words]).keys
        order = np.argsort(keys, kind="stable")
        # The largest possible key ends every search.
        self._keys = np.append(keys[order], _MASKS[8])
        self._rows = np.append(order, -1)
        bits = len(words).bit_length() + 1
        self._shift = np.uint64(64 - bits)
        self._firsts = self._keys.searchsorted(np.arange(1 << bits, dtype=np.uint64) << self._shift)

    def rows(self, tokens: Tokens) -> Rows:
        """The row of each token, or -1."""
        keys = tokens.keys
        places = self._firsts[(keys >> self._shift).astype(np.intp)]
        behind = np.flatnonzero(self._keys[places] < keys)
        while len(behind):
            places[behind] += 1
            behind = behind[self._keys[places[behind]] < keys[behind]]
        return np.where(self._keys[places] == keys, self._rows[places], -1)

    def longest(self, tokens: Tokens) -> tuple[Rows, Rows]:
        """The row of the longest word that each token starts with, and its end; or -1 and 0."""
        cuts, owners = tokens.letter_starts(shift=1)
        rows = self.rows(Tokens(tokens.text, tokens.starts[owners], cuts))
        found = np.flatnonzero(rows >= 0)
        found = found[np.diff(owners[found], append=-1) != 0]
        longest, ends = np.full(len(tokens), -1, np.intp), np.zeros(len(tokens), np.intp)
        longest[owners[found]], ends[owners[found]] = rows[found], cuts[found]
        return longest, ends

    def stems(self, tokens: Tokens) -> Rows:
        """The row of the longest other word that each token starts with, or -1."""
        most = np.minimum(tokens.ends - 1, tokens.starts + _LONGEST_STEM)
        rows, ends = self.longest(Tokens(tokens.text, tokens.starts, most))
        return np.where(ends - tokens.starts >= _SHORTEST_STEM, rows, -1)

    def words_inside(self, words: Sequence[str]) -> tuple[Rows, Rows, Doubles]:
        """The owner, row and share of the letters of each known word that is in no longer one."""
        tokens = Tokens.of_words([word.encode(errors="replace") for word in words])
        starts, owners = tokens.letter_starts()
        rows, ends = self.longest(Tokens(tokens.text, starts, tokens.ends[owners]))
        found = np.flatnonzero(np.diff(np.maximum.accumulate(ends), prepend=0))
        letters = starts.searchsorted(ends[found]) - found
        return owners[found], rows[found], letters / np.bincount(owners)[owners[found]]
