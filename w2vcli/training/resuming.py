"""`--resume` and `--restart`: whether a call goes on with the run in its checkpoint."""

from w2vcli.errors import UsageError, W2VError
from w2vcli.options import flag
from w2vcli.progress import Note
from w2vcli.training.checkpoint import Checkpoint, Run
from w2vcli.training.defaults import chosen_settings
from w2vcli.training.job import Request
from w2vcli.training.options import LOSSES, Settings


def resume_or_begin(request: Request, checkpoint: Checkpoint) -> Run:
    """The checkpoint's run if the call fits its plan, and otherwise a new one."""
    resume, restart = request.asked.get("resume"), request.asked.get("restart")
    if checkpoint.has_run and not (resume or restart):
        raise UsageError(
            f"{checkpoint.folder.name} holds an unfinished run. "
            "Add --resume to go on with it, or --restart to discard it."
        )
    fingerprint, new = request.fingerprint(), None
    if checkpoint.has_run and resume:
        if old := _usable_run(request, checkpoint):
            changes = fingerprint.changes_since(old.fingerprint, request.sources)
            changes += _changed_settings(request, old)
            if not changes and not fingerprint.digests:  # A stream is compared by reading it.
                new = request.encode(checkpoint.new_corpus, fingerprint, old)
                changes = new.fingerprint.changes_since(old.fingerprint, request.sources)
            if not changes:
                if not _depends_on_workers(old.settings):
                    old.settings["workers"] = request.of_machine["workers"]
                return old
        reason = "; ".join(changes) if old else "the checkpoint cannot be used"
        if not restart:
            raise W2VError(
                f"Cannot resume {checkpoint.folder.name}: {reason}. "
                "Run it as before, or discard it with --restart."
            )
        request.report(Note(f"Starting afresh, since {reason}."))
    new = new or request.encode(checkpoint.new_corpus, fingerprint)
    if checkpoint.has_run:
        new.trainer(request.cluster)  # The older run goes only once this one is known to fit.
    return checkpoint.begin(new)


def _usable_run(request: Request, checkpoint: Checkpoint) -> Run | None:
    """A damaged checkpoint is an error, unless `--restart` lets it go."""
    if not request.asked.get("restart"):
        return checkpoint.load_run()
    try:
        run = checkpoint.load_run()
        if checkpoint.has_state:
            checkpoint.load_state(run, run.trainer(request.cluster))
    except W2VError:
        return None
    return run


def _changed_settings(request: Request, old: Run) -> list[str]:
    """Only what the user chose, then or now, is compared. The defaults may have changed."""
    corpus, before = old.corpus, old.settings
    now = request.resolve(corpus.tokens, corpus.vocabulary.counts, corpus.pairs)
    names = {*old.asked, *chosen_settings(request.asked)}
    if request.cluster.size > 1:
        names.update(request.of_machine)
    if not _depends_on_workers(before):
        names.discard("workers")
    return [
        f"{flag(name)} was {before.get(name)}, not {now.get(name)}"
        for name in sorted(names)
        if before.get(name) != now.get(name)
    ]


def _depends_on_workers(settings: Settings) -> bool:
    """Whether the result depends on the number of workers, as it does in `Rounds` alone."""
    return settings["repeatable"] and not LOSSES[settings["loss"]].is_exact
