"""Worker processes that cut pieces of text.

`multiprocessing` either forks, which is unsafe beside threads and MPI, or imports the caller's
script again. These workers are fresh interpreters that know only their two pipes, so they also
end when the parent does, however it dies.
"""

import contextlib
import gc
import os
import pickle
import subprocess
import sys
import threading
from concurrent.futures import Future, ThreadPoolExecutor

from w2vcli.errors import W2VError
from w2vcli.text.pieces import Piece
from w2vcli.text.settings import TextSettings
from w2vcli.text.tokenizer import Tokenizer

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

    def submit(self, piece: Piece) -> Future[bytes]:
        return self._threads.submit(self._cut, piece)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for process in self._processes.values():
                process.kill()
        self._threads.shutdown(cancel_futures=True)
        for process in self._processes.values():
            with contextlib.suppress(BrokenPipeError), process:
                pass  # leaving the block closes the pipes and reaps the process

    def _cut(self, piece: Piece) -> bytes:
        thread, request = threading.get_ident(), pickle.dumps(piece)
        with self._lock:
            if self._closed:
                return b""
            if thread not in self._processes:
                self._processes[thread] = _start_worker()
                request = pickle.dumps(self._settings) + request
        process = self._processes[thread]
        assert process.stdin
        assert process.stdout
        try:
            process.stdin.write(request)
            process.stdin.flush()
            answer: bytes | Exception = pickle.load(process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            raise W2VError(
                f"A worker died (status {process.wait()}) while cutting {piece.source_name}. "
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
    """The life of a worker: receive the settings, then answer each piece until the pipe closes."""
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # a library's print would spoil an answer
    # Dictionaries and caches are many objects in no cycle, so collecting often is a waste.
    gc.set_threshold(200_000)
    with contextlib.suppress(EOFError, BrokenPipeError, pickle.UnpicklingError), answers:
        tokenizer = Tokenizer(pickle.load(sys.stdin.buffer))
        while True:
            piece = pickle.load(sys.stdin.buffer)
            try:
                pickle.dump(tokenizer.cut_piece(piece), answers)
            except (W2VError, MemoryError) as error:
                pickle.dump(error, answers)
            answers.flush()
