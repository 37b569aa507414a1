"""From a stretch of the integer corpus to training examples.

An example is three positions (centre, low, high): the words from `low` up to `high`, less the
centre, are the inputs that predict the centre. Skip-gram scores them one by one, and CBOW
scores their mean. Windows and explicit pairs both end in this form.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2vcli.kernels.compiling import inlined, kernel
from w2vcli.kernels.random import draw

Ids = NDArray[np.int32]

BREAK = -1
"""Ends a sentence, or an explicit example."""
DROPPED = -2
"""Holds the place of a rare word in an explicit example."""
ALWAYS = 2**32 - 1
"""A chance of 1 in a `keep` table, whose chances are compared with 32 random bits.

The table ends with it, for all rarer words and for the negative ids. So it is short enough to stay
in the cache."""


class Windows(NamedTuple):
    """How examples are formed. Where `explicit`, each sentence is a word and its contexts."""

    size: int
    cbow: bool
    shrink: bool
    full_only: bool
    skip_same: bool
    explicit: bool


@kernel
def find_examples(
    ids: Ids,
    start: int,
    stop: int,
    keep: NDArray[np.uint32],
    windows: Windows,
    state: np.uint64,
    examples: Ids,
) -> int:
    """Subsample `ids` in place, list the examples of ids[start:stop], and return their number.

    The ids on either side only serve as context, so no window is lost at a border.
    """
    state, start_kept = _subsample(ids, 0, start, 0, keep, windows.explicit, state)
    state, stop_kept = _subsample(ids, start, stop, start_kept, keep, windows.explicit, state)
    state, end = _subsample(ids, stop, len(ids), stop_kept, keep, windows.explicit, state)
    found, first = 0, 0
    while first < stop_kept:
        last = first
        while last < end and ids[last] != BREAK:
            last += 1
        if not windows.explicit:
            earliest, reach = max(first, start_kept), 0
            for centre in range(earliest, min(last, stop_kept)):
                # CBOW trains two windows at once, and has fewer rows to read if they reach alike.
                if not windows.cbow or (centre - earliest) % 2 == 0:
                    state, shortfall, _ = draw(state, windows.size if windows.shrink else 1)
                    reach = windows.size - int(shortfall)
                low, high = max(first, centre - reach), min(last, centre + reach + 1)
                full = first <= centre - windows.size and centre + windows.size < last
                if full or not windows.full_only:
                    found = _add(examples, found, centre, low, high)
        elif first >= start_kept and last > first and ids[first] != DROPPED:
            high = first + 1
            for position in range(first + 1, last):
                ids[high] = ids[position]
                high += ids[position] != DROPPED
            found = _add(examples, found, first if windows.cbow else first + 1, first, high)
        first = last + 1
    return found


@inlined
def _subsample(
    ids: Ids,
    start: int,
    stop: int,
    kept: int,
    keep: NDArray[np.uint32],
    mark: bool,
    state: np.uint64,
) -> tuple[np.uint64, int]:
    """Move the survivors of ids[start:stop] down to `kept`. With `mark`, the rest leave a gap."""
    last = np.uint32(len(keep) - 1)
    for position in range(start, stop):
        word = ids[position]
        state, _, coin = draw(state, 1)
        survives = coin <= keep[min(np.uint32(word), last)]
        ids[kept] = word if survives else DROPPED
        kept += survives | mark
    return state, kept


@inlined
def _add(examples: Ids, found: int, centre: int, low: int, high: int) -> int:
    examples[found, 0], examples[found, 1], examples[found, 2] = centre, low, high
    return found + (high - low > 1)


@kernel
def list_contexts(ids: Ids, examples: Ids, skip_same: bool, counts: Ids, contexts: Ids) -> int:
    """Write out each example's inputs and their number, and return how many there are in all."""
    listed = 0
    for index in range(len(examples)):
        centre, before = examples[index, 0], listed
        for position in range(examples[index, 1], examples[index, 2]):
            if is_input(ids, position, centre, skip_same):
                contexts[listed] = ids[position]
                listed += 1
        counts[index] = listed - before
    return listed


@inlined
def is_input(ids: Ids, position: int, centre: int, skip_same: bool) -> bool:
    return bool((position != centre) & ~(skip_same & (ids[position] == ids[centre])))


@kernel
def mark_roles(ids: Ids, examples: Ids, skip_same: bool, roles: NDArray[np.bool_]) -> None:
    """Set roles[0, word] for each centre that has an input, and roles[1, word] for each input."""
    for index in range(len(examples)):
        centre = examples[index, 0]
        for position in range(examples[index, 1], examples[index, 2]):
            if is_input(ids, position, centre, skip_same):
                roles[0, ids[centre]] = roles[1, ids[position]] = True
