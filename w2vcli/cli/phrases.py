"""`w2v phrases`"""

from typing import Annotated, Literal

import typer

from w2vcli.cli.display import data_output, reporting
from w2vcli.cli.options import Inputs, TokenOutput, Workers, count_option, with_options
from w2vcli.tokenizing.settings import TextSettings


@with_options(text=TextSettings)
def phrases(
    inputs: Inputs,
    *,
    output: TokenOutput = None,
    min_count: Annotated[
        int, count_option("--min-count", "Leave pairs that are rarer than this apart.")
    ] = 5,
    threshold: Annotated[
        float | None,
        typer.Option(
            metavar="X",
            help="Join pairs that score above this. Higher gives fewer phrases.",
            show_default="0.5 for npmi, 10 for word2vec",
        ),
    ] = None,
    score: Annotated[
        Literal["npmi", "word2vec"] | None,
        typer.Option(
            metavar="NAME",
            help="How pairs are scored: npmi or word2vec.",
            show_default="npmi; word2vec for a threshold above 1",
        ),
    ] = None,
    workers: Workers = None,
    text: TextSettings,
) -> None:
    """Join words that belong together, such as new_york. Run it again for longer phrases.

    Example: w2v phrases news.tok -o news.phrases.tok
    """
    from w2vcli.corpus.phrases import write_phrases

    with reporting(live=output is not None) as report:
        write_phrases(
            inputs,
            output or data_output(),
            text,
            score=score,
            threshold=threshold,
            min_count=min_count,
            workers=workers,
            report=report,
        )
