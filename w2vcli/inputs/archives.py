"""Zip and tar archives, which are read member by member without unpacking them to disk."""

import io
import tarfile
import weakref
import zipfile
from collections.abc import Generator, Iterator
from contextlib import closing
from pathlib import Path, PurePath
from typing import BinaryIO, Protocol

from w2vcli.errors import W2VError
from w2vcli.inputs import compression

_SHORT_TAR_SUFFIXES = {".tgz", ".tbz2", ".txz", ".tzst"}


class Archive(Protocol):
    def members(self) -> Iterator[tuple[str, int, BinaryIO]]:
        """Each file's name and size, and the file itself, which is open until the next is given."""

    def open(self, member: str) -> BinaryIO: ...


def is_archive(path: PurePath) -> bool:
    return path.suffix.lower() == ".zip" or _is_tar(path)


def open_archive(path: Path) -> Archive:
    return _Tar(path) if _is_tar(path) else _Zip(path)


def _is_tar(path: PurePath) -> bool:
    return compression.uncompressed(path).suffix.lower() in {".tar", *_SHORT_TAR_SUFFIXES}


class _Zip:
    """Stays open, since listing the archive again for each member would take quadratic time."""

    def __init__(self, path: Path) -> None:
        self._name = str(path)
        with compression.reading(self._name):
            self._archive = zipfile.ZipFile(path)

    def members(self) -> Iterator[tuple[str, int, BinaryIO]]:
        for member in compression.zip_members(self._archive, self._name):
            with self.open(member) as file:
                yield member, self._archive.getinfo(member).file_size, file

    def open(self, member: str) -> BinaryIO:
        with compression.reading(self._name):
            file: BinaryIO = compression.open_zip_member(self._archive, member, self._name)
        return file


class _Tar:
    """A tar has no index, so its members are best opened in the order in which it holds them."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._remaining: Iterator[tuple[str, int, BinaryIO]] = iter(())

    def members(self) -> Generator[tuple[str, int, BinaryIO], None, None]:
        return _tar_members(self._path)

    def open(self, member: str) -> BinaryIO:
        for _attempt in ("from where the last member was", "from the start"):
            for name, _, file in self._remaining:
                if name == member:
                    return file
            self._remaining = members = self.members()
            weakref.finalize(self, members.close)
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
