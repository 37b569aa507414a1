"""`w2v pairs`"""

from pathlib import Path
from typing import Annotated

from w2vcli.cli.display import data_output, reporting
from w2vcli.cli.options import Inputs, Workers, count_option, output_option, with_options
from w2vcli.corpus.window_options import WindowOptions
from w2vcli.tokenizing.settings import TextSettings


@with_options(windows=WindowOptions, text=TextSettings)
def pairs(
    inputs: Inputs,
    *,
    output: Annotated[
        Path | None,
        output_option("NAME.npz for arrays, or NAME.pairs for TSV.", "TSV on stdout"),
    ] = None,
    windows: WindowOptions,
    min_count: Annotated[int, count_option("--min-count", "Leave out words seen fewer times.")] = 1,
    workers: Workers = None,
    text: TextSettings,
) -> None:
    """List the examples that a network learns from: each word with its context.

    Example: w2v pairs poem.txt --window 2
    """
    from w2vcli.api import write_pairs
    from w2vcli.kernels.compiling import skip_blas

    skip_blas()
    stream = output or data_output()
    with reporting(live=output is not None) as report:
        write_pairs(
            inputs, stream, text, windows, min_count=min_count, workers=workers, report=report
        )
