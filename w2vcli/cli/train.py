"""`w2v train`"""

from pathlib import Path
from typing import Annotated

from w2vcli.cli.display import reporting, say
from w2vcli.cli.options import Inputs, named_output_option, with_options
from w2vcli.tokenizing.settings import TextSettings
from w2vcli.training.options import TrainOptions


@with_options(text=TextSettings, options=TrainOptions)
def train(
    inputs: Inputs,
    *,
    output: Annotated[
        Path | None, named_output_option("MODEL", "The folder to write.", "NAME.w2v")
    ] = None,
    text: TextSettings,
    options: TrainOptions,
) -> None:
    """Learn word vectors from text, tokens or pairs. The defaults follow the corpus.

    Example: w2v train poem.txt --window 2 --dim 16
    """
    from w2vcli.tokenizing.workers import early_workers

    with early_workers(inputs, options.get("workers")):
        _train(inputs, output, text, options)


def _train(inputs: Inputs, output: Path | None, text: TextSettings, options: TrainOptions) -> None:
    from w2vcli.kernels.compiling import skip_blas
    from w2vcli.model.naming import default_model_path
    from w2vcli.training import train as stage
    from w2vcli.training.mpi import join_cluster
    from w2vcli.training.signals import deferred_signals

    skip_blas()
    cluster = join_cluster()
    with cluster.membership((inputs, output, options, text)):
        if cluster.rank > 0:
            # If this rank left at a signal, the leader would be killed as it saves.
            with deferred_signals() as stopping:
                cluster.follow(stopping)
            return
        output = output or default_model_path(inputs, options.get("from_model"))
        with reporting() as report:
            model = stage.train(inputs, output, text, report=report, cluster=cluster, **options)
    say(f"Wrote {output}: {len(model):,} words, {model.dim} dimensions.")
