"""How kernels are compiled: once, into numba's cache, and without the GIL."""

import hashlib
import importlib
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import caching, event
from numba.extending import register_jitable

from w2vcli.progress import Note, Report

Function = TypeVar("Function", bound=Callable[..., Any])

# Kernels allocate nothing, so they need no reference counts (`_nrt`), and they never raise.
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "_nrt": False,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
}
_INLINING: dict[str, Any] = {"forceinline": True, "no_cpython_wrapper": True}
_SOURCES = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
_VERSION = hashlib.sha256(_SOURCES).hexdigest()[:8]


class _SelfMendingCache(caching.FunctionCache):
    """A crash or a full disk can leave cache files empty or cut short. They are made again."""

    skips_blas = False

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            # The public method first loads the whole compiler, which a cached kernel does without.
            compiled = self._load_overload(signature, context)  # type: ignore[no-untyped-call]
        except Exception:  # Unpickling damaged bytes can raise nearly anything.
            with suppress(OSError):
                self.flush()  # type: ignore[no-untyped-call]
            compiled = None
        if compiled is None and self.skips_blas:
            _load_compiler_without_blas()
        return compiled

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(Exception):  # The kernel works without its cache.
            super().save_overload(signature, compiled)  # type: ignore[no-untyped-call]


def kernel(function: Function) -> Function:
    """Compile a function that Python calls.

    If another kernel calls it, numba inlines it before compiling, and so optimises it only once.
    """
    # numba notices changes to the function's own file only. The cache entry takes its name from
    # this one, so that an upgrade of any file that the kernel calls into compiles it again.
    function.__qualname__ += f"_{_VERSION}"
    compiled = numba.njit(**_OPTIONS, inline="always")(function)
    with suppress(RuntimeError):  # No folder is writable, so every run compiles.
        compiled._cache = _SelfMendingCache(function)  # type: ignore[no-untyped-call]
    return cast(Function, compiled)


def inlined(function: Function) -> Function:
    """Compile a function that only kernels call, as part of its caller."""
    return register_jitable(**_OPTIONS, **_INLINING)(function)


def skip_blas() -> None:
    """Keep numba from loading scipy's BLAS, which no kernel uses: 0.15 seconds and 30 MB.

    This affects all numba code in the process, so only the command line calls it.
    """
    _SelfMendingCache.skips_blas = True


def _load_compiler_without_blas() -> None:
    if "scipy.linalg" not in sys.modules:
        sys.modules["scipy.linalg"] = None  # type: ignore[assignment]
        try:
            importlib.import_module("numba.np.arraymath")
        finally:
            del sys.modules["scipy.linalg"]


class _Announcer(event.Listener):
    has_announced = False  # in this process

    def __init__(self, report: Report) -> None:
        self._report = report

    def on_start(self, event: event.Event) -> None:
        if not _Announcer.has_announced:
            _Announcer.has_announced = True
            self._report(Note("Compiling the kernels that this job needs and the cache lacks."))

    def on_end(self, event: event.Event) -> None:
        """Only the start is of interest."""


def announcing_compilation(report: Report) -> AbstractContextManager[object]:
    """Explain the wait, once, if a kernel turns out not to be in the cache."""
    return event.install_listener("numba:compile", _Announcer(report))
