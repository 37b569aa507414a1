"""The folder of an unfinished run: its plan, its encoded corpus and its latest state.

plan.json is written last and removed first, so a folder without it holds nothing of value. The
state is one file, replaced whole. Kernels have no bounds checks, so all is checked on reading.
"""

import json
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, replace
from pathlib import Path

import filelock
import numpy as np

from w2vcli import upgrading
from w2vcli.corpus.encoded import EncodedCorpus, PairLayout
from w2vcli.corpus.vocabulary import Vocabulary
from w2vcli.corpus.window_options import WindowOptions
from w2vcli.errors import UsageError, W2VError
from w2vcli.files.atomic import atomic_file, flush_to_disk, writing
from w2vcli.options import checked
from w2vcli.tokenizing.recipe import Recipe
from w2vcli.training.fingerprint import Fingerprint
from w2vcli.training.loop import Trainer
from w2vcli.training.options import LOSSES, stored_settings
from w2vcli.training.planning import Plan

FORMAT_VERSION = 4


class Checkpoint:
    """NAME.w2v.checkpoint/, which is also the working folder of a run that never stops."""

    def __init__(self, model: Path) -> None:
        model = model.resolve()
        self.folder = model.with_name(f"{model.name}.checkpoint")
        self.new_corpus = self.folder / "new-corpus.int32"
        """Where a run encodes its corpus, so that an older run stays until this one can start."""
        self.finished_model = self.folder / "finished"
        """Where a model waits if it could not take its own name."""
        self.has_new_plan = False
        """Whether this process began the run, and did not resume it."""
        self._corpus = self.folder / "corpus.int32"
        self._plan = self.folder / "plan.json"
        self._vocabulary = self.folder / "vocabulary.npz"
        self._state = self.folder / "state.npz"

    @property
    def has_plan(self) -> bool:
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

    def begin(self, plan: Plan) -> Plan:
        """Store a plan whose corpus is in `new_corpus`, in the place of any older one."""
        self.discard()
        corpus, vocabulary = plan.corpus.moved_to(self._corpus), plan.corpus.vocabulary
        words = "\n".join(vocabulary.words).encode()
        arrays: dict[str, np.ndarray] = {
            "words": np.frombuffer(words, np.uint8),
            "counts": vocabulary.counts,
        }
        if vocabulary.column_counts is not None:
            arrays["column_counts"] = vocabulary.column_counts
        with atomic_file(self._vocabulary) as file:
            np.savez(file, allow_pickle=False, **arrays)
        stored = {
            "format_version": FORMAT_VERSION,
            "corpus": {"length": corpus.length, "checksum": corpus.checksum()},
            "words_checksum": zlib.crc32(words),
            "census": {**corpus.figures(), "pairs": corpus.pairs and asdict(corpus.pairs)},
            "settings": plan.settings,
            "asked": plan.asked,
            "text": plan.recipe.to_json(),
            "origin": asdict(plan.fingerprint),
            "may_fit_subwords": plan.may_fit_subwords,
            "orders_tree_by_place": corpus.orders_tree_by_place,
        }
        with atomic_file(self._plan) as file:
            file.write(json.dumps(stored, indent=2).encode())
        self.has_new_plan = True
        return replace(plan, corpus=corpus)

    def load_plan(self, asked_recipe: Recipe, is_raw: bool) -> Plan:
        """The arguments are those of the call, which stand in for what older formats lack."""
        with self._reading():
            stored = json.loads(self._plan.read_bytes())
            if stored["format_version"] > FORMAT_VERSION:
                raise W2VError(f"{self.folder} needs a newer w2v. To discard it, add --restart.")
            with np.load(self._vocabulary) as arrays:
                words = arrays["words"].tobytes()
                counts = arrays["counts"], arrays.get("column_counts")
            stored = upgrading.checkpoint_plan(stored, words, asked_recipe.to_json())
            if stored["words_checksum"] != zlib.crc32(words):
                raise ValueError("its vocabulary is another run's")
            figures = stored["census"]
            if pairs := figures.pop("pairs"):
                pairs = PairLayout(
                    checked(WindowOptions, pairs["options"]), pairs["longest_example"]
                )
            corpus = EncodedCorpus(
                self._corpus,
                stored["corpus"]["length"],
                Vocabulary(words.decode().split("\n"), *counts),
                **figures,
                pairs=pairs,
                orders_tree_by_place=stored["orders_tree_by_place"],
            )
            corpus.verify(stored["corpus"]["checksum"])
            has_window = not pairs or "window" in pairs.options
            origin = stored["origin"]
            return Plan(
                corpus,
                stored_settings(stored["settings"], has_window),
                list(stored["asked"]),
                Recipe.from_json(stored["text"], is_raw),
                Fingerprint(list(map(str, origin["digests"])), dict(origin["options"])),
                stored["may_fit_subwords"],
            )

    def save_state(self, trainer: Trainer) -> None:
        with atomic_file(self._state) as file, self._corpus.open("r+b") as corpus:
            flush_to_disk(corpus)  # Left until now, since a short run never needs it.
            np.savez(file, allow_pickle=False, plan=self._plan_checksum(), **trainer.state())

    def load_state(self, plan: Plan, trainer: Trainer) -> None:
        with self._reading(), np.load(self._state) as saved:
            if "plan" not in saved:
                shape = len(plan.corpus.vocabulary), plan.settings["dim"]
                is_softmax = LOSSES[plan.settings["loss"]].is_exact
                trainer.restore(upgrading.checkpoint_state(saved, *shape, is_softmax))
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
        if not self.has_plan:
            self.discard()
        for path in (self.new_corpus, *self.folder.glob(".w2v-*.tmp")):
            shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
