"""The `export` stage: a model's vectors in the formats of other tools, without losing a bit."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal, get_args

from w2vcli.errors import UsageError, W2VError
from w2vcli.files.replacing import check_place, check_stamped_output, check_suffix
from w2vcli.files.stamps import stamped_files
from w2vcli.inputs.compression import compressing, uncompressed
from w2vcli.model.embeddings import Embeddings
from w2vcli.model.formats.loading import as_model
from w2vcli.model.formats.vector_reading import VectorFormat, decimal_rows
from w2vcli.model.npy import npy_slices, word_list_path
from w2vcli.options import PathLike, checked_count

ExportFormat = VectorFormat | Literal["npy"]

_FORMATS: dict[str, ExportFormat] = {".bin": "word2vec-binary", ".glove": "glove", ".npy": "npy"}
_KIND = "word vectors"
_SEPARATOR = re.compile(r"[\s\0]", re.ASCII)


def write_vector_file(
    model: Embeddings | PathLike,
    path: PathLike,
    file_format: VectorFormat | None = None,
    top: int | None = None,
) -> ExportFormat:
    """Write a file, compressed if its name says so, and return its format.

    Args:
        model: The vectors to write.
        path: The file. A last suffix .gz, .bz2 or .xz compresses it. `NAME.npy` gets the matrix,
            and `NAME.words.txt` beside it the word of each row. Only an earlier export is replaced.
        file_format: By default word2vec-binary for `.bin`, glove for `.glove`, or else word2vec.
        top: Write only so many of the most frequent words.
    """
    model = as_model(model)
    path = Path(path)
    chosen = check_export(path, file_format)
    if chosen == "npy":
        _write_npy(most_frequent(model, top), path)
    else:
        with stamped_files([path], _KIND) as (file,), compressing(file, path) as stream:
            for chunk in vector_file_chunks(model, chosen, top):
                stream.write(chunk)
    return chosen


def check_export(
    path: Path, file_format: VectorFormat | None, inputs: Sequence[Path] = ()
) -> ExportFormat:
    """The format to write. A name that promises another, or that a user's file has, is refused."""
    check_place(path, inputs)
    advice = "Name a .vec, .txt, .bin, .glove or .npy file. For a table, use w2v export-tsv."
    check_suffix(path, [".vec", ".txt", *_FORMATS], advice, compressible=True)
    suffix = uncompressed(path).suffix.lower()
    if suffix != ".npy":
        check_stamped_output(path, _KIND, inputs)
        return file_format or _FORMATS.get(suffix, "word2vec")
    if file_format:
        raise UsageError(f"{path} promises a NumPy array. Leave out --format, or rename it.")
    check_stamped_output(path, _KIND, inputs, companions=[word_list_path(path)])
    return "npy"


def vector_file_chunks(
    model: Embeddings, file_format: VectorFormat, top: int | None = None
) -> Iterator[bytes]:
    """The file's bytes, a row at a time."""
    if file_format not in get_args(VectorFormat):
        raise UsageError(f"The format is one of {', '.join(get_args(VectorFormat))}.")
    model = most_frequent(model, top)
    for word in model.words:
        if not word or _SEPARATOR.search(word):
            raise W2VError(
                f"The word {word!r} cannot be written: this format ends a word at a space. "
                "w2v export-tsv can hold spaces."
            )
    if file_format != "glove":
        yield b"%d %d\n" % model.vectors.shape
    if file_format == "word2vec-binary":
        rows: Iterator[bytes] = (row.astype("<f4").tobytes() + b"\n" for row in model.vectors)
    else:
        rows = decimal_rows(model.vectors, b" ")
    for word, row in zip(model.words, rows, strict=True):
        yield word.encode() + b" " + row


def most_frequent(model: Embeddings, top: int | None) -> Embeddings:
    """The words that `--top` keeps, with their vectors alone. Damaged ones are refused."""
    checked_count("--top", top)
    kept = Embeddings(model.words[:top], model.vectors[:top])
    kept.check_finite()
    return kept


def _write_npy(model: Embeddings, path: Path) -> None:
    for word in model.words:
        if "\n" in word or "\r" in word:
            raise W2VError(f"The word {word!r} cannot be written: the list has one word a line.")
    with stamped_files([path, word_list_path(path)], _KIND) as (file, words):
        words.writelines(word.encode() + b"\n" for word in model.words)
        with compressing(file, path) as stream:
            stream.writelines(npy_slices(model.vectors))
