"""The MPI ranks of one run. Rank 0 leads: it reads, decides and writes, and calls the others."""

import itertools
import os
import shutil
import sys
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from w2vcli.errors import UsageError, W2VError
from w2vcli.machine import own_cores, usable_cores
from w2vcli.tokenizing.batches import Batch
from w2vcli.tokenizing.feed import Feed, joined
from w2vcli.tokenizing.tokenizer import Tokenizer
from w2vcli.tokenizing.workers import ParallelTokenizer
from w2vcli.training.cluster import Cluster, Task

_BATCHES_PER_THREAD = 8
_SECONDS_BEFORE_SLEEPING = 0.05


class _MpiCluster(Cluster):
    def __init__(self) -> None:
        from mpi4py import MPI

        self._mpi, self._world = MPI, MPI.COMM_WORLD
        self.rank, self.size = self._world.rank, self._world.size
        # Whether other ranks are in the middle of work with this one, and would hang if it left.
        self._is_needed = self.rank > 0
        mine = own_cores()
        on_this_host = self._world.Split_type(MPI.COMM_TYPE_SHARED).allgather(mine)
        share = usable_cores(sharers=sum(bool(mine & theirs) for theirs in on_this_host))
        self._cores = int(min(self._world.allgather(share)))

    def cores(self) -> int:
        return self._cores

    def add_up(self, array: np.ndarray) -> None:
        _wait(self._world.Iallreduce(self._mpi.IN_PLACE, array))

    def blocks(self, feed: Feed) -> Generator[bytes, None, None]:
        batches, tokenizer, threads = feed.batches(), feed.tokenizer, feed.workers or 1

        def blocks(parallel: ParallelTokenizer) -> Iterator[bytes]:
            ranks = self.size
            while group := list(itertools.islice(batches, ranks * threads * _BATCHES_PER_THREAD)):
                if not any(batch.needs_cutting for batch in group):
                    yield from parallel.map(group)
                    continue
                with self.together((tokenizer, threads)):
                    shares = self._cut_share(
                        parallel, [group[rank::ranks] for rank in range(ranks)]
                    )
                for share in shares:
                    if isinstance(share, W2VError):
                        raise share
                yield from (shares[i % ranks][i // ranks] for i in range(len(group)))

        with ParallelTokenizer(tokenizer, threads) as parallel:
            yield from joined(blocks(parallel))

    @contextmanager
    def together(self, task: Task | tuple[Tokenizer, int]) -> Iterator[None]:
        self._broadcast(task)
        yield
        self._is_needed = False

    @contextmanager
    def membership(self, call: object) -> Iterator[None]:
        from mpi4py.run import set_abort_status

        try:
            if any(other != call for other in self._world.allgather(call)) and self.rank == 0:
                raise UsageError(
                    "The ranks of a job train one model, so give all the same options."
                )
            yield
        finally:
            if self._is_needed:
                set_abort_status(1)  # The exit, after the error is shown, calls MPI_Abort.
            elif self.rank == 0:
                self._broadcast(None)

    def follow(self, stopping: Callable[[], bool]) -> None:
        with ExitStack() as cutting:
            parallel = None
            while order := self._broadcast():
                if callable(order):
                    cutting.close()
                    order(self, stopping)
                else:
                    parallel = parallel or cutting.enter_context(ParallelTokenizer(*order))
                    self._cut_share(parallel)

    def _broadcast(self, order: Any = None) -> Any:
        """Pass the leader's next order to every rank. None dismisses them."""
        _wait(self._world.Ibarrier())
        order = self._world.bcast(order)
        self._is_needed = order is not None
        return order

    def _cut_share(
        self, parallel: ParallelTokenizer, shares: list[list[Batch]] | None = None
    ) -> list[Any]:
        """Deal out the leader's batches, cut them, and give the leader each rank's blocks."""
        blocks: list[bytes] | W2VError
        try:
            blocks = list(parallel.map(self._world.scatter(shares)))
        except W2VError as error:
            blocks = error
        _wait(self._world.Ibarrier())
        return self._world.gather(blocks) or []


def _wait(request: Any) -> None:
    """Wait without the hot loop of MPI's own, which starves ranks that share a core."""
    sleep_from = time.monotonic() + _SECONDS_BEFORE_SLEEPING
    while not request.Test():
        if time.monotonic() < sleep_from and hasattr(os, "sched_yield"):
            os.sched_yield()
        else:
            time.sleep(0.0005)


def join_cluster() -> Cluster:
    """The ranks that this process was launched with, or this process alone."""
    sizes = ["PMI_SIZE", "OMPI_COMM_WORLD_SIZE"]  # From MPICH, Intel MPI and Slurm; Open MPI.
    if "PMIX_RANK" in os.environ:  # Without it, Slurm's tasks are separate runs.
        sizes.append("SLURM_STEP_NUM_TASKS")
    launched = max(int(os.environ.get(name, "1")) for name in sizes)
    if launched == 1:
        return Cluster()
    advice = 'In the folder of w2v, run: pip install ".[cluster]"'
    if is_open_mpi := "OMPI_COMM_WORLD_SIZE" in os.environ:
        # mpi4py would load the extra's MPICH, which aborts under Open MPI's launcher.
        os.environ.setdefault("MPI4PY_LIBMPI", _open_mpi_libraries())
    try:
        cluster = _MpiCluster()
    except (ImportError, RuntimeError) as error:
        reason = str(error).partition("\n")[0]
        if is_open_mpi and isinstance(error, RuntimeError):
            advice = "Set MPI4PY_LIBMPI to the path of Open MPI's libmpi."
        raise W2VError(
            f"w2v was started as {launched} ranks, but cannot load MPI ({reason}). {advice}"
        ) from None
    if cluster.size == 1:
        raise W2VError(
            f"w2v was started as {launched} ranks, but they cannot see each other. Use the mpiexec "
            "of the MPI library that mpi4py loads, or srun --mpi=pmi2."
        )
    return cluster


def _open_mpi_libraries() -> str:
    """The places to try for Open MPI's library: beside its programs, then the system's own."""
    name = "libmpi.40.dylib" if sys.platform == "darwin" else "libmpi.so.40"
    program = shutil.which("ompi_info")
    beside = [str(Path(program).resolve().parents[1] / "lib" / name)] if program else []
    return os.pathsep.join([*beside, name])
