"""`w2v train`"""

from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, Any

import typer

from w2vcli.cli.groups import option_groups
from w2vcli.cli.input_options import Inputs, Workers, input_options
from w2vcli.cli.reporting import reporting
from w2vcli.cli.terminal import say
from w2vcli.cli.train_options import (
    BY_SIZE,
    Chosen,
    chosen,
    learning_options,
    softmax_options,
    window_options,
)
from w2vcli.errors import UsageError
from w2vcli.text.settings import TextSettings
from w2vcli.training.options import CHECKPOINT_SECONDS


def _main_options(
    dim: Annotated[
        int | None, typer.Option(metavar="N", help="Numbers in a vector.", show_default="100")
    ] = None,
    epochs: Annotated[
        int | None, typer.Option(metavar="N", help="Passes over the corpus.", show_default=BY_SIZE)
    ] = None,
    min_count: Annotated[
        int | None,
        typer.Option(metavar="N", help="Leave out words seen fewer times.", show_default=BY_SIZE),
    ] = None,
) -> Chosen:
    return chosen(locals())


def _long(*names: str, **details: Any) -> Any:
    return typer.Option(*names, rich_help_panel="Long runs", **details)


def _run_options(
    workers: Workers = None,
    from_model: Annotated[
        Path | None,
        _long("--from", metavar="MODEL", help="Start from a model or vector file, and add words."),
    ] = None,
    repeatable: Annotated[
        bool, _long("--repeatable", help="The same bytes for the same seed and number of workers.")
    ] = False,
    checkpoint_every: Annotated[
        float, _long(metavar="SECONDS", help="Time between checkpoints.")
    ] = CHECKPOINT_SECONDS,
    resume: Annotated[bool, _long("--resume", help="Go on from the checkpoint, if any.")] = False,
    restart: Annotated[bool, _long("--restart", help="Discard the checkpoint, if any.")] = False,
) -> Chosen:
    return chosen(locals())


@option_groups(
    main=_main_options,
    windows=window_options,
    learning=learning_options,
    text=input_options,
    run=_run_options,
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
    learning: Chosen,
    windows: Chosen,
    text: TextSettings,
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
