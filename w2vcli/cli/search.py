"""`w2v search`: the texts that fit a query best."""

import re
import sys
from collections.abc import Iterator
from itertools import chain
from typing import TYPE_CHECKING, Annotated

import typer

from w2vcli.cli.display import print_json_list, print_table, print_tsv, reporting, say
from w2vcli.cli.options import Inputs, JsonOption, Workers, count_option, with_options
from w2vcli.cli.queries import ModelArgument, as_utf8, open_model, stdin_batches
from w2vcli.errors import UsageError
from w2vcli.tokenizing.settings import TextSettings

if TYPE_CHECKING:
    from w2vcli.searching.index import Hit

_SHOWN_CHARACTERS = 240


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
    all_words: Annotated[
        bool,
        typer.Option("--all-words", help="Only records that have every word of the query."),
    ] = False,
    per_file: Annotated[bool, typer.Option("--per-file", help="Rank whole files.")] = False,
    as_json: JsonOption = False,
    workers: Workers = None,
    text: TextSettings,
) -> None:
    """Show the records that fit a query best, by shared words and by similar ones.

    In place of the inputs, name an index that w2v index made of them.

    Example: w2v search news.w2v "ราคาข้าว" news/
    """
    from w2vcli.model.lookup import QueryError
    from w2vcli.searching.index import Index

    if (from_stdin := query == "-") and "-" in inputs:
        raise UsageError("Stdin can hold the queries or the texts, but not both.")
    embeddings, failed = open_model(model), False
    with reporting() as report:
        index = Index(embeddings, inputs, text, workers=workers, report=report)

    def answers() -> Iterator[tuple[str, list["Hit"]]]:
        nonlocal failed
        for each in chain.from_iterable(stdin_batches()) if from_stdin else [as_utf8(query)]:
            try:
                hits = index.search(each, k, all_words=all_words, per_file=per_file)
            except QueryError as error:
                say(str(error))
                failed = True
                continue
            if not hits:
                name = f'"{each}"' if from_stdin else "the query"
                say(f"No record {'has every word of' if all_words else 'fits'} {name}.")
            yield each, hits

    if as_json:
        print_json_list(
            {"query": each, **hit._asdict(), "occurrences": hit.occurrences}
            for each, hits in answers()
            for hit in hits
        )
    else:
        for each, hits in answers():
            _show(" ".join(each.split()), hits, from_stdin)
    if failed and not (from_stdin and sys.stdin.isatty()):
        raise typer.Exit(1)


def _one_line(text: str) -> str:
    return " ".join(text.replace("\t", " ").splitlines())


def _show(query: str, hits: list["Hit"], has_query_column: bool) -> None:
    if not (hits and sys.stdout.isatty()):
        first = [query] if has_query_column else []
        print_tsv(
            (*first, f"{score:.6f}", _one_line(file or ""), record, _one_line(text))
            for score, file, record, text in hits
        )
        return
    # A short Latin word would light up inside many others.
    words = [part for word in hits[0].words for part in word.split("_") if part]
    patterns = [rf"\b{w}\b" if re.fullmatch("[a-z]{1,3}", w) else re.escape(w) for w in words]
    has_one_file = len({hit.file for hit in hits}) == 1
    rows = [
        (
            f"{hit.score:.4f}",
            str(hit.record),
            f"{hit.occurrences:,}",
            ("" if has_one_file else f"{hit.file}\n") + _excerpt(hit.text, patterns),
        )
        for hit in hits
    ]
    title = query + (f" in {hits[0].file}" if has_one_file else "")
    marked = "(?i)" + "|".join(sorted(patterns, key=len, reverse=True))
    print_table(title, ["score", "record", "times", "text"], rows, marked=marked)


def _excerpt(text: str, patterns: list[str]) -> str:
    """A long text is shortened to what stands around the first of `patterns` that it has."""
    text = " ".join(text.split())
    matches = (re.search(pattern, text, re.IGNORECASE) for pattern in patterns)
    place = next((match.start() for match in matches if match), 0)
    start = max(0, min(place - _SHOWN_CHARACTERS // 3, len(text) - _SHOWN_CHARACTERS))
    end = start + _SHOWN_CHARACTERS
    return "…" * (start > 0) + text[start:end] + "…" * (end < len(text))
