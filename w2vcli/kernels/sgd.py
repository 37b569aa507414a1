"""Stochastic gradient descent over one chunk's examples, for skip-gram and CBOW.

Threads may run this on the same weights without locks. That race is deliberate (Hogwild!):
two threads seldom write one row at once, and a lost update does no harm.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2vcli.kernels.compiling import inlined, kernel
from w2vcli.kernels.rows import (
    Addresses,
    Matrix,
    RowBlock,
    address_of,
    average,
    prefetch_rows,
    row_at,
    spread,
)
from w2vcli.kernels.sampling import TargetList, Targets, choose_targets
from w2vcli.kernels.simd import TILE, keep_rolled, load_rows, load_tile
from w2vcli.kernels.subwords import SubwordRows, slide, slot
from w2vcli.kernels.update import learn
from w2vcli.kernels.windows import Ids, Windows, is_input

GROUP = 12
"""The most inputs whose errors are found at once. More would overshoot in a wide window."""
_HARMLESS_REPEATS = 3
"""A word that fills a window, as in spam or a log, gets each step many times over, and would
diverge. So the rate falls where a window has its centre word more often than this."""


class Workspace(NamedTuple):
    """One thread's working memory."""

    inputs: Addresses
    ones: NDArray[np.float32]
    ngram_rows: Addresses
    mean_row: Addresses
    errors: Matrix
    mean: Matrix
    spare: Matrix
    ring: Matrix
    hot_rows: Matrix
    target_rows: NDArray[np.int64]
    target_signs: NDArray[np.float32]


@kernel
def train_chunk(
    weights: Matrix,
    ids: Ids,
    examples: Ids,
    windows: Windows,
    targets: Targets,
    ngrams: SubwordRows,
    rates: tuple[float, float],
    state: np.uint64,
    workspace: Workspace,
) -> tuple[float, int]:
    """Train on the examples while the rate falls from rates[0] to rates[1].

    Returns the summed loss, and the number of predictions that it covers.
    """
    row_bytes, subwords = weights.strides[0], len(ngrams.rows) > 0
    hot, outputs_start = len(workspace.hot_rows) // 2, (len(weights) - targets.words) * row_bytes
    own, shared = address_of(workspace.hot_rows), address_of(weights)
    input_rows = RowBlock(shared, row_bytes, own, hot)
    output_rows = RowBlock(shared + outputs_start, row_bytes, own + hot * row_bytes, hot)
    workspace.mean_row[0] = mean = address_of(workspace.mean)
    loss, predictions, held, chosen_count = 0.0, 0, (0, 0), 0
    # Targets are chosen one example ahead, so that their rows arrive while this one trains.
    for index in range(-1, len(examples)):
        count = chosen_count
        if index + 1 < len(examples):
            upcoming, word = _target_list(workspace, index + 1), ids[examples[index + 1, 0]]
            spare = address_of(workspace.spare)
            state, chosen_count = choose_targets(word, targets, output_rows, spare, state, upcoming)
        if index < 0:
            continue

        centre = examples[index, 0]
        if subwords:
            reach = max(0, centre - windows.size), min(len(ids), centre + windows.size + 1)
            held = slide(weights, ngrams, ids, workspace.ring, workspace.ngram_rows, held, reach)
        else:
            entering = ids[min(centre + windows.size + 2, len(ids) - 1)]
            prefetch_rows((row_at(input_rows, entering),), row_bytes)
        listed, repeats = _list_inputs(
            input_rows, ids, examples[index], windows, subwords, workspace
        )
        inputs = workspace.inputs[:listed]
        if len(inputs) == 0:
            continue

        rate = rates[0] + (rates[1] - rates[0]) * index / len(examples)
        if repeats > _HARMLESS_REPEATS:
            rate *= (_HARMLESS_REPEATS / repeats) ** 2
        if windows.cbow:
            average(inputs, row_bytes, mean)
        scored = workspace.mean_row if windows.cbow else inputs
        loss += _learn_all(scored, index, count, rate, row_bytes, workspace)
        predictions += len(scored)
        if windows.cbow:
            spread(inputs, workspace.ones, row_bytes, mean)
    if subwords:
        slide(
            weights, ngrams, ids, workspace.ring, workspace.ngram_rows, held, (len(ids), len(ids))
        )
    return loss, predictions


@inlined
def _target_list(workspace: Workspace, index: int) -> TargetList:
    return TargetList(workspace.target_rows[index & 1], workspace.target_signs[index & 1])


@inlined
def _list_inputs(
    block: RowBlock, ids: Ids, example: Ids, windows: Windows, subwords: bool, workspace: Workspace
) -> tuple[int, int]:
    """Put the addresses of an example's input rows in the workspace.

    Returns their number, and how many times the window has its centre word.
    """
    count, repeats, centre = 0, 0, example[0]
    for position in range(max(0, example[1]), example[2]):
        keep_rolled()
        own_row = row_at(block, ids[position])
        workspace.inputs[count] = slot(workspace.ring, position) if subwords else own_row
        count += is_input(ids, position, centre, windows.skip_same)
        repeats += ids[position] == ids[centre]
    return count, repeats


@inlined
def _learn_all(
    inputs: Addresses, index: int, count: int, rate: float, row_bytes: int, workspace: Workspace
) -> float:
    """`learn` for any number of inputs and targets: a group and a tile at a time."""
    targets, errors = _target_list(workspace, index), address_of(workspace.errors)
    loss, k = 0.0, 0
    while k < count:
        rows = load_rows(address_of(targets.rows) + 8 * k)
        signs = load_tile(address_of(targets.signs) + 4 * k)
        k += TILE
        following = address_of(targets.rows) + 8 * k
        if k >= count:
            following = address_of(_target_list(workspace, index + 1).rows)
        first = 0
        while first < len(inputs):
            group = inputs[first : first + GROUP]
            loss += learn(group, rows, signs, rate, row_bytes, errors, following)
            first += GROUP
    return loss
