"""What a run was asked to do, checked before any work."""

import hashlib
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self, cast

from w2vcli.corpus.draft import describe
from w2vcli.errors import UsageError
from w2vcli.model.embeddings import Embeddings
from w2vcli.model.loading import load
from w2vcli.model.manifest import model_files
from w2vcli.model.store import check_model_place
from w2vcli.progress import Report
from w2vcli.text.compression import reading
from w2vcli.text.settings import Engine, InputFormat, TextSettings
from w2vcli.text.sources import Source, find_sources
from w2vcli.text.workers import usable_cores
from w2vcli.training.cluster import Cluster
from w2vcli.training.continuing import inherited
from w2vcli.training.options import Options
from w2vcli.training.plan import Origin
from w2vcli.training.request import PRESETS, Request, filled, own_request, possible_losses

PathLike = str | os.PathLike[str]
Corpus = PathLike | Sequence[PathLike] | Iterable[Sequence[str]]
"""A file or folder, several of them, or sentences as lists of tokens."""

_RAW_FORMATS = set(InputFormat) - {InputFormat.TOKENS, InputFormat.PAIRS}


@dataclass(frozen=True)
class Job:
    """The corpus is `sources` or `sentences`. `suggestions` fill what `request` leaves open."""

    sources: list[Source]
    sentences: Iterable[Sequence[str]]
    text: TextSettings
    request: Request
    suggestions: list[dict[str, Any]]
    threads: int
    base: Embeddings | None
    base_path: Path | None
    cluster: Cluster | None

    @classmethod
    def checked(
        cls,
        corpus: Corpus,
        text: TextSettings,
        options: Options,
        base_path: Path | None,
        cluster: Cluster | None,
        report: Report,
    ) -> Self:
        request = own_request(options)
        preset = request.pop("preset", None)
        suggestions = [dict(PRESETS[preset])] if preset else []
        if cluster and possible_losses(filled(request, PRESETS.get(preset, {}))) == ["softmax"]:
            raise UsageError("The exact softmax trains in one process. Start it without mpiexec.")
        sources = _sources(corpus, text)
        if preset == "encoder-decoder" and any(source.format in _RAW_FORMATS for source in sources):
            text = replace(text, thai_default=Engine.DEEPCUT)
        base = load(base_path, report) if base_path else None
        if base:
            if request.setdefault("dim", base.dim) != base.dim:
                raise UsageError(
                    f"--dim {request['dim']} does not fit {base_path}, with {base.dim}."
                )
            suggestions.append(inherited(base))
        threads = request.pop("workers", cluster.cores_a_rank if cluster else usable_cores())
        sentences = () if sources else cast(Iterable[Sequence[str]], corpus)
        return cls(
            sources, sentences, text, request, suggestions, threads, base, base_path, cluster
        )

    @property
    def name(self) -> str:
        return describe(self.sources)

    @property
    def files(self) -> list[Path]:
        """The inputs that can be read twice, or none if any cannot."""
        paths = dict.fromkeys(source.path for source in self.sources)
        files = [path for path in paths if path and path.is_file()]
        return files if len(files) == len(paths) else []

    def check_output(self, output: Path) -> None:
        if self.base_path and output.exists() and output.samefile(self.base_path):
            raise UsageError(f"--from leaves {output} as it is. Name a new model with -o.")
        inputs = [source.path for source in self.sources if source.path]
        check_model_place(output, [*inputs, *self.text.files])

    def origin(self) -> Origin:
        options = self.text.to_json()
        options["engine"] = options.pop("engines")
        options["input_format"] = sorted({source.format.value for source in self.sources})
        for name in ("dictionary", "stopwords"):
            options[name] = (path := getattr(self.text, name)) and _digest(path)
        options["from"] = self.base_path and [_digest(path) for path in model_files(self.base_path)]
        return Origin([_digest(path) for path in self.files], options)


def _sources(corpus: Corpus, text: TextSettings) -> list[Source]:
    items = [corpus] if isinstance(corpus, str | os.PathLike) else corpus
    if (
        isinstance(items, Sequence)
        and items
        and all(isinstance(i, str | os.PathLike) for i in items)
    ):
        paths = [os.fspath(cast(PathLike, item)) for item in items]
        return find_sources(paths, text, stdin_format=InputFormat.TOKENS)
    if text != TextSettings():
        raise UsageError("Lists of tokens are taken as they are, so text settings cannot apply.")
    return []


def _digest(path: Path) -> str:
    with reading(str(path)), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
