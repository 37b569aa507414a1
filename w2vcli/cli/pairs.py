"""`w2v pairs`"""

import sys
from pathlib import Path
from typing import Annotated

import typer

from w2vcli.cli.groups import option_groups
from w2vcli.cli.input_options import Inputs, Workers, input_options
from w2vcli.cli.reporting import reporting
from w2vcli.cli.train_options import Chosen, window_options
from w2vcli.corpus.window_options import WindowOptions
from w2vcli.text.settings import TextSettings


@option_groups(windows=window_options, text=input_options)
def pairs(
    inputs: Inputs,
    *,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE",
            help="NAME.npz for arrays, or NAME.pairs for TSV.",
            show_default="TSV on stdout",
            callback=lambda path: None if path == Path("-") else path,
        ),
    ] = None,
    windows: Chosen,
    min_count: Annotated[
        int, typer.Option(metavar="N", help="Leave out words seen fewer times.")
    ] = 1,
    workers: Workers = None,
    text: TextSettings,
) -> None:
    """List the examples that a network learns from: each word with its context.

    Example: w2v pairs poem.txt --window 2
    """
    from w2vcli.api import write_pairs
    from w2vcli.kernels.compiling import skip_blas

    skip_blas()
    options, stream = WindowOptions(**windows), output or sys.stdout.buffer
    with reporting(live=output is not None) as report:
        write_pairs(
            inputs, stream, text, options, min_count=min_count, workers=workers, report=report
        )
