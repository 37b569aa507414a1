"""The `classify` stage: from labelled files to a classifier, with a report on it."""

import itertools
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from w2vcli.classifying.classifier import Classifier
from w2vcli.classifying.classifier_file import check_output
from w2vcli.classifying.examples import read_examples
from w2vcli.classifying.learning import number_labels
from w2vcli.classifying.report import Assessment, verdict
from w2vcli.classifying.word_vectors import train_on
from w2vcli.errors import UsageError
from w2vcli.files.tables import check_table_output, write_table
from w2vcli.inputs.dropping import dropper
from w2vcli.inputs.sources import input_files
from w2vcli.model.embeddings import Embeddings
from w2vcli.model.folder import model_files
from w2vcli.model.formats.loading import as_model
from w2vcli.options import PathLike
from w2vcli.progress import Note, Report, ignore
from w2vcli.tokenizing.feed import Feed
from w2vcli.tokenizing.recipe import Recipe
from w2vcli.tokenizing.records import Inputs, record_feed
from w2vcli.tokenizing.settings import TextSettings
from w2vcli.tokenizing.tokenizer import Tokenizer


@dataclass(frozen=True)
class Classification:
    """A classifier, and how well it does."""

    classifier: Classifier
    verdict: str
    """The accuracy with its interval, and whether the vectors clearly beat n-grams alone."""
    figures: dict[str, Any]
    """What `w2v classify --json` prints."""
    labelled_rows: int
    learning_curve: Callable[[], dict[int, float]]
    """Finds the accuracy that each of several smaller numbers of labelled rows gives."""


def classify(
    inputs: Inputs,
    label: str = "label",
    output: PathLike | None = None,
    text: TextSettings | None = None,
    *,
    model: Embeddings | PathLike | None = None,
    unlabelled: Inputs = (),
    test: Inputs = (),
    mistakes: PathLike | None = None,
    report: Report = ignore,
) -> Classification:
    """Learn from labelled files how to label texts, and score that.

    Args:
        inputs: A table, fastText's lines, or a folder with a folder for each label; or a list.
        label: The column to predict.
        output: The file to write, NAME.clf. Without it, nothing is saved.
        text: How files are read and cut into words.
        model: Word vectors. Without them, they are learnt from `inputs` and `unlabelled`.
        unlabelled: More text of the same kind, which is what makes learnt vectors useful.
        test: Labelled files to score on, in the place of held-out rows.
        mistakes: A .csv or .xlsx file for the wrongly labelled rows, surest first.
        report: Is called with notes and progress.
    """
    text = text or TextSettings()
    if model is not None and unlabelled:
        raise UsageError(
            "--unlabelled is for learning vectors, but a model was named. Leave out one of them."
        )
    tokenizer = Tokenizer(Recipe())  # These feeds are only read.
    labelled = record_feed(inputs, text, tokenizer, 1, report)
    tested = record_feed(test, text, tokenizer, 1, report) if test else None
    others = (
        record_feed(unlabelled, text, tokenizer, 1, report, beside=labelled.sources)
        if unlabelled
        else None
    )
    sources = [source for feed in (labelled, tested, others) if feed for source in feed.sources]
    protected = input_files(sources, text)
    if isinstance(model, str | os.PathLike):
        protected += model_files(Path(model))
    if output:
        check_output(Path(output), protected)
    if mistakes:
        check_table_output(Path(mistakes), "mistakes", protected, "--mistakes")

    examples, spare_texts = read_examples(labelled, label)
    texts, labels = [each.text for each in examples], [each.label for each in examples]
    number_labels(labels, np.arange(len(texts)))  # Refuse a wrong column before any long work.
    test_examples = read_examples(tested, label, set(labels)).labelled if tested else None
    tokens = None
    if model is None:
        vectors = train_on(itertools.chain(texts, spare_texts, _texts_of(others)), text, report)
        tokens = int(vectors.estimated_counts().sum()) if vectors else 0
    else:
        vectors = as_model(model, report)
    classifier = Classifier(vectors, text.for_strings())
    lesson = classifier.learn(texts, labels, vectors, report)
    assessment = Assessment(classifier, lesson, examples, test_examples)
    figures = assessment.figures()
    if unseen := figures.get("unseen"):
        rest = (
            f" On the others, the accuracy is {unseen['accuracy']:.1%}." if unseen["rows"] else ""
        )
        seen = f"{figures['rows'] - unseen['rows']:,} of the {figures['rows']:,} test rows"
        report(Note(f"{seen} are training texts too, which flatters the scores.{rest}"))
    if output:
        classifier.save(output)
    if mistakes:
        header = ["file", "record", "text", label, "predicted", "probability"]
        drop = dropper(text.drop)
        rows = (
            [file, record, drop(said), true, predicted, round(probability, 4)]
            for (file, record, said, true), predicted, probability in assessment.mistakes()
        )
        write_table(Path(mistakes), "mistakes", header, rows)
    summary = verdict(figures, is_test=bool(test), model_tokens=tokens)
    return Classification(
        classifier, summary, {"verdict": summary, **figures}, len(texts), assessment.learning_curve
    )


def _texts_of(feed: Feed | None) -> Iterator[str]:
    for source, report in feed.each_source() if feed else ():
        assert feed
        yield from (record.text for record in feed.records_of(source, report))
