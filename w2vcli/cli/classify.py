"""`w2v classify`: learn to label texts, and show how well that goes."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from w2vcli.cli.display import (
    figure_cell,
    flattened,
    print_json,
    print_table,
    print_tsv,
    reporting,
    say,
)
from w2vcli.cli.options import JsonOption, with_options
from w2vcli.tokenizing.settings import TextSettings


@with_options(text=TextSettings)
def classify(
    inputs: Annotated[
        list[str],
        typer.Argument(
            metavar="INPUT...",
            help="Labelled tables, fastText's lines, or a folder with a folder for each label. "
            "A model may come first.",
            show_default=False,
        ),
    ],
    *,
    label: Annotated[str, typer.Option(metavar="COLUMN", help="The column to predict.")] = "label",
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="The file to write, NAME.clf.")
    ],
    unlabelled: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="INPUT", help="More text of the same kind, to learn vectors from. Repeats."
        ),
    ] = None,
    test: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Score on this table, not on held-out rows.")
    ] = None,
    mistakes: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="List the wrongly labelled rows in this .xlsx or .csv file."
        ),
    ] = None,
    as_json: JsonOption = False,
    text: TextSettings,
) -> None:
    """Learn from a labelled table how to label texts, and report how well that goes.

    Example: w2v classify calls.csv --label intent --unlabelled all.csv -o intents.clf
    """
    from w2vcli.classifying import classify as stage
    from w2vcli.model.formats.loading import is_model

    model = inputs.pop(0) if inputs[1:] and is_model(Path(inputs[0])) else None
    with reporting() as report:
        result = stage.classify(
            inputs,
            label,
            output,
            text,
            model=model,
            unlabelled=unlabelled or (),
            test=test or (),
            mistakes=mistakes,
            report=report,
        )
    labels = len(result.classifier.classes_)
    say(f"Wrote {output}: {labels:,} labels, learnt from {result.labelled_rows:,} rows.")
    if as_json:
        print_json(result.figures)
    elif sys.stdout.isatty():
        _show(result.figures, result.learning_curve())
    else:
        figures = {name: value for name, value in result.figures.items() if name != "chosen"}
        print_tsv((name, figure_cell(value)) for name, value in flattened(figures))


def _show(figures: dict[str, Any], curve: dict[int, float]) -> None:
    from rich.console import Console
    from rich.text import Text

    def table(title: str, headers: list[str], rows: list[list[Any]]) -> None:
        print_table(title, headers, (list(map(figure_cell, row)) for row in rows))

    Console().print(Text(figures["verdict"] + "\n", "bold"))
    ways = {"n-grams and vectors": figures, "n-grams alone": figures["ngrams"]}
    ways["the commonest label"] = figures["majority"]
    scores = [[each["accuracy"], each["macro_f1"], way] for way, each in ways.items()]
    table(f"On {figures['rows']:,} rows", ["accuracy", "macro-F1", "by"], scores)
    labels = [[*each.values(), name] for name, each in figures["labels"].items()]
    table("Each label", ["precision", "recall", "F1", "rows", "label"], labels)
    if confusions := [[rows, pair] for pair, rows in figures["confusions"].items()]:
        table("The commonest confusions", ["rows", "true → predicted"], confusions)
    bars = [[rows, accuracy, "█" * round(50 * accuracy)] for rows, accuracy in curve.items()]
    table("Would more labelling pay?", ["labelled", "accuracy", ""], bars)
