"""Thai words: a model that deepcut taught, with dictionary compounds and names kept whole."""

from collections.abc import Sequence

from w2vcli.text.segmenters import Segment, pointwise


def load(words: Sequence[str]) -> Segment:
    return pointwise.segmenter(pointwise.read_table("th-words"), words)
