"""The `train` stage: encode the corpus, plan the run, learn the weights, and finish the model."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Unpack

from w2vcli import notebook
from w2vcli.files.atomic import working_folder, writing
from w2vcli.kernels.compiling import announcing_compilation
from w2vcli.machine import release_freed_memory
from w2vcli.model.embeddings import Embeddings
from w2vcli.options import PathLike, flag
from w2vcli.progress import Note, Report
from w2vcli.tokenizing.settings import TextSettings
from w2vcli.tokenizing.tokenize import Texts
from w2vcli.training import continuing
from w2vcli.training.checkpoint import Checkpoint
from w2vcli.training.cluster import Cluster
from w2vcli.training.finishing import check_memory_to_finish, finish
from w2vcli.training.job import Sentences, TrainingJob
from w2vcli.training.loop import Trainer
from w2vcli.training.options import TrainOptions, settings_json
from w2vcli.training.planning import Plan, make_plan
from w2vcli.training.resuming import (
    discarded_if_nothing_is_learnt,
    resumable,
    resume_or_restart,
    save_or_let_wait,
    save_waiting_model,
)
from w2vcli.training.signals import deferred_signals


def train(
    corpus: PathLike | Sequence[PathLike] | Sentences | None = None,
    output: PathLike | None = None,
    text: TextSettings | None = None,
    *,
    texts: Texts | None = None,
    report: Report | None = None,
    cluster: Cluster | None = None,
    **options: Unpack[TrainOptions],
) -> Embeddings:
    """Learn word vectors.

    Args:
        corpus: A file or folder, a list of them, or any iterable of lists of tokens.
        output: The model folder to write. Without it, nothing is saved.
        text: How files and texts are read and cut into words.
        texts: Raw strings in the place of `corpus`, such as a pandas column. A missing value is an
            empty text.
        report: Is called with each note, with progress, and with the loss of each epoch.
            Without it, a notebook shows them, and elsewhere nothing is printed.
        cluster: The MPI ranks that share the work. The command sets this.
        options: Those of `w2v train`, such as `dim=16` and `min_count=1`; `--from` is `from_model`,
            which also takes an `Embeddings`.
    """
    report = notebook.default_report() if report is None else report
    job = TrainingJob(corpus, texts, text, options, cluster or Cluster(), report, output)
    with ExitStack() as stack:
        path = Path(output or stack.enter_context(working_folder(None)) / "model")
        checkpoint = Checkpoint(path)
        stack.enter_context(checkpoint.held())
        stack.enter_context(announcing_compilation(report))
        with writing(checkpoint.folder):
            if checkpoint.has_plan:
                plan = resume_or_restart(job, checkpoint)
            else:
                plan = checkpoint.begin(make_plan(job, checkpoint.new_corpus))
        # From here on, a signal waits until the work so far is safe.
        stopping = stack.enter_context(deferred_signals())
        if checkpoint.finished_model.exists():
            model = save_waiting_model(checkpoint, path)
        else:
            trainer = _learn(job, plan, checkpoint, stopping)
            model = finish(job, plan, trainer, path)
            if output:
                save_or_let_wait(model, path, checkpoint)
        checkpoint.discard()
    return model


def _learn(
    job: TrainingJob, plan: Plan, checkpoint: Checkpoint, stopping: Callable[[], bool]
) -> Trainer:
    _announce(plan, job.report)
    with discarded_if_nothing_is_learnt(checkpoint):
        release_freed_memory()  # of counting
        check_memory_to_finish(job, plan)
        trainer = Trainer(plan.corpus, plan.settings, job.cluster)
        if job.continued and not checkpoint.has_state:
            continuing.start_from_base(trainer.learner, job.continued, plan.corpus.vocabulary.words)
        with resumable(job, plan, trainer, checkpoint) as (save, every):
            trainer.train(stopping, save, every, job.report)
    return trainer


def _announce(plan: Plan, report: Report) -> None:
    corpus, kept = plan.corpus, len(plan.corpus.vocabulary)
    size = f"{corpus.sentences:,} pairs" if corpus.pairs else f"{corpus.tokens:,} tokens"
    report(Note(f"{size}, {corpus.distinct_words:,} distinct words, {kept:,} kept."))
    if plan.recipe.merges_variants:
        report(Note("A Chinese word's two spellings count as one, unless you add --keep-variants."))
    shown = settings_json(plan.settings).items()
    flags = [flag(name, value) for name, value in shown if value is not None and value is not False]
    report(Note(f"Training with {' '.join(flags)}"))
