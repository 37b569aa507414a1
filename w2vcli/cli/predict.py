"""`w2v predict`: a label for each text."""

import sys
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from w2vcli.cli.display import print_json_list, print_table, print_tsv, reporting, say
from w2vcli.cli.options import Inputs, JsonOption, count_option, output_option, with_options
from w2vcli.errors import UsageError
from w2vcli.inputs.options import Reading
from w2vcli.tokenizing.settings import TextSettings

if TYPE_CHECKING:
    from w2vcli.classifying.predicting import Answer


@with_options(reading=Reading)
def predict(
    path: Annotated[Path, typer.Argument(metavar="CLASSIFIER", help="A file from w2v classify.")],
    inputs: Inputs,
    *,
    output: Annotated[
        Path | None, output_option("A .xlsx or .csv file, for the input's columns with the labels.")
    ] = None,
    k: Annotated[int, count_option("-k", "How many labels, the likeliest first.")] = 1,
    as_json: JsonOption = False,
    reading: Reading,
) -> None:
    """Give each record (in plain text, each line) a label and its probability, in order.

    Example: w2v predict intents.clf calls.csv -o labelled.xlsx
    """
    from w2vcli.classifying.classifier import Classifier
    from w2vcli.classifying.predicting import predictions, write_predictions

    text = TextSettings(**vars(reading))
    if output:
        if as_json:
            raise UsageError("--json prints the labels, so leave out either it or -o.")
        with reporting() as report:
            rows = write_predictions(path, inputs, output, text, k=k, report=report)
        say(f"Wrote {output}: {rows:,} rows.")
        return
    classifier = Classifier.load(path, text.for_strings())
    k = min(k, len(classifier.classes_))
    with reporting(live=False) as report:
        batches = _flushed_after_each(predictions(classifier, inputs, text, k, report))
        if as_json:
            answers = chain.from_iterable(batches)
            print_json_list([{"label": n, "probability": p} for n, p in each] for each in answers)
        elif sys.stdout.isatty():
            _show(batches)
        else:
            for answer in chain.from_iterable(batches):
                print_tsv([[cell for n, p in answer for cell in (n, f"{p:.4f}")] or [""] * 2 * k])


def _flushed_after_each(batches: Iterable[list["Answer"]]) -> Iterator[list["Answer"]]:
    for batch in batches:
        yield batch
        sys.stdout.flush()


def _show(batches: Iterable[list["Answer"]]) -> None:
    done = 0
    for batch in batches:
        rows = [
            [str(record), f"{probability:.4f}" if label else "", label]
            for record, answer in enumerate(batch, done + 1)
            for label, probability in answer or [("", 0)]
        ]
        print_table("", ["record", "probability", "label"], rows)
        done += len(batch)
