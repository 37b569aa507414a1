"""What a model consists of, however it is stored."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from w2vcli.model.neighbors import Doubles, Floats
from w2vcli.model.subwords import Subwords


@dataclass(eq=False, repr=False)
class ModelParts:
    """What a model folder or a vector file holds. `Embeddings` adds the queries."""

    words: list[str]
    vectors: Floats
    counts: NDArray[np.integer[Any]] | None = None
    info: dict[str, Any] = field(default_factory=dict)
    losses: list[float] = field(default_factory=list)
    subwords: Subwords | None = None
    weights: dict[str, Floats] = field(default_factory=dict)

    def estimated_counts(self) -> Doubles:
        """How often each word was seen.

        A vector file has no counts, nor has a model of version 2 for the words that it took from
        one. They are estimated by Zipf's law, as if the last word had the usual minimum of 5.
        """
        words = len(self.words)
        counts = np.zeros(words) if self.counts is None else self.counts.astype(np.float64)
        return counts if counts.all() else counts + 5 * words / np.arange(1, words + 1)

    def size_on_disk(self) -> int:
        """A little more than the bytes of its folder."""
        arrays = [
            self.vectors,
            *self.weights.values(),
            *([self.subwords.vectors] if self.subwords else []),
        ]
        return sum(array.nbytes + 40 * len(array) for array in arrays) + 100_000
