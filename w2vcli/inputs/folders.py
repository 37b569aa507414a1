"""Which files of a folder or an archive make up the corpus, so that each text counts once."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePath
from typing import Any

from w2vcli.errors import W2VError
from w2vcli.files.stamps import begins_as_stamp, parse_stamp
from w2vcli.inputs import compression
from w2vcli.inputs.archives import Opener, is_archive
from w2vcli.inputs.compression import uncompressed
from w2vcli.inputs.options import InputFormat
from w2vcli.inputs.suffixes import format_by_name, format_suffix

PLOT_SIGNATURE = b'<meta name="generator" content="w2v plot">'
_HEAD_BYTES = 4096
_HIDDEN = re.compile(r"(?i)\.(?!\.$).*|~\$.*|.*~|.*\.checkpoint|thumbs\.db|desktop\.ini|__macosx")
_ABOUT_THE_CORPUS = re.compile(
    r"(?i)(?:readme|licen[cs]e|copying|citation)(?:\.md|\.txt|\.rst|\.cff)?"
    r"|(?:dataset_infos?|dataset_dict|state)\.json"  # Hugging Face's
    r"|_[^.]*"  # Spark's and Dask's, such as _SUCCESS
    r"|.*-multistream-index\d*\.txt.*"  # Wikipedia's
)
_VECTOR_LINE = re.compile(rb"\S+(?: -?\d+(?:\.\d+)?(?:e[-+]?\d+)?){2,} ?\r?")


def walk(folder: Path, seen: set[Path]) -> Iterator[Path]:
    """The visible files under `folder`, in order of name. `seen` keeps links from looping."""
    if folder.resolve() in seen:
        return
    seen.add(folder.resolve())
    with compression.reading(str(folder)):
        names = sorted(path.name for path in folder.iterdir() if not _HIDDEN.fullmatch(path.name))
    for path in map(folder.joinpath, names):
        yield from walk(path, seen) if path.is_dir() else [path]


def _read_head(open_file: Opener, path: Path) -> bytes:
    """The first bytes of a file, unpacked, or all of a stamp."""
    with compression.reading(str(path)), open_file() as file:
        if path != uncompressed(path) and not is_archive(path):
            return compression.decompressed(file, str(path)).read(_HEAD_BYTES)
        head = file.read(_HEAD_BYTES)
        return head + file.read() if begins_as_stamp(head) else head


def choose(
    files: Iterable[tuple[PurePath, Opener]], place: Path, wanted: InputFormat | None
) -> tuple[list[PurePath], str]:
    """The files to read, and a note on the others.

    Args:
        files: Their names inside the folder or archive, each with the way to open it.
        place: The folder or archive, for messages.
        wanted: The `--input-format`.
    """
    names = []
    originals: dict[object, PurePath] = {}
    stamps = {}
    for name, open_file in files:
        if any(map(_HIDDEN.fullmatch, name.parts)):
            continue
        head = _read_head(open_file, place / name)
        if name.suffix == ".json" and begins_as_stamp(head):
            stamps[uncompressed(name.with_suffix(""))] = parse_stamp(head, str(place / name))
            continue
        names.append(name)
        if _is_text(name, head, wanted):
            originals.setdefault((uncompressed(name), hash(head)), name)  # as in a.txt and a.txt.gz
    # A file keeps its stamp when it is compressed or unpacked.
    stamps = {name: stamps[uncompressed(name)] for name in names if uncompressed(name) in stamps}
    parts = _parts_of_others(names) | _leftovers_of_datasets(names)
    parts |= {
        name for name, stamp in stamps.items() if stamp.get("kind") not in ("tokens", "pairs")
    }
    texts = [name for name in originals.values() if name not in parts]
    if wanted is not InputFormat.PAIRS:
        texts = [name for name in texts if not _ABOUT_THE_CORPUS.fullmatch(name.name)] or texts
        if wanted is InputFormat.TOKENS:
            texts = [name for name in texts if format_suffix(name) == ".tok"] or texts
        texts = _without_derived(texts, stamps, place)
    others = sorted(set(names).difference(texts), key=str)
    counts = Counter(format_suffix(name) or "without a suffix" for name in others)
    listed = ", ".join(f"{count:,} {suffix}" for suffix, count in counts.most_common())
    if not texts:
        advice = f", but {listed}. Name those to read, or their --input-format" if others else ""
        raise W2VError(f"{place} holds no text files{advice}.")
    if not others:
        return texts, ""
    return texts, f"Left out of {place}: {listed}, such as {others[0]}. To read one, name it."


def is_word_vectors(head: bytes) -> bool:
    """Whether a file begins as word vectors in text do: on each line, a word and decimals."""
    lines = head.split(b"\n")
    if re.fullmatch(rb"\d+ \d+\r?", lines[0]):
        del lines[0]
    # The head may end in the middle of a number, and may hold less than one line.
    lines = lines[:-1] or [line.rpartition(b" ")[0] for line in lines]
    are_numbers = all(_VECTOR_LINE.fullmatch(line) and line.count(b".") > 1 for line in lines)
    return are_numbers and len({len(line.split()) for line in lines}) == 1


def _is_text(name: PurePath, head: bytes, wanted: InputFormat | None) -> bool:
    kind = format_by_name(name)
    if InputFormat.PAIRS in (kind, wanted):
        return kind is wanted
    has_suffix = format_suffix(name).strip(".0123456789")  # The 2020 of news.2020 is none.
    may_be_wanted = wanted and b"\0" not in head and format_suffix(name) != ".svg"
    is_known = kind or not has_suffix or is_archive(name) or may_be_wanted
    return bool(is_known) and PLOT_SIGNATURE not in head and not is_word_vectors(head)


def _parts_of_others(names: list[PurePath]) -> set[PurePath]:
    """The files that belong to a model, to exported vectors or to a saved web page."""
    present, folders, files = set(names), set(), set()
    for name in names:
        if name.name == "model.json" and name.with_name("vectors.npy") in present:
            folders.add(name.parent)
        elif name.name == "projector_config.pbtxt":
            files |= {name, name.with_name("vectors.tsv"), name.with_name("metadata.tsv")}
        elif name.suffix == ".npy":
            files.add(name.with_suffix(".words.txt"))
        elif format_by_name(name) is InputFormat.HTML:
            folders.add(name.with_name(f"{name.stem}_files"))
    return files | {name for name in names if folders and not folders.isdisjoint(name.parents)}


def _leftovers_of_datasets(names: list[PurePath]) -> set[PurePath]:
    """The files in a dataset's folder that its own library does not read."""
    present = set(names)
    # Spark and pyarrow skip a folder such as _delta_log. A blog's _posts holds no tables.
    has_tables = any(
        format_by_name(name) in (InputFormat.PARQUET, InputFormat.ARROW) for name in names
    )

    def is_skipped(folder: str) -> bool:
        return folder == "_temporary" or (
            has_tables and folder.startswith("_") and "=" not in folder
        )

    def is_cache(name: PurePath) -> bool:
        """Hugging Face's `datasets` keeps the result of each `map` beside the data."""
        return name.match("cache-*.arrow") and name.with_name("dataset_info.json") in present

    return {name for name in names if is_cache(name) or any(map(is_skipped, name.parent.parts))}


def _without_derived(
    texts: list[PurePath], stamps: dict[PurePath, dict[str, Any]], place: Path
) -> list[PurePath]:
    """Leave out the pairs that w2v wrote, and the tokens that were cut from the other files."""
    raw = {name for name in texts if name not in stamps and format_suffix(name) != ".tok"}
    here, stems = {name.name for name in texts}, {uncompressed(name).stem for name in raw}
    derived = {name for name, stamp in stamps.items() if stamp.get("kind") == "pairs"}
    for name in (name for name in texts if name not in raw and name not in derived):
        if sources := set(stamps.get(name, {}).get("sources", ())):
            present = (sources & here) - {name.name}
            is_derived, may_be = present == sources, bool(present)
        else:  # Tokens from a pipe or another tool have only their name to tell.
            own_stems = {uncompressed(name).stem, name.name.partition(".")[0]}
            is_derived, may_be = bool(own_stems & stems), bool(raw)
        if is_derived:
            derived.add(name)
        elif may_be:
            raise W2VError(
                f"{place} holds {name}, which may have been made from the text beside it. "
                "Name the files to read, so that no text is lost or counts twice."
            )
    return [name for name in texts if name not in derived]
