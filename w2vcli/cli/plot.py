"""`w2v plot`: a map of the words, as a page to explore or a figure to print."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from w2vcli.cli.display import reporting, say
from w2vcli.cli.options import count_option, named_output_option
from w2vcli.cli.queries import ModelArgument, default_output, open_model
from w2vcli.errors import UsageError
from w2vcli.files.replacing import check_place


def plot(
    model: ModelArgument,
    output: Annotated[
        Path | None,
        named_output_option(
            "FILE", "A page (.html) or a figure (.svg).", "NAME.html, or NAME.svg with --words"
        ),
    ] = None,
    top: Annotated[
        int | None,
        count_option("--top", "Map the N most frequent words.", "3000, or 100 in a figure"),
    ] = None,
    words: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="Draw a figure of these words: word or word<TAB>group on each line.",
        ),
    ] = None,
    layout: Annotated[
        Literal["tsne", "pca", "vectors"] | None,
        typer.Option(
            metavar="NAME",
            help="tsne, pca or vectors: how a figure is flattened, or how a page opens.",
            show_default="tsne; vectors for 1 or 2 dimensions",
        ),
    ] = None,
) -> None:
    """Draw a map of the words: a page that works offline, or an SVG figure for a paper.

    Example: w2v plot news.w2v -o news.html --top 10000

    Example: w2v plot news.w2v --words crops.tsv -o figure.svg
    """
    from w2vcli.model.folder import model_files
    from w2vcli.model.word_groups import read_word_groups
    from w2vcli.plotting import explorer, figure

    path = output or default_output(model, ".svg" if words else ".html")
    check_place(path, [*model_files(model), *([words] if words else [])])
    is_figure = path.suffix.lower() == ".svg"
    if not is_figure and path.suffix.lower() not in explorer.PAGE_SUFFIXES:
        raise UsageError(
            f"Cannot write {path}: plot writes .html or .svg. "
            "The page has a button that saves PNG, and a browser prints either to PDF."
        )
    if words and not is_figure:
        raise UsageError("--words draws a figure. Name an .svg file with -o.")
    if words and top:
        raise UsageError("--words and --top both choose the words. Give only one of them.")
    groups = read_word_groups(words) if words else None
    embeddings = open_model(model)
    with reporting() as report:
        if is_figure:
            chosen = groups or embeddings.words[: top or figure.DEFAULT_TOP]
            count = figure.write_figure(embeddings, path, chosen, layout, report)
        else:
            top, title = top or explorer.DEFAULT_TOP, model.resolve().name
            count = explorer.write_explorer(embeddings, path, top, title, report, layout)
    total = len(groups or embeddings)
    share = f"{count:,} of the {total:,} words" if total > 1 else "one word"
    if is_figure:
        say(f"Wrote {path}, a figure of {share}.")
    else:
        held = min(len(embeddings), explorer.MOST_WORDS)
        say(
            f"Wrote {path}, a map of {share}. Open it in a browser. "
            f"Whoever gets the page can read {held:,} of the model's words in it."
        )
