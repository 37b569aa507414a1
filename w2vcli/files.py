"""Writing files and folders so that a failed or killed run leaves the previous output whole."""

import errno
import hashlib
import json
import os
import platform
import secrets
import shutil
import tempfile
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

from w2vcli.errors import UsageError, W2VError

_FORMAT_SUFFIXES = {
    *(".tok", ".pairs", ".npz", ".npy", ".vec", ".bin", ".glove", ".pt", ".pkl", ".h5", ".kv"),
    *(".txt", ".csv", ".tsv", ".json", ".jsonl", ".xml", ".parquet", ".xlsx", ".docx", ".tar"),
    *(".html", ".htm", ".svg", ".png", ".jpg", ".jpeg", ".pdf", ".zip", ".7z", ".clf"),
}
_COMPRESSED = {".gz", ".bz2", ".xz", ".zst"}
# The files of a model, and of a checkpoint. A folder that has the first two is taken for one.
_OWN_FOLDERS = (
    "model.json vectors.npy vocab.tsv loss.tsv input.npy output.npy shift.npy hidden_bias.npy "
    "output_bias.npy pieces.txt piece_vectors.npy piece_projection.npy",
    "plan.json corpus.int32 vocabulary.npz state.npz",
)
# How a file system says that it does not support a call.
_REFUSALS = {
    *(errno.EINVAL, errno.ENOSYS, errno.ENOTSUP, errno.EOPNOTSUPP),
    *(errno.EPERM, errno.EACCES, errno.EBADF),
}
OPEN_FILES_ARE_LOCKED = os.name == "nt"
"""Windows renames and deletes nothing that is open or mapped."""
_RENAME_PAUSES = (0.01, 0.05, 0.2, 0.5, 1, 2, 4)


def check_place(output: Path, inputs: Iterable[Path] = (), option: str = "-o") -> None:
    """Refuse an output that cannot be made, or that would replace one of the inputs."""
    if output == Path("-"):
        raise UsageError(f"This output cannot go to stdout. Give it a name with {option}.")
    folder = output.resolve().parent
    if not folder.is_dir():
        raise W2VError(f"Cannot write {output}: there is no folder {output.parent}.")
    if not os.access(folder, os.W_OK) and not _is_stream(output):
        raise W2VError(f"Cannot write {output}: the folder {folder} is read-only.")
    if output.exists() and any(path.exists() and output.samefile(path) for path in inputs):
        raise W2VError(f"{output} is also an input. Name another output with {option}.")


def check_output_file(
    output: Path,
    is_earlier_output: Callable[[Path], bool],
    inputs: Iterable[Path] = (),
    option: str = "-o",
) -> None:
    """The rule for every file that a command writes: it replaces only an earlier one of its kind.

    An input is never replaced, and neither is a part of a model. An empty file always is.
    """
    check_place(output, inputs, option)
    if output.is_dir():
        raise W2VError(f"Cannot write {output}: it is a folder. Name a file with {option}.")
    target = output.resolve()
    for names in map(str.split, _OWN_FOLDERS):
        if target.name in names and all(target.with_name(name).exists() for name in names[:2]):
            raise W2VError(f"{output} is a part of {target.parent.name}. Name another output.")
    with writing(output):
        if output.is_file() and output.stat().st_size and not is_earlier_output(output):
            raise W2VError(
                f"{output} is not an earlier output of this command, so it is left as it is. "
                f"Name another output with {option}, or delete it first."
            )


def check_stamped_file(
    output: Path, kind: str, inputs: Iterable[Path], own_suffix: str = "", option: str = "-o"
) -> None:
    """`check_output_file` for `stamped_file`. An `own_suffix` does for a file with no stamp."""

    def is_earlier_output(path: Path) -> bool:
        if own_suffix in [suffix.lower() for suffix in path.suffixes[-2:]]:
            return True
        stamp = read_stamp(stamp_path(path))
        return stamp.get("kind") == kind and is_as_stamped(path, stamp)

    check_output_file(output, is_earlier_output, inputs, option)
    if not _is_stream(output):
        check_output_file(stamp_path(output), lambda path: bool(read_stamp(path)), (), option)


def begins_with_mark(mark: bytes) -> Callable[[Path], bool]:
    """The test for an earlier output that has `mark` in its first lines."""

    def is_marked(path: Path) -> bool:
        with path.open("rb") as file:
            return mark in file.read(1024)

    return is_marked


def check_suffix(
    output: Path, written: Collection[str], advice: str, compressible: bool = False
) -> None:
    """Refuse a name that promises a format other than those `written`. Unknown suffixes pass."""
    suffix = output.suffix.lower()
    if suffix in _COMPRESSED and compressible:
        suffix = Path(output.stem).suffix.lower()
    if suffix in _FORMAT_SUFFIXES | _COMPRESSED and suffix not in written:
        raise UsageError(f"Cannot write {output} in the format that its name promises. {advice}")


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
        temporary = temporary_path(target)
        try:
            with temporary.open("xb") as file:
                if target.exists():
                    _copy_mode(target, temporary)
                yield file
                flush_to_disk(file)
            _rename(temporary, target)
        finally:
            temporary.unlink(missing_ok=True)


@contextmanager
def stamped_file(
    output: Path, kind: str, facts: Callable[[], Mapping[str, object]] = dict
) -> Iterator[BinaryIO]:
    """`atomic_file` for plain text, which has no place to say where it came from.

    Its stamp, NAME.json beside it, holds its kind, its digest, and the `facts` about it.
    """
    with atomic_file(output) as file:
        yield file
        if not _is_stream(output):
            file.flush()
            stamp = {"generator": "w2v", "kind": kind, "sha256": digest(Path(file.name)), **facts()}
            with atomic_file(stamp_path(output)) as beside:
                beside.write(
                    json.dumps(stamp, ensure_ascii=False, indent=2).encode(errors="replace")
                )


def stamp_path(output: Path) -> Path:
    return Path(f"{output.resolve()}.json")


def read_stamp(path: Path) -> dict[str, Any]:
    """What the stamp at `path` holds. It is empty if that is no stamp."""
    with suppress(OSError, ValueError), path.open("rb") as file:
        if b'"generator": "w2v"' in (head := file.read(64)):
            return dict(json.loads(head + file.read()))
    return {}


def is_as_stamped(output: Path, stamp: Mapping[str, Any]) -> bool:
    """Whether nobody has changed a file since it was stamped."""
    return stamp.get("sha256") == digest(output)


def digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def flush_to_disk(file: BinaryIO) -> None:
    """Have all that was written survive a power cut, where the file system offers that."""
    file.flush()
    with _unless_refused():
        os.fsync(file.fileno())


@contextmanager
def _unless_refused() -> Iterator[None]:
    """Do without a call that shared folders may not support. A failing disk is still an error."""
    try:
        yield
    except OSError as error:
        if error.errno not in _REFUSALS:
            raise


def _copy_mode(source: Path, copy: Path) -> None:
    with _unless_refused():
        shutil.copymode(source, copy)


def _rename(source: Path, target: Path) -> None:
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
    if output is None or _is_stream(output):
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


def _is_stream(path: Path) -> bool:
    """Devices and pipes, such as /dev/null, are written to and never replaced."""
    return path.exists() and not path.is_file() and not path.is_dir()


def replace_folder(new: Path, target: Path, replaceable: Collection[str]) -> None:
    """Give `new` the name `target`, with every entry of `target` that is not `replaceable`.

    The caller removes whatever is then left under the name `new`.
    """
    aside = _aside(target)
    if target.exists():
        # The user's files are in both folders before the swap, so no moment of it loses them.
        for entry in target.iterdir():
            if entry.name not in replaceable:
                _copy_entry(entry, _free_name(new / entry.name, target))
        _copy_mode(target, new)
        shutil.rmtree(aside, ignore_errors=True)
    _sync(new)
    try:
        if target.exists():
            _rename(target, aside)
        _rename(new, target)
    finally:
        restore(target)
    shutil.rmtree(aside, ignore_errors=True)
    _sync(target.parent)


def restore(target: Path) -> None:
    """Bring back a folder whose replacement was killed between its two renames."""
    if (place := current_path(target)) != target:
        _rename(place, target.resolve())


def current_path(target: Path) -> Path:
    """Where a folder lies. Between the two renames of its replacement, that is a hidden name."""
    if not target.exists() and (aside := _aside(target.resolve())).is_dir():
        return aside
    return target


def _aside(target: Path) -> Path:
    return target.with_name(f".{target.name}.w2v-old")


def _free_name(wanted: Path, old_folder: Path) -> Path:
    """A user's file whose name the new model needs is kept as NAME~."""
    name = wanted
    while os.path.lexists(name) or (name != wanted and os.path.lexists(old_folder / name.name)):
        name = name.with_name(f"{name.name}~")
    return name


def _copy_entry(source: Path, copy: Path) -> None:
    """Copy a file or a folder, by hard links where the file system has them."""
    if source.is_symlink():
        copy.symlink_to(source.readlink())
        return
    if source.is_dir():
        copy.mkdir()
        for entry in source.iterdir():
            _copy_entry(entry, copy / entry.name)
    else:
        with suppress(OSError):
            os.link(source, copy)
            return
        shutil.copyfile(source, copy)
        _sync(copy)
    with _unless_refused():
        shutil.copystat(source, copy)


def _sync(path: Path) -> None:
    if os.name == "posix":
        with _unless_refused():
            descriptor = os.open(path, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)
