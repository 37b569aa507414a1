"""Blocks of neighbouring text: the units that are shuffled or sampled to see what chance does.

One story repeats its words, so its lines are no independent evidence, while whole blocks nearly
are.
"""

import numpy as np

BLOCKS = 80
FEWEST_TOKENS = 20_000
"""A shorter text has blocks in which hardly any word recurs."""
_FEWEST_OF_A_PART = 16


def equal_blocks(*lengths: int) -> list[list[range]]:
    """The blocks of each of one or two parts that follow each other, all of one size.

    If one part is over four times as long as the other, its blocks are a sample, evenly spread.
    """
    first = round(BLOCKS * lengths[0] / sum(lengths))
    if len(lengths) > 1:
        first = min(max(first, _FEWEST_OF_A_PART), BLOCKS - _FEWEST_OF_A_PART)
    counts = [first, BLOCKS - first][: len(lengths)]
    size = min(length // count for length, count in zip(lengths, counts, strict=True))
    offsets = np.cumsum([0, *lengths]).tolist()
    return [
        [range(start := offset + n * length // count, start + size) for n in range(count)]
        for offset, length, count in zip(offsets, lengths, counts, strict=False)
    ]
