"""Cuts batches in order: in this process while they are few, and on all cores once they are many.

`multiprocessing` either forks, which is unsafe beside threads and MPI, or imports the caller's
script again. Our workers are fresh interpreters that know only their two pipes, so they also
end when the parent does, however it dies.
"""

import contextlib
import gc
import os
import pickle
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from typing import Self, TypeVar

from w2vcli.errors import UsageError, W2VError
from w2vcli.text.batches import Batch, batch_size
from w2vcli.text.settings import TextSettings
from w2vcli.text.tokenizer import Tokenizer

# A worker takes about as long to start as a few full batches take to cut.
_BATCHES_WORTH_A_POOL = 3
_BATCHES_AHEAD_PER_WORKER = 4

_Result = TypeVar("_Result")
Job = Callable[[Tokenizer, Batch], _Result]


class Cutter:
    """A context manager that owns the worker processes, if any come to be needed."""

    def __init__(self, settings: TextSettings, workers: int | None) -> None:
        if workers is not None and workers < 1:
            raise UsageError(f"--workers is at least 1, not {workers}.")
        self._settings = settings
        self._workers = workers or usable_cores()
        self._tokenizer = Tokenizer(settings)
        self._pool: WorkerPool | None = None
        self._characters_seen = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._pool is not None:
            self._pool.close()
            self._pool = None

    def map(self, batches: Iterable[Batch]) -> Iterator[bytes]:
        """One block for each batch. It is empty where part of a long line has no token."""
        return self.apply(Tokenizer.cut_batch, batches)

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
            if batch.needs_cutting and self._pool_is_due(batch):
                waiting = deque(map(start, waiting))
            ahead = self._workers * _BATCHES_AHEAD_PER_WORKER
            if len(waiting) > ahead or (len(waiting) == 1 and not batch.needs_cutting):
                yield finish(waiting.popleft())
        yield from map(finish, waiting)

    def _pool_is_due(self, batch: Batch) -> bool:
        self._characters_seen += len(batch.content)
        enough = _BATCHES_WORTH_A_POOL * batch_size(self._settings)
        if self._pool is None and self._workers > 1 and self._characters_seen > enough:
            self._pool = WorkerPool(self._settings, self._workers)
        return self._pool is not None


_START = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class WorkerPool:
    """Up to `size` processes, each started on demand and served by a thread of its own."""

    def __init__(self, settings: TextSettings, size: int) -> None:
        self._settings = settings
        self._threads = ThreadPoolExecutor(size, "w2v-cutter")
        self._processes: dict[int, subprocess.Popen[bytes]] = {}
        self._lock = threading.Lock()
        self._closed = False

    def submit(self, job: Job[_Result], batch: Batch) -> Future[_Result]:
        return self._threads.submit(self._run, job, batch)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for process in self._processes.values():
                process.kill()
        self._threads.shutdown(cancel_futures=True)
        for process in self._processes.values():
            with contextlib.suppress(BrokenPipeError), process:
                pass  # leaving the block closes the pipes and reaps the process

    def _run(self, job: Job[_Result], batch: Batch) -> _Result:
        thread, request = threading.get_ident(), pickle.dumps((job, batch))
        with self._lock:
            if self._closed:
                raise CancelledError
            if thread not in self._processes:
                self._processes[thread] = _start_worker()
                request = pickle.dumps(self._settings) + request
        process = self._processes[thread]
        assert process.stdin
        assert process.stdout
        try:
            process.stdin.write(request)
            process.stdin.flush()
            answer: _Result | Exception = pickle.load(process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            raise W2VError(
                f"A worker died (status {process.wait()}) while cutting {batch.source_name}. "
                "If memory ran out, use fewer --workers."
            ) from None
        if isinstance(answer, Exception):
            raise answer
        return answer


def _start_worker() -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [sys.executable, "-c", _START, *map(str, sys.path)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env={"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", **os.environ},
        process_group=0,  # Ctrl-C then reaches only the parent
    )


def serve() -> None:
    """The life of a worker: receive the settings, then answer each batch until the pipe closes."""
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # a library's print would spoil an answer
    # Dictionaries and caches are many objects in no cycle, so collecting often is a waste.
    gc.set_threshold(200_000)
    with contextlib.suppress(EOFError, BrokenPipeError, pickle.UnpicklingError), answers:
        tokenizer = Tokenizer(pickle.load(sys.stdin.buffer))
        while True:
            job, batch = pickle.load(sys.stdin.buffer)
            try:
                pickle.dump(job(tokenizer, batch), answers)
            except (W2VError, MemoryError) as error:
                pickle.dump(error, answers)
            answers.flush()
