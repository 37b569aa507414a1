"""Keeping each word's nearest words as tiles of cosines go by."""

import numpy as np

from w2vcli.arrays import Floats, Rows
from w2vcli.kernels.compiling import inlined, kernel

_STRIDE = 64


@inlined
def _insert(best: Floats, rows: Rows, floors: Floats, word: int, cosine: float, other: int) -> None:
    place = best.shape[1] - 1
    while place and best[word, place - 1] < cosine:
        best[word, place], rows[word, place] = best[word, place - 1], rows[word, place - 1]
        place -= 1
    best[word, place], rows[word, place] = cosine, other
    floors[word] = best[word, -1]


@kernel
def keep_nearest(
    tile: Floats, top: int, left: int, both_ways: bool, best: Floats, rows: Rows, floors: Floats
) -> None:
    """Merge the cosines of words `top`, `top + 1`, … with words `left`, `left + 1`, … into `best`.

    `best` holds each word's highest cosines in falling order, `rows` the words that they are with,
    and `floors` the last column of `best`. With `both_ways`, the columns' words gain too.
    """
    for i in range(tile.shape[0]):
        for start in range(0, tile.shape[1], _STRIDE):
            cosines = tile[i, start : start + _STRIDE]
            # Few cosines are high enough to keep. A vectorised count lets most strides be skipped.
            floor, better = floors[top + i], np.int32(0)
            for j in range(len(cosines)):
                better = np.int32(better + (cosines[j] > floor))
            for j in range(len(cosines) if better else 0):
                if cosines[j] > floors[top + i]:
                    _insert(best, rows, floors, top + i, cosines[j], left + start + j)
            if not both_ways:
                continue
            their_floors, better = floors[left + start :], np.int32(0)
            for j in range(len(cosines)):
                better = np.int32(better + (cosines[j] > their_floors[j]))
            for j in range(len(cosines) if better else 0):
                if cosines[j] > their_floors[j]:
                    _insert(best, rows, floors, left + start + j, cosines[j], top + i)
