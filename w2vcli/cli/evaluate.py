"""`w2v evaluate`: scores on similarity and analogy files, or on a labelled table."""

import sys
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from w2vcli.cli.display import print_json, print_table, print_tsv, reporting, say
from w2vcli.cli.options import JsonOption, Workers, count_option, with_options
from w2vcli.cli.queries import ModelArgument, PoolingOption, open_model
from w2vcli.errors import UsageError
from w2vcli.options import declared, flag
from w2vcli.tokenizing.settings import TextSettings

if TYPE_CHECKING:
    from w2vcli.evaluation.scores import Evaluation, Section
    from w2vcli.intervals import Interval
    from w2vcli.model.embeddings import Embeddings


@with_options(text=TextSettings)
def evaluate(
    model: ModelArgument,
    files: Annotated[
        list[Path],
        typer.Argument(
            metavar="FILE...",
            help="Lines of two words or sentences and a score, or of an analogy's four words. "
            "With --label, tables of texts.",
        ),
    ],
    *,
    beside: Annotated[
        list[Path] | None,
        typer.Option(metavar="MODEL", help="Another model to score on the same items. Repeats."),
    ] = None,
    label: Annotated[
        str | None,
        typer.Option(
            metavar="COLUMN", help="Score a classifier that predicts this column from the text."
        ),
    ] = None,
    top: Annotated[
        int | None,
        count_option("--top", "Use only the N most frequent words.", "300000; for texts, all"),
    ] = None,
    score_column: Annotated[
        str | None,
        typer.Option(
            metavar="COLUMN", help="The column of human scores: its name, or its position from 1."
        ),
    ] = None,
    pair_columns: Annotated[
        str | None,
        typer.Option(metavar="A,B", help="The two columns of words or sentences, such as 2,4."),
    ] = None,
    subwords: Annotated[
        bool | None,
        typer.Option(
            "--subwords/--no-subwords",
            help="Compose vectors for unseen words.",
            show_default="if the model can",
        ),
    ] = None,
    pooling: PoolingOption = None,
    as_json: JsonOption = False,
    workers: Workers = None,
    text: TextSettings,
) -> None:
    """Score a model on similarity (Spearman), analogies (accuracy) or your own labels.

    Example: w2v evaluate news.w2v wordsim353.tsv questions-words.txt
    """
    from w2vcli.evaluation.scores import Scorer, restricted, score_beside
    from w2vcli.evaluation.sets import read_evaluation_set

    paths, compose = [model, *(beside or [])], subwords is not False
    if label is not None:
        from w2vcli.evaluation.labels import evaluate_labels

        _refuse(
            "is for pairs, not --label",
            score_column=score_column,
            pair_columns=pair_columns,
            pooling=pooling,
            workers=workers,
        )
        models = {n: restricted(m, top, compose) for n, m in _open(paths, subwords).items()}
        with reporting() as report:
            results = evaluate_labels(models, files, label, text, report=report)
    else:
        columns = None if pair_columns is None else pair_columns.split(",")
        with reporting(live=False) as report:
            sets = [read_evaluation_set(path, score_column, report, columns) for path in files]
        kinds = {items.kind for items in sets}
        if kinds == {"analogy"}:
            problem = "is for similarity files, not analogies"
            _refuse(problem, score_column=score_column, pair_columns=pair_columns)
        if "sentences" not in kinds:
            given = text.given(declared(TextSettings))
            _refuse("is for sentence pairs and --label", *given)
            _refuse("is for sentence pairs", pooling=pooling, workers=workers)
        scorers = {
            name: Scorer(embeddings, top, compose, pooling or "weighted", text, workers)
            for name, embeddings in _open(paths, subwords).items()
        }
        if beside:
            results = [result for items in sets for result in score_beside(scorers, items)]
        else:
            results = [scorers[str(model)].score(items) for items in sets]
    _show(results, as_json)


def _refuse(problem: str, *given: str, **options: object) -> None:
    for option in [*(flag(name) for name, value in options.items() if value is not None), *given]:
        raise UsageError(f"{option} {problem}.")


def _open(paths: list[Path], subwords: bool | None) -> dict[str, "Embeddings"]:
    if len(set(paths)) < len(paths):
        raise UsageError("--beside names a model that is scored already.")
    models = {str(path): open_model(path) for path in paths}
    for name, model in models.items():
        if subwords and not model.subwords:
            raise UsageError(f"{name} has no subwords. Train it on more text, or with --subwords.")
    return models


def _show(results: list["Evaluation"], as_json: bool) -> None:
    for result in results:
        name = f"{result.file} with {result.model}" if result.model else result.file
        if result.score is None and result.model:
            say(f"{name} has no score: too few items are covered by all the models, or all tie.")
        elif result.score is None:
            say(f"{name} has no score: too few of its words are in the model, or all tie.")
        if result.composed:
            say(
                f"{name}: {result.composed:,} of the {result.covered:,} covered items "
                "have a word composed from subwords."
            )
    if as_json:
        print_json([asdict(result) for result in results])
    elif not sys.stdout.isatty():
        print_tsv(row for result in results for row in _pipe_rows(result))
    elif results[0].model:
        _print_comparisons(results)
    else:
        print_table("", ["score", "covered", "kind", "file"], _table_rows(results))


def _parts(result: "Evaluation") -> list[tuple[str, "Evaluation | Section"]]:
    return [("", result), *((section.name, section) for section in result.sections)]


def _number(value: float | None) -> str:
    return "-" if value is None else f"{value:.4f}"


def _pipe_rows(result: "Evaluation") -> Iterator[list[object]]:
    for name, part in _parts(result):
        row: list[object] = [result.file, result.kind, _number(part.score)]
        row += [part.covered, part.total, name]
        if result.model:
            ranges = [None, None] if name else [result.interval, result.difference]
            row += [result.model, *(_number(end) for ends in ranges for end in ends or [None] * 2)]
        yield row


def _table_rows(results: list["Evaluation"]) -> Iterator[list[str]]:
    for result in results:
        for name, part in _parts(result):
            coverage = f"{part.covered:,}/{part.total:,} {100 * part.covered // part.total:3}%"
            label = ["", f"  {name}"] if name else [result.kind, result.file]
            yield [_number(part.score), coverage, *label]


def _print_comparisons(results: list["Evaluation"]) -> None:
    for file in dict.fromkeys(result.file for result in results):
        group = [result for result in results if result.file == file]
        rows = [
            [_number(result.score), _range(result.interval, ""), _verdict(result), result.model]
            for result in group
        ]
        title = f"{file}: {group[0].kind}, {group[0].covered:,} of {group[0].total:,} items"
        print_table(title, ["score", "95% interval", "against the first", "model"], rows)


def _range(interval: "Interval | None", sign: str) -> str:
    return "" if interval is None else " to ".join(f"{end:{sign}.3f}" for end in interval)


def _verdict(result: "Evaluation") -> str:
    if result.difference is None:
        return ""
    low, high = result.difference
    verdict = "better" if low > 0 else "worse" if high < 0 else "unclear"
    return f"{verdict}: {_range(result.difference, '+')}"
