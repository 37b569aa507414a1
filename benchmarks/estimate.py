"""A model of the time that several machines take. `machines.py` checks it, and prints estimates.

The bytes follow from w2v's own plan of merges. The times are scaled from one measured run, as if
training gained in full from every core.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from w2vcli.corpus.encoded import EncodedCorpus
from w2vcli.corpus.vocabulary import Vocabulary
from w2vcli.kernels.packing import packed_zeros
from w2vcli.training.defaults import resolve
from w2vcli.training.network import Network
from w2vcli.training.ranks import MergePlan
from w2vcli.training.schedule import Schedule

BYTES_AN_ID = 1.8  # compressed, with the margins of a shard
HEADERS = 1.05  # of TCP and Ethernet
ROW_SECONDS_IN_TOKENS = 1.5  # Packing and merging a row takes as long as training so many tokens.


@dataclass(frozen=True)
class Traffic:
    """The rows that each rank merges while it trains on, and those that it waits for."""

    tokens: int
    words: int
    epochs: int
    ranks: int
    rows_meanwhile: int
    rows_awaited: int

    @classmethod
    def of(cls, counts, tokens, ranks, cores):
        settings = resolve({"workers": ranks * cores, "dim": 1}, tokens, counts)
        vocabulary = Vocabulary([""] * len(counts), counts)
        corpus = EncodedCorpus(Path(), int(counts.sum()), vocabulary, tokens, 1, len(counts))
        schedule = Schedule(corpus, settings, ranks)
        plan, meanwhile, awaited = MergePlan(Network(schedule)), 0, 0
        for first in range(0, schedule.steps, schedule.epoch_steps):
            epoch = range(first, first + schedule.epoch_steps)
            for start in range(0, len(epoch), plan.stretch_steps):
                *some, every = (len(r) for _, r in plan.rounds(epoch[start:][: plan.stretch_steps]))
                meanwhile, awaited = meanwhile + sum(some), awaited + every
        return cls(tokens, len(counts), settings["epochs"], ranks, meanwhile, awaited)

    def link_bytes(self, dim=100):
        """On the leader's link: the shards that it hands out, and the two kinds of merge."""
        others = HEADERS * (self.ranks - 1) / self.ranks
        row = 2 * packed_zeros(1, dim).nbytes * others  # out to be merged, and back
        return (
            BYTES_AN_ID * self.tokens * others,
            row * self.rows_meanwhile,
            row * self.rows_awaited,
        )

    def all_bytes(self):
        shards, *merges = self.link_bytes()
        return shards + self.ranks * sum(merges)


@dataclass(frozen=True)
class Machine:
    """What was measured on a corpus of so many tokens and words."""

    steps: dict  # the wall and CPU seconds of each step, on two cores
    tokens: int
    words: int
    token_seconds: float  # to train one token once, on one core

    def other_seconds(self, traffic, cores):
        """All but training, which takes as long for many machines as for one."""
        by_tokens, by_words = traffic.tokens / self.tokens, traffic.words / self.words
        growth = {"Starting": 1, "Cutting and counting": by_tokens, "Blend": by_tokens}
        growth |= {"N-grams": by_words, "Saving": by_words}
        seconds = 0
        for step, factor in growth.items():
            wall, cpu = self.steps[step]
            shared = min(2 * max(cpu - wall, 0), cpu)
            seconds += factor * (wall - shared / 2 + shared / cores)
        return seconds

    def training_seconds(self, traffic, cores, gigabits):
        training = self.token_seconds * traffic.tokens * traffic.epochs / (traffic.ranks * cores)
        if traffic.ranks == 1:
            return training
        shards, meanwhile, awaited = (8e-9 * size / gigabits for size in traffic.link_bytes())
        rows = traffic.rows_meanwhile + traffic.rows_awaited
        merging = ROW_SECONDS_IN_TOKENS * self.token_seconds * rows / cores
        return shards + max(training, meanwhile) + awaited + merging

    def seconds(self, traffic, cores, gigabits):
        return self.other_seconds(traffic, cores) + self.training_seconds(traffic, cores, gigabits)


def grown_counts(counts, factor):
    """The counts of a corpus so many times as long. The rare words go on by their power law."""
    sure = counts[counts >= 10 * counts[-1]]
    power = np.log10(len(counts) / len(sure))
    ranks = np.arange(len(sure) + 1, len(counts) * factor**power)
    tail = sure[-1] * (len(sure) / ranks) ** (1 / power)
    return (np.append(sure, tail) * factor).astype(np.int64)
