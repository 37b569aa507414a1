"""The processes that share one run. Here that is a single one, and in mpi.py it is several."""

from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager

import numpy as np

from w2vcli.machine import usable_cores
from w2vcli.tokenizing.feed import Feed

Task = Callable[["Cluster", Callable[[], bool]], None]
"""What a follower runs, given its cluster and a test for whether it was told to stop."""


class Cluster:
    """A run without MPI: one rank, whose sums do nothing."""

    rank, size = 0, 1

    def cores(self) -> int:
        """The cores that each rank can have to itself."""
        return usable_cores()

    def add_up(self, array: np.ndarray) -> None:
        """Replace an array by its sum over all ranks."""

    def blocks(self, feed: Feed) -> Generator[bytes, None, None]:
        """As the leader, have all ranks cut the feed, and yield the blocks in order."""
        return feed.blocks()

    @contextmanager
    def together(self, task: Task) -> Iterator[None]:
        """As the leader, have the other ranks run `task` while this one runs the block."""
        yield

    @contextmanager
    def membership(self, call: object) -> Iterator[None]:
        """Check that all ranks got this call. End the job when this rank is done or fails."""
        yield

    def follow(self, stopping: Callable[[], bool]) -> None:
        """As a follower, do what the leader says until it is done."""
