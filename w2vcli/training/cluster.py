"""The processes that share one run. Here that is a single one, and in mpi.py it is several."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from w2vcli.machine import usable_cores

LEADER = 0
Task = Callable[["Cluster", Callable[[], bool]], None]
"""What a follower runs, given its cluster and a test for whether it was told to stop."""


class Cluster:
    """A run without MPI: one rank, which has nobody to talk to."""

    rank, size = 0, 1

    def cores(self) -> int:
        """The cores that each rank can have to itself."""
        return usable_cores()

    def add_up(self, array: np.ndarray) -> None:
        """Replace an array by its sum over all ranks."""

    def broadcast(self, array: np.ndarray) -> None:
        """Replace an array by the leader's."""

    def deal(self, parts: np.ndarray) -> np.ndarray:
        """Give parts[i] to rank i, and return the part that each rank has for this one."""
        return parts

    def gather(self, part: np.ndarray) -> np.ndarray:
        """The parts of all ranks."""
        return part[None]

    def send(self, message: object, rank: int) -> None:
        """Send anything that pickles to another rank."""
        raise LookupError(f"There is no rank {rank}.")

    def receive(self, rank: int) -> Any:
        """The next message from another rank."""
        raise LookupError(f"There is no rank {rank}.")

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
