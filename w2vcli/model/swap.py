"""Putting a finished folder in the place of an old one, so that a crash leaves one of them."""

import ctypes
import os
import shutil
import sys
from collections.abc import Collection
from pathlib import Path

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
