"""Opening a model folder, or another tool's vector file. Matrices are memory-mapped."""

import mmap
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tokenize import TokenError

import numpy as np
from numpy.typing import NDArray

from w2vcli.errors import W2VError
from w2vcli.model import manifest
from w2vcli.model.embeddings import Embeddings
from w2vcli.model.search import Floats
from w2vcli.model.subwords import Subwords
from w2vcli.model.swap import restore
from w2vcli.progress import Report, ignore


def load(path: str | os.PathLike[str], report: Report = ignore) -> Embeddings:
    """Open a model folder, or a word2vec, GloVe or fastText .vec file, compressed or not."""
    path = Path(path)
    restore(path)
    if path.is_dir():
        return _load_folder(path)
    if not path.exists():
        raise W2VError(f"There is no model or vector file {path}. Make one with: w2v train")
    if path.suffix == ".npz":
        raise W2VError(f"{path} is not a model. If it holds pairs, run w2v train on it first.")
    from w2vcli.model.vector_files import read_vector_file

    return read_vector_file(path, report)


def _load_folder(folder: Path) -> Embeddings:
    listing = manifest.read_manifest(folder)
    words, counts = _read_vocabulary(folder / manifest.VOCABULARY)
    vectors = _map_array(folder / manifest.VECTORS)
    if vectors.ndim != 2 or len(vectors) != len(words) or not vectors.size:
        raise W2VError(
            f"{folder} is damaged: {manifest.VOCABULARY} has {len(words):,} words, "
            f"but {manifest.VECTORS} has the shape {vectors.shape}."
        )
    with _reading(folder / manifest.LOSSES) as path:
        rows = (line.split() for line in path.read_bytes().splitlines()[1:])
        losses = [float(loss) for _epoch, loss in rows]
        if not np.isfinite(losses).all():
            raise ValueError("a loss is not finite")
    scheme = listing.subword_scheme
    return Embeddings(
        words,
        vectors,
        counts if counts.any() else None,
        listing.info,
        losses,
        None if scheme is None else _map_subwords(folder, scheme, vectors.shape[1]),
        {name: _map_array(folder / f"{name}.npy") for name in listing.weights},
    )


@contextmanager
def _reading(path: Path) -> Iterator[Path]:
    try:
        yield path
    except OSError as error:
        raise W2VError(f"Cannot read {path}, a part of the model: {error.strerror}.") from error
    # numpy parses the header of a .npy file as Python, with that parser's errors.
    except (ValueError, OverflowError, TypeError, SyntaxError, TokenError) as error:
        raise W2VError(f"{path} is damaged ({error}). Train or copy the model again.") from error


def _read_vocabulary(path: Path) -> tuple[list[str], NDArray[np.int64]]:
    with _reading(path):
        text = path.read_bytes().decode().removesuffix("\n")
        cells = text.replace("\n", "\t").split("\t")
        if len(cells) != 2 * (text.count("\n") + 1):
            raise ValueError("a line is not a word, a tab and a count")
        return cells[::2], np.array(cells[1::2], dtype=np.int64)


def _map_array(path: Path) -> Floats:
    with _reading(path):
        array: Floats = np.asarray(np.lib.format.open_memmap(path, mode="r"))
        if array.dtype != np.float32:
            raise ValueError(f"it holds {array.dtype}, not float32")
        return array


def _map_subwords(folder: Path, scheme: str, dim: int) -> Subwords:
    vectors = _map_array(folder / manifest.PIECE_VECTORS)
    projection = _map_array(folder / manifest.PIECE_PROJECTION)
    with _reading(folder / manifest.PIECE_PROJECTION):
        if projection.shape != (dim + 1, dim):
            raise ValueError(f"its shape {projection.shape} does not fit {dim} dimensions")
    # Mapped now and read later, the pieces stay this model's even if the folder is replaced.
    with _reading(folder / manifest.PIECES) as path, path.open("rb") as file:
        is_empty = not path.stat().st_size
        content = b"" if is_empty else mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)

    def read_pieces() -> list[str]:
        with _reading(path):
            pieces = str(content, "utf-8").split("\n")[:-1]
            if vectors.shape != (len(pieces), dim):
                raise ValueError(f"{len(pieces):,} pieces for vectors of shape {vectors.shape}")
        return pieces

    return Subwords(scheme, read_pieces, vectors, projection)
