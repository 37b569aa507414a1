"""A model that another command trains for its own use, from token files that it has written."""

from collections.abc import Sequence
from pathlib import Path
from typing import Unpack

from w2vcli.corpus.encoded import EncodedCorpus
from w2vcli.kernels.compiling import announcing_compilation
from w2vcli.model.embeddings import Embeddings
from w2vcli.progress import Event, Progress, Report
from w2vcli.tokenizing.recipe import Recipe
from w2vcli.training.cluster import Cluster
from w2vcli.training.finishing import finish
from w2vcli.training.job import TrainingJob
from w2vcli.training.loop import Trainer
from w2vcli.training.options import TrainOptions
from w2vcli.training.planning import make_plan


def working_model(
    token_files: Sequence[Path], recipe: Recipe, report: Report, **options: Unpack[TrainOptions]
) -> tuple[Embeddings, EncodedCorpus]:
    """A model without n-grams, and its corpus, which is written beside the first file."""

    def progress(event: Event) -> None:
        if isinstance(event, Progress):
            report(event)

    path = token_files[0].with_suffix(".int32")
    options = {**options, "subwords": False}
    job = TrainingJob(token_files, None, None, options, Cluster(), progress, None)
    job.recipe = recipe
    with announcing_compilation(report):
        plan = make_plan(job, path)
        trainer = Trainer(plan.corpus, plan.settings, job.cluster)
        trainer.train(lambda: False, report=progress)
        return finish(job, plan, trainer, path), plan.corpus
