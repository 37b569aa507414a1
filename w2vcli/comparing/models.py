"""A ranking of the words by how far they moved between two models. It is no test.

Both spaces are projected onto the directions in which they agree (canonical correlation analysis).
Rare words always seem to move far, so the distance between a word's two unit vectors is then judged
against that of the words with like counts.
"""

from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from w2vcli.arrays import Doubles, Rows, top_k, unit
from w2vcli.errors import UsageError, W2VError
from w2vcli.model.embeddings import Embeddings
from w2vcli.model.lookup import QueryError, is_number
from w2vcli.model.stand_ins import StandIn

_MIN_COUNT, _LISTED, _NEIGHBORS = 10, 20, 10
_FEWEST_SHARED, _SHARED_PER_DIMENSION, _MOST_ANCHORS = 100, 5, 20_000
_LIKE_COUNTS = 200
_LEAST_SPREAD = 0.05
"""Where all words of a count hardly move, a tiny distance must not look like a large change."""
_ROWS_AT_ONCE = 8192


@dataclass(frozen=True)
class WordChange:
    """How one word differs between two models. Imported vectors have no counts.

    `change` is how much further it moved than words of like count, in units of their spread.
    `cosine` is between its two vectors, once the spaces are aligned.
    """

    word: str
    change: float
    cosine: float
    count_a: int | None
    count_b: int | None
    neighbors_a: list[str]
    neighbors_b: list[str]
    stand_in: StandIn | None = None

    @property
    def came(self) -> list[str]:
        return [word for word in self.neighbors_b if word not in self.neighbors_a]

    @property
    def went(self) -> list[str]:
        return [word for word in self.neighbors_a if word not in self.neighbors_b]


class ModelComparison:
    """Two aligned models, and the change of each word that they share."""

    def __init__(self, a: Embeddings, b: Embeddings, min_count: int | None = None) -> None:
        if min_count and a.counts is None and b.counts is None:
            raise UsageError("--min-count needs a model that has counts.")
        self._models, self._min_count = (a, b), min_count or _MIN_COUNT
        # Published series of vectors keep a row of zeros for each word that a period lacks.
        in_b = set(compress(b.words, b.norms > 0))
        self.words = [word for word in compress(a.words, a.norms > 0) if word in in_b]
        needed = max(_FEWEST_SHARED, _SHARED_PER_DIMENSION * max(a.dim, b.dim))
        if len(self.words) < needed:
            raise W2VError(
                f"The models share {len(self.words):,} words, and aligning them needs {needed:,}. "
                "Cut both corpora in the same way; for small ones, train with a lower --dim."
            )
        self._places = {word: place for place, word in enumerate(self.words)}
        rows = [np.array([model.index[word] for word in self.words]) for model in (a, b)]
        # A distance is noisy if the word is rare in either model.
        evidence = 1 / (1 / a.estimated_counts()[rows[0]] + 1 / b.estimated_counts()[rows[1]])
        self._cosines = _aligned_cosines(a, b, rows, np.argsort(-evidence, kind="stable"), needed)
        self._changes = _beyond_like_counts(np.sqrt(2 - 2 * self._cosines.clip(-1, 1)), evidence)
        shuns_numbers = a.sets_numbers_apart or b.sets_numbers_apart
        self._is_ranked = np.array([not (shuns_numbers and is_number(w)) for w in self.words])
        for model, own in zip((a, b), rows, strict=True):
            if model.counts is not None:
                self._is_ranked &= model.counts[own] >= self._min_count

    def ranked(self, k: int | None = None) -> list[WordChange]:
        ranked = np.flatnonzero(self._is_ranked)
        places = ranked[top_k(self._changes[ranked], k or _LISTED)]
        return self._describe(places.tolist(), _NEIGHBORS)

    def of_word(self, word: str, k: int | None = None) -> WordChange | QueryError:
        entries = []
        for model, name in zip(self._models, ("first", "second"), strict=True):
            if word not in model or not (entry := model.lookup(word)).vector.any():
                return QueryError(f'"{word}" is not in the {name} model, so it cannot be compared.')
            entries.append(entry)
        first, second = entries
        if first.word != second.word:
            spellings = f"{first.word} and {second.word}"
            return QueryError(f'The models spell "{word}" differently: {spellings}.')
        (change,) = self._describe([self._places[first.word]], k or _NEIGHBORS)
        return replace(change, stand_in=first.stand_in)

    def _describe(self, places: list[int], k: int) -> list[WordChange]:
        words = [self.words[place] for place in places]
        counts, lists = [], []
        for model in self._models:
            has_counts = model.counts is not None
            answers = model.answers(words, k, min_count=self._min_count if has_counts else None)
            lists.append([[found.word for found in answer.neighbors] for answer in answers])
            counts.append(
                [None if model.counts is None else int(model.counts[model.index[w]]) for w in words]
            )
        parts = self._changes[places].tolist(), self._cosines[places].tolist(), *counts, *lists
        return [WordChange(*each) for each in zip(words, *parts, strict=True)]


def _aligned_cosines(
    a: Embeddings, b: Embeddings, rows: list[Rows], by_evidence: Rows, fewest: int
) -> Doubles:
    """The cosine of each shared word's two vectors, once the spaces are aligned."""
    anchors = by_evidence[: max(fewest, min(_MOST_ANCHORS, len(by_evidence) // 2))]
    centres = [
        unit(m.vectors[own[anchors]]).mean(axis=0) for m, own in zip((a, b), rows, strict=True)
    ]

    def centred(places: Rows | slice) -> list[Doubles]:
        sides = zip((a, b), rows, centres, strict=True)
        return [unit(unit(model.vectors[own[places]]) - centre) for model, own, centre in sides]

    first, second = centred(anchors)
    whiten_a, whiten_b = _whitening(first), _whitening(second)
    cross = (first @ whiten_a).T @ (second @ whiten_b)
    left, correlations, right = np.linalg.svd(cross, full_matrices=False)
    # A direction counts as far as the models agree on it. The others mostly hold noise.
    project_a, project_b = whiten_a @ left * correlations, whiten_b @ right.T * correlations
    cosines = []
    for start in range(0, len(by_evidence), _ROWS_AT_ONCE):
        first, second = centred(slice(start, start + _ROWS_AT_ONCE))
        cosines.append((unit(first @ project_a) * unit(second @ project_b)).sum(axis=1))
    return np.concatenate(cosines)


def _whitening(vectors: Doubles) -> Doubles:
    """The matrix that gives the vectors equal spread in every direction that has any."""
    variances, axes = np.linalg.eigh(vectors.T @ vectors)
    return np.asarray(axes / np.sqrt(variances.clip(0) + 0.01 * variances.mean() + 1e-12))


def _beyond_like_counts(distances: Doubles, evidence: Doubles) -> Doubles:
    """Each distance less the median for its count, over the spread for its count."""
    groups = np.array_split(
        np.argsort(evidence, kind="stable"), max(1, len(evidence) // _LIKE_COUNTS)
    )
    levels = [np.median(np.log(evidence[group])) for group in groups]
    # In a normal distribution, the 84th percentile lies one standard deviation above the median.
    medians, highs = np.array([np.percentile(distances[group], [50, 84]) for group in groups]).T
    usual, spread = (
        np.interp(np.log(evidence), levels, each) for each in (medians, highs - medians)
    )
    return np.asarray((distances - usual) / np.hypot(spread, _LEAST_SPREAD))
