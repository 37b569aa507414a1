"""From the inputs that the user named to a checked list of files, each with its format."""

import io
import os
import stat
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path, PurePath, PurePosixPath
from typing import Any, BinaryIO

from w2vcli.errors import UsageError, W2VError
from w2vcli.files.stamps import is_stamp
from w2vcli.inputs import compression, folders
from w2vcli.inputs.archives import Archives, Opener, is_archive
from w2vcli.inputs.options import BINARY, IN_ROWS, TABLES, WITH_FIELDS, InputFormat, Reading
from w2vcli.inputs.suffixes import format_by_name


@dataclass(frozen=True)
class Source:
    """One input: a file, a `member` that `archive` opens, or stdin where `path` is None."""

    path: Path | None
    name: str
    format: InputFormat
    member: str | None = None
    size: int | None = None
    note: str | None = None
    archive: Opener | None = field(default=None, compare=False, repr=False)
    is_among_tables: bool = False
    """Whether other inputs have fields too, so that this one may lack some of those named."""
    subfolder: str | None = None
    """For a file of a named folder or archive: the folder directly inside that holds it, or ""."""
    is_live: bool = False
    """Whether each line of a pipe is wanted as soon as it has come."""

    def open(self) -> AbstractContextManager[BinaryIO]:
        """The bytes as they are stored."""
        if self.path is None:
            return nullcontext(sys.stdin.buffer)
        return self.archive() if self.archive else self.path.open("rb")


def find_sources(
    inputs: str | Path | Sequence[str | Path],
    settings: Reading,
    *,
    stdin_format: InputFormat,
    output: str | os.PathLike[str] | BinaryIO | None = None,
    beside: Sequence[Source] = (),
) -> list[Source]:
    """Expand folders and archives, and check all that can be checked before reading.

    Args:
        inputs: Files, folders and archives, or `-` for stdin.
        settings: The input options.
        stdin_format: What stdin is taken for, unless the settings name a format.
        output: The token file or stream that the caller will write, which is never read back.
        beside: The call's other sources, to which an option may apply in the place of these.
    """
    inputs = [inputs] if isinstance(inputs, str | Path) else list(inputs)
    if not inputs:
        raise UsageError("Name an input: a file, a folder, or - for stdin.")
    if inputs.count("-") > 1:
        raise UsageError("Stdin can be read only once, so name - only once.")
    written = _identities(sys.stdout, sys.stderr)
    if not isinstance(output, str | os.PathLike):
        written |= _identities(output)
    own = written | _identities(*settings.files)
    # An earlier run's output in an input folder is about to be replaced, so it is no input.
    if isinstance(output, str | os.PathLike) and format_by_name(Path(output)) is InputFormat.TOKENS:
        own |= _identities(output)
    sources: list[Source] = []
    archives = Archives()
    for name in inputs:
        if name == "-":
            if sys.stdin is None:
                raise W2VError("Cannot read stdin: it is closed.")
            if written & _identities(sys.stdin):
                raise W2VError("Stdin is also the output. Write to another file.")
            sources.append(Source(None, "stdin", settings.input_format or stdin_format))
        elif name == "":
            raise UsageError("An input's name is empty.")
        elif os.path.isdir(name):  # noqa: PTH112 - Path.is_dir raises without permission
            sources += _folder_sources(Path(name), settings, archives, own)
        elif not is_stamp(Path(name)):
            sources += _file_sources(Path(name), settings, archives)
            if written & _identities(name):
                raise W2VError(f"{name} is also the output. Write to another file.")
    if not sources:
        raise W2VError(f"{inputs[0]} is w2v's record of the file beside it. Name that file.")
    sources = _each_once(sources)
    _check_options([*sources, *beside], settings)
    are_several = sum(source.format in WITH_FIELDS for source in [*sources, *beside]) > 1
    return [replace(source, is_among_tables=True) for source in sources] if are_several else sources


def default_stem(path: PurePath) -> str:
    """The name less its compression and format suffixes: `news.txt.gz` gives `news`."""
    plain = compression.uncompressed(PurePath(os.path.abspath(path)))  # noqa: PTH100 - links keep their names
    return plain.stem if format_by_name(plain) or is_archive(plain) else plain.name


def _identities(*files: Any) -> set[tuple[int, int]]:
    """The device and inode of each regular file among paths or open streams, as after `> FILE`."""
    statuses = []
    for file in files:
        with suppress(AttributeError, OSError, ValueError):  # it is no file
            statuses.append(os.stat(file if isinstance(file, str | os.PathLike) else file.fileno()))  # noqa: PTH116
    return {(s.st_dev, s.st_ino) for s in statuses if stat.S_ISREG(s.st_mode) and s.st_ino}


def _each_once(sources: list[Source]) -> list[Source]:
    """Leave out a file that was reached twice, as by naming it and its folder."""
    first: dict[object, Source] = {}
    repeated = []
    for source in sources:
        key = source.path and source.path.resolve(), source.member
        if key in first:
            repeated.append(source.name)
        first.setdefault(key, source)
    others = f" and {len(repeated) - 1} more" if repeated[1:] else ""
    note = f"{repeated[0]}{others} came twice, and will be read once." if repeated else ""
    return _with_note(list(first.values()), note)


def _file_sources(path: Path, settings: Reading, archives: Archives) -> list[Source]:
    kind = settings.input_format or format_by_name(path) or InputFormat.TEXT
    with compression.reading(str(path)):
        status = path.stat()
        _open_unless_pipe(path).close()
    size = status.st_size if stat.S_ISREG(status.st_mode) else None
    if size is None or not is_archive(path):
        return [Source(path, str(path), kind, size=size)]
    found: dict[PurePath, Source] = {}

    def members() -> Iterator[tuple[PurePath, Opener]]:
        for member, member_size, opener in archives.members(path):
            if (name := PurePosixPath(member)) in found:
                raise W2VError(f"{path} holds {member} twice. Unpack it first.")
            own = settings.input_format or format_by_name(name) or InputFormat.TEXT
            found[name] = Source(path, f"{path}/{name}", own, member, member_size, archive=opener)
            yield name, opener

    chosen, note = folders.choose(members(), path, settings.input_format)
    # An archive of a folder has that folder around all its files.
    depth = len({name.parts[0] for name in chosen}) == 1
    sources = [replace(found[name], subfolder=_first_folder(name.parts[depth:])) for name in chosen]
    if len(found) == 1:  # A lone member without a suffix, as in news.csv.zip, takes its format.
        own = sources[0].format if format_by_name(chosen[0]) else kind
        sources = [replace(sources[0], name=str(path), format=own)]
    return _with_note(sources, note)


def _folder_sources(
    folder: Path, settings: Reading, archives: Archives, own: set[tuple[int, int]]
) -> list[Source]:
    """The texts in a folder, apart from the run's `own` files."""
    paths = (path for path in folders.walk(folder, set()) if not own & _identities(path))
    files = ((path.relative_to(folder), partial(_open_unless_pipe, path)) for path in paths)
    chosen, note = folders.choose(files, folder, settings.input_format)
    sources = [
        replace(source, subfolder=_first_folder(name.parts))
        for name in chosen
        for source in _file_sources(folder / name, settings, archives)
    ]
    return _with_note(sources, note)


def _first_folder(parts: Sequence[str]) -> str:
    return parts[0] if parts[1:] else ""


def _open_unless_pipe(path: Path) -> BinaryIO:
    """Opening a named pipe only to check it would end its writer."""
    return path.open("rb") if path.is_file() else io.BytesIO()


def _with_note(sources: list[Source], note: str) -> list[Source]:
    first, *others = sources
    return [replace(first, note=f"{first.note or ''} {note}".strip() or None), *others]


def _check_options(sources: Sequence[Source], settings: Reading) -> None:
    formats = {source.format for source in sources}
    for option, is_given, fitting in [
        ("--field", settings.field, WITH_FIELDS),
        ("--no-header", settings.no_header, {*TABLES, InputFormat.PAIRS}),
        ("--skip-bad-rows", settings.skip_bad_rows, IN_ROWS),
    ]:
        if is_given and not formats & fitting:
            raise UsageError(
                f"{option} is for {', '.join(sorted(fitting))}, but {sources[0].name} is read as "
                f"{sources[0].format}. Name its format with --input-format."
            )
    if (settings.encoding or settings.encoding_errors) and all(
        source.format in BINARY or source.name.lower().endswith(".npz") for source in sources
    ):
        option = "--encoding" if settings.encoding else "--encoding-errors"
        raise UsageError(f"{option} does not apply to {sources[0].name}, which is not a text file.")


def input_files(sources: Iterable[Source], settings: Reading) -> list[Path]:
    """All the files that a call reads, which none of its outputs may replace."""
    paths = (source.path or Path("/dev/stdin") for source in sources)
    return [*filter(Path.is_file, paths), *settings.files]
