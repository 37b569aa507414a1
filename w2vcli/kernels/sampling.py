"""The output rows that an example is scored against: negative samples, or a path in a tree.

Fetching a random row from memory takes longer than training on it. So the examples take turns at
a ring of target lists, and a negative stays in its list, and in the cache, for several laps. The
examples that share it lie a whole lap apart, so that their windows seldom overlap.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2vcli.kernels.compiling import inlined, kernel
from w2vcli.kernels.random import draw, peek
from w2vcli.kernels.rows import Addresses, RowBlock, prefetch_rows, row_at
from w2vcli.kernels.simd import (
    TILE,
    RowAddresses,
    Vector,
    address_of,
    keep_rolled,
    load_rows,
    load_tile,
    prefetch,
)

LAPS = 8
"""The number of examples that one negative serves."""
_LOOK_AHEAD = 8


class Targets(NamedTuple):
    """With `negative` above 0, `aliases` is used. Otherwise `parents` is.

    A row of `aliases` is a coin's threshold: below it the row's own word is drawn, and
    otherwise the word in its second column.
    """

    words: int
    negative: int
    aliases: NDArray[np.uint32]
    parents: NDArray[np.int32]


class TargetLists(NamedTuple):
    """For each list of the ring: the addresses of its targets, +1 or -1 for each, and how many."""

    rows: Addresses
    signs: NDArray[np.float32]
    counts: NDArray[np.int64]


@inlined
def _list_of(lists: TargetLists, example: int) -> int:
    """Where in the ring, whose length is a power of two, an example's targets are."""
    return example & (len(lists.counts) - 1)


@inlined
def count_of(lists: TargetLists, example: int) -> int:
    return int(lists.counts[_list_of(lists, example)])


@inlined
def tile_of(lists: TargetLists, example: int, k: int) -> tuple[RowAddresses, Vector]:
    """Six of an example's targets, from the kth on, and their signs."""
    place = _list_of(lists, example)
    rows, signs = address_of(lists.rows[place]), address_of(lists.signs[place])
    return load_rows(rows + 8 * k), load_tile(signs + 4 * k)


@inlined
def choose_targets(
    word: int,
    example: int,
    targets: Targets,
    outputs: RowBlock,
    spare: int,
    state: np.uint64,
    lists: TargetLists,
) -> np.uint64:
    """List the targets for `word`, and fill the last tile with the `spare` row, which is zero.

    Returns the next random state.
    """
    place, lap = _list_of(lists, example), example // len(lists.counts)
    rows, signs = lists.rows[place], lists.signs[place]
    if targets.negative:
        count = 1 + targets.negative
        rows[0], signs[0] = row_at(outputs, word), 1
        prefetch_rows((rows[0],), outputs.row_bytes)
        for k in range(1, count):
            keep_rolled()
            if lap == 0 or (lap + k) % LAPS == 0 or rows[k] == rows[0]:
                state, noise = _draw_negative(word, targets, state)
                rows[k], signs[k] = row_at(outputs, noise), -1
                prefetch_rows((rows[k],), outputs.row_bytes)
    else:
        link, count = targets.parents[targets.words - 1 + word], 0
        while link >= 0:
            node, side = link >> 1, link & 1
            rows[count], signs[count] = row_at(outputs, node), 1 - 2 * side
            link = targets.parents[node]
            count += 1
    for k in range(count, (count + TILE - 1) // TILE * TILE):
        keep_rolled()
        rows[k], signs[k] = spare, 0
    lists.counts[place] = count
    return state


@inlined
def _draw_negative(word: int, targets: Targets, state: np.uint64) -> tuple[np.uint64, int]:
    state, slot, coin = draw(state, targets.words)
    prefetch(address_of(targets.aliases) + 8 * peek(state, targets.words, _LOOK_AHEAD))
    alias = np.int64(targets.aliases[slot, 1])
    noise = slot if coin < targets.aliases[slot, 0] else alias
    if noise == word:  # The true word must not be its own negative sample.
        state, other, _ = draw(state, targets.words - 1)
        noise = other + (other >= word)
    return state, int(noise)


@kernel
def build_aliases(
    shares: NDArray[np.float64], stack: NDArray[np.int32], aliases: NDArray[np.uint32]
) -> None:
    """Vose's alias table, for a draw in constant time. `shares` average 1, and are used up."""
    small, large = 0, len(shares)  # The two ends of `stack` hold the words below and above 1.
    for word in range(len(shares)):
        aliases[word, 0], aliases[word, 1] = 0, word
        if shares[word] < 1:
            stack[small] = word
            small += 1
        else:
            large -= 1
            stack[large] = word
    while small > 0 and large < len(shares):
        poor, rich = stack[small - 1], stack[large]
        aliases[poor, 0], aliases[poor, 1] = np.uint32(shares[poor] * 4294967295), rich
        shares[rich] = (shares[rich] + shares[poor]) - 1
        if shares[rich] < 1:
            stack[small - 1] = rich
            large += 1
        else:
            small -= 1


@kernel
def build_tree(weights: NDArray[np.int64], parents: NDArray[np.int32]) -> None:
    """A Huffman tree of n words, whose counts fall and fill the last n of 2n - 1 `weights`.

    The first n - 1 nodes are the inner ones, from the root down by falling weight, and have an
    output row each. A node's entry in `parents` is 2 × its parent + its side, or -1 for the root.
    """
    inner_nodes = len(weights) // 2
    leaf, inner = len(weights) - 1, inner_nodes - 1
    for node in range(inner_nodes - 1, -1, -1):
        weights[node] = 0
        for side in range(2):
            if leaf >= inner_nodes and (inner == node or weights[leaf] <= weights[inner]):
                child, leaf = leaf, leaf - 1
            else:
                child, inner = inner, inner - 1
            parents[child] = 2 * node + side
            weights[node] += weights[child]
    parents[0] = -1


@kernel
def find_depths(parents: NDArray[np.int32], depths: NDArray[np.int32]) -> None:
    """The number of forks above each node of a tree. `depths` starts as zeros."""
    for node in range(1, len(parents)):
        depths[node] = depths[parents[node] >> 1] + 1
