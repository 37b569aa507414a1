"""The MPI ranks of one run. Rank 0 leads: it reads, decides and writes, and calls the others."""

import itertools
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from w2vcli.errors import W2VError
from w2vcli.text.cutter import Cutter
from w2vcli.text.pieces import Piece
from w2vcli.text.workers import usable_cores

_PIECES_A_THREAD = 8
_SECONDS_AWAKE = 0.05


class Cluster:
    def __init__(self) -> None:
        from mpi4py import MPI

        self._mpi, self._world = MPI, MPI.COMM_WORLD
        self.rank, self.size = self._world.rank, self._world.size
        # Whether other ranks would block on this one, and not merely wait for an order.
        self._is_awaited = self.rank > 0
        self.cores_a_rank = self._share_of_cores()

    def _share_of_cores(self) -> int:
        """The cores that each rank can have to itself, on the most crowded machine."""
        mine = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else {0}
        neighbours = self._world.Split_type(self._mpi.COMM_TYPE_SHARED).allgather(mine)
        share = max(1, usable_cores() // sum(bool(mine & theirs) for theirs in neighbours))
        return int(min(self._world.allgather(share)))

    def agree(self, value: object) -> bool:
        """Whether every rank passes the same value."""
        return all(other == value for other in self._world.allgather(value))

    def add_up(self, array: np.ndarray) -> None:
        """Replace an array by its sum over all ranks."""
        _wait(self._world.Iallreduce(self._mpi.IN_PLACE, array))

    def call(self, order: Any = None) -> Any:
        """Pass the leader's next order to every rank. None dismisses them."""
        _wait(self._world.Ibarrier())
        order = self._world.bcast(order)
        self._is_awaited = order is not None
        return order

    def cut_share(self, cutter: Cutter, shares: list[list[Piece]] | None = None) -> list[Any]:
        """Deal out the leader's pieces, cut them, and give the leader each rank's blocks."""
        blocks: list[bytes] | W2VError
        try:
            blocks = list(cutter.map(self._world.scatter(shares)))
        except W2VError as error:
            blocks = error
        _wait(self._world.Ibarrier())
        return self._world.gather(blocks) or []

    def cut(
        self, pieces: Iterator[Piece], cutter: Cutter, order: Any, threads: int
    ) -> Iterator[bytes]:
        """As the leader, have all ranks cut the pieces, and yield the blocks in order."""
        while batch := list(itertools.islice(pieces, self.size * threads * _PIECES_A_THREAD)):
            if not any(piece.needs_cutting for piece in batch):
                yield from cutter.map(batch)
                continue
            with self.together(order):
                shares = self.cut_share(cutter, [batch[r :: self.size] for r in range(self.size)])
            for share in shares:
                if isinstance(share, W2VError):
                    raise share
            yield from (shares[i % self.size][i // self.size] for i in range(len(batch)))

    @contextmanager
    def together(self, order: Any) -> Iterator[None]:
        """As the leader, do a job with the others."""
        self.call(order)
        yield
        self._is_awaited = False

    @contextmanager
    def membership(self) -> Iterator[None]:
        """End the job when this rank is done or fails, so that no other waits for ever."""
        from mpi4py.run import set_abort_status

        try:
            yield
        finally:
            if self._is_awaited:
                set_abort_status(1)  # The exit, after the error is shown, calls MPI_Abort.
            elif self.rank == 0:
                self.call(None)


def _wait(request: Any) -> None:
    """Wait without the busy loop of MPI's own, which starves ranks that share a core."""
    drowsy = time.monotonic() + _SECONDS_AWAKE
    while not request.Test():
        if time.monotonic() < drowsy:
            os.sched_yield()
        else:
            time.sleep(0.0005)


def join_cluster() -> Cluster | None:
    """This process's cluster, if it was launched as one of several ranks."""
    sizes = ["PMI_SIZE", "OMPI_COMM_WORLD_SIZE"]  # From MPICH, Intel MPI and Slurm; Open MPI.
    if "PMIX_RANK" in os.environ:  # Without it, Slurm's tasks are separate runs.
        sizes.append("SLURM_STEP_NUM_TASKS")
    launched = max(int(os.environ.get(name, "1")) for name in sizes)
    if launched == 1:
        return None
    try:
        cluster = Cluster()
    except (ImportError, RuntimeError) as error:
        reason = str(error).partition("\n")[0]
        raise W2VError(
            f"w2v was started as {launched} ranks, but cannot load MPI ({reason}). "
            "Install it with: pip install 'w2vcli[cluster]'"
        ) from None
    if cluster.size == 1:
        raise W2VError(
            f"w2v was started as {launched} ranks, but they cannot see each other. Use the mpiexec "
            "of the MPI library that mpi4py loads, or srun --mpi=pmi2."
        )
    return cluster
