"""A network's weights, whatever its loss: their memory, and how a model keeps them."""

import math
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from w2vcli.arrays import Floats
from w2vcli.corpus.vocabulary import Vocabulary
from w2vcli.errors import W2VError
from w2vcli.kernels.rows import Matrix, padded
from w2vcli.machine import free_memory
from w2vcli.model.embeddings import Embeddings
from w2vcli.model.parts import ModelInfo
from w2vcli.model.subwords import SCHEME, Subwords
from w2vcli.training.options import Settings


@dataclass(frozen=True)
class Weights:
    """One input row for each word, averaged with its n-grams. A tree has no `outputs`."""

    inputs: Floats
    outputs: Floats | None
    hidden_bias: Floats | None = None
    output_bias: Floats | None = None
    ngram_names: list[str] = field(default_factory=list)
    ngrams: Floats = field(default_factory=lambda: np.zeros((0, 0), np.float32))
    shift: Floats | None = None
    """What a blend has already added to every one of `inputs`."""
    scale: Floats | None = None
    """What a blend has then multiplied each of `inputs` by."""

    def of_words(self, rows: np.ndarray) -> Self:
        """The weights of only some words."""
        outputs, bias = (None if m is None else m[rows] for m in (self.outputs, self.output_bias))
        return replace(self, inputs=self.inputs[rows], outputs=outputs, output_bias=bias)

    def to_model(
        self, vocabulary: Vocabulary, settings: Settings, info: ModelInfo, losses: list[float]
    ) -> Embeddings:
        """This uses the weights up: one matrix turns into the vectors, so that none is copied.

        The model keeps just enough beside its vectors for `of_model` to undo that.
        """
        kept = {"hidden_bias": self.hidden_bias, "output_bias": self.output_bias}
        kept["scale"] = self.scale
        if settings["vectors"] == "output" and self.outputs is not None:
            vectors, kept["input"] = self.outputs, self.inputs
        else:
            vectors, kept["output"] = self.inputs, self.outputs
        if settings["vectors"] == "mean" and self.outputs is not None:
            vectors += self.outputs
            vectors /= 2
        shift = np.zeros(settings["dim"], np.float32)
        if settings["center"]:
            shift = -vectors.mean(axis=0, dtype=np.float64).astype(np.float32)
        elif settings["vectors"] == "input+bias" and self.hidden_bias is not None:
            shift = self.hidden_bias
        vectors += shift
        kept["shift"] = shift if self.shift is None else shift + self.shift
        subwords = None
        if self.ngram_names:
            subwords = Subwords(SCHEME, self.ngram_names, self.ngrams)
            subwords.fit_projection(vocabulary.words, vectors)
        weights = {name: np.atleast_2d(array) for name, array in kept.items() if array is not None}
        words, counts = vocabulary.words, vocabulary.counts
        return Embeddings(words, vectors, counts, info, losses, subwords, weights)

    @staticmethod
    def check_model(model: Embeddings) -> None:
        """Refuse a model whose further matrices do not fit its vectors, or are not finite."""
        shapes = {
            "shift": (1, model.dim),
            "scale": (1, len(model)),
            "hidden_bias": (1, model.dim),
            "output_bias": (1, len(model)),
        }
        arrays = {"vectors": model.vectors, **model.weights}
        for name, array in arrays.items():
            if array.shape != shapes.get(name, model.vectors.shape):
                raise W2VError(
                    f"{name}.npy has the shape {array.shape}, which does not fit its words."
                )
        for name, array in (
            arrays | ({"n-grams": model.subwords.vectors} if model.subwords else {})
        ).items():
            if array.size and not np.isfinite([array.min(), array.max()]).all():
                raise W2VError(f"some of its {name} values are not finite.")
        if "scale" in arrays and not (arrays["scale"] > 0).all():
            raise W2VError("some of its scale values are not positive.")
        other = {"output": "input", "mean": "output", "blend": "output"}.get(_vectors_choice(model))
        if other and other not in model.weights:
            raise W2VError(f"it lacks {other}.npy.")
        output_share(model)

    @classmethod
    def of_model(cls, model: Embeddings) -> Self:
        """The reverse of `to_model`. Where a model has no output rows, its input rows stand in."""
        kept, choice = model.weights, _vectors_choice(model)
        vectors = model.vectors / kept["scale"].T if "scale" in kept else model.vectors
        vectors = vectors - kept["shift"] if "shift" in kept else vectors
        inputs, outputs = vectors, kept.get("output", vectors)
        if choice == "output":
            inputs, outputs = kept["input"], vectors
        elif share := output_share(model):
            inputs = (1 + share) * vectors - share * outputs
        hidden, output = (kept[n][0] if n in kept else None for n in ("hidden_bias", "output_bias"))
        weights = cls(inputs, outputs, hidden, output)
        if model.subwords is None or model.subwords.scheme != SCHEME:
            return weights
        return replace(weights, ngram_names=model.subwords.ngrams, ngrams=model.subwords.vectors)


def _vectors_choice(model: Embeddings) -> str:
    return str(model.info.get("settings", {}).get("vectors")) if model.weights else "input"


def output_share(model: Embeddings) -> float:
    """The weight of the output rows beside the input rows in a model's vectors."""
    choice = _vectors_choice(model)
    share = (
        model.info.get("blend", {}).get("output") if choice == "blend" else int(choice == "mean")
    )
    if not isinstance(share, int | float) or not 0 <= share < math.inf:
        raise W2VError("its blend has no valid share of output rows.")
    return share


def fill_uniform(matrix: Matrix, bound: float, random: np.random.Generator) -> None:
    """Fill with numbers in ±bound, a slice at a time, so that no second copy is needed."""
    step = max(1, (1 << 18) // matrix.shape[1])
    for start in range(0, len(matrix), step):
        part = matrix[start : start + step]
        part[:] = (2 * random.random(part.shape, np.float32) - 1) * np.float32(bound)


def check_memory(rows: int, dim: int, words: int, other_bytes: int = 0) -> None:
    needed, free = 4 * rows * padded(dim) + other_bytes, free_memory()
    if needed > free:
        raise W2VError(
            f"{words:,} words at --dim {dim:,} need {needed / 10**9:,.1f} GB of memory, and "
            f"{free / 10**9:,.1f} GB are free. Lower --dim or --max-vocab."
        )
