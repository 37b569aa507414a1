"""Reading and writing files that may be compressed: gzip, bzip2, xz, zstd and zip."""

import bz2
import gzip
import importlib
import io
import lzma
import re
import sys
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath
from typing import Any, BinaryIO, TypeVar, cast

from w2vcli.errors import W2VError

_SIGNATURES = {
    ".gz": rb"\x1f\x8b",
    ".bz2": rb"BZh\d(1AY&SY|\x17rE8P)",
    ".xz": rb"\xfd7zXZ",
    ".zst": rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18",
    ".zip": rb"PK(\x03\x04|\x05\x06)",
}
SUFFIXES = frozenset(_SIGNATURES)
_NOT_READ = {
    rb"%PDF-": "a PDF. Extract its text first, as with pdftotext",
    rb"\{\\rtf": "an RTF document. Save it as plain text",
    rb"\xd0\xcf\x11\xe0": "an office document. Save it as text or CSV",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": "a picture, and not text",
    rb"7z\xbc\xaf|Rar!\x1a": "a kind of archive that is not read. Unpack it first",
}
_CODECS: dict[str, Callable[[BinaryIO, str], Any]] = {
    # No name and no time in the header, so that equal runs write equal bytes.
    ".gz": lambda file, mode: gzip.GzipFile("", mode, 6, file, mtime=0),
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": lambda file, mode: zstd().open(file, mode),
}
# The modules' own readers take whatever follows a stream for trailing junk, and stop quietly.
_DECOMPRESSORS: dict[str, Callable[[], Any]] = {
    ".bz2": bz2.BZ2Decompressor,
    ".xz": lambda: lzma.LZMADecompressor(lzma.FORMAT_XZ),
    # Reddit's dumps, among others, are packed with the largest window.
    ".zst": lambda: zstd().ZstdDecompressor(
        None, {zstd().DecompressionParameter.window_log_max: 31}
    ),
}
_READ_ERRORS = OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError
_PACKED_BYTES = 1 << 16
_OFFICE_PARTS = {"[Content_Types].xml", "META-INF/manifest.xml", "META-INF/container.xml"}
_Name = TypeVar("_Name", bound=PurePath)


def uncompressed(path: _Name) -> _Name:
    """The name without its suffix of compression, if it has one."""
    return path.with_suffix("") if path.suffix.lower() in SUFFIXES else path


@contextmanager
def open_binary(path: Path) -> Iterator[BinaryIO]:
    """Open a plain file, a compressed one or a zip of one file, for its plain bytes.

    Any `OSError` in the block is taken for one of reading.
    """
    with reading(str(path)), path.open("rb") as file:
        yield decompressed(file, str(path))


def decompressed(file: BinaryIO, name: str) -> BinaryIO:
    """The plain bytes of an open, buffered `file`."""
    head = cast(io.BufferedReader, file).peek(10)
    for sign, what in _NOT_READ.items():
        if re.match(sign, head):
            raise W2VError(f"{name} is {what}.")
    kind = next((kind for kind, sign in _SIGNATURES.items() if re.match(sign, head)), None)
    if kind == ".zip":
        return io.BufferedReader(_open_only_member(file, name))
    if kind in _DECOMPRESSORS:
        return io.BufferedReader(_Streams(file, _DECOMPRESSORS[kind]))
    if kind:
        return io.BufferedReader(_CODECS[kind](file, "rb"))
    if (suffix := Path(name).suffix.lower()) in SUFFIXES:
        raise W2VError(f"{name} is not a {suffix} archive. It is damaged or misnamed.")
    return file


@contextmanager
def compressing(file: BinaryIO, name: Path) -> Iterator[BinaryIO]:
    """Write to `file` through the compression, if any, that the suffix of `name` promises."""
    suffix = name.suffix.lower()
    if suffix not in SUFFIXES:
        yield file
    elif suffix in _CODECS:
        with _CODECS[suffix](file, "wb") as stream:
            yield stream
    else:
        raise W2VError(f"Cannot write {name} as a zip archive. Use .gz, .bz2, .xz or .zst.")


@contextmanager
def reading(name: str) -> Iterator[None]:
    """Turn a failure of the disk or of an archive into an error that names the file."""
    try:
        yield
    except _READ_ERRORS as error:
        if isinstance(error, OSError) and error.strerror:
            raise W2VError(f"Cannot read {name}: {error.strerror}.") from error
        raise W2VError(f"{name} is a truncated or damaged archive ({error}).") from error


def zip_members(archive: zipfile.ZipFile, name: str) -> list[zipfile.ZipInfo]:
    """The visible files in a zip archive, in order of name."""
    names = archive.namelist()
    if _OFFICE_PARTS.intersection(names):
        raise W2VError(f"{name} is an office document or e-book. Save it as text or CSV.")
    hidden = re.compile(r"(^|/)(\.[^./]|__MACOSX/)|/$")
    members = [archive.getinfo(member) for member in sorted(names) if not hidden.search(member)]
    if not members:
        raise W2VError(f"{name} is a zip archive with no files in it.")
    return members


def _open_only_member(file: BinaryIO, name: str) -> Any:
    if isinstance(file, tarfile.ExFileObject) or not file.seekable():
        raise W2VError(
            f"{name} is a zip archive, which is not read from a pipe or a tar. Unpack it first."
        )
    archive = zipfile.ZipFile(file)
    member, *others = zip_members(archive, name)
    if others:
        raise W2VError(f"{name} is a zip archive of {len(others) + 1} files. Unpack it first.")
    return open_zip_member(archive, member, name)


def open_zip_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo, name: str) -> Any:
    try:
        return archive.open(member)
    except RuntimeError as error:
        raise W2VError(
            f"{name} needs a password or an unusual compression method. Unpack it first."
        ) from error


def zstd() -> Any:
    name = "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd"
    return importlib.import_module(name)


class _Streams(io.RawIOBase):
    """Every stream of a bzip2, xz or zstd file. Only zeros may stand between or after them."""

    def __init__(self, file: BinaryIO, new_decompressor: Callable[[], Any]) -> None:
        self._file = file
        self._new_decompressor = new_decompressor
        self._decompressor = new_decompressor()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        plain = b""
        while not plain:
            packed = b""
            if self._decompressor.eof:
                if not (packed := self._next_stream()):
                    break
                self._decompressor = self._new_decompressor()
            elif self._decompressor.needs_input and not (packed := self._file.read(_PACKED_BYTES)):
                raise EOFError("it ends inside a stream")
            try:
                plain = self._decompressor.decompress(packed, len(buffer))
            except Exception as error:  # Each module has its own, and zstd's is loaded late.
                raise OSError(error) from error
        buffer[: len(plain)] = plain
        return len(plain)

    def _next_stream(self) -> bytes:
        """The first bytes of the next stream, or none at the end of the file."""
        start: bytes = self._decompressor.unused_data.lstrip(b"\0")
        while not start and (more := self._file.read(_PACKED_BYTES)):
            start = more.lstrip(b"\0")
        return start
