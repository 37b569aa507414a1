"""The model folder: plain arrays and text, with no pickle and no time stamp.

model.json marks a folder as a model and lists its files. Matrices are memory-mapped on reading,
except on Windows, where nobody could replace the model for as long as they were.
"""

import json
import os
import re
import shutil
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import repeat
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2vcli.arrays import Floats
from w2vcli.errors import W2VError
from w2vcli.files import atomic
from w2vcli.files.atomic import flush_to_disk, temporary_path, writing
from w2vcli.files.replacing import check_place, check_suffix
from w2vcli.files.swapping import current_path, replace_folder, restore_folder
from w2vcli.model.npy import NPY_ERRORS, npy_slices
from w2vcli.model.parts import ModelInfo, ModelParts
from w2vcli.model.subwords import Subwords
from w2vcli.upgrading import is_in_trained_order

FORMAT_VERSION = 4
MANIFEST = "model.json"
VECTORS = "vectors.npy"
VOCABULARY = "vocab.tsv"
LOSSES = "loss.tsv"
NGRAMS = "pieces.txt"
NGRAM_VECTORS = "piece_vectors.npy"
NGRAM_PROJECTION = "piece_projection.npy"
# Each further matrix has a file of its own, inside the folder.
_WEIGHT_NAME = re.compile(r"(?!vectors$|piece_)\w+")


class Manifest(NamedTuple):
    """model.json. The fields after `info` are its "parts"."""

    info: ModelInfo
    weights: list[str]
    subword_scheme: str | None
    words_crc32: int | None = None


def read_manifest(folder: Path) -> Manifest:
    path = current_path(folder) / MANIFEST
    if not path.is_file():
        raise W2VError(f"{folder} is not a model: it has no {MANIFEST}.")
    with suppress(ValueError, KeyError, TypeError, AttributeError):
        info = json.loads(path.read_bytes())
        if (version := info.pop("format_version")) > FORMAT_VERSION:
            raise W2VError(
                f"{folder} has format version {version}, and this w2v reads up to "
                f"{FORMAT_VERSION}. Upgrade w2v."
            )
        manifest = Manifest(info, **info.pop("parts"))
        sections = (info.get(name, {}) for name in ("settings", "corpus", "text", "blend"))
        has_sections = all(isinstance(section, dict) for section in sections)
        if has_sections and all(map(_WEIGHT_NAME.fullmatch, manifest.weights)):
            return manifest
    raise W2VError(f"{path} is damaged, or was not written by w2v.")


def model_files(path: Path) -> list[Path]:
    """The files that no output may replace: those of a model folder, or a vector file itself."""
    if not path.is_dir():
        return [path]
    _, weights, scheme, _ = read_manifest(path)
    ngrams = [] if scheme is None else [NGRAMS, NGRAM_VECTORS, NGRAM_PROJECTION]
    names = [MANIFEST, VECTORS, VOCABULARY, LOSSES, *ngrams, *(f"{name}.npy" for name in weights)]
    return [path / name for name in names]


def check_model_place(path: Path, inputs: Iterable[Path] = ()) -> None:
    """Refuse a place that holds anything but a model or an empty folder, or cannot be written."""
    inputs = list(inputs)
    check_place(path, inputs)
    restore_folder(path)
    if not path.is_dir():
        check_suffix(path, (), "A model is a folder, which w2v export turns into a file.")
    if not path.exists():
        return
    if not path.is_dir():
        raise W2VError(f"{path} is a file, and a model is a folder. Name another output with -o.")
    if any(path.iterdir()):
        try:
            parts = model_files(path)
        except W2VError as error:
            raise W2VError(f"{error} It is left as it is: name another output with -o.") from error
        for part in parts:
            check_place(part, inputs)
    if not os.access(path, os.W_OK):
        raise W2VError(f"Cannot write {path}: the folder is read-only.")
    if Path.cwd().is_relative_to(path.resolve()) or os.path.ismount(path.resolve()):
        raise W2VError(
            f"Cannot replace {path}: it is the current folder or a mount point. "
            "Name a new folder with -o."
        )


def save_model(model: ModelParts, path: Path, staging: Path | None = None) -> None:
    """Build the folder beside `path`, or in `staging` on the same file system, and swap it in."""
    check_model_place(path)
    target = path.resolve()
    folder = temporary_path((staging or target.parent) / target.name)
    with writing(path):
        try:
            folder.mkdir()
            for name, chunks in _contents(model).items():
                with (folder / name).open("xb") as file:
                    file.writelines(chunks)
                    flush_to_disk(file)
            old_parts = model_files(target) if (target / MANIFEST).exists() else []
            replace_folder(folder, target, [part.name for part in old_parts])
        finally:
            shutil.rmtree(folder, ignore_errors=True)


def _contents(model: ModelParts) -> dict[str, Iterable[bytes]]:
    subwords, weights = model.subwords, list(model.weights)
    if not all(map(_WEIGHT_NAME.fullmatch, weights)):
        raise W2VError(f"These cannot be the names of a model's weights: {weights}.")
    scheme, checksum = subwords and subwords.scheme, _checksum(model.words)
    parts = {"weights": weights, "subword_scheme": scheme, "words_crc32": checksum}
    manifest = {"format_version": FORMAT_VERSION, **model.info, "parts": parts}
    text = json.dumps(manifest, ensure_ascii=False, indent=2) + "\n"
    # Imported vectors have no counts, which is written as 0.
    counts = repeat(0) if model.counts is None else model.counts
    contents: dict[str, Iterable[bytes]] = {
        VECTORS: npy_slices(model.vectors),
        VOCABULARY: (
            b"%s\t%d\n" % (_cell(word), count)
            for word, count in zip(model.words, counts, strict=False)
        ),
        LOSSES: [
            b"epoch\tloss\n",
            *(b"%d\t%r\n" % row for row in enumerate(model.losses, 1)),
        ],
        **{f"{name}.npy": npy_slices(matrix) for name, matrix in model.weights.items()},
        # A file name that is not UTF-8 holds surrogates, and their backslash form is JSON's own.
        MANIFEST: [text.encode(errors="backslashreplace")],
    }
    if subwords:
        contents[NGRAMS] = (_cell(ngram) + b"\n" for ngram in subwords.ngrams)
        contents[NGRAM_VECTORS] = npy_slices(subwords.vectors)
        contents[NGRAM_PROJECTION] = npy_slices(subwords.projection)
    return contents


def _checksum(words: list[str]) -> int:
    return zlib.crc32("\n".join(words).encode())


def _cell(word: str) -> bytes:
    if not word or "\t" in word or "\n" in word:
        raise W2VError(f"The word {word!r} cannot be saved: it is empty, or has a tab or newline.")
    return word.encode()


def read_folder(folder: Path) -> ModelParts:
    """Read one whole model. If another process replaces the folder meanwhile, begin again."""
    while True:
        place = current_path(folder)
        before = _identity(place)
        try:
            parts = _read_parts(place)
        except W2VError:
            if current_path(folder) == place and _identity(place) == before:
                raise
        else:
            if _identity(place) == before:
                return parts


def _identity(folder: Path) -> tuple[int, int] | None:
    with suppress(OSError):
        status = (folder / MANIFEST).stat()
        return status.st_ino, status.st_mtime_ns
    return None


def _read_parts(folder: Path) -> ModelParts:
    manifest = read_manifest(folder)
    words, counts = _read_vocabulary(folder / VOCABULARY)
    vectors = _map_array(folder / VECTORS)
    if vectors.ndim != 2 or len(vectors) != len(words) or not vectors.size:
        raise W2VError(
            f"{folder} is damaged: {VOCABULARY} has {len(words):,} words, "
            f"but {VECTORS} has the shape {vectors.shape}."
        )
    if counts.min() < 0 or not _is_in_order(words, counts, manifest):
        raise W2VError(
            f"{folder / VOCABULARY} was sorted or edited, so its lines no longer match the rows "
            f"of {VECTORS}. Restore it, or train the model again."
        )
    with _reading(folder / LOSSES) as path:
        rows = (line.split() for line in path.read_bytes().splitlines()[1:])
        losses = [float(loss) for _epoch, loss in rows]
        if not np.isfinite(losses).all():
            raise ValueError("a loss is not finite")
    scheme = manifest.subword_scheme
    return ModelParts(
        words,
        vectors,
        counts if counts.any() else None,
        manifest.info,
        losses,
        None if scheme is None else _read_subwords(folder, scheme, vectors.shape[1]),
        {name: _map_array(folder / f"{name}.npy") for name in manifest.weights},
    )


def _is_in_order(words: list[str], counts: NDArray[np.int64], manifest: Manifest) -> bool:
    if manifest.words_crc32 is None:
        return is_in_trained_order(words, counts.tolist(), manifest.info)
    return _checksum(words) == manifest.words_crc32


@contextmanager
def _reading(path: Path) -> Iterator[Path]:
    try:
        yield path
    except OSError as error:
        raise W2VError(f"Cannot read {path}, a part of the model: {error.strerror}.") from error
    except NPY_ERRORS as error:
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
        if atomic.OPEN_FILES_ARE_LOCKED:
            array = array.copy()
            array.flags.writeable = False
        if array.dtype != np.float32:
            raise ValueError(f"it holds {array.dtype}, not float32")
        return array


def _read_subwords(folder: Path, scheme: str, dim: int) -> Subwords:
    vectors = _map_array(folder / NGRAM_VECTORS)
    projection = _map_array(folder / NGRAM_PROJECTION)
    with _reading(folder / NGRAM_PROJECTION):
        if projection.shape != (dim + 1, dim):
            raise ValueError(f"its shape {projection.shape} does not fit {dim} dimensions")
    with _reading(folder / NGRAMS) as path:
        ngrams = path.read_bytes().decode().split("\n")[:-1]
        subwords = Subwords(scheme, ngrams, vectors, projection)
        rows = len(vectors) if subwords.is_hashed else len(ngrams)
        if vectors.shape != (rows, dim):
            raise ValueError(f"{rows:,} n-grams for vectors of shape {vectors.shape}")
    return subwords
