"""What a run was trained on, by which a checkpoint knows its corpus again."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from w2vcli.files.stamps import digest
from w2vcli.inputs.sources import Source
from w2vcli.model.embeddings import Embeddings
from w2vcli.model.folder import model_files
from w2vcli.options import declared, flag
from w2vcli.tokenizing.settings import TextSettings
from w2vcli.upgrading import ANY_FORMAT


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
        base: Path | Embeddings | None,
    ) -> Self:
        """There are no digests yet if an input is a stream, which can be read only once."""
        options = {name: getattr(text, name) for name in declared(TextSettings)}
        del options["engines"]
        options["engine"] = list(engines)
        for name in ("dictionary", "stopwords"):
            options[name] = [digest(path) for path in getattr(text, name)]
        if isinstance(base, Embeddings):
            words, vectors = "\n".join(base.words), np.ascontiguousarray(base.vectors)
            options["from"] = [zlib.crc32(vectors.data, zlib.crc32(words.encode(errors="replace")))]
        else:
            options["from"] = base and [digest(path) for path in model_files(base)]
        return cls([digest(path) for path in _corpus_files(sources)], options)

    def changes_since(self, old: Self, sources: Sequence[Source]) -> list[str]:
        changes = [
            f"{flag(name)} has changed"
            for name, now in self.options.items()
            if _as_list(old.options.get(name)) not in (_as_list(now), [ANY_FORMAT])
        ]
        if self.digests and len(old.digests) != len(self.digests):
            return [f"the corpus had {len(old.digests)} files, not {len(self.digests)}", *changes]
        names = [f"the corpus file {path}" for path in _corpus_files(sources)] or ["the corpus"]
        files = zip(names, old.digests, self.digests, strict=False)
        return [f"{name} has changed" for name, then, now in files if then != now][:3] + changes


def _as_list(value: object) -> list[object]:
    """An option's values. A stored one has been through JSON, which has no tuples."""
    return list(value) if isinstance(value, list | tuple) else [value] if value else []


def _corpus_files(sources: Sequence[Source]) -> list[Path]:
    """The inputs that can be read twice, or none if any cannot."""
    paths = dict.fromkeys(source.path for source in sources)
    files = [path for path in paths if path and path.is_file()]
    return files if len(files) == len(paths) else []
