"""The `train` stage, top to bottom: check the call, encode the corpus, learn, and save."""

import hashlib
import math
import os
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Unpack, cast

from w2vcli import files, notebook
from w2vcli.corpus.encoded import CountedCorpus, PairLayout, count_tokens, describe
from w2vcli.corpus.pair_reading import count_pairs
from w2vcli.corpus.vocabulary import Counts
from w2vcli.corpus.windows import check_has_examples
from w2vcli.errors import UsageError, W2VError
from w2vcli.inputs.options import InputFormat
from w2vcli.inputs.sources import Source, find_sources
from w2vcli.kernels.compiling import announcing_compilation
from w2vcli.model.embeddings import Embeddings
from w2vcli.model.folder import check_model_place, save_model
from w2vcli.model.loading import load
from w2vcli.model.neighbors import Floats
from w2vcli.options import PathLike, declared_defaults, flag
from w2vcli.progress import Note, Report
from w2vcli.text.record import inherit, make_record, shareable
from w2vcli.text.settings import Engine, TextSettings
from w2vcli.text.strings import Texts, as_texts
from w2vcli.text.tokenize import sentence_blocks, text_blocks
from w2vcli.training import continuing, softmax
from w2vcli.training.blend import Shares, blend, counted_vectors
from w2vcli.training.checkpoint import Checkpoint, Fingerprint, Run
from w2vcli.training.defaults import check_base, chosen_settings, resolve
from w2vcli.training.loop import StoppedError, Trainer, deferred_signals
from w2vcli.training.mpi import Cluster
from w2vcli.training.naming import describe_inputs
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
from w2vcli.training.weights import output_share
from w2vcli.version import __version__

Sentences = Iterable[Sequence[str]]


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
    training = _Training(corpus, texts, text, options, cluster or Cluster(), report)
    with ExitStack() as stack:
        path = Path(output or stack.enter_context(files.working_folder(None)) / "model")
        training.check_output(path, is_saved=bool(output))
        checkpoint = Checkpoint(path)
        stack.enter_context(checkpoint.held())
        stack.enter_context(announcing_compilation(report))
        with files.writing(checkpoint.folder):
            run = training.resume_or_begin(checkpoint)
        # From here on, a signal waits until the work so far is safe.
        stopping = stack.enter_context(deferred_signals())
        if checkpoint.finished_model.exists():
            save_model(load(checkpoint.finished_model), path, staging=checkpoint.folder)
            model = load(path)
        else:
            trainer = training.learn(run, checkpoint, stopping, is_saved=bool(output))
            model = training.make_model(run, trainer, path)
            if output:
                _save(model, path, checkpoint)
        checkpoint.discard()
    return model


class _Training:
    """One call of `train`: what was asked, and the steps that need to know it."""

    def __init__(
        self,
        corpus: object,
        texts: Texts | None,
        text: TextSettings | None,
        options: TrainOptions,
        cluster: Cluster,
        report: Report,
    ) -> None:
        self.asked = asked = check_options(options)
        if "base_weight" in asked and "from_model" not in asked:
            raise UsageError("--base-weight applies only with --from.")
        self.cluster, self.report, self.text = cluster, report, text or TextSettings()
        if cluster.size > 1 and possible_losses(chosen_settings(asked)) == [SOFTMAX]:
            raise UsageError("The exact softmax trains in one process. Start it without mpiexec.")
        self.is_new_run = False
        self.threads = asked.get("workers", cluster.cores())
        self.of_machine = Settings(workers=self.threads * cluster.size)
        if cluster.size > 1:
            self.of_machine["repeatable"] = True

        if (corpus is None) == (texts is None):
            raise UsageError(
                "Give either a corpus of files or of token lists, or texts= of strings."
            )
        self.inputs, self.sentences = _paths(corpus), cast(Sentences, corpus)
        self.texts = None if texts is None else as_texts(texts)
        self.sources: list[Source] = []
        if self.inputs:
            self.sources = find_sources(self.inputs, self.text, stdin_format=InputFormat.TOKENS)
        elif texts is None and self.text != TextSettings():
            raise UsageError(
                "Lists of tokens are taken as they are, so text settings cannot apply."
            )
        formats = {source.format for source in self.sources}
        self.is_raw = texts is not None or not formats <= {InputFormat.TOKENS, InputFormat.PAIRS}
        if self.is_raw and asked.get("preset") == "encoder-decoder":
            self.text = replace(self.text, thai_default=Engine.DEEPCUT)

        self.base_path = Path(asked["from_model"]) if "from_model" in asked else None
        self.base = load(self.base_path, report) if self.base_path else None
        if self.base:
            check_base(self.base, str(self.base_path), asked)

    def check_output(self, path: Path, is_saved: bool) -> None:
        if not is_saved and (self.asked.get("resume") or self.asked.get("restart")):
            raise UsageError("A checkpoint lies beside the model, so name the output.")
        if self.base_path and path.exists() and path.samefile(self.base_path):
            raise UsageError(f"--from leaves {path} as it is. Name a new model with -o.")
        check_model_place(path, [*(s.path for s in self.sources if s.path), *self.text.files])
        if not path.is_dir():
            files.check_suffix(path, (), "A model is a folder, which w2v export turns into a file.")

    def resume_or_begin(self, checkpoint: Checkpoint) -> Run:
        """The checkpoint's run if this call goes on with it, and otherwise a new one."""
        resume, restart = self.asked.get("resume"), self.asked.get("restart")
        if checkpoint.has_run and not (resume or restart):
            raise UsageError(
                f"{checkpoint.folder.name} holds an unfinished run. "
                "Add --resume to go on with it, or --restart to discard it."
            )
        fingerprint = Fingerprint.of(self.sources, self.text, self.base_path)
        old, new, changes = None, None, []
        if checkpoint.has_run and resume:
            try:
                old = checkpoint.load_run()
                if restart and checkpoint.has_state:
                    checkpoint.load_state(old, old.trainer(self.cluster))
            except W2VError:
                if not restart:
                    raise
                old, changes = None, ["the checkpoint cannot be used"]
        if old:
            changes = fingerprint.changes_since(old.fingerprint, self.sources)
            changes += self._changed_settings(old)
            if not changes and not fingerprint.digests:  # A stream is compared by reading it.
                new = self._encode(checkpoint.new_corpus, fingerprint, old)
                changes = new.fingerprint.changes_since(old.fingerprint, self.sources)
            if not changes:
                if not _depends_on_workers(old.settings):
                    old.settings["workers"] = self.of_machine["workers"]
                return old
            if not restart:
                raise W2VError(
                    f"Cannot resume {checkpoint.folder.name}: {'; '.join(changes)}. "
                    "Run it as before, or discard it with --restart."
                )
        if changes:
            self.report(Note(f"Starting afresh, since {'; '.join(changes)}."))
        new = new or self._encode(checkpoint.new_corpus, fingerprint)
        if checkpoint.has_run:
            # The older run goes only once this one is known to fit in memory.
            new.trainer(self.cluster)
        self.is_new_run = True
        return checkpoint.begin(new)

    def _changed_settings(self, old: Run) -> list[str]:
        """Only what the user chose, then or now, is compared. The defaults may have changed."""
        corpus, before = old.corpus, old.settings
        now = self._resolve(corpus.tokens, corpus.vocabulary.counts, corpus.pairs)
        names = {*old.asked, *chosen_settings(self.asked)}
        if self.cluster.size > 1:
            names.update(self.of_machine)
        if not _depends_on_workers(before):
            names.discard("workers")
        return [
            f"{flag(name)} was {before.get(name)}, not {now.get(name)}"
            for name in sorted(names)
            if before.get(name) != now.get(name)
        ]

    def _resolve(self, tokens: int, counts: Counts, pairs: PairLayout | None) -> Settings:
        return resolve({**self.asked, **self.of_machine}, tokens, counts, pairs, self.base)

    def _encode(self, path: Path, fingerprint: Fingerprint, old: Run | None = None) -> Run:
        """Count the words, resolve the settings from the counts, and write word ids to `path`.

        To be compared with the `old` run, a corpus is cut and pruned as that one's was.
        """
        text, base_record = self.text, self.base.info.get("text") if self.base else None
        if base_record and self.is_raw:
            text = inherit(text, base_record, str(self.base_path))
        if self.base and self.is_raw and self.base.info.get("corpus", {}).get("input") != "text":
            # The base did not cut its own text, so only its words tell whether case was kept.
            text = replace(text, keep_case=text.keep_case or continuing.keeps_case(self.base))
        if old:
            text = replace(text, cleaning=(old.text or {}).get("cleaning", 1))
        counted = self._count(text, path)
        counted.check_has_words()
        settings = self._resolve(counted.tokens, counted.counter.counts, counted.pairs)
        if old and old.corpus.tokens == counted.tokens:
            settings["min_count"] = old.settings["min_count"]
        corpus = counted.encode(settings["min_count"], settings.get("max_vocab"), self.base or ())
        check_has_examples(corpus, Schedule(corpus, settings).chunks.windows, counted.name)
        if len(words := corpus.vocabulary.words) < 2:
            raise W2VError(
                f"{counted.name} has only the word {words[0]!r} at --min-count "
                f"{settings['min_count']}, and training needs two or more."
            )
        if LOSSES[settings["loss"]].is_exact:
            softmax.check_size(len(words))
        fingerprint = replace(fingerprint, digests=fingerprint.digests or [corpus.digest()])
        record = make_record(text, [*words, *(self.base or ())])
        if base_record and not self.is_raw:
            record = shareable(base_record)
        return Run(corpus, settings, list(chosen_settings(self.asked)), record, fingerprint)

    def _count(self, text: TextSettings, path: Path) -> CountedCorpus:
        if any(source.format is InputFormat.PAIRS for source in self.sources):
            model = chosen_settings(self.asked).get("model")
            return count_pairs(self.sources, text, path, self.report, model == "cbow")
        if self.sources:
            blocks = self.cluster.token_blocks(self.sources, text, self.threads, self.report)
        elif self.texts is not None:
            blocks = text_blocks(self.texts, text, self.threads, self.report)
        else:
            return count_tokens(sentence_blocks(self.sentences), path, describe([]))
        with closing(blocks):
            return count_tokens(blocks, path, describe(self.sources))

    def learn(
        self, run: Run, checkpoint: Checkpoint, stopping: Callable[[], bool], is_saved: bool
    ) -> Trainer:
        """Run the training loop to its end, or save it if a signal comes first."""
        _announce(run, self.report)
        every = self.asked.get(
            "checkpoint_every", declared_defaults(TrainOptions)["checkpoint_every"]
        )
        try:
            trainer = run.trainer(self.cluster)
            save = partial(checkpoint.save_state, trainer)
            if checkpoint.has_state:
                checkpoint.load_state(run, trainer)
                self.report(Note(f"Resuming at {trainer.share_done:.0%}."))
            elif self.base:
                words, start = run.corpus.vocabulary.words, trainer.learner.get_weights()
                trainer.learner.set_weights(continuing.with_known_rows(self.base, words, start))
                if trainer.cluster.size > 1:
                    save()  # The other ranks start from the checkpoint.
            with trainer.cluster.together(partial(_learn_as_follower, checkpoint)):
                finished = trainer.run(stopping, save, every if is_saved else math.inf, self.report)
        except Exception:
            if self.is_new_run and not checkpoint.has_state:
                checkpoint.discard()  # Nothing was learnt, and the next try should need no flag.
            raise
        if finished:
            return trainer
        if is_saved:
            save()
            self.report(Note(f"Stopped at {trainer.share_done:.0%}. To go on, add --resume."))
        raise StoppedError("Training was stopped by a signal.")

    def make_model(self, run: Run, trainer: Trainer, path: Path) -> Embeddings:
        corpus, settings = run.corpus, settings_json(run.settings)
        vocabulary, weights, rows = (
            corpus.vocabulary,
            trainer.learner.get_weights(),
            trainer.trained_words(),
        )
        if len(rows) < len(vocabulary):
            vocabulary, weights = vocabulary.of_words(rows), weights.of_words(rows)
        if self.base and self.base_path:
            weight = self.asked.get("base_weight", declared_defaults(TrainOptions)["base_weight"])
            vocabulary, weights = continuing.merge_with_base(self.base, vocabulary, weights, weight)
            settings |= {"from": self.base_path.resolve().name, "base_weight": weight}
        sections = {}
        if run.settings["vectors"] == "blend":
            shares, counted = self._blend_parts(run)
            shift = blend(weights, None if counted is None else counted[rows], shares)
            weights, sections["blend"] = replace(weights, shift=shift), shares._asdict()
        info = {
            "w2v": __version__,
            "settings": settings,
            **sections,
            "text": run.text or make_record(replace(self.text, cleaning=1), vocabulary.words),
            "corpus": {
                **describe_inputs(self.inputs, self.base_path, path),
                "fingerprint": hashlib.sha256(
                    " ".join(run.fingerprint.digests).encode()
                ).hexdigest(),
                "input": "pairs" if corpus.pairs else "text" if self.is_raw else "tokens",
                "kept_tokens": int(corpus.vocabulary.counts.sum()),
                **corpus.figures(),
            },
        }
        return weights.to_model(vocabulary, run.settings, info, trainer.losses())

    def _blend_parts(self, run: Run) -> tuple[Shares, Floats | None]:
        if self.base:  # Its vectors hold their counted part already.
            return Shares(0, output_share(self.base)), None
        corpus = run.corpus
        shares = Shares.of(corpus.tokens, len(corpus.vocabulary), run.settings["subwords"])
        return shares, counted_vectors(
            corpus, self.threads, self.report
        ) if shares.counted else None


def _paths(corpus: object) -> list[str]:
    """The files and folders that `corpus` names, or none if it holds the sentences themselves."""
    items = [corpus] if isinstance(corpus, str | os.PathLike) else corpus
    if not isinstance(items, Sequence) or not all(isinstance(i, str | os.PathLike) for i in items):
        return []
    paths = [os.fspath(item) for item in items]
    missing = [path for path in paths if path != "-" and not os.path.lexists(path)]
    # With no suffix, and with a space or letters beyond ASCII, a name is likely a sentence.
    if items is corpus and missing and not re.search(r"\.\w{1,8}$|^[!-~]*$", missing[0]):
        raise W2VError(
            f"There is no file {missing[0][:60]!r}. In Python, give sentences as texts=."
        )
    return paths


def _depends_on_workers(settings: Settings) -> bool:
    """Without rounds, any worker can take any step."""
    return settings["repeatable"] and not LOSSES[settings["loss"]].is_exact


def _announce(run: Run, report: Report) -> None:
    corpus, kept = run.corpus, len(run.corpus.vocabulary)
    size = f"{corpus.sentences:,} pairs" if corpus.pairs else f"{corpus.tokens:,} tokens"
    report(Note(f"{size}, {corpus.distinct_words:,} distinct words, {kept:,} kept."))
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
    checkpoint.make_room(model.size_on_disk())
    try:
        save_model(model, path, staging=checkpoint.folder)
    except W2VError as error:
        with suppress(W2VError):
            save_model(model, checkpoint.finished_model)
        kept = "The trained model" if checkpoint.finished_model.exists() else "The last checkpoint"
        raise W2VError(
            f"{error} {kept} is kept in {checkpoint.folder.name}: mend the cause, and add --resume."
        ) from error
