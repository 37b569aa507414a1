"""`w2v index`: texts that are cut once, for many searches."""

from pathlib import Path
from typing import Annotated

import typer

from w2vcli.cli.display import reporting, say
from w2vcli.cli.options import Inputs, Workers, with_options
from w2vcli.cli.queries import ModelArgument, open_model
from w2vcli.tokenizing.settings import TextSettings


@with_options(text=TextSettings)
def index(
    model: ModelArgument,
    inputs: Inputs,
    *,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="NAME.index.")],
    show: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN", help="Store this column too, for search --show. Repeats."),
    ] = None,
    workers: Workers = None,
    text: TextSettings,
) -> None:
    """Cut the records once, and store them with their texts, so that search answers at once.

    Example: w2v index news.w2v news/ -o news.index
    """
    from w2vcli.searching.index import Index

    embeddings = open_model(model)
    with reporting() as report:
        written = Index(
            embeddings, inputs, text, output=output, show=show or (), workers=workers, report=report
        )
    say(f"Wrote {output}: {len(written):,} records. It holds their texts, so share it with care.")
