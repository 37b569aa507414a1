"""Replacing a whole folder, such as a model, so that a killed run leaves the old or the new one."""

import os
import shutil
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from w2vcli.files.atomic import copy_mode, rename_when_free, unless_unsupported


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
        copy_mode(target, new)
        shutil.rmtree(aside, ignore_errors=True)
    _sync(new)
    try:
        if target.exists():
            rename_when_free(target, aside)
        rename_when_free(new, target)
    finally:
        restore_folder(target)
    shutil.rmtree(aside, ignore_errors=True)
    _sync(target.parent)


def restore_folder(target: Path) -> None:
    """Bring back a folder whose replacement was killed between its two renames."""
    if (place := current_path(target)) != target:
        rename_when_free(place, target.resolve())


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
    with unless_unsupported():
        shutil.copystat(source, copy)


def _sync(path: Path) -> None:
    if os.name == "posix":
        with unless_unsupported():
            descriptor = os.open(path, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)
