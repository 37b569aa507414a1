"""The folder of an unfinished run: its plan, its encoded corpus and its latest state.

plan.json holds the settings and the fingerprint of the inputs. It is written last and removed
first, so a folder without it holds nothing of value. The state is one file, replaced whole.
"""

import hashlib
import json
import os
import shutil
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

import filelock
import numpy as np

from w2vcli.compression import reading
from w2vcli.corpus.encoded import EncodedCorpus, PairLayout
from w2vcli.corpus.vocabulary import Vocabulary
from w2vcli.errors import W2VError
from w2vcli.files import atomic_file, writing
from w2vcli.model.folder import model_files
from w2vcli.options import declared, flag
from w2vcli.text.record import make_record
from w2vcli.text.settings import TextSettings
from w2vcli.text.sources import Source
from w2vcli.training.loop import Trainer
from w2vcli.training.options import LOSSES, Settings, check_options

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Fingerprint:
    """A digest of each corpus file, and the value of each option that says how it is read."""

    digests: list[str]
    options: dict[str, object]

    @classmethod
    def of(cls, sources: Sequence[Source], text: TextSettings, base: Path | None) -> Self:
        """There are no digests yet if an input is a stream, which can be read only once."""
        options = {name: getattr(text, name) for name in declared(TextSettings)}
        options["engine"] = make_record(text, ())["engines"]
        del options["engines"]
        options["input_format"] = sorted({source.format.value for source in sources})
        for name in ("dictionary", "stopwords"):
            options[name] = [_digest(path) for path in getattr(text, name)]
        options["from"] = base and [_digest(path) for path in model_files(base)]
        return cls([_digest(path) for path in corpus_files(sources)], options)

    def changes_since(self, old: Self, files: Sequence[Path]) -> list[str]:
        if len(old.digests) != len(self.digests):
            changes = [f"the corpus had {len(old.digests)} files, not {len(self.digests)}"]
        else:
            names = [f"the corpus file {path}" for path in files] or ["the corpus"]
            pairs = zip(names, old.digests, self.digests, strict=True)
            changes = [f"{name} has changed" for name, then, now in pairs if then != now][:3]
        options = self.options.items()
        return changes + [
            f"{flag(n)} has changed"
            for n, now in options
            if _as_list(old.options.get(n)) != _as_list(now)
        ]


def _as_list(value: object) -> list[object]:
    """An option's values, whether it was stored before or after it came to repeat."""
    return list(value) if isinstance(value, list | tuple) else [value] if value else []


def corpus_files(sources: Sequence[Source]) -> list[Path]:
    """The inputs that can be read twice, or none if any cannot."""
    paths = dict.fromkeys(source.path for source in sources)
    files = [path for path in paths if path and path.is_file()]
    return files if len(files) == len(paths) else []


def _digest(path: Path) -> str:
    with reading(str(path)), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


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

    def save_plan(
        self, corpus: EncodedCorpus, settings: Settings, fingerprint: Fingerprint
    ) -> None:
        vocabulary = corpus.vocabulary
        words = np.frombuffer("\n".join(vocabulary.words).encode(), np.uint8)
        arrays: dict[str, np.ndarray] = {"words": words, "counts": vocabulary.counts}
        if vocabulary.column_counts is not None:
            arrays["column_counts"] = vocabulary.column_counts
        with atomic_file(self._vocabulary) as file:
            np.savez(file, allow_pickle=False, **arrays)
        plan = {
            "format_version": FORMAT_VERSION,
            "corpus": {"length": corpus.length, "checksum": corpus.checksum()},
            "census": {**corpus.figures(), "pairs": corpus.pairs and asdict(corpus.pairs)},
            "settings": settings,
            "origin": asdict(fingerprint),
        }
        with atomic_file(self._plan) as file:
            file.write(json.dumps(plan, indent=2).encode())

    def load_plan(self) -> tuple[EncodedCorpus, Settings, Fingerprint]:
        with self._reading():
            plan = json.loads(self._plan.read_bytes())
            if plan["format_version"] != FORMAT_VERSION:
                raise W2VError(f"{self.folder} needs a newer w2v. To discard it, add --restart.")
            with np.load(self._vocabulary) as arrays:
                words = arrays["words"].tobytes().decode().split("\n")
                vocabulary = Vocabulary(words, arrays["counts"], arrays.get("column_counts"))
            figures, length = plan["census"], plan["corpus"]["length"]
            figures["pairs"] = figures["pairs"] and PairLayout(**figures["pairs"])
            corpus = EncodedCorpus(self.corpus_path, length, vocabulary, **figures)
            if corpus.checksum() != plan["corpus"]["checksum"]:
                raise ValueError("its corpus has changed")
            loss = LOSSES[plan["settings"]["loss"]]
            settings = {name: v for name, v in plan["settings"].items() if loss.allows(name)}
            return corpus, check_options(settings), Fingerprint(**plan["origin"])

    def save_state(self, trainer: Trainer) -> None:
        with atomic_file(self._state) as file, self.corpus_path.open("r+b") as corpus:
            os.fsync(corpus.fileno())  # Left until now, since a short run never needs it.
            np.savez(file, allow_pickle=False, **trainer.state())

    def load_state(self, trainer: Trainer) -> None:
        with self._reading(), np.load(self._state) as saved:
            trainer.restore(saved)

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
