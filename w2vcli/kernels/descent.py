"""Stochastic gradient descent over one chunk's examples, for skip-gram and CBOW.

Threads may run this on the same weights without locks. That race is deliberate (Hogwild!):
two threads seldom write one row at once, and a lost update does no harm.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2vcli.kernels.compiling import inlined, kernel
from w2vcli.kernels.examples import Ids, Windows, is_input
from w2vcli.kernels.pieces import Pieces, slide, slot
from w2vcli.kernels.rows import (
    Addresses,
    Matrix,
    Side,
    address_of,
    blend,
    prefetch_rows,
    row_at,
    spread,
)
from w2vcli.kernels.simd import TILE, keep_rolled, load_rows, load_six
from w2vcli.kernels.targets import TargetList, Targets, choose_targets
from w2vcli.kernels.update import learn

GROUP = 12
"""The most inputs whose errors are found at once. More would overshoot in a wide window."""
_HARMLESS_REPEATS = 3
"""A word that fills a window, as in spam or a log, gets each step many times over, and would
diverge. So the rate falls where a window has its centre word more often than this."""


class Scratch(NamedTuple):
    """One thread's working memory."""

    inputs: Addresses
    ones: NDArray[np.float32]
    piece_rows: Addresses
    mean_row: Addresses
    errors: Matrix
    mean: Matrix
    spare: Matrix
    ring: Matrix
    busy_rows: Matrix
    target_rows: NDArray[np.int64]
    target_signs: NDArray[np.float32]


@kernel
def descend(
    weights: Matrix,
    ids: Ids,
    examples: Ids,
    windows: Windows,
    targets: Targets,
    pieces: Pieces,
    rates: tuple[float, float],
    state: np.uint64,
    scratch: Scratch,
) -> tuple[float, int]:
    """Train on the examples while the rate falls from rates[0] to rates[1].

    Returns the summed loss, and the number of predictions that it covers.
    """
    row_bytes, subwords = weights.strides[0], len(pieces.rows) > 0
    busy, outputs_start = len(scratch.busy_rows) // 2, (len(weights) - targets.words) * row_bytes
    own, shared = address_of(scratch.busy_rows), address_of(weights)
    input_side = Side(shared, row_bytes, own, busy)
    output_side = Side(shared + outputs_start, row_bytes, own + busy * row_bytes, busy)
    scratch.mean_row[0] = mean = address_of(scratch.mean)
    loss, predictions, held, chosen_count = 0.0, 0, (0, 0), 0
    # Targets are chosen one example ahead, so that their rows arrive while this one trains.
    for index in range(-1, len(examples)):
        count = chosen_count
        if index + 1 < len(examples):
            upcoming, word = _target_list(scratch, index + 1), ids[examples[index + 1, 0]]
            spare = address_of(scratch.spare)
            state, chosen_count = choose_targets(word, targets, output_side, spare, state, upcoming)
        if index < 0:
            continue

        centre = examples[index, 0]
        if subwords:
            reach = max(0, centre - windows.size), min(len(ids), centre + windows.size + 1)
            held = slide(weights, pieces, ids, scratch.ring, scratch.piece_rows, held, reach)
        else:
            entering = ids[min(centre + windows.size + 2, len(ids) - 1)]
            prefetch_rows((row_at(input_side, entering),), row_bytes)
        listed, repeats = _list_inputs(input_side, ids, examples[index], windows, subwords, scratch)
        inputs = scratch.inputs[:listed]
        if len(inputs) == 0:
            continue

        rate = rates[0] + (rates[1] - rates[0]) * index / len(examples)
        if repeats > _HARMLESS_REPEATS:
            rate *= (_HARMLESS_REPEATS / repeats) ** 2
        if windows.cbow:
            blend(inputs, row_bytes, mean)
        scored = scratch.mean_row if windows.cbow else inputs
        loss += _learn_all(scored, index, count, rate, row_bytes, scratch)
        predictions += len(scored)
        if windows.cbow:
            spread(inputs, scratch.ones, row_bytes, mean)
    if subwords:
        slide(weights, pieces, ids, scratch.ring, scratch.piece_rows, held, (len(ids), len(ids)))
    return loss, predictions


@inlined
def _target_list(scratch: Scratch, index: int) -> TargetList:
    return TargetList(scratch.target_rows[index & 1], scratch.target_signs[index & 1])


@inlined
def _list_inputs(
    side: Side, ids: Ids, example: Ids, windows: Windows, subwords: bool, scratch: Scratch
) -> tuple[int, int]:
    """Put the addresses of an example's input rows in the scratch.

    Returns their number, and how many times the window has its centre word.
    """
    count, repeats, centre = 0, 0, example[0]
    for position in range(max(0, example[1]), example[2]):
        keep_rolled()
        own_row = row_at(side, ids[position])
        scratch.inputs[count] = slot(scratch.ring, position) if subwords else own_row
        count += is_input(ids, position, centre, windows.skip_same)
        repeats += ids[position] == ids[centre]
    return count, repeats


@inlined
def _learn_all(
    inputs: Addresses, index: int, count: int, rate: float, row_bytes: int, scratch: Scratch
) -> float:
    """`learn` for any number of inputs and targets: a group and a tile at a time."""
    targets, errors = _target_list(scratch, index), address_of(scratch.errors)
    loss, k = 0.0, 0
    while k < count:
        rows = load_rows(address_of(targets.rows) + 8 * k)
        signs = load_six(address_of(targets.signs) + 4 * k)
        k += TILE
        following = address_of(targets.rows) + 8 * k
        if k >= count:
            following = address_of(_target_list(scratch, index + 1).rows)
        first = 0
        while first < len(inputs):
            group = inputs[first : first + GROUP]
            loss += learn(group, rows, signs, rate, row_bytes, errors, following)
            first += GROUP
    return loss
