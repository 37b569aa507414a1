"""The MPI ranks of one run. Rank 0 leads: it reads, decides and writes, and calls the others."""

import os
import pickle
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from w2vcli.errors import UsageError, W2VError
from w2vcli.inputs.compression import zstd
from w2vcli.machine import own_cores, usable_cores
from w2vcli.training.cluster import LEADER, Cluster, Task

_SHORTEST_SLEEP, _LONGEST_SLEEP = 0.0002, 0.002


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

    def broadcast(self, array: np.ndarray) -> None:
        _wait(self._world.Ibcast(array, LEADER))

    def deal(self, parts: np.ndarray) -> np.ndarray:
        received = np.empty_like(parts)
        _wait(self._world.Ialltoall(parts, received))
        return received

    def gather(self, part: np.ndarray) -> np.ndarray:
        parts = np.empty((self.size, *part.shape), part.dtype)
        _wait(self._world.Iallgather(part, parts))
        return parts

    def send(self, message: object, rank: int) -> None:
        """Text and ids shrink to a half or less, faster than a gigabit link carries them."""
        _wait(self._world.Isend(zstd().compress(pickle.dumps(message), level=1), rank))

    def receive(self, rank: int) -> Any:
        status = self._mpi.Status()
        _wait_until(lambda: self._world.Iprobe(rank, status=status))
        packed = bytearray(status.Get_count())
        _wait(self._world.Irecv(packed, rank))
        return pickle.loads(zstd().decompress(packed))

    @contextmanager
    def together(self, task: Task) -> Iterator[None]:
        self._order(task)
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
            if self._mpi.Query_thread() < self._mpi.THREAD_MULTIPLE:
                raise W2VError("This MPI library does not allow threads. Use the extra's MPICH.")
            yield
        except self._mpi.Exception as error:
            self._is_needed = True
            raise W2VError(
                f"Rank {self.rank} lost contact with another rank "
                f"({self._mpi.Get_error_string(error.error_class)}). To go on, add --resume."
            ) from None
        finally:
            if self._is_needed:
                set_abort_status(1)  # The exit, after the error is shown, calls MPI_Abort.
            elif self.rank == 0:
                self._order(None)

    def follow(self, stopping: Callable[[], bool]) -> None:
        while task := self._order():
            task(self, stopping)

    def _order(self, task: Task | None = None) -> Task | None:
        """Pass the leader's next task to every rank. None dismisses them."""
        _wait(self._world.Ibarrier())
        ordered: Task | None = self._world.bcast(task)
        self._is_needed = ordered is not None
        return ordered


def _wait(request: Any) -> None:
    _wait_until(request.Test)


def _wait_until(is_done: Callable[[], bool]) -> None:
    """Wait without the hot loop of MPI's own, which would take a core from cutting or training."""
    started = time.monotonic()
    while not is_done():
        time.sleep(min(_SHORTEST_SLEEP + (time.monotonic() - started) / 100, _LONGEST_SLEEP))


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
