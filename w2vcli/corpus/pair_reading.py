"""Reads explicit pairs, from arrays or TSV, into a corpus whose sentences are its examples."""

import json
import re
import zipfile
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, BinaryIO

import numpy as np

from w2vcli.corpus.counted import CountedCorpus, describe, write_ids
from w2vcli.corpus.encoded import PairLayout
from w2vcli.corpus.vocabulary import Tally
from w2vcli.corpus.window_options import WindowOptions
from w2vcli.errors import UsageError, W2VError
from w2vcli.files.stamps import is_stamp, stamp_path
from w2vcli.inputs.decoding import read_text, split_lines
from w2vcli.inputs.options import InputFormat
from w2vcli.inputs.sources import Source
from w2vcli.kernels.windows import BREAK, Ids
from w2vcli.options import checked, declared
from w2vcli.progress import Note, Report
from w2vcli.tokenizing.recipe import Recipe
from w2vcli.tokenizing.settings import TextSettings
from w2vcli.tokenizing.token_stamps import stamped_recipe

FORMAT_VERSION = 1
_BLOCK_BYTES = 1 << 20
_CLEAN_LINE = re.compile(r"\S+\t\S+(?: \S+)*\n")


def count_pairs(
    sources: Sequence[Source], text: TextSettings, path: Path, report: Report, cbow: bool = False
) -> CountedCorpus:
    """Read files of pairs, which are all arrays or all TSV. `cbow` is whether the user named it."""
    kinds = {(source.format, _holds_arrays(source)) for source in sources}
    if len(kinds) > 1 or sources[0].format is not InputFormat.PAIRS:
        raise UsageError("Pairs cannot be mixed with text or tokens, nor .npz pairs with TSV.")
    counted = CountedCorpus(path, describe(sources))
    with path.open("wb") as file:
        if _holds_arrays(sources[0]):
            for source in sources:
                _add_arrays(counted, source, file)
        else:
            _add_lines(counted, _blocks(sources, text, report, cbow), file)
    return counted


def stored_recipe(source: Source, report: Report) -> Recipe | None:
    """The recipe that tokens have in their stamp, or pairs in their stamp or their archive."""
    if source.format is not InputFormat.PAIRS or not _holds_arrays(source):
        return stamped_recipe(source, report)
    with _opened(source) as archive:
        return Recipe.from_json(json.loads(_array(archive, "settings").item()).get("text", {}))


def _holds_arrays(source: Source) -> bool:
    return ".npz" in [suffix.lower() for suffix in Path(source.name).suffixes[-2:]]


def _blocks(
    sources: Sequence[Source], text: TextSettings, report: Report, cbow: bool
) -> Iterator[bytes]:
    """Several words in column 2 mean CBOW, which a few odd lines must not decide."""
    single, several, first_several = 0, 0, ""
    for source in sources:
        lines, size = [], 0
        for number, line in enumerate(split_lines(read_text(source, text, report), source), 1):
            line = line if _CLEAN_LINE.fullmatch(line) else _tidied(line, source, number)
            if line and not (single + several or text.no_header or _is_stamped(source)):
                first = " and ".join(map(repr, line.strip()[:80].split("\t")))
                report(Note(f"{source.name} begins with the pair {first}. Delete any header."))
            if " " in line:
                several += 1
                first_several = (
                    first_several or f"{source.name}, line {number}: {line.strip()[:60]!r}"
                )
            elif line:
                single += 1
            lines.append(line)
            size += len(line)
            if size > _BLOCK_BYTES:
                yield "".join(lines).encode()
                lines, size = [], 0
        yield "".join(lines).encode()
    if several and several <= single and not cbow:
        raise W2VError(
            f"{first_several} has several words in column 2, but {single:,} of the "
            f"{single + several:,} lines have one. Join such words with _, or add --model cbow."
        )


def _is_stamped(source: Source) -> bool:
    return bool(source.path and is_stamp(stamp_path(source.path)))


def _tidied(line: str, source: Source, number: int) -> str:
    if line.isspace():
        return ""
    cells = [cell.split() for cell in line.rstrip().split("\t")]
    if len(cells) != 2 or len(cells[0]) != 1:
        raise W2VError(
            f"{source.name}, line {number}: a pair is one word, a tab, and its context, "
            f"not {line.strip()[:60]!r}."
        )
    return f"{cells[0][0]}\t{' '.join(cells[1])}\n"


def _add_lines(counted: CountedCorpus, blocks: Iterator[bytes], file: BinaryIO) -> None:
    firsts, longest = np.zeros(0, np.int64), 2
    for block in filter(None, blocks):
        ids = counted.counter.add(block)
        write_ids(file, ids)
        ends = np.flatnonzero(ids == BREAK)
        starts = np.append(0, ends[:-1] + 1)
        firsts = np.pad(firsts, (0, len(counted.counter.counts) - len(firsts)))
        np.add.at(firsts, ids[starts], 1)
        longest = max(longest, int((ends - starts).max()))
        counted.sentences += len(ends)
    counted.column_counts = np.array([firsts, counted.counter.counts - firsts])
    counted.counter.counts[:] = counted.column_counts.max(axis=0)
    # One context a line could be either model; more can only be CBOW.
    counted.pairs = PairLayout({"model": "cbow"} if longest > 2 else {}, longest)


def _add_arrays(counted: CountedCorpus, source: Source, file: BinaryIO) -> None:
    with _opened(source) as archive:
        version = _array(archive, "format_version").item()
        if version != FORMAT_VERSION:
            raise W2VError(f"{source.name} has format {version}, and needs a newer w2v.")
        stored = json.loads(_array(archive, "settings").item())
        options = _window_options(stored)
        if counted.pairs and counted.pairs.options != options:
            raise UsageError(f"{source.name} was made with other window options than the rest.")
        new_ids = _add_vocabulary(counted, archive)
        longest = counted.pairs.longest_example if counted.pairs else 2
        for table in _tables(archive, options["model"] == "cbow"):
            if table.min() < -1 or table.max() >= len(new_ids) or table[:, :2].min() < 0:
                raise ValueError("it has ids that are not in its vocabulary")
            closed = np.pad(new_ids[table], ((0, 0), (0, 1)), constant_values=BREAK)
            write_ids(file, closed[np.pad(table >= 0, ((0, 0), (0, 1)), constant_values=True)])
            longest = max(longest, table.shape[1])
            counted.sentences += len(table)
        counted.pairs = PairLayout(options, longest)


def _window_options(stored: Mapping[str, object]) -> WindowOptions:
    try:
        options: WindowOptions = checked(
            WindowOptions, {n: stored[n] for n in declared(WindowOptions)}
        )
    except UsageError as error:
        raise ValueError(str(error).rstrip(".")) from None
    if len(options) < len(declared(WindowOptions)):
        raise ValueError("a window option has no value")
    return options


@contextmanager
def _opened(source: Source) -> Iterator[zipfile.ZipFile]:
    if source.path is None or source.path.suffix.lower() != ".npz":
        raise UsageError(f"{source.name} is packed a second time. Unpack the .npz file first.")
    try:
        with zipfile.ZipFile(source.path) as archive:
            yield archive
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError) as error:
        raise W2VError(
            f"{source.name} is damaged, or not a file of pairs: {error}. "
            "Make it again with w2v pairs."
        ) from None


def _add_vocabulary(counted: CountedCorpus, archive: zipfile.ZipFile) -> Ids:
    """Count the file's words into the corpus, and return the corpus's id for each."""
    words, counts = _array(archive, "vocabulary").tobytes().decode(), _array(archive, "counts")
    if counts.shape != (len(words.split()),) or counts.dtype.kind != "i" or counts.min() < 1:
        raise ValueError("its words and counts do not agree")
    return counted.counter.absorb(Tally(" ".join(words.split()).encode() + b" ", counts))


def _tables(archive: zipfile.ZipFile, cbow: bool) -> Iterator[np.ndarray]:
    """Rows of a word and then its contexts, a bounded number at a time."""
    names = ["targets", "contexts"] if cbow else ["pairs"]
    members = [archive.open(f"{name}.npy") for name in names]
    shapes, dtypes = zip(*map(_header, members), strict=True)
    rows, width = shapes[-1]
    if shapes != (((rows,), (rows, width)) if cbow else ((rows, 2),)) or width < 1:
        raise ValueError(f"its arrays have the shapes {shapes}")
    if any(dtype.kind not in "iu" for dtype in dtypes):
        raise ValueError("its ids are not integers")
    step = max(1, _BLOCK_BYTES // (4 * width))
    for start in range(0, rows, step):
        count = min(step, rows - start)
        parts = zip(members, shapes, dtypes, strict=True)
        yield np.column_stack([_read(m, (count, *shape[1:]), dtype) for m, shape, dtype in parts])


def _header(member: IO[bytes]) -> tuple[tuple[int, ...], np.dtype[Any]]:
    np.lib.format.read_magic(member)
    shape, column_major, dtype = np.lib.format.read_array_header_1_0(member)
    if column_major:
        raise ValueError("an array is stored column by column")
    return shape, dtype


def _read(member: IO[bytes], shape: tuple[int, ...], dtype: np.dtype[Any]) -> np.ndarray:
    """Unlike `np.load`, this allocates only what the file holds, whatever its header says."""
    return np.frombuffer(member.read(int(np.prod(shape)) * dtype.itemsize), dtype).reshape(shape)


def _array(archive: zipfile.ZipFile, name: str) -> np.ndarray:
    with archive.open(f"{name}.npy") as member:
        return _read(member, *_header(member))
