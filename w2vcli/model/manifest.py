"""model.json: what marks a folder as a model, and lists the files that belong to it."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from w2vcli.errors import W2VError
from w2vcli.model.swap import restore

FORMAT_VERSION = 1
MANIFEST = "model.json"
VECTORS = "vectors.npy"
VOCABULARY = "vocab.tsv"
LOSSES = "loss.tsv"
PIECES = "pieces.txt"
PIECE_VECTORS = "piece_vectors.npy"
PIECE_PROJECTION = "piece_projection.npy"


@dataclass(frozen=True)
class Manifest:
    info: dict[str, Any]
    weights: list[str]
    subword_scheme: str | None

    @property
    def files(self) -> list[str]:
        pieces = [] if self.subword_scheme is None else [PIECES, PIECE_VECTORS, PIECE_PROJECTION]
        weights = [f"{name}.npy" for name in self.weights]
        return [MANIFEST, VECTORS, VOCABULARY, LOSSES, *pieces, *weights]

    def has_plain_names(self) -> bool:
        """Whether each matrix has a file of its own, inside the folder."""
        named = all(isinstance(name, str) and name.isidentifier() for name in self.weights)
        return named and len(set(self.files)) == len(self.files)

    def to_bytes(self) -> bytes:
        parts = {"weights": self.weights, "subword_scheme": self.subword_scheme}
        content = {"format_version": FORMAT_VERSION, **self.info, "parts": parts}
        # A file name that is not UTF-8 holds surrogates, and their backslash form is JSON's own.
        text = json.dumps(content, ensure_ascii=False, indent=2) + "\n"
        return text.encode(errors="backslashreplace")


def read_manifest(folder: Path) -> Manifest:
    restore(folder)
    path = folder / MANIFEST
    if not path.is_file():
        raise W2VError(f"{folder} is not a model: it has no {MANIFEST}.")
    damaged = W2VError(f"{path} is damaged, or was not written by w2v.")
    try:
        info = json.loads(path.read_bytes())
        version = info.pop("format_version")
        if version > FORMAT_VERSION:
            raise W2VError(
                f"{folder} has format version {version}, and this w2v reads up to "
                f"{FORMAT_VERSION}. Upgrade w2v."
            )
        parts = info.pop("parts")
        manifest = Manifest(info, list(parts["weights"]), parts["subword_scheme"])
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise damaged from error
    sections = (info.get(name, {}) for name in ("settings", "corpus"))
    if not manifest.has_plain_names() or not all(isinstance(part, dict) for part in sections):
        raise damaged
    return manifest


def model_files(path: Path) -> list[Path]:
    """The files that no output may replace: those of a model folder, or a vector file itself."""
    return [path / name for name in read_manifest(path).files] if path.is_dir() else [path]
