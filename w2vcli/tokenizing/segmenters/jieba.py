"""Chinese, by jieba. Its dictionary is simplified, so a simplified copy decides the cuts."""

import re
from collections.abc import Sequence
from itertools import compress, count

import numpy as np
import rjieba

from w2vcli.tokenizing.chinese import chinese_converter
from w2vcli.tokenizing.letters import as_letters, as_text
from w2vcli.tokenizing.segmenters import Segment

_LATIN = re.compile("([A-Za-z][A-Za-z]*)")
_MIXED = re.compile(r"[A-Za-z](?:[^\x00-\x7f]|(?<=[^\x00-\x7f].))")


def load(words: Sequence[str]) -> Segment:
    convert = chinese_converter("t2s")

    def simplified(text: str) -> str:
        copy = convert(text)
        return copy if len(copy) == len(text) else text

    cut = rjieba.cut
    if words:
        jieba = rjieba.Jieba()
        for word in words:
            jieba.add_word(simplified(word), None, None)
        cut = jieba.cut

    def cut_whole(runs: Sequence[str]) -> list[str]:
        # Neither library reads across a line break, and each is faster on one long text.
        text = "\n".join(runs)
        copy = convert(text)
        letters = as_letters(text)
        is_break = letters == ord("\n")
        if not np.array_equal(is_break, as_letters(copy) == ord("\n")):
            copy = "\n".join(map(simplified, runs))
        words = cut(copy.upper())  # as the Latin letters in jieba's dictionary are
        spaced = as_letters(" ".join(words)).copy()
        spaced[np.flatnonzero(spaced != ord(" "))] = letters
        return as_text(spaced).split(" \n ") if runs else []

    def segment(runs: Sequence[str]) -> list[str]:
        cuts = cut_whole(runs)
        # Latin letters stay apart, unless jieba knows a word such as T恤 that takes all of them.
        parted = {
            index: list(filter(None, _LATIN.split(runs[index])))
            for index in compress(count(), map(_LATIN.search, runs))
            if not _has_mixed_word(runs[index], cuts[index])
        }
        han = iter(cut_whole([p for parts in parted.values() for p in parts if not p.isascii()]))
        for index, parts in parted.items():
            cuts[index] = " ".join(part if part.isascii() else next(han) for part in parts)
        return cuts

    return segment


def _has_mixed_word(run: str, spaced: str) -> bool:
    """Whether a word has both Latin and Han letters, and no row of Latin letters was cut."""
    return bool(_MIXED.search(spaced)) and _LATIN.findall(spaced) == _LATIN.findall(run)
