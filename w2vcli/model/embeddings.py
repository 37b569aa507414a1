"""A trained or imported model: look words up, and ask for their neighbours."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from w2vcli.errors import UsageError, W2VError
from w2vcli.model.folder import ModelParts, save_model
from w2vcli.model.lookup import (
    QueryError,
    Spellings,
    UnknownWords,
    normalized,
    parse,
)
from w2vcli.model.search import Doubles, Floats, Metric, lengths, nearest, unit
from w2vcli.model.subwords import Subwords


class Neighbor(NamedTuple):
    """A word and its cosine similarity to the query, or its Euclidean distance from it."""

    word: str
    score: float


@dataclass(frozen=True, eq=False)
class Entry:
    """A word as the model spells it, with its vector. An unseen word has no row."""

    word: str
    vector: Floats
    row: int | None

    @property
    def composed(self) -> bool:
        """Whether the vector was put together from subwords."""
        return self.row is None


@dataclass(frozen=True)
class Answer:
    """The neighbours of one query, or the reason why it has none."""

    query: str
    neighbors: list[Neighbor]
    composed: tuple[str, ...] = ()
    error: QueryError | None = None


class Embeddings(ModelParts):
    """Words, most frequent first, and one row of `vectors` for each.

    `model[word]` is a vector, which a model with subwords composes for an unseen word.
    `word in model`, `len(model)` and iteration concern the vocabulary alone.
    `info` holds the settings and corpus figures, `losses` the mean loss of each epoch, and
    `weights` the matrices that further training needs.
    """

    def __init__(
        self,
        words: list[str],
        vectors: Floats,
        counts: NDArray[np.integer[Any]] | None = None,
        info: dict[str, Any] | None = None,
        losses: Sequence[float] = (),
        subwords: Subwords | None = None,
        weights: Mapping[str, Floats] | None = None,
    ) -> None:
        vectors, losses = np.asanyarray(vectors, dtype=np.float32), list(map(float, losses))
        super().__init__(words, vectors, counts, info or {}, losses, subwords, dict(weights or {}))
        if self.vectors.ndim != 2 or len(self.vectors) != len(words) or not self.vectors.size:
            raise W2VError(f"{len(words)} words do not fit vectors of shape {self.vectors.shape}.")
        if counts is not None and len(counts) != len(words):
            raise W2VError(f"{len(words)} words do not fit {len(counts)} counts.")
        self.spellings = Spellings(words)
        self._unknown_words = UnknownWords(words, self.spellings, self.info)

    @property
    def dim(self) -> int:
        return int(self.vectors.shape[1])

    def __len__(self) -> int:
        return len(self.words)

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and self.spellings.row(word) is not None

    def __getitem__(self, word: str) -> Floats:
        return self.lookup(word).vector

    def __repr__(self) -> str:
        subwords = ", with subwords" if self.subwords else ""
        return f"<Embeddings: {len(self):,} words, {self.dim} dimensions{subwords}>"

    def lookup(self, word: str) -> Entry:
        """Find a word by its exact spelling, then its normalised one, then by its subwords."""
        rows = self.spellings.variants(word)
        if len(rows) == 1:
            return Entry(self.words[rows[0]], np.array(self.vectors[rows[0]]), rows[0])
        if not rows and (entry := self.compose(word)):
            return entry
        raise self._unknown_words.error(word)

    def compose(self, word: str) -> Entry | None:
        """Build a word's vector from subwords alone, if the model has any n-gram of it."""
        if self.subwords is None or not word:
            return None
        spelling = normalized(word, keep_case=self._is_cased)
        vector = self.subwords.compose(spelling)
        return None if vector is None else Entry(spelling, vector, None)

    @cached_property
    def _is_cased(self) -> bool:
        return any(word != word.lower() for word in self.words)

    def similarity(self, first: str, second: str) -> float:
        """The cosine of two words' vectors."""
        return float(np.clip(unit(self[first]) @ unit(self[second]), -1, 1))

    def neighbors(self, query: str, k: int = 10, metric: Metric = "cosine") -> list[Neighbor]:
        """The words nearest to a word, or to a sum such as "king - man + woman".

        The query's own words are left out.
        """
        (answer,) = self.answers([query], k, metric)
        if answer.error:
            raise answer.error
        return answer.neighbors

    def answers(
        self, queries: Iterable[str], k: int = 10, metric: Metric = "cosine"
    ) -> list[Answer]:
        """`neighbors` for many queries at once. One that fails does not stop the others."""
        if k < 1 or metric not in get_args(Metric):
            raise UsageError("k must be at least 1, and the metric cosine or euclidean.")
        answers: list[Answer] = []
        targets: list[Doubles] = []
        pending: list[tuple[Answer, set[int | None]]] = []
        for query in [queries] if isinstance(queries, str) else queries:
            try:
                target, entries = self._target(query, metric)
            except QueryError as error:
                answers.append(Answer(query, [], error=error))
                continue
            answers.append(Answer(query, [], tuple(e.word for e in entries if e.composed)))
            targets.append(target)
            pending.append((answers[-1], {entry.row for entry in entries}))
        if pending:
            spare = max(len(own) for _, own in pending)
            found = nearest(self.vectors, self.norms, np.array(targets), k + spare, metric)
            for (answer, own), rows, scores in zip(pending, *found, strict=True):
                ranked = zip(rows.tolist(), scores.tolist(), strict=True)
                others = [Neighbor(self.words[row], s) for row, s in ranked if row not in own]
                answer.neighbors.extend(others[:k])
        return answers

    def _target(self, query: str, metric: Metric) -> tuple[Doubles, list[Entry]]:
        terms = parse(query, lambda word: bool(self.spellings.variants(word)))
        entries = [self.lookup(word) for _, word in terms]
        signs = np.array([sign for sign, _ in terms], dtype=np.float64)
        vectors = np.array([entry.vector for entry in entries])
        if metric == "euclidean":
            return signs @ vectors, entries
        # Each word counts alike, whatever its length, as in word2vec and gensim.
        target = signs @ unit(vectors)
        if lengths(target) < 1e-9:
            raise QueryError(f'"{query}" is a zero vector, which has no cosine with any word.')
        return target, entries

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

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a model folder. An earlier model there stays whole until the new one is."""
        save_model(self, Path(path))
