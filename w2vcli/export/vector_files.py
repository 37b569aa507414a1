"""Writing word2vec text, word2vec binary and GloVe files that read back bit for bit."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, get_args

from w2vcli.errors import UsageError, W2VError
from w2vcli.files import atomic_file, check_output_file
from w2vcli.model.embeddings import Embeddings
from w2vcli.model.search import Floats
from w2vcli.text.compression import SUFFIXES, compressing

VectorFormat = Literal["word2vec", "word2vec-binary", "glove"]

_SEPARATOR = re.compile(r"[\s\0]", re.ASCII)


def write_vector_file(
    model: Embeddings, path: str | os.PathLike[str], file_format: VectorFormat | None = None
) -> VectorFormat:
    """Write a file, compressed if its name says so, and return its format.

    Without a format, a `.bin` file is word2vec binary and any other is word2vec text.
    """
    path = Path(path)
    check_output_file(path)
    if file_format is None:
        name = Path(path.stem) if path.suffix.lower() in SUFFIXES else path
        file_format = "word2vec-binary" if name.suffix.lower() == ".bin" else "word2vec"
    with atomic_file(path) as file, compressing(file, path) as stream:
        for chunk in vector_file_chunks(model, file_format):
            stream.write(chunk)
    return file_format


def vector_file_chunks(model: Embeddings, file_format: VectorFormat) -> Iterator[bytes]:
    """The file's bytes, a row at a time."""
    if file_format not in get_args(VectorFormat):
        raise UsageError(f"The format is one of {', '.join(get_args(VectorFormat))}.")
    model.check_finite()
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


def decimal_rows(vectors: Floats, separator: bytes) -> Iterator[bytes]:
    """Each vector as a line of text.

    Nine digits give any float32 back. The decimal point is always written, so that the row of a
    word such as `7` cannot be taken for a header.
    """
    template = separator.join([b"%#.9g"] * vectors.shape[1]) + b"\n"
    return (template % tuple(row.tolist()) for row in vectors)
