"""Opening a model, whichever way it is stored."""

import os
import re
from pathlib import Path
from typing import TypeGuard

from w2vcli.errors import W2VError
from w2vcli.files.swapping import current_path
from w2vcli.inputs.archives import is_archive
from w2vcli.inputs.compression import open_binary
from w2vcli.inputs.folders import is_word_vectors
from w2vcli.inputs.options import InputFormat
from w2vcli.inputs.suffixes import format_by_name, format_suffix
from w2vcli.model.embeddings import Embeddings
from w2vcli.model.folder import MANIFEST, read_folder
from w2vcli.model.formats.fasttext import SIGNATURE
from w2vcli.model.formats.vector_reading import read_vector_file
from w2vcli.options import PathLike
from w2vcli.progress import Report, ignore


def load(path: PathLike, report: Report = ignore) -> Embeddings:
    """Open a model.

    Args:
        path: A model folder, or a word2vec, GloVe or fastText .vec file, compressed or not.
        report: Is called with notes, and with progress while another tool's file is read.
    """
    path = Path(path)
    if current_path(path).is_dir() or path.is_dir():
        return Embeddings(**vars(read_folder(path)))
    if not path.exists():
        raise W2VError(f"There is no model or vector file {path}. Make one with: w2v train")
    if kind := {".clf": "a classifier, for w2v predict", ".index": "an index"}.get(path.suffix):
        raise W2VError(f"{path} is {kind}, and not a model. Name the folder that w2v train wrote.")
    if path.suffix == ".npz":
        raise W2VError(f"{path} is not a model. If it holds pairs, run w2v train on it first.")
    return Embeddings(**vars(read_vector_file(path, report)))


def is_model(path: Path) -> bool:
    """Whether an argument that may be a model or a text is a model or a vector file."""
    if path.is_dir():
        return (current_path(path) / MANIFEST).exists()
    if not path.is_file():
        return path.suffix == ".w2v"
    if format_suffix(path) in (".vec", ".bin", ".glove"):
        return True
    if is_archive(path) or format_by_name(path) not in (None, InputFormat.TEXT):
        return False
    with open_binary(path) as stream:
        head = stream.read(1 << 16)
    # A NUL is in no text. It tells of word2vec's binary format, or of fastText's.
    return (
        is_word_vectors(head)
        or bool(re.match(rb"\d+ \d+\r?\n", head) and b"\0" in head)
        or bool(SIGNATURE.match(head))
    )


def names_model(given: object) -> TypeGuard[Embeddings | PathLike]:
    """Whether an argument that may be a model or a corpus is a model, or the path of one."""
    is_path = isinstance(given, str | os.PathLike)
    return isinstance(given, Embeddings) or (is_path and is_model(Path(str(given))))


def as_model(model: Embeddings | PathLike, report: Report = ignore) -> Embeddings:
    """Wherever a model is wanted, its path serves too."""
    return model if isinstance(model, Embeddings) else load(model, report)
