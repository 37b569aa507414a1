"""The order of the work. A step trains on one shard, and an epoch visits every shard once.

All that is random in a step follows from the seed and the step's number, so that number is the
whole random state of a run, and any worker can take any step. Ranks take turns at an epoch's
steps, and each always gets the same shards, so that it needs only its part of the corpus.
"""

import hashlib
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from w2vcli.corpus.encoded import EncodedCorpus
from w2vcli.corpus.windows import Shards, form_windows
from w2vcli.training.options import LOSSES, Settings

_FINAL_RATE = 1e-4


class Schedule:
    def __init__(self, corpus: EncodedCorpus, settings: Settings, ranks: int = 1) -> None:
        self.settings, self.loss, self.ranks = settings, LOSSES[settings["loss"]], ranks
        self.vocabulary = corpus.vocabulary
        windows = form_windows(settings, shrink=not self.loss.is_exact)
        if corpus.pairs:
            windows = windows._replace(size=corpus.pairs.longest_example, explicit=True)
        # Small shards shuffle a small corpus well. Large ones cut Python's overhead for each step.
        size = 2_500 if self.loss.is_exact else max(1_000, min(10_000, corpus.length // 400))
        self.shards = Shards(corpus, windows, size, settings["sample"])
        self.epoch_steps = len(self.shards)
        self.steps = settings["epochs"] * self.epoch_steps

    def shard(self, step: int) -> int:
        epoch, place = divmod(step, self.epoch_steps)
        if self.epoch_steps == 1:
            return 0
        return int(_order(self.settings["seed"], epoch, self.epoch_steps, self.ranks)[place])

    def shards_of(self, rank: int) -> range:
        return range(rank, self.epoch_steps, self.ranks)

    def steps_of(self, rank: int, steps: range) -> range:
        """A rank's share of some steps of one epoch."""
        return steps[(rank - steps.start % self.epoch_steps) % self.ranks :: self.ranks]

    def seeds(self, step: int) -> tuple[int, int]:
        """One seed to form the step's examples, and one to train on them."""
        bits = hashlib.blake2b(b"%d %d" % (self.settings["seed"], step), digest_size=16).digest()
        return int.from_bytes(bits[:8]), int.from_bytes(bits[8:])

    def rate(self, step: int) -> float:
        """The learning rate as `step` begins. It falls in a straight line to nearly nothing."""
        return self.settings["lr"] * (1 - (1 - _FINAL_RATE) * step / self.steps)


@lru_cache(maxsize=2)
def _order(seed: int, epoch: int, shards: int, ranks: int) -> NDArray[np.int64]:
    shuffled = np.random.default_rng([seed, epoch]).permutation(shards)
    order = np.empty_like(shuffled)
    for rank in range(ranks):
        order[rank::ranks] = shuffled[shuffled % ranks == rank]
    return order
