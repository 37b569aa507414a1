"""CBOW: the mean of a window's words predicts the centre.

One example is a chain of dependent instructions, so two are interleaved to keep the CPU busy.
They are neighbours whose windows nearly coincide, so each input row is read and written only once.
"""

from typing import NamedTuple

import numpy as np

from w2vcli.kernels.compiling import inlined, kernel
from w2vcli.kernels.rows import Matrix, average, prefetch_rows, spread
from w2vcli.kernels.sampling import Targets, choose_targets, count_of, tile_of
from w2vcli.kernels.sgd import AHEAD, Workspace, calmed, locate_rows
from w2vcli.kernels.simd import (
    HALF_BYTES,
    LANES,
    TILE,
    RowAddresses,
    Vector,
    address_of,
    keep_rolled,
    load,
    low_halves,
    next_column,
    prefetch,
    splat,
    splat_tile,
    store,
    total,
)
from w2vcli.kernels.subwords import SubwordRows, slide
from w2vcli.kernels.update import move_targets, score_two, to_errors
from w2vcli.kernels.windows import Ids, Windows


class _Window(NamedTuple):
    example: int
    inputs: int
    repeats: int  # of the centre's word
    targets: int  # 0 if there are no inputs


@kernel
def train_cbow(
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
    """Takes and returns the same as `train_skipgram`."""
    spare, means = address_of(work.spare), address_of(work.means)
    outputs = locate_rows(weights, targets.words, ids, ngrams is not None, work)
    row_bytes, fall = outputs.row_bytes, (rates[0] - rates[1]) / len(examples)
    losses, predictions, held, first, chosen = splat(0), 0, (0, 0), 0, 0
    while first < len(examples):
        centre = examples[first, 0]
        last = first + (examples[min(first + 1, len(examples) - 1), 0] == centre + 1)
        while chosen < min(last + 1 + AHEAD, len(examples)):
            word = ids[examples[chosen, 0]]
            state = choose_targets(word, chosen, targets, outputs, spare, state, work.lists)
            chosen += 1
        if ngrams is not None:
            reach = max(0, centre - windows.size), min(len(ids), centre + windows.size + 2)
            held = slide(weights, ngrams, ids, held, reach, work)
        else:
            entering = min(centre + windows.size + 4 * AHEAD, len(ids) - 1)
            prefetch_rows((work.rows[entering - 1], work.rows[entering]), row_bytes)

        start = min(examples[first, 1], examples[last, 1])
        stop = max(examples[first, 2], examples[last, 2])
        for place in range(0, stop - start, LANES):
            keep_rolled()
            store(address_of(work.gains[0]) + 4 * place, splat(0))
            store(address_of(work.gains[1]) + 4 * place, splat(0))
        one = _choose_inputs(ids, examples, first, start, windows.skip_same, 0, work)
        other = _Window(first, 0, 0, 0)
        if last > first:
            other = _choose_inputs(ids, examples, last, start, windows.skip_same, 1, work)

        rate = calmed(rates[0] - fall * first, max(one.repeats, other.repeats))
        average(work.rows[start:stop], work.gains, (one.inputs, other.inputs), row_bytes, means)
        losses = losses + _learn_two(one, other, rate, row_bytes, work)
        # Each input gets the mean's whole change, undivided, as in word2vec and fastText.
        spread(work.rows[start:stop], work.gains, row_bytes, means + 2 * row_bytes)
        predictions += (one.inputs > 0) + (other.inputs > 0)
        first = last + 1
    if ngrams is not None:
        slide(weights, ngrams, ids, held, (len(ids), len(ids)), work)
    return float(total(losses)), predictions


@inlined
def _choose_inputs(
    ids: Ids, examples: Ids, index: int, start: int, skip_same: bool, half: int, work: Workspace
) -> _Window:
    """Put a 1 in one half of the gains, which begin at `start`, for each input of an example."""
    centre, low, high = examples[index, 0], examples[index, 1], examples[index, 2]
    words, gains, word, repeats = ids[low:high], work.gains[half, low - start :], ids[centre], 0
    for i in range(len(words)):
        is_same = words[i] == word
        gains[i] = np.float32(0 if skip_same & is_same else 1)
        repeats += is_same
    gains[centre - low] = 0
    inputs = high - low - (repeats if skip_same else 1)
    return _Window(index, inputs, repeats, count_of(work.lists, index) if inputs else 0)


@inlined
def _learn_two(
    one: _Window, other: _Window, rate: float, row_bytes: int, work: Workspace
) -> Vector:
    """Train the two means against their targets, a tile at a time. Returns losses to sum up."""
    mean, other_mean = address_of(work.means), address_of(work.means) + row_bytes
    errors, losses, k = address_of(work.errors), splat(0), 0
    while k < max(one.targets, other.targets):
        rows, signs = _tile(one, k, work)
        other_rows, other_signs = _tile(other, k, work)
        store(errors, score_two(mean, rows, other_mean, other_rows, row_bytes))
        losses = losses + to_errors(errors, low_halves(signs, other_signs), rate)
        if k < one.targets:
            _move(mean, errors, one.example, k, row_bytes, work)
        if k < other.targets:
            _move(other_mean, errors + HALF_BYTES, other.example, k, row_bytes, work)
        k += TILE
    return losses


@inlined
def _tile(window: _Window, k: int, work: Workspace) -> tuple[RowAddresses, Vector]:
    """Six targets from the kth on. Past the last, they are the first six with signs of zero."""
    rows, signs = tile_of(work.lists, window.example, k if k < window.targets else 0)
    return rows, signs * splat(k < window.targets)


@inlined
def _move(mean: int, errors: int, example: int, k: int, row_bytes: int, work: Workspace) -> None:
    """Move six targets from the kth on, and add up the mean's change two rows after it."""
    targets, _ = tile_of(work.lists, example, k)
    following, _ = tile_of(work.lists, example + AHEAD, k)
    error, change, column = splat_tile(errors), mean + 2 * row_bytes, 0
    while column < row_bytes:
        for each in range(TILE):
            prefetch(following[each] + column)
        so_far = load(change + column) if k else splat(0)
        store(change + column, move_targets(load(mean + column), error, targets, column, so_far))
        column = next_column(column)
