"""Korean verbs and adjectives in their dictionary form, once `pointwise.py` has cut each word.

A table says which pieces are forms of a verb. Many are spelt like a noun or a particle, so it knows
a piece by its place in the word and, where that makes a difference, by the piece after it.
"""

import functools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from w2vcli.tokenizing.segmenters import Engine, Segment
from w2vcli.tokenizing.segmenters.pointwise import TABLES

FIRST, LAST = "^", "$"
"""These stand before the first piece of a word, and after its last."""
VERB, SUFFIX = "-", "+"
"""These stand after a verb's stem, and before one that makes a verb of the piece before it."""


class Lemmas(NamedTuple):
    """What each marked piece becomes. A rule for a piece and the next one comes first."""

    alone: dict[str, str]
    before: dict[tuple[str, str], str]


@functools.cache
def read_lemmas() -> Lemmas:
    with np.load(TABLES / f"{Engine.KO_LEMMAS}.npz") as arrays:
        alone, before = (arrays[name].tobytes().decode().split() for name in Lemmas._fields)
    pairs = zip(before[::3], before[1::3], strict=True)
    return Lemmas(
        dict(zip(alone[::2], alone[1::2], strict=True)), dict(zip(pairs, before[2::3], strict=True))
    )


def marked_pieces(cuts: Sequence[str]) -> list[str]:
    return (FIRST + f"{LAST} {FIRST}".join(cuts) + LAST).split(" ")


def respeller(words: Sequence[str]) -> Segment:
    alone, before = read_lemmas()
    if own := set(words):
        alone = {piece: to for piece, to in alone.items() if piece.strip(FIRST + LAST) not in own}
        before = {pair: to for pair, to in before.items() if pair[0].strip(FIRST) not in own}

    def respell(cuts: Sequence[str]) -> list[str]:
        pieces = marked_pieces(cuts)
        pairs = zip(pieces, [*pieces[1:], ""], strict=True)
        text = " ".join(map(before.get, pairs, map(alone.get, pieces, pieces)))
        # A plain 다 after a stem is the dictionary form's own ending.
        text = text.replace(f"{VERB} 다{LAST}", f"다{LAST}").replace(VERB, "다")
        return text.replace(f" {SUFFIX}", "")[1:-1].split(f"{LAST} {FIRST}")

    return respell
