"""Writing a model folder: plain arrays and text, no pickle and no time stamp."""

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from io import BytesIO
from itertools import repeat
from pathlib import Path
from typing import Any

import numpy as np

from w2vcli.errors import W2VError
from w2vcli.files import check_place, writing
from w2vcli.model import manifest
from w2vcli.model.embeddings import Embeddings
from w2vcli.model.manifest import Manifest, model_files, read_manifest
from w2vcli.model.search import Floats
from w2vcli.model.swap import replace_folder, restore

SLICE_BYTES = 4 << 20


def read_info(path: Path) -> dict[str, Any]:
    """The settings and corpus figures of a model folder, without loading it."""
    return read_manifest(path).info


def check_model_place(path: Path, inputs: Iterable[Path] = ()) -> None:
    """Refuse a place that holds anything but a model or an empty folder, or cannot be written."""
    inputs = list(inputs)
    check_place(path, inputs)
    restore(path)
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
    if Path.cwd().is_relative_to(path.resolve()) or path.resolve().is_mount():
        raise W2VError(
            f"Cannot replace {path}: it is the current folder or a mount point. "
            "Name a new folder with -o."
        )


def save_model(model: Embeddings, path: Path, staging: Path | None = None) -> None:
    """Build the folder beside `path`, or in `staging` on the same file system, and swap it in."""
    check_model_place(path)
    target = path.resolve()
    folder = (staging or target.parent) / f".w2v-{secrets.token_hex(6)}.tmp"
    with writing(path):
        try:
            folder.mkdir()
            for name, chunks in _contents(model).items():
                with (folder / name).open("xb") as file:
                    file.writelines(chunks)
                    file.flush()
                    os.fsync(file.fileno())
            is_model = (target / manifest.MANIFEST).exists()
            replace_folder(folder, target, read_manifest(target).files if is_model else [])
        finally:
            shutil.rmtree(folder, ignore_errors=True)


def _contents(model: Embeddings) -> dict[str, Iterable[bytes]]:
    subwords = model.subwords
    listing = Manifest(model.info, list(model.weights), subwords.scheme if subwords else None)
    if not listing.has_plain_names():
        raise W2VError(f"These cannot be the names of a model's weights: {listing.weights}.")
    # Imported vectors have no counts, which is written as 0.
    counts = repeat(0) if model.counts is None else model.counts
    contents: dict[str, Iterable[bytes]] = {
        manifest.VECTORS: _npy(model.vectors),
        manifest.VOCABULARY: (
            b"%s\t%d\n" % (_cell(word), count)
            for word, count in zip(model.words, counts, strict=False)
        ),
        manifest.LOSSES: [
            b"epoch\tloss\n",
            *(b"%d\t%r\n" % row for row in enumerate(model.losses, 1)),
        ],
        **{f"{name}.npy": _npy(matrix) for name, matrix in model.weights.items()},
        manifest.MANIFEST: [listing.to_bytes()],
    }
    if subwords:
        contents[manifest.PIECES] = (_cell(piece) + b"\n" for piece in subwords.pieces)
        contents[manifest.PIECE_VECTORS] = _npy(subwords.vectors)
        contents[manifest.PIECE_PROJECTION] = _npy(subwords.projection)
    return contents


def _cell(word: str) -> bytes:
    if not word or "\t" in word or "\n" in word:
        raise W2VError(f"The word {word!r} cannot be saved: it is empty, or has a tab or newline.")
    return word.encode()


def _npy(array: Floats) -> Iterator[bytes]:
    """A .npy file in slices. `np.save` is slow on a view, and hides why a write failed."""
    header = BytesIO()
    layout = {"descr": "<f4", "fortran_order": False, "shape": array.shape}
    np.lib.format.write_array_header_1_0(header, layout)
    yield header.getvalue()
    step = max(1, SLICE_BYTES // max(1, array[:1].nbytes))
    for start in range(0, len(array), step):
        yield np.ascontiguousarray(array[start : start + step], dtype="<f4").tobytes()
