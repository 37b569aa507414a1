"""`w2v tokenize`"""

import sys

from w2vcli.cli.groups import option_groups
from w2vcli.cli.input_options import Inputs, TokenOutput, Workers, input_options
from w2vcli.cli.reporting import reporting
from w2vcli.text.settings import TextSettings


@option_groups(text=input_options)
def tokenize(
    inputs: Inputs, *, output: TokenOutput = None, workers: Workers = None, text: TextSettings
) -> None:
    """Cut raw text into words: one sentence a line, one space between tokens.

    Example: w2v tokenize news/ -o news.tok
    """
    from w2vcli.text.writing import write_tokens

    with reporting(live=output is not None) as report:
        write_tokens(inputs, output or sys.stdout.buffer, text, workers=workers, report=report)
