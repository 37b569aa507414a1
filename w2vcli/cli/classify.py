"""`w2v classify`: learn to label texts, and show how well that goes."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from w2vcli.cli.display import flattened, print_json, print_table, print_tsv, reporting, say
from w2vcli.cli.options import Inputs, JsonOption, with_options
from w2vcli.cli.queries import ModelArgument, open_model
from w2vcli.tokenizing.settings import TextSettings


@with_options(text=TextSettings)
def classify(
    model: ModelArgument,
    inputs: Inputs,
    *,
    label: Annotated[str, typer.Option(metavar="COLUMN", help="The column to predict.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="The file to write, NAME.clf.")
    ],
    test: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Score on this table, not on held-out rows.")
    ] = None,
    as_json: JsonOption = False,
    text: TextSettings,
) -> None:
    """Learn from a labelled table how to label texts, and report how well that goes.

    Example: w2v classify news.w2v train.csv --label intent -o intents.clf
    """
    from w2vcli.classifying.classifier import Classifier
    from w2vcli.classifying.classifier_file import check_output
    from w2vcli.evaluation.labels import assess, read_examples
    from w2vcli.inputs.sources import input_files
    from w2vcli.model.folder import model_files
    from w2vcli.tokenizing.records import record_feed

    classifier = Classifier(embeddings := open_model(model), text)
    with reporting() as report:
        tokenizer = embeddings.tokenizer(text)
        feeds = [record_feed(each, text, tokenizer, 1, report) for each in (inputs, test) if each]
        sources = [source for feed in feeds for source in feed.sources]
        check_output(output, [*model_files(model), *input_files(sources, text)])
        texts, labels, _ = read_examples(feeds[0], label)
        tested = read_examples(feeds[1], label, set(labels))[:2] if test else None
        training = classifier.learn(texts, labels, report)
        steps = [16, 8, 4, 2] if sys.stdout.isatty() and not as_json else []
        figures, curve = assess(classifier, training, tested, steps)
    if tested and (copies := len(set(texts) & set(tested[0]))):
        say(f"{copies:,} texts of {test} are training texts too, which flatters the scores.")
    classifier.save(output)
    say(f"Wrote {output}: {len(set(labels)):,} labels, learnt from {len(texts):,} rows.")
    if as_json:
        print_json(figures)
    elif sys.stdout.isatty():
        _show(figures, curve)
    else:
        print_tsv((name, _number(value)) for name, value in flattened(figures))


def _number(value: float) -> str:
    return str(value) if isinstance(value, int) else f"{value:.4f}"


def _show(figures: dict[str, Any], curve: dict[int, float]) -> None:
    def table(title: str, headers: list[str], rows: list[list[Any]]) -> None:
        print_table(title, headers, ([*map(_number, row[:-1]), row[-1]] for row in rows))

    labels = [[*each.values(), name] for name, each in figures["labels"].items()]
    table("Each label", ["precision", "recall", "F1", "rows", "label"], labels)
    if confusions := [[rows, pair] for pair, rows in figures["confusions"].items()]:
        table("The commonest confusions", ["rows", "true → predicted"], confusions)
    bars = [[rows, accuracy, "█" * round(50 * accuracy)] for rows, accuracy in curve.items()]
    table("Would more labelling pay?", ["labelled", "accuracy", ""], bars)
    ways = {"n-grams and vectors": figures, "n-grams alone": figures["ngrams"]}
    ways["the commonest label"] = figures["majority"]
    scores = [[each["accuracy"], each["macro_f1"], way] for way, each in ways.items()]
    table(f"On {figures['rows']:,} rows", ["accuracy", "macro-F1", "by"], scores)
