"""A model's default name, and how it remembers the files that it was trained on."""

import os
from collections.abc import Sequence
from pathlib import Path

from w2vcli.errors import UsageError, W2VError
from w2vcli.model.folder import MANIFEST, read_manifest
from w2vcli.text.sources import Source, default_stem


def source_names(sources: Sequence[Source], model: Path) -> list[str]:
    """Relative to the model's parent, so that a project can move and a model names no home."""
    names = (_relative(source.path, model) if source.path else "-" for source in sources)
    return list(dict.fromkeys(names))


def default_model_path(inputs: Sequence[str]) -> Path:
    """NAME.w2v in the current folder, unless that would replace a model of something else."""
    if len(inputs) != 1 or inputs[0] == "-":
        kind = "Stdin has no name" if len(inputs) == 1 else "There are several inputs"
        raise UsageError(f"{kind}, so name the model with -o, such as -o corpus.w2v.")
    model = Path(f"{default_stem(Path(inputs[0]))}.w2v")
    if (model / MANIFEST).exists() and Path(inputs[0]).exists():
        wanted = Path(_relative(Path(inputs[0]), model))
        sources = read_manifest(model).info.get("corpus", {}).get("sources") or ["another corpus"]
        if others := [name for name in sources if not Path(name).is_relative_to(wanted)]:
            raise W2VError(
                f"{model} holds a model of {others[0]}. Name another output with -o, "
                f"or replace it with -o {model}."
            )
    return model


def _relative(path: Path, model: Path) -> str:
    name = Path(os.path.relpath(path, model.parent)).as_posix()
    return os.fsencode(name).decode(errors="replace")
