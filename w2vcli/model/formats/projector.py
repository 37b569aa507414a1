"""Writing the folder that the Embedding Projector and TensorBoard load.

Their parser has no quoting, skips blank lines, and takes the first line of the metadata for a
header exactly when it has a tab. So there are always two columns, and words go in as they are.
"""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from w2vcli.errors import W2VError
from w2vcli.files.atomic import writing
from w2vcli.files.replacing import check_place, check_stamped_output, check_suffix
from w2vcli.files.stamps import stamped_files
from w2vcli.model.embeddings import Embeddings
from w2vcli.model.formats.loading import as_model
from w2vcli.model.formats.vector_reading import decimal_rows
from w2vcli.model.formats.vector_writing import most_frequent
from w2vcli.options import PathLike
from w2vcli.progress import Note, Report, ignore

FILES = ("vectors.tsv", "metadata.tsv", "projector_config.pbtxt")
_KIND = "projector"
TENSORBOARD_ROWS = 100_000
# The browser decodes the metadata in blocks of this size, each on its own.
BLOCK_BYTES = 1_000_000
_CONFIG = b"""embeddings {
  tensor_name: "words"
  tensor_path: "vectors.tsv"
  metadata_path: "metadata.tsv"
}
"""


def check_projector_place(folder: Path, inputs: Sequence[Path] = ()) -> None:
    """Refuse a folder that cannot be written, or in which a file would replace an input."""
    if not folder.exists():
        check_suffix(folder, (), "The projector's files go into a folder.")
        check_place(folder, inputs)
    elif not folder.is_dir():
        raise W2VError(f"Cannot write into {folder}: it is a file. Name a folder with -o.")
    else:
        first, *others = (folder / name for name in FILES)
        check_stamped_output(first, _KIND, inputs, companions=others)


def write_projector(
    model: Embeddings | PathLike,
    folder: str | os.PathLike[str],
    top: int | None = None,
    report: Report = ignore,
) -> int:
    """Write the files of the Embedding Projector, and return how many words they hold.

    Args:
        model: The vectors to write.
        folder: Where the three files go. Other files in it are left alone.
        top: Only so many of the most frequent words; by default all.
        report: Is called with notes.
    """
    model = as_model(model)
    folder = Path(folder)
    if model.dim < 2:
        raise W2VError("The projector needs at least 2 dimensions, and this model has 1.")
    check_projector_place(folder)
    vectors = most_frequent(model, top).vectors
    contents = [decimal_rows(vectors, b"\t"), _metadata(model, len(vectors)), [_CONFIG]]
    is_new = not folder.exists()
    with writing(folder):
        folder.mkdir(exist_ok=True)
        try:
            with stamped_files([folder / name for name in FILES], _KIND) as files:
                for file, lines in zip(files, contents, strict=True):
                    file.writelines(lines)
        finally:
            # An empty folder would look finished to make.
            if is_new and not any(folder.iterdir()):
                folder.rmdir()
    if len(vectors) > TENSORBOARD_ROWS:
        report(Note(f"TensorBoard shows only the first {TENSORBOARD_ROWS:,} words; see --top."))
    return len(vectors)


def _metadata(model: Embeddings, rows: int) -> Iterator[bytes]:
    header = b"word\trank\n" if model.counts is None else b"word\tcount\n"
    numbers = range(1, rows + 1) if model.counts is None else model.counts[:rows].tolist()
    yield header
    held, offset = b"", len(header)
    for word, number in zip(model.words, numbers, strict=False):
        if not word or re.search(r"[\t\n]", word):
            raise W2VError(f"The projector cannot show {word!r}: it is empty, or has a tab or LF.")
        line = b"%s\t%d\n" % (word.encode(), number)
        room = -offset % BLOCK_BYTES
        if room < len(line) and line[room] & 0xC0 == 0x80:
            # A character would be cut in two. Zeros before the previous count move it over.
            zeros = next(n for n in range(1, 4) if line[room - n] & 0xC0 != 0x80)
            held = held.replace(b"\t", b"\t" + b"0" * zeros)
            offset += zeros
        yield held
        held, offset = line, offset + len(line)
    yield held
