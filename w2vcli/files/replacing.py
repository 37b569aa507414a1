"""The one rule for replacing: an output replaces only what w2v recorded as an output of its kind.

The record is a mark inside the file or, where the format has no place for one, a stamp beside it.
Neither a file's name nor what it looks like proves anything.
"""

import os
import re
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import partial
from pathlib import Path

from w2vcli.errors import UsageError, W2VError
from w2vcli.files.atomic import is_stream, writing
from w2vcli.files.stamps import (
    COMPRESSED_SUFFIXES,
    DamagedStampError,
    digest,
    is_stamp,
    read_stamp,
    stamp_path,
)

_FORMAT_SUFFIXES = {
    *(".tok", ".pairs", ".npz", ".npy", ".vec", ".bin", ".glove", ".pt", ".pkl", ".h5", ".kv"),
    *(".txt", ".csv", ".tsv", ".json", ".jsonl", ".xml", ".parquet", ".xlsx", ".docx", ".tar"),
    *(".html", ".htm", ".svg", ".png", ".jpg", ".jpeg", ".pdf", ".zip", ".7z", ".clf"),
}
# The files of a model, and of a checkpoint. A folder that has the first two is taken for one.
_OWN_FOLDERS = (
    "model.json vectors.npy vocab.tsv loss.tsv input.npy output.npy shift.npy scale.npy "
    "hidden_bias.npy output_bias.npy pieces.txt piece_vectors.npy piece_projection.npy",
    "plan.json corpus.int32 vocabulary.npz state.npz",
)
_MARK_BYTES = 1024


def check_place(output: Path, inputs: Iterable[Path] = (), option: str = "-o") -> None:
    """Refuse an output that cannot be made, or that would replace one of the inputs."""
    if output == Path("-"):
        raise UsageError(f"This output cannot go to stdout. Give it a name with {option}.")
    folder = output.resolve().parent
    if not folder.is_dir():
        raise W2VError(f"Cannot write {output}: there is no folder {output.parent}.")
    if not os.access(folder, os.W_OK) and not is_stream(output):
        raise W2VError(f"Cannot write {output}: the folder {folder} is read-only.")
    if output.exists() and any(path.exists() and output.samefile(path) for path in inputs):
        raise W2VError(f"{output} is also an input. Name another output with {option}.")


def check_marked_output(output: Path, mark: bytes, inputs: Iterable[Path] = ()) -> None:
    """Refuse to replace a file unless the pattern `mark` is found near its start or its end."""

    def has_mark() -> bool:
        with output.open("rb") as file:
            head = file.read(_MARK_BYTES)
            file.seek(max(0, output.stat().st_size - _MARK_BYTES))
            return bool(re.search(mark, head) or re.search(mark, file.read()))

    _check_output(output, has_mark, inputs, "-o")


def check_stamped_output(
    output: Path,
    kind: str,
    inputs: Iterable[Path] = (),
    option: str = "-o",
    companions: Sequence[Path] = (),
) -> None:
    """Refuse to replace a file unless its stamp is of this `kind`, and it has not been edited.

    `companions` are further files that are written with `output`, and share its stamp.
    """
    inputs, place = list(inputs), stamp_path(output)
    try:
        stamp = read_stamp(place)
    except DamagedStampError:
        stamp = {}

    def is_recorded(path: Path) -> bool:
        recorded = (
            stamp.get("companions", {}).get(path.name) if path != output else stamp.get("sha256")
        )
        return stamp.get("kind") == kind and recorded == digest(path)

    for path in (output, *companions):
        _check_output(path, partial(is_recorded, path), inputs, option)
    if not is_stream(output):
        _check_output(place, partial(is_stamp, place), (), option)


def _check_output(
    output: Path, is_recorded: Callable[[], bool], inputs: Iterable[Path], option: str
) -> None:
    """An input is never replaced, and neither is a part of a model. An empty file always is."""
    check_place(output, inputs, option)
    if output.is_dir():
        raise W2VError(f"Cannot write {output}: it is a folder. Name a file with {option}.")
    target = output.resolve()
    for names in map(str.split, _OWN_FOLDERS):
        if target.name in names and all(target.with_name(name).exists() for name in names[:2]):
            raise W2VError(f"{output} is a part of {target.parent.name}. Name another output.")
    with writing(output):
        if output.is_file() and output.stat().st_size and not is_recorded():
            raise W2VError(
                f"{output} is not an earlier output of this command, or has been edited since, "
                f"so it is left as it is. Name another output with {option}, or delete it first."
            )


def check_suffix(
    output: Path, written: Collection[str], advice: str, compressible: bool = False
) -> None:
    """Refuse a name that promises a format other than those `written`. Unknown suffixes pass."""
    suffix = output.suffix.lower()
    if suffix in COMPRESSED_SUFFIXES and compressible:
        suffix = Path(output.stem).suffix.lower()
    if suffix in _FORMAT_SUFFIXES | COMPRESSED_SUFFIXES and suffix not in written:
        raise UsageError(f"Cannot write {output} in the format that its name promises. {advice}")
