"""Chinese, by jieba. Its dictionary is simplified, so a simplified copy decides the cuts."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

import opencc
import rjieba

from w2vcli.text.segmenters import Segment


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

    def segment(run: str) -> list[str]:
        offsets = accumulate(map(len, cut(simplified(run))), initial=0)
        return [run[start:end] for start, end in pairwise(offsets)]

    return segment
