"""One call of `train`: its inputs, options and recipe, checked before any text is read."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, cast

from w2vcli.corpus.encoded import PairLayout
from w2vcli.corpus.pair_reading import stored_recipe
from w2vcli.corpus.vocabulary import Counts
from w2vcli.errors import UsageError, W2VError
from w2vcli.inputs.options import InputFormat, Reading
from w2vcli.inputs.sources import Source, find_sources, input_files
from w2vcli.model.embeddings import Embeddings
from w2vcli.model.folder import check_model_place
from w2vcli.model.formats.loading import load
from w2vcli.options import PathLike, declared, declared_defaults
from w2vcli.progress import Note, Report
from w2vcli.tokenizing.corpus_recipe import corpus_recipe
from w2vcli.tokenizing.feed import (
    STRINGS,
    check_cutting_applies,
    check_reads_no_files,
    is_raw,
)
from w2vcli.tokenizing.recipe import DEFAULT_ENGINES, Recipe
from w2vcli.tokenizing.scripts import Script
from w2vcli.tokenizing.segmenters import Engine, by_script
from w2vcli.tokenizing.settings import TextSettings
from w2vcli.tokenizing.tokenize import Texts, as_texts
from w2vcli.training.cluster import Cluster
from w2vcli.training.defaults import check_base, chosen_settings, resolve
from w2vcli.training.fingerprint import Fingerprint
from w2vcli.training.options import (
    SOFTMAX,
    Settings,
    TrainOptions,
    check_options,
    possible_losses,
)
from w2vcli.upgrading import ANY_WORD

Sentences = Iterable[Sequence[str]]

_SENTENCES = Source(None, "the sentences", InputFormat.TOKENS)


class TrainingJob:
    """What was asked, once it is known to make sense."""

    def __init__(
        self,
        corpus: object,
        texts: Texts | None,
        text: TextSettings | None,
        options: TrainOptions,
        cluster: Cluster,
        report: Report,
        output: PathLike | None,
    ) -> None:
        origin = options.get("from_model")
        in_memory = origin if isinstance(origin, Embeddings) else None
        self.asked = asked = check_options(
            {**options, "from_model": None} if in_memory else options
        )
        if "base_weight" in asked and origin is None:
            raise UsageError("--base-weight applies only with --from.")
        self.cluster, self.report, self.text = cluster, report, text or TextSettings()
        if cluster.size > 1 and possible_losses(chosen_settings(asked)) == [SOFTMAX]:
            raise UsageError("The exact softmax trains in one process. Start it without mpiexec.")
        self.threads = asked.get("workers", cluster.cores())
        self.of_machine = Settings(workers=self.threads * cluster.size)
        if cluster.size > 1:
            self.of_machine["repeatable"] = asked.get("repeatable", True)

        if (corpus is None) == (texts is None):
            raise UsageError(
                "Give either a corpus of files or of token lists, or texts= of strings."
            )
        self.inputs = _paths(corpus)
        self.sentences = None if self.inputs else cast(Sentences | None, corpus)
        self.texts = None if texts is None else as_texts(texts)
        if self.inputs:
            self.sources = find_sources(self.inputs, self.text, stdin_format=InputFormat.TOKENS)
        else:
            self.sources = [_SENTENCES if texts is None else STRINGS]
        check_cutting_applies(self.sources, self.text, () if self.inputs else declared(Reading))
        if texts is not None:
            check_reads_no_files(self.text)
        self.is_raw = any(map(is_raw, self.sources))

        self.base_path = Path(origin) if isinstance(origin, str | os.PathLike) else None
        self.base = load(self.base_path, report) if self.base_path else in_memory
        self.base_name = str(self.base_path or "the base")
        self.continued = self.base if self.base and self.base.has_network else None
        """A base whose network is trained further. Any other is adapted to a model of the text."""
        self.cuts_afresh = bool(self.base and "text" not in self.base.info)
        """Imported vectors pass on only their case. Fitting text to them would break new words."""
        if self.base:
            check_base(self.base, self.base_name, asked)
        self._preset_engines: tuple[Engine, ...] = ()
        if self.is_raw and asked.get("preset") == "encoder-decoder":
            names_thai = Script.THAI in by_script(self.text.engines)
            self._preset_engines = () if names_thai else (Engine.DEEPCUT,)
        self.recipe = self._choose_recipe()
        self.is_saved = bool(output)
        self._check_output(Path(output) if output else None)

    def option(self, name: str) -> Any:
        return {**declared_defaults(TrainOptions), **self.asked}[name]

    def _check_output(self, path: Path | None) -> None:
        if path is None:
            if self.asked.get("resume") or self.asked.get("restart"):
                raise UsageError("A checkpoint lies beside the model, so name the output.")
            return
        if self.base_path and path.exists() and path.samefile(self.base_path):
            raise UsageError(f"--from leaves {path} as it is. Name a new model with -o.")
        check_model_place(path, input_files(self.sources, self.text))

    def _choose_recipe(self) -> Recipe:
        base = self.base.recipe if self.base else Recipe((*DEFAULT_ENGINES, *self._preset_engines))
        if self.cuts_afresh:
            base = replace(base, origin="recorded")
        if base.merges_variants and self.asked.get("keep_variants"):
            raise UsageError(f"--keep-variants cannot apply: {self.base_name} has merged them.")
        recipe = corpus_recipe(self.sources, self.text, self.report, base, stored_recipe)
        if not self.base or self.cuts_afresh:
            return recipe
        if not self.is_raw:
            if conflicts := recipe.conflicts(base):
                raise W2VError(
                    f"{self.sources[0].name} was not cut as the text of {self.base_name}: "
                    f"{', '.join(conflicts)}. Give the raw text, or cut it alike."
                )
            return replace(base, origin="assumed") if recipe.origin == "assumed" else base | recipe
        if ANY_WORD in recipe.stopwords.short_digests:
            raise UsageError(
                f"{self.base_name} was trained with --stopwords, which a model of its version does "
                "not hold. Give the same again, or an empty file to do without."
            )
        if recipe.stopwords.short_digests:
            self.report(
                Note(
                    f"The stop words of {self.base_name} are known by short digests, which "
                    "about one new word in 128 matches too. To spare those, give its --stopwords."
                )
            )
        return recipe

    @cached_property
    def fingerprint(self) -> Fingerprint:
        engines = [*self.text.engines, *self._preset_engines]
        return Fingerprint.of(self.sources, self.text, engines, self.base_path or self.base)

    def resolve(self, tokens: int, counts: Counts, pairs: PairLayout | None) -> Settings:
        return resolve({**self.asked, **self.of_machine}, tokens, counts, pairs, self.continued)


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
