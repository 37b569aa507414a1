"""Writing outputs so that a failed run leaves the previous one whole."""

import os
import secrets
import tempfile
from collections.abc import Iterable, Iterator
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
