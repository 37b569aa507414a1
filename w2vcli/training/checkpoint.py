"""The folder of an unfinished run: its plan, its encoded corpus and its latest state.

plan.json is written last and removed first, so a folder without it holds nothing of value. The
state is one file, replaced whole. Kernels have no bounds checks, so all is checked on reading.
"""

import json
import shutil
import zipfile
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Self

import filelock
import numpy as np

from w2vcli.corpus.encoded import EncodedCorpus, PairLayout
from w2vcli.corpus.vocabulary import Vocabulary
from w2vcli.corpus.window_options import WindowOptions
from w2vcli.errors import UsageError, W2VError
from w2vcli.files.atomic import atomic_file, flush_to_disk, writing
from w2vcli.files.stamps import digest
from w2vcli.inputs.sources import Source
from w2vcli.kernels.rows import padded
from w2vcli.model.folder import model_files
from w2vcli.options import checked, declared, flag
from w2vcli.tokenizing.settings import TextSettings
from w2vcli.training.loop import Trainer
from w2vcli.training.mpi import Cluster
from w2vcli.training.options import LOSSES, Settings, stored_settings

FORMAT_VERSION = 3


@dataclass(frozen=True)
class Fingerprint:
    """A digest of each corpus file, and the value of each option that says how it is read."""

    digests: list[str]
    options: dict[str, object]

    @classmethod
    def of(
        cls,
        sources: Sequence[Source],
        text: TextSettings,
        engines: Sequence[str],
        base: Path | None,
    ) -> Self:
        """There are no digests yet if an input is a stream, which can be read only once."""
        options = {name: getattr(text, name) for name in declared(TextSettings)}
        del options["engines"]
        options["engine"] = list(engines)
        for name in ("dictionary", "stopwords"):
            options[name] = [digest(path) for path in getattr(text, name)]
        options["from"] = base and [digest(path) for path in model_files(base)]
        return cls([digest(path) for path in _corpus_files(sources)], options)

    def changes_since(self, old: Self, sources: Sequence[Source]) -> list[str]:
        changes = [
            f"{flag(name)} has changed"
            for name, now in self.options.items()
            # Version 1 stored a format even where none was named, so only a named one is compared.
            if _as_list(old.options.get(name)) != _as_list(now) and (now or name != "input_format")
        ]
        if self.digests and len(old.digests) != len(self.digests):
            return [f"the corpus had {len(old.digests)} files, not {len(self.digests)}", *changes]
        names = [f"the corpus file {path}" for path in _corpus_files(sources)] or ["the corpus"]
        files = zip(names, old.digests, self.digests, strict=False)
        return [f"{name} has changed" for name, then, now in files if then != now][:3] + changes


def _as_list(value: object) -> list[object]:
    """An option's values. JSON has no tuples, and some lists were single values in version 1."""
    return list(value) if isinstance(value, list | tuple) else [value] if value else []


def _corpus_files(sources: Sequence[Source]) -> list[Path]:
    """The inputs that can be read twice, or none if any cannot."""
    paths = dict.fromkeys(source.path for source in sources)
    files = [path for path in paths if path and path.is_file()]
    return files if len(files) == len(paths) else []


@dataclass(frozen=True)
class Run:
    """All that is settled before the first step."""

    corpus: EncodedCorpus
    settings: Settings
    asked: list[str]
    """The settings that the user chose, as against the defaults."""
    text: dict[str, Any] | None
    """The stored recipe, which version 1 lacks."""
    fingerprint: Fingerprint

    def trainer(self, cluster: Cluster) -> Trainer:
        # A tiny corpus gets the exact softmax unasked, and then the leader trains it alone.
        cluster = Cluster() if LOSSES[self.settings["loss"]].is_exact else cluster
        return Trainer(self.corpus, self.settings, cluster)


class Checkpoint:
    def __init__(self, model: Path) -> None:
        model = model.resolve()
        self.folder = model.with_name(f"{model.name}.checkpoint")
        self.new_corpus = self.folder / "new-corpus.int32"
        """Where a run encodes its corpus, so that an older run stays until this one can start."""
        self.finished_model = self.folder / "finished"
        """Where a model waits if it could not take its own name."""
        self.has_new_run = False
        """Whether this process began the run, and did not resume it."""
        self._corpus = self.folder / "corpus.int32"
        self._plan = self.folder / "plan.json"
        self._vocabulary = self.folder / "vocabulary.npz"
        self._state = self.folder / "state.npz"

    @property
    def has_run(self) -> bool:
        return self._plan.exists()

    @property
    def has_state(self) -> bool:
        return self._state.exists()

    @contextmanager
    def held(self) -> Iterator[None]:
        """Keep other runs out. On leaving, the folder goes unless it holds a run."""
        with writing(self.folder):
            self.folder.mkdir(exist_ok=True)
            lock = self._lock()
        try:
            self._remove_leftovers()
            yield
        finally:
            self._remove_leftovers()
            with suppress(OSError):  # Windows keeps an open file, until the release removes it.
                (self.folder / "lock").unlink()
            lock.release()
            with suppress(OSError):  # Users' files stay.
                self.folder.rmdir()

    def _lock(self) -> filelock.BaseFileLock:
        busy = f"Another run is writing {self.folder.stem}. Wait for it, or name another -o."
        lock: filelock.BaseFileLock
        lock = filelock.FileLock(self.folder / "lock", blocking=False, fallback_to_soft=False)
        try:
            lock.acquire()
        except filelock.Timeout:
            raise W2VError(busy) from None
        except OSError:
            # A shared folder may have no locks. Then a file that names its process stands for one.
            lock = filelock.SoftFileLock(self.folder / "running", timeout=1)
            try:
                lock.acquire()
            except filelock.Timeout:
                raise W2VError(f"{busy} If it was killed, delete {lock.lock_file}.") from None
        return lock

    def discard(self) -> None:
        for path in (self._plan, self._state, self._vocabulary, self._corpus):
            path.unlink(missing_ok=True)
        shutil.rmtree(self.finished_model, ignore_errors=True)

    def begin(self, run: Run) -> Run:
        """Put a run whose corpus is in `new_corpus` in the place of any older one."""
        self.discard()
        corpus, vocabulary = run.corpus.moved_to(self._corpus), run.corpus.vocabulary
        words = "\n".join(vocabulary.words).encode()
        arrays: dict[str, np.ndarray] = {
            "words": np.frombuffer(words, np.uint8),
            "counts": vocabulary.counts,
        }
        if vocabulary.column_counts is not None:
            arrays["column_counts"] = vocabulary.column_counts
        with atomic_file(self._vocabulary) as file:
            np.savez(file, allow_pickle=False, **arrays)
        plan = {
            "format_version": FORMAT_VERSION,
            "corpus": {"length": corpus.length, "checksum": corpus.checksum()},
            "words_checksum": zlib.crc32(words),
            "census": {**corpus.figures(), "pairs": corpus.pairs and asdict(corpus.pairs)},
            "settings": run.settings,
            "asked": run.asked,
            "text": run.text,
            "origin": asdict(run.fingerprint),
        }
        with atomic_file(self._plan) as file:
            file.write(json.dumps(plan, indent=2).encode())
        self.has_new_run = True
        return replace(run, corpus=corpus)

    def load_run(self) -> Run:
        with self._reading():
            plan = json.loads(self._plan.read_bytes())
            if plan["format_version"] > FORMAT_VERSION:
                raise W2VError(f"{self.folder} needs a newer w2v. To discard it, add --restart.")
            with np.load(self._vocabulary) as arrays:
                words = arrays["words"].tobytes()
                counts = arrays["counts"], arrays.get("column_counts")
            corpus_type = EncodedCorpus
            if plan["format_version"] == 1:  # See also `_upgraded_state`.
                plan = {"asked": [], "text": None, "words_checksum": zlib.crc32(words), **plan}
                corpus_type = _Version1Corpus
            if plan["words_checksum"] != zlib.crc32(words):
                raise ValueError("its vocabulary is another run's")
            figures = plan["census"]
            if pairs := figures.pop("pairs"):
                pairs = PairLayout(
                    checked(WindowOptions, pairs["options"]), pairs["longest_example"]
                )
            vocabulary = Vocabulary(words.decode().split("\n"), *counts)
            length = plan["corpus"]["length"]
            corpus = corpus_type(self._corpus, length, vocabulary, **figures, pairs=pairs)
            corpus.verify(plan["corpus"]["checksum"])
            settings = stored_settings(
                plan["settings"], has_window=not pairs or "window" in pairs.options
            )
            origin, text = plan["origin"], plan["text"]
            fingerprint = Fingerprint(list(map(str, origin["digests"])), dict(origin["options"]))
            return Run(corpus, settings, list(plan["asked"]), text and dict(text), fingerprint)

    def save_state(self, trainer: Trainer) -> None:
        with atomic_file(self._state) as file, self._corpus.open("r+b") as corpus:
            flush_to_disk(corpus)  # Left until now, since a short run never needs it.
            np.savez(file, allow_pickle=False, plan=self._plan_checksum(), **trainer.state())

    def load_state(self, run: Run, trainer: Trainer) -> None:
        with self._reading(), np.load(self._state) as saved:
            if "plan" not in saved:
                trainer.restore(_upgraded_state(saved, run))
            elif saved["plan"] == self._plan_checksum():
                trainer.restore(saved)
            else:
                raise ValueError("its state does not belong to its plan")

    def _plan_checksum(self) -> int:
        return zlib.crc32(self._plan.read_bytes())

    @contextmanager
    def _reading(self) -> Iterator[None]:
        faults = (LookupError, TypeError, ValueError, AttributeError, EOFError, zipfile.BadZipFile)
        try:
            yield
        except (OSError, UsageError, *faults) as error:
            raise W2VError(
                f"{self.folder} is damaged: {str(error).rstrip('.')}. To discard it, add --restart."
            ) from None

    def _remove_leftovers(self) -> None:
        if not self.has_run:
            self.discard()
        for path in (
            self.new_corpus,
            self.folder / "scratch.int32",
            *self.folder.glob(".w2v-*.tmp"),
        ):
            shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)


class _Version1Corpus(EncodedCorpus):
    """Version 1 did not order a tree's words by their places, so here all the places tie."""

    def middle_places(self) -> np.ndarray:
        return np.zeros_like(self.vocabulary.counts)


def _upgraded_state(saved: Mapping[str, np.ndarray], run: Run) -> dict[str, np.ndarray]:
    """Version 1 padded each row to a multiple of eight floats, where later ones have sixteen."""
    state, words, dim = dict(saved), len(run.corpus.vocabulary), run.settings["dim"]

    def widened(rows: np.ndarray, length: int) -> np.ndarray:
        rows = rows.reshape(-1, length + -length % 8)
        return np.pad(rows, [(0, 0), (0, padded(length) - rows.shape[1])])

    if not LOSSES[run.settings["loss"]].is_exact:
        return state | {"weights": widened(state["weights"], dim)}
    # The exact softmax keeps its rows, and then its output bias, in one flat array.
    for name in ("weights", "gradients", "best", "means", "squares"):
        rows, bias = np.split(state[name], [-(words + -words % 8)])
        state[name] = np.append(widened(rows, dim), widened(bias, words))
    return state
