"""The `train` stage from end to end: plan, train, and save."""

import hashlib
from contextlib import ExitStack, nullcontext
from pathlib import Path
from typing import Any, Unpack

import numpy as np

from w2vcli import __version__, files
from w2vcli.corpus.integers import Vocabulary
from w2vcli.errors import UsageError, W2VError
from w2vcli.kernels.compiling import announcing_compilation
from w2vcli.model.embeddings import Embeddings
from w2vcli.model.store import save_model
from w2vcli.progress import Note, Report, ignore
from w2vcli.text.settings import InputFormat, TextSettings
from w2vcli.training import continuing
from w2vcli.training.checkpoint import Checkpoint
from w2vcli.training.cluster import Cluster
from w2vcli.training.job import Corpus, Job, PathLike
from w2vcli.training.loop import Trainer
from w2vcli.training.naming import source_names
from w2vcli.training.options import CHECKPOINT_SECONDS, Options, flag
from w2vcli.training.plan import Plan
from w2vcli.training.planning import new_plan, resumed_plan
from w2vcli.training.ranks import TrainOrder
from w2vcli.training.signals import deferred_signals
from w2vcli.training.weights import Weights


def train(
    corpus: Corpus,
    output: PathLike | None = None,
    text: TextSettings | None = None,
    *,
    from_model: PathLike | None = None,
    resume: bool = False,
    restart: bool = False,
    checkpoint_every: float = CHECKPOINT_SECONDS,
    report: Report = ignore,
    cluster: Cluster | None = None,
    **options: Unpack[Options],
) -> Embeddings:
    """Train on files, or on sentences as lists of tokens, and save the model if `output` is given.

    The options are those of `w2v train`, such as `dim=16` and `min_count=1`.
    """
    if resume and restart:
        raise UsageError("--resume cannot go with --restart. Keep one.")
    if not checkpoint_every >= 0:
        raise UsageError("--checkpoint-every is a number of seconds, 0 or more.")
    if output is None and (resume or restart):
        raise UsageError("A checkpoint lies beside the model, so name the output.")
    base_path = None if from_model is None else Path(from_model)
    job = Job.checked(corpus, text or TextSettings(), options, base_path, cluster, report)
    with ExitStack() as stack:
        path = Path(output or stack.enter_context(files.working_folder(None)) / "model")
        job.check_output(path)
        checkpoint = Checkpoint(path)
        stack.enter_context(checkpoint.held())
        stack.enter_context(announcing_compilation(report))
        if restart:
            checkpoint.discard()
        resuming = checkpoint.has_plan
        if resuming and not resume:
            raise UsageError(
                f"{checkpoint.folder.name} holds an unfinished run. "
                "Add --resume to go on with it, or --restart to discard it."
            )
        with files.writing(checkpoint.folder):
            if resuming:
                plan = resumed_plan(job, checkpoint, report)
            else:
                plan = new_plan(job, checkpoint.corpus_path, report)
                checkpoint.save_plan(plan)
        try:
            _announce(plan, report)
            every = None if output is None else checkpoint_every
            weights, losses = _learn(job, plan, checkpoint, every, report)
            model = _model(job, plan, weights, losses, path)
            if output is not None:
                save_model(model, path, staging=checkpoint.folder)
        except Exception:
            if not resuming and not checkpoint.has_state:
                checkpoint.discard()  # Nothing was learnt, and the next try should need no flag.
            raise
        checkpoint.discard()
    return model


def _learn(
    job: Job, plan: Plan, checkpoint: Checkpoint, save_every: float | None, report: Report
) -> tuple[Weights, list[float]]:
    cluster = None if plan.settings.loss == "softmax" else job.cluster
    trainer = Trainer(plan.corpus, plan.settings, cluster)

    def save() -> None:
        if save_every is not None:
            checkpoint.save_state(trainer.state)

    if checkpoint.has_state:
        checkpoint.load_state(trainer.state)
        report(Note(f"Resuming at {trainer.share_done:.0%}."))
    elif job.base:
        start = trainer.learner.result()
        continuing.copy_known_rows(job.base, plan.corpus.vocabulary, start)
        trainer.learner.start_from(start)
        if cluster:
            save()  # The other ranks start from the checkpoint.
    order = TrainOrder(checkpoint.folder.with_suffix(""))
    with deferred_signals() as stopping:
        with cluster.together(order) if cluster else nullcontext():
            finished = trainer.run(stopping, save, save_every, report)
        if save_every is not None and (not finished or stopping()):
            save()
            report(Note(f"Stopped at {trainer.share_done:.0%}. To go on, add --resume."))
    if not finished:
        raise W2VError("Training was stopped by a signal.")
    return trainer.learner.result(), trainer.losses()


def _announce(plan: Plan, report: Report) -> None:
    census, words = plan.census, len(plan.corpus.vocabulary)
    size = f"{census.sentences:,} pairs" if census.pairs else f"{census.tokens:,} tokens"
    report(Note(f"{size}, {census.distinct_words:,} distinct words, {words:,} kept."))
    shown = plan.settings.to_json().items()
    flags = [flag(name, value) for name, value in shown if value is not None and value is not False]
    report(Note(f"Training with {' '.join(flags)}"))


def _model(job: Job, plan: Plan, weights: Weights, losses: list[float], path: Path) -> Embeddings:
    vocabulary, settings = plan.corpus.vocabulary, plan.settings
    if vocabulary.column_counts is not None:
        # A word that is only ever on the other side of the pairs has no trained vector.
        column = (settings.model == "cbow") != (settings.vectors == "output")
        rows = np.flatnonzero(vocabulary.column_counts[int(column)])
        vocabulary = Vocabulary([vocabulary.words[row] for row in rows], vocabulary.counts[rows])
        weights = weights.of_words(rows)
    if job.base:
        vocabulary, weights = continuing.rejoin(job.base, vocabulary, weights)
    return weights.to_model(vocabulary, settings, _info(job, plan, path), losses)


def _info(job: Job, plan: Plan, path: Path) -> dict[str, Any]:
    formats = {source.format for source in job.sources}
    kind = "pairs" if plan.census.pairs else "tokens" if formats <= {InputFormat.TOKENS} else "text"
    corpus = {
        "sources": source_names(job.sources, path),
        "fingerprint": hashlib.sha256(" ".join(plan.origin.digests).encode()).hexdigest(),
        "input": kind,
        "tokens": plan.census.tokens,
        "kept_tokens": int(plan.corpus.vocabulary.counts.sum()),
        "sentences": plan.census.sentences,
        "distinct_words": plan.census.distinct_words,
    }
    settings = plan.settings.to_json()
    if job.base_path:
        settings["from"] = job.base_path.resolve().name
    return {"w2v": __version__, "settings": settings, "text": job.text.to_json(), "corpus": corpus}
