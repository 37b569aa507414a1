"""The folder of an unfinished run: its plan, its integer corpus and its latest state.

The plan is written last and removed first, so a folder without one holds nothing of value.
The state is one file, replaced whole.
"""

import json
import os
import shutil
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path

import filelock
import numpy as np

from w2vcli.corpus.draft import PairShape
from w2vcli.corpus.integers import IntegerCorpus, Vocabulary
from w2vcli.errors import W2VError
from w2vcli.files import atomic_file, writing
from w2vcli.training.options import Settings
from w2vcli.training.plan import Census, Origin, Plan

FORMAT_VERSION = 1


class Checkpoint:
    def __init__(self, model: Path) -> None:
        model = model.resolve()
        self.folder = model.with_name(f"{model.name}.checkpoint")
        self.corpus_path = self.folder / "corpus.int32"
        self.scratch_path = self.folder / "scratch.int32"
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
        """Keep other runs out. On leaving, the folder goes unless it holds a plan."""
        lock_path = self.folder / "lock"
        lock = filelock.FileLock(lock_path, blocking=False)
        with writing(self.folder):
            self.folder.mkdir(exist_ok=True)
            try:
                lock.acquire()
            except filelock.Timeout:
                raise W2VError(
                    f"Another run is writing {self.folder.stem}. Wait for it, or name another -o."
                ) from None
        try:
            self._remove_leftovers()
            yield
        finally:
            self._remove_leftovers()
            with suppress(OSError):  # Windows keeps an open file, and users' files stay.
                lock_path.unlink()
            lock.release()
            with suppress(OSError):
                self.folder.rmdir()

    def discard(self) -> None:
        for path in (self._plan, self._state, self._vocabulary, self.corpus_path):
            path.unlink(missing_ok=True)

    def save_plan(self, plan: Plan) -> None:
        corpus, vocabulary = plan.corpus, plan.corpus.vocabulary
        words = np.frombuffer("\n".join(vocabulary.words).encode(), np.uint8)
        arrays: dict[str, np.ndarray] = {"words": words, "counts": vocabulary.counts}
        if vocabulary.column_counts is not None:
            arrays["column_counts"] = vocabulary.column_counts
        with atomic_file(self._vocabulary) as file:
            np.savez(file, allow_pickle=False, **arrays)
        record = {
            "format_version": FORMAT_VERSION,
            "corpus": {"length": corpus.length, "checksum": corpus.checksum()},
            **{part: asdict(getattr(plan, part)) for part in ("census", "settings", "origin")},
        }
        with atomic_file(self._plan) as file:
            file.write(json.dumps(record, indent=2).encode())

    def load_plan(self) -> Plan:
        """Kernels have no bounds checks, so every part is checked against its checksum."""
        with self._reading():
            record = json.loads(self._plan.read_bytes())
            if record["format_version"] != FORMAT_VERSION:
                raise W2VError(f"{self.folder} needs a newer w2v. To discard it, add --restart.")
            with np.load(self._vocabulary) as arrays:
                words = arrays["words"].tobytes().decode().split("\n")
                vocabulary = Vocabulary(words, arrays["counts"], arrays.get("column_counts"))
            pairs = record["census"].pop("pairs")
            census = Census(**record["census"], pairs=pairs and PairShape(**pairs))
            longest = census.pairs.longest_example if census.pairs else None
            corpus = IntegerCorpus(
                self.corpus_path, record["corpus"]["length"], vocabulary, longest
            )
            if corpus.checksum() != record["corpus"]["checksum"]:
                raise ValueError("its corpus has changed")
            return Plan(corpus, census, Settings(**record["settings"]), Origin(**record["origin"]))

    def save_state(self, state: Mapping[str, np.ndarray]) -> None:
        with atomic_file(self._state) as file, self.corpus_path.open("r+b") as corpus:
            os.fsync(corpus.fileno())  # Left until now, since a short run never needs it.
            np.savez(file, allow_pickle=False, **state)

    def load_state(self, state: Mapping[str, np.ndarray]) -> None:
        """Fill the arrays in place."""
        with self._reading(), np.load(self._state) as stored:
            for name, array in state.items():
                if (saved := stored[name]).shape != array.shape:
                    raise ValueError(f"its {name} do not fit its plan")
                array[...] = saved

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (OSError, EOFError, zipfile.BadZipFile, KeyError, TypeError, ValueError) as error:
            raise W2VError(
                f"Cannot read {self.folder}: {error}. To discard it, add --restart."
            ) from None

    def _remove_leftovers(self) -> None:
        if not self.has_plan:
            self.discard()
        self.scratch_path.unlink(missing_ok=True)
        for path in self.folder.glob(".w2v-*.tmp"):
            shutil.rmtree(path) if path.is_dir() else path.unlink()
