"""`w2v vectors`: the numbers that stand for a word."""

import shutil
import sys
from collections.abc import Iterator
from itertools import chain
from typing import TYPE_CHECKING, Annotated, Any

import typer

from w2vcli.cli.display import print_json_list, print_tsv, say
from w2vcli.cli.options import JsonOption
from w2vcli.cli.queries import ModelArgument, as_utf8, open_model, say_stand_in, stdin_batches
from w2vcli.quoting import printable

if TYPE_CHECKING:
    from w2vcli.model.stand_ins import Entry


def vectors(
    model: ModelArgument,
    words: Annotated[
        list[str],
        typer.Argument(metavar="WORD...", help="Words, or - to read a word a line from stdin."),
    ],
    as_json: JsonOption = False,
) -> None:
    """Print the vectors of words.

    Example: w2v vectors poem.w2v ทะเล --json
    """
    from w2vcli.model.lookup import UnknownWordError

    embeddings = open_model(model)
    failed = False

    def entries() -> Iterator[tuple[str, "Entry"]]:
        nonlocal failed
        for word in chain.from_iterable(stdin_batches()) if words == ["-"] else map(as_utf8, words):
            try:
                entry = embeddings.lookup(word)
            except UnknownWordError as error:
                say(str(error))
                failed = True
                continue
            if entry.stand_in:
                say_stand_in(entry.stand_in, embeddings)
            yield word, entry

    if as_json:
        print_json_list(_as_json(word, entry) for word, entry in entries())
    else:
        for word, entry in entries():
            _show(word, entry)
    if failed:
        raise typer.Exit(1)


def _as_json(query: str, entry: "Entry") -> dict[str, Any]:
    # The shortest digits that give the same float32 back.
    vector = [float(str(value)) for value in entry.vector]
    return {
        "query": query,
        "word": entry.word,
        "composed": entry.composed,
        "stand_in": entry.stand_in and entry.stand_in.kind,
        "vector": vector,
    }


def _show(query: str, entry: "Entry") -> None:
    if sys.stdout.isatty():
        title = f"{query} ({entry.stand_in.in_short})" if entry.stand_in else entry.word
        typer.secho(printable(title), bold=True)
        cells = [f"{value:9.4f}" for value in entry.vector]
        across = max(1, shutil.get_terminal_size().columns // 10)
        for start in range(0, len(cells), across):
            typer.echo(" ".join(cells[start : start + across]))
        return
    print_tsv([[" ".join(query.split()), *entry.vector]])
