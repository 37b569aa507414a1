"""Writing under a temporary name and then renaming, so that no output is ever half written."""

import errno
import hashlib
import os
import platform
import secrets
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from w2vcli.errors import W2VError

# How a file system says that it does not support a call.
_UNSUPPORTED = {
    *(errno.EINVAL, errno.ENOSYS, errno.ENOTSUP, errno.EOPNOTSUPP),
    *(errno.EPERM, errno.EACCES, errno.EBADF),
}
OPEN_FILES_ARE_LOCKED = os.name == "nt"
"""Windows renames and deletes nothing that is open or mapped."""
_RENAME_PAUSES = (0.01, 0.05, 0.2, 0.5, 1, 2, 4)


@contextmanager
def writing(output: Path) -> Iterator[None]:
    """Turn a failure of the disk, such as lack of space, into an error that names `output`."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise W2VError(f"Cannot write {output}: {error.strerror or error}.") from error


@contextmanager
def writing_temporary_files() -> Iterator[None]:
    """Like `writing`, for the system's temporary folder, which may be on another disk."""
    try:
        yield
    except OSError as error:
        raise W2VError(
            f"Cannot write to the temporary folder {tempfile.gettempdir()}: "
            f"{error.strerror or error}. Make room there, or name another folder in TMPDIR."
        ) from error


@contextmanager
def atomic_file(output: Path) -> Iterator[BinaryIO]:
    """Open a temporary file that takes the name `output` once it is complete and on disk."""
    with writing(output):
        if is_stream(output):
            with output.open("wb") as stream:
                yield stream
            return
        target = output.resolve()
        temporary = temporary_path(target)
        try:
            with temporary.open("xb") as file:
                if target.exists():
                    copy_mode(target, temporary)
                yield file
                flush_to_disk(file)
            rename_when_free(temporary, target)
        finally:
            temporary.unlink(missing_ok=True)


def flush_to_disk(file: BinaryIO) -> None:
    """Have all that was written survive a power cut, where the file system offers that."""
    file.flush()
    with unless_unsupported():
        os.fsync(file.fileno())


@contextmanager
def unless_unsupported() -> Iterator[None]:
    """Do without a call that shared folders may not support. A failing disk is still an error."""
    try:
        yield
    except OSError as error:
        if error.errno not in _UNSUPPORTED:
            raise


def copy_mode(source: Path, copy: Path) -> None:
    with unless_unsupported():
        shutil.copymode(source, copy)


def rename_when_free(source: Path, target: Path) -> None:
    """Where open files are locked, wait for a reader or a virus scanner to finish."""
    for pause in _RENAME_PAUSES if OPEN_FILES_ARE_LOCKED else ():
        with suppress(PermissionError):
            source.replace(target)
            return
        time.sleep(pause)
    source.replace(target)


@contextmanager
def working_folder(output: Path | None) -> Iterator[Path]:
    """A temporary folder beside the output, or the system's where there is no such place."""
    if output is None or is_stream(output):
        output = Path(tempfile.gettempdir(), platform.node() or "w2v")
    folder = temporary_path(output.resolve())
    with writing(output):
        folder.mkdir(mode=0o700)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def temporary_path(target: Path) -> Path:
    """A hidden name beside `target`. What killed runs to that target have left is removed first."""
    prefix = f".w2v-{hashlib.sha256(os.fsencode(target.name)).hexdigest()[:8]}-"
    for leftover in target.parent.glob(f"{prefix}*-*.tmp"):
        import psutil

        with suppress(OSError, ValueError, OverflowError):
            if not psutil.pid_exists(int(leftover.name.split("-")[2])):
                shutil.rmtree(leftover) if leftover.is_dir() else leftover.unlink()
    return target.with_name(f"{prefix}{os.getpid()}-{secrets.token_hex(4)}.tmp")


def is_stream(path: Path) -> bool:
    """Devices and pipes, such as /dev/null, are written to and never replaced."""
    return path.exists() and not path.is_file() and not path.is_dir()
