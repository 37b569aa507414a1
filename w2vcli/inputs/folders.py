"""Which files of a folder or an archive make up the corpus, so that each text counts once."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePath

from w2vcli.errors import W2VError
from w2vcli.inputs import compression
from w2vcli.inputs.compression import uncompressed
from w2vcli.inputs.options import InputFormat

HEAD_BYTES = 4096
PLOT_SIGNATURE = b'<meta name="generator" content="w2v plot">'

_SYSTEM_FILES = {"thumbs.db", "desktop.ini", "__macosx"}
_PROJECTOR_FILES = {"vectors.tsv", "metadata.tsv", "projector_config.pbtxt"}
_PAIRS_SUFFIXES = {".npz", ".pairs"}
_OUTPUT_SUFFIXES = {*_PAIRS_SUFFIXES, ".npy", ".vec", ".glove", ".bin", ".svg"}
_VECTOR_LINE = re.compile(rb"\S+(?: -?\d+(?:\.\d+)?(?:e[-+]?\d+)?){2,} ?\r?")
_ABOUT_THE_CORPUS = re.compile(
    r"(?i)(?:readme|licen[cs]e|copying|citation)(?:\.(?:md|txt|rst|cff))?"
)
_HEADS_COMPARED = 20
_WORDS_COMPARED = 30
_LONGEST_GAP = 300  # characters of punctuation, markup or stop words between two tokens
_MOST_GROWTH = 1.5  # of a text, from the spaces that cutting puts in


@dataclass(frozen=True)
class Entry:
    """A file by its name inside the folder or archive, with its first bytes, unpacked."""

    name: PurePath
    size: int
    head: bytes


def format_suffix(path: PurePath) -> str:
    return uncompressed(path).suffix.lower()


def walk(folder: Path, seen: set[Path]) -> Iterator[Path]:
    """The visible files under `folder`, in order of name. `seen` keeps links from looping."""
    if folder.resolve() in seen:
        return
    seen.add(folder.resolve())
    with compression.reading(str(folder)):
        paths = sorted((path for path in folder.iterdir() if not _is_hidden(path.name)), key=_parts)
    for path in paths:
        yield from walk(path, seen) if path.is_dir() else [path]


def choose(
    entries: Iterable[Entry], place: Path, wanted: InputFormat | None, output: PurePath | None
) -> tuple[list[PurePath], list[PurePath]]:
    """The files to read, and those that are left out and worth a note.

    Args:
        entries: All files of the folder or archive.
        place: Its path, for messages.
        wanted: The `--input-format`.
        output: The name in it that this run writes to, if any.
    """
    names: list[PurePath] = []
    texts: list[Entry] = []
    originals = set()
    for entry in entries:
        if any(map(_is_hidden, entry.name.parts)):
            continue
        names.append(entry.name)
        original = uncompressed(entry.name), hash(entry.head)  # as in a.txt and a.txt.gz
        if original not in originals and _is_wanted(entry, wanted):
            originals.add(original)
            keeps_head = len(texts) < _HEADS_COMPARED or format_suffix(entry.name) == ".tok"
            texts.append(entry if keeps_head else Entry(entry.name, entry.size, b""))
    own = _files_of_models(names)
    texts = [entry for entry in texts if entry.name not in own]
    texts = [entry for entry in texts if not _ABOUT_THE_CORPUS.fullmatch(entry.name.name)] or texts
    tokens = [entry for entry in texts if format_suffix(entry.name) == ".tok"]
    raw = [entry for entry in texts if format_suffix(entry.name) != ".tok"]
    if tokens and raw:
        is_tokens = wanted is InputFormat.TOKENS
        unwanted = set(raw if is_tokens else _made_from(raw, tokens, place, output))
        texts = [entry for entry in texts if entry not in unwanted]
    chosen = [entry.name for entry in texts]
    return chosen, sorted(set(names).difference(chosen, own), key=_parts)


def _parts(path: PurePath) -> tuple[str, ...]:
    """The key to sort by. Windows compares paths themselves without their case."""
    return path.parts


def _is_hidden(name: str) -> bool:
    is_temporary = name.startswith("~$") or name.endswith(("~", ".checkpoint"))
    return (name.startswith(".") and name != "..") or is_temporary or name.lower() in _SYSTEM_FILES


def _is_wanted(entry: Entry, wanted: InputFormat | None) -> bool:
    suffix = format_suffix(entry.name)
    if wanted is InputFormat.PAIRS:
        return suffix in _PAIRS_SUFFIXES
    return not (
        suffix in _OUTPUT_SUFFIXES or PLOT_SIGNATURE in entry.head or _is_export(entry.head)
    )


def _is_export(head: bytes) -> bool:
    """Whether a file begins as word vectors in text do: on each line, a word and decimals."""
    lines = head.split(b"\n")
    if re.fullmatch(rb"\d+ \d+\r?", lines[0]):
        del lines[0]
    # The head may end in the middle of a number, and may hold less than one line.
    lines = lines[:-1] or [line.rpartition(b" ")[0] for line in lines]
    is_even = len({len(line.split()) for line in lines}) == 1
    return is_even and all(_VECTOR_LINE.fullmatch(line) and line.count(b".") > 1 for line in lines)


def _files_of_models(names: list[PurePath]) -> set[PurePath]:
    """The files of model folders and of the Embedding Projector, and the words of a matrix."""
    present = set(names)
    models = {
        n.parent for n in names if n.name == "model.json" and n.with_name("vectors.npy") in present
    }
    views = {name.parent for name in names if name.name == "projector_config.pbtxt"}
    return {
        name
        for name in names
        if (models and not models.isdisjoint(name.parents))
        or (
            name.name.endswith(".words.txt") and name.with_suffix("").with_suffix(".npy") in present
        )
        or (name.name in _PROJECTOR_FILES and name.parent in views)
    }


def _made_from(
    raw: list[Entry], tokens: list[Entry], place: Path, output: PurePath | None
) -> Iterator[Entry]:
    """The token files that were cut from the raw text beside them, and would count it twice."""
    stems = {uncompressed(entry.name).stem for entry in raw}
    size = sum(entry.size for entry in raw)
    is_packed = any(entry.name != uncompressed(entry.name) for entry in raw)
    heads = " ".join(entry.head.decode(errors="ignore") for entry in raw).lower()
    for entry in tokens:
        is_larger = entry.size > _MOST_GROWTH * size + len(raw) and not is_packed
        if is_larger:
            continue
        has_namesake = uncompressed(entry.name).stem.partition(".")[0] in stems
        if not (has_namesake or entry.name == output or _begins_as(entry.head, heads)):
            raise W2VError(
                f"{place} holds raw text and {entry.name}, which may have been made from it. "
                "Name the files to read, so that no text is lost or counts twice."
            )
        yield entry


def _begins_as(token_head: bytes, text: str) -> bool:
    """Whether most of a token file's first words stand in `text`, in order and close together."""
    words = token_head.decode(errors="ignore").lower().replace("_", " ").split()[:_WORDS_COMPARED]
    position, missing = max(text.find(words[0]), 0) if words else 0, 0
    for word in words:
        found = text.find(word, position, position + _LONGEST_GAP)
        position, missing = (found + len(word), missing) if found >= 0 else (position, missing + 1)
    return missing <= len(words) / 5
