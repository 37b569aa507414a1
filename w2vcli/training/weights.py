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
        """This uses the weights up: one matrix turns into the vectors, so that none is copied.

        The model keeps just enough beside its vectors for `of_model` to undo that.
        """
        kept = {"hidden_bias": self.hidden_bias, "output_bias": self.output_bias}
        if settings.vectors == "output" and self.outputs is not None:
            vectors, kept["input"] = self.outputs, self.inputs
        else:
            vectors, kept["output"] = self.inputs, self.outputs
        if settings.vectors == "mean" and self.outputs is not None:
            vectors += self.outputs
            vectors /= 2
        shift = np.zeros(settings.dim, np.float32)
        if settings.center:
            shift = -vectors.mean(axis=0, dtype=np.float64).astype(np.float32)
        elif settings.vectors == "input+bias" and self.hidden_bias is not None:
            shift = self.hidden_bias
        vectors += shift
        kept["shift"] = shift
        subwords = None
        if self.piece_names:
            subwords = Subwords(SCHEME, self.piece_names, self.pieces)
            subwords.fit_projection(vocabulary.words, vectors)
        weights = {name: np.atleast_2d(array) for name, array in kept.items() if array is not None}
        words, counts = vocabulary.words, vocabulary.counts
        return Embeddings(words, vectors, counts, info, losses, subwords, weights)

    @classmethod
    def of_model(cls, model: Embeddings) -> Self:
        """The reverse of `to_model`. A vector file gives input rows alone."""
        model.check_finite()
        kept = model.weights
        if "shift" not in kept:
            return cls(model.vectors, None)
        vectors, choice = model.vectors - kept["shift"], model.info["settings"]["vectors"]
        inputs, outputs = vectors, kept.get("output")
        if choice == "output":
            inputs, outputs = kept["input"], vectors
        elif choice == "mean":
            inputs = 2 * vectors - kept["output"]
        hidden, output = (kept[n][0] if n in kept else None for n in ("hidden_bias", "output_bias"))
        weights = cls(inputs, outputs, hidden, output)
        if model.subwords is None:
            return weights
        return replace(weights, piece_names=model.subwords.pieces, pieces=model.subwords.vectors)
