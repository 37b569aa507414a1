"""A model's default name, and what a model remembers of the inputs that it was trained on."""

import hashlib
import os
from collections.abc import Sequence
from pathlib import Path

from w2vcli.errors import UsageError, W2VError
from w2vcli.inputs.sources import default_stem
from w2vcli.model.folder import MANIFEST, read_manifest
from w2vcli.options import PathLike


def describe_inputs(inputs: Sequence[str], base: PathLike | None, model: Path) -> dict[str, object]:
    """The last part of each input's name, and a key that tells this source from others.

    The key is a short hash of the paths as seen from the model, so it survives moving a project,
    and it is too short to give a path away.
    """
    paths = [_relative(name, model) for name in [*inputs, *([base] if base else [])]]
    names = (os.fsencode(Path(os.path.abspath(name)).name) for name in inputs)  # noqa: PTH100 - links keep their names
    return {
        "sources": list(dict.fromkeys(name.decode(errors="replace") for name in names)),
        "source_key": hashlib.sha256(os.fsencode("\0".join(paths))).hexdigest()[:6],
    }


def default_model_path(inputs: Sequence[str], base: PathLike | None) -> Path:
    """NAME.w2v in the current folder, unless that would replace a model of something else."""
    source = Path(inputs[0])
    if len(inputs) != 1 or inputs[0] == "-" or _is_stream(source):
        kind = "Stdin or a pipe has no name" if len(inputs) == 1 else "There are several inputs"
        raise UsageError(f"{kind}, so name the model with -o, such as -o corpus.w2v.")
    model = Path(f"{default_stem(source)}.w2v")
    if not (model / MANIFEST).exists() or not source.exists():
        return model
    info = read_manifest(model).info
    corpus, old_base = info.get("corpus", {}), info.get("settings", {}).get("from")
    names = corpus.get("sources") or ["another corpus"]
    if corpus.get("source_key") != describe_inputs(inputs, base, model)["source_key"]:
        origin = f", trained on from {old_base}" if old_base else ""
        raise W2VError(
            f"{model} holds a model of {names[0]}{origin}, which is not this source. "
            f"Name another output with -o, or replace it with -o {model}."
        )
    return model


def _is_stream(path: Path) -> bool:
    """/dev/stdin and /dev/fd/3 may lead to a plain file, but not to the same one next time."""
    is_descriptor = path == Path("/dev/stdin") or path.parent.match("/dev/fd")
    return is_descriptor or path.is_fifo() or path.is_char_device()


def _relative(path: PathLike, model: Path) -> str:
    try:
        return Path(os.path.relpath(path, model.parent)).as_posix()
    except ValueError:  # On Windows, no relative path leads to another drive.
        return Path(path).resolve().as_posix()
