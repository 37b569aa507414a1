"""Writing files and folders so that a failed or killed run leaves the previous output whole."""

import ctypes
import os
import secrets
import shutil
import sys
import tempfile
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from w2vcli.errors import W2VError


def check_place(output: Path, inputs: Iterable[Path] = ()) -> None:
    """Refuse an output that cannot be made, or that would replace one of the inputs."""
    folder = output.resolve().parent
    if not folder.is_dir():
        raise W2VError(f"Cannot write {output}: there is no folder {output.parent}.")
    if not os.access(folder, os.W_OK) and not _is_stream(output):
        raise W2VError(f"Cannot write {output}: the folder {folder} is read-only.")
    if output.exists() and any(path.exists() and output.samefile(path) for path in inputs):
        raise W2VError(f"{output} is also an input. Name another output with -o.")


def check_output_file(output: Path, inputs: Iterable[Path] = ()) -> None:
    """`check_place` for an output that is a single file."""
    check_place(output, inputs)
    if output.is_dir():
        raise W2VError(f"Cannot write {output}: it is a folder. Name a file with -o.")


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
def atomic_file(output: Path) -> Iterator[BinaryIO]:
    """Open a temporary file that takes the name `output` once it is complete and on disk."""
    with writing(output):
        if _is_stream(output):
            with output.open("wb") as stream:
                yield stream
            return
        target = output.resolve()
        temporary = target.with_name(f".w2v-{secrets.token_hex(6)}.tmp")
        try:
            with temporary.open("xb") as file:
                if target.exists():
                    temporary.chmod(target.stat().st_mode)
                yield file
                file.flush()
                os.fsync(file.fileno())
            temporary.replace(target)
        finally:
            temporary.unlink(missing_ok=True)


@contextmanager
def working_folder(output: Path | None) -> Iterator[Path]:
    """A temporary folder beside the output, or the system's where there is no such place."""
    beside = None if output is None or _is_stream(output) else output.resolve().parent
    with tempfile.TemporaryDirectory(prefix=".w2v-", suffix=".tmp", dir=beside) as folder:
        yield Path(folder)


def _is_stream(path: Path) -> bool:
    """Devices and pipes, such as /dev/null, are written to and never replaced."""
    return path.exists() and not path.is_file() and not path.is_dir()


_AT_FDCWD = -100
_EXCHANGE = 2  # RENAME_EXCHANGE on Linux, RENAME_SWAP on macOS


def replace_folder(new: Path, target: Path, replaceable: Collection[str]) -> None:
    """Give `new` the name `target`, with every entry of `target` that is not `replaceable`.

    The caller removes whatever is then left under the name `new`.
    """
    if target.exists():
        # The user's files are in both folders before the swap, so no moment of it loses them.
        for entry in target.iterdir():
            if entry.name not in replaceable:
                _carry(entry, _free_name(new / entry.name, target))
        shutil.copymode(target, new)
    _sync(new)
    if not target.exists():
        new.rename(target)
    elif not _exchange(new, target):
        aside = _aside(target)
        shutil.rmtree(aside, ignore_errors=True)
        try:
            target.rename(aside)
            new.rename(target)
        finally:
            restore(target)
        shutil.rmtree(aside, ignore_errors=True)
    _sync(target.parent)


def restore(target: Path) -> None:
    """Bring back a folder whose replacement was killed between its two renames."""
    if not target.exists() and _aside(target.resolve()).is_dir():
        _aside(target.resolve()).rename(target.resolve())


def _aside(target: Path) -> Path:
    return target.with_name(f".{target.name}.w2v-old")


def _exchange(first: Path, second: Path) -> bool:
    """Swap two names in one step. Windows, NFS and some other file systems cannot."""
    if os.name != "posix":
        return False
    libc = ctypes.CDLL(None)
    a, b = os.fsencode(first), os.fsencode(second)
    if hasattr(libc, "renameat2"):
        return bool(libc.renameat2(_AT_FDCWD, a, _AT_FDCWD, b, _EXCHANGE) == 0)
    return sys.platform == "darwin" and libc.renamex_np(a, b, _EXCHANGE) == 0


def _free_name(wanted: Path, old_folder: Path) -> Path:
    """A user's file whose name the new model needs is kept as NAME~."""
    name = wanted
    while os.path.lexists(name) or (name != wanted and os.path.lexists(old_folder / name.name)):
        name = name.with_name(f"{name.name}~")
    return name


def _carry(source: Path, copy: Path) -> None:
    if source.is_symlink():
        copy.symlink_to(source.readlink())
    elif source.is_dir():
        shutil.copytree(source, copy, symlinks=True, copy_function=_link_or_copy)
    else:
        _link_or_copy(source, copy)


def _link_or_copy(source: str | Path, copy: str | Path) -> None:
    try:
        os.link(source, copy)
    except OSError:
        shutil.copy2(source, copy)
        _sync(Path(copy))


def _sync(path: Path) -> None:
    if os.name == "posix":
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
