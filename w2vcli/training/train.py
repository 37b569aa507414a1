"""The `train` stage, top to bottom: check the call, encode the corpus, learn, and save."""

import hashlib
import math
import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Unpack, cast

import numpy as np

from w2vcli import files
from w2vcli.corpus.encoded import EncodedCorpus, count_tokens, describe
from w2vcli.corpus.pair_reading import count_pairs
from w2vcli.corpus.vocabulary import Vocabulary
from w2vcli.corpus.windows import check_has_examples
from w2vcli.errors import UsageError, W2VError
from w2vcli.kernels.compiling import announcing_compilation
from w2vcli.model.embeddings import Embeddings
from w2vcli.model.folder import check_model_place, save_model
from w2vcli.model.loading import load
from w2vcli.options import PathLike, declared_defaults, flag
from w2vcli.progress import Note, Report, ignore
from w2vcli.text.record import make_record
from w2vcli.text.settings import Engine, InputFormat, TextSettings
from w2vcli.text.sources import Source, find_sources
from w2vcli.text.tokenize import sentence_blocks
from w2vcli.training import continuing, softmax
from w2vcli.training.checkpoint import Checkpoint, Fingerprint, corpus_files
from w2vcli.training.defaults import PRESETS, filled, resolve
from w2vcli.training.loop import Trainer, deferred_signals
from w2vcli.training.mpi import Cluster
from w2vcli.training.naming import source_names
from w2vcli.training.options import (
    LOSSES,
    SOFTMAX,
    Settings,
    TrainOptions,
    check_options,
    possible_losses,
    settings_json,
)
from w2vcli.training.schedule import Schedule
from w2vcli.training.weights import Weights
from w2vcli.version import __version__

Sentences = Iterable[Sequence[str]]

_RAW_FORMATS = set(InputFormat) - {InputFormat.TOKENS, InputFormat.PAIRS}


def train(
    corpus: PathLike | Sequence[PathLike] | Sentences,
    output: PathLike | None = None,
    text: TextSettings | None = None,
    *,
    report: Report = ignore,
    cluster: Cluster | None = None,
    **options: Unpack[TrainOptions],
) -> Embeddings:
    """Learn word vectors.

    Args:
        corpus: A file or folder, a list of them, or any iterable of lists of tokens.
        output: The model folder to write. Without it, nothing is saved.
        text: How files are read and cut into words.
        report: Is called with each note, with progress, and with the loss of each epoch.
        cluster: The MPI ranks that share the work. The command sets this.
        options: Those of `w2v train`, such as `dim=16` and `min_count=1`; `--from` is `from_model`.
    """
    cluster = cluster or Cluster()
    asked = _check_call(options, output, cluster)
    text = text or TextSettings()
    sources = _find_sources(corpus, text)
    if asked.get("preset") == "encoder-decoder" and {s.format for s in sources} & _RAW_FORMATS:
        text = replace(text, thai_default=Engine.DEEPCUT)
    base_path = Path(asked["from_model"]) if "from_model" in asked else None
    base = load(base_path, report) if base_path else None
    if base and asked.get("dim", base.dim) != base.dim:
        raise UsageError(f"--dim {asked['dim']} does not fit {base_path}, with {base.dim}.")
    encode = partial(
        _encode, sources or cast(Sentences, corpus), text, asked, base, cluster, report
    )

    with ExitStack() as stack:
        path = Path(output or stack.enter_context(files.working_folder(None)) / "model")
        if base_path and path.exists() and path.samefile(base_path):
            raise UsageError(f"--from leaves {path} as it is. Name a new model with -o.")
        check_model_place(path, [*(source.path for source in sources if source.path), *text.files])
        checkpoint = Checkpoint(path)
        stack.enter_context(checkpoint.held())
        stack.enter_context(announcing_compilation(report))
        if asked.get("restart"):
            checkpoint.discard()
        resuming = checkpoint.has_plan
        if resuming and not asked.get("resume"):
            raise UsageError(
                f"{checkpoint.folder.name} holds an unfinished run. "
                "Add --resume to go on with it, or --restart to discard it."
            )

        fingerprint = Fingerprint.of(sources, text, base_path)
        with files.writing(checkpoint.folder):
            if not (resuming and fingerprint.digests):  # A stream is compared by reading it.
                encoded, settings = encode(
                    checkpoint.scratch_path if resuming else checkpoint.corpus_path
                )
                fingerprint = replace(
                    fingerprint, digests=fingerprint.digests or [encoded.digest()]
                )
            if resuming:
                encoded, before, old = checkpoint.load_plan()
                settings = resolve(
                    asked, encoded.tokens, encoded.vocabulary.counts, encoded.pairs, base
                )
                changes = fingerprint.changes_since(old, corpus_files(sources))
                _refuse_changes(checkpoint, changes, before, settings)
            else:
                checkpoint.save_plan(encoded, settings, fingerprint)

        try:
            _announce(encoded, settings, report)
            every = asked["checkpoint_every"] if output else None
            weights, losses = _learn(encoded, settings, base, checkpoint, every, cluster, report)
            vocabulary, weights = _trained_words(encoded.vocabulary, weights, settings)
            if base:
                vocabulary, weights = continuing.rejoin(base, vocabulary, weights)
            info = {
                "w2v": __version__,
                "settings": settings_json(settings)
                | ({"from": base_path.resolve().name} if base_path else {}),
                "text": make_record(text, vocabulary.words),
                "corpus": _corpus_record(encoded, sources, fingerprint, path),
            }
            model = weights.to_model(vocabulary, settings, info, losses)
            if output:
                save_model(model, path, staging=checkpoint.folder)
        except Exception:
            if not resuming and not checkpoint.has_state:
                checkpoint.discard()  # Nothing was learnt, and the next try should need no flag.
            raise
        checkpoint.discard()
    return model


def _check_call(options: TrainOptions, output: PathLike | None, cluster: Cluster) -> TrainOptions:
    """Check the options, and add those that follow from the machine."""
    asked = check_options(options)
    asked.setdefault("checkpoint_every", declared_defaults(TrainOptions)["checkpoint_every"])
    if output is None and (asked.get("resume") or asked.get("restart")):
        raise UsageError("A checkpoint lies beside the model, so name the output.")
    asked["workers"] = asked.get("workers", cluster.cores()) * cluster.size
    if cluster.size > 1:
        asked["repeatable"] = True
        if possible_losses(filled(asked, PRESETS.get(asked.get("preset", ""), {}))) == [SOFTMAX]:
            raise UsageError("The exact softmax trains in one process. Start it without mpiexec.")
    return asked


def _find_sources(corpus: object, text: TextSettings) -> list[Source]:
    """The files that `corpus` names, or none if it holds the sentences themselves."""
    items = [corpus] if isinstance(corpus, str | os.PathLike) else corpus
    if (
        isinstance(items, Sequence)
        and items
        and all(isinstance(i, str | os.PathLike) for i in items)
    ):
        return find_sources(list(map(os.fspath, items)), text, stdin_format=InputFormat.TOKENS)
    if text != TextSettings():
        raise UsageError("Lists of tokens are taken as they are, so text settings cannot apply.")
    return []


def _encode(
    corpus: list[Source] | Sentences,
    text: TextSettings,
    asked: TrainOptions,
    base: Embeddings | None,
    cluster: Cluster,
    report: Report,
    path: Path,
) -> tuple[EncodedCorpus, Settings]:
    """Count the words, resolve the settings from the counts, and write the word ids to `path`."""
    is_files = isinstance(corpus, list) and corpus and isinstance(corpus[0], Source)
    sources = cast(list[Source], corpus) if is_files else []
    name = describe(sources)
    if not sources:
        counted = count_tokens(sentence_blocks(cast(Sentences, corpus)), path, name)
    elif any(source.format is InputFormat.PAIRS for source in sources):
        counted = count_pairs(sources, text, path, report)
    else:
        threads = asked["workers"] // cluster.size
        with closing(cluster.token_blocks(sources, text, threads, report)) as blocks:
            counted = count_tokens(blocks, path, name)
    counted.check_has_words()
    settings = resolve(asked, counted.tokens, counted.counter.counts, counted.pairs, base)
    encoded = counted.encode(settings["min_count"], settings.get("max_vocab"), base or ())
    check_has_examples(encoded, Schedule(encoded, settings).chunks.windows, name)
    if len(words := encoded.vocabulary.words) < 2:
        raise W2VError(
            f"{name} has only the word {words[0]!r} at --min-count {settings['min_count']}, "
            "and training needs two or more."
        )
    if LOSSES[settings["loss"]].is_exact:
        softmax.check_size(len(words))
    return encoded, settings


def _refuse_changes(
    checkpoint: Checkpoint, changes: list[str], before: Settings, now: Settings
) -> None:
    if not before["repeatable"] or LOSSES[before["loss"]].is_exact:
        before["workers"] = now["workers"]  # Without rounds, any worker can take any step.
    changes += [
        f"{flag(name)} was {before.get(name)}, not {now.get(name)}"
        for name in before | now
        if before.get(name) != now.get(name)
    ]
    if changes:
        raise W2VError(
            f"Cannot resume {checkpoint.folder.name}: {'; '.join(changes)}. "
            "Run it as before, or discard it with --restart."
        )


def _announce(corpus: EncodedCorpus, settings: Settings, report: Report) -> None:
    size = f"{corpus.sentences:,} pairs" if corpus.pairs else f"{corpus.tokens:,} tokens"
    kept = len(corpus.vocabulary)
    report(Note(f"{size}, {corpus.distinct_words:,} distinct words, {kept:,} kept."))
    shown = settings_json(settings).items()
    flags = [flag(name, value) for name, value in shown if value is not None and value is not False]
    report(Note(f"Training with {' '.join(flags)}"))


def _learn(
    corpus: EncodedCorpus,
    settings: Settings,
    base: Embeddings | None,
    checkpoint: Checkpoint,
    save_every: float | None,
    cluster: Cluster,
    report: Report,
) -> tuple[Weights, list[float]]:
    """Run the training loop. Nothing is saved where `save_every` is None."""
    if LOSSES[settings["loss"]].is_exact:
        cluster = Cluster()  # A tiny corpus got this loss unasked, and the leader trains it alone.
    trainer = Trainer(corpus, settings, cluster)
    save = partial(checkpoint.save_state, trainer)
    if checkpoint.has_state:
        checkpoint.load_state(trainer)
        report(Note(f"Resuming at {trainer.share_done:.0%}."))
    elif base:
        start = trainer.learner.get_weights()
        continuing.copy_known_rows(base, corpus.vocabulary, start)
        trainer.learner.set_weights(start)
        if cluster.size > 1:
            save()  # The other ranks start from the checkpoint.
    with deferred_signals() as stopping:
        with cluster.together(partial(_learn_as_follower, checkpoint)):
            finished = trainer.run(
                stopping, save, math.inf if save_every is None else save_every, report
            )
        if save_every is not None and (not finished or stopping()):
            save()
            report(Note(f"Stopped at {trainer.share_done:.0%}. To go on, add --resume."))
    if not finished:
        raise W2VError("Training was stopped by a signal.")
    return trainer.learner.get_weights(), trainer.losses()


def _learn_as_follower(
    checkpoint: Checkpoint, cluster: Cluster, stopping: Callable[[], bool]
) -> None:
    if not checkpoint.has_plan:
        raise W2VError(
            f"Rank {cluster.rank} cannot see {checkpoint.folder}. "
            "Put the output on a file system that all machines share."
        )
    corpus, settings, _ = checkpoint.load_plan()
    trainer = Trainer(corpus, settings, cluster)
    if checkpoint.has_state:
        checkpoint.load_state(trainer)
    trainer.run(stopping)


def _trained_words(
    vocabulary: Vocabulary, weights: Weights, settings: Settings
) -> tuple[Vocabulary, Weights]:
    """A word that is only ever on the other side of the pairs has no trained vector."""
    if vocabulary.column_counts is None:
        return vocabulary, weights
    column = (settings["model"] == "cbow") != (settings["vectors"] == "output")
    rows = np.flatnonzero(vocabulary.column_counts[int(column)])
    kept = Vocabulary([vocabulary.words[row] for row in rows], vocabulary.counts[rows])
    return kept, weights.of_words(rows)


def _corpus_record(
    corpus: EncodedCorpus, sources: Sequence[Source], fingerprint: Fingerprint, model: Path
) -> dict[str, object]:
    is_cut = {source.format for source in sources} <= {InputFormat.TOKENS}
    return {
        "sources": source_names(sources, model),
        "fingerprint": hashlib.sha256(" ".join(fingerprint.digests).encode()).hexdigest(),
        "input": "pairs" if corpus.pairs else "tokens" if is_cut else "text",
        "kept_tokens": int(corpus.vocabulary.counts.sum()),
        **corpus.figures(),
    }
