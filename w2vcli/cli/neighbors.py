"""`w2v neighbors`: the words nearest to a word or a sum of words."""

import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from w2vcli.cli.display import print_json_list, print_table, print_tsv, say
from w2vcli.cli.options import JsonOption, count_option
from w2vcli.cli.queries import (
    ModelArgument,
    as_utf8,
    open_model,
    say_stand_in,
    stdin_batches,
)
from w2vcli.errors import UsageError

if TYPE_CHECKING:
    from w2vcli.model.embeddings import Embeddings
    from w2vcli.model.neighbors import Answer


def neighbors(
    model: ModelArgument,
    queries: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="QUERY...",
            help="Words, or a sum of words. - reads a query a line from stdin; none prompts.",
        ),
    ] = None,
    k: Annotated[int, count_option("-k", "How many neighbours.")] = 10,
    metric: Annotated[
        Literal["cosine", "euclidean"],
        typer.Option(metavar="NAME", help="Rank by cosine similarity or by euclidean distance."),
    ] = "cosine",
    min_count: Annotated[
        int | None,
        count_option("--min-count", "List only words that were seen at least N times."),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Show the words nearest to a word, or to a sum of words.

    Example: w2v neighbors news.w2v king - man + woman
    """
    from w2vcli.model.lookup import join_arguments

    if not queries and not sys.stdin.isatty():
        raise UsageError("Give a word to look up, or - to read queries from stdin.")
    embeddings = open_model(model)
    from_stdin = not queries or queries == ["-"]
    failed = False

    def answers() -> Iterator["Answer"]:
        nonlocal failed
        for batch in (
            stdin_batches() if from_stdin else [join_arguments(map(as_utf8, queries or []))]
        ):
            for answer in embeddings.answers(batch, k, metric, min_count=min_count):
                if answer.error:
                    say(str(answer.error))
                    failed = True
                for stand_in in answer.stand_ins:
                    say_stand_in(stand_in, embeddings)
                yield answer

    if as_json:
        print_json_list(_as_json(answer, metric, embeddings) for answer in answers())
    else:
        for answer in answers():
            _show(answer, "cosine" if metric == "cosine" else "distance", embeddings)
    if failed and not (from_stdin and sys.stdin.isatty()):
        raise typer.Exit(1)


def _as_json(answer: "Answer", metric: str, model: "Embeddings") -> dict[str, Any]:
    return {
        "query": answer.query,
        "metric": metric,
        "composed": answer.composed,
        "stand_ins": [stand_in._asdict() for stand_in in answer.stand_ins],
        "neighbors": [
            {"word": word, "score": score, "count": _count(word, model)}
            for word, score in answer.neighbors
        ],
        "error": answer.error and str(answer.error),
    }


def _show(answer: "Answer", score_name: str, model: "Embeddings") -> None:
    if answer.error:
        return
    query = " ".join(answer.query.split())
    if sys.stdout.isatty():
        headers = ["", score_name, *([] if model.counts is None else ["count"]), "word"]
        rows = []
        for rank, (word, score) in enumerate(answer.neighbors, 1):
            counts = [] if model.counts is None else [f"{_count(word, model):,}"]
            rows.append([str(rank), f"{score:.4f}", *counts, word])
        stand_ins = ", ".join(dict.fromkeys(each.in_short for each in answer.stand_ins))
        print_table(f"{query} ({stand_ins})" if stand_ins else query, headers, rows)
    else:
        print_tsv((query, word, f"{score:.6f}") for word, score in answer.neighbors)


def _count(word: str, model: "Embeddings") -> int | None:
    return None if model.counts is None else int(model.counts[model.index[word]])
