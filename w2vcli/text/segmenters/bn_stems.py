"""Bengali nouns, parted from their case endings, plurals and classifiers."""

from collections.abc import Sequence

from w2vcli.text.segmenters import Segment, pointwise


def load(words: Sequence[str]) -> Segment:
    return pointwise.segmenter(pointwise.read_table("bn-stems"), words)
