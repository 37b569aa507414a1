"""What a model consists of, however it is stored."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypedDict

import numpy as np
from numpy.typing import NDArray

from w2vcli.arrays import Doubles, Floats, lengths
from w2vcli.errors import W2VError
from w2vcli.model.subwords import FITTED_SCHEME, MOST_UNITS, Subwords, add_by_owner
from w2vcli.model.token_index import TokenIndex
from w2vcli.tokenizing.chinese import Direction, converted, direction_into
from w2vcli.tokenizing.recipe import Recipe

_TILE_WORDS = 2048


class ModelInfo(TypedDict, total=False):
    """How a model was made. That of a vector file has only its `format`."""

    w2v: str
    """The version that trained it."""
    settings: dict[str, Any]
    blend: dict[str, float]
    base: dict[str, Any]
    """What became of vectors that it was adapted from. Such a model keeps no network."""
    text: dict[str, Any]
    """The stored recipe."""
    corpus: dict[str, Any]
    format: str


@dataclass(eq=False, repr=False)
class ModelParts:
    """What a model folder or a vector file holds. `Embeddings` adds the queries."""

    words: list[str]
    vectors: Floats
    counts: NDArray[np.integer[Any]] | None = None
    info: ModelInfo = field(default_factory=lambda: ModelInfo())
    losses: Sequence[float] = ()
    subwords: Subwords | None = None
    weights: dict[str, Floats] = field(default_factory=dict)

    @property
    def has_network(self) -> bool:
        """Whether training can go on from where it ended."""
        return "settings" in self.info and "base" not in self.info

    def estimated_counts(self) -> Doubles:
        """How often each word was seen.

        Words from a vector file have no counts. Theirs are estimated by Zipf's law, as if the last
        word had the usual minimum of 5.
        """
        words = len(self.words)
        counts = np.zeros(words) if self.counts is None else self.counts.astype(np.float64)
        return counts if counts.all() else counts + 5 * words / np.arange(1, words + 1)

    @property
    def sets_numbers_apart(self) -> bool:
        """In raw text, numbers are prices and years. In a user's own tokens, they may be ids."""
        is_raw = self.info.get("corpus", {}).get("input") == "text"
        return is_raw or self.info.get("text", {}).get("origin") == "recorded"

    @cached_property
    def norms(self) -> Doubles:
        """The length of each word's vector."""
        self.check_finite()
        return lengths(self.vectors)

    def check_finite(self) -> None:
        """Refuse a damaged matrix. Loading does not, as that would read all of a mapped file."""
        if not np.isfinite([self.vectors.min(), self.vectors.max()]).all():
            word = self.words[int(np.isfinite(lengths(self.vectors)).argmin())]
            raise W2VError(f'The model is damaged: the vector of "{word}" is not finite.')

    @cached_property
    def index(self) -> dict[str, int]:
        """The row of each word, by its exact spelling."""
        return dict(zip(self.words, range(len(self.words)), strict=True))

    @cached_property
    def token_index(self) -> TokenIndex:
        return TokenIndex(self.words)

    def compose_all(self, words: Sequence[str]) -> tuple[NDArray[np.bool_], Floats]:
        """Whether each of these unseen words has subwords, and the vector they give, or zeros."""
        vectors = np.zeros((len(words), self.vectors.shape[1]), np.float32)
        is_found = np.zeros(len(words), bool)
        if self.subwords is None:
            return is_found, vectors
        if self.recipe.merges_variants and self._into_own_script:
            words = converted(words, self._into_own_script)
        for start in range(0, len(words), _TILE_WORDS):
            tile = slice(start, start + _TILE_WORDS)
            is_found[tile], vectors[tile] = self.subwords.compose(words[tile])
            if self.subwords.scheme == FITTED_SCHEME:
                heads = [word[:MOST_UNITS] for word in words[tile]]
                owners, rows, shares = self.token_index.words_inside(heads)
                # A short known word may occur inside by chance, so it weighs little. Only one that
                # covers most of the unseen word is enough to compose a vector by itself.
                add_by_owner(vectors[tile], owners, self.vectors, rows, shares**2)
                is_found[start + owners[shares > 0.5]] = True
        vectors[~is_found] = 0
        return is_found, vectors

    @cached_property
    def _into_own_script(self) -> Direction | None:
        """The n-grams of a model of Chinese are in the script of its words."""
        return direction_into(self.words)

    @cached_property
    def recipe(self) -> Recipe:
        """How text is cut for this model."""
        stored = self.info.get("text")
        recipe = Recipe(origin="assumed") if stored is None else Recipe.from_json(stored)
        if recipe.origin != "recorded" and _has_capitals(self.words):
            return replace(recipe, keep_case=True)
        return recipe


def _has_capitals(words: list[str]) -> bool:
    """Whether capitals are usual in a vocabulary. A few markers such as <UNK> do not count."""
    words = [word for word in words[:10_000] if word.lower() != word.upper()]
    return sum(word != word.lower() and not word.isupper() for word in words) > len(words) / 50
