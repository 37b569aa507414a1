"""From the inputs that the user named to a checked list of files, each with its format."""

import os
import re
import stat
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePath, PurePosixPath
from typing import BinaryIO

from w2vcli.errors import UsageError, W2VError
from w2vcli.inputs import compression, folders
from w2vcli.inputs.archives import Archive, is_archive, open_archive
from w2vcli.inputs.options import InputFormat, Reading

_FORMATS = {
    ".txt": InputFormat.TEXT,
    ".tok": InputFormat.TOKENS,
    ".npz": InputFormat.PAIRS,
    ".pairs": InputFormat.PAIRS,
    ".jsonl": InputFormat.JSONL,
    ".ndjson": InputFormat.JSONL,
    ".json": InputFormat.JSON,
    ".csv": InputFormat.CSV,
    ".tsv": InputFormat.TSV,
    ".xml": InputFormat.XML,
    ".parquet": InputFormat.PARQUET,
    ".html": InputFormat.HTML,
    ".htm": InputFormat.HTML,
    ".xhtml": InputFormat.HTML,
    ".conllu": InputFormat.CONLLU,
    ".srt": InputFormat.SUBTITLES,
    ".vtt": InputFormat.SUBTITLES,
}
_PART_OF_A_DUMP = re.compile(r"\.xml-p\d+p\d+.*")  # Wikipedia's suffix for a range of pages
_TABLES = {InputFormat.CSV, InputFormat.TSV}
WITH_FIELDS = {*_TABLES, InputFormat.JSONL, InputFormat.JSON, InputFormat.XML, InputFormat.PARQUET}


@dataclass(frozen=True)
class Source:
    """One input: a file, a `member` of an `archive`, or stdin where `path` is None."""

    path: Path | None
    name: str
    format: InputFormat
    member: str | None = None
    size: int | None = None
    note: str | None = None
    archive: Archive | None = field(default=None, compare=False, repr=False)


def find_sources(
    inputs: str | Path | Sequence[str | Path],
    settings: Reading,
    *,
    stdin_format: InputFormat,
    output: str | os.PathLike[str] | BinaryIO | None = None,
) -> list[Source]:
    """Expand folders and archives, and check all that can be checked before reading.

    Args:
        inputs: Files, folders and archives, or `-` for stdin.
        settings: The input options.
        stdin_format: What stdin is taken for, unless the settings name a format.
        output: The token file or stream that the caller will write, which is never read back.
    """
    inputs = [inputs] if isinstance(inputs, str | Path) else list(inputs)
    if not inputs:
        raise UsageError("Name an input: a file, a folder, or - for stdin.")
    if inputs.count("-") > 1:
        raise UsageError("Stdin can be read only once, so name - only once.")
    written = _files_behind([sys.stdout, sys.stderr, output])
    output_path = Path(output).resolve() if isinstance(output, str | os.PathLike) else None
    sources: list[Source] = []
    for name in inputs:
        if name == "-":
            if sys.stdin is None:
                raise W2VError("Cannot read stdin: it is closed.")
            if any(_is_among(status, written) for status in _files_behind([sys.stdin])):
                raise W2VError("Stdin is also the output. Write to another file.")
            sources.append(Source(None, "stdin", settings.input_format or stdin_format))
        elif name == "":
            raise UsageError("An input's name is empty.")
        elif os.path.isdir(name):  # noqa: PTH112 - Path.is_dir raises without permission
            sources += _folder_sources(Path(name), settings, written, output_path)
        else:
            sources += _file_sources(Path(name), settings)
            if _is_among(Path(name).stat(), written):
                raise W2VError(f"{name} is also the output. Write to another file.")
    sources = _each_once(sources)
    _check_options(sources, settings)
    return sources


def default_stem(path: PurePath) -> str:
    """The name less its compression and format suffixes: `news.txt.gz` gives `news`."""
    plain = compression.uncompressed(PurePath(os.path.abspath(path)))  # noqa: PTH100 - links keep their names
    return plain.stem if _format_by_name(plain) or is_archive(plain) else plain.name


def _format_by_name(path: PurePath) -> InputFormat | None:
    suffix = folders.format_suffix(path)
    return InputFormat.XML if _PART_OF_A_DUMP.fullmatch(suffix) else _FORMATS.get(suffix)


def _files_behind(streams: Sequence[object]) -> list[os.stat_result]:
    """The regular files that open streams lead to, as after `> FILE`."""
    statuses = []
    for stream in streams:
        with suppress(AttributeError, OSError, ValueError):  # it is no open file
            statuses.append(os.fstat(stream.fileno()))  # type: ignore[attr-defined]
    return [status for status in statuses if stat.S_ISREG(status.st_mode) and status.st_ino]


def _is_among(status: os.stat_result, files: list[os.stat_result]) -> bool:
    return any(os.path.samestat(status, other) for other in files)


def _each_once(sources: list[Source]) -> list[Source]:
    """Leave out a file that was reached twice, as by naming it and its folder."""
    first: dict[object, Source] = {}
    repeated = []
    for source in sources:
        key = source.path and source.path.resolve(), source.member
        if key in first:
            repeated.append(source.name)
        first.setdefault(key, source)
    kept = list(first.values())
    if repeated:
        _add_note(kept, f"{_and_more(repeated)} came twice, and will be read once.")
    return kept


def _file_sources(path: Path, settings: Reading) -> list[Source]:
    kind = settings.input_format or _format_by_name(path) or InputFormat.TEXT
    with compression.reading(str(path)):
        size = path.stat().st_size
        # Opening a named pipe only to check it would end its writer.
        if not path.is_file():
            return [Source(path, str(path), kind)]
        path.open("rb").close()
    if not is_archive(path):
        return [Source(path, str(path), kind, size=size)]
    archive, members = open_archive(path), {}

    def entries() -> Iterator[folders.Entry]:
        for member, member_size, file in archive.members():
            name = PurePosixPath(member)
            if name in members:
                raise W2VError(f"{path} holds {member} twice. Unpack it first.")
            members[name] = member, member_size
            is_sidecar = name.name.startswith("._")  # macOS names these as the file itself
            head = b"" if is_sidecar else _head(file, name, f"{path}/{member}")
            yield folders.Entry(name, member_size, head)

    chosen, left_out = folders.choose(entries(), path, settings.input_format, None)
    if not chosen:
        raise W2VError(f"The archive {path} holds no text files.")
    sources = []
    for name in chosen:
        # A lone member without a suffix, as in news.csv.zip, takes the archive's format.
        is_alone = len(members) == 1
        own_kind = _format_by_name(name) or (kind if is_alone else InputFormat.TEXT)
        shown = str(path) if is_alone else f"{path}/{name}"
        member, member_size = members[PurePosixPath(name)]
        own_kind = settings.input_format or own_kind
        sources.append(Source(path, shown, own_kind, member, member_size, archive=archive))
    if left_out:
        _add_note(sources, f"Left out {path}/{_and_more(left_out)}.")
    return sources


def _folder_sources(
    folder: Path, settings: Reading, written: list[os.stat_result], output: Path | None
) -> list[Source]:
    word_lists = [path.stat() for path in settings.files if path.is_file()]

    def entries() -> Iterator[folders.Entry]:
        for path in folders.walk(folder, set()):
            with compression.reading(str(path)):
                status, head = path.stat(), b""
                if status.st_ino and _is_among(status, written + word_lists):
                    continue
                if path.is_file():
                    with path.open("rb") as file:
                        head = _head(file, path, str(path))
            yield folders.Entry(path.relative_to(folder), status.st_size, head)

    inside = output and output.is_relative_to(folder.resolve())
    own = output.relative_to(folder.resolve()) if output and inside else None
    chosen, left_out = folders.choose(entries(), folder, settings.input_format, own)
    if not chosen:
        raise W2VError(f"The folder {folder} holds no text files.")
    sources = [source for name in chosen for source in _file_sources(folder / name, settings)]
    if left_out:
        names = _and_more([folder / name for name in left_out])
        _add_note(sources, f"Left out {names}. To read such a file, name it.")
    return sources


def _head(file: BinaryIO, path: PurePath, name: str) -> bytes:
    if is_archive(path) or path.suffix.lower() == ".npz":
        return b""
    with compression.reading(name), compression.decompressed(file, name) as plain:
        return plain.read(folders.HEAD_BYTES)


def _and_more(names: Sequence[object]) -> str:
    return f"{names[0]} and {len(names) - 1} more" if names[1:] else str(names[0])


def _add_note(sources: list[Source], note: str) -> None:
    sources[0] = replace(sources[0], note=" ".join(filter(None, [sources[0].note, note])))


def _check_options(sources: Sequence[Source], settings: Reading) -> None:
    formats = {source.format for source in sources}
    for option, is_given, fitting in [
        ("--field", settings.field, WITH_FIELDS),
        ("--no-header", settings.no_header, _TABLES),
    ]:
        if is_given and not formats & fitting:
            raise UsageError(
                f"{option} is for {', '.join(sorted(fitting))}, but {sources[0].name} is read as "
                f"{sources[0].format}. Name its format with --input-format."
            )
    if (settings.encoding or settings.encoding_errors) and all(
        source.format is InputFormat.PARQUET or source.name.lower().endswith(".npz")
        for source in sources
    ):
        option = "--encoding" if settings.encoding else "--encoding-errors"
        raise UsageError(f"{option} does not apply to {sources[0].name}, which is not a text file.")
