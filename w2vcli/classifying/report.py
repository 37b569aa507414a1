"""How well a classifier does beside two baselines, and the verdict on that in a sentence."""

from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from sklearn.metrics import f1_score, precision_recall_fscore_support

from w2vcli.arrays import Rows, top_k
from w2vcli.classifying.classifier import Classifier, Lesson
from w2vcli.classifying.examples import Example
from w2vcli.classifying.features import CutTexts, NgramWeights, features
from w2vcli.classifying.learning import TrainingSet
from w2vcli.intervals import paired_interval, share_interval

_CURVE_STEPS = (16, 8, 4, 2)
_SMALL_MODEL_TOKENS = 100_000


class Mistake(NamedTuple):
    example: Example
    predicted: str
    probability: float


def baseline(texts: CutTexts, classes: Rows) -> tuple[TrainingSet, NgramWeights]:
    """The same SVM on TF-IDF alone. It is never stored, so it keeps every n-gram."""
    ngrams = NgramWeights.of_all(texts)
    return TrainingSet(features(texts, ngrams, None), len(ngrams.hashes), classes), ngrams


class Assessment:
    """Scores a classifier on `test` examples, or else on the held-out rows of its `examples`."""

    def __init__(
        self,
        classifier: Classifier,
        lesson: Lesson,
        examples: list[Example],
        test: list[Example] | None,
    ) -> None:
        self._classifier, self._lesson = classifier, lesson
        self._names, classes = classifier.classes_, lesson.training.classes
        plain, ngrams = baseline(lesson.texts, classes)
        self._test_texts, self._is_seen = None, np.zeros(0, np.bool_)
        if test:
            self._examples = test
            self._test_texts = texts = classifier.cut(example.text for example in test)
            self._probabilities = classifier.probabilities(texts)
            by_ngrams = features(texts, ngrams, None) @ plain.fit(np.arange(len(classes)))
            self._copies, seen = texts.copies(), set(lesson.texts.letters)
            self._is_seen = np.array([letters in seen for letters in texts.letters])
        else:
            self._examples = [examples[row] for row in lesson.tuning.rows]
            self._probabilities = classifier.parts_.calibration.probabilities(lesson.tuning.scores)
            by_ngrams = plain.held_out_scores(lesson.folds)
            self._copies = lesson.texts.copies()[lesson.tuning.rows]
        self._truth = np.array([example.label for example in self._examples], object)
        self._predicted = self._names[self._probabilities.argmax(axis=1)].astype(object)
        self._by_ngrams = self._names[by_ngrams.argmax(axis=1)].astype(object)

    def figures(self) -> dict[str, Any]:
        truth, predicted = self._truth, self._predicted
        is_right = predicted == truth
        gains = is_right.astype(int) - (self._by_ngrams == truth)
        gain_low, gain_high = paired_interval(gains, self._copies)
        low, high = share_interval(is_right, self._copies, self._test_texts is None)
        commonest = self._names[np.bincount(self._lesson.training.classes).argmax()]
        occurring = sorted({*truth, *predicted})
        columns = np.transpose(precision_recall_fscore_support(truth, predicted, zero_division=0))
        confusions = Counter(f"{a} → {b}" for a, b in zip(truth, predicted, strict=True) if a != b)
        figures = {
            **self._scores(predicted),
            "rows": len(truth),
            "interval": {"low": low, "high": high},
            "gain": {"accuracy": float(gains.mean()), "low": gain_low, "high": gain_high},
            "chosen": self._classifier.parts_.chosen,
            "ngrams": self._scores(self._by_ngrams),
            "majority": self._scores(np.full(len(truth), str(commonest), object)),
            "labels": {
                name: {"precision": precision, "recall": recall, "f1": f1, "rows": int(rows)}
                for name, (precision, recall, f1, rows) in zip(
                    occurring, columns.tolist(), strict=True
                )
            },
            "confusions": dict(confusions.most_common(10)),
        }
        if self._is_seen.any():
            unseen = is_right[~self._is_seen]
            accuracy = float(unseen.mean()) if len(unseen) else None
            figures["unseen"] = {"rows": len(unseen), "accuracy": accuracy}
        return figures

    def _scores(self, predicted: np.ndarray) -> dict[str, float]:
        macro_f1 = float(f1_score(self._truth, predicted, average="macro"))
        return {"accuracy": float((predicted == self._truth).mean()), "macro_f1": macro_f1}

    def mistakes(self) -> list[Mistake]:
        """The wrongly labelled rows, surest first."""
        sureness, wrong = (
            self._probabilities.max(axis=1),
            np.flatnonzero(self._predicted != self._truth),
        )
        rows = wrong[top_k(sureness[wrong], len(wrong))]
        return [Mistake(self._examples[n], self._predicted[n], float(sureness[n])) for n in rows]

    def learning_curve(self) -> dict[int, float]:
        """The accuracy that each of several numbers of labelled rows gives."""
        _, training, folds, tuning = self._lesson
        parts, rows = self._classifier.parts_, np.arange(len(training.classes))
        if self._test_texts:
            tested = features(self._test_texts, parts.ngrams, parts.model)
        else:
            rows = np.delete(rows, folds[0])
        curve = {}
        for step in _CURVE_STEPS:
            thinned = training.thinned(rows, step)
            if self._test_texts:
                scores = tested @ training.fit(thinned, tuning.vector_weight)
            else:
                scores = training.held_out_scores(folds, tuning.vector_weight, step)
            curve[len(thinned)] = float((self._names[scores.argmax(axis=1)] == self._truth).mean())
        return curve | {len(rows): float((self._predicted == self._truth).mean())}


def verdict(figures: Mapping[str, Any], is_test: bool, model_tokens: int | None) -> str:
    """`model_tokens` is the size of the text that the vectors were just learnt from, if any."""
    interval, gain = figures["interval"], figures["gain"]
    rows = f"{figures['rows']:,} {'test' if is_test else 'held-out'} rows"
    accuracy = (
        f"It labels {figures['accuracy']:.0%} of {rows} correctly "
        f"(95% interval: {interval['low']:.0%} to {interval['high']:.0%})"
    )
    ngrams = f"n-grams alone, which get {figures['ngrams']['accuracy']:.0%}"
    if interval["low"] <= figures["majority"]["accuracy"]:
        majority = f"{figures['majority']['accuracy']:.0%}"
        outcome = (
            f"which is not clearly better than always giving the commonest label ({majority})."
        )
        advice = "Label more rows, and check that the texts show their labels."
    elif gain["low"] > 0:
        return f"{accuracy}, and the vectors clearly beat {ngrams}."
    else:
        outcome = f"but the vectors do not clearly beat {ngrams}."
        advice = "Labelling more rows is what would help."
    if model_tokens is not None and model_tokens < _SMALL_MODEL_TOKENS:
        advice = (
            f"The vectors come from only {model_tokens:,} tokens, so add more text of the same "
            "kind with --unlabelled, or label more rows."
        )
    return f"{accuracy}, {outcome} {advice}"
