"""Scoring a model on word similarity and analogies, by gensim's rules so that figures compare.

Only the most frequent words take part, case is ignored, and the most frequent of a word's case
variants stands for it. What the model cannot answer is left out, and shows in the coverage.
"""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from w2vcli.errors import UsageError
from w2vcli.model.embeddings import Embeddings, Entry
from w2vcli.model.evaluation_files import EvaluationSet, Kind, Pair, Question, read_evaluation_set
from w2vcli.model.search import Doubles, Floats, Rows, unit
from w2vcli.progress import Report, ignore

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
    """

    file: str
    kind: Kind
    score: float | None
    covered: int
    total: int
    composed: int = 0
    sections: tuple[Section, ...] = ()


def evaluate(
    model: Embeddings,
    path: str | os.PathLike[str],
    top: int | None = None,
    score_column: str | int | None = None,
    report: Report = ignore,
) -> Evaluation:
    """Score a model on a similarity or analogy file.

    Args:
        model: The vectors to score.
        path: Lines of two words and a score, or of an analogy's four words.
        top: Only so many of the most frequent words take part; by default 300,000.
        score_column: The column of human scores: its name, or its position from 1.
        report: Is called with notes about how the file was read.
    """
    return Scorer(model, top).score(read_evaluation_set(Path(path), score_column, report))


class Scorer:
    """Scores one model. With `compose`, subwords stand in for words outside the `top`."""

    def __init__(self, model: Embeddings, top: int | None = None, compose: bool = True) -> None:
        if top is not None and top < 1:
            raise UsageError("--top must be at least 1.")
        model.check_finite()
        self._model = model
        self._compose = compose
        self._top = min(top or DEFAULT_TOP, len(model))
        self._variants: dict[str, list[int]] = {}
        for row, word in enumerate(model.words[: self._top]):
            self._variants.setdefault(word.upper(), []).append(row)
        self._entries: dict[str, Entry | None] = {}

    def score(self, items: EvaluationSet) -> Evaluation:
        if items.kind == "similarity":
            return replace(self.score_pairs(items.pairs), file=items.file)
        return replace(self.score_questions(items.questions), file=items.file)

    def covers(self, item: Pair | Question) -> bool:
        """Whether every word has a vector. The answer to an analogy must have a row, too."""
        return self._entries_of(item) is not None

    def score_pairs(self, pairs: Sequence[Pair]) -> Evaluation:
        covered = [(pair, entries) for pair in pairs if (entries := self._entries_of(pair))]
        # Rounding lets the pairs of a word with itself tie.
        cosines = np.round([unit(a.vector) @ unit(b.vector) for _, (a, b) in covered], 12)
        score = spearman(cosines, np.array([pair.score for pair, _ in covered]))
        composed = sum(any(entry.composed for entry in entries) for _, entries in covered)
        return Evaluation("", "similarity", score, len(covered), len(pairs), composed)

    def score_questions(self, questions: Sequence[Question]) -> Evaluation:
        covered = [(item, entries) for item in questions if (entries := self._entries_of(item))]
        marks: dict[str, list[bool]] = {question.section: [] for question in questions}
        for start in range(0, len(covered), TILE_QUESTIONS):
            batch = covered[start : start + TILE_QUESTIONS]
            picks = self._pick([entries[:3] for _, entries in batch])
            for (question, entries), pick in zip(batch, picks, strict=True):
                marks[question.section].append(pick in self._rows_of(entries[3]))
        sections = tuple(
            Section(name, _share(right), len(right), sum(q.section == name for q in questions))
            for name, right in marks.items()
            if name
        )
        score = _share([mark for right in marks.values() for mark in right])
        composed = sum(any(entry.composed for entry in entries) for _, entries in covered)
        return Evaluation("", "analogy", score, len(covered), len(questions), composed, sections)

    def _pick(self, triples: list[list[Entry]]) -> Rows:
        """For each a, b, c: the row nearest to b - a + c that is none of the three, or -1."""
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
        return picks

    @cached_property
    def _unit_tiles(self) -> list[Floats]:
        vectors = self._model.vectors[: self._top]
        starts = range(0, self._top, TILE_WORDS)
        return [unit(vectors[start : start + TILE_WORDS]).astype(np.float32) for start in starts]

    def _rows_of(self, entry: Entry) -> list[int]:
        return self._variants.get(entry.word.upper(), [])

    def _entries_of(self, item: Pair | Question) -> list[Entry] | None:
        entries = []
        for word in item.words:
            if word not in self._entries:
                self._entries[word] = self._find(word)
            if (entry := self._entries[word]) is None:
                return None
            entries.append(entry)
        return None if isinstance(item, Question) and entries[3].composed else entries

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


def _share(marks: list[bool]) -> float | None:
    return sum(marks) / len(marks) if marks else None
