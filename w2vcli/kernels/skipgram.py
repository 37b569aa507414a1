"""Skip-gram: each word of a window predicts the centre."""

import numpy as np

from w2vcli.kernels.compiling import inlined, kernel
from w2vcli.kernels.rows import Addresses, Matrix, prefetch_rows
from w2vcli.kernels.sampling import Targets, choose_targets, count_of, tile_of
from w2vcli.kernels.sgd import AHEAD, Workspace, calmed, locate_rows
from w2vcli.kernels.simd import TILE, address_of, keep_rolled
from w2vcli.kernels.subwords import SubwordRows, slide
from w2vcli.kernels.update import learn
from w2vcli.kernels.windows import Ids, Windows, is_input

GROUP = 12
"""The most inputs whose errors are found at once. More would overshoot in a wide window."""


@kernel
def train_skipgram(
    weights: Matrix,
    ids: Ids,
    examples: Ids,
    windows: Windows,
    targets: Targets,
    ngrams: SubwordRows | None,
    rates: tuple[float, float],
    state: np.uint64,
    work: Workspace,
) -> tuple[float, int]:
    """Train on the examples while the rate falls from rates[0] to rates[1].

    Returns the summed loss, and the number of predictions that it covers. Without `ngrams`,
    numba compiles none of the code for them.
    """
    spare = address_of(work.spare)
    outputs = locate_rows(weights, targets.words, ids, ngrams is not None, work)
    fall = (rates[0] - rates[1]) / len(examples)
    loss, predictions, held = 0.0, 0, (0, 0)
    for ahead in range(len(examples) + AHEAD):
        if ahead < len(examples):
            word = ids[examples[ahead, 0]]
            state = choose_targets(word, ahead, targets, outputs, spare, state, work.lists)
        index = ahead - AHEAD
        if index < 0:
            continue
        centre = examples[index, 0]
        if ngrams is not None:
            reach = max(0, centre - windows.size), min(len(ids), centre + windows.size + 1)
            held = slide(weights, ngrams, ids, held, reach, work)
        else:
            entering = min(centre + windows.size + AHEAD, len(ids) - 1)
            prefetch_rows((work.rows[entering],), outputs.row_bytes)
        listed, repeats = _list_inputs(ids, examples[index], windows.skip_same, work)
        rate = calmed(rates[0] - fall * index, repeats)
        loss += _learn_all(work.inputs[:listed], index, rate, outputs.row_bytes, work)
        predictions += listed
    if ngrams is not None:
        slide(weights, ngrams, ids, held, (len(ids), len(ids)), work)
    return loss, predictions


@inlined
def _list_inputs(ids: Ids, example: Ids, skip_same: bool, work: Workspace) -> tuple[int, int]:
    """Put the addresses of an example's input rows in the workspace.

    Returns their number, and how many times the window has its centre word.
    """
    count, repeats, centre = 0, 0, max(0, example[0])
    for position in range(max(0, example[1]), example[2]):
        keep_rolled()
        is_used, is_same = is_input(ids, position, centre, skip_same), ids[position] == ids[centre]
        work.inputs[count] = work.rows[position]
        count, repeats = count + is_used, repeats + is_same
    return count, repeats


@inlined
def _learn_all(
    inputs: Addresses, index: int, rate: float, row_bytes: int, work: Workspace
) -> float:
    """`learn` for any number of inputs and targets: a group and a tile at a time."""
    lists, errors, loss, k = work.lists, address_of(work.errors), 0.0, 0
    while k < count_of(lists, index):
        rows, signs = tile_of(lists, index, k)
        k += TILE
        is_last = k >= count_of(lists, index)
        following, _ = tile_of(lists, index + is_last, 0 if is_last else k)
        first = 0
        while first < len(inputs):
            group = inputs[first : first + GROUP]
            loss += learn(group, rows, signs, rate, row_bytes, errors, following)
            first += GROUP
    return loss
