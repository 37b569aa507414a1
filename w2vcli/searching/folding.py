"""What a search ignores: case, accents, punctuation, spaces, and the script of digits and Chinese.

Texts and queries are folded alike, whatever recipe the model has. Index files hold the terms of
folded text, so a change here needs a new version of their format.
"""

import re
import unicodedata
from collections import Counter

import numpy as np

from w2vcli.tokenizing.chinese import chinese_converter
from w2vcli.tokenizing.cleaning.markup import strip_html
from w2vcli.tokenizing.cleaning.normalize import lower, normalize
from w2vcli.tokenizing.letters import Letters, as_letters, as_text
from w2vcli.tokenizing.scripts import has_han

SPACE, LINE_END = ord(" "), ord("\n")
FIRST_INDIC = 0x900
"""Folded letters below this are digits, or letters of an alphabet that has spaces between words."""
_SILENT = 0
_UNSEEN = np.iinfo(np.uint32).max
# In the scripts of India and Southeast Asia, and in kana, a mark is a letter and not an accent.
_ACCENTED = re.compile("[\x00-\u08ff\u1ab0-\u1aff\u1d00-\u20ff\ufe00-\ufe2f]")
_STROKED = str.maketrans("đðħıłøŧς", "ddhilotσ")  # Unicode does not take these apart.
# Signs that stand inside one word, as in 12,500 and R.E.M.
_INSIDE_A_WORD = re.compile(r"[,.](?:(?<=\d,)(?=\d{3}(?!\d))|(?<=\b[a-z]\.)(?=[a-z]\b))")

_FOLDED = np.empty(0, np.uint32)
"""The folded form of each code point up to the highest that has been met."""


def as_typed(text: str) -> str:
    """A text less only its case and the differences between keyboards."""
    return lower(normalize(strip_html(text, Counter())))


def fold(typed: str) -> str:
    """The letters and digits of a text `as_typed`. Any other sign becomes a space, but for LF."""
    letters = fold_letters(as_letters(_INSIDE_A_WORD.sub("", typed.replace("ß", "ss"))))
    return as_text(letters[letters != _SILENT])


def fold_letters(letters: Letters) -> Letters:
    """Each letter's folded form, in its place. An accent gives 0."""
    global _FOLDED
    table = _FOLDED  # Another thread may replace it meanwhile.
    if len(letters) and letters.max() >= len(table):
        more = np.full(letters.max() + 1 - len(table), _UNSEEN, np.uint32)
        _FOLDED = table = np.append(table, more)
    folded = table.take(letters)
    if len(letters) and folded.max() == _UNSEEN:
        new = np.unique(letters[folded == _UNSEEN])
        table[new] = [_folded(chr(code)) for code in new.tolist()]
        folded = table.take(letters)
    return folded


def _folded(letter: str) -> int:
    kind = unicodedata.category(letter)
    if kind == "Nd":
        return ord("0") + unicodedata.digit(letter)
    if kind == "Cf" or (kind[0] == "M" and _ACCENTED.match(letter)):
        return _SILENT
    if kind[0] not in "LMN":
        return LINE_END if letter == "\n" else SPACE
    if has_han(letter):
        # The second table adds Taiwan's forms, such as 著 for 着.
        return ord(chinese_converter("tw2s")(chinese_converter("t2s")(letter))[0])
    if _ACCENTED.match(letter):
        return ord(unicodedata.normalize("NFD", letter.lower())[0].translate(_STROKED))
    return ord(letter)


def words_of(folded: str, folded_tokens: str) -> tuple[str, str]:
    """The words of some folded lines, as two texts with the same lines.

    The first has the numbers and the words of alphabets, which need no engine, and so are the same
    for every recipe. The second has the tokens of all other scripts.
    """
    own, cut = as_letters(folded), as_letters(folded_tokens)
    spaced = np.where(own >= FIRST_INDIC, np.uint32(SPACE), own)
    unspaced = np.where((cut >= FIRST_INDIC) | (cut == LINE_END), cut, np.uint32(SPACE))
    return as_text(spaced), as_text(unspaced)
