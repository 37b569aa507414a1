"""The cores and memory that this process may use, within its container's or Slurm job's limits."""

import functools
import math
import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, suppress
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import Future

_Result = TypeVar("_Result")

OWN_CGROUPS = Path("/proc/self/cgroup")
CGROUP_ROOT = Path("/sys/fs/cgroup")
# The names of a group's limits and of its use, and the prefix of its totals, in cgroup versions
# 2 and 1. Version 1 also tells the lowest limit of the groups around it, which may be hidden.
_MEMORY_FIGURES = [
    (("memory.max", "memory.high"), "memory.current", ""),
    (("memory.limit_in_bytes", "hierarchical_memory_limit"), "memory.usage_in_bytes", "total_"),
]


def own_cores() -> set[int]:
    """The numbers of the cores that this process may be put on."""
    if hasattr(os, "sched_getaffinity"):
        return os.sched_getaffinity(0)
    return set(range(os.cpu_count() or 1))


def usable_cores(sharers: int = 1) -> int:
    """The cores that a process can keep busy, if so many of its job share them."""
    shared = min([len(own_cores()), *_cpu_quotas(), *_slurm("CPUS_ON_NODE")])
    return min([max(1, shared // sharers), *_slurm("CPUS_PER_TASK")])


def free_memory() -> int:
    """The bytes that can still be taken without swapping, or being killed for it."""
    import psutil

    cores = min(_slurm("CPUS_ON_NODE"), default=1)
    megabytes = _slurm("MEM_PER_NODE") or [each * cores for each in _slurm("MEM_PER_CPU")]
    in_job = [(limit << 20) - psutil.Process().memory_info().rss for limit in megabytes]
    return max(0, min([psutil.virtual_memory().available, *_free_in_groups(), *in_job]))


def release_freed_memory() -> None:
    """glibc keeps what a thread has freed for that thread, so the next large array adds to it."""
    if sys.platform == "linux":
        import ctypes

        with suppress(AttributeError):  # Other C libraries have no such call.
            ctypes.CDLL(None).malloc_trim(0)


def _slurm(name: str) -> list[int]:
    """One of the job's limits, if it has it. Not every site enforces them with cgroups."""
    value = os.environ.get(f"SLURM_{name}", "")
    return [int(value)] if value.isdecimal() and int(value) else []


def _cpu_quotas() -> Iterator[int]:
    for group in _groups("cpu"):
        for names in (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]):
            with suppress(OSError, ValueError):  # No limit is written as "max" or as -1.
                fields = b" ".join((group / name).read_bytes() for name in names).split()
                quota, period = map(int, fields)
                if quota > 0:
                    yield math.ceil(quota / period)


def _free_in_groups() -> Iterator[int]:
    for group in _groups("memory"):
        figures: dict[str, str] = {}
        with suppress(OSError):
            fields = (group / "memory.stat").read_text("ascii").split()
            figures.update(zip(fields[::2], fields[1::2], strict=False))
        for limits, used, prefix in _MEMORY_FIGURES:
            for name in (*limits, used):
                with suppress(OSError):
                    figures[name] = (group / name).read_text("ascii")
            # The page cache counts as used memory, but the kernel frees it on demand.
            cached = sum(
                int(figures.get(f"{prefix}{age}_file", 0)) for age in ("active", "inactive")
            )
            for limit in limits:
                with suppress(KeyError, ValueError):  # No limit is written as "max".
                    yield int(figures[limit]) - int(figures.get(used, 0)) + cached


def _groups(controller: str) -> Iterator[Path]:
    """The folders of this process's Linux control group and of those around it. Each limits it.

    A container may see its own group as the root, and then the other folders do not exist.
    """
    try:
        lines = os.fsdecode(OWN_CGROUPS.read_bytes()).splitlines()
    except OSError:
        return
    for line in lines:
        _, controllers, name = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            root = CGROUP_ROOT / controller if controllers else CGROUP_ROOT
            group = PurePosixPath(name.lstrip("/"))
            yield from (root / part for part in (group, *group.parents))


def in_background(work: Callable[[], _Result]) -> "Future[_Result]":
    """Do some work on another thread, which an error or Ctrl-C here does not wait for."""
    from concurrent.futures import Future

    future: Future[_Result] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


class _BlasLimit:
    """The limit holds for the whole process, so the last thread to leave is the one to lift it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._holders = 0
        self._limit = ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            if not self._holders:
                self._limit.enter_context(_thread_pools().limit(limits=1, user_api="blas"))
            self._holders += 1

    def __exit__(self, *exception: object) -> None:
        with self._lock:
            self._holders -= 1
            if not self._holders:
                self._limit.close()


_BLAS_LIMIT = _BlasLimit()


def one_blas_thread() -> AbstractContextManager[None]:
    """Limit BLAS to one thread. Between small products, its other threads would only spin."""
    return _BLAS_LIMIT


@functools.cache
def _thread_pools() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
