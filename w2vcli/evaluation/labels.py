"""How well the labels of a table are predicted from its texts, for `evaluate` and `classify`.

Both score beside two baselines that use no vectors: TF-IDF of word and letter n-grams, and always
answering with the commonest label.
"""

import warnings
from collections import Counter
from collections.abc import Collection, Mapping
from functools import partial
from typing import Any

import numpy as np
from sklearn.metrics import accuracy_score, f1_score, precision_recall_fscore_support
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.svm import LinearSVC

from w2vcli.classifying.classifier import Classifier, TrainingSet, deal_folds
from w2vcli.classifying.features import count_ngrams, fit_idf, tf_idf
from w2vcli.errors import UsageError, W2VError
from w2vcli.evaluation.scores import Evaluation, share_right, with_intervals
from w2vcli.model.embeddings import Embeddings
from w2vcli.model.neighbors import Pooling
from w2vcli.progress import Note, Progress, Report, ignore
from w2vcli.tokenizing.cleaning.normalize import normalize_word
from w2vcli.tokenizing.feed import Feed
from w2vcli.tokenizing.recipe import Recipe
from w2vcli.tokenizing.records import Inputs, record_feed
from w2vcli.tokenizing.settings import TextSettings
from w2vcli.tokenizing.tokenizer import Tokenizer

_SVM_COST, _TF_IDF_LENGTH = 0.3, 1.5
"""Vectors overfit at scikit-learn's cost of 1. At 0.3, TF-IDF rows of length 1 would underfit."""


def read_examples(
    feed: Feed, field: str, known: Collection[str] = ()
) -> tuple[list[str], list[str], int]:
    """The texts and labels of the records that have a label, and the number of all records.

    Labels that differ only by case or blanks take the `known` spelling, or else the commonest.
    """
    records: list[tuple[str, str]] = []
    for source, overall in feed.each_source():
        records += (
            (text, cells[0].strip()) for text, cells in feed.records_of(source, overall, [field])
        )
    if not (labels := [" ".join(label.split()) for _, label in records if label]):
        raise W2VError(f"No record of {feed.sources[0].name} has a value of '{field}'.")
    if missing := len(records) - len(labels):
        feed.report(Note(f"{missing:,} records have no {field}, and are left out."))
    spellings: dict[str, str] = {}
    for label in [*known, *dict(Counter(labels).most_common())]:
        if (usual := spellings.setdefault(normalize_word(label), label)) != label:
            feed.report(Note(f"The label '{label}' counts as '{usual}'."))
        elif known and label not in known:
            feed.report(Note(f"No training row has the label '{label}', so it is never predicted."))
    labels = [spellings[normalize_word(label)] for label in labels]
    return [record for record, label in records if label], labels, len(records)


def evaluate_labels(
    models: Embeddings | Mapping[str, Embeddings],
    inputs: Inputs,
    label: str,
    text: TextSettings | None = None,
    *,
    pooling: Pooling = "weighted",
    workers: int | None = None,
    report: Report = ignore,
) -> list[Evaluation]:
    """The cross-validated accuracy of each model, then of TF-IDF, then of the majority class.

    Args:
        models: A model, or several by name.
        inputs: A table or JSON file with texts and labels, or a list of such files.
        label: The column or key that holds the labels. Records that have none are left out.
        text: How files are read. They are cut as each model's corpus was, and by these options.
        pooling: "weighted", or "mean" for the plain average of the words' vectors.
        workers: The processes that cut text; by default one for each core.
        report: Is called with notes and progress.
    """
    named = {"model": models} if isinstance(models, Embeddings) else models
    if not named or not label:
        raise UsageError("Give a model, and the name of the column that holds the labels.")
    text = text or TextSettings()
    feed = record_feed(inputs, text, Tokenizer(Recipe().with_options(text)), report=report)
    sources, dropping = feed.sources, TextSettings(drop=text.drop)
    file = sources[0].name + (f" and {len(sources) - 1:,} more" if sources[1:] else "")
    texts, labels, total = read_examples(feed, label)
    counts, lines = count_ngrams(texts, feed.tokenizer, text)
    classes, folds = deal_folds(labels, lines)
    tables = [
        (name, model.embed_with(model.tokenizer(text), texts, pooling, dropping, workers))
        for name, model in named.items()
    ]
    tables.append(("TF-IDF", _TF_IDF_LENGTH * tf_idf(counts, fit_idf(counts))))
    svm, marks = LinearSVC(C=_SVM_COST, random_state=0), []
    for done, (name, features) in enumerate(tables):
        report(Progress("Classifying", done, len(tables), "models"))
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            predicted = cross_val_predict(svm, features, classes, cv=PredefinedSplit(folds))
        marks.append((name, predicted == classes))
    marks.append(("majority class", classes == np.bincount(classes).argmax()))
    results = [
        Evaluation(file, "labels", float(is_right.mean()), len(classes), total, model=name)
        for name, is_right in marks
    ]
    return with_intervals(results, [partial(share_right, is_right) for _, is_right in marks])


def assess(
    classifier: Classifier, training: TrainingSet, test: tuple[Any, Any] | None, steps: list[int]
) -> tuple[dict[str, Any], dict[int, float]]:
    """The figures on the `test` texts and labels, or else on held-out rows, and a learning curve.

    The curve maps a number of rows to an accuracy: for every n-th row, by `steps`, and for all.
    """
    names, (weight, cost) = classifier.classes_, classifier.model_.info["settings"]["chosen"]
    if test:
        splits, truth = [(np.arange(len(training.classes)), classifier.features(test[0]))], test[1]
    else:  # The settings were chosen on the lowest folds, so these are the highest.
        splits, classes = training.hold_out(-training.folds)
        truth = names[classes].tolist()

    def figures(predicted: list[str]) -> dict[str, float]:
        macro_f1 = f1_score(truth, predicted, average="macro")
        return {"accuracy": accuracy_score(truth, predicted), "macro_f1": macro_f1}

    thinned = [[(training.thinned(rows, n), held) for rows, held in splits] for n in [*steps, 1]]
    scores = training.scores([(splits, 0, cost), *((each, weight, cost) for each in thinned)])
    by_ngrams, *answers = (names[each.argmax(axis=1)].tolist() for each in scores)
    curve = {
        len(each[0][0]): accuracy_score(truth, answer)
        for each, answer in zip(thinned, answers, strict=True)
    }
    predicted = answers[-1]
    occurring = sorted({*truth, *predicted})
    columns = np.transpose(precision_recall_fscore_support(truth, predicted, zero_division=0))
    mistakes = Counter(f"{a} → {b}" for a, b in zip(truth, predicted, strict=True) if a != b)
    return {
        **figures(predicted),
        "rows": len(truth),
        "chosen": {"vector_weight": weight, "cost": cost},
        "ngrams": figures(by_ngrams),
        "majority": figures([names[np.bincount(training.classes).argmax()]] * len(truth)),
        "labels": {
            name: {"precision": precision, "recall": recall, "f1": f1, "rows": int(rows)}
            for name, (precision, recall, f1, rows) in zip(occurring, columns.tolist(), strict=True)
        },
        "confusions": dict(mistakes.most_common(10)),
    }, curve
