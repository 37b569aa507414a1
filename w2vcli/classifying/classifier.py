"""Raw texts to labels, as a scikit-learn estimator."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from w2vcli import upgrading
from w2vcli.arrays import Floats, Rows, from_16_bits, to_16_bits
from w2vcli.classifying.classifier_file import ClassifierParts, read_classifier, write_classifier
from w2vcli.classifying.features import CutTexts, NgramWeights, features
from w2vcli.classifying.learning import (
    Calibration,
    TrainingSet,
    Tuning,
    cost_for,
    held_out_folds,
    number_labels,
    tune,
)
from w2vcli.classifying.word_vectors import portable, train_on
from w2vcli.errors import UsageError
from w2vcli.model.embeddings import Embeddings
from w2vcli.model.formats.loading import as_model
from w2vcli.model.matching import tokenizer_for
from w2vcli.options import PathLike
from w2vcli.progress import Report, ignore
from w2vcli.tokenizing.feed import check_reads_no_files
from w2vcli.tokenizing.recipe import Recipe
from w2vcli.tokenizing.records import check_aligned
from w2vcli.tokenizing.settings import TextSettings
from w2vcli.tokenizing.tokenize import Texts, as_texts
from w2vcli.tokenizing.tokenizer import Tokenizer


class Lesson(NamedTuple):
    """What fitting leaves behind, from which a report is made."""

    texts: CutTexts
    training: TrainingSet
    folds: list[Rows]
    tuning: Tuning


@dataclass(eq=False, repr=False)
class Classifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Labels raw texts by a linear SVM on their n-grams and their words' vectors.

    Args:
        embeddings: A model or its path. Without one, vectors are learnt from the texts of `fit`.
        text: How texts are cut, beside the model's recipe, and what is dropped from them.
    """

    embeddings: Embeddings | PathLike | None = None
    text: TextSettings | None = None

    def fit(self, X: Texts, y: Any) -> Self:
        check_aligned(self._settings)
        check_reads_no_files(self._settings)
        texts, labels = list(as_texts(X)), np.asarray(y, object)
        if labels.shape != (len(texts),) or not all(as_texts(labels)):
            raise UsageError("Give one label for each text, and leave out the texts that lack one.")
        given = self.embeddings
        model = train_on(texts, self._settings, ignore) if given is None else as_model(given)
        self.learn(texts, [x.item() if isinstance(x, np.generic) else x for x in labels], model)
        return self

    def learn(
        self,
        texts: list[str],
        labels: list[Any],
        model: Embeddings | None,
        report: Report = ignore,
        folds: list[Rows] | None = None,
    ) -> Lesson:
        """`fit` for a caller who reports on it. `folds` are the rows to hold out in turn."""
        recipe = (model.recipe if model else Recipe()).with_options(self._settings)
        recipe = replace(recipe, split_sentences=False)
        model = portable(model, recipe, texts) if model else None
        cut = CutTexts.of(texts, _tokenizer(model, recipe), self._settings.drop)
        names, classes = number_labels(labels, copies := cut.copies())
        ngrams = NgramWeights.safe_to_share(cut, model.index if model else ())
        training = TrainingSet(features(cut, ngrams, model), len(ngrams.hashes), classes)
        folds = folds or held_out_folds(classes, copies)
        tuning = tune(training, folds, report)
        weights = training.fit(np.arange(len(texts)), tuning.vector_weight)
        self._take(
            ClassifierParts(
                names,
                recipe,
                model,
                ngrams,
                from_16_bits(to_16_bits(weights)),
                Calibration.of(tuning.scores, classes[tuning.rows]),
                {"vector_weight": tuning.vector_weight, "cost": cost_for(len(texts))},
                needs_drop=any(self._settings.drop),
            )
        )
        return Lesson(cut, training, folds, tuning)

    def cut(self, X: Texts) -> CutTexts:
        check_is_fitted(self)
        if self.parts_.needs_drop and not self._settings.drop:
            raise UsageError(
                "This classifier was learnt with --drop, whose patterns it does not store. "
                "Give the same again, or --drop '' to do without."
            )
        return CutTexts.of(X, self.tokenizer_, self._settings.drop)

    def probabilities(self, texts: CutTexts) -> Floats:
        """For a blank text, all labels are equally likely."""
        parts = self.parts_
        scores = features(texts, parts.ngrams, parts.model) @ parts.weights
        scores[texts.are_blank()] = 0
        return parts.calibration.probabilities(scores)

    def predict_proba(self, X: Texts) -> Any:
        return self.probabilities(self.cut(X))

    def predict(self, X: Texts) -> Any:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def save(self, path: PathLike) -> None:
        check_is_fitted(self)
        write_classifier(self.parts_, Path(path))

    @classmethod
    def load(cls, path: PathLike, text: TextSettings | None = None) -> Self:
        """Open a .clf file. If it was learnt with `drop`, give that again in `text`."""
        parts = read_classifier(Path(path))
        loaded = cls(parts.model, text)
        loaded._take(parts)
        return loaded

    @property
    def _settings(self) -> TextSettings:
        return self.text or TextSettings()

    def _take(self, parts: ClassifierParts) -> None:
        self.parts_, self.classes_ = parts, np.array(parts.labels)
        self.tokenizer_ = _tokenizer(parts.model, parts.recipe)

    def __setstate__(self, state: dict[str, Any]) -> None:
        old_model = state.pop("model_", None)
        super().__setstate__(state)
        if old_model:
            self._take(ClassifierParts.from_stored(*upgrading.pickled_classifier(old_model)))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags


def _tokenizer(model: Embeddings | None, recipe: Recipe) -> Tokenizer:
    return tokenizer_for(model, recipe) if model else Tokenizer(recipe)
