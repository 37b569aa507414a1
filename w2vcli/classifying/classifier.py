"""Raw texts to labels: a linear SVM, with settings that are chosen on held-out rows."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.sparse import csr_matrix
from scipy.special import log_softmax, softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from w2vcli.arrays import Floats, Rows
from w2vcli.classifying.classifier_file import read_classifier, write_classifier
from w2vcli.classifying.features import all_features, count_ngrams, fit_idf
from w2vcli.errors import UsageError, W2VError
from w2vcli.machine import usable_cores
from w2vcli.model.embeddings import Embeddings
from w2vcli.model.formats.loading import as_model
from w2vcli.options import PathLike
from w2vcli.progress import Progress, Report, ignore
from w2vcli.tokenizing.feed import check_reads_no_files
from w2vcli.tokenizing.records import check_aligned
from w2vcli.tokenizing.settings import TextSettings
from w2vcli.tokenizing.tokenize import Texts, as_texts

FOLDS, MOST_LABELS = 5, 200
_NO_OPTIONS = TextSettings()
_ROWS_TO_HOLD_OUT = 1000
_VECTOR_WEIGHTS, _COSTS = (0.5, 0.2), (0.8, 0.35)
Splits = list[tuple[Rows, csr_matrix]]
"""Pairs of the rows to learn from and the features to score."""


def deal_folds(labels: list[str], lines: list[bytes]) -> tuple[Rows, Rows]:
    """Each row's class and fold. Classes are dealt evenly, but copies of a text share a fold."""
    names, classes = np.unique(labels, return_inverse=True)
    firsts: dict[bytes, int] = {}
    originals = [firsts.setdefault(line, row) for row, line in enumerate(lines)]
    shuffled = np.random.default_rng(0).permutation(list(firsts.values()))
    if (np.bincount(classes[shuffled]) > 1).sum() < 2 or len(names) > MOST_LABELS:
        raise W2VError(
            f"Found {len(names):,} different labels for {len(firsts):,} different texts. "
            f"It takes 2 to {MOST_LABELS} labels, at least two of them with several texts."
        )
    folds = np.empty_like(classes)
    folds[shuffled[np.argsort(classes[shuffled], kind="stable")]] = np.arange(len(firsts)) % FOLDS
    return classes, folds[originals]


class TrainingSet(NamedTuple):
    """The columns of `features` are so many `ngrams`, then the vectors, and a 1 for the bias."""

    features: csr_matrix
    ngrams: int
    classes: Rows
    folds: Rows

    def fit(self, rows: Rows, vector_weight: float, cost: float) -> Floats:
        """A column of weights for each class."""
        from w2vcli.kernels.svm import fit_svm  # Predicting does without numba.

        features, scales = self.features[rows], np.ones(self.features.shape[1], np.float32)
        scales[self.ngrams : -1] = vector_weight
        features.data *= scales[features.indices]
        # Few rows give a new text only weak scores, which a rough optimum would put out of order.
        tolerance = 0.003 * min(len(rows), 10_000) ** 0.5
        weights = fit_svm(features, self.classes[rows], self.classes.max() + 1, cost, tolerance)
        return weights * scales[:, None]

    def scores(self, trials: Iterable[tuple[Splits, float, float]]) -> Iterator[Floats]:
        """The held-out scores for each trial: its splits, vector weight and cost."""

        def score(trial: tuple[Splits, float, float]) -> Floats:
            return np.vstack([held @ self.fit(rows, *trial[1:]) for rows, held in trial[0]])

        with ThreadPoolExecutor(usable_cores()) as pool:
            yield from pool.map(score, trials)

    def thinned(self, rows: Rows, step: int) -> Rows:
        """Every `step`-th of the rows of each class. A fit depends on their order, which stays."""
        by_class = [rows[self.classes[rows] == n][::step] for n in np.unique(self.classes)]
        return np.sort(np.hstack(by_class))

    def hold_out(self, folds: Rows) -> tuple[Splits, Rows]:
        """As many of the lowest folds as give enough rows, and the classes of those rows."""
        held = [folds == fold for fold in np.unique(np.sort(folds)[:_ROWS_TO_HOLD_OUT])]
        splits = [(np.flatnonzero(~is_held), self.features[is_held]) for is_held in held]
        return splits, np.concatenate([self.classes[is_held] for is_held in held])

    def tune(self, report: Report) -> tuple[float, float, float]:
        """The vector weight and cost with the fewest errors, and their best softmax temperature."""
        splits, truth = self.hold_out(self.folds)
        # Some imagined rows with random labels keep a few lucky ones from passing for certainty.
        imagined = 5 + len(set(self.classes)) / 2
        doubt, results = imagined / (imagined + len(self.classes)), {}
        grid = list(product(_VECTOR_WEIGHTS, _COSTS))
        scores = self.scores((splits, *settings) for settings in grid)
        for done, settings in enumerate(grid):
            report(Progress("Choosing settings", done, len(grid), "settings"))
            held_out = next(scores)
            errors = (held_out.argmax(axis=1) != truth).sum()
            for temperature in np.geomspace(20, 0.02, 60).tolist():
                logs = log_softmax(held_out / temperature, axis=1)
                loss = -(1 - doubt) * logs[range(len(truth)), truth].mean() - doubt * logs.mean()
                results[*settings, temperature] = errors, loss
        return min(results, key=results.__getitem__)


@dataclass(eq=False, repr=False)
class Classifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Labels raw texts by their n-grams, and by the vectors of a model or of the one at a path.

    After `fit`, `model_` is a copy of that model which also holds all that was learnt.
    """

    embeddings: Embeddings | PathLike
    text: TextSettings | None = None

    def fit(self, X: Texts, y: Any) -> Self:
        check_aligned(self.text or _NO_OPTIONS)
        check_reads_no_files(self.text or _NO_OPTIONS)
        texts, labels = list(as_texts(X)), np.asarray(y, object)
        if labels.shape != (len(texts),) or not all(as_texts(labels)):
            raise UsageError("Give one label for each text, and leave out the texts that lack one.")
        self.learn(texts, labels.tolist(), ignore)
        return self

    def learn(self, texts: list[str], labels: list[Any], report: Report) -> TrainingSet:
        """`fit` for a caller who goes on to score other settings on the same features."""
        given, text = self.embeddings, self.text or _NO_OPTIONS
        model = _with_recipe(as_model(given), text)
        counts, lines = count_ngrams(texts, tokenizer := model.tokenizer(), text)
        classes, folds = deal_folds(labels, lines)
        model.weights["idf"] = idf = fit_idf(counts)
        training = TrainingSet(all_features(model, counts, lines), idf.shape[1], classes, folds)
        weight, cost, temperature = training.tune(report)
        model.weights["svm"] = training.fit(np.arange(len(texts)), weight, cost) / temperature
        self.model_, self.tokenizer_, self.classes_ = model, tokenizer, np.unique(labels)
        model.info["settings"] = {"labels": self.classes_.tolist(), "chosen": [weight, cost]}
        return training

    def features(self, X: Texts) -> csr_matrix:
        check_is_fitted(self)
        counts, lines = count_ngrams(X, self.tokenizer_, self.text or _NO_OPTIONS)
        return all_features(self.model_, counts, lines)

    def predict_proba(self, X: Texts) -> Any:
        return softmax(self.features(X) @ self.model_.weights["svm"], axis=1)

    def predict(self, X: Texts) -> Any:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def save(self, path: PathLike) -> None:
        check_is_fitted(self)
        write_classifier(self.model_, Path(path))

    @classmethod
    def load(cls, path: PathLike) -> Self:
        loaded = cls(model := read_classifier(Path(path)))
        loaded.model_, loaded.tokenizer_ = model, model.tokenizer()
        loaded.classes_ = np.array(model.info["settings"]["labels"])
        return loaded

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if "model_" in state:
            self.tokenizer_ = self.model_.tokenizer()

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags


def _with_recipe(model: Embeddings, text: TextSettings) -> Embeddings:
    """A copy of the model that also cuts by `text`, and lacks the stop words named there."""
    recipe = model.tokenizer(text).recipe
    rows = [row for row, word in enumerate(model.words) if word not in recipe.stopwords]
    parts = [model.words[row] for row in rows], model.vectors[rows]
    counts = None if model.counts is None else model.counts[rows]
    return Embeddings(*parts, counts, {"text": recipe.to_json()}, subwords=model.subwords)
