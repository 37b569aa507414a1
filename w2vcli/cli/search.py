"""`w2v search`: the texts that fit a query best."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from w2vcli.cli.display import print_json_list, print_table, print_tsv, reporting, say
from w2vcli.cli.options import Inputs, JsonOption, Workers, count_option, with_options
from w2vcli.cli.queries import ModelArgument, as_utf8, open_model
from w2vcli.text.settings import TextSettings

if TYPE_CHECKING:
    from w2vcli.texts.search import Hit

_SHOWN_CHARACTERS = 240


@with_options(text=TextSettings)
def search(
    model: ModelArgument,
    query: Annotated[str, typer.Argument(metavar="QUERY", help="A word, or a text in quotes.")],
    inputs: Inputs,
    *,
    k: Annotated[int, count_option("-k", "How many records.")] = 10,
    all_words: Annotated[
        bool,
        typer.Option("--all-words", help="Only records that have every word of the query."),
    ] = False,
    as_json: JsonOption = False,
    workers: Workers = None,
    text: TextSettings,
) -> None:
    """Show the records that fit a query best, by shared words and by similar ones.

    Example: w2v search news.w2v "ราคาข้าว" news/
    """
    from w2vcli.texts import search as text_search

    embeddings, query = open_model(model), as_utf8(query)
    with reporting() as report:
        hits = text_search.search(
            embeddings,
            query,
            inputs,
            text,
            k=k,
            all_words=all_words,
            workers=workers,
            report=report,
        )
    if not hits:
        say(f"No record {'has every word of' if all_words else 'fits'} the query.")
    if as_json:
        print_json_list(hit._asdict() for hit in hits)
    elif not sys.stdout.isatty():
        print_tsv(
            (f"{hit.score:.6f}", _one_line(hit.file or ""), hit.record, _one_line(hit.text))
            for hit in hits
        )
    elif hits:
        words = embeddings.tokenizer(text).cut(query)
        words.sort(key=lambda word: -embeddings.index.get(word, len(embeddings)))
        _show(" ".join(query.split()), hits, words)


def _one_line(text: str) -> str:
    return " ".join(text.replace("\t", " ").splitlines())


def _show(title: str, hits: list["Hit"], words: list[str]) -> None:
    has_one_file = len({hit.file for hit in hits}) == 1
    rows = [
        (
            f"{hit.score:.4f}",
            str(hit.record),
            ("" if has_one_file else f"{hit.file}\n") + _excerpt(hit.text, words),
        )
        for hit in hits
    ]
    title += f" in {hits[0].file}" if has_one_file else ""
    print_table(title, ["score", "record", "text"], rows)


def _excerpt(text: str, words: list[str]) -> str:
    """A long text is shortened to what stands around the first of `words` that it has."""
    text = " ".join(text.split())
    lowered = text.lower()
    places = (lowered.find(word.lower().partition("_")[0]) for word in words)
    place = next((place for place in places if place >= 0), 0)
    start = max(0, min(place - _SHOWN_CHARACTERS // 3, len(text) - _SHOWN_CHARACTERS))
    end = start + _SHOWN_CHARACTERS
    return "…" * (start > 0) + text[start:end] + "…" * (end < len(text))
