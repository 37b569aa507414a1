"""Korean stems, parted from their particles and endings by a model that Kiwi taught."""

from collections.abc import Sequence

from w2vcli.text.segmenters import Segment, pointwise


def load(words: Sequence[str]) -> Segment:
    return pointwise.segmenter(pointwise.read_table("ko-stems"), words)
