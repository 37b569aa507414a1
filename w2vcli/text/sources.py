"""From the inputs that the user named to a checked list of files, each with its format."""

import os
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePath

from w2vcli import compression
from w2vcli.errors import UsageError, W2VError
from w2vcli.text.settings import InputFormat, TextSettings
from w2vcli.text.tokenizer import Tokenizer

_FORMATS = {
    ".txt": InputFormat.TEXT,
    ".tok": InputFormat.TOKENS,
    ".npz": InputFormat.PAIRS,
    ".pairs": InputFormat.PAIRS,
    ".jsonl": InputFormat.JSONL,
    ".ndjson": InputFormat.JSONL,
    ".json": InputFormat.JSONL,
    ".csv": InputFormat.CSV,
    ".tsv": InputFormat.TSV,
    ".xml": InputFormat.XML,
}
_WITH_FIELDS = {InputFormat.JSONL, InputFormat.CSV, InputFormat.TSV, InputFormat.XML}
_READY = {InputFormat.TOKENS, InputFormat.PAIRS}
_OTHER_ARCHIVES = {".tar", ".tgz", ".7z", ".rar", ".zst"}
_SYSTEM_FILES = {"thumbs.db", "desktop.ini", "__macosx"}
_PROJECTOR_FILES = {"vectors.tsv", "metadata.tsv", "projector_config.pbtxt"}
PLOT_SIGNATURE = b'<meta name="generator" content="w2v plot">'
_OUTPUT_SUFFIXES = {".npz", ".pairs", ".npy", ".vec", ".glove"}


@dataclass(frozen=True)
class Source:
    """One input: a file, a `member` of a zip archive, or stdin where `path` is None."""

    path: Path | None
    name: str
    format: InputFormat
    member: str | None = None
    size: int | None = None
    note: str | None = None


def find_sources(
    inputs: str | Path | Sequence[str | Path], settings: TextSettings, *, stdin_format: InputFormat
) -> list[Source]:
    """Expand folders and archives, and check all that can be checked before reading."""
    inputs = [inputs] if isinstance(inputs, str | Path) else list(inputs)
    if not inputs:
        raise UsageError("Name an input: a file, a folder, or - for stdin.")
    if inputs.count("-") > 1:
        raise UsageError("Stdin can be read only once, so name - only once.")
    sources: list[Source] = []
    for name in inputs:
        if name == "-":
            if sys.stdin is None:
                raise W2VError("Cannot read stdin: it is closed.")
            sources.append(Source(None, "stdin", settings.input_format or stdin_format))
        elif name == "":
            raise UsageError("An input's name is empty.")
        elif os.path.isdir(name):  # noqa: PTH112 - Path.is_dir raises without permission
            sources += _folder_sources(Path(name), settings)
        else:
            sources += _file_sources(Path(name), settings)
    _check_options(sources, settings)
    return sources


def default_stem(path: PurePath) -> str:
    """The name less its compression and format suffixes: `news.txt.gz` gives `news`."""
    plain = _uncompressed(PurePath(os.path.abspath(path)))  # noqa: PTH100 - links keep their names
    return plain.stem if plain.suffix.lower() in _FORMATS else plain.name


def _uncompressed(path: PurePath) -> PurePath:
    return path.with_suffix("") if path.suffix.lower() in compression.SUFFIXES else path


def _suffix(path: PurePath) -> str:
    return _uncompressed(path).suffix.lower()


def _file_sources(path: Path, settings: TextSettings) -> list[Source]:
    def format_of(name: PurePath) -> InputFormat:
        return settings.input_format or _FORMATS.get(_suffix(name), InputFormat.TEXT)

    with compression.reading(str(path)):
        size = path.stat().st_size
        # Opening a named pipe only to check it would end its writer.
        if not path.is_file():
            return [Source(path, str(path), format_of(path))]
        path.open("rb").close()
    if _suffix(path) in _OTHER_ARCHIVES and settings.input_format is None:
        raise W2VError(f"{path} is a kind of archive that is not read. Unpack it first.")
    if path.suffix.lower() != ".zip":
        return [Source(path, str(path), format_of(path), size=size)]
    members = compression.zip_members(path)
    if len(members) == 1:
        inner = PurePath(members[0])
        kind = format_of(inner if _suffix(inner) in _FORMATS else path)
        return [Source(path, str(path), kind, size=size)]
    return [
        Source(path, f"{path}/{member}", format_of(PurePath(member)), member) for member in members
    ]


def _folder_sources(folder: Path, settings: TextSettings) -> list[Source]:
    paths = list(_walk(folder, set()))
    if settings.input_format is InputFormat.PAIRS:
        wanted = [path for path in paths if _suffix(path) in (".npz", ".pairs")]
    else:
        wanted = [path for path in paths if not _is_output(path)]
    tokens = [path for path in wanted if _suffix(path) == ".tok"]
    raw = [path for path in wanted if _suffix(path) != ".tok"]
    # Token files beside raw text were most likely made from it, and would count it twice.
    chosen = tokens if tokens and settings.input_format is InputFormat.TOKENS else raw or tokens
    if not chosen:
        raise W2VError(f"The folder {folder} holds no text files.")
    sources = [source for path in chosen for source in _file_sources(path, settings)]
    if left_out := sorted(set(paths).difference(chosen)):
        more = f" and {len(left_out) - 1} more" if left_out[1:] else ""
        note = f"Left out {left_out[0]}{more}. To read such a file, name it."
        sources[0] = replace(sources[0], note=note)
    return sources


def _is_output(path: Path) -> bool:
    if path.suffix.lower() != ".html":
        return _suffix(path) in _OUTPUT_SUFFIXES
    with compression.reading(str(path)), path.open("rb") as page:
        return PLOT_SIGNATURE in page.read(1024)


def _walk(folder: Path, seen: set[Path]) -> Iterator[Path]:
    """The visible files in order of name, without models and exports."""
    if folder.resolve() in seen:
        return
    seen.add(folder.resolve())
    with compression.reading(str(folder)):
        names = sorted(entry.name for entry in folder.iterdir())
    if "model.json" in names and "vectors.npy" in names:
        return
    skipped = _SYSTEM_FILES | (_PROJECTOR_FILES if "projector_config.pbtxt" in names else set())
    for name in names:
        if name.startswith((".", "~$")) or name.endswith("~") or name.lower() in skipped:
            continue
        path = folder / name
        if not path.is_dir():
            yield path
        elif not name.endswith(".checkpoint"):
            yield from _walk(path, seen)


def _check_options(sources: Sequence[Source], settings: TextSettings) -> None:
    formats = {source.format for source in sources}
    if settings.field and not formats & _WITH_FIELDS:
        raise UsageError(
            f"--field is for jsonl, csv, tsv and xml, but {sources[0].name} is read as "
            f"{sources[0].format}. Name its format with --input-format."
        )
    if settings.no_header and not formats & {InputFormat.CSV, InputFormat.TSV}:
        raise UsageError(
            f"--no-header is for csv and tsv, but {sources[0].name} is read as "
            f"{sources[0].format}. Name its format with --input-format."
        )
    if settings.encoding and all(source.name.lower().endswith(".npz") for source in sources):
        raise UsageError(f"--encoding does not apply to {sources[0].name}, which holds arrays.")
    if not formats <= _READY:
        Tokenizer(settings)  # checks the word lists, the pattern and the extras
        return
    for option, value in {
        "--engine": settings.engines,
        "--dictionary": settings.dictionary,
        "--stopwords": settings.stopwords,
        "--keep-case": settings.keep_case,
        "--keep-punctuation": settings.keep_punctuation,
        "--keep-emoji": settings.keep_emoji,
        "--keep-links": settings.keep_links,
        "--split-sentences": settings.split_sentences,
        "--drop": settings.drop,
    }.items():
        if value:
            raise UsageError(
                f"{option} is for raw text, but {sources[0].name} is read as {sources[0].format}. "
                "Leave it out, or add --input-format text."
            )
