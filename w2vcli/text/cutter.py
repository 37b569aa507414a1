"""Cuts pieces in order: in this process while they are few, and on all cores once they are many."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from typing import Self

from w2vcli.errors import UsageError
from w2vcli.text.pieces import Piece, piece_size
from w2vcli.text.settings import TextSettings
from w2vcli.text.tokenizer import Tokenizer
from w2vcli.text.workers import WorkerPool, usable_cores

# A worker takes about as long to start as a few full pieces take to cut.
_PIECES_WORTH_A_POOL = 3
_PIECES_AHEAD_A_WORKER = 4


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

    def map(self, pieces: Iterable[Piece]) -> Iterator[bytes]:
        """One block for each piece. It is empty where part of a long line has no token."""
        waiting: deque[Piece | Future[bytes]] = deque()
        for piece in pieces:
            waiting.append(piece)
            if piece.needs_cutting and self._pool_is_due(piece):
                waiting = deque(map(self._start, waiting))
            ahead = self._workers * _PIECES_AHEAD_A_WORKER
            if len(waiting) > ahead or (len(waiting) == 1 and not piece.needs_cutting):
                yield self._finish(waiting.popleft())
        yield from map(self._finish, waiting)

    def _pool_is_due(self, piece: Piece) -> bool:
        self._characters_seen += len(piece.content)
        enough = _PIECES_WORTH_A_POOL * piece_size(self._settings)
        if self._pool is None and self._workers > 1 and self._characters_seen > enough:
            self._pool = WorkerPool(self._settings, self._workers)
        return self._pool is not None

    def _start(self, work: Piece | Future[bytes]) -> Piece | Future[bytes]:
        if self._pool is not None and isinstance(work, Piece) and work.needs_cutting:
            return self._pool.submit(work)
        return work

    def _finish(self, work: Piece | Future[bytes]) -> bytes:
        return self._tokenizer.cut_piece(work) if isinstance(work, Piece) else work.result()
