"""`w2v predict`: a label for each text."""

import sys
from itertools import islice
from pathlib import Path
from typing import Annotated

import typer

from w2vcli.cli.display import print_json_list, print_table, print_tsv, reporting
from w2vcli.cli.options import Inputs, JsonOption, count_option, with_options
from w2vcli.inputs.options import Reading
from w2vcli.tokenizing.settings import TextSettings

_RECORDS_AT_ONCE = 256


@with_options(reading=Reading)
def predict(
    path: Annotated[Path, typer.Argument(metavar="CLASSIFIER", help="A file from w2v classify.")],
    inputs: Inputs,
    *,
    k: Annotated[int, count_option("-k", "How many labels, the likeliest first.")] = 1,
    as_json: JsonOption = False,
    reading: Reading,
) -> None:
    """Give each record (in plain text, each line) a label and its probability, in order.

    Example: w2v predict intents.clf calls.csv -k 2
    """
    from w2vcli.classifying.classifier import Classifier
    from w2vcli.inputs.formats import read_records
    from w2vcli.tokenizing.records import record_feed

    classifier = Classifier.load(path).set_params(text=(text := TextSettings(**vars(reading))))
    labels = [str(label) for label in classifier.classes_]
    with reporting(live=False) as report:
        files = record_feed(inputs, text, classifier.tokenizer_, report=report).each_source()
        texts = (r for file, notes in files for r, _ in read_records(file, text, (), notes))
        answers = (
            [(labels[n], round(float(row[n]), 4)) for n in (-row).argsort(kind="stable")[:k]]
            for batch in iter(lambda: list(islice(texts, _RECORDS_AT_ONCE)), [])
            for row in classifier.predict_proba(batch)
        )
        if as_json:
            print_json_list([{"label": n, "probability": p} for n, p in best] for best in answers)
        elif sys.stdout.isatty():
            rows = ([str(r), f"{p:.4f}", n] for r, best in enumerate(answers, 1) for n, p in best)
            while page := list(islice(rows, _RECORDS_AT_ONCE)):
                print_table("", ["record", "probability", "label"], page)
        else:
            print_tsv([cell for n, p in best for cell in (n, f"{p:.4f}")] for best in answers)
