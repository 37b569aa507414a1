"""What a trained network hands over, whatever its loss, and how a model keeps it."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from w2vcli.corpus.integers import Vocabulary
from w2vcli.corpus.subwords import SCHEME
from w2vcli.model.embeddings import Embeddings, Subwords
from w2vcli.model.search import Floats
from w2vcli.training.options import Settings


@dataclass(frozen=True)
class Weights:
    """One input row for each word, with its pieces blended in. A tree has no `outputs`."""

    inputs: Floats
    outputs: Floats | None
    hidden_bias: Floats | None = None
    output_bias: Floats | None = None
    piece_names: list[str] = field(default_factory=list)
    pieces: Floats = field(default_factory=lambda: np.zeros((0, 0), np.float32))

    def of_words(self, rows: np.ndarray) -> Self:
        """The weights of only some words."""
        outputs, bias = (None if m is None else m[rows] for m in (self.outputs, self.output_bias))
        return replace(self, inputs=self.inputs[rows], outputs=outputs, output_bias=bias)

    def to_model(
        self, vocabulary: Vocabulary, settings: Settings, info: dict[str, Any], losses: list[float]
    ) -> Embeddings:
        vectors = self._vectors(settings)
        kept = {
            "input": self.inputs if settings.center or settings.vectors != "input" else None,
            "output": self.outputs,
            "hidden_bias": self.hidden_bias,
            "output_bias": self.output_bias,
        }
        if settings.center:
            vectors -= vectors.mean(axis=0, dtype=np.float64).astype(np.float32)
        subwords = None
        if self.piece_names:
            # A composed vector is a mean of input rows. This moves it to where the vectors are.
            offset = kept["piece_offset"] = vectors.mean(axis=0) - self.inputs.mean(axis=0)
            subwords = Subwords(SCHEME, self.piece_names, self.pieces + offset)
        weights = {name: np.atleast_2d(array) for name, array in kept.items() if array is not None}
        return Embeddings(
            vocabulary.words, vectors, vocabulary.counts, info, losses, subwords, weights
        )

    @classmethod
    def of_model(cls, model: Embeddings) -> Self:
        """The reverse of `to_model`. A vector file gives input rows alone."""
        model.check_finite()
        kept = model.weights
        hidden, output = (kept[n][0] if n in kept else None for n in ("hidden_bias", "output_bias"))
        weights = cls(kept.get("input", model.vectors), kept.get("output"), hidden, output)
        if model.subwords is None:
            return weights
        pieces = model.subwords.vectors - kept["piece_offset"]
        return replace(weights, piece_names=model.subwords.pieces, pieces=pieces)

    def _vectors(self, settings: Settings) -> Floats:
        """A fresh array."""
        if settings.vectors == "input+bias" and self.hidden_bias is not None:
            return self.inputs + self.hidden_bias
        if settings.vectors == "input" or self.outputs is None:
            return self.inputs.copy()
        if settings.vectors == "output":
            return self.outputs.copy()
        mean = self.inputs + self.outputs
        mean /= 2
        return mean
