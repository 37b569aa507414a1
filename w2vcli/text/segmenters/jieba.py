"""Chinese, by jieba. Its dictionary is simplified, so a simplified copy decides the cuts."""

import re
from collections.abc import Sequence
from itertools import accumulate, pairwise

import opencc
import rjieba

from w2vcli.text.segmenters import Segment

_LATIN = re.compile("([A-Za-z]+)")


def load(words: Sequence[str]) -> Segment:
    converter = opencc.OpenCC("t2s")

    def simplified(text: str) -> str:
        copy: str = converter.convert(text)
        return copy if len(copy) == len(text) else text

    cut = rjieba.cut
    if words:
        jieba = rjieba.Jieba()
        for word in words:
            jieba.add_word(simplified(word), None, None)
        cut = jieba.cut

    def cut_whole(run: str) -> list[str]:
        # jieba's dictionary has its Latin letters in upper case.
        offsets = accumulate(map(len, cut(simplified(run).upper())), initial=0)
        return [run[start:end] for start, end in pairwise(offsets)]

    def segment(run: str) -> list[str]:
        words, parts = cut_whole(run), _LATIN.split(run)
        if len(parts) == 1:
            return words
        # Latin letters stay apart, unless jieba knows a word such as T恤 that takes all of them.
        has_mixed_word = any(_LATIN.search(word) and not word.isascii() for word in words)
        if has_mixed_word and _LATIN.findall(" ".join(words)) == parts[1::2]:
            return words
        return [
            w for part in parts if part for w in ([part] if part.isascii() else cut_whole(part))
        ]

    return segment
