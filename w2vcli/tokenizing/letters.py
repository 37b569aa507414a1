"""Text as an array of code points, on which numpy works many times as fast as a pattern does."""

from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from w2vcli.arrays import Flags

Letters = NDArray[np.uint32]
Places = NDArray[np.intp]
"""Gap i lies before letter i, so a word goes from the gap at its start to the gap at its end."""


def as_letters(text: str) -> Letters:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")


def as_text(letters: Letters) -> str:
    return str(letters.data, "utf-32-le", "surrogatepass")


def distinct(letters: Letters) -> Letters:
    is_used = np.zeros(letters.max() + 1, np.bool_)
    is_used[letters.astype(np.intp)] = True
    return np.flatnonzero(is_used).astype("<u4")


class PairFinder:
    """Finds some pairs of letters, and some letters `alone`.

    They may have 255 different letters.
    """

    def __init__(self, pairs: Collection[str], alone: str) -> None:
        known = sorted(set("".join(pairs) + alone))
        # Class 0 is any other letter. The last entry stands for all letters beyond it.
        self._classes = np.zeros(ord(known[-1]) + 2, np.uint16)
        self._classes[as_letters("".join(known))] = np.arange(1, len(known) + 1)
        self._is_wanted = np.zeros((len(known) + 1, 256), np.bool_)
        self._is_wanted[*self._classes[as_letters("".join(pairs))].reshape(-1, 2).T] = True
        self._is_wanted[self._classes[as_letters(alone)]] = True

    def __call__(self, letters: Letters) -> Places:
        classes = self._classes.take(letters, mode="clip")
        pairs = classes << 8
        pairs[:-1] |= classes[1:]
        return np.flatnonzero(self._is_wanted.take(pairs))


def with_spaces(letters: Letters, is_cut: Flags) -> str:
    """The text with a space in each gap that `is_cut`."""
    # Before each letter goes a space or a zero, and the zeros go again: faster than np.insert.
    pairs = np.column_stack([is_cut * np.uint32(ord(" ")), letters]).ravel()
    return as_text(pairs.compress(pairs != 0))
