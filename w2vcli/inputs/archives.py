"""Zip and tar archives, which are read member by member without unpacking them to disk."""

import tarfile
import weakref
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path, PurePath
from tarfile import TarInfo
from typing import Any, BinaryIO
from zipfile import ZipFile, ZipInfo

from w2vcli.inputs import compression

_TAR_SUFFIXES = {".tar", ".tgz", ".tbz2", ".txz", ".tzst"}
_BUFFER_BYTES = 1 << 16
Opener = Callable[[], BinaryIO]


def is_archive(path: PurePath) -> bool:
    return path.suffix.lower() == ".zip" or _is_tar(path)


def _is_tar(path: PurePath) -> bool:
    return compression.uncompressed(path).suffix.lower() in _TAR_SUFFIXES


class Archives:
    """The archives of one call. A folder may hold thousands, so only the last one stays open."""

    def __init__(self) -> None:
        self._path: Path | None = None
        self._archive: Any = None
        self._closing = ExitStack()
        weakref.finalize(self, self._closing.close)

    def members(self, path: Path) -> Iterator[tuple[str, int, Opener]]:
        """The name and size of each file, and the way to open it."""
        with compression.reading(str(path)):
            archive = self._open(path)
            if isinstance(archive, ZipFile):
                for info in compression.zip_members(archive, str(path)):
                    yield info.filename, info.file_size, partial(self._open_member, path, info)
                return
            for member in filter(TarInfo.isfile, archive):
                yield member.name, member.size, partial(self._open_member, path, member)
            # tarfile takes a damaged or missing header for the end of the archive.
            is_whole = archive.fileobj.tell() >= archive.offset + tarfile.BLOCKSIZE
            while is_whole and (rest := archive.fileobj.read(_BUFFER_BYTES)):
                is_whole = not any(rest)
            if not is_whole:
                raise tarfile.ReadError(f"no valid header at byte {archive.offset:,}")

    def _open(self, path: Path) -> Any:
        self._closing.close()
        file = self._closing.enter_context(path.open("rb"))
        if _is_tar(path):
            stream = compression.decompressed(file, str(path))
            self._archive = tarfile.open(None, "r|", stream, _BUFFER_BYTES)  # noqa: SIM115
        else:
            self._archive = ZipFile(file)
        self._path = path
        return self._archive

    def _open_member(self, path: Path, member: ZipInfo | TarInfo) -> Any:
        archive = self._archive if path == self._path else self._open(path)
        if isinstance(member, ZipInfo):
            return compression.open_zip_member(archive, member, str(path))
        if archive.fileobj.tell() > member.offset_data:  # A stream cannot go back.
            archive = self._open(path)
        return archive.extractfile(member)
