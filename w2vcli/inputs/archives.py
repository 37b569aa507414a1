"""Zip and tar archives, which are read member by member without unpacking them to disk."""

import functools
import io
import tarfile
import weakref
import zipfile
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from pathlib import Path, PurePath
from typing import BinaryIO

from w2vcli.errors import W2VError
from w2vcli.inputs import compression

_SHORT_TAR_SUFFIXES = {".tgz", ".tbz2", ".txz", ".tzst"}
Archive = Callable[[str], BinaryIO]
"""Opens a member by its name."""


def is_archive(path: PurePath) -> bool:
    return path.suffix.lower() == ".zip" or _is_tar(path)


def members(path: Path) -> Iterator[tuple[str, int, Archive]]:
    """The name and size of each file, and the way to open it."""
    if _is_tar(path):
        tar = _Tar(path)
        for member, size, file in _tar_members(path):
            tar.remaining = iter([(member, size, file)])
            yield member, size, tar.open
        return
    # The zip stays open, since listing it again for each member would take quadratic time.
    with compression.reading(str(path)):
        archive = zipfile.ZipFile(path)
    open_member = functools.partial(compression.open_zip_member, archive, name=str(path))
    for member in compression.zip_members(archive, str(path)):
        yield member, archive.getinfo(member).file_size, open_member


def _is_tar(path: PurePath) -> bool:
    return compression.uncompressed(path).suffix.lower() in {".tar", *_SHORT_TAR_SUFFIXES}


class _Tar:
    """A tar has no index, so its members are best opened in the order in which it holds them."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.remaining: Iterator[tuple[str, int, BinaryIO]] = iter(())

    def open(self, member: str) -> BinaryIO:
        for _attempt in ("from where the last member was", "from the start"):
            for name, _, file in self.remaining:
                if name == member:
                    return file
            self.remaining = from_start = _tar_members(self._path)
            weakref.finalize(self, from_start.close)
        raise W2VError(f"{self._path} changed while it was read: {member} is gone.")


def _tar_members(path: Path) -> Generator[tuple[str, int, BinaryIO], None, None]:
    name = str(path)
    with (
        compression.open_binary(path) as stream,
        compression.reading(name),
        closing(
            tarfile.open(fileobj=stream, mode="r|", bufsize=tarfile.BLOCKSIZE * 128)
        ) as archive,
    ):
        for member in archive:
            if member.isfile() and (file := archive.extractfile(member)):
                yield member.name, member.size, compression.checked(file, name)
        # tarfile takes a damaged or missing header for the end of the archive.
        assert archive.fileobj
        is_whole = archive.fileobj.tell() >= archive.offset + tarfile.BLOCKSIZE
        while is_whole and (rest := archive.fileobj.read(io.DEFAULT_BUFFER_SIZE)):
            is_whole = not any(rest)
        if not is_whole:
            raise tarfile.ReadError(f"no valid header at byte {archive.offset:,}")
