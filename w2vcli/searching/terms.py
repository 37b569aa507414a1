"""The terms that texts and queries are matched by: their words, and n-grams of their letters.

N-grams reach across the cuts between words, so they find a word inside a compound or an inflected
form, however that was cut. A term's key is a hash. Index files hold the keys, so it cannot change.
"""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from w2vcli.arrays import Rows
from w2vcli.tokenizing.letters import as_letters
from w2vcli.tokenizing.recipe import Recipe
from w2vcli.tokenizing.scripts import converted

Keys = NDArray[np.uint64]
_FIRST_INDIC, _FIRST_CJK, _MULTIPLIER = 0x900, 0x2E80, np.uint64(0x9E3779B97F4A7C15)


def folded(lines: Iterable[str], recipe: Recipe) -> list[str]:
    """Without what a search ignores: case, the joins in phrases, and merged Chinese variants."""
    plain = [line.lower().replace("_", " ") for line in lines]
    return converted(plain, "t2s") if recipe.merges_variants else plain


def terms(lines: list[str], is_query: bool = False) -> Iterator[tuple[Keys, Rows]]:
    """The key and the line of each term: first of the words, then of the n-grams for each n.

    An n-gram has 4 letters of an alphabet, 3 of Thai or an Indic script, or 2 of Chinese, Japanese
    or Korean. Texts have those with one letter less too, since a whole query may be that short.
    """
    letters = as_letters("\n".join(["", *lines, ""]))
    gaps = np.flatnonzero(letters <= ord(" "))
    # A word's key is the sum of a hash of each letter and its distance from the gap before.
    places = np.arange(len(letters)) - gaps.repeat(np.diff(gaps, append=len(letters)))
    hashes = np.uint64(places << 21 | letters) * _MULTIPLIER
    keys = np.add.reduceat((hashes ^ hashes >> 32) * (places > 0), gaps) * _MULTIPLIER
    yield keys[keys > 0], (letters[gaps] == ord("\n")).cumsum()[keys > 0] - 1

    may_be_cut = letters >= _FIRST_INDIC
    letters = letters[(letters != ord(" ")) | ~(np.roll(may_be_cut, 1) | np.roll(may_be_cut, -1))]
    sizes = np.int8(4) - (letters >= _FIRST_INDIC) - (letters >= _FIRST_CJK)
    has_break = is_break = letters == ord("\n")
    owners, keys = is_break.cumsum() - 1, np.full(len(letters), _MULTIPLIER)
    for n in range(1, 5):
        keys = (keys ^ np.roll(letters, 1 - n)) * _MULTIPLIER
        has_break = has_break | np.roll(is_break, 1 - n)
        is_shorter = sizes == n + 1
        if is_query and n > 1:  # A single Chinese or Korean letter has a meaning of its own.
            is_shorter &= np.roll(is_break, 1) & np.roll(is_break, -n)
        starts = np.flatnonzero(((sizes == n) | is_shorter) & ~has_break)
        yield keys[starts], owners[starts]
