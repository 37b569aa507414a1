"""Scoring a model on similarity and analogies. Words follow gensim's rules, so figures compare.

Only the most frequent words take part, case is ignored, and the most frequent of a word's case
variants stands for it. Sentences are cut and pooled as `embed` does it. What the model cannot
answer is left out, and shows in the coverage.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from pathlib import Path

import numpy as np

from w2vcli.arrays import Doubles, Floats, Rows, lengths, unit
from w2vcli.errors import UsageError
from w2vcli.evaluation.sets import EvaluationSet, Kind, Pair, Question, read_evaluation_set
from w2vcli.intervals import Interval, Statistic, intervals
from w2vcli.model.embeddings import Embeddings
from w2vcli.model.formats.loading import as_model
from w2vcli.model.neighbors import Pooling
from w2vcli.model.stand_ins import Entry
from w2vcli.options import PathLike, checked_count
from w2vcli.progress import Report, ignore
from w2vcli.tokenizing.settings import TextSettings

DEFAULT_TOP = 300_000
# A tile of scores this size stays in the cache between its product and its maximum.
TILE_WORDS = 2048
TILE_QUESTIONS = 256


@dataclass(frozen=True)
class Section:
    """The share of right answers in one section of an analogy file."""

    name: str
    score: float | None
    covered: int
    total: int


@dataclass(frozen=True)
class Evaluation:
    """Spearman's correlation or the share of right answers, over `covered` of `total` items.

    The score is None where too little is covered. `composed` of the items needed subwords.
    Where models are compared, each result has the `model`'s name, the 95% `interval` of its score,
    and that of its `difference` from the first model's score.
    """

    file: str
    kind: Kind
    score: float | None
    covered: int
    total: int
    composed: int = 0
    sections: tuple[Section, ...] = ()
    model: str = ""
    interval: Interval | None = None
    difference: Interval | None = None


def evaluate(
    model: Embeddings | PathLike,
    path: PathLike,
    top: int | None = None,
    score_column: str | int | None = None,
    report: Report = ignore,
    *,
    pair_columns: Sequence[str | int] | None = None,
    pooling: Pooling = "weighted",
) -> Evaluation:
    """Score a model on a similarity or analogy file.

    Args:
        model: The vectors to score.
        path: Lines of two words or sentences and a score, or of an analogy's four words.
        top: Only so many of the most frequent words take part; by default 300,000, or for
            sentences all.
        score_column: The column of human scores: its name, or its position from 1.
        report: Is called with notes about how the file was read.
        pair_columns: The names or positions of the two columns of words or sentences.
        pooling: How a sentence's vector is made: "weighted" or "mean".
    """
    model = as_model(model)
    items = read_evaluation_set(Path(path), score_column, report, pair_columns)
    return Scorer(model, top, pooling=pooling).score(items)


def evaluate_beside(
    models: Mapping[str, Embeddings | PathLike],
    path: PathLike,
    top: int | None = None,
    score_column: str | int | None = None,
    report: Report = ignore,
    *,
    pair_columns: Sequence[str | int] | None = None,
    pooling: Pooling = "weighted",
) -> list[Evaluation]:
    """Score several models over the items that all of them cover, with intervals.

    Args:
        models: The models by name. Differences are taken from the first.
        path: Lines of two words or sentences and a score, or of an analogy's four words.
        top: Only so many of each model's most frequent words take part.
        score_column: The column of human scores: its name, or its position from 1.
        report: Is called with notes about how the file was read.
        pair_columns: The names or positions of the two columns of words or sentences.
        pooling: How a sentence's vector is made: "weighted" or "mean".
    """
    if not models:
        raise UsageError("Give one model or more.")
    items = read_evaluation_set(Path(path), score_column, report, pair_columns)
    scorers = {
        name: Scorer(as_model(model), top, pooling=pooling) for name, model in models.items()
    }
    return score_beside(scorers, items)


@dataclass(frozen=True)
class ItemScores:
    """What one model made of each item: a pair's cosine, or 1 or 0 for an analogy, or else NaN."""

    items: EvaluationSet
    values: Doubles
    composed: np.ndarray

    def statistic(self, rows: Rows) -> Statistic:
        """The score over any sample of the items in `rows`."""
        values = self.values[rows]
        if self.items.kind == "analogy":
            return partial(share_right, values)
        judged = np.array([pair.score for pair in self.items.pairs])[rows]
        return lambda sample: spearman(values[sample], judged[sample])

    def evaluation(self, rows: Rows) -> Evaluation:
        """The result over the items in `rows`, all of which are covered."""
        members: dict[str, list[int]] = {}
        for row, question in enumerate(self.items.questions):
            members.setdefault(question.section, []).append(row)
        is_scored = np.zeros(len(self.values), bool)
        is_scored[rows] = True
        sections = []
        for name, own in members.items():
            scored = np.array(own)[is_scored[own]]
            sections.append(Section(name, share_right(self.values, scored), len(scored), len(own)))
        return Evaluation(
            self.items.file,
            self.items.kind,
            self.statistic(rows)(np.arange(len(rows))),
            len(rows),
            len(self.values),
            int(self.composed[rows].sum()),
            tuple(section for section in sections if section.name),
        )


def score_beside(scorers: Mapping[str, "Scorer"], items: EvaluationSet) -> list[Evaluation]:
    scores = {name: scorer.score_each(items) for name, scorer in scorers.items()}
    shared = np.flatnonzero(~np.isnan(sum(each.values for each in scores.values())))
    results = [replace(each.evaluation(shared), model=name) for name, each in scores.items()]
    return with_intervals(results, [each.statistic(shared) for each in scores.values()])


def with_intervals(results: list[Evaluation], statistics: Sequence[Statistic]) -> list[Evaluation]:
    ranges = intervals(statistics, results[0].covered)
    return [
        replace(result, interval=interval, difference=difference)
        for result, (interval, difference) in zip(results, ranges, strict=True)
    ]


def restricted(model: Embeddings, top: int | None, compose: bool) -> Embeddings:
    """The model with only its `top` words, and with its subwords only if it may `compose`."""
    counts = None if model.counts is None else model.counts[:top]
    subwords = model.subwords if compose else None
    return Embeddings(model.words[:top], model.vectors[:top], counts, model.info, (), subwords)


class Scorer:
    """Scores one model. With `compose`, subwords stand in for words outside the `top`.

    `pooling`, `text` and `workers` are for sentences, and mean what they do in `Embeddings.embed`.
    """

    def __init__(
        self,
        model: Embeddings,
        top: int | None = None,
        compose: bool = True,
        pooling: Pooling = "weighted",
        text: TextSettings | None = None,
        workers: int | None = None,
    ) -> None:
        checked_count("--top", top)
        model.check_finite()
        self._model = model
        self._compose = compose
        self._embed = partial(
            restricted(model, top, compose).embed, pooling=pooling, text=text, workers=workers
        )
        self._top = min(top or DEFAULT_TOP, len(model))
        self._variants: dict[str, list[int]] = {}
        for row, word in enumerate(model.words[: self._top]):
            self._variants.setdefault(word.upper(), []).append(row)

    def score(self, items: EvaluationSet) -> Evaluation:
        scores = self.score_each(items)
        return scores.evaluation(np.flatnonzero(~np.isnan(scores.values)))

    def score_each(self, items: EvaluationSet) -> ItemScores:
        each: Sequence[Pair | Question] = items.pairs or items.questions
        values, composed = np.full(len(each), np.nan), np.zeros(len(each), bool)
        if items.kind == "sentences":
            return ItemScores(items, self._sentence_cosines(items.pairs), composed)
        find, found = cache(self._find), {}
        for row, item in enumerate(each):
            entries = list(filter(None, map(find, item.words)))
            # Every word needs a vector, and the answer to an analogy needs a row too.
            if len(entries) == len(item.words) and not (entries[3:] and entries[3].composed):
                found[row] = entries
                composed[row] = any(entry.composed for entry in entries)
        rows, covered = list(found), list(found.values())
        if items.kind == "analogy":
            for start in range(0, len(rows), TILE_QUESTIONS):
                tile = slice(start, start + TILE_QUESTIONS)
                values[rows[tile]] = self._are_answered(covered[tile])
        else:
            values[rows] = [unit(a.vector) @ unit(b.vector) for a, b in covered]
        # Rounding lets the pairs of a word with itself tie.
        return ItemScores(items, values.round(12), composed)

    def _sentence_cosines(self, pairs: Sequence[Pair]) -> Doubles:
        vectors = unit(self._embed(sentence for pair in pairs for sentence in pair.words))
        first, second = vectors[::2], vectors[1::2]
        is_covered = lengths(first) * lengths(second) > 0
        return np.where(is_covered, (first * second).sum(axis=1).round(12), np.nan)

    def _are_answered(self, questions: list[list[Entry]]) -> list[bool]:
        """For each a, b, c, d: whether d is the word nearest to b - a + c, apart from those three.

        Finding only the winner takes half the time of `neighbors.nearest`.
        """
        triples = [question[:3] for question in questions]
        vectors = unit(np.array([[entry.vector for entry in triple] for triple in triples]))
        targets = (vectors[:, 1] - vectors[:, 0] + vectors[:, 2]).astype(np.float32)
        own = [(n, row) for n, t in enumerate(triples) for e in t for row in self._rows_of(e)]
        askers, own_rows = np.array(own, dtype=np.intp).reshape(-1, 2).T
        best = np.full(len(triples), -np.inf, np.float32)
        picks = np.full(len(triples), -1, np.intp)
        for number, tile in enumerate(self._unit_tiles):
            scores = targets @ tile.T
            inside = own_rows // TILE_WORDS == number
            scores[askers[inside], own_rows[inside] % TILE_WORDS] = -np.inf
            winners = scores.argmax(axis=1)
            winning = np.take_along_axis(scores, winners[:, None], axis=1).ravel()
            picks = np.where(winning > best, winners + number * TILE_WORDS, picks)
            best = np.maximum(best, winning)
        return [row in self._rows_of(d) for (*_, d), row in zip(questions, picks, strict=True)]

    @cached_property
    def _unit_tiles(self) -> list[Floats]:
        vectors = self._model.vectors[: self._top]
        starts = range(0, self._top, TILE_WORDS)
        return [unit(vectors[start : start + TILE_WORDS]).astype(np.float32) for start in starts]

    def _rows_of(self, entry: Entry) -> list[int]:
        return self._variants.get(entry.word.upper(), [])

    def _find(self, word: str) -> Entry | None:
        model = self._model
        # A term of several words is spelt as `w2v phrases` would join it.
        word = word if word.upper() in self._variants else "_".join(word.split())
        rows = self._variants.get(word.upper()) or model.spellings.variants(word)
        if rows and rows[0] < self._top:
            return Entry(model.words[rows[0]], model.vectors[rows[0]], rows[0])
        return model.compose(word) if self._compose else None


def spearman(first: Doubles, second: Doubles) -> float | None:
    """Rank correlation, with ties at their mean rank. None if either side does not vary."""
    ranks = []
    for values in (first, second):
        _, group, sizes = np.unique(values, return_inverse=True, return_counts=True)
        if len(sizes) < 2:
            return None
        ranks.append((np.cumsum(sizes) - (sizes - 1) / 2)[group])
    return float(np.asarray(np.corrcoef(ranks))[0, 1])


def share_right(is_right: np.ndarray, sample: Rows) -> float | None:
    return float(is_right[sample].mean()) if len(sample) else None
