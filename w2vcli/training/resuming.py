"""What lets a run stop and go on: saving checkpoints, `--resume` and `--restart`."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from w2vcli.errors import UsageError, W2VError
from w2vcli.model.embeddings import Embeddings
from w2vcli.model.folder import save_model
from w2vcli.model.formats.loading import load
from w2vcli.options import flag
from w2vcli.progress import Note
from w2vcli.training.checkpoint import Checkpoint
from w2vcli.training.defaults import chosen_settings
from w2vcli.training.followers import followers_training
from w2vcli.training.job import TrainingJob
from w2vcli.training.loop import Trainer
from w2vcli.training.options import LOSSES, Settings
from w2vcli.training.planning import Plan, make_plan
from w2vcli.training.signals import StoppedError


@contextmanager
def resumable(
    job: TrainingJob, plan: Plan, trainer: Trainer, checkpoint: Checkpoint
) -> Iterator[tuple[Callable[[], None], float]]:
    """Around training: load any saved state, call the other ranks, and save if a signal comes.

    Yields a function that saves the state, and the seconds between its calls.
    """
    save = partial(checkpoint.save_state, trainer)
    if checkpoint.has_state:
        checkpoint.load_state(plan, trainer)
        job.report(Note(f"Resuming at {trainer.share_done:.0%}."))
    stop, is_fresh = None, not (checkpoint.has_state or job.continued)
    with followers_training(trainer, is_fresh, job.report):
        try:
            yield save, job.option("checkpoint_every") if job.is_saved else math.inf
        except StoppedError as error:  # All ranks stop together, so none needs to be aborted.
            stop = error
    if stop:
        if job.is_saved:
            save()
            job.report(Note(f"Stopped at {trainer.share_done:.0%}. To go on, add --resume."))
        raise stop


@contextmanager
def discarded_if_nothing_is_learnt(checkpoint: Checkpoint) -> Iterator[None]:
    """After a new run has failed without a state, the next try should need no `--restart`."""
    try:
        yield
    except Exception:
        if checkpoint.has_new_plan and not checkpoint.has_state:
            checkpoint.discard()
        raise


def save_or_let_wait(model: Embeddings, path: Path, checkpoint: Checkpoint) -> None:
    """If the model cannot take its name, it waits in the checkpoint for `--resume`."""
    try:
        save_model(model, path, staging=checkpoint.folder)
    except W2VError as error:
        with suppress(W2VError):
            save_model(model, checkpoint.finished_model)
        kept = "The trained model" if checkpoint.finished_model.exists() else "The last checkpoint"
        raise W2VError(
            f"{error} {kept} is kept in {checkpoint.folder.name}: mend the cause, and add --resume."
        ) from error


def save_waiting_model(checkpoint: Checkpoint, path: Path) -> Embeddings:
    save_model(load(checkpoint.finished_model), path, staging=checkpoint.folder)
    return load(path)


def resume_or_restart(job: TrainingJob, checkpoint: Checkpoint) -> Plan:
    """The checkpoint's plan if the call fits it, and otherwise a new one."""
    resume, restart = job.asked.get("resume"), job.asked.get("restart")
    if not (resume or restart):
        raise UsageError(
            f"{checkpoint.folder.name} holds an unfinished run. "
            "Add --resume to go on with it, or --restart to discard it."
        )
    new = None
    if resume:
        if old := _usable_plan(job, checkpoint):
            changes = job.fingerprint.changes_since(old.fingerprint, job.sources)
            changes += _changed_settings(job, old)
            if not changes and not job.fingerprint.digests:  # A stream is compared by reading it.
                new = make_plan(job, checkpoint.new_corpus, old)
                changes = new.fingerprint.changes_since(old.fingerprint, job.sources)
            if not changes:
                if not _depends_on_workers(old.settings):
                    old.settings["workers"] = job.of_machine["workers"]
                return old
        reason = "; ".join(changes) if old else "the checkpoint cannot be used"
        if not restart:
            raise W2VError(
                f"Cannot resume {checkpoint.folder.name}: {reason}. "
                "Run it as before, or discard it with --restart."
            )
        job.report(Note(f"Starting afresh, since {reason}."))
    new = new or make_plan(job, checkpoint.new_corpus)
    Trainer(new.corpus, new.settings, job.cluster)  # The old run goes only if this one fits.
    return checkpoint.begin(new)


def _usable_plan(job: TrainingJob, checkpoint: Checkpoint) -> Plan | None:
    """A damaged checkpoint is an error, unless `--restart` lets it go."""
    if not job.asked.get("restart"):
        return checkpoint.load_plan(job.recipe, job.is_raw)
    try:
        plan = checkpoint.load_plan(job.recipe, job.is_raw)
        if checkpoint.has_state:
            checkpoint.load_state(plan, Trainer(plan.corpus, plan.settings, job.cluster))
    except W2VError:
        return None
    return plan


def _changed_settings(job: TrainingJob, old: Plan) -> list[str]:
    """Only what the user chose, then or now, is compared. The defaults may have changed."""
    corpus, before = old.corpus, old.settings
    now = job.resolve(corpus.tokens, corpus.vocabulary.counts, corpus.pairs)
    names = {*old.asked, *chosen_settings(job.asked)}
    if job.cluster.size > 1:
        names.update(job.of_machine)
    if not _depends_on_workers(before):
        names.discard("workers")
    return [
        f"{flag(name)} was {before.get(name)}, not {now.get(name)}"
        for name in sorted(names)
        if before.get(name) != now.get(name)
    ]


def _depends_on_workers(settings: Settings) -> bool:
    """Whether the result depends on the number of workers, as a repeatable one does."""
    return settings["repeatable"] and not LOSSES[settings["loss"]].is_exact
