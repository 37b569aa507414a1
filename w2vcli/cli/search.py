"""`w2v search`: the texts that fit a query best."""

import sys
from collections.abc import Iterator
from dataclasses import asdict
from itertools import chain
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from w2vcli.cli.display import marked_text, print_json_list, print_table, print_tsv, reporting, say
from w2vcli.cli.options import Inputs, JsonOption, Workers, count_option, with_options
from w2vcli.cli.queries import ModelArgument, as_utf8, open_model, stdin_batches
from w2vcli.errors import UsageError
from w2vcli.quoting import printable
from w2vcli.tokenizing.settings import TextSettings

if TYPE_CHECKING:
    from w2vcli.searching.index import Hit


@with_options(text=TextSettings)
def search(
    model: ModelArgument,
    query: Annotated[
        str,
        typer.Argument(metavar="QUERY", help="A word, a text in quotes, or - for lines of stdin."),
    ],
    inputs: Inputs,
    *,
    k: Annotated[int, count_option("-k", "How many records.")] = 10,
    by: Annotated[
        Literal["words", "meaning"],
        typer.Option(
            metavar="NAME",
            help="words ranks by shared words and by meaning, and meaning by that alone.",
        ),
    ] = "words",
    show: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN", help="Show this column of each record too. Repeats."),
    ] = None,
    all_words: Annotated[
        bool,
        typer.Option("--all-words", help="Only records that have every word of the query."),
    ] = False,
    per_file: Annotated[bool, typer.Option("--per-file", help="Rank whole files.")] = False,
    as_json: JsonOption = False,
    workers: Workers = None,
    text: TextSettings,
) -> None:
    """Show the records that fit a query best, by shared words and by meaning.

    In place of the inputs, name an index that w2v index made of them.

    Example: w2v search news.w2v "ราคาข้าว" news/
    """
    from w2vcli.model.lookup import QueryError
    from w2vcli.searching.index import Index

    if (from_stdin := query == "-") and "-" in inputs:
        raise UsageError("Stdin can hold the queries or the texts, but not both.")
    embeddings, failed = open_model(model), False
    with reporting() as report:
        index = Index(embeddings, inputs, text, show=show or (), workers=workers, report=report)

    def answers() -> Iterator[tuple[str, list["Hit"]]]:
        nonlocal failed
        for each in chain.from_iterable(stdin_batches()) if from_stdin else [as_utf8(query)]:
            try:
                hits = index.search(each, k, by=by, all_words=all_words, per_file=per_file)
            except QueryError as error:
                say(str(error))
                failed = True
                continue
            if not hits:
                name = f'"{each}"' if from_stdin else "the query"
                say(f"No record {'has every word of' if all_words else 'fits'} {name}.")
            yield each, hits

    if as_json:
        print_json_list(_as_json(each, hit) for each, hits in answers() for hit in hits)
    else:
        for each, hits in answers():
            _show(" ".join(each.split()), hits, from_stdin)
    if failed and not (from_stdin and sys.stdin.isatty()):
        raise typer.Exit(1)


def _as_json(query: str, hit: "Hit") -> dict[str, object]:
    facts = {"query": query, **asdict(hit)}
    del facts["words"]
    return facts


def _one_line(text: str) -> str:
    return " ".join(text.replace("\t", " ").splitlines())


def _show(query: str, hits: list["Hit"], has_query_column: bool) -> None:
    if not (hits and sys.stdout.isatty()):
        first = [query] if has_query_column else []
        for hit in hits:
            place = f"{hit.score:.6f}", _one_line(hit.file or ""), hit.record
            print_tsv([(*first, *place, *map(_one_line, [hit.text, *hit.columns.values()]))])
        return
    from w2vcli.searching.excerpts import excerpt

    has_one_file = len({hit.file for hit in hits}) == 1
    rows = []
    for hit in hits:
        above = [] if has_one_file else [str(hit.file)]
        above += [f"{name}: {_one_line(value)}" for name, value in hit.columns.items()]
        shown, spans = excerpt(printable(" ".join(hit.text.split())), query, hit.words)
        cell = marked_text("".join(f"{line}\n" for line in above), shown, spans)
        rows.append((f"{hit.score:.4f}", str(hit.record), f"{hit.occurrences:,}", cell))
    title = query + (f" in {hits[0].file}" if has_one_file else "")
    print_table(title, ["score", "record", "times", "text"], rows)
