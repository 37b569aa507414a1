"""`w2v train`"""

from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

from w2vcli.cli.groups import option_groups
from w2vcli.cli.input_options import Inputs, input_options
from w2vcli.cli.reporting import reporting
from w2vcli.cli.terminal import say
from w2vcli.cli.train_options import (
    Chosen,
    learning_options,
    main_options,
    run_options,
    softmax_options,
    window_options,
)
from w2vcli.errors import UsageError
from w2vcli.text.settings import TextSettings


@option_groups(
    main=main_options,
    windows=window_options,
    learning=learning_options,
    text=input_options,
    run=run_options,
    softmax=softmax_options,
)
def train(
    inputs: Inputs,
    *,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="MODEL", help="The folder to write.", show_default="NAME.w2v"
        ),
    ] = None,
    main: Chosen,
    windows: Chosen,
    text: TextSettings,
    learning: Chosen,
    run: Chosen,
    softmax: Chosen,
) -> None:
    """Learn word vectors from text, tokens or pairs. The defaults follow the corpus.

    Example: w2v train poem.txt --window 2 --dim 16
    """
    from w2vcli import api
    from w2vcli.kernels.compiling import skip_blas
    from w2vcli.training.cluster import join_cluster
    from w2vcli.training.naming import default_model_path
    from w2vcli.training.ranks import follow

    skip_blas()
    options = main | learning | windows | run | softmax
    cluster = join_cluster()
    with cluster.membership() if cluster else nullcontext():
        same_call = not cluster or cluster.agree((inputs, output, options, text))
        if cluster and cluster.rank > 0:
            follow(cluster)
            return
        if not same_call:
            raise UsageError("The ranks of one job train one model, so give all the same options.")
        output = output or default_model_path(inputs)
        with reporting() as report:
            model = api.train(inputs, output, text, report=report, cluster=cluster, **options)
    say(f"Wrote {output}: {len(model):,} words, {model.dim} dimensions.")
