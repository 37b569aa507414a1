"""Fitting the SVM, choosing its one setting on held-out rows, and calibrating its probabilities."""

import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.sparse import csr_matrix
from scipy.special import softmax

from w2vcli.arrays import Floats, Rows
from w2vcli.errors import W2VError
from w2vcli.intervals import wilson_interval
from w2vcli.machine import usable_cores
from w2vcli.progress import Progress, Report

MOST_LABELS, LONGEST_LABEL = 200, 200
VECTOR_WEIGHTS = (0.5, 0.2)
"""How much the vectors may count beside the n-grams. Of equally good ones, the first is taken."""
_ROWS_TO_HOLD_OUT, _FEW_ROWS = 2000, 300


def number_labels(labels: Sequence[Any], copies: Rows) -> tuple[list[Any], Rows]:
    """The sorted labels, and each row's place among them. Refuses what cannot be learnt."""
    names = sorted(set(labels))
    if len(longest := max(map(str, names), key=len)) > LONGEST_LABEL:
        raise W2VError(
            f"The label '{longest[:40]}…' has {len(longest):,} characters, and the limit is "
            f"{LONGEST_LABEL}. A text may have slipped into the column of labels."
        )
    places = {name: place for place, name in enumerate(names)}
    classes, distinct = np.array([places[label] for label in labels]), np.unique(copies)
    if (np.bincount(classes[distinct]) > 1).sum() < 2 or len(names) > MOST_LABELS:
        raise W2VError(
            f"Found {len(names):,} different labels for {len(distinct):,} different texts. "
            f"It takes 2 to {MOST_LABELS} labels, at least two of them with several texts."
        )
    return names, classes


def held_out_folds(classes: Rows, copies: Rows, all_rows: bool = False) -> list[Rows]:
    """The rows of each fold. Classes are dealt evenly, but copies of a text share a fold.

    Of a large table, only as many folds are held out as give a precise score, but at least two.
    """
    distinct = np.random.default_rng(0).permutation(np.unique(copies))
    # With few rows, each one that is held out is missed in training, so the folds are smaller.
    count = min(len(distinct), 10 if len(distinct) < _FEW_ROWS else 5)
    folds = np.empty_like(classes)
    folds[distinct[np.argsort(classes[distinct], kind="stable")]] = np.arange(len(distinct)) % count
    wanted = count if all_rows else max(2, math.ceil(count * _ROWS_TO_HOLD_OUT / len(classes)))
    return [np.flatnonzero(folds[copies] == fold) for fold in range(min(wanted, count))]


class TrainingSet(NamedTuple):
    """The columns of `features` are so many `ngrams`, then any vectors, and a 1 for the bias."""

    features: csr_matrix
    ngrams: int
    classes: Rows

    def fit(self, rows: Rows, vector_weight: float = 0) -> Floats:
        """A column of weights for each class."""
        from w2vcli.kernels.svm import fit_svm  # Predicting does without numba.

        features, classes = self.features[rows], self.classes[rows]
        scales = np.ones(features.shape[1], np.float32)
        scales[self.ngrams : -1] = vector_weight
        features.data *= scales[features.indices]
        # A label with fewer rows than the median one counts for more, or it would be crowded out.
        sizes = np.bincount(classes)
        costs = np.sqrt(np.maximum(1, np.median(sizes) / sizes[classes]))
        costs = (costs * cost_for(len(rows)) / costs.mean()).astype(np.float32)
        # With few rows a new text gets only weak scores, which a rough optimum would misorder.
        tolerance = 0.003 * min(len(rows), 10_000) ** 0.5
        return (
            fit_svm(features, classes, self.classes.max() + 1, costs, tolerance) * scales[:, None]
        )

    def held_out_scores(
        self, folds: Sequence[Rows], vector_weight: float = 0, step: int = 1
    ) -> Floats:
        """The scores of each fold's rows, by an SVM that saw every `step`-th of the other rows."""

        def score(held: Rows) -> Floats:
            others = np.delete(np.arange(len(self.classes)), held)
            return np.asarray(
                self.features[held] @ self.fit(self.thinned(others, step), vector_weight)
            )

        with ThreadPoolExecutor(usable_cores()) as pool:
            return np.vstack(list(pool.map(score, folds)))

    def thinned(self, rows: Rows, step: int) -> Rows:
        """Every `step`-th of the rows of each class, in their order."""
        by_class = [rows[self.classes[rows] == n][::step] for n in np.unique(self.classes)]
        return np.sort(np.hstack(by_class))


def cost_for(rows: int) -> float:
    """The SVM's C. Large tables do best with a lower one."""
    return float(min(1.0, (2000 / rows) ** 0.5))


class Tuning(NamedTuple):
    """The best weight of the vectors, and the scores of the held-out `rows`."""

    vector_weight: float
    rows: Rows
    scores: Floats
    """Each fold's are by the weight that is best on the other folds, so no row chose its own."""


def tune(training: TrainingSet, folds: Sequence[Rows], report: Report) -> Tuning:
    rows, trials = np.concatenate(folds), []
    has_vectors = training.features.shape[1] > training.ngrams + 1
    weights = VECTOR_WEIGHTS if has_vectors else (0.0,)
    for done, weight in enumerate(weights):
        report(Progress("Trying settings", done, len(weights), "settings"))
        trials.append(training.held_out_scores(folds, weight))
    is_right = np.array([scores.argmax(axis=1) == training.classes[rows] for scores in trials])
    right_in_all, edges = is_right.sum(axis=1), np.cumsum([0, *map(len, folds)])
    scores = [
        trials[(right_in_all - is_right[:, start:end].sum(axis=1)).argmax()][start:end]
        for start, end in pairwise(edges)
    ]
    return Tuning(weights[right_in_all.argmax()], rows, np.vstack(scores))


class Calibration(NamedTuple):
    """A softmax at a `temperature`, mixed with a share of `doubt` that all labels get evenly."""

    temperature: float = 1.0
    doubt: float = 0.0

    @classmethod
    def of(cls, scores: Floats, truth: Rows) -> Self:
        """No answer may be surer than the surest held-out answers have been shown to be."""
        ranked = np.sort(scores, axis=1)
        surest_first = np.argsort(ranked[:, -2] - ranked[:, -1], kind="stable")
        right = (scores.argmax(axis=1) == truth)[surest_first].cumsum()
        ceiling = wilson_interval(right, np.arange(1, len(right) + 1))[0].max()
        even = 1 / scores.shape[1]
        doubt = min(0.9, float((1 - ceiling) / (1 - even)))

        def log_loss(calibration: Self) -> float:
            return float(
                -np.log(calibration.probabilities(scores)[range(len(truth)), truth]).mean()
            )

        return min((cls(t, doubt) for t in np.geomspace(20, 0.05, 50).tolist()), key=log_loss)

    def probabilities(self, scores: Floats) -> Floats:
        chances = softmax(scores / self.temperature, axis=1)
        return np.asarray((1 - self.doubt) * chances + self.doubt / scores.shape[1])
