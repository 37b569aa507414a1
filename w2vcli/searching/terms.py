"""The terms that texts and queries are matched by: their words, and n-grams of their letters.

N-grams ignore spaces, so they find a word inside a compound or an inflected form, however that was
cut or hyphenated. A term's key is a hash of 36 bits. Index files hold keys, so it cannot change.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2vcli.arrays import Rows
from w2vcli.searching.folding import FIRST_INDIC, LINE_END, SPACE
from w2vcli.tokenizing.letters import Letters, as_letters

Keys = NDArray[np.uint64]
KEY_BITS = 36
_LAST_LETTER_BITS = 8
"""An n-gram's key ends with its last letter, so those that begin alike form a range of keys."""
_FIRST_CJK = 0x2E80
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


class Terms(NamedTuple):
    """The key of each term, and the number of the line that it is in."""

    keys: Keys
    lines: Rows


def word_terms(folded: str) -> Terms:
    """The words of some lines."""
    letters = as_letters(f"\n{folded}\n")
    letters = letters[(letters != SPACE) | (np.roll(letters, 1) > SPACE)]
    gaps = np.flatnonzero(letters <= SPACE)
    # A word's key is the sum of a hash of each letter with its distance from the gap before it.
    distances = np.arange(len(letters)) - gaps.repeat(np.diff(gaps, append=len(letters)))
    hashes = (distances << 21 | letters).astype(np.uint64) * _MULTIPLIER
    sums = np.add.reduceat((hashes ^ hashes >> 32) * (distances > 0), gaps)
    lines = (letters[gaps] == LINE_END).cumsum() - 1
    keys = np.asarray(sums * _MULTIPLIER >> 64 - KEY_BITS, np.uint64)
    return Terms(keys[sums > 0], lines[sums > 0])


def ngram_terms(folded: str, is_query: bool = False) -> Terms:
    """The n-grams of some lines.

    An n-gram has 4 letters of an alphabet, or 3 of Thai or an Indic script. In Chinese, Japanese
    and Korean it has 2, and each single letter is a term too. In a text, the end of a line may be
    an n-gram's last letter, so that `query_ranges` finds a short query there as well.
    """
    letters = as_letters(f"{folded}\n\n\n\n")
    letters = letters[letters != SPACE]
    first, second, third, fourth = (letters[n : len(letters) - 3 + n] for n in range(4))
    lines = (first == LINE_END).cumsum()
    one = _hashed(np.uint64(0), first)
    two = _hashed(one, second)
    is_cjk, is_alphabet = first >= _FIRST_CJK, first < FIRST_INDIC
    prefixes = np.where(is_alphabet, _hashed(two, third), two)
    lasts = np.where(is_alphabet, fourth, third) * ~is_cjk
    is_whole = (first != LINE_END) & (second != LINE_END) & ~(is_alphabet & (third == LINE_END))
    if is_query:
        is_whole &= lasts != LINE_END
    keys = [_key(prefixes, lasts)[is_whole], _key(one[is_cjk], 0)]
    return Terms(np.concatenate(keys), np.concatenate([lines[is_whole], lines[is_cjk]]))


def query_ranges(folded: str) -> Keys:
    """For each distinct n-gram of a query, the start and the end of the keys that it matches.

    A query that is one letter short of an n-gram matches all those that begin with it.
    """
    keys = np.unique(ngram_terms(folded, is_query=True).keys)
    if len(keys):
        return single_keys(keys)
    firsts = ngram_terms(folded).keys >> _LAST_LETTER_BITS << _LAST_LETTER_BITS
    return np.column_stack([firsts, firsts + (1 << _LAST_LETTER_BITS)])


def single_keys(keys: Keys) -> Keys:
    """Ranges that each hold one of these keys."""
    return np.column_stack([keys, keys + 1])


def _hashed(before: Keys | np.uint64, letters: Letters) -> Keys:
    return np.asarray((before ^ letters ^ before >> 29) * _MULTIPLIER)


def _key(prefixes: Keys, lasts: Letters | int) -> Keys:
    high = prefixes >> 64 - KEY_BITS + _LAST_LETTER_BITS
    return np.asarray(high << _LAST_LETTER_BITS | lasts & (1 << _LAST_LETTER_BITS) - 1, np.uint64)
