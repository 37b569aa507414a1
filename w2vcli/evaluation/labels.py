"""`evaluate --label`: how well each model serves the classifier of `classify` on a user's table."""

from collections.abc import Mapping
from functools import partial

import numpy as np

from w2vcli.classifying.classifier import Classifier
from w2vcli.classifying.examples import read_examples
from w2vcli.classifying.features import CutTexts
from w2vcli.classifying.learning import held_out_folds, number_labels
from w2vcli.classifying.report import baseline
from w2vcli.errors import UsageError
from w2vcli.evaluation.scores import Evaluation, share_right, with_intervals
from w2vcli.model.embeddings import Embeddings
from w2vcli.model.formats.loading import as_model
from w2vcli.options import PathLike
from w2vcli.progress import Report, ignore
from w2vcli.tokenizing.recipe import Recipe
from w2vcli.tokenizing.records import Inputs, record_feed
from w2vcli.tokenizing.settings import TextSettings
from w2vcli.tokenizing.tokenizer import Tokenizer


def evaluate_labels(
    models: Embeddings | PathLike | Mapping[str, Embeddings | PathLike],
    inputs: Inputs,
    label: str,
    text: TextSettings | None = None,
    *,
    report: Report = ignore,
) -> list[Evaluation]:
    """The cross-validated accuracy with each model, with TF-IDF alone, and of the majority class.

    Args:
        models: A model, or several by name.
        inputs: A table or JSON file with texts and labels, or a list of such files.
        label: The column or key that holds the labels. Records that have none are left out.
        text: How files are read. They are cut as each model's corpus was, and by these options.
        report: Is called with notes and progress.
    """
    named = models if isinstance(models, Mapping) else {"model": models}
    if not named or not label:
        raise UsageError("Give a model, and the name of the column that holds the labels.")
    text = text or TextSettings()
    feed = record_feed(inputs, text, Tokenizer(Recipe().with_options(text)), report=report)
    sources = feed.sources
    file = sources[0].name + (f" and {len(sources) - 1:,} more" if sources[1:] else "")
    examples, unlabelled = read_examples(feed, label)
    texts, labels = [each.text for each in examples], [each.label for each in examples]
    # The baseline and the folds depend on no model, so every model is compared with the same.
    cut = CutTexts.of(texts, feed.tokenizer, text.drop)
    _, classes = number_labels(labels, copies := cut.copies())
    folds = held_out_folds(classes, copies, all_rows=True)
    truth, marks = classes[np.concatenate(folds)], []
    for name, model in named.items():
        classifier = Classifier(text=text.for_strings())
        lesson = classifier.learn(texts, labels, as_model(model), report, folds)
        marks.append((name, lesson.tuning.scores.argmax(axis=1) == truth))
    by_ngrams = baseline(cut, classes)[0].held_out_scores(folds)
    marks.append(("TF-IDF", by_ngrams.argmax(axis=1) == truth))
    marks.append(("majority class", truth == np.bincount(classes).argmax()))
    total = len(examples) + len(unlabelled)
    results = [
        Evaluation(file, "labels", float(is_right.mean()), len(classes), total, model=name)
        for name, is_right in marks
    ]
    return with_intervals(results, [partial(share_right, is_right) for _, is_right in marks])
