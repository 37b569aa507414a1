"""Cutting a word into the overlapping pieces that give unseen words a vector.

Pieces are runs of the units that a reader of the script sees, so a vowel sign never leaves its
letter. A model names its scheme, and a scheme never changes once models have been saved with it.
"""

import os
import unicodedata
from collections.abc import Sequence

import regex

from w2vcli.errors import W2VError

SCHEME = os.environ.get("X_SCHEME", "script-1")

_THAI_CLUSTER = regex.compile(r"[เ-ไ]?\X(?:[ะาำๅ]\p{M}*)*(?:[ก-ฮ][ิุ]?์)?")
_GRAPHEME = regex.compile(r"\X")
_SCRIPT = regex.compile(
    r"(?P<thai>\p{Thai})|(?P<hangul>\p{Hangul})|(?P<han>[\p{Han}\p{Hiragana}\p{Katakana}])"
    r"|(?P<indic>[\u0900-\u0dff])"
)


def _r(name, a, b):
    a, b = map(int, os.environ.get("X_" + name, f"{a},{b}").split(","))
    return range(a, b + 1)


LAT, TH, SYL, JAMO, HAN, IND = (
    _r("LAT", 3, 6),
    _r("TH", 2, 4),
    _r("SYL", 1, 3),
    _r("JAMO", 3, 5),
    _r("HAN", 1, 2),
    _r("IND", 2, 4),
)


def pieces_of(word: str, scheme: str) -> list[str]:
    """The distinct pieces of `word`, with `<` and `>` marking its ends."""
    if scheme == "code-points":
        return list(dict.fromkeys(_runs(word, LAT)))
    if scheme != SCHEME:
        raise W2VError(f"This model's subwords ({scheme}) need a newer w2v.")
    found = _SCRIPT.search(word)
    match found and found.lastgroup:
        case "thai":
            pieces = _runs(_THAI_CLUSTER.findall(word), TH)
        case "hangul":
            pieces = _runs(word, SYL) + _runs(unicodedata.normalize("NFD", word), JAMO)
        case "han":
            pieces = _runs(word, HAN)
        case "indic":
            pieces = _runs(_GRAPHEME.findall(word), IND)
        case _:
            pieces = _runs(word if word.isascii() else _GRAPHEME.findall(word), LAT)
    return list(dict.fromkeys(pieces))


def _runs(units: Sequence[str], lengths: range) -> list[str]:
    marked = ["<", *units[:64], ">"]
    runs = ("".join(marked[i : i + n]) for n in lengths for i in range(len(marked) - n + 1))
    return [run for run in runs if run not in ("<", ">")]
