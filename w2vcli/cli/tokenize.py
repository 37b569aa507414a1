"""`w2v tokenize`"""

from typing import Annotated

import typer

from w2vcli.cli.display import data_output, reporting
from w2vcli.cli.options import Inputs, TokenOutput, Workers, with_options
from w2vcli.tokenizing.settings import TextSettings


@with_options(text=TextSettings)
def tokenize(
    inputs: Inputs,
    *,
    output: TokenOutput = None,
    aligned: Annotated[
        bool, typer.Option("--aligned", help="Write exactly one line for each record or table row.")
    ] = False,
    workers: Workers = None,
    text: TextSettings,
) -> None:
    """Cut raw text into words: one sentence a line, one space between tokens.

    Example: w2v tokenize news/ -o news.tok
    """
    from w2vcli.tokenizing.workers import early_workers

    with early_workers(inputs, workers), reporting(live=output is not None) as report:
        # Imported here, so that the workers start meanwhile.
        from w2vcli.tokenizing.token_writing import write_tokens

        write_tokens(
            inputs,
            output or data_output(),
            text,
            aligned=aligned,
            workers=workers,
            report=report,
        )
