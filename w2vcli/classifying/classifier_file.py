"""All that a fitted classifier knows, and NAME.clf, the zip archive that holds it."""

import io
import json
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, ZipInfo

import numpy as np

from w2vcli import upgrading
from w2vcli.arrays import Floats, from_16_bits, to_16_bits
from w2vcli.classifying.features import NgramWeights
from w2vcli.classifying.learning import Calibration
from w2vcli.errors import W2VError
from w2vcli.files.atomic import atomic_file
from w2vcli.files.replacing import check_marked_output, check_suffix
from w2vcli.model.embeddings import Embeddings
from w2vcli.model.npy import NPY_ERRORS
from w2vcli.model.subwords import Subwords
from w2vcli.tokenizing.recipe import Recipe

FORMAT_VERSION = 2
_VERSION_FILE, _FACTS = "w2v-classifier-version", "classifier.json"


@dataclass(frozen=True, eq=False)
class ClassifierParts:
    labels: list[Any]
    recipe: Recipe
    model: Embeddings | None
    ngrams: NgramWeights
    weights: Floats
    """A row for each column of `features`, and a column for each label."""
    calibration: Calibration
    chosen: dict[str, float]
    needs_drop: bool
    """Whether its texts went through `--drop`. The patterns are private, and are not stored."""

    @classmethod
    def from_stored(cls, facts: Mapping[str, Any], arrays: Mapping[str, Any]) -> Self:
        recipe, model = Recipe.from_json(facts["recipe"]), None
        if facts["words"]:
            subwords = None
            if scheme := facts["subword_scheme"]:
                vectors = from_16_bits(arrays["piece_vectors"])
                subwords = Subwords(scheme, facts["pieces"], vectors, arrays["piece_projection"])
            parts = facts["words"], from_16_bits(arrays["vectors"]), arrays["counts"]
            model = Embeddings(*parts, {"text": recipe.to_json()}, subwords=subwords)
        ngrams, weights = NgramWeights(arrays["hashes"], arrays["idf"]), from_16_bits(arrays["svm"])
        rows = len(ngrams.hashes) + (2 * model.dim if model else 0) + 1
        if weights.shape != (rows, len(facts["labels"])) or len(ngrams.idf) != len(ngrams.hashes):
            raise ValueError("its parts do not fit each other")
        calibration = Calibration(**facts["calibration"])
        return cls(
            facts["labels"],
            recipe,
            model,
            ngrams,
            weights,
            calibration,
            facts["chosen"],
            facts["needs_drop"],
        )

    def to_stored(self) -> tuple[dict[str, Any], dict[str, Any]]:
        model, subwords = self.model, self.model.subwords if self.model else None
        facts = {
            "labels": self.labels,
            "chosen": self.chosen,
            "calibration": self.calibration._asdict(),
            "needs_drop": self.needs_drop,
            "recipe": self.recipe.to_json(),
            "subword_scheme": subwords and subwords.scheme,
            "words": model and model.words,
            "pieces": subwords and subwords.ngrams,
        }
        arrays = {**self.ngrams._asdict(), "svm": to_16_bits(self.weights)}
        if model:
            arrays |= {"vectors": to_16_bits(model.vectors), "counts": model.estimated_counts()}
        if subwords:
            arrays["piece_vectors"] = to_16_bits(subwords.vectors)
            arrays["piece_projection"] = subwords.projection
        return facts, arrays


def check_output(path: Path, inputs: Iterable[Path] = ()) -> None:
    check_suffix(path, [".clf"], "Name a .clf file.")
    check_marked_output(path, _VERSION_FILE.encode(), inputs)


def write_classifier(parts: ClassifierParts, path: Path) -> None:
    check_output(path)
    facts, arrays = parts.to_stored()
    members = {_VERSION_FILE: b"%d" % FORMAT_VERSION, _FACTS: json.dumps(facts).encode()}
    for name, array in arrays.items():
        np.save(content := io.BytesIO(), array, allow_pickle=False)
        members[f"{name}.npy"] = content.getvalue()
    with atomic_file(path) as file, ZipFile(file, "w") as archive:
        for name, data in members.items():
            archive.writestr(ZipInfo(name), data, ZIP_DEFLATED, compresslevel=1)


def read_classifier(path: Path) -> ClassifierParts:
    faults = BadZipFile, EOFError, LookupError, OSError, RuntimeError, zlib.error, *NPY_ERRORS
    try:
        with ZipFile(path) as archive:
            if (version := int(archive.read(_VERSION_FILE))) > FORMAT_VERSION:
                raise W2VError(f"{path} has format version {version}, and needs a newer w2v.")
            names = [name for name in archive.namelist() if name.endswith(".npy")]
            arrays = {name[:-4]: np.load(io.BytesIO(archive.read(name))) for name in names}
            if version == 1:
                return ClassifierParts.from_stored(*upgrading.classifier_file(archive, arrays))
            return ClassifierParts.from_stored(json.loads(archive.read(_FACTS)), arrays)
    except faults as error:
        cause = getattr(error, "strerror", None) or "it is damaged, or is no classifier"
        raise W2VError(f"Cannot read {path}: {cause}. w2v classify writes one.") from error
