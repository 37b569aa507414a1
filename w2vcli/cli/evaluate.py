"""`w2v evaluate`: scores on word-similarity and analogy files."""

import sys
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from w2vcli.cli.display import print_json, print_table, print_tsv, reporting, say
from w2vcli.cli.queries import JsonOption, ModelArgument, open_model
from w2vcli.errors import UsageError

if TYPE_CHECKING:
    from w2vcli.model.evaluation import Evaluation, Section


def evaluate(
    model: ModelArgument,
    files: Annotated[
        list[Path],
        typer.Argument(
            metavar="FILE...", help="Lines of two words and a score, or of an analogy's four words."
        ),
    ],
    top: Annotated[
        int | None,
        typer.Option(
            min=1, metavar="N", help="Use only the N most frequent words.", show_default="300000"
        ),
    ] = None,
    score_column: Annotated[
        str | None,
        typer.Option(
            metavar="COLUMN", help="The column of human scores: its name, or its position from 1."
        ),
    ] = None,
    subwords: Annotated[
        bool | None,
        typer.Option(
            "--subwords/--no-subwords",
            help="Compose vectors for unseen words.",
            show_default="if the model can",
        ),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Score a model on word similarity (Spearman) and analogies (accuracy).

    Example: w2v evaluate news.w2v wordsim353.tsv questions-words.txt
    """
    from w2vcli.model.evaluation import Scorer
    from w2vcli.model.evaluation_files import read_evaluation_set

    with reporting(live=False) as report:
        sets = [read_evaluation_set(path, score_column, report) for path in files]
    if score_column is not None and all(items.kind == "analogy" for items in sets):
        raise UsageError("--score-column is for similarity files, and analogies have no scores.")
    embeddings = open_model(model)
    if subwords and not embeddings.subwords:
        raise UsageError(f"{model} has no subwords. Train it with --subwords.")
    scorer = Scorer(embeddings, top, compose=subwords is not False)
    results = [scorer.score(items) for items in sets]
    for result in results:
        if result.score is None:
            say(f"{result.file} has no score: too few of its words are in the model, or all tie.")
        if result.composed:
            say(
                f"{result.file}: {result.composed:,} of the {result.covered:,} covered items "
                "have a word composed from subwords."
            )
    if as_json:
        print_json([asdict(result) for result in results])
    elif sys.stdout.isatty():
        print_table("", ["score", "covered", "kind", "file"], _table_rows(results))
    else:
        print_tsv(
            (result.file, result.kind, _score(part), part.covered, part.total, name)
            for result in results
            for name, part in _parts(result)
        )


def _parts(result: "Evaluation") -> list[tuple[str, "Evaluation | Section"]]:
    return [("", result), *((section.name, section) for section in result.sections)]


def _score(part: "Evaluation | Section") -> str:
    return "-" if part.score is None else f"{part.score:.4f}"


def _table_rows(results: list["Evaluation"]) -> Iterator[list[str]]:
    for result in results:
        for name, part in _parts(result):
            coverage = f"{part.covered:,}/{part.total:,} {100 * part.covered // part.total:3}%"
            label = ["", f"  {name}"] if name else [result.kind, result.file]
            yield [_score(part), coverage, *label]
