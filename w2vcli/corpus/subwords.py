"""Cutting a word into the overlapping pieces that give unseen words a vector.

Pieces are runs of the units that a reader of the script sees, so a vowel sign never leaves its
letter. A model names its scheme, so a scheme must not change once models have been saved with it.
"""

import unicodedata
from collections.abc import Sequence
from itertools import accumulate

import regex

from w2vcli.errors import W2VError

SCHEME = "script-1"

_MOST_UNITS = 64
# A consonant with the vowels written before, on and after it, and a silenced letter.
_THAI_CLUSTER = regex.compile(r"[เ-ไ]?\X(?:[ะาำๅ]\p{M}*)*(?:[ก-ฮ][ิุ]?์)?")
_GRAPHEME = regex.compile(r"\X")
_SCRIPT = regex.compile(
    r"(?P<thai>\p{Thai})|(?P<hangul>\p{Hangul})|(?P<han>[\p{Han}\p{Hiragana}\p{Katakana}])"
    r"|(?P<indic>[\u0900-\u0dff])"
)


def pieces_of(word: str, scheme: str) -> list[str]:
    """The distinct pieces of `word`, with `<` and `>` marking its ends."""
    if scheme != SCHEME:
        raise W2VError(f"This model's subwords ({scheme}) need a newer w2v.")
    found = _SCRIPT.search(word)
    match found and found.lastgroup:
        case "thai":
            pieces = _runs(_THAI_CLUSTER.findall(word), 1, 4)
        case "hangul":
            pieces = _runs(word, 1, 2) + _runs(unicodedata.normalize("NFD", word), 4, 5)
        case "han":
            pieces = _runs(word, 1, 2)
        case "indic":
            pieces = _runs(_GRAPHEME.findall(word), 2, 4)
        case _:
            pieces = _runs(word if word.isascii() else _GRAPHEME.findall(word), 3, 6)
    return [piece for piece in dict.fromkeys(pieces) if piece not in ("<", ">")]


def _runs(units: Sequence[str], shortest: int, longest: int) -> list[str]:
    marked = ["<", *units[:_MOST_UNITS], ">"]
    text, edges = "".join(marked), [0, *accumulate(map(len, marked))]
    sizes = range(shortest, longest + 1)
    return [text[a:b] for size in sizes for a, b in zip(edges, edges[size:], strict=False)]
