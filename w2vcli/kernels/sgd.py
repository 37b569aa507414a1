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
    average,
    prefetch_rows,
    row_at,
    spread,
)
from w2vcli.kernels.sampling import TargetLists, Targets, choose_targets, list_of
from w2vcli.kernels.simd import TILE, address_of, keep_rolled, load_rows, load_tile
from w2vcli.kernels.subwords import SubwordRows, slide, slot
from w2vcli.kernels.update import learn
from w2vcli.kernels.windows import Ids, Windows, is_input

GROUP = 12
"""The most inputs whose errors are found at once. More would overshoot in a wide window."""
_AHEAD = 2
"""Rows are asked for this many examples early, so that they arrive while others train."""
_HARMLESS_REPEATS = 3
"""A word that fills a window, as in spam or a log, gets each step many times over, and would
diverge. So the rate falls where a window has its centre word more often than this."""


class Workspace(NamedTuple):
    """One thread's working memory."""

    rows: Addresses  # of the input at each position of the chunk
    inputs: Addresses  # of one example
    ones: NDArray[np.float32]  # the gains with which CBOW hands its change to the inputs
    ngram_rows: Addresses
    mean_row: Addresses  # of `mean`, as CBOW's one input
    errors: Matrix
    mean: Matrix
    spare: Matrix  # a row of zeros, which stands in for unused targets
    ring: Matrix  # with subwords, the vectors of the words in reach
    hot_rows: Matrix  # this thread's copies of the commonest words' rows
    lists: TargetLists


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
    spare, lists = address_of(workspace.spare), workspace.lists
    for position in range(len(ids)):
        own_row = row_at(input_rows, ids[position])
        workspace.rows[position] = slot(workspace.ring, position) if subwords else own_row
    fall = (rates[0] - rates[1]) / len(examples)
    loss, predictions, held = 0.0, 0, (0, 0)
    for ahead in range(len(examples) + _AHEAD):
        if ahead < len(examples):
            word = ids[examples[ahead, 0]]
            state = choose_targets(word, ahead, targets, output_rows, spare, state, lists)
        index = ahead - _AHEAD
        if index < 0:
            continue

        centre = examples[index, 0]
        if subwords:
            reach = max(0, centre - windows.size), min(len(ids), centre + windows.size + 1)
            held = slide(weights, ngrams, ids, workspace.ring, workspace.ngram_rows, held, reach)
        else:
            entering = min(centre + windows.size + _AHEAD, len(ids) - 1)
            prefetch_rows((workspace.rows[entering],), row_bytes)
        listed, repeats = _list_inputs(ids, examples[index], windows.skip_same, workspace)
        inputs = workspace.inputs[:listed]
        if len(inputs) == 0:
            continue

        rate = rates[0] - fall * index
        if repeats > _HARMLESS_REPEATS:
            rate *= (_HARMLESS_REPEATS / repeats) ** 2
        if windows.cbow:
            average(inputs, row_bytes, mean)
        scored = workspace.mean_row if windows.cbow else inputs
        loss += _learn_all(scored, index, rate, row_bytes, workspace)
        predictions += len(scored)
        if windows.cbow:
            spread(inputs, workspace.ones, row_bytes, mean)
    if subwords:
        slide(
            weights, ngrams, ids, workspace.ring, workspace.ngram_rows, held, (len(ids), len(ids))
        )
    return loss, predictions


@inlined
def _list_inputs(ids: Ids, example: Ids, skip_same: bool, workspace: Workspace) -> tuple[int, int]:
    """Put the addresses of an example's input rows in the workspace.

    Returns their number, and how many times the window has its centre word.
    """
    count, repeats, centre = 0, 0, max(0, example[0])
    for position in range(max(0, example[1]), example[2]):
        keep_rolled()
        is_used, is_same = is_input(ids, position, centre, skip_same), ids[position] == ids[centre]
        workspace.inputs[count] = workspace.rows[position]
        count, repeats = count + is_used, repeats + is_same
    return count, repeats


@inlined
def _learn_all(
    inputs: Addresses, index: int, rate: float, row_bytes: int, workspace: Workspace
) -> float:
    """`learn` for any number of inputs and targets: a group and a tile at a time."""
    lists, errors = workspace.lists, address_of(workspace.errors)
    place, loss, k = list_of(lists, index), 0.0, 0
    while k < lists.counts[place]:
        rows = load_rows(address_of(lists.rows[place]) + 8 * k)
        signs = load_tile(address_of(lists.signs[place]) + 4 * k)
        k += TILE
        following = address_of(lists.rows[place]) + 8 * k
        if k >= lists.counts[place]:
            following = address_of(lists.rows[list_of(lists, index + 1)])
        first = 0
        while first < len(inputs):
            group = inputs[first : first + GROUP]
            loss += learn(group, rows, signs, rate, row_bytes, errors, following)
            first += GROUP
    return loss
