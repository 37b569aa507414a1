"""Cuts batches in order: in this process while they are few, and on more cores as more come.

`multiprocessing` either forks, which is unsafe beside threads and MPI, or imports the caller's
script again, and loky's workers outlive a parent that is killed. Ours are fresh interpreters that
know only their two pipes, so they end when the parent does, however it dies.
"""

import contextlib
import gc
import importlib
import os
import pickle
import queue
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any, Self, TypeVar, cast

from w2vcli.errors import W2VError
from w2vcli.inputs.options import InputFormat
from w2vcli.inputs.suffixes import format_by_name
from w2vcli.machine import free_memory, usable_cores
from w2vcli.options import checked_count
from w2vcli.tokenizing.batches import Batch, batch_size
from w2vcli.tokenizing.tokenizer import Tokenizer

# A worker takes about as long to start as so many full batches take to cut.
_BATCHES_WORTH_A_POOL, _SLOW_BATCHES_WORTH_A_POOL = 12, 3
_BATCHES_WORTH_ANOTHER_WORKER = 8
_BYTES_WORTH_AN_EARLY_WORKER = 2_000_000
_BATCHES_AHEAD_PER_WORKER = 4
# A generous size for a worker with its dictionaries, and for one with a large model.
_WORKER_BYTES, _LARGE_WORKER_BYTES = 200 << 20, 1 << 30

_Result = TypeVar("_Result")
Job = Callable[[Tokenizer, Batch], _Result]


class ParallelTokenizer:
    """A context manager that owns the worker processes, if any come to be needed.

    There are at most `workers` of them, and no more than the input and the free memory warrant.
    """

    def __init__(self, tokenizer: Tokenizer, workers: int | None) -> None:
        checked_count("--workers", workers)
        self._tokenizer, self._workers = tokenizer, workers or usable_cores()
        self._pool: WorkerPool | None = None
        self._characters_seen = 0
        is_slow = tokenizer.recipe.is_slow
        self._worth_a_pool = _SLOW_BATCHES_WORTH_A_POOL if is_slow else _BATCHES_WORTH_A_POOL

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._pool is not None:
            self._pool.close()
            self._pool = None

    def map(self, batches: Iterable[Batch]) -> Iterator[bytes]:
        """One block for each batch. It is empty where part of a long line has no token."""
        return self.apply(type(self._tokenizer).cut_batch, batches)

    def apply(self, job: Job[_Result], batches: Iterable[Batch]) -> Iterator[_Result]:
        """The result of `job` for each batch, in order. Workers import `job` by its name."""
        waiting: deque[Batch | Future[_Result]] = deque()

        def start(work: Batch | Future[_Result]) -> Batch | Future[_Result]:
            if self._pool is not None and isinstance(work, Batch) and work.needs_cutting:
                return self._pool.submit(job, work)
            return work

        def finish(work: Batch | Future[_Result]) -> _Result:
            return job(self._tokenizer, work) if isinstance(work, Batch) else work.result()

        for batch in batches:
            waiting.append(batch)
            if batch.needs_cutting:
                self._add_workers_for(job, batch)
                waiting = deque(map(start, waiting))
            pool = self._pool
            ahead = pool.size * _BATCHES_AHEAD_PER_WORKER if pool else self._worth_a_pool + 1
            if len(waiting) > ahead or (len(waiting) == 1 and not batch.needs_cutting):
                yield finish(waiting.popleft())
        yield from map(finish, waiting)

    def _add_workers_for(self, job: Job[object], batch: Batch) -> None:
        self._characters_seen += len(batch.content)
        batches = self._characters_seen / batch_size(self._tokenizer.recipe)
        if self._pool is None and self._workers > 1 and batches > self._worth_a_pool:
            self._workers = _workers_that_fit(self._workers, self._tokenizer.recipe.is_heavy)
            if self._workers > 1:
                self._pool = WorkerPool(self._tokenizer, self._workers)
        if self._pool is not None:
            worth = 2 + int(batches / _BATCHES_WORTH_ANOTHER_WORKER)
            while self._pool.size < self._workers and (self._pool.size < worth or _early_workers):
                self._pool.add_worker(job, batch)


def _workers_that_fit(wanted: int, is_heavy: bool = False) -> int:
    """How many of these workers the free memory holds. 1 means that this process cuts alone."""
    if wanted <= 1:
        return 1
    each = _LARGE_WORKER_BYTES if is_heavy else _WORKER_BYTES
    return max(1, min(wanted, free_memory() // each))


_START = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"
_WORKER_ENVIRONMENT = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    # glibc would give each batch's arrays back to the system, and the next would fault them in.
    "MALLOC_TRIM_THRESHOLD_": str(32 << 20),
    "MALLOC_MMAP_THRESHOLD_": str(4 << 20),
}


class WorkerPool:
    """Processes that take batches in turn. A thread waits for each batch's answer."""

    def __init__(self, tokenizer: Tokenizer, largest_size: int) -> None:
        self._tokenizer = tokenizer
        self._threads = ThreadPoolExecutor(largest_size, "w2v-tokenizer")
        self._rehearsals = ThreadPoolExecutor(largest_size, "w2v-rehearsal")
        self._processes: list[subprocess.Popen[bytes]] = []
        self._idle: queue.Queue[subprocess.Popen[bytes]] = queue.Queue()

    @property
    def size(self) -> int:
        return len(self._processes)

    def add_worker(self, job: Job[object], sample: Batch) -> None:
        """The worker first rehearses on the sample, which loads the engines that the text needs.

        Answers are used in order, so all would wait for one that loaded them during a real batch.
        """
        self._processes.append(process := _early_or_new_worker())
        request = pickle.dumps(self._tokenizer) + pickle.dumps((job, sample))
        # Its outcome is of no interest, since any fault comes up again with a real batch.
        self._rehearsals.submit(self._ask, process, request, sample)

    def submit(self, job: Job[_Result], batch: Batch) -> Future[_Result]:
        return self._threads.submit(self._run, job, batch)

    def close(self) -> None:
        for process in self._processes:
            process.kill()
        self._rehearsals.shutdown()
        self._threads.shutdown(cancel_futures=True)
        for process in self._processes:
            with contextlib.suppress(OSError), process:
                pass  # leaving the block closes the pipes and reaps the process

    def _run(self, job: Job[_Result], batch: Batch) -> _Result:
        request = pickle.dumps((job, batch))
        return cast(_Result, self._ask(self._idle.get(), request, batch))

    def _ask(self, process: subprocess.Popen[bytes], request: bytes, batch: Batch) -> Any:
        """The process then counts as idle, even if it died, so that no thread waits for ever."""
        assert process.stdin
        assert process.stdout
        try:
            process.stdin.write(request)
            process.stdin.flush()
            answer = pickle.load(process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            raise W2VError(
                f"A worker died (status {process.wait()}) while cutting {batch.source_name}. "
                "If memory ran out, use fewer --workers."
            ) from None
        finally:
            self._idle.put(process)
        if isinstance(answer, Exception):
            raise answer
        return answer


_early_workers: list["subprocess.Popen[bytes]"] = []


@contextlib.contextmanager
def early_workers(inputs: Iterable[str], workers: int | None) -> Iterator[None]:
    """Start workers for these files now, so that they load while this process does."""
    size = 0
    for name in inputs:
        if format_by_name(Path(name)) not in (InputFormat.TOKENS, InputFormat.PAIRS):
            with contextlib.suppress(OSError, ValueError):  # Reading it will tell what is wrong.
                size += Path(name).stat().st_size
    count = _workers_that_fit(min(workers or usable_cores(), size // _BYTES_WORTH_AN_EARLY_WORKER))
    try:
        _early_workers.extend(_start_worker() for _ in range(count if count > 1 else 0))
        yield
    finally:
        while _early_workers:
            with contextlib.suppress(OSError), _early_workers.pop() as process:
                process.kill()


def _early_or_new_worker() -> subprocess.Popen[bytes]:
    return _early_workers.pop() if _early_workers else _start_worker()


def _start_worker() -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [sys.executable, "-c", _START, *map(str, sys.path)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=_WORKER_ENVIRONMENT | dict(os.environ),
        # In a group of its own, a worker leaves Ctrl-C to the parent.
        process_group=0,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )


def serve() -> None:
    """The life of a worker: receive the tokenizer, then answer each batch until the pipe closes."""
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # a library's print would spoil an answer
    # Dictionaries and caches are many objects in no cycle, so collecting often is a waste.
    gc.set_threshold(200_000)
    importlib.import_module("w2vcli.tokenizing.token_cache")  # An early worker has time for numpy.
    with contextlib.suppress(EOFError, BrokenPipeError, pickle.UnpicklingError), answers:
        tokenizer = pickle.load(sys.stdin.buffer)
        while True:
            job, batch = pickle.load(sys.stdin.buffer)
            try:
                pickle.dump(job(tokenizer, batch), answers)
            except (W2VError, MemoryError) as error:
                pickle.dump(error, answers)
            answers.flush()
