"""The deepcut network, which tells for each letter of Thai text whether a word begins there.

For letter i the network looks at a window of 21 places:

    place    0    1   ...   9      10   11  ...   19    20
    letter  i+1  i+2  ...  i+10    i-1  i-2 ...  i-10    i

Twelve convolutions, 1 to 12 places wide, slide over it. Each one's filters pass through a ReLU
and are projected to five features, of which every place keeps the largest. Two dense layers turn
the features and the letters into a score.

The windows of neighbouring letters overlap, so most of that work would be done many times over.
Here a convolution that lies inside one half of the window is computed once, for all the windows
that hold it, and one that crosses the middle is the sum of two running sums.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2vcli.arrays import Floats
from w2vcli.kernels.compiling import inlined, kernel
from w2vcli.kernels.rows import add_scaled
from w2vcli.kernels.simd import (
    LANES,
    TILE,
    VECTOR_BYTES,
    Vector,
    address_of,
    fma,
    load,
    load_rows,
    maximum,
    next_column,
    splat,
    store,
    tile_fma,
    tile_sums,
    total,
    zero_tile,
)

HALF = 10
PLACES = 2 * HALF + 1
WIDEST = 12
FEATURES = 5
SPACE = 1  # its number in the alphabet

Letters = NDArray[np.uint8]
"""The number of each letter in the network's alphabet, with `HALF` of context at either end."""


class Convolution(NamedTuple):
    """One width of filters. In every array, the last axis is padded to whole vectors."""

    taps: Floats  # [letter, tap, filter]: what a letter under that tap adds to each filter
    bias: Floats  # [filter]
    projection: Floats  # [TILE, filter]: a row for each feature, and then zeros
    projection_bias: Floats  # [LANES]


class Dense(NamedTuple):
    """The hidden layer and the output. The last axis is padded to whole vectors."""

    letters: Floats  # [place, letter, unit]: what a letter in that place adds to each unit
    features: Floats  # [place, feature, unit]
    bias: Floats  # [unit]
    output: Floats  # [unit]
    output_bias: float


class DeepcutWeights(NamedTuple):
    convolutions: tuple[Convolution, ...]
    dense: Dense


def word_start_scores(network: DeepcutWeights, letters: Letters) -> Floats:
    """The log-odds that a word begins at each letter. A space gets no score, but zero."""
    count = len(letters) - 2 * HALF
    # The network pads each convolution's features with zeros, where it would overhang the window.
    pooled = np.zeros((count, PLACES, LANES), np.float32)
    pooled[:, : PLACES - WIDEST + 1] = -np.inf
    rows = np.empty(TILE, np.int64)
    for convolution in network.convolutions:
        _, width, filters = convolution.taps.shape
        _convolve(
            *convolution, letters, np.zeros((3, width + 1, filters), np.float32), rows, pooled
        )
    scores = np.zeros(count, np.float32)
    _score(*network.dense, letters, pooled, np.empty_like(network.dense.bias), scores)
    return scores


@inlined
def _letter_at(letters: Letters, i: int, place: int) -> int:
    """The letter in one place of the window of letter `i`."""
    offset = place + 1 if place < HALF else HALF - 1 - place if place < 2 * HALF else 0
    return int(letters[HALF + i + offset])


@inlined
def _add(result: int, a: int, b: int, row_bytes: int) -> None:
    column = 0
    while column < row_bytes:
        store(result + column, load(a + column) + load(b + column))
        column = next_column(column)


@inlined
def _project(a: int, b: int, projection_rows: int, bias: int, row_bytes: int) -> Vector:
    """The features of filters whose sums are a + b, in the first lanes of a vector."""
    rows, sums, column = load_rows(projection_rows), zero_tile(), 0
    while column < row_bytes:
        sums = tile_fma(rows, column, maximum(load(a + column) + load(b + column), splat(0)), sums)
        column = next_column(column)
    return tile_sums(sums) + load(bias)


@inlined
def _pool(pooled: Floats, i: int, place: int, features: Vector) -> None:
    if 0 <= i < len(pooled):
        at = address_of(pooled) + (i * PLACES + place) * VECTOR_BYTES
        store(at, maximum(load(at), features))


@kernel
def _convolve(
    taps: Floats,
    bias: Floats,
    projection: Floats,
    projection_bias: Floats,
    letters: Letters,
    sums: Floats,
    projection_rows: NDArray[np.int64],
    pooled: Floats,
) -> None:
    """Raise `pooled[letter, place]` to the features of one convolution. `sums` starts as zeros.

    Row k of `ahead` is the bias plus the first k taps, on the k letters that end at place 9.
    Row k of `behind` is the other taps, on the letters from place 10 on. So together they are the
    convolution that starts at place 10 - k. Each moves to the next letter by one addition a row.
    """
    width, row, start = taps.shape[1], taps.strides[1], address_of(taps)
    letter_bytes = taps.strides[0]
    ahead = address_of(sums)
    behind, last = ahead + sums.strides[0], ahead + 2 * sums.strides[0]
    zeros = behind + width * row
    _add(ahead, address_of(bias), zeros, row)
    for k in range(TILE):
        projection_rows[k] = address_of(projection) + k * row
    rows, feature_bias = address_of(projection_rows), address_of(projection_bias)

    # The steps before the first letter fill the running sums.
    for i in range(1 - HALF, len(pooled)):
        entering = start + _letter_at(letters, i, HALF - 1) * letter_bytes
        for k in range(width, 0, -1):
            _add(ahead + k * row, ahead + (k - 1) * row, entering + (k - 1) * row, row)
        entering = start + _letter_at(letters, i, HALF) * letter_bytes
        for k in range(width):
            _add(behind + k * row, behind + (k + 1) * row, entering + k * row, row)

        # Inside a half, the later windows hold the same convolution, each one place further on.
        if width <= HALF:
            forward = _project(ahead + width * row, zeros, rows, feature_bias, row)
            backward = _project(ahead, behind, rows, feature_bias, row)
            for later in range(HALF - width + 1):
                _pool(pooled, i + later, HALF - width - later, forward)
                _pool(pooled, i + later, HALF + later, backward)
        if i < 0 or letters[HALF + i] == SPACE:
            continue
        for k in range(max(width - HALF, 1), min(width - 1, HALF) + 1):
            features = _project(ahead + k * row, behind + k * row, rows, feature_bias, row)
            _pool(pooled, i, HALF - k, features)

        # The last convolution ends on the letter itself, so no other window has it.
        so_far = zeros
        for k in range(width):
            letter = _letter_at(letters, i, PLACES - width + k)
            _add(last, so_far, start + letter * letter_bytes + k * row, row)
            so_far = last
        _pool(pooled, i, PLACES - width, _project(ahead, last, rows, feature_bias, row))


@kernel
def _score(
    by_letter: Floats,
    by_feature: Floats,
    bias: Floats,
    output: Floats,
    output_bias: float,
    letters: Letters,
    pooled: Floats,
    units: Floats,
    scores: Floats,
) -> None:
    hidden, row = address_of(units), by_letter.strides[1]
    for i in range(len(scores)):
        if letters[HALF + i] == SPACE:
            continue
        so_far = address_of(bias)
        for place in range(PLACES):
            letter = place * by_letter.shape[1] + _letter_at(letters, i, place)
            _add(hidden, so_far, address_of(by_letter) + letter * row, row)
            so_far = hidden
            for k in range(FEATURES):
                weights = address_of(by_feature) + (place * FEATURES + k) * row
                add_scaled(hidden, pooled[i, place, k], weights, row)
        products, column = splat(0), 0
        while column < row:
            active = maximum(load(hidden + column), splat(0))
            products = fma(active, load(address_of(output) + column), products)
            column = next_column(column)
        scores[i] = total(products) + output_bias
