"""The `train` stage, top to bottom: check the call, encode the corpus, learn, and save."""

import hashlib
import math
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Unpack

from w2vcli import notebook
from w2vcli.errors import W2VError
from w2vcli.files.atomic import working_folder, writing
from w2vcli.kernels.compiling import announcing_compilation
from w2vcli.machine import one_blas_thread
from w2vcli.model.embeddings import Embeddings
from w2vcli.model.folder import save_model
from w2vcli.model.loading import load
from w2vcli.model.naming import describe_inputs
from w2vcli.model.parts import ModelInfo
from w2vcli.options import PathLike, flag
from w2vcli.progress import Note, Report
from w2vcli.tokenizing.settings import TextSettings
from w2vcli.tokenizing.tokenize import Texts
from w2vcli.training import continuing
from w2vcli.training.blend import BlendWeights, blend, counted_vectors
from w2vcli.training.checkpoint import Checkpoint, Run
from w2vcli.training.defaults import TINY_TOKENS
from w2vcli.training.job import Request, Sentences
from w2vcli.training.loop import StoppedError, Trainer, deferred_signals
from w2vcli.training.mpi import Cluster
from w2vcli.training.options import (
    LOSSES,
    TrainOptions,
    settings_json,
)
from w2vcli.training.resuming import resume_or_begin
from w2vcli.training.weights import check_memory, output_share
from w2vcli.version import __version__

_FITTING_BYTES_A_WORD = 1_600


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
        options: Those of `w2v train`, such as `dim=16` and `min_count=1`; `--from` is `from_model`.
    """
    report = notebook.default_report() if report is None else report
    request = Request(corpus, texts, text, options, cluster or Cluster(), report)
    with ExitStack() as stack:
        path = Path(output or stack.enter_context(working_folder(None)) / "model")
        request.check_output(path, is_saved=bool(output))
        checkpoint = Checkpoint(path)
        stack.enter_context(checkpoint.held())
        stack.enter_context(announcing_compilation(report))
        with writing(checkpoint.folder):
            run = resume_or_begin(request, checkpoint)
        # From here on, a signal waits until the work so far is safe.
        stopping = stack.enter_context(deferred_signals())
        if checkpoint.finished_model.exists():
            save_model(load(checkpoint.finished_model), path, staging=checkpoint.folder)
            model = load(path)
        else:
            trainer = _learn(request, run, checkpoint, stopping, is_saved=bool(output))
            with one_blas_thread():
                model = _make_model(request, run, trainer, path)
            if output:
                _save(model, path, checkpoint)
        checkpoint.discard()
    return model


def _learn(
    request: Request, run: Run, checkpoint: Checkpoint, stopping: Callable[[], bool], is_saved: bool
) -> Trainer:
    """Run the training loop to its end, or save it if a signal comes first."""
    base, report = request.base, request.report
    _announce(run, report)
    try:
        if _fits_subwords(run, base):  # That takes more memory than training does.
            kept = len(run.corpus.vocabulary)
            check_memory(3 * kept, run.settings["dim"], kept, _FITTING_BYTES_A_WORD * kept)
        trainer = run.trainer(request.cluster)
        save = partial(checkpoint.save_state, trainer)
        if checkpoint.has_state:
            checkpoint.load_state(run, trainer)
            report(Note(f"Resuming at {trainer.share_done:.0%}."))
        elif base:
            words, start = run.corpus.vocabulary.words, trainer.learner.get_weights()
            trainer.learner.set_weights(continuing.with_known_rows(base, words, start))
            if trainer.cluster.size > 1:
                save()  # The other ranks start from the checkpoint.
        every = request.option("checkpoint_every") if is_saved else math.inf
        with trainer.cluster.together(partial(_learn_as_follower, checkpoint)):
            finished = trainer.run(stopping, save, every, report)
    except Exception:
        if checkpoint.has_new_run and not checkpoint.has_state:
            checkpoint.discard()  # Nothing was learnt, and the next try should need no flag.
        raise
    if finished:
        return trainer
    if is_saved:
        save()
        report(Note(f"Stopped at {trainer.share_done:.0%}. To go on, add --resume."))
    raise StoppedError("Training was stopped by a signal.")


def _make_model(request: Request, run: Run, trainer: Trainer, path: Path) -> Embeddings:
    corpus, base = run.corpus, request.base
    info = ModelInfo(w2v=__version__, settings=settings_json(run.settings))
    vocabulary = corpus.vocabulary
    network = weights = trainer.learner.get_weights()
    if len(rows := trainer.trained_words()) < len(vocabulary):
        vocabulary, weights = vocabulary.of_words(rows), weights.of_words(rows)
    if base and request.base_path:
        weight = request.option("base_weight")
        vocabulary, weights = continuing.merge_with_base(base, vocabulary, weights, weight)
        info["settings"] |= {"from": request.base_path.resolve().name, "base_weight": weight}
    if run.settings["vectors"] == "blend":
        shares = BlendWeights.of(corpus.tokens, len(corpus.vocabulary), run.settings["subwords"])
        if base:  # Its vectors hold their counted part already.
            shares = BlendWeights(0, output_share(base))
        counted = None
        if shares.counted:
            counted = counted_vectors(corpus, network, request.threads, request.report)[rows]
        shift = blend(weights, counted, shares)
        del counted
        weights, info["blend"] = replace(weights, shift=shift), shares._asdict()
    info["text"] = request.recipe_of(run).within(vocabulary.words).to_json()
    info["corpus"] = {
        **describe_inputs(request.inputs, request.base_path, path),
        "fingerprint": hashlib.sha256(" ".join(run.fingerprint.digests).encode()).hexdigest(),
        "input": "pairs" if corpus.pairs else "text" if request.is_raw else "tokens",
        "kept_tokens": int(corpus.vocabulary.counts.sum()),
        **corpus.figures(),
    }
    model = weights.to_model(vocabulary, run.settings, info, trainer.losses())
    if _fits_subwords(run, base):
        from w2vcli.training.subword_regression import fit_subwords  # A poem does without scipy.

        # A base has leant already, and a user who names the vectors gets just those.
        lean = base is None and "vectors" not in run.asked
        model.subwords = fit_subwords(model, request.threads, lean)
    return model


def _fits_subwords(run: Run, base: Embeddings | None) -> bool:
    """Whether a run is a default one, as against those that stay plain word2vec."""
    is_older_run = "origin" not in (run.text or {})  # It ends as it would have when it began.
    if "subwords" in run.asked or run.settings["subwords"] or is_older_run:
        return False
    if base and "settings" in base.info:
        return base.subwords is not None
    own_pairs = run.corpus.pairs and "window" not in run.corpus.pairs.options
    is_tiny = run.corpus.tokens <= TINY_TOKENS and base is None
    return not (own_pairs or is_tiny or LOSSES[run.settings["loss"]].is_exact)


def _announce(run: Run, report: Report) -> None:
    corpus, kept = run.corpus, len(run.corpus.vocabulary)
    size = f"{corpus.sentences:,} pairs" if corpus.pairs else f"{corpus.tokens:,} tokens"
    report(Note(f"{size}, {corpus.distinct_words:,} distinct words, {kept:,} kept."))
    if (run.text or {}).get("merges_variants"):
        report(Note("A Chinese word's two spellings count as one, unless you add --keep-variants."))
    shown = settings_json(run.settings).items()
    flags = [flag(name, value) for name, value in shown if value is not None and value is not False]
    report(Note(f"Training with {' '.join(flags)}"))


def _learn_as_follower(
    checkpoint: Checkpoint, cluster: Cluster, stopping: Callable[[], bool]
) -> None:
    if not checkpoint.has_run:
        raise W2VError(
            f"Rank {cluster.rank} cannot see {checkpoint.folder}. "
            "Put the output on a file system that all machines share."
        )
    run = checkpoint.load_run()
    trainer = run.trainer(cluster)
    if checkpoint.has_state:
        checkpoint.load_state(run, trainer)
    trainer.run(stopping)


def _save(model: Embeddings, path: Path, checkpoint: Checkpoint) -> None:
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
