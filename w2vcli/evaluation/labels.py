"""`evaluate --label`: how well a linear classifier predicts a table's labels from its texts.

Each model's text vectors are scored beside two baselines that depend on no model: TF-IDF of word
and letter n-grams, and always answering with the commonest label. All get the same five folds.
"""

import warnings
from collections.abc import Callable, Mapping
from contextlib import closing
from functools import partial
from typing import Any

import numpy as np
from scipy.sparse import hstack
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.svm import LinearSVC

from w2vcli.errors import UsageError, W2VError
from w2vcli.evaluation.scores import Evaluation, share_right, with_intervals
from w2vcli.model.embeddings import Embeddings
from w2vcli.model.neighbors import Pooling, Rows
from w2vcli.progress import Note, Progress, Report, ignore
from w2vcli.text.aligned import Inputs, cut_records, record_feed
from w2vcli.text.reading import Feed
from w2vcli.text.settings import TextSettings
from w2vcli.text.tokenizer import Tokenizer, make_recipe

FOLDS = 5
MOST_LABELS = 200
SVM_COST = 0.3
"""Rows of length 1, dense or TF-IDF, overfit at scikit-learn's default of 1."""
TF_IDF, MAJORITY = "TF-IDF", "majority class"

# The features of the training rows and of the test rows, which must not inform the former.
_Features = Callable[[Rows, Rows], tuple[Any, Any]]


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
    feed = record_feed(inputs, text, Tokenizer(make_recipe(text)), workers, report)
    sources = feed.sources
    file = sources[0].name + (f" and {len(sources) - 1:,} more" if sources[1:] else "")
    texts, labels, lines, total = _read(feed, label)
    classes = _classes(labels, len(set(texts)), label, file)
    if total > len(texts):
        report(Note(f"{file}: {total - len(texts):,} records have no {label}, and are left out."))
    folds = _folds(lines, classes)

    predictions = []
    for name, model in named.items():
        vectors = model.embed_with(
            model.tokenizer(text), texts, pooling, TextSettings(drop=text.drop), workers
        )
        features = partial(_split, vectors)
        predictions.append((name, _cross_validate(name, features, classes, folds, report)))
    features = partial(_tf_idf, _ngram_counts(texts, lines))
    predictions.append((TF_IDF, _cross_validate(TF_IDF, features, classes, folds, report)))
    predictions.append((MAJORITY, np.full(len(classes), np.bincount(classes).argmax())))

    results, statistics = [], []
    for name, predicted in predictions:
        statistics.append(partial(share_right, predicted == classes))
        score = statistics[-1](np.arange(len(classes)))
        results.append(Evaluation(file, "labels", score, len(classes), total, model=name))
    return with_intervals(results, statistics)


def _read(feed: Feed, label: str) -> tuple[list[str], list[str], list[bytes], int]:
    """The texts, labels and tokens of the labelled records, and the number of all records."""
    texts, labels, lines, total = [], [], [], 0
    with closing(cut_records(feed, label)) as groups:
        for group in groups:
            total += len(group.records)
            for record, value, line in zip(group.records, group.labels, group.lines, strict=True):
                if value:
                    texts.append(record)
                    labels.append(value)
                    lines.append(line)
    return texts, labels, lines, total


def _classes(labels: list[str], distinct_texts: int, label: str, file: str) -> Rows:
    numbers = {name: number for number, name in enumerate(sorted(set(labels)))}
    if not 2 <= len(numbers) <= min(MOST_LABELS, max(2, len(labels) // 2)):
        raise W2VError(
            f"{file} has {len(numbers):,} different values of {label} in {len(labels):,} records. "
            f"--label needs 2 to {MOST_LABELS} classes, which repeat."
        )
    if distinct_texts < FOLDS:
        raise W2VError(f"{file} has fewer than {FOLDS} different labelled texts, too few to score.")
    return np.array([numbers[name] for name in labels])


def _folds(lines: list[bytes], classes: Rows) -> Rows:
    """Deal each class evenly to the folds. Copies of a text share a fold, or they would leak."""
    firsts: dict[bytes, int] = {}
    originals: Rows = np.array([firsts.setdefault(line, row) for row, line in enumerate(lines)])
    shuffled = np.random.default_rng(0).permutation(list(firsts.values()))
    dealt = shuffled[np.argsort(classes[shuffled], kind="stable")]
    folds: Rows = np.empty(len(lines), np.intp)
    folds[dealt] = np.arange(len(dealt)) % FOLDS
    return folds[originals]


def _cross_validate(
    name: str, features: _Features, classes: Rows, folds: Rows, report: Report
) -> Rows:
    """Each record's class, as predicted by a classifier that was trained on the other folds."""
    predicted = np.empty_like(classes)
    for fold in np.unique(folds).tolist():
        report(Progress(f"Classifying with {name}", fold, FOLDS, "folds"))
        train, test = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
        if len(np.unique(classes[train])) < 2:
            predicted[test] = classes[train].max(initial=0)
            continue
        known, unseen = features(train, test)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            classifier = LinearSVC(C=SVM_COST, random_state=0).fit(known, classes[train])
        predicted[test] = classifier.predict(unseen)
    return predicted


def _split(vectors: np.ndarray, train: Rows, test: Rows) -> tuple[Any, Any]:
    return vectors[train], vectors[test]


def _ngram_counts(texts: list[str], lines: list[bytes]) -> list[Any]:
    """Two tables: of one or two words in a row, and of one to four letters."""
    words = CountVectorizer(tokenizer=_tokens, token_pattern=None, ngram_range=(1, 2))
    letters = CountVectorizer(analyzer="char_wb", ngram_range=(1, 4))
    return [words.fit_transform(lines), letters.fit_transform(texts)]


def _tokens(line: str) -> list[str]:
    return line.split() or [""]  # scikit-learn refuses a table that has no token at all.


def _tf_idf(tables: list[Any], train: Rows, test: Rows) -> tuple[Any, Any]:
    known, unseen = [], []
    for counts in tables:
        seen = np.flatnonzero(counts[train].getnnz(axis=0))
        weighting = TfidfTransformer(sublinear_tf=True)
        known.append(weighting.fit_transform(counts[train][:, seen]))
        unseen.append(weighting.transform(counts[test][:, seen]))
    return hstack(known, "csr"), hstack(unseen, "csr")
