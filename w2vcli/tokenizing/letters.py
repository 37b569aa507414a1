"""Text as an array of code points, on which numpy works many times as fast as a pattern does."""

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


def with_spaces(letters: Letters, is_cut: Flags) -> str:
    """The text with a space in each gap that `is_cut`."""
    # Before each letter goes a space or a zero, and the zeros go again: faster than np.insert.
    pairs = np.column_stack([is_cut * np.uint32(ord(" ")), letters]).ravel()
    return as_text(pairs.compress(pairs != 0))
