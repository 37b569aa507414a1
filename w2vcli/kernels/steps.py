"""Several whole steps in one call: form a shard's examples, train on them, exchange the hot rows.

A step can take under a millisecond. If Python ran between its parts, a large machine's threads
would mostly wait for the GIL.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2vcli.kernels.cbow import train_cbow
from w2vcli.kernels.compiling import kernel
from w2vcli.kernels.merge import exchange_rows
from w2vcli.kernels.rows import Matrix
from w2vcli.kernels.sampling import Targets
from w2vcli.kernels.sgd import Workspace
from w2vcli.kernels.skipgram import train_skipgram
from w2vcli.kernels.subwords import SubwordRows
from w2vcli.kernels.windows import Ids, Windows, find_examples


class Steps(NamedTuple):
    """The ids of some steps' shards, and a row for each step in the other arrays."""

    ids: Ids
    places: NDArray[np.int64]  # of its shard in `ids`, as `Shards.read` gives them
    seeds: NDArray[np.uint64]  # to form its examples, and to train on them
    rates: NDArray[np.float64]  # as it begins, and as it ends
    losses: NDArray[np.float64]  # to be filled: the summed loss, and the predictions in that sum


@kernel
def take_skipgram_steps(
    weights: Matrix,
    steps: Steps,
    keep: NDArray[np.uint32],
    windows: Windows,
    targets: Targets,
    ngrams: SubwordRows | None,
    work: Workspace,
) -> None:
    """Each model has its own kernel, so that a run compiles only the one that it needs."""
    _take_steps(train_skipgram, weights, steps, keep, windows, targets, ngrams, work)


@kernel
def take_cbow_steps(
    weights: Matrix,
    steps: Steps,
    keep: NDArray[np.uint32],
    windows: Windows,
    targets: Targets,
    ngrams: SubwordRows | None,
    work: Workspace,
) -> None:
    _take_steps(train_cbow, weights, steps, keep, windows, targets, ngrams, work)


@kernel
def _take_steps(
    train: Callable[..., tuple[float, int]],
    weights: Matrix,
    steps: Steps,
    keep: NDArray[np.uint32],
    windows: Windows,
    targets: Targets,
    ngrams: SubwordRows | None,
    work: Workspace,
) -> None:
    """Not `inlined`, which would optimise all of `train` once more at the first run."""
    count = len(steps.places)
    for step in range(count):
        first, start, stop, end = steps.places[step]
        ids, seeds = steps.ids[first:end], steps.seeds[step]
        found = find_examples(
            ids, start - first, stop - first, keep, windows, seeds[0], work.examples
        )
        rates, examples = (steps.rates[step, 0], steps.rates[step, 1]), work.examples[:found]
        loss, predictions = train(
            weights, ids, examples, windows, targets, ngrams, rates, seeds[1], work
        )
        steps.losses[step, 0], steps.losses[step, 1] = loss, predictions
        if (step + 1) % work.hot.period == 0 or step + 1 == count:
            exchange_rows(weights, work.hot)
