"""`w2v plot`: a map of the words, as one HTML file."""

from pathlib import Path
from typing import Annotated

import typer

from w2vcli.cli.display import reporting, say
from w2vcli.cli.queries import ModelArgument, default_output, open_model
from w2vcli.files import check_output_file


def plot(
    model: ModelArgument,
    output: Annotated[
        Path | None,
        typer.Option("-o", "--output", metavar="FILE", help="The page.", show_default="NAME.html"),
    ] = None,
    top: Annotated[
        int, typer.Option(min=1, metavar="N", help="Map the N most frequent words.")
    ] = 3000,
) -> None:
    """Draw a map of the words, as one HTML file that works offline.

    Example: w2v plot news.w2v -o news.html --top 10000
    """
    from w2vcli.export.explorer import check_default_place, write_explorer
    from w2vcli.model.folder import model_files

    page = output or default_output(model, ".html")
    check_output_file(page, model_files(model))
    if output is None:
        check_default_place(page)
    embeddings = open_model(model)
    with reporting() as report:
        count = write_explorer(embeddings, page, top, model.resolve().name, report)
    say(f"Wrote {page}, a map of {count:,} of the {len(embeddings):,} words. Open it in a browser.")
